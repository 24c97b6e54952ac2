"""Leaf and field spectra: one reader a format, lab sheets, cleaning."""
