"""Styles for the polygons that jobs write."""

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from ..qt import tr
from ..styles import VIRIDIS
from .layers import gradient_of


def style_shapes(layer: QgsVectorLayer) -> None:
    """Zones take the map's ramp, from low to high. Fields are outlines, so the map shows."""
    column = layer.fields().indexOf("zone")
    zones = sorted(layer.uniqueValues(column), key=lambda zone: (len(str(zone)), str(zone)))
    if not zones:
        outline = {"style": "no", "outline_color": "#d55e00", "outline_width": "0.5"}
        layer.setRenderer(QgsSingleSymbolRenderer(QgsFillSymbol.createSimple(outline)))
        return
    ramp, categories = gradient_of(VIRIDIS), []
    for place, zone in enumerate(zones):
        symbol = QgsFillSymbol.createSimple({"outline_style": "no"})
        symbol.setColor(ramp.color(place / max(len(zones) - 1, 1)))
        categories.append(QgsRendererCategory(zone, symbol, tr("Zone {zone}").format(zone=zone)))
    layer.setRenderer(QgsCategorizedSymbolRenderer("zone", categories))
