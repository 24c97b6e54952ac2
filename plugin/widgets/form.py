"""A form made from the fields of one or more requests, with each error beside its field."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...core.errors import LeafcubeError
from ...core.jobs.requests.inputs import Input, inputs_of
from .. import settings
from ..host import Host
from ..qt import QtCore, QtWidgets, Signal, tr
from ..wording import with_labels
from .editors import ChoiceEditor, Editor, LinesEditor, TextEditor, TickEditor
from .labels import Fold, Message
from .layouts import stack
from .paths import OutputPicker
from .pickers import FilePicker, FilesPicker

Request = TypeVar("Request")

_WIDEST_LABEL = 17


def editor_for(field: Input, host: Host) -> Editor:
    if field.role == "output":
        return OutputPicker(field, tr("in the results folder") if _is_main(field) else "")
    if field.role or field.kind is Path or field.name == "wavelengths":
        return FilesPicker(field, host) if field.many else FilePicker(field, host)
    if field.kind is bool:
        return TickEditor(field)
    if field.many:
        return LinesEditor(field)
    return ChoiceEditor(field) if field.choices else TextEditor(field)


def _is_main(field: Input) -> bool:
    """Whether this is an output that a dialog always writes."""
    return field.role == "output" and (field.required or field.name == "output")


class Row(QtWidgets.QWidget):
    """A label, its editor, and under them what is wrong."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.label = QtWidgets.QLabel("" if editor.field.kind is bool else tr(editor.field.label))
        self.label.setWordWrap(True)
        self.label.setBuddy(editor)
        self.label.setToolTip(editor.toolTip())
        self.error = Message()
        self.line = stack(self.label, editor, across=True)
        self.line.setStretch(1, 1)
        stack(self.line, self.error, owner=self).setSpacing(2)
        self._laid_out = QtCore.QTimer(self)
        self._laid_out.setSingleShot(True)
        self._laid_out.timeout.connect(self._scroll_here)

    def reveal(self) -> None:
        """Scroll to the row, once the layout has made room for its error."""
        self._laid_out.start(50)

    def _scroll_here(self) -> None:
        for area in self.window().findChildren(QtWidgets.QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self, 0, 20)


def align(rows: list[Row], most: int = _WIDEST_LABEL) -> None:
    """Give the rows' labels one width. Those of more than `most` characters wrap."""
    for row in rows:
        font = row.label.fontMetrics()
        widest = max(font.horizontalAdvance(each.label.text()) for each in rows)
        row.label.setFixedWidth(min(widest, most * font.horizontalAdvance("x")) + 6)


