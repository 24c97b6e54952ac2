"""The desktop window, which stands where QGIS would. QGIS never imports it."""
