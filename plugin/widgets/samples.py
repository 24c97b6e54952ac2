"""The training samples as curves and as a table. A click on either leaves a sample out."""

import time
from typing import Any

import numpy as np

from ...core.spectra.samples import Samples
from ..background import Background
from ..qt import Qt, QtCore, QtGui, QtWidgets, Signal, tr
from .labels import Message, button
from .layouts import stack
from .plot import BLUE, GREEN, ORANGE, SpectrumPlot, polyline, stretches, tint

_CLICK_REACH = 8


class SampleTable(QtCore.QAbstractTableModel):
    """The first column is the id, ticked while the sample is in use."""

    left_out_changed = Signal()

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.samples: Samples | None = None
        self.left_out: frozenset[str] = frozenset()
        self.columns: list[tuple[str, tuple[str, ...]]] = []

    def load(self, samples: Samples | None) -> None:
        self.beginResetModel()
        self.samples = samples
        self.columns = []
        if samples:
            others = (each for each in samples.columns.items() if each[1] != samples.ids)
            self.columns = [("id", samples.ids), *others]
        self.endResetModel()
        self.leave_out(self.left_out & set(samples.ids if samples else ()))

    def leave_out(self, ids: frozenset[str]) -> None:
        self.left_out = ids
        if self.samples:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 0))
        self.left_out_changed.emit()

    def toggle(self, row: int) -> None:
        self.leave_out(self.left_out ^ {self.columns[0][1][row]})

    def rowCount(self, parent: Any = None) -> int:
        return len(self.samples) if self.samples else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int) -> Any:
        named = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.columns[section][0] if named and section < len(self.columns) else None

    def flags(self, index: QtCore.QModelIndex) -> Any:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags if index.column() else flags | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: QtCore.QModelIndex, role: int) -> Any:
        text = self.columns[index.column()][1][index.row()]
        if role == Qt.ItemDataRole.CheckStateRole and not index.column():
            return Qt.CheckState.Unchecked if text in self.left_out else Qt.CheckState.Checked
        return text if role == Qt.ItemDataRole.DisplayRole else None

    def setData(self, index: QtCore.QModelIndex, value: Any, role: int) -> bool:
        self.toggle(index.row())
        return True