class Form(QtCore.QObject):
    """The everyday choices are remembered under `name`. Outputs and advanced fields are not:
    a scale or a list of bad samples left over from other data would give a wrong map unseen.
    """

    edited = Signal(str)

    def __init__(
        self,
        owner: QtWidgets.QWidget,
        host: Host,
        name: str,
        kinds: Iterable[type],
        editors: Iterable[Editor] = (),
    ) -> None:
        super().__init__(owner)
        self._name = name
        self._given = {editor.field.name: editor for editor in editors}
        self._host = host
        self.fields: dict[str, Input] = {}
        for field in (field for kind in kinds for field in inputs_of(kind)):
            self.fields.setdefault(field.name, field)
        self.fields |= {name: editor.field for name, editor in self._given.items()}
        self.rows: dict[str, Row] = {}
        self.advanced = Fold(tr("Advanced"))

    def __getitem__(self, name: str) -> Any:
        return self.row(name).editor

    def row(self, name: str) -> Row:
        """A field's row, made when it is first asked for."""
        if name not in self.rows:
            editor = self._given.get(name) or editor_for(self.fields[name], self._host)
            if self._is_remembered(name):
                editor.restore(settings.recall(f"{self._name}/{name}"))
            editor.edited.connect(lambda: self._note(name))
            self.rows[name] = Row(editor)
            if name == "overwrite":
                self.rows[name].hide()
        return self.rows[name]

    def section(self, *names: str) -> QtWidgets.QBoxLayout:
        rows = [self.row(name) for name in names]
        align(rows)
        return stack(*rows)

    def fold_the_rest(self, *but: str) -> Fold:
        """Every field that has no place yet, under "Advanced"."""
        rest = [name for name in self.fields if name not in self.rows and name not in but]
        for name in rest:
            self.fields[name] = replace(self.fields[name], advanced=True)
        self.advanced.body.addLayout(self.section(*rest))
        if not rest:
            self.advanced.hide()
        return self.advanced

    def show_only(self, names: Iterable[str]) -> None:
        """Hide the other rows, and keep the labels narrow enough for a dock."""
        wanted = set(names)
        for name in self.rows.keys() - {"overwrite"}:
            self.rows[name].setVisible(name in wanted)
        shown = (name for name in self.rows if name in wanted and not self._is_folded(name))
        align([self.rows[name] for name in shown], most=9)

    def request(self, kind: type[Request], stem: str = "", /, **given: Any) -> Request:
        """The request that the form and `given` describe. Raises LeafcubeError for a bad field.

        With a `stem`, a main output that is not named gets a free name among the results.
        """
        values = {}
        for field in inputs_of(kind):
            value = given.get(field.name)
            if field.name not in given and field.name in self.rows:
                value = self[field.name].value()
            if value is None and stem and _is_main(field):
                value = settings.free_result(stem, "".join(self.fields[field.name].suffixes[:1]))
            if value is None and field.required:
                problem = tr("This is needed. {help}").format(help=tr(field.help))
                raise LeafcubeError(problem, field.name)
            if value is not None:
                values[field.name] = value
        pickers = [self[name] for name in values if isinstance(self._editor(name), OutputPicker)]
        taken = [each for each in pickers if os.access(values[each.field.name], os.F_OK)]
        if taken and all(each.replacing == values[each.field.name] for each in taken):
            values["overwrite"] = True
        return kind(**values)

    def states(self, kind: type) -> dict[str, Any]:
        """What was entered for the fields that this form shares with a kind of request."""
        return {
            each.name: self[each.name].state() for each in inputs_of(kind) if each.name in self.rows
        }

    def enter(self, states: dict[str, Any]) -> None:
        """Fill in those of the fields that this form has, in order."""
        for name, state in states.items():
            if name in self.rows:
                self[name].enter(state)

    def succeeded(self, request: Any) -> None:
        """Note a request's inputs as recent. Leave to overwrite lasts for one run."""
        for name, row in self.rows.items():
            value = getattr(request, name, None)
            if isinstance(row.editor, OutputPicker):
                row.editor.replacing = None
            elif isinstance(row.editor, FilePicker) and value and row.editor.state() == str(value):
                settings.note_recent(row.editor.field.role, value)
        if "overwrite" in self.rows:
            self["overwrite"].restore(None)
            self._offer_overwrite()

    def worded(self, text: str) -> str:
        """Something that the engine said, in this form's terms."""
        return with_labels(text, self.fields.values())

    def explain(self, error: LeafcubeError, elsewhere: Message) -> None:
        """Show an error beside its field, or `elsewhere` if the form has no such field."""
        text = self.worded(str(error))
        row = self.rows.get(error.field or "")
        mentioned = [name.replace("-", "_") for name in re.findall(r"--([a-z-]+)", str(error))]
        if any(self._is_folded(name) for name in (error.field or "", *mentioned)):
            self.advanced.set_open(True)
        if "overwrite" in mentioned and "overwrite" in self.rows:
            self.rows["overwrite"].show()
        if row is None or row.isHidden():
            elsewhere.say(text, "error")
        else:
            row.error.say(text, "error")
            row.reveal()

    def clear_errors(self) -> None:
        for row in self.rows.values():
            row.error.say()

    def count_advanced(self) -> None:
        """Say on the folded heading how many of its fields are not at their default."""
        count = sum(
            self[name].state() not in (None, []) for name in filter(self._is_folded, self.rows)
        )
        title = tr("Advanced ({count} set)").format(count=count) if count else tr("Advanced")
        self.advanced.heading.setText(title)

    def _offer_overwrite(self) -> None:
        """Only an output that the user has named can be there already."""
        editors = (row.editor for row in self.rows.values())
        named = any(each.state() for each in editors if isinstance(each, OutputPicker))
        self.rows["overwrite"].setVisible(named or bool(self["overwrite"].state()))

    def _editor(self, name: str) -> Editor | None:
        return self.rows[name].editor if name in self.rows else None

    def _is_folded(self, name: str) -> bool:
        return name in self.rows and self.advanced.isAncestorOf(self.rows[name])

    def _is_remembered(self, name: str) -> bool:
        field = self.fields[name]
        return not (field.advanced or field.role == "output" or name == "overwrite")

    def _note(self, name: str) -> None:
        self.rows[name].error.say()
        if self._is_remembered(name):
            settings.remember(f"{self._name}/{name}", self[name].state())
        if self.fields[name].role == "output":
            self._offer_overwrite()
        self.count_advanced()
        self.edited.emit(name)
