"""QGIS as the screens' host: its project, its canvas and its selections."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsMessageLog,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsSettings,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.gui import QgsApplicationExitBlockerInterface, QgsMapToolEmitPoint, QgsVertexMarker

from ...core.jobs.requests.fields import FieldsResult
from ...core.jobs.requests.info import CubeInfo
from ...core.mapping.summary import MapSummary
from ..background import Background
from ..geometry import Point
from ..host import Host, Source
from ..qt import QtCore, QtGui, tr
from ..styles import styles_of
from .layers import cube_layer, file_of, map_layer, open_raster, profile_folder
from .legend import Legend
from .open_layers import OpenLayers
from .shapes import style_fields, style_zones
from .sources import sources_for


class _ExitCheck(QgsApplicationExitBlockerInterface):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host

    def allowExit(self) -> bool:
        return self._host.may_close()


class QgisHost(Host):
    has_selections = True

    def __init__(self, iface: Any) -> None:
        super().__init__(iface.mainWindow(), profile_folder())
        self._iface, self._canvas = iface, iface.mapCanvas()
        self._project = QgsProject.instance()
        self._legend = Legend(self._canvas)
        self._unsaved_pictures: set[Path] = set()
        self._project.projectSaved.connect(self._keep_pictures)
        self._exit_check = _ExitCheck(self)
        iface.registerApplicationExitBlocker(self._exit_check)
        self.engine.long.open_files = OpenLayers()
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

    def picture_file(self) -> Path:
        """In the profile, where it stays if a project is saved with its layer."""
        path = self.profile / "pictures" / f"{uuid4().hex}.tif"
        self._unsaved_pictures.add(path)
        return path

    def close(self) -> None:
        self._iface.unregisterApplicationExitBlocker(self._exit_check)
        self._project.projectSaved.disconnect(self._keep_pictures)
        for signal in self._watched:
            signal.disconnect(self._list_soon)
        self._canvas.unsetMapTool(self._tool)
        self._tool.deleteLater()
        self._canvas.scene().removeItem(self._marker)
        self._drawing.cancel()
        super().close()
        self._legend.remove(lambda layer: file_of(layer) in self._unsaved_pictures)
        for path in self._unsaved_pictures:
            with suppress(OSError):
                path.unlink()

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
        def show(layer: QgsRasterLayer) -> None:
            if layer.isValid():
                self._legend.add_cube(path, layer)
            else:
                otherwise()

        if cube.display_path is None:
            otherwise()
        else:
            self._drawing.run(lambda: cube_layer(path.stem, cube, false_colour), show)

    def show_picture(self, path: Path, picture: Path) -> None:
        self._drawing.run(
            lambda: open_raster(picture, path.stem, default_style=True),
            lambda layer: self._legend.add_picture(path, layer),
        )

    def show_map(self, summary: MapSummary, preview: bool = False) -> None:
        styles = styles_of(summary)[: 1 if preview else None]
        self.in_turn(
            lambda: [map_layer(summary.path, style) for style in styles],
            lambda layers: self._legend.add_map(layers, preview),
        )

    def show_fields(self, result: FieldsResult) -> None:
        if result.zones:
            name = tr("Zones: {name}").format(name=result.zones.stem)
            style_zones(self._legend.table_layer(result.zones, name))
        if result.output.suffix.lower() != ".csv":
            name = tr("By field: {name}").format(name=result.output.stem)
            style_fields(self._legend.table_layer(result.output, name), result)

    def open_table(self, path: Path) -> None:
        self._iface.showAttributeTable(self._legend.table_layer(path, path.stem))

    def set_probing(self, cube: CubeInfo | None) -> None:
        self._probed = cube
        if cube is None:
            self._canvas.unsetMapTool(self._tool)
        else:
            self._canvas.setMapTool(self._tool)

    def _keep_pictures(self) -> None:
        self._unsaved_pictures -= set(map(file_of, self._project.mapLayers().values()))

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


def _log(text: str) -> None:
    # Older QGIS reads the log as HTML and newer QGIS does not, so no escape suits both.
    text = text.replace("<", "‹").replace(">", "›")
    QgsMessageLog.logMessage(text, "Leafcube", notifyUser=False)