class SamplesPlot(SpectrumPlot):
    """Thousands of curves take long to draw, so that is done on another thread, into an image."""

    picked = Signal(int)

    def __init__(self, table: SampleTable) -> None:
        hint = tr(
            "Drop spectra here: tables, spectrometer files or a folder.\n"
            "Or add a cube, and choose the points or polygons of your plots."
        )
        super().__init__(tr("Training spectra"), hint)
        self.current = -1
        self.image: QtGui.QImage | None = None
        self._table = table
        self._drawing = Background(self)
        table.left_out_changed.connect(self._redraw)
        table.modelReset.connect(self._forget)

    def draw(self, painter: QtGui.QPainter) -> None:
        samples = self._table.samples
        if self.image is not None:
            painter.drawImage(QtCore.QRectF(self.rect()), self.image)
        if samples and 0 <= self.current < len(samples):
            spectrum = samples.reflectance[self.current]
            self.draw_curve(painter, samples.bands.centres_nm, spectrum, BLUE)

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        self._redraw()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        if samples := self._table.samples:
            across = self.x_of(samples.bands.centres_nm) - event.pos().x()
            near = np.argsort(np.abs(across))[:8]
            away = np.hypot(self.y_of(samples.reflectance[:, near]) - event.pos().y(), across[near])
            away = np.nan_to_num(away, nan=np.inf).min(axis=1)
            if away.min() <= _CLICK_REACH + np.abs(across).min():
                self.picked.emit(int(away.argmin()))

    def _forget(self) -> None:
        self.image, self.current = None, -1
        samples = self._table.samples
        if not samples:
            self.set_axes(None)
            return
        # The noise of the water-vapour bands must not flatten the rest.
        peaks = np.fmax.reduce(samples.reflectance, axis=0)
        highest = np.percentile(np.nan_to_num(peaks), 85)
        self.set_axes(samples.bands.centres_nm, 1.1 * float(highest))

    def _redraw(self) -> None:
        samples, left_out = self._table.samples, self._table.left_out
        if not samples:
            self._drawing.cancel()
            return
        self.legend = [(GREEN, tr("in use")), (ORANGE, tr("left out")), (BLUE, tr("selected"))]
        x, ys = self.x_of(samples.bands.centres_nm), self.y_of(samples.reflectance)
        out = np.array([each in left_out for each in samples.ids])
        runs, size, ratio = (
            stretches(samples.bands.centres_nm),
            self.size(),
            self.devicePixelRatioF(),
        )

        def paint() -> QtGui.QImage:
            image = QtGui.QImage(size * ratio, QtGui.QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(0)
            with QtGui.QPainter(image) as painter:
                painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
                faint = tint(GREEN, min(max(6 / len(ys) ** 0.5, 0.2), 0.9))
                for colour, curves in ((faint, ys[~out]), (tint(ORANGE), ys[out])):
                    painter.setPen(QtGui.QPen(colour, 0))
                    for number, y in enumerate(curves):
                        if number % 20 == 0:
                            # Short calls into numpy would otherwise keep the GUI thread waiting.
                            time.sleep(0.0005)
                        for run in runs:
                            painter.drawPolyline(polyline(x[run], y[run]))
            return image

        self._drawing.run(paint, self._show)

    def _show(self, image: QtGui.QImage) -> None:
        self.image = image
        self.update()


class SamplesView(QtWidgets.QWidget):
    """The plot over the table, with one selection between them."""

    def __init__(self) -> None:
        super().__init__()
        self.table = SampleTable(self)
        self.plot = SamplesPlot(self.table)
        self.grid = QtWidgets.QTableView()
        self.grid.setAccessibleName(tr("Training samples"))
        self.grid.setModel(self.table)
        self.grid.setSelectionBehavior(self.grid.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(self.grid.SelectionMode.SingleSelection)
        self.grid.setWordWrap(False)
        self.grid.setTabKeyNavigation(False)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.grid.horizontalHeader().setHighlightSections(False)
        self.grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.count = Message()
        self._take_back = button(tr("Take all back"), lambda: self.table.leave_out(frozenset()))
        halves = QtWidgets.QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.plot)
        halves.addWidget(self.grid)
        halves.setSizes([3000, 2000])
        footer = stack(self.count, self._take_back, across=True)
        footer.setStretch(0, 1)
        stack(halves, footer, owner=self).setStretch(0, 1)
        self.plot.picked.connect(self._pick)
        self.grid.selectionModel().currentRowChanged.connect(self._highlight)
        self.table.left_out_changed.connect(self._count)
        self.load(None)

    def load(self, samples: Samples | None) -> None:
        self.table.load(samples)
        self.grid.setVisible(samples is not None)
        font = self.fontMetrics()
        for place, (name, cells) in enumerate(self.table.columns[:50]):
            widest = max(font.horizontalAdvance(text[:24]) for text in (name, *cells[:100]))
            self.grid.setColumnWidth(place, widest + (1 if place else 3) * font.height())

    def _pick(self, row: int) -> None:
        self.grid.selectRow(row)
        self.plot.current = -1
        self.table.toggle(row)

    def _highlight(self, index: QtCore.QModelIndex) -> None:
        self.plot.current = index.row()
        self.plot.update()

    def _count(self) -> None:
        ids = self.table.samples.ids if self.table.samples else ()
        used = sum(each not in self.table.left_out for each in ids)
        text = tr(
            "{used} of {count} spectra in use. Click a curve, or untick a row, to leave it out."
        )
        self.count.say(text.format(used=used, count=len(ids)) if ids else "")
        self._take_back.setVisible(bool(self.table.left_out))
