"""The training dialog: from spectra and a lab sheet to a model that can be mapped with."""

from pathlib import Path

from ...core.errors import LeafcubeError
from ...core.jobs.catalogue import Job
from ...core.jobs.requests.inputs import Input
from ...core.jobs.requests.training import TrainRequest, TrainResult
from ...core.progress import Step
from ...core.reports.training_figures import training_figures
from ...core.reports.trust import trust_paragraph
from ...core.training.recipe import load_recipe, recipe_names
from .. import settings
from ..host import Host
from ..qt import QtGui, QtWidgets, icon, tr
from ..widgets.editors import ChoiceEditor, Editor
from ..widgets.figures import Figures
from ..widgets.labels import Message, Notes
from ..widgets.layouts import fit_screen, page
from ..widgets.leaderboard import Leaderboard
from ..widgets.paths import OutputPicker
from ..widgets.pickers import FilePicker
from ..widgets.samples import SamplesView
from ..wording import in_words
from .gathering import Gathering, target_editors
from .job_window import JobWindow
from .recipe_blocks import RecipeBlocks


class TrainingDialog(JobWindow):
    def __init__(self, host: Host, job: Job) -> None:
        super().__init__(host, job, tr("Train"))
        self.setWindowIcon(icon("train"))
        self.setAcceptDrops(True)
        self.found = Gathering(
            host.engine, self.form, "spectra", tr("See Details for what was assumed.")
        )
        self.blocks = RecipeBlocks()
        self.samples, self.leaderboard, self.figures = SamplesView(), Leaderboard(), Figures()
        self.details = Notes(tr("What was found, and what was assumed, will be listed here."))
        self.summary, self.trust, self._recipe_summary = Message(), Message(), Message()
        self._ranking = page(self.summary, self.trust, self.leaderboard)
        self._gallery = page(self.figures)
        self.tabs.addTab(page(self.samples), tr("Samples"))
        self.tabs.addTab(self._ranking, tr("Leaderboard"))
        self.tabs.addTab(self._gallery, tr("Figures"))
        self.tabs.addTab(self.details, tr("Details"))
        for place in (1, 2):
            self.tabs.setTabEnabled(place, False)
        self._lay_out(self._fields(), 0.34)
        self.form["recipe"].edited.connect(self._load_recipe)
        self.blocks.edited.connect(self._describe_recipe)
        self.blocks.saved.connect(self.form["recipe"].enter)
        self.runner.stepped.connect(self._step)
        self.found.changed.connect(self._show_spectra)
        self._load_recipe()
        self.found.read()
        fit_screen(self, 165, 44)

    def _editors(self, fields: dict[str, Input]) -> list[Editor]:
        return [
            *target_editors(fields),
            OutputPicker(fields["report"], tr("beside the model")),
            ChoiceEditor(fields["group"], blank=tr("replicates only")),
            ChoiceEditor(fields["per"], blank=tr("one model for all")),
            FilePicker(fields["recipe"], self._host, {name: name for name in recipe_names()}),
        ]

    def _fields(self) -> QtWidgets.QWidget:
        form = self.form
        fields = form.section(
            *("spectra", "traits", "at", "buffer", "target", "name", "units", "group", "per"),
            *("recipe", "output", "report", "overwrite"),
        )
        for name, heading in (("spectra", tr("1. Samples")), ("target", tr("2. What to learn"))):
            fields.insertWidget(fields.indexOf(form.row(name)), Message(heading, "strong"))
        fields.insertSpacing(fields.indexOf(form.row("target")) - 1, 8)
        form.row("buffer").layout().addWidget(self.found)
        form.row("recipe").layout().addWidget(self._recipe_summary)
        advanced = form.fold_the_rest("leave_out", "figures")
        advanced.body.addWidget(self.blocks)
        return page(fields, advanced, None)

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        self.form["spectra"].dragEnterEvent(event)

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self.form["spectra"].dropEvent(event)

    def _request(self) -> TrainRequest:
        given = {"leave_out": tuple(sorted(self.samples.table.left_out))}
        spectra = self.form["spectra"].value() or (Path(),)
        stem = f"{spectra[0].stem}_{self.form['name'].value() or self.form['target'].value()}"
        model = self.form["output"].value() or settings.free_result(stem, ".leafcube")
        report = self.form["report"].value() or settings.free_path(
            model.parent, model.stem, ".html"
        )
        recipe = self.form["recipe"].value()
        if self.blocks.changed:
            recipe = str(self.blocks.write(self._host.scratch(".toml")))
        return self.form.request(TrainRequest, output=model, report=report, recipe=recipe, **given)

    def _show_spectra(self) -> None:
        spectra = self.found.spectra
        self.problem.say()
        self.samples.load(spectra.table if spectra else None)
        self.tabs.setCurrentIndex(0)
        self._list_details()
        if spectra is not None:
            for name in ("group", "per"):
                self.form[name].offer(dict.fromkeys(("id", *spectra.columns)))

    def _load_recipe(self) -> None:
        if not self.form["recipe"].state():
            self.form["recipe"].restore(self.form.fields["recipe"].default)
        try:
            self.blocks.load(load_recipe(self.form["recipe"].value()))
        except LeafcubeError as error:
            self.blocks.load(None)
            self.form.explain(error, self.problem)
        self._describe_recipe()

    def _describe_recipe(self) -> None:
        changed = tr("Changed under Advanced.")
        self._recipe_summary.say(changed if self.blocks.changed else tr(self.blocks.summary))

    def _step(self, step: Step) -> None:
        if step.leaderboard:
            if not self.leaderboard.topLevelItemCount():
                self._open(self._ranking)
                self.trust.say(
                    tr(
                        "So far, inside the search. The final errors, on samples that the search "
                        "never saw, are usually higher."
                    )
                )
            self.leaderboard.show_so_far(step.leaderboard)

    def _open(self, tab: QtWidgets.QWidget) -> None:
        self.tabs.setTabEnabled(self.tabs.indexOf(tab), True)
        self.tabs.setCurrentWidget(tab)

    def _finish(self, request: TrainRequest, result: TrainResult) -> None:
        super()._finish(request, result)
        settings.note_recent("model", result.output)
        self.leaderboard.show_contenders(result.leaderboard)
        self._open(self._ranking)
        self.problem.say(tr("Saved {model}").format(model=result.output))
        self.show()
        self.next_steps.map_button.setFocus()

    def _set_result(self, result: TrainResult | None) -> None:
        super()._set_result(result)
        self.leaderboard.clear_for(result.units if result else "")
        card = result.card if result else None
        self.summary.say(card.method if card else "", "strong")
        self.trust.say(trust_paragraph(card) if card else "")
        self.figures.load(training_figures(card, result.diagnostics) if result and card else ())
        self.tabs.setTabEnabled(self.tabs.indexOf(self._gallery), card is not None)
        self._list_details()

    def _list_details(self) -> None:
        text = in_words(self.result, self.found.spectra)
        self.details.say(self.form.worded(text))
