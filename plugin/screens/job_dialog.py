"""The dialog of any job, made from its request's fields; and what some jobs add to it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.jobs.catalogue import Job
from ...core.jobs.requests.inputs import Input, Result
from ...core.jobs.requests.mapping import Adapts
from ..host import Host
from ..qt import tr
from ..widgets.editors import Editor
from ..widgets.labels import Notes
from ..widgets.layouts import fit_screen, page
from ..widgets.paths import OutputPicker
from ..wording import help_page, in_words, left_undone
from .gathering import Gathering, target_editors
from .job_window import JobWindow
from .outcome import add_layers


class JobDialog(JobWindow):
    """The form, beside its help and then its result."""

    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host, job, tr("Run"))
        form = self.form
        names = self._order([field for field in form.fields.values() if not field.advanced])
        self._lay_out(page(form.section(*names), form.fold_the_rest(), None), 0.38)
        help, self.notes = Notes(tr("Help")), Notes(tr("The result will be shown here."))
        help.setHtml(help_page(job.help, (form.fields[name] for name in form.rows)))
        self.tabs.addTab(help, tr("Help"))
        self.tabs.addTab(self.notes, tr("Result"))
        self.run_button.setDefault(True)
        fit_screen(self, 155, 32)

    def _order(self, everyday: list[Input]) -> list[str]:
        everyday.sort(key=lambda field: (field.name == "overwrite", field.role == "output"))
        return [field.name for field in everyday]

    def _request(self) -> Any:
        """An output with no name is named after the job and its first input."""
        first = self.form[next(iter(self.form.fields))].value()
        first = first[0] if isinstance(first, tuple) else first
        return self.form.request(self._job.request, f"{Path(first or '').stem}_{self._job.name}")

    def _set_result(self, result: Result | None) -> None:
        super()._set_result(result)
        self.notes.say(self.form.worded(in_words(result)))
        if result is not None:
            self.tabs.setCurrentWidget(self.notes)
            self.problem.say(left_undone(result), "warning")
            add_layers(self._host, result)


class InfoDialog(JobDialog):
    """It writes nothing, so it answers as soon as a file is chosen."""

    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host, job)
        self.form["file"].edited.connect(self._look)

    def _look(self) -> None:
        if self.isVisible() and self.form["file"].state():
            self.run()


class MapsDialog(JobDialog):
    """Many cubes, whose maps go in a folder."""

    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host, job)
        self.setWindowTitle(tr("Map many cubes"))

    def _editors(self, fields: dict[str, Input]) -> list[Editor]:
        help = tr("The folder for the maps and their mosaic. Name it again to resume a run.")
        folder = replace(fields["output"], label=tr("Folder"), help=help, suffixes=())
        return [OutputPicker(folder, tr("in the results folder"))]


class ReflectanceDialog(JobDialog):
    """The new cube goes to the dock."""

    def _finish(self, request: Any, result: Result) -> None:
        super()._finish(request, result)
        self.screen_wanted.emit("panel", {"cube": str(request.output)})


class CalibrationDialog(JobDialog):
    """It offers the plots' columns, and leads on to mapping the same cubes in the same way."""

    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host, job)
        self.found = Gathering(host.engine, self.form, "cubes")
        self.form.row("traits").layout().addWidget(self.found)
        self.found.read()

    def _editors(self, fields: dict[str, Input]) -> list[Editor]:
        return target_editors(fields)

    def _order(self, everyday: list[Input]) -> list[str]:
        first = ["model", "cubes", "scene", "at", "buffer", "traits"]
        return list(dict.fromkeys(first + super()._order(everyday)))

    def _go_on(self, name: str, states: dict[str, Any]) -> None:
        cubes, states = self.form["cubes"].state(), self.form.states(Adapts) | states
        if len(cubes) == 1:
            super()._go_on("panel", {"cube": cubes[0]} | states)
        else:
            super()._go_on("map", {"cubes": cubes} | states)
