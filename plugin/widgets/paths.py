"""Paths that are typed, dropped or browsed for, and the editor of an output's path."""

from pathlib import Path
from typing import Any

from ...core.jobs.requests.inputs import Input
from .. import settings
from ..qt import QtGui, QtWidgets, tr
from .editors import Editor, Line
from .labels import tip


def typed_path(text: str) -> Path:
    """A path as users paste it: Windows's "Copy as path" puts quotes around it."""
    text = text.strip().strip('"')
    return Path.home() / text[2:] if text.startswith("~/") else Path(text)


def dropped_paths(event: QtGui.QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]


def browse_button(field: Input, action: Any) -> QtWidgets.QToolButton:
    made = QtWidgets.QToolButton()
    made.setText("…")
    made.setAccessibleName(tr("Browse for {label}").format(label=tr(field.label)))
    made.setToolTip(tip(made.accessibleName()))
    made.clicked.connect(lambda: action())
    return made


class OutputPicker(Editor):
    """A file to write, or a folder if the field has no suffixes. A bare name is a result's name.

    `replacing` is the existing file that the user agreed to replace while browsing.
    """

    def __init__(self, field: Input, hint: str = "") -> None:
        super().__init__(field)
        self.replacing: Path | None = None
        self.line = Line(hint or tr("optional"))
        self.line.settled.connect(self.edited)
        self.hold(self.line, browse_button(field, self._ask))

    def state(self) -> Any:
        return self.line.text().strip() or None

    def restore(self, state: Any) -> None:
        self.line.setText(state or "")

    def value(self) -> Any:
        return self.state() and settings.results_folder() / typed_path(self.state())

    def _ask(self) -> None:
        title, suffixes = tr(self.field.label), self.field.suffixes
        dialog = QtWidgets.QFileDialog(self, title, str(self.value() or settings.results_folder()))
        if suffixes:
            dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
            dialog.setNameFilters([f"{title} (*{suffix})" for suffix in suffixes])
            dialog.setDefaultSuffix(suffixes[0])
            dialog.filterSelected.connect(
                lambda chosen: dialog.setDefaultSuffix(suffixes[dialog.nameFilters().index(chosen)])
            )
        else:
            dialog.setFileMode(dialog.FileMode.Directory)
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            self.replacing = path if path.is_file() else None
            self.enter(str(path))
        dialog.deleteLater()
