"""The Qt side: engine client and installer, dialogs, the QGIS dock and Processing."""
