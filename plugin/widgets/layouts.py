"""Laying widgets out."""

from ..qt import Qt, QtWidgets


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
