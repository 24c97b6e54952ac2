"""Editors of paths: an open layer, a recent file, a file that is dropped, or one browsed for."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.requests.inputs import Input
from ...core.models.starters import STARTERS
from .. import settings
from ..host import Host
from ..qt import Qt, QtCore, QtGui, QtWidgets, Signal, tr
from .editors import Combo, Editor, Line
from .labels import button, stack, tip

_PATTERNS = {
    "cube": "*.hdr *.tif *.tiff *.h5 *.he5 *.nc *.vrt *.bil *.bsq *.bip *.img *.dat *.raw",
    "raster": "*.tif *.tiff *.vrt *.img",
    "vector": "*.gpkg *.shp *.geojson *.json *.kml *.csv",
    "table": "*.csv *.tsv *.txt *.xlsx",
    "model": "*.leafcube *.json",
}
_LAYER = "layer:"


def typed_path(text: str) -> Path:
    """A path as users paste it: Windows's "Copy as path" puts quotes around it."""
    text = text.strip().strip('"')
    return Path.home() / text[2:] if text.startswith("~/") else Path(text)


def dropped_paths(event: QtGui.QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]


def _browse_button(field: Input, action: Any) -> QtWidgets.QToolButton:
    made = QtWidgets.QToolButton()
    made.setText("…")
    made.setAccessibleName(tr("Browse for {label}").format(label=tr(field.label)))
    made.setToolTip(tip(made.accessibleName()))
    made.clicked.connect(lambda: action())
    return made


class _InputPicker(Editor):
    """An entry is a path, a starter model's name, or the key of one of the host's layers."""

    def __init__(self, field: Input, host: Host) -> None:
        super().__init__(field)
        self._host = host
        self.setAcceptDrops(True)

    def take(self, entries: list[str]) -> None:
        raise NotImplementedError

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self.take(dropped_paths(event))
        # A proposed move would let the file manager delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _layers(self) -> dict[str, str]:
        return {_LAYER + each.key: each.name for each in self._host.sources(self.field.role)}

    def _locate(self, entry: str) -> Any:
        if not entry.startswith(_LAYER):
            return self.field.kind(typed_path(entry))
        for source in self._host.sources(self.field.role):
            if _LAYER + source.key == entry:
                return self.field.kind(source.locate())
        raise LeafcubeError(tr("That layer is no longer open. Choose another."), self.field.name)

    def _ask(self, question: Any) -> Any:
        """Call one of QFileDialog's questions, starting where the last one ended."""
        kinds = [tr("All files") + " (*)"]
        if self.field.role in _PATTERNS:
            kinds.insert(0, f"{tr(self.field.label)} ({_PATTERNS[self.field.role]})")
        start = settings.recall("folder", "")
        answer = question(self, tr(self.field.label), start, ";;".join(kinds))[0]
        paths = answer if isinstance(answer, list) else [answer] if answer else []
        if paths:
            settings.remember("folder", str(Path(paths[0]).parent))
            self.take(paths)


class FilePicker(_InputPicker):
    """One input. `extras` are more entries to offer, with their names."""

    def __init__(self, field: Input, host: Host, extras: dict[str, str] | None = None) -> None:
        super().__init__(field, host)
        self._extras = extras or {}
        self.box = Combo(editable=True)
        self.box.lineEdit().setAcceptDrops(False)
        hint = tr("choose or drop a file") if field.required else tr("optional")
        self.box.lineEdit().setPlaceholderText(hint)
        self.box.activated.connect(lambda place: self.enter(self.box.itemData(place)))
        self.box.lineEdit().settled.connect(lambda: self.enter(self.state()))
        browse = _browse_button(field, lambda: self._ask(QtWidgets.QFileDialog.getOpenFileName))
        self.hold(self.box, browse)
        host.sources_changed.connect(self._list_again)
        self.restore(None)

    @property
    def holds_layer(self) -> bool:
        return (self.state() or "").startswith(_LAYER)

    def take(self, entries: list[str]) -> None:
        self.enter(entries[0])

    def state(self) -> Any:
        text = self.box.currentText().strip()
        chosen = self.box.currentIndex() >= 0 and text == self.box.itemText(self.box.currentIndex())
        return (self.box.currentData() if chosen else text) or None

    def restore(self, state: Any) -> None:
        starters = STARTERS if self.field.role == "model" else ()
        names = {name: tr("{name} (starter)").format(name=name) for name in starters}
        offered = names | self._extras | self._layers()
        names = dict(offered)
        if state and state.startswith(_LAYER) and state not in offered:
            state = None
        for entry in ([state] if state else []) + settings.recent(self.field.role):
            path = typed_path(entry)
            is_taken = path.name in names.values()
            names.setdefault(
                entry, f"{path.parent.name}/{path.name}" if is_taken else path.name or entry
            )
        self.box.clear()
        for place, (entry, name) in enumerate(names.items()):
            self.box.addItem(name.strip(), entry)
            if entry not in offered:
                self.box.setItemData(place, tip(entry), Qt.ItemDataRole.ToolTipRole)
        self.box.setCurrentIndex(self.box.findData(state or ""))
        self.box.lineEdit().setCursorPosition(0)
        self.box.setToolTip(self.box.currentData(Qt.ItemDataRole.ToolTipRole) or "")

    def value(self) -> Any:
        return self.state() and self._locate(self.state())

    def _list_again(self) -> None:
        if not self.box.lineEdit().isModified():
            before = self.state()
            self.restore(before)
            if self.state() != before:
                self.edited.emit()


