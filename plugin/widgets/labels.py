"""Text that stays text and can be read in any theme, and a section that folds away."""

import html
from collections.abc import Callable
from typing import Literal

from ..qt import Qt, QtCore, QtGui, QtWidgets

Tone = Literal["plain", "strong", "warning", "error"]

# On a light background, and on a dark one.
_COLOURS = {"warning": ("#8a5300", "#ffc766"), "error": ("#b3261e", "#ff9c94")}


def is_dark(widget: QtWidgets.QWidget) -> bool:
    """Whether the widget's text is light. QGIS's themes set that by style sheet or by palette."""
    widget.ensurePolished()
    return widget.palette().color(QtGui.QPalette.ColorRole.WindowText).lightness() > 128


def tip(text: str) -> str:
    """`text` as a tool tip, which Qt would otherwise read as HTML if it looked like it."""
    return "<p>" + html.escape(text).replace("\n", "<br>") + "</p>" if text else ""


def button(text: str, action: Callable[[], object], help: str = "") -> QtWidgets.QPushButton:
    """A button that calls `action` with no arguments. Enter presses it only when it has focus."""
    made = QtWidgets.QPushButton(text)
    made.setAutoDefault(False)
    made.setToolTip(tip(help))
    # On macOS a click moves no focus, and so would leave what is being typed unfinished.
    made.pressed.connect(made.setFocus)
    made.clicked.connect(lambda: action())
    return made


def embolden(widget: QtWidgets.QWidget) -> None:
    font = widget.font()
    font.setBold(True)
    widget.setFont(font)


def stack(*parts: object, across: bool = False, owner: object = None) -> QtWidgets.QBoxLayout:
    """Widgets and layouts, down or `across`, with no margin. None is a stretch."""
    layout = (QtWidgets.QHBoxLayout if across else QtWidgets.QVBoxLayout)(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QtWidgets.QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def page(*parts: object, margin: int = 6) -> QtWidgets.QWidget:
    """A widget that holds `parts`, one under another."""
    widget = QtWidgets.QWidget()
    stack(*parts, owner=widget).setContentsMargins(margin, margin, margin, margin)
    return widget


def scrolling(content: QtWidgets.QWidget) -> QtWidgets.QScrollArea:
    """`content` at the width that is given, scrolling down where the screen is small."""
    area = QtWidgets.QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def fit_screen(window: QtWidgets.QWidget, columns: int, lines: int) -> None:
    """Size a window in characters and lines of its font, within the screen."""
    font, room = window.fontMetrics(), window.screen().availableGeometry()
    window.resize(
        min(columns * font.horizontalAdvance("x"), room.width() - 40),
        min(lines * font.height(), room.height() - 80),
    )


class Message(QtWidgets.QLabel):
    """Wrapped plain text that can be copied. It takes no room while it is empty."""

    def __init__(self, text: str = "", tone: Tone = "plain") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.say(text, tone)

    def say(self, text: str = "", tone: Tone = "plain") -> None:
        self.setText(text)
        style = "font-weight: bold" if tone == "strong" else ""
        if tone in _COLOURS:
            style = f"color: {_COLOURS[tone][is_dark(self.parentWidget() or self)]}"
        if style != self.styleSheet():
            self.setStyleSheet(style)
        # Showing a widget that has no parent yet would open it as a window.
        if self.parentWidget() is not None or not text:
            self.setVisible(bool(text))


class Notes(QtWidgets.QPlainTextEdit):
    """Longer plain text, which scrolls. With `columns`, its font keeps tables aligned."""

    def __init__(self, placeholder: str = "", columns: bool = True) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        if columns:
            self.setStyleSheet("font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace")

    def sizeHint(self) -> QtCore.QSize:
        return self.minimumSizeHint()


class Fold(QtWidgets.QWidget):
    """A heading that opens to show what is added to `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = QtWidgets.QToolButton()
        self.heading.setText(title)
        self.heading.setAutoRaise(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(self.heading.iconSize() * 0.6)
        self._content = page(margin=0)
        self.body = self._content.layout()
        stack(self.heading, self._content, owner=self)
        self.heading.clicked.connect(lambda: self.set_open(self._content.isHidden()))
        self.set_open(False)

    def set_open(self, opened: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self._content.setVisible(opened)
