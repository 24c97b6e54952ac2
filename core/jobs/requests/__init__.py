"""What each job takes and gives. QGIS imports these, so they need nothing beyond numpy."""
