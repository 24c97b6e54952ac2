"""One reader for each format of spectra. `reading.py` lists them."""
