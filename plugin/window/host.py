"""The desktop window as the screens' host: a list of layers, and the map view."""

from pathlib import Path

from ...core.jobs.requests.info import CubeInfo
from ...core.mapping.summary import MapSummary
from ..geometry import Point
from ..host import Host
from ..qt import Qt, QtCore, QtWidgets, tr
from ..styles import styles_of
from ..widgets.labels import tip
from .map_view import MapView
from .pictures import Layer, read_layer

_PREVIEW = "preview"


class DesktopHost(Host):
    """`list` has one ticked row for each of the view's layers."""

    def __init__(self, window: QtWidgets.QWidget, profile: Path) -> None:
        super().__init__(window, profile)
        self.view = MapView()
        self.list = QtWidgets.QListWidget()
        self.list.setAccessibleName(tr("Layers"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._tick)
        self.list.itemActivated.connect(lambda: self.zoom_to_chosen())
        self._probed: CubeInfo | None = None
        self.view.clicked.connect(self._click)

    def view_corners(self, cube: CubeInfo) -> list[Point]:
        return self.view.corners() if self.view.is_in(cube.crs) else []

    def show_picture(self, path: Path, picture: Path) -> None:
        def show(layer: Layer) -> None:
            others = [each for each in self.view.layers if each.key != path]
            is_new = len(others) == len(self.view.layers)
            maps = [each for each in others if each.style]
            self._arrange([*maps, layer, *(each for each in others if not each.style)])
            if is_new or not self.view.shows(layer):
                self.view.frame(layer)

        self.in_turn(lambda: read_layer(picture, path.stem, path), show)

    def show_map(self, summary: MapSummary, preview: bool = False) -> None:
        key, title = (_PREVIEW, tr("Preview")) if preview else (summary.path, summary.path.stem)

        def prepare() -> list[Layer]:
            styles = styles_of(summary)[: 1 if preview else None]
            return [read_layer(summary.path, f"{each.name}: {title}", key, each) for each in styles]

        def show(layers: list[Layer]) -> None:
            for layer in layers[1:]:
                layer.visible = False
            others = [each for each in self.view.layers if each.key not in (key, _PREVIEW)]
            for earlier in others:
                # It would show through the new map's masked pixels, and be read as part of it.
                if earlier.style and earlier.extent.contains(layers[0].extent.center()):
                    earlier.visible = False
            # The uncertainty and status go on top, so that ticking one shows it.
            self._arrange([*reversed(layers), *others])
            if not self.view.shows(layers[0]):
                self.view.frame(layers[0])

        self.in_turn(prepare, show)

    def set_probing(self, cube: CubeInfo | None) -> None:
        self._probed, self.view.marker = cube, None
        shapes = Qt.CursorShape
        self.view.setCursor(shapes.OpenHandCursor if cube is None else shapes.CrossCursor)
        self.view.update()

    def zoom_to_chosen(self) -> None:
        row = self.list.currentRow()
        self.view.frame(self.view.layers[row] if row >= 0 else None)

    def remove_chosen(self) -> None:
        row = self.list.currentRow()
        self._arrange([each for place, each in enumerate(self.view.layers) if place != row])

    def _arrange(self, layers: list[Layer]) -> None:
        self.view.layers = layers
        self.list.clear()
        for layer in layers:
            item = QtWidgets.QListWidgetItem(layer.name)
            item.setToolTip(tip(layer.name))
            item.setCheckState(Qt.CheckState.Checked if layer.visible else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self.view.update()

    def _tick(self, item: QtWidgets.QListWidgetItem) -> None:
        self.view.layers[self.list.row(item)].visible = item.checkState() == Qt.CheckState.Checked
        self.view.update()

    def _click(self, x: float, y: float) -> None:
        if self._probed is not None and self.view.is_in(self._probed.crs):
            self.view.marker = QtCore.QPointF(x, y)
            self.view.update()
            self.clicked.emit(x, y)
