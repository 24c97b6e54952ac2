"""All that needs QGIS: the menu, the layers, the canvas and Processing."""
