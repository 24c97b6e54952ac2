"""What every job's dialog has: a form beside some tabs, over progress and the buttons."""

from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.catalogue import Job
from ...core.jobs.requests.inputs import Input, inputs_of
from ..host import Host
from ..qt import Qt, QtWidgets, Signal, icon, tr
from ..widgets.editors import Editor
from ..widgets.form import Form
from ..widgets.labels import Message, button, embolden
from ..widgets.layouts import scrolling, stack
from ..widgets.runner import Runner
from .outcome import NextSteps
from .setup import EngineSetup


class JobWindow(QtWidgets.QDialog):
    """`result` is that of the last run. Closing the window leaves a running job to finish.

    `screen_wanted` is as that of `NextSteps`.
    """

    screen_wanted = Signal(str, object)

    def __init__(self, host: Host, job: Job, verb: str) -> None:
        super().__init__(host.window)
        self.setWindowTitle(tr(job.title))
        self.setWindowIcon(icon())
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._host, self._job = host, job
        self.result: Any = None
        editors = self._editors({field.name: field for field in inputs_of(job.request)})
        self.form = Form(self, host, job.name, [job.request], editors)
        self.tabs = QtWidgets.QTabWidget()
        self.problem = Message()
        self.runner = Runner(host.engine)
        self.next_steps = NextSteps(host)
        self.run_button = button(verb, self.run)
        embolden(self.run_button)
        self.runner.running_changed.connect(self.run_button.setDisabled)
        self.runner.cancelled.connect(lambda: self.problem.say(tr("Cancelled.")))
        self.next_steps.screen_wanted.connect(self._go_on)

    def run(self) -> None:
        self.form.clear_errors()
        self.problem.say()
        try:
            request = self._request()
        except LeafcubeError as error:
            self._fail(error)
            return
        self._set_result(None)
        self.runner.start(request, lambda result: self._finish(request, result), self._fail)

    def _editors(self, fields: dict[str, Input]) -> list[Editor]:
        """The editors to use in place of the usual ones."""
        return []

    def _request(self) -> Any:
        raise NotImplementedError

    def _lay_out(self, fields: QtWidgets.QWidget, share: float) -> None:
        """Put `fields` in that `share` of the width, beside the tabs."""
        halves = QtWidgets.QSplitter()
        halves.addWidget(scrolling(fields))
        halves.addWidget(self.tabs)
        halves.setChildrenCollapsible(False)
        halves.setSizes([round(10_000 * each) for each in (share, 1 - share)])
        closing = button(tr("Close"), self.reject)
        self.run_button.setMinimumWidth(2 * closing.sizeHint().width())
        buttons = stack(self.run_button, None, self.next_steps, closing, across=True)
        layout = stack(halves, self.problem, self.runner, buttons, owner=self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setStretch(0, 1)
        EngineSetup(self._host).attach(layout)

    def _set_result(self, result: Any) -> None:
        self.result = result
        self.next_steps.offer(result)

    def _finish(self, request: Any, result: Any) -> None:
        self.form.succeeded(request)
        self._set_result(result)

    def _fail(self, error: LeafcubeError) -> None:
        self.form.explain(error, self.problem)
        self.show()

    def _go_on(self, name: str, states: dict[str, Any]) -> None:
        self.hide()
        self.screen_wanted.emit(name, states)
