"""Editors of inputs: an open layer, a recent file, a file that is dropped, or one browsed for."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.cubes.vector_files import LAYER_SUFFIXES, TABLE_SUFFIXES
from ...core.errors import LeafcubeError
from ...core.jobs.requests.inputs import Input
from ...core.models.starters import STARTERS
from .. import settings
from ..host import Host
from ..qt import Qt, QtCore, QtGui, QtWidgets, Signal, tr
from .editors import Combo, Editor
from .labels import button, tip
from .layouts import stack
from .paths import browse_button, dropped_paths, typed_path

_SUFFIXES = {
    "cube": (
        *(".hdr", ".tif", ".tiff", ".zip", ".h5", ".he5", ".nc", ".vrt", ".xml"),
        *(".bil", ".bsq", ".bip", ".img", ".dat", ".raw"),
    ),
    "raster": (".vrt", ".img", ".tif", ".tiff"),
    "vector": (*LAYER_SUFFIXES, *TABLE_SUFFIXES),
    "table": TABLE_SUFFIXES,
    "model": (".leafcube", ".json"),
}
_LAYER = "layer:"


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
        if suffixes := _SUFFIXES.get(self.field.role):
            # Some systems' dialogs mind the case, and USGS writes .ZIP and .TIF.
            patterns = " ".join(f"*{each} *{each.upper()}" for each in suffixes)
            kinds.insert(0, f"{tr(self.field.label)} ({patterns})")
        start = settings.recall("folder", "")
        brief = QtWidgets.QFileDialog.Option.HideNameFilterDetails
        answer = question(self, tr(self.field.label), start, ";;".join(kinds), options=brief)[0]
        paths = answer if isinstance(answer, list) else [answer] if answer else []
        if paths:
            settings.remember("folder", str(Path(paths[0]).parent))
            self.take(paths)


class FilePicker(_InputPicker):
    """One input. `extras` are more entries to offer, with their names.

    It takes the first of several files that are dropped, and `several_dropped` carries them all.
    """

    several_dropped = Signal(list)

    def __init__(self, field: Input, host: Host, extras: dict[str, str] | None = None) -> None:
        super().__init__(field, host)
        self._extras = extras or {}
        self.box = Combo(True, tr("choose or drop a file") if field.required else tr("optional"))
        self.box.lineEdit().setAcceptDrops(False)
        self.box.activated.connect(lambda place: self.enter(self.box.itemData(place)))
        self.box.lineEdit().settled.connect(lambda: self.enter(self.state()))
        browse = browse_button(field, lambda: self._ask(QtWidgets.QFileDialog.getOpenFileName))
        self.hold(self.box, browse)
        host.sources_changed.connect(self._list_again)
        self.restore(None)

    @property
    def holds_layer(self) -> bool:
        return (self.state() or "").startswith(_LAYER)

    def take(self, entries: list[str]) -> None:
        self.enter(entries[0])
        if len(entries) > 1:
            self.several_dropped.emit(entries)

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

    def value_if_open(self) -> Any:
        """As `value`, but None for a removed layer that the list has yet to drop."""
        is_gone = self.holds_layer and self.state() not in self._layers()
        return None if is_gone else self.value()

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
        self.setFixedHeight(3 * add.sizeHint().height())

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
        self._ask(lambda parent, title, start, _, options: [ask(parent, title, start)])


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
