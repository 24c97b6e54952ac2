"""Inside a real QGIS: making a map from the dock, and reading its layers."""

from builders import driving
from osgeo import gdal
from qgis import core

PROJECT = core.QgsProject.instance()


def layers_of(path):
    nodes = PROJECT.layerTreeRoot().findLayers()
    return [node.layer() for node in nodes if node.layer().source() == str(path)]


def map_from_the_dock(session):
    """Press Map, and give the map's layers."""
    driving.press(session.panel.map_button)
    driving.finish(session.panel)
    assert session.panel.outcome.text().startswith("Done"), driving.everything_said()
    return driving.wait_until(lambda: layers_of(session.panel.result.maps[0].path))


def run_dialog(dialog):
    """Press Run, and give the result."""
    driving.press(dialog.run_button)
    driving.finish(dialog)
    assert dialog.result, driving.everything_said()
    return dialog.result


def top_layer():
    return PROJECT.layerTreeRoot().findLayers()[0].layer()


def column_of(layer, name):
    return [feature[name] for feature in layer.getFeatures()]


def values_of(layer):
    raster = gdal.Open(layer.source())
    return raster.GetRasterBand(1).ReadAsArray()
