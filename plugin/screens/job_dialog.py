"""The dialog of any job, made from its request's fields."""

from pathlib import Path
from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.catalogue import Job
from ...core.jobs.requests.inputs import Result
from ...core.jobs.requests.reflectance import ReflectanceResult
from .. import settings
from ..host import Host
from ..qt import QtWidgets, Signal, icon, tr
from ..widgets.form import Form
from ..widgets.labels import Message, Notes, button, fit_screen, page, scrolling, stack
from ..widgets.runner import Runner
from ..wording import in_words
from .outcome import NextSteps, add_layers
from .setup import EngineSetup


class JobDialog(QtWidgets.QDialog):
    """Closing it leaves a running job to finish and to add its layers."""

    cube_written = Signal(str)

    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host.window)
        self.setWindowTitle(tr(job.title))
        self.setWindowIcon(icon())
        self._host, self._job = host, job
        self.form = form = Form(self, host, job.name, [job.request])
        everyday = [field for field in form.fields.values() if not field.advanced]
        everyday.sort(key=lambda field: (field.name == "overwrite", field.role == "output"))
        fields = form.section(*(field.name for field in everyday))
        content = page(Message(tr(job.help)), fields, form.fold_the_rest(), None)
        content.layout().setSpacing(10)
        self.notes = Notes(tr("Result"))
        self.notes.hide()
        self.problem = Message()
        self.runner = Runner(host.engine)
        self.next_steps = NextSteps()
        self.run_button = button(tr("Run"), self.run)
        self.run_button.setDefault(True)
        closing = button(tr("Close"), self.reject)
        layout = stack(
            *(scrolling(content), self.notes, self.problem, self.runner),
            stack(self.next_steps, None, self.run_button, closing, across=True),
            owner=self,
        )
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        EngineSetup(host).attach(layout)
        self.runner.running_changed.connect(self.run_button.setDisabled)
        self.runner.cancelled.connect(lambda: self.problem.say(tr("Cancelled.")))
        fit_screen(self, 84, 15 + 2 * len(everyday))

    def run(self) -> None:
        self.form.clear_errors()
        self.problem.say()
        self.notes.hide()
        self.next_steps.offer(None)
        try:
            request = self._request()
        except LeafcubeError as error:
            self._fail(error)
        else:
            self.runner.start(request, lambda result: self._finish(request, result), self._fail)

    def _request(self) -> Any:
        """An output with no name is named after the job and its first input. Maps get a folder."""
        first = self.form[next(iter(self.form.fields))].value()
        first = first[0] if isinstance(first, tuple) else first
        stem = f"{Path(first or '').stem}_{self._job.name}"
        if self._job.name == "map" and self.form["output"].value() is None:
            return self.form.request(self._job.request, output=settings.free_result(stem, ""))
        return self.form.request(self._job.request, stem)

    def _finish(self, request: Any, result: Result) -> None:
        self.form.succeeded(request)
        self.notes.setPlainText(self.form.worded(in_words(result)))
        self.notes.show()
        self.next_steps.offer(result)
        add_layers(self._host, result)
        if isinstance(result, ReflectanceResult):
            self.cube_written.emit(str(result.output))

    def _fail(self, error: LeafcubeError) -> None:
        self.form.explain(error, self.problem)
        self.show()
