"""The release number. `metadata.txt` repeats it for QGIS, and a test holds the two equal."""

VERSION = "0.1.0"
