"""Styles for the fields and zones that `fields` writes."""

import re

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
    QgsWkbTypes,
)

from ...core.jobs.requests.fields import FieldsResult
from ..qt import tr
from ..styles import VIRIDIS
from .layers import gradient_of


def style_zones(layer: QgsVectorLayer) -> None:
    """Zones take the map's ramp, from low to high."""
    zones = sorted(layer.uniqueValues(layer.fields().indexOf("zone")))
    ramp, categories = gradient_of(VIRIDIS), []
    for place, zone in enumerate(zones):
        symbol = QgsFillSymbol.createSimple({"outline_color": "white", "outline_width": "0.2"})
        symbol.setColor(ramp.color(place / max(len(zones) - 1, 1)))
        categories.append(QgsRendererCategory(zone, symbol, tr("Zone {zone}").format(zone=zone)))
    layer.setRenderer(QgsCategorizedSymbolRenderer("zone", categories))
    layer.triggerRepaint()


def style_fields(layer: QgsVectorLayer, result: FieldsResult) -> None:
    """Outlines, so that the map shows, each with its mean or its volume of water."""
    if layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry:
        outline = {"style": "no", "outline_color": "#d55e00", "outline_width": "0.4"}
        layer.setRenderer(QgsSingleSymbolRenderer(QgsFillSymbol.createSimple(outline)))
    name, units = ("mean", "") if result.volume_m3 is None else ("volume_m3", " m³")
    # Where the polygons had a column of this name already, ours comes later and has a number.
    *_, column = (each for each in layer.fields().names() if re.fullmatch(name + r"(_\d+)?", each))
    decimals = f'max(0, 2 - floor(log10(abs("{column}"))))'
    labels, text = QgsPalLayerSettings(), QgsTextFormat()
    labels.fieldName = f"format_number(\"{column}\", {decimals}) || '{units}'"
    labels.isExpression = labels.fitInPolygonOnly = True
    text.setSize(10)
    text.buffer().setEnabled(True)
    labels.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    layer.triggerRepaint()
