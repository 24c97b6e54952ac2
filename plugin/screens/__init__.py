"""The dock and the dialogs, the same in QGIS and in the desktop window."""
