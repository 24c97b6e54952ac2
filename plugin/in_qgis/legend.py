"""Where our layers go in QGIS's layer panel, and which earlier ones make way for them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsLayerTreeGroup, QgsMapLayer, QgsProject, QgsRasterLayer, QgsVectorLayer

from ..qt import QtCore, tr
from .layers import PART, file_of, input_of, stand_for


class Legend:
    """A new layer goes on top, but a cube goes under the maps that were made here."""

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self._project = QgsProject.instance()

    def add_cube(self, path: Path, layer: QgsRasterLayer) -> None:
        """Add a cube's layer, or give its colours to the one that shows that file already."""
        earlier = self._find(lambda each: each.source() == layer.source())
        if earlier is not None:
            earlier.setRenderer(layer.renderer().clone())
            earlier.triggerRepaint()
            self._bring_into_view(earlier)
        else:
            self._insert_cube(path, layer)

    def add_picture(self, path: Path, layer: QgsRasterLayer) -> None:
        """Add a picture of the cube at `path`, in place of any earlier one."""
        earlier = self._find(lambda each: _part(each) == "picture" and input_of(each) == path)
        if earlier is not None:
            earlier.setDataSource(layer.source(), earlier.name(), "gdal")
            stand_for(earlier, path)
            earlier.triggerRepaint()
            self._bring_into_view(earlier)
        else:
            layer.setCustomProperty(PART, "picture")
            self._insert_cube(path, layer)

    def add_map(self, layers: list[QgsRasterLayer], preview: bool) -> None:
        """Add a map's layers, the value first, in place of our earlier ones of that file."""
        value, path = layers[0], Path(layers[0].source())
        self.remove(lambda old: _part(old) == "preview" or (_part(old) and file_of(old) == path))
        parent = self._project.layerTreeRoot()
        _hide_maps_under(value, parent)
        if preview:
            value.setCustomProperty(PART, "preview")
            value.setName(tr("Preview: {name}").format(name=value.name()))
        else:
            parent = parent.insertGroup(0, path.stem)
        self._project.addMapLayers(layers, False)
        for place, layer in enumerate(layers):
            node = parent.insertLayer(place, layer)
            node.setItemVisibilityChecked(place == 0)
            node.setExpanded(place == 0)
        if not preview:
            parent.setIsMutuallyExclusive(True, 0)
        self._bring_into_view(value)

    def table_layer(self, path: Path, name: str) -> QgsVectorLayer:
        """The layer of a vector file or a CSV table. One is added if there is none."""
        if (layer := self._find(lambda each: file_of(each) == path)) is not None:
            return layer
        if path.suffix.lower() == ".csv":
            # This provider tells numbers from text, so that the columns sort as numbers.
            address = QtCore.QUrl.fromLocalFile(str(path)).toEncoded().data().decode()
            layer = QgsVectorLayer(f"{address}?type=csv&geomType=none", name, "delimitedtext")
        else:
            layer = QgsVectorLayer(str(path), name, "ogr")
        self._project.addMapLayer(layer, False)
        self._project.layerTreeRoot().insertLayer(0, layer)
        return layer

    def remove(self, unwanted: Callable[[QgsMapLayer], object]) -> None:
        """Remove some layers, and any group that they leave empty."""
        root = self._project.layerTreeRoot()
        layers = [key for key, layer in self._project.mapLayers().items() if unwanted(layer)]
        groups = {node.parent() for node in map(root.findLayer, layers) if node is not None}
        self._project.removeMapLayers(layers)
        for group in groups - {root}:
            if not group.children():
                group.parent().removeChildNode(group)

    def _find(self, wanted: Callable[[QgsMapLayer], bool]) -> Any:
        return next(filter(wanted, self._project.mapLayers().values()), None)

    def _insert_cube(self, path: Path, layer: QgsRasterLayer) -> None:
        stand_for(layer, path)
        root = self._project.layerTreeRoot()
        over = [place + 1 for place, node in enumerate(root.children()) if _holds_map(node)]
        self._project.addMapLayer(layer, False)
        root.insertLayer(max(over, default=0), layer).setExpanded(False)
        self._bring_into_view(layer, always=True)

    def _bring_into_view(self, layer: QgsMapLayer, always: bool = False) -> None:
        if not self._project.crs().isValid() and layer.crs().isValid():
            self._project.setCrs(layer.crs())
        extent = self._canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
        if always or not extent.intersects(self._canvas.extent()):
            extent.scale(1.05)
            self._canvas.setExtent(extent)
            self._canvas.refresh()


def _part(layer: QgsMapLayer | None) -> str | None:
    return None if layer is None else layer.customProperty(PART)


def _hide_maps_under(new: QgsMapLayer, root: QgsLayerTreeGroup) -> None:
    """An earlier map would show through the new one's masked pixels, and be read as part of it."""
    for node in root.findLayers():
        old, group = node.layer(), node.parent()
        if _part(old) != "value" or old.crs() != new.crs():
            continue
        if old.extent().intersect(new.extent()).area() > 0.5 * new.extent().area():
            whole = group if group.isMutuallyExclusive() else node
            whole.setItemVisibilityChecked(False)
            whole.setExpanded(False)


def _holds_map(node: Any) -> bool:
    nodes = node.findLayers() if isinstance(node, QgsLayerTreeGroup) else [node]
    return any(_part(each.layer()) in ("value", "preview") for each in nodes)
