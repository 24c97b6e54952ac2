"""The pixel probe: one pixel's spectrum against the training range, its value and its interval."""

import math

import numpy as np

from ...core.errors import LeafcubeError
from ...core.jobs.requests.info import CubeInfo
from ...core.jobs.requests.mapping import ProbeRequest, ProbeResult
from ...core.mapping.status import LABELS, Status
from ...core.reports.wording import figure
from ..geometry import pixel_at
from ..host import Host
from ..qt import QtCore, QtGui, QtWidgets, Signal, tr
from ..widgets.form import Form
from ..widgets.labels import Message, button
from ..widgets.layouts import stack
from ..widgets.plot import BLUE, GREEN, SpectrumPlot
from ..widgets.runner import Question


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
    """The caller places `button`. A pixel is clicked on the map, or its row and column typed."""

    used = Signal()

    def __init__(self, host: Host, form: Form) -> None:
        super().__init__()
        self._host, self._form = host, form
        self._cube: CubeInfo | None = None
        self._asking = Question(host.engine, self._show_pixel, self._show_error)
        help = tr("Click the map to see a pixel's spectrum and value.")
        self.button = button(tr("Probe"), self._switch, help)
        self.button.setCheckable(True)
        host.clicked.connect(self._click)
        host.probe_ended.connect(self._end)
        self.plot = ProbePlot()
        self.reading = Message()
        self.row, self.column = QtWidgets.QSpinBox(), QtWidgets.QSpinBox()
        place = stack(across=True)
        for box, name in ((self.row, tr("Row")), (self.column, tr("Column"))):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(lambda: self._ask())
            place.addWidget(QtWidgets.QLabel(name))
            place.addWidget(box, 1)
        layout = stack(self.plot, self.reading, place, owner=self)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setStretch(0, 1)

    def clear(self, cube: CubeInfo | None) -> None:
        """Forget the pixel. With a cube, another can be chosen."""
        self._cube = cube
        self._asking.withdraw()
        self.plot.show_pixel(None)
        self.reading.say()
        if cube is None and self.button.isChecked():
            self.button.click()
        for part in (self.button, self.row, self.column):
            part.setEnabled(cube is not None)
        if cube is not None:
            with QtCore.QSignalBlocker(self.row), QtCore.QSignalBlocker(self.column):
                self.row.setMaximum(cube.height - 1)
                self.column.setMaximum(cube.width - 1)

    def _switch(self) -> None:
        self._host.set_probing(self._cube if self.button.isChecked() else None)
        if self.button.isChecked():
            self.used.emit()

    def _end(self) -> None:
        self.button.setChecked(False)

    def _click(self, x: float, y: float) -> None:
        self.used.emit()
        if self._cube and (pixel := pixel_at(self._cube, (x, y))):
            with QtCore.QSignalBlocker(self.row), QtCore.QSignalBlocker(self.column):
                self.row.setValue(pixel[0])
                self.column.setValue(pixel[1])
            self._ask()
        else:
            self._asking.withdraw()
            self._show_error(LeafcubeError(tr("That point is outside the cube.")))

    def _ask(self) -> None:
        place = {"row": self.row.value(), "column": self.column.value()}
        try:
            self._asking.ask(self._form.request(ProbeRequest, **place))
        except LeafcubeError as error:
            self._show_error(error)

    def _show_pixel(self, pixel: ProbeResult) -> None:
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

    def _show_error(self, error: LeafcubeError) -> None:
        self.plot.show_pixel(None)
        self.reading.say(self._form.worded(str(error)), "error")
