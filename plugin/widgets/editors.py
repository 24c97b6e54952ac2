"""Editors of a request's numbers, words and choices."""

import math
from collections.abc import Iterable
from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.requests.inputs import Input
from ..qt import Qt, QtCore, QtGui, QtWidgets, Signal, tr
from .labels import tip
from .layouts import stack


def own_field(
    name: str, label: str, help: str, default: Any = None, choices: Iterable[str] = ()
) -> Input:
    """A field that belongs to no request: a tick if `default` is a bool, and otherwise text."""
    kind = bool if isinstance(default, bool) else str
    return Input(name, label, help, kind, default, False, False, False, tuple(choices))


class Editor(QtWidgets.QWidget):
    """Edits one field. `state` is what was entered, as JSON data; `value` is for the request.

    An empty editor's `value` is None. `edited` follows a change that the user has finished.
    """

    edited = Signal()

    def __init__(self, field: Input) -> None:
        super().__init__()
        self.field = field
        self.setToolTip(tip(tr(field.help)))

    def hold(self, main: QtWidgets.QWidget, *others: object) -> None:
        """Lay out the editor's parts. `main` takes the keyboard."""
        stack(main, *others, across=True, owner=self).setStretch(0, 1)
        self.setFocusProxy(main)
        main.setAccessibleName(tr(self.field.label))
        main.setAccessibleDescription(tr(self.field.help))

    def state(self) -> Any:
        raise NotImplementedError

    def restore(self, state: Any) -> None:
        """Show `state`, or with None go back to the default, without signalling."""
        raise NotImplementedError

    def value(self) -> Any:
        return self.state()

    def enter(self, state: Any) -> None:
        """Change the editor as a user would."""
        self.restore(state)
        self.edited.emit()

    def parse(self, text: str) -> Any:
        """One value of the field's kind. Numbers may be in the user's own notation."""
        if self.field.kind not in (int, float):
            return self.field.kind(text)
        for locale in (QtCore.QLocale(), QtCore.QLocale.c()):
            locale.setNumberOptions(QtCore.QLocale.NumberOption.RejectGroupSeparator)
            number, valid = locale.toDouble(text)
            if valid and math.isfinite(number) and self.field.kind(number) == number:
                return self.field.kind(number)
        whole = self.field.kind is int
        problem = tr("{text} is not a whole number.") if whole else tr("{text} is not a number.")
        raise LeafcubeError(problem.format(text=f"“{text}”"), self.field.name)


