"""The dock's cube: its health check, and showing it in true or false colour."""

from pathlib import Path

from ...core.errors import LeafcubeError
from ...core.jobs.requests.info import CubeInfo, InfoRequest
from ...core.jobs.requests.inputs import Result
from ...core.jobs.requests.mapping import ViewRequest, ViewResult
from ..host import Host
from ..qt import QtWidgets, Signal, tr
from ..widgets.form import Form
from ..widgets.labels import Message
from ..widgets.layouts import stack
from ..widgets.runner import Question

_PICTURE_SIDE = 2000


class CubeCheck(QtWidgets.QWidget):
    """`info` is None until the form's cube has been read. `checked` follows every change of it."""

    checked = Signal()

    def __init__(self, host: Host, form: Form) -> None:
        super().__init__()
        self._host, self._form = host, form
        self.info: CubeInfo | None = None
        self.path = Path()
        self._show_next = False
        self._checking = Question(host.engine, self._accept, self._fail)
        self._drawing = Question(host.engine, self._show_picture, self._fail)
        self.facts, self.doubts = Message(), Message()
        self.show_button = QtWidgets.QToolButton()
        self.show_button.setText(tr("Show"))
        self.show_button.setPopupMode(self.show_button.ToolButtonPopupMode.InstantPopup)
        menu = QtWidgets.QMenu(self.show_button)
        menu.addAction(tr("In true colour"), lambda: self.show_cube(false_colour=False))
        menu.addAction(tr("In false colour"), lambda: self.show_cube(false_colour=True))
        self.show_button.setMenu(menu)
        self.show_button.hide()
        line = stack(self.facts, self.show_button, across=True)
        line.setStretch(0, 1)
        stack(line, self.doubts, owner=self)

    def check(self, show: bool = False) -> None:
        """Read the form's cube again, and with `show` put it on the map once it can be read."""
        self._checking.withdraw()
        self._drawing.withdraw()
        self._show_next = show or (self._show_next and self.info is None)
        self._form.clear_errors()
        self._set(None)
        try:
            if path := self._form["cube"].value():
                self.path = path
                self._checking.ask(self._form.request(InfoRequest, file=path))
                self.facts.say(tr("Checking the cube…") if self._host.engine.usable else "")
        except LeafcubeError as error:
            self._fail(error)

    def show_cube(self, false_colour: bool) -> None:
        def ask_for_picture() -> None:
            picture = {"output": self._host.picture_file(), "size": _PICTURE_SIDE}
            try:
                request = self._form.request(ViewRequest, false_colour=false_colour, **picture)
                self._drawing.ask(request)
            except LeafcubeError as error:
                self._fail(error)

        if self.info is not None:
            self._host.draw_cube(self.path, self.info, false_colour, ask_for_picture)

    def _accept(self, info: Result) -> None:
        if not isinstance(info, CubeInfo):
            problem = tr("{name} is not a cube. Choose a hyperspectral image.")
            self._fail(LeafcubeError(problem.format(name=self.path.name), "cube"))
            return
        self._set(info)
        if self._show_next:
            self._show_next = False
            self.show_cube(false_colour=False)

    def _set(self, info: CubeInfo | None) -> None:
        self.info = info
        self.facts.say(_facts(info) if info else "")
        doubts = "\n".join(info.doubts) if info else ""
        self.doubts.say(self._form.worded(doubts), "warning")
        self.show_button.setVisible(info is not None)
        self.checked.emit()

    def _show_picture(self, view: ViewResult) -> None:
        self._host.show_picture(self.path, view.output)

    def _fail(self, error: LeafcubeError) -> None:
        if self.info is None:
            self.facts.say()
        if self._host.engine.usable:
            error.field = error.field if error.field in self._form.rows else "cube"
            self._form.explain(error, self.doubts)


def _facts(cube: CubeInfo) -> str:
    facts = tr("{width} × {height} pixels, {bands} bands, {low:.0f} to {high:.0f} nm").format(
        width=cube.width,
        height=cube.height,
        bands=len(cube.wavelengths_nm),
        low=cube.wavelengths_nm.min(),
        high=cube.wavelengths_nm.max(),
    )
    if cube.vegetation_share is not None:
        facts += ", " + tr("{share:.0%} vegetation").format(share=cube.vegetation_share)
    return facts
