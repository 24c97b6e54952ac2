"""A map that pans and zooms, by mouse or keyboard, with the legend of its top layer."""

from ..geometry import Point
from ..qt import Qt, QtCore, QtGui, QtWidgets, Signal, tr
from ..styles import Style
from ..widgets.labels import is_dark
from ..widgets.plot import tint
from .pictures import Layer, same_crs

_ZOOM_STEP = 1.3
# The most screen pixels to a layer's pixel, and the fewest to a whole layer.
_NEAREST, _FARTHEST = 400, 16


class MapView(QtWidgets.QWidget):
    """`layers` run from the top down. Only those in the CRS of the last one framed are drawn."""

    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[Layer] = []
        self.marker: QtCore.QPointF | None = None
        self._framed: Layer | None = None
        self._centre, self._scale = QtCore.QPointF(), 1.0
        self._pressed_at = self._dragged_to = QtCore.QPoint()
        self.setAccessibleName(tr("Map"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def is_in(self, crs: str | None) -> bool:
        return self._framed is not None and same_crs(self._framed.crs, crs)

    def shows(self, layer: Layer) -> bool:
        """Whether any of the layer is in view."""
        view = self._to_screen().inverted()[0].mapRect(QtCore.QRectF(self.rect()))
        return self.is_in(layer.crs) and view.intersects(layer.extent)

    def corners(self) -> list[Point]:
        box = QtCore.QRectF(self.rect())
        places = (box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft())
        return [(each.x(), each.y()) for each in map(self.place_of, places)]

    def place_of(self, point: QtCore.QPoint | QtCore.QPointF) -> QtCore.QPointF:
        offset = (QtCore.QPointF(point) - QtCore.QRectF(self.rect()).center()) / self._scale
        return self._centre + QtCore.QPointF(offset.x(), -offset.y())

    def frame(self, layer: Layer | None = None) -> None:
        """Zoom to a layer, by default the one last zoomed to."""
        if layer := layer or self._framed:
            extent, self._framed = layer.extent, layer
            self._centre = extent.center()
            self._scale = 0.95 * min(self.width() / extent.width(), self.height() / extent.height())
            self.update()

    def zoom(self, factor: float, about: QtCore.QPointF | None = None) -> None:
        if self._framed is None:
            return
        span = self._framed.extent.width() * self._scale * factor
        if (span > _FARTHEST) if factor < 1 else (span < _NEAREST * self._framed.image.width()):
            fixed = self._centre if about is None else self.place_of(about)
            self._centre = fixed + (self._centre - fixed) / factor
            self._scale *= factor
            self.update()

    def pan(self, across: float, down: float) -> None:
        self._centre += QtCore.QPointF(-across, down) / self._scale
        self.update()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._pressed_at = self._dragged_to = event.pos()

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        moved, self._dragged_to = event.pos() - self._dragged_to, event.pos()
        self.pan(moved.x(), moved.y())

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        if (event.pos() - self._pressed_at).manhattanLength() < 4:
            place = self.place_of(event.pos())
            self.clicked.emit(place.x(), place.y())

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        self.zoom(_ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        key = Qt.Key
        moves = {key.Key_Left: (60, 0), key.Key_Right: (-60, 0)}
        moves |= {key.Key_Up: (0, 60), key.Key_Down: (0, -60)}
        if event.key() in moves:
            self.pan(*moves[event.key()])
        elif event.key() in (key.Key_Plus, key.Key_Equal, key.Key_Minus):
            self.zoom(1 / _ZOOM_STEP if event.key() == key.Key_Minus else _ZOOM_STEP)
        elif event.key() == key.Key_Home:
            self.frame()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        drawn = [layer for layer in self.layers if layer.visible and self.is_in(layer.crs)]
        with QtGui.QPainter(self) as painter:
            painter.fillRect(self.rect(), tint("#202020" if is_dark(self) else "white"))
            if not self.layers:
                hint = tr("Choose a cube, or try the sample data.")
                painter.drawText(self.rect(), int(Qt.AlignmentFlag.AlignCenter), hint)
            for layer in reversed(drawn):
                painter.setTransform(layer.placement * self._to_screen())
                painter.drawImage(0, 0, layer.image)
            painter.resetTransform()
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            if self.marker is not None:
                painter.setPen(QtGui.QPen(tint("#ff2d7a"), 2))
                painter.drawEllipse(self._to_screen().map(self.marker), 6, 6)
            if styles := [layer.style for layer in drawn if layer.style]:
                self._draw_legend(painter, styles[0])

    def _to_screen(self) -> QtGui.QTransform:
        x = self.width() / 2 - self._scale * self._centre.x()
        y = self.height() / 2 + self._scale * self._centre.y()
        return QtGui.QTransform(self._scale, 0, 0, -self._scale, x, y)

    def _draw_legend(self, painter: QtGui.QPainter, style: Style) -> None:
        font = self.fontMetrics()
        line, stops = 1.25 * font.height(), style.stops if style.classes else style.stops[::-1]
        title = font.elidedText(style.name, Qt.TextElideMode.ElideMiddle, self.width() // 2)
        widths = (font.horizontalAdvance(stop.label) + line + 8 for stop in stops)
        box = QtCore.QRectF(
            0, 0, max(font.horizontalAdvance(title), *widths), line * (len(stops) + 1)
        )
        box.moveBottomLeft(QtCore.QPointF(18, self.height() - 16))
        painter.setPen(tint("grey", 0.5))
        painter.setBrush(tint(self.palette().color(QtGui.QPalette.ColorRole.Window), 0.92))
        painter.drawRoundedRect(box.adjusted(-8, -6, 8, 6), 4, 4)
        painter.setPen(self.palette().color(QtGui.QPalette.ColorRole.WindowText))
        middle = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextDontClip)
        painter.drawText(QtCore.QRectF(box.left(), box.top(), box.width(), line), middle, title)
        ramp = QtGui.QLinearGradient(0, box.top() + 1.5 * line, 0, box.bottom() - 0.5 * line)
        for place, stop in enumerate(stops):
            swatch = QtCore.QRectF(box.left(), box.top() + (place + 1) * line, line, line)
            painter.drawText(swatch.translated(line + 8, 0), middle, stop.label)
            ramp.setColorAt(place / (len(stops) - 1), tint(stop.colour))
            if style.classes:
                painter.fillRect(swatch.adjusted(0, 2, 0, -2), tint(stop.colour))
        if not style.classes:
            bar = QtCore.QRectF(box.left(), box.top() + line, line, box.height() - line)
            painter.fillRect(bar, QtGui.QBrush(ramp))