class Line(QtWidgets.QLineEdit):
    """A line whose `settled` follows Enter or loss of focus, but only after typing.

    While it is empty it shows the first of `hints` that fits, or else the last.
    """

    settled = Signal()

    def __init__(self, *hints: str) -> None:
        super().__init__()
        self.hints = hints or ("",)
        self.editingFinished.connect(self._settle)

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        fitting = (hint for hint in self.hints if width_of(hint + "xx") < self.width())
        self.setPlaceholderText(next(fitting, self.hints[-1]))
        super().resizeEvent(event)

    def _settle(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.settled.emit()


class Combo(QtWidgets.QComboBox):
    """A box that long entries do not widen, and that scrolling past does not change."""

    def __init__(self, editable: bool = False, hint: str = "") -> None:
        super().__init__()
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if editable:
            self.setLineEdit(Line(hint))
            self.setInsertPolicy(self.InsertPolicy.NoInsert)
            self.setCompleter(None)

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        event.ignore()


class TextEditor(Editor):
    """A word or a number; for a pair, two numbers."""

    def __init__(self, field: Input) -> None:
        super().__init__(field)
        if field.pair:
            self.lines = [Line(str(end)) for end in field.default or (tr("lowest"), tr("highest"))]
        elif field.default in (None, ""):
            brief = "" if field.required else tr("optional")
            self.lines = [Line(tr(field.help).rstrip("."), brief)]
        else:
            self.lines = [Line(str(field.default))]
        self.hold(*self.lines)
        for place, line in enumerate(self.lines):
            line.settled.connect(self.edited)
            self.layout().setStretch(place, 1)

    def state(self) -> Any:
        texts = [line.text().strip() for line in self.lines]
        return None if not any(texts) else texts if self.field.pair else texts[0]

    def restore(self, state: Any) -> None:
        texts = state if isinstance(state, list) else [state] * len(self.lines)
        for line, text in zip(self.lines, texts, strict=True):
            line.setText("" if text is None else str(text))

    def value(self) -> Any:
        state = self.state()
        if not isinstance(state, list):
            return state and self.parse(state)
        if not all(state):
            raise LeafcubeError(tr("Give both numbers, or neither."), self.field.name)
        return tuple(map(self.parse, state))


class LinesEditor(Editor):
    """Many words or numbers, one a line."""

    def __init__(self, field: Input) -> None:
        super().__init__(field)
        self.text = QtWidgets.QPlainTextEdit()
        self.text.setTabChangesFocus(True)
        self.text.setPlaceholderText(tr("one a line"))
        self.text.setFixedHeight(3 * self.fontMetrics().height())
        self.text.textChanged.connect(self.edited)
        self.hold(self.text)

    def state(self) -> Any:
        return [line.strip() for line in self.text.toPlainText().splitlines() if line.strip()]

    def restore(self, state: Any) -> None:
        with QtCore.QSignalBlocker(self.text):
            self.text.setPlainText("\n".join(map(str, state or ())))

    def value(self) -> Any:
        return tuple(map(self.parse, self.state())) or None


class TickEditor(Editor):
    def __init__(self, field: Input) -> None:
        super().__init__(field)
        self.box = QtWidgets.QCheckBox(tr(field.label))
        self.box.clicked.connect(self.edited)
        self.hold(self.box)
        self.restore(None)

    def state(self) -> Any:
        return None if self.box.isChecked() == self.field.default else self.box.isChecked()

    def restore(self, state: Any) -> None:
        self.box.setChecked(bool(self.field.default if state is None else state))


class ChoiceEditor(Editor):
    """One of a list of words. With `typed`, the list only suggests."""

    def __init__(self, field: Input, typed: bool = False, blank: str = "") -> None:
        super().__init__(field)
        self._blank = blank or tr("automatic")
        # A remembered choice waits here until the list that holds it is offered.
        self._wanted = None
        self.box = Combo(typed, blank)
        self.box.activated.connect(lambda: self.enter(self.state()))
        if typed:
            self.box.lineEdit().settled.connect(self.edited)
        self.hold(self.box)
        self.offer(field.choices)
        self.restore(None)

    def offer(self, choices: Iterable[str]) -> None:
        """Change the list, and keep the choice if it can stand."""
        state = self.state() or (None if self.box.isEditable() else self._wanted)
        self.box.clear()
        if self.field.default is None and not self.box.isEditable():
            self.box.addItem(self._blank, None)
        for choice in choices:
            self.box.addItem(choice, choice)
        self.restore(state)

    def state(self) -> Any:
        chosen = self.box.currentText().strip() if self.box.isEditable() else self.box.currentData()
        return None if chosen == self.field.default else chosen or None

    def restore(self, state: Any) -> None:
        chosen, self._wanted = self.field.default if state is None else state, state
        if self.box.isEditable():
            self.box.setEditText(chosen or "")
        else:
            self.box.setCurrentIndex(max(self.box.findData(chosen), 0))


class SeveralEditor(Editor):
    """Any of a list of words, ticked in a menu."""

    def __init__(self, field: Input) -> None:
        super().__init__(field)
        self._chosen: list[str] = []
        self.button = QtWidgets.QPushButton()
        self.button.setAutoDefault(False)
        self.button.setSizePolicy(
            QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed
        )
        self.button.setStyleSheet("text-align: left; padding: 3px 5px")
        self.button.setMenu(QtWidgets.QMenu(self.button))
        for choice in field.choices:
            action = self.button.menu().addAction(
                choice, lambda choice=choice: self._toggle(choice)
            )
            action.setCheckable(True)
        self.hold(self.button)

    def state(self) -> Any:
        return list(self._chosen)

    def restore(self, state: Any) -> None:
        self._chosen = list(state or ())
        self.button.setText(", ".join(self._chosen) or tr("none"))
        for action, choice in zip(self.button.menu().actions(), self.field.choices, strict=True):
            action.setChecked(choice in self._chosen)

    def _toggle(self, choice: str) -> None:
        others = [each for each in self._chosen if each != choice]
        self.enter(others if choice in self._chosen else [*others, choice])
