"""The pixel probe: one pixel's spectrum against the training range, its value and its interval."""

import math

import numpy as np

from ...core.errors import LeafcubeError
from ...core.jobs.requests.info import CubeInfo
from ...core.jobs.requests.mapping import ProbeResult
from ...core.mapping.status import LABELS, Status
from ...core.reports.wording import figure
from ..qt import QtGui, QtWidgets, Signal, tr
from ..widgets.labels import Message, stack
from ..widgets.plot import BLUE, GREEN, SpectrumPlot


class ProbePlot(SpectrumPlot):
    def __init__(self) -> None:
        super().__init__(tr("Pixel spectrum"), tr("Press Probe, and click a pixel on the map."))
        self.pixel: ProbeResult | None = None

    def show_pixel(self, pixel: ProbeResult | None) -> None:
        self.pixel = pixel
        if pixel is None:
            self.set_axes(None)
            return
        self.legend = [(BLUE, tr("this pixel"))]
        highest = np.nan_to_num(pixel.reflectance).max()
        if pixel.training is not None:
            self.legend.insert(0, (GREEN, tr("training range")))
            highest = max(highest, np.nanmax(pixel.training.high))
        self.set_axes(pixel.centres_nm, highest)

    def draw(self, painter: QtGui.QPainter) -> None:
        if self.pixel is not None:
            if self.pixel.training is not None:
                self.draw_envelope(painter, self.pixel.training)
            self.draw_curve(painter, self.pixel.centres_nm, self.pixel.reflectance, BLUE)


class Probe(QtWidgets.QWidget):
    """`moved` carries a row and column that were typed, which is the way in by keyboard."""

    moved = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.plot = ProbePlot()
        self.reading = Message()
        self.row, self.column = QtWidgets.QSpinBox(), QtWidgets.QSpinBox()
        place = stack(across=True)
        for box, name in ((self.row, tr("Row")), (self.column, tr("Column"))):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(lambda: self.moved.emit(self.row.value(), self.column.value()))
            place.addWidget(QtWidgets.QLabel(name))
            place.addWidget(box, 1)
        layout = stack(self.plot, self.reading, place, owner=self)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setStretch(0, 1)

    def clear(self, cube: CubeInfo | None) -> None:
        """Forget the pixel. With a cube, another can be chosen."""
        self.plot.show_pixel(None)
        self.reading.say()
        for box, size in ((self.row, cube and cube.height), (self.column, cube and cube.width)):
            box.setEnabled(cube is not None)
            if size:
                box.blockSignals(True)
                box.setMaximum(size - 1)
                box.blockSignals(False)

    def show_place(self, row: int, column: int) -> None:
        for box, value in ((self.row, row), (self.column, column)):
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)

    def show_pixel(self, pixel: ProbeResult) -> None:
        self.plot.show_pixel(pixel)
        status = tr(LABELS[Status(pixel.status)])
        if math.isnan(pixel.value):
            self.reading.say(tr("No value: {status}.").format(status=status), "strong")
            return
        text = f"{pixel.trait}: {figure(pixel.value, pixel.units)}"
        if math.isfinite(pixel.uncertainty):
            low, high = (figure(pixel.value + side * pixel.uncertainty) for side in (-1, 1))
            text += "\n" + tr("90% interval: {low} to {high}").format(low=low, high=high)
        self.reading.say(text if pixel.status == Status.MAPPED else f"{text}; {status}", "strong")

    def show_error(self, error: LeafcubeError) -> None:
        self.plot.show_pixel(None)
        self.reading.say(str(error), "error")
