"""QGIS as the screens' host: its project, its canvas and its selections."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsMessageLog,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsSettings,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.gui import QgsMapToolEmitPoint, QgsVertexMarker

from ...core.jobs.requests.info import CubeInfo
from ...core.mapping.summary import MapSummary
from ..background import Background
from ..geometry import Point
from ..host import Host, Source
from ..qt import QtCore, QtGui, tr
from ..styles import styles_of
from .layers import CUBE, PART, apply_style, colour_renderer, file_of, open_raster, profile_folder
from .shapes import style_shapes
from .sources import sources_for


class QgisHost(Host):
    has_selections = True

    def __init__(self, iface: Any) -> None:
        super().__init__(iface.mainWindow(), profile_folder())
        self._iface, self._canvas = iface, iface.mapCanvas()
        self._project = QgsProject.instance()
        self._probed: CubeInfo | None = None
        self._drawing = Background(self)
        self._tool = QgsMapToolEmitPoint(self._canvas)
        self._tool.canvasClicked.connect(self._click)
        self._tool.deactivated.connect(self._end_probe)
        self._marker = QgsVertexMarker(self._canvas)
        self._marker.setColor(QtGui.QColor("#ff2d7a"))
        self._marker.setPenWidth(2)
        self._marker.hide()
        # Loading a project adds its layers one by one; the lists are made once, after the last.
        self._listing = QtCore.QTimer(self)
        self._listing.setSingleShot(True)
        self._listing.timeout.connect(self.sources_changed)
        root = self._project.layerTreeRoot()
        self._watched = (root.addedChildren, root.removedChildren, root.nameChanged)
        for signal in self._watched:
            signal.connect(self._list_soon)
        for worker in (self.engine.quick, self.engine.long):
            worker.logged.connect(_log)

    def close(self) -> None:
        for signal in self._watched:
            signal.disconnect(self._list_soon)
        self._canvas.unsetMapTool(self._tool)
        self._tool.deleteLater()
        self._canvas.scene().removeItem(self._marker)
        # Their files go with the scratch folder.
        self._remove(lambda layer: layer.customProperty(PART) in ("preview", "picture"))
        super().close()

    def proxy(self) -> str:
        stored = QgsSettings()
        host, port, user, password = (
            str(stored.value(f"proxy/proxy{name}") or "")
            for name in ("Host", "Port", "User", "Password")
        )
        is_web = str(stored.value("proxy/proxyType")).startswith("Http")
        if not (stored.value("proxy/proxyEnabled", False, bool) and is_web and host):
            return ""
        login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
        return f"http://{login}{host}:{port}".rstrip(":")

    def sources(self, role: str) -> list[Source]:
        return sources_for(role, self.scratch)

    def selected_shapes(self, cube: CubeInfo) -> list[dict]:
        polygons = [
            layer
            for layer in self._project.mapLayers().values()
            if isinstance(layer, QgsVectorLayer)
            and layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry
            and layer.selectedFeatureCount()
        ]
        active = self._iface.activeLayer()
        shapes = (
            self._on_cube(feature.geometry(), layer.crs(), cube)
            for layer in ([active] if active in polygons else polygons)
            for feature in layer.getSelectedFeatures()
        )
        return [json.loads(shape.asJson()) for shape in shapes if not shape.isEmpty()]

    def view_corners(self, cube: CubeInfo) -> list[Point]:
        view = self._canvas.mapSettings()
        outline = QgsGeometry.fromQPolygonF(view.visiblePolygon()).densifyByCount(8)
        outline = self._on_cube(outline, view.destinationCrs(), cube)
        return [(vertex.x(), vertex.y()) for vertex in outline.vertices()]

    def draw_cube(
        self, path: Path, cube: CubeInfo, false_colour: bool, otherwise: Callable[[], None]
    ) -> None:
        source = cube.display_path
        if source is None:
            otherwise()
            return

        def prepare() -> QgsRasterLayer:
            layer = open_raster(source, path.stem)
            if layer.isValid():
                bands = cube.false_colour if false_colour else cube.true_colour
                layer.setRenderer(colour_renderer(layer, bands, _empty_values(cube)))
            return layer

        def show(layer: QgsRasterLayer) -> None:
            if not layer.isValid():
                otherwise()
                return
            for existing in self._project.mapLayers().values():
                if isinstance(existing, QgsRasterLayer) and existing.source() == layer.source():
                    existing.setRenderer(layer.renderer().clone())
                    existing.triggerRepaint()
                    self._bring_into_view(existing)
                    return
            self._add_cube(path, layer)

        self._drawing.run(prepare, show)

    def show_picture(self, path: Path, picture: Path) -> None:
        def show(layer: QgsRasterLayer) -> None:
            for earlier in self._project.mapLayers().values():
                if earlier.customProperty(PART) == "picture" and file_of(earlier) == path:
                    earlier.setDataSource(str(picture), earlier.name(), "gdal")
                    earlier.triggerRepaint()
                    self._bring_into_view(earlier)
                    return
            layer.setCustomProperty(PART, "picture")
            self._add_cube(path, layer)

        self._drawing.run(lambda: open_raster(picture, path.stem, default_style=True), show)

    def show_map(self, summary: MapSummary, preview: bool = False) -> None:
        styles = styles_of(summary)[: 1 if preview else None]

        def prepare() -> list[QgsRasterLayer]:
            layers = [open_raster(summary.path, style.name) for style in styles]
            for layer, style in zip(layers, styles, strict=True):
                if layer.isValid():
                    apply_style(layer, style)
            return layers

        def show(layers: list[QgsRasterLayer]) -> None:
            self._remove(
                lambda old: (
                    old.customProperty(PART) == "preview"
                    or (old.customProperty(PART) and file_of(old) == summary.path)
                )
            )
            parent = self._project.layerTreeRoot()
            _hide_maps_under(layers[0], parent)
            if preview:
                layers[0].setCustomProperty(PART, "preview")
                layers[0].setName(tr("Preview: {name}").format(name=layers[0].name()))
            else:
                parent = parent.insertGroup(0, summary.path.stem)
            self._project.addMapLayers(layers, False)
            for place, layer in enumerate(layers):
                node = parent.insertLayer(place, layer)
                node.setItemVisibilityChecked(place == 0)
                node.setExpanded(place == 0)
            if not preview:
                parent.setIsMutuallyExclusive(True, 0)
            self._bring_into_view(layers[0])

        self.in_turn(prepare, show)

    def show_shapes(self, path: Path) -> None:
        layer = QgsVectorLayer(str(path), path.stem, "ogr")
        if layer.isValid():
            style_shapes(layer)
            self._project.addMapLayer(layer, False)
            self._project.layerTreeRoot().insertLayer(0, layer)

    def set_probing(self, cube: CubeInfo | None) -> None:
        self._probed = cube
        if cube is None:
            self._canvas.unsetMapTool(self._tool)
        else:
            self._canvas.setMapTool(self._tool)

    def _list_soon(self, *_: object) -> None:
        self._listing.start(0)

    def _end_probe(self) -> None:
        self._marker.hide()
        self.probe_ended.emit()

    def _click(self, point: QgsPointXY, _: object) -> None:
        if self._probed is not None:
            self._marker.setCenter(point)
            self._marker.show()
            crs = self._canvas.mapSettings().destinationCrs()
            shape = self._on_cube(QgsGeometry.fromPointXY(point), crs, self._probed)
            for place in shape.vertices():
                self.clicked.emit(place.x(), place.y())

    def _on_cube(
        self, shape: QgsGeometry, crs: QgsCoordinateReferenceSystem, cube: CubeInfo
    ) -> QgsGeometry:
        """A flat copy of `shape` in the cube's CRS; empty where it has no place in that."""
        target = QgsCoordinateReferenceSystem(cube.crs or "")
        moved = QgsGeometry(shape)
        moved.convertToStraightSegment()
        try:
            moved.transform(QgsCoordinateTransform(crs, target, self._project))
        except QgsCsException:
            return QgsGeometry()
        return moved

    def _add_cube(self, path: Path, layer: QgsRasterLayer) -> None:
        """A cube goes under the maps made here, and over everything else."""
        layer.setCustomProperty(CUBE, str(path))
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

    def _remove(self, unwanted: Callable[[QgsMapLayer], bool]) -> None:
        """Remove some layers, and any group that they leave empty."""
        root = self._project.layerTreeRoot()
        layers = [key for key, layer in self._project.mapLayers().items() if unwanted(layer)]
        groups = {node.parent() for node in map(root.findLayer, layers) if node is not None}
        self._project.removeMapLayers(layers)
        for group in groups - {root}:
            if not group.children():
                group.parent().removeChildNode(group)


def _empty_values(cube: CubeInfo) -> list[float]:
    """QGIS sets a rotated cube upright, and fills the corners with 0."""
    rotated = cube.transform is not None and cube.transform[1] != 0
    return [each for each in (cube.nodata, 0.0 if rotated else None) if each is not None]


def _hide_maps_under(new: QgsMapLayer, root: QgsLayerTreeGroup) -> None:
    """An earlier map would show through the new one's masked pixels, and be read as part of it."""
    for node in root.findLayers():
        old, group = node.layer(), node.parent()
        if old is None or old.customProperty(PART) != "value" or old.crs() != new.crs():
            continue
        if old.extent().intersect(new.extent()).area() > 0.5 * new.extent().area():
            whole = group if group.isMutuallyExclusive() else node
            whole.setItemVisibilityChecked(False)
            whole.setExpanded(False)


def _holds_map(node: Any) -> bool:
    nodes = node.findLayers() if isinstance(node, QgsLayerTreeGroup) else [node]
    parts = {each.layer().customProperty(PART) for each in nodes if each.layer()}
    return bool(parts & {"value", "preview"})


def _log(text: str) -> None:
    QgsMessageLog.logMessage(text, "Leafcube", notifyUser=False)