class FilesPicker(_InputPicker):
    """Many inputs."""

    def __init__(self, field: Input, host: Host) -> None:
        super().__init__(field, host)
        takes_folders = field.role == "spectra"
        self.list = _List(tr("Drop files or a folder") if takes_folders else tr("Drop files"))
        self.list.delete_pressed.connect(self._remove)
        add = button(tr("Add"), lambda: None)
        self._menu = QtWidgets.QMenu(add)
        self._menu.aboutToShow.connect(self._fill_menu)
        add.setMenu(self._menu)
        self.hold(self.list, stack(add, button(tr("Remove"), self._remove), None))
        self.setFixedHeight(2 * add.sizeHint().height() + 8)

    def take(self, entries: list[str]) -> None:
        self.enter(list(dict.fromkeys(self.state() + entries)))

    def state(self) -> Any:
        items = map(self.list.item, range(self.list.count()))
        return [item.data(Qt.ItemDataRole.UserRole) for item in items]

    def restore(self, state: Any) -> None:
        self.list.clear()
        layers = self._layers()
        for entry in state or ():
            if entry in layers or not entry.startswith(_LAYER):
                item = QtWidgets.QListWidgetItem(layers.get(entry) or Path(entry).name, self.list)
                item.setData(Qt.ItemDataRole.UserRole, entry)
                item.setToolTip(tip(layers.get(entry, entry)))

    def value(self) -> Any:
        return tuple(map(self._locate, self.state())) or None

    def _remove(self) -> None:
        """Remove the selected entries, or all of them when none is selected."""
        gone = {item.data(Qt.ItemDataRole.UserRole) for item in self.list.selectedItems()}
        self.enter([entry for entry in self.state() if gone and entry not in gone])

    def _fill_menu(self) -> None:
        self._menu.clear()
        self._menu.addAction(
            tr("Files…"), lambda: self._ask(QtWidgets.QFileDialog.getOpenFileNames)
        )
        if self.field.role == "spectra":
            self._menu.addAction(tr("Folder…"), self._ask_folder)
        self._menu.addSeparator()
        starters: Iterable[str] = STARTERS if self.field.role == "model" else ()
        for entry, name in ({each: each for each in starters} | self._layers()).items():
            self._menu.addAction(name.replace("&", "&&"), lambda entry=entry: self.take([entry]))

    def _ask_folder(self) -> None:
        ask = QtWidgets.QFileDialog.getExistingDirectory
        self._ask(lambda parent, title, start, _: [ask(parent, title, start)])


class _List(QtWidgets.QListWidget):
    """A list that says what to do while it is empty."""

    delete_pressed = Signal()

    def __init__(self, hint: str) -> None:
        super().__init__()
        self._hint = hint
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def sizeHint(self) -> QtCore.QSize:
        return self.minimumSizeHint()

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.selectedItems():
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QtGui.QPainter(self.viewport()) as painter:
                painter.setOpacity(0.6)
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(self.viewport().rect(), flags, self._hint)


class OutputPicker(Editor):
    """A file to write, or a folder if the field has no suffixes. A bare name is a result's name.

    `replacing` is the existing file that the user agreed to replace while browsing.
    """

    def __init__(self, field: Input) -> None:
        super().__init__(field)
        self.replacing: Path | None = None
        self.line = Line(tr("in the results folder") if field.required else tr("optional"))
        self.line.settled.connect(self.edited)
        self.hold(self.line, _browse_button(field, self._ask))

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
