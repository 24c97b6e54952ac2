"""Training's figures. matplotlib draws them on another thread, so the window never waits."""

import threading
from collections.abc import Sequence

from ...core.reports.plots import Plot
from ..background import Background
from ..qt import Qt, QtCore, QtGui, QtWidgets, tr
from .labels import Message, is_dark
from .layouts import stack

# matplotlib's settings and fonts are shared by all threads.
_DRAWING = threading.Lock()


def render(plot: Plot, size: QtCore.QSize, ratio: float, dark: bool) -> QtGui.QImage | None:
    """A plot as an image of `size` times `ratio` pixels, or None where there is no matplotlib."""
    with _DRAWING:
        try:
            from matplotlib import rc_context
            from matplotlib.backends.backend_agg import FigureCanvasAgg
            from matplotlib.figure import Figure
        except ImportError:
            return None
        ink, paper = ("#e8e8e8", "#2a2a2a") if dark else ("#222222", "white")
        inked = ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color")
        colours = dict.fromkeys(inked, ink) | {"figure.facecolor": paper, "axes.facecolor": paper}
        with rc_context(colours):  # type: ignore[arg-type]
            inches = (max(size.width(), 400) / 96, max(size.height(), 240) / 96)
            canvas = FigureCanvasAgg(Figure(inches, dpi=96 * ratio))
            plot.draw(canvas.figure)
            pixels, (width, height) = canvas.print_to_buffer()
    return QtGui.QImage(pixels, width, height, QtGui.QImage.Format.Format_RGBA8888).copy()


class Picture(QtWidgets.QWidget):
    """One plot, drawn again whenever its size changes."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QtGui.QImage | None = None
        self._plot: Plot | None = None
        self._text = ""
        self._drawing = Background(self)
        self._settling = QtCore.QTimer(self)
        self._settling.setSingleShot(True)
        self._settling.timeout.connect(self._draw)

    def show_plot(self, plot: Plot | None) -> None:
        self._plot, self.image, self._text = plot, None, tr("Drawing…")
        self._drawing.cancel()
        self._settling.start(0)
        self.update()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        self._settling.start(150)

    def showEvent(self, event: QtGui.QShowEvent) -> None:
        self._settling.start(0)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        with QtGui.QPainter(self) as painter:
            if self.image is None:
                painter.drawText(self.rect(), int(Qt.AlignmentFlag.AlignCenter), self._text)
                return
            size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QtCore.QRect(QtCore.QPoint(), size), self.image)

    def _draw(self) -> None:
        if (plot := self._plot) is not None and self.isVisible():
            details = (self.size(), self.devicePixelRatioF(), is_dark(self))
            self._drawing.run(lambda: render(plot, *details), self._show)

    def _show(self, image: QtGui.QImage | None) -> None:
        self.image, self._text = image, tr("This QGIS has no matplotlib. Open the report.")
        self.update()


class Figures(QtWidgets.QWidget):
    """A list of figures, and the chosen one with its caption."""

    def __init__(self) -> None:
        super().__init__()
        self._plots: Sequence[Plot] = ()
        self.titles = QtWidgets.QListWidget()
        self.titles.setAccessibleName(tr("Figures"))
        self.titles.setWordWrap(True)
        self.titles.setSpacing(2)
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.setFixedWidth(22 * self.fontMetrics().horizontalAdvance("x"))
        self.picture, self.caption = Picture(), Message()
        shown = stack(self.picture, self.caption)
        shown.setStretch(0, 1)
        stack(self.titles, shown, across=True, owner=self).setStretch(1, 1)
        self.titles.currentRowChanged.connect(self._choose)

    def load(self, plots: Sequence[Plot]) -> None:
        self.titles.clear()
        self._plots = plots
        self.titles.addItems([plot.title for plot in plots])
        self.titles.setCurrentRow(0)

    def _choose(self, place: int) -> None:
        plot = self._plots[place] if 0 <= place < len(self._plots) else None
        self.caption.say(plot.caption if plot else "")
        self.picture.setAccessibleName(plot.title if plot else "")
        self.picture.show_plot(plot)
