"""Splits, feature selection, search, metrics and recipes."""
