"""What a finished job made: its layers on the map, and buttons that lead on from it."""

from dataclasses import fields
from pathlib import Path

from ...core.jobs.requests.inputs import Result
from ..host import Host
from ..qt import QtCore, QtGui, QtWidgets, Signal, tr
from ..styles import shown_maps
from ..widgets.labels import button, stack


def written_files(result: Result) -> list[Path]:
    """The files that a result names, its maps among them."""
    values = [getattr(result, field.name) for field in fields(result)]
    values = [each for value in values for each in (value if type(value) is tuple else (value,))]
    paths = [getattr(each, "path", each) for each in values]
    return [path for path in paths if isinstance(path, Path)]


def add_layers(host: Host, result: Result) -> None:
    """Show a result's maps and polygons."""
    for summary in shown_maps(result):
        host.show_map(summary)
    for path in written_files(result):
        if path.suffix.lower() in (".gpkg", ".shp", ".geojson"):
            host.show_shapes(path)


def open_outside(path: Path) -> None:
    QtGui.QDesktopServices.openUrl(QtCore.QUrl.fromLocalFile(str(path)))


class NextSteps(QtWidgets.QWidget):
    """The buttons that fit the last result. `model_chosen` carries a model to map with."""

    model_chosen = Signal(str)

    def __init__(self, across: bool = True) -> None:
        super().__init__()
        self._files: list[Path] = []
        self.map_button = button(
            tr("Map with this model"), lambda: self.model_chosen.emit(str(self._of(".leafcube")[0]))
        )
        self.report_button = button(tr("Open report"), lambda: open_outside(self._of(".html")[0]))
        folder_button = button(tr("Open folder"), lambda: open_outside(self._files[0].parent))
        stack(folder_button, self.report_button, self.map_button, across=across, owner=self)
        self.hide()

    def offer(self, result: Result | None) -> None:
        self._files = written_files(result) if result else []
        self.map_button.setVisible(bool(self._of(".leafcube")))
        self.report_button.setVisible(bool(self._of(".html")))
        self.setVisible(bool(self._files))

    def _of(self, suffix: str) -> list[Path]:
        return [path for path in self._files if path.suffix.lower() == suffix]
