"""The engine. It never imports Qt or QGIS."""
