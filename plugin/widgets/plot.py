"""Axes of reflectance against wavelength, drawn by Qt itself so that they answer at once."""

import math
from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...core.bands import Bands
from ...core.jobs.requests.mapping import Envelope
from ..qt import Qt, QtCore, QtGui, QtWidgets, tr
from .labels import is_dark

# Okabe and Ito's colours, which the colour-blind can tell apart on light and on dark.
GREEN, BLUE, ORANGE, GREY = "#009e73", "#3d9be0", "#e66f00", "#909090"


def tint(colour: str | QtGui.QColor, opacity: float = 1.0) -> QtGui.QColor:
    made = QtGui.QColor(colour)
    made.setAlphaF(opacity)
    return made


def polyline(x: Floats, y: Floats) -> QtGui.QPolygonF:
    """The finite points of a curve, copied straight into Qt's memory."""
    points = np.column_stack([x, y])[np.isfinite(y)]
    line = QtGui.QPolygonF()
    if len(points):
        line.fill(QtCore.QPointF(), len(points))
        memory = line.data()
        memory.setsize(16 * len(points))
        np.frombuffer(memory, np.float64)[:] = points.ravel()
    return line


def stretches(centres_nm: Floats) -> list[np.ndarray]:
    """The indexes of each gapless run of bands, so that no line is drawn across a gap."""
    order = np.argsort(centres_nm, kind="stable")
    return [order[run] for run in Bands(centres_nm[order].astype(float)).runs()]


def _ticks(low: float, high: float, most: float) -> Iterator[float]:
    rough = (high - low) / max(most, 1.5)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return (step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1))


class SpectrumPlot(QtWidgets.QWidget):
    """A subclass calls `set_axes`, and draws its data in `draw`. Until then `hint` shows."""

    def __init__(self, name: str, hint: str) -> None:
        super().__init__()
        self.hint = hint
        self.legend: list[tuple[str, str]] = []
        self._span_nm: tuple[float, float] | None = None
        self._top = 1.0
        self.setAccessibleName(name)
        self.setMinimumHeight(8 * self.fontMetrics().height())
        expanding = QtWidgets.QSizePolicy.Policy.Expanding
        self.setSizePolicy(expanding, expanding)

    def set_axes(self, centres_nm: Floats | None, highest: float = 1.0) -> None:
        """Span these wavelengths, and reflectance up to `highest`. None empties the plot."""
        self._span_nm = None
        if centres_nm is not None:
            margin = max(0.01 * float(np.ptp(centres_nm)), 2)
            self._span_nm = (float(centres_nm.min()) - margin, float(centres_nm.max()) + margin)
        self._top = 1.08 * highest if highest > 0 else 1.0
        self.update()

    @property
    def frame(self) -> QtCore.QRectF:
        line, digits = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance("0.00")
        return QtCore.QRectF(self.rect()).adjusted(digits + 6, line + 6, -6, -line - 4)

    def x_of(self, wavelength_nm: Floats | float) -> Floats:
        low, high = self._span_nm or (0, 1)
        share = (np.asarray(wavelength_nm) - low) / (high - low)
        return self.frame.left() + self.frame.width() * share

    def y_of(self, reflectance: Floats | float) -> Floats:
        share = np.clip(np.asarray(reflectance) / self._top, -1, 2)
        return self.frame.bottom() - self.frame.height() * share

    @property
    def ink(self) -> QtGui.QColor:
        return self.palette().color(QtGui.QPalette.ColorRole.WindowText)

    def draw(self, painter: QtGui.QPainter) -> None:
        raise NotImplementedError

    def draw_curve(self, painter: QtGui.QPainter, at_nm: Floats, y: Floats, colour: str) -> None:
        painter.setPen(QtGui.QPen(tint(colour), 1.8))
        for run in stretches(at_nm):
            line = polyline(self.x_of(at_nm[run]), self.y_of(y[run]))
            (painter.drawPolyline if len(run) > 1 else painter.drawPoints)(line)

    def draw_envelope(self, painter: QtGui.QPainter, training: Envelope) -> None:
        """The range of the training spectra, and their median."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(GREEN, 0.3))
        for run in stretches(training.centres_nm):
            x = self.x_of(training.centres_nm[np.r_[run, run[::-1]]])
            y = self.y_of(np.r_[training.low[run], training.high[run[::-1]]])
            painter.drawPolygon(polyline(x, y))
        self.draw_curve(painter, training.centres_nm, training.middle, GREEN)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        with QtGui.QPainter(self) as painter:
            paper = tint("black", 0.25) if is_dark(self) else tint("white")
            if self._span_nm is None:
                painter.fillRect(self.rect(), paper)
                painter.setPen(tint(self.ink, 0.65))
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.hint)
                return
            font = painter.font()
            font.setPointSizeF(0.9 * QtGui.QFontInfo(font).pointSizeF())
            painter.setFont(font)
            painter.fillRect(self.frame, paper)
            self._draw_axes(painter, *self._span_nm)
            self._draw_legend(painter)
            painter.setClipRect(self.frame)
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def _draw_axes(self, painter: QtGui.QPainter, low_nm: float, high_nm: float) -> None:
        frame, font = self.frame, painter.fontMetrics()
        baseline, unit = frame.bottom() + font.ascent() + 3, font.horizontalAdvance("nm")
        labels = [(frame.right() - unit, baseline, "nm")]
        painter.setPen(tint(self.ink, 0.12))
        for tick in _ticks(low_nm, high_nm, frame.width() / font.horizontalAdvance("000000")):
            x, half = float(self.x_of(tick)), font.horizontalAdvance(f"{tick:g}") / 2
            painter.drawLine(QtCore.QLineF(x, frame.top(), x, frame.bottom()))
            if x + half + 4 < frame.right() - unit:
                labels.append((x - half, baseline, f"{tick:g}"))
        for tick in _ticks(0, self._top, frame.height() / (1.5 * font.height())):
            y, width = float(self.y_of(tick)), font.horizontalAdvance(f"{tick:g}")
            painter.drawLine(QtCore.QLineF(frame.left(), y, frame.right(), y))
            labels.append((frame.left() - width - 4, y + font.ascent() / 2 - 1, f"{tick:g}"))
        painter.setPen(tint(self.ink, 0.35))
        painter.drawRect(frame)
        painter.setPen(tint(self.ink, 0.85))
        for x, y, text in labels:
            painter.drawText(QtCore.QPointF(x, y), text)

    def _draw_legend(self, painter: QtGui.QPainter) -> None:
        """The entries from the right, and the axis's name on the left if there is room."""
        font = painter.fontMetrics()
        x, baseline, side = self.frame.right(), font.ascent() + 3, 0.7 * font.ascent()
        for colour, text in reversed(self.legend):
            x -= font.horizontalAdvance(text)
            painter.drawText(QtCore.QPointF(x, baseline), text)
            painter.fillRect(QtCore.QRectF(x - side - 3, baseline - side, side, side), tint(colour))
            x -= side + 12
        if x > font.horizontalAdvance(tr("Reflectance")) + 8:
            painter.drawText(QtCore.QPointF(2, baseline), tr("Reflectance"))
