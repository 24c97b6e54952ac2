"""What a finished job made: its layers on the map, and buttons that lead on from it."""

from dataclasses import fields
from pathlib import Path

from ...core.jobs.requests.fields import FieldsResult
from ...core.jobs.requests.inputs import Result
from ...core.mapping.summary import MapSummary
from ..host import Host, open_outside
from ..qt import QtWidgets, Signal, tr
from ..styles import shown_maps
from ..widgets.labels import button
from ..widgets.layouts import stack

_TABLES = (".gpkg", ".csv")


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
        host.newest_map = summary.path
    if isinstance(result, FieldsResult):
        host.show_fields(result)


class NextSteps(QtWidgets.QWidget):
    """The buttons that fit the last result.

    `screen_wanted` carries the name of the screen that comes next, and what to enter there.
    """

    screen_wanted = Signal(str, object)

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._files: list[Path] = []
        self._maps: list[MapSummary] = []
        self.map_button = button(
            tr("Map with this model"),
            lambda: self.screen_wanted.emit("panel", {"model": str(self._of(".leafcube"))}),
        )
        self.fields_button = button(
            tr("By field…"),
            lambda: self.screen_wanted.emit("fields", {"map": str(self._maps[0].path)}),
            tr("Give the map's values for each field or plot."),
        )
        self.table_button = button(tr("Open table"), lambda: host.open_table(self._of(*_TABLES)))
        self.report_button = button(tr("Open report"), lambda: open_outside(self._of(".html")))
        folder_button = button(tr("Open folder"), lambda: open_outside(self._files[0].parent))
        opening = (folder_button, self.report_button, self.table_button)
        stack(*opening, self.fields_button, self.map_button, across=True, owner=self)
        self.hide()

    def offer(self, result: Result | None) -> None:
        self._files = written_files(result) if result else []
        self._maps = shown_maps(result)
        suffixes = {path.suffix.lower() for path in self._files}
        self.map_button.setVisible(".leafcube" in suffixes)
        self.fields_button.setVisible(bool(self._maps))
        self.table_button.setVisible(not suffixes.isdisjoint(_TABLES))
        self.report_button.setVisible(".html" in suffixes)
        self.setVisible(bool(self._files))

    def _of(self, *suffixes: str) -> Path:
        return next(path for path in self._files if path.suffix.lower() in suffixes)
