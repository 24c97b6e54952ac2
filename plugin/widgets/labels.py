"""Text that stays text and can be read in any theme, and a section that folds away."""

import html
import re
from collections.abc import Callable
from typing import Literal

from ..qt import Qt, QtCore, QtGui, QtWidgets
from .layouts import page, stack

Tone = Literal["plain", "strong", "warning", "error"]

# On a light background, and on a dark one.
_COLOURS = {"warning": ("#8a5300", "#ffc766"), "error": ("#b3261e", "#ff9c94")}
_TABLE_FONT = "font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace; font-size: small"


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


class Notes(QtWidgets.QTextEdit):
    """Longer text, which scrolls."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)

    def say(self, text: str) -> None:
        """Show text that was laid out for a terminal. Sentences wrap, and tables do not."""
        self.setHtml("".join(map(_paragraph, text.splitlines())))

    def sizeHint(self) -> QtCore.QSize:
        return self.minimumSizeHint()


def _paragraph(line: str) -> str:
    cells = re.split(" {2,}", html.escape(line.strip()))
    if len(cells) > 2:
        return f'<pre style="margin: 0; {_TABLE_FONT}">{html.escape(line)}</pre>'
    text = f"<b>{cells[0]}</b>: {cells[1]}" if len(cells) == 2 else cells[0] or "&nbsp;"
    return f'<p style="margin: 3px 0 0 {12 * line.startswith(" ")}px">{text}</p>'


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
