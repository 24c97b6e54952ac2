"""The training dialog: from spectra and a lab sheet to a model that can be mapped with."""

from pathlib import Path

from ...core.errors import LeafcubeError
from ...core.jobs.requests.info import SpectraInfo
from ...core.jobs.requests.inputs import inputs_of
from ...core.jobs.requests.spectra import SpectraRequest
from ...core.jobs.requests.training import TrainRequest, TrainResult
from ...core.progress import Step
from ...core.reports.training_figures import training_figures
from ...core.reports.trust import trust_paragraph
from ...core.training.recipe import load_recipe, recipe_names
from .. import settings
from ..host import Host
from ..qt import Qt, QtGui, QtWidgets, icon, tr
from ..widgets.editors import ChoiceEditor
from ..widgets.figures import Figures
from ..widgets.form import Form
from ..widgets.labels import Message, Notes, button, embolden, fit_screen, page, scrolling, stack
from ..widgets.leaderboard import Leaderboard
from ..widgets.pickers import FilePicker
from ..widgets.runner import Question, Runner
from ..widgets.samples import SamplesView
from ..wording import in_words
from .outcome import NextSteps
from .recipe_blocks import RecipeBlocks
from .setup import EngineSetup

_GATHERED = {field.name for field in inputs_of(SpectraRequest)} - {"output", "overwrite"}
_LABELS = ("name", "units")


class TrainingDialog(QtWidgets.QDialog):
    """`spectra` describes what was dropped in, and `result` is that of the last training."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.window)
        self.setWindowTitle(tr("Train a model"))
        self.setWindowIcon(icon("train"))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.setAcceptDrops(True)
        self._host = host
        self.spectra: SpectraInfo | None = None
        self.result: TrainResult | None = None
        self.form = self._make_form()
        self._target = self.form["target"].state()
        self._columns: set[str] = set()
        self._labels: dict[str, list[str | None]] = {}
        self.blocks = RecipeBlocks()
        self.samples, self.leaderboard, self.figures = SamplesView(), Leaderboard(), Figures()
        self.details = Notes(tr("What was found, and what was assumed, will be listed here."))
        self.found, self.summary, self.trust, self.problem = (Message() for _ in range(4))
        self.runner = Runner(host.engine)
        self.next_steps = NextSteps()
        self.train_button = button(tr("Train"), self.train)
        embolden(self.train_button)
        self._reading = Question(host.engine, self._show_spectra, self._fail_to_read)
        self._lay_out()
        self.form.edited.connect(self._edited)
        self.blocks.edited.connect(self._describe_recipe)
        self.blocks.saved.connect(self.form["recipe"].enter)
        self.runner.stepped.connect(self._step)
        self.runner.running_changed.connect(self.train_button.setDisabled)
        self.runner.cancelled.connect(lambda: self.problem.say(tr("Cancelled.")))
        host.engine.became_usable.connect(self._read)
        self._load_recipe()
        self._read()
        fit_screen(self, 165, 44)

    def _make_form(self) -> Form:
        fields = {field.name: field for field in inputs_of(TrainRequest)}
        editors = [
            ChoiceEditor(fields["target"], typed=True, blank=tr("a column, or a formula")),
            ChoiceEditor(fields["units"], typed=True),
            ChoiceEditor(fields["group"], blank=tr("replicates only")),
            ChoiceEditor(fields["per"], blank=tr("one model for all")),
            FilePicker(fields["recipe"], self._host, {name: name for name in recipe_names()}),
        ]
        editors[1].offer(["µg/cm²", "mg/m²", "g/m²", "mg/g", "%", "SPAD"])
        return Form(self, self._host, "train", [TrainRequest], editors)

    def _lay_out(self) -> None:
        form = self.form
        fields = form.section(
            *("spectra", "traits", "at", "buffer"),
            *("target", "name", "units", "group", "recipe", "output", "report"),
        )
        form["report"].line.setPlaceholderText(tr("beside the model"))
        self._recipe_summary = Message()
        fields.insertWidget(9, self._recipe_summary)
        fields.insertWidget(4, Message(tr("2. What to learn"), "strong"))
        fields.insertSpacing(4, 6)
        fields.insertWidget(4, self.found)
        fields.insertWidget(0, Message(tr("1. Samples"), "strong"))
        advanced = form.fold_the_rest("leave_out", "figures")
        advanced.body.addWidget(self.blocks)
        self.tabs = QtWidgets.QTabWidget()
        self._ranking = page(self.summary, self.trust, self.leaderboard)
        self._gallery = page(self.figures)
        self.tabs.addTab(page(self.samples), tr("Samples"))
        self.tabs.addTab(self._ranking, tr("Leaderboard"))
        self.tabs.addTab(self._gallery, tr("Figures"))
        self.tabs.addTab(self.details, tr("Details"))
        for place in (1, 2):
            self.tabs.setTabEnabled(place, False)
        halves = QtWidgets.QSplitter()
        halves.addWidget(scrolling(page(fields, advanced, None)))
        halves.addWidget(self.tabs)
        halves.setChildrenCollapsible(False)
        halves.setSizes([3400, 6600])
        closing = button(tr("Close"), self.reject)
        buttons = stack(self.train_button, None, self.next_steps, closing, across=True)
        self.train_button.setMinimumWidth(2 * closing.sizeHint().width())
        layout = stack(halves, self.problem, self.runner, buttons, owner=self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setStretch(0, 1)
        EngineSetup(self._host).attach(layout)

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        self.form["spectra"].dragEnterEvent(event)

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self.form["spectra"].dropEvent(event)

    def train(self) -> None:
        self.form.clear_errors()
        self.problem.say()
        try:
            request = self._request()
        except LeafcubeError as error:
            self._fail(error)
            return
        self._show_result(None)
        self.leaderboard.clear_for(request.units)
        self.runner.start(request, lambda result: self._finish(request, result), self._fail)

    def _request(self) -> TrainRequest:
        given = {"leave_out": tuple(sorted(self.samples.table.left_out))}
        spectra = self.form["spectra"].value() or (Path(),)
        stem = f"{spectra[0].stem}_{self.form['name'].value() or self.form['target'].value()}"
        model = self.form["output"].value() or settings.free_result(stem, ".leafcube")
        report = self.form["report"].value() or model.with_suffix(".html")
        if self.form["report"].value() is None and report.exists():
            report = settings.free_path(model.parent, model.stem, ".html")
        recipe = self.form["recipe"].value()
        if self.blocks.changed:
            recipe = str(self.blocks.write(self._host.scratch(".toml")))
        return self.form.request(TrainRequest, output=model, report=report, recipe=recipe, **given)

    def _fail(self, error: LeafcubeError) -> None:
        self.form.explain(error, self.problem)
        self.show()

    def _edited(self, name: str) -> None:
        if name in _GATHERED:
            self._read()
        elif name == "recipe":
            self._load_recipe()
        elif name == "target":
            self._follow_target()

    def _follow_target(self) -> None:
        """A name and units belong to one target, and must not pass unseen to the next."""
        before, self._target = self._target, self.form["target"].state() or self._target
        if before and before != self._target:
            self._labels[before] = [self.form[name].state() for name in _LABELS]
            for name, state in zip(
                _LABELS, self._labels.get(self._target, [None] * 2), strict=True
            ):
                self.form[name].enter(state)

    def _read(self) -> None:
        self._reading.withdraw()
        self.form.clear_errors()
        self.problem.say()
        if not self.form["spectra"].state() or not self._host.engine.usable:
            self._show_spectra(None)
            return
        self.found.say(tr("Reading…"))
        try:
            self._reading.ask(self.form.request(SpectraRequest, output=None))
        except LeafcubeError as error:
            self._fail_to_read(error)

    def _fail_to_read(self, error: LeafcubeError) -> None:
        self._show_spectra(None)
        if self._host.engine.usable:
            error.field = error.field or "spectra"
            self.form.explain(error, self.problem)

    def _show_spectra(self, spectra: SpectraInfo | None) -> None:
        self.spectra = spectra
        self.samples.load(spectra.table if spectra else None)
        self.tabs.setCurrentIndex(0)
        self._list_details()
        self.found.say()
        if spectra is None:
            return
        found = spectra.text.splitlines()[0]
        if not spectra.numeric_columns:
            found += ". " + tr("They have no measurements yet: choose a lab sheet.")
        elif spectra.notes:
            found += ". " + tr("See Details for what was assumed.")
        self.found.say(found)
        if self.form["target"].state() in self._columns - set(spectra.columns):
            self.form["target"].enter(None)
        self._columns = set(spectra.columns)
        self.form["target"].offer(spectra.numeric_columns)
        for name in ("group", "per"):
            self.form[name].offer(dict.fromkeys(("id", *spectra.columns)))
        if len(spectra.numeric_columns) == 1 and not self.form["target"].state():
            self.form["target"].enter(spectra.numeric_columns[0])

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
        self.form.succeeded(request)
        settings.note_recent("model", result.output)
        self._show_result(result)
        self.leaderboard.show_contenders(result.leaderboard)
        self._open(self._ranking)
        self.problem.say(tr("Saved {model}").format(model=result.output))
        self.show()
        self.next_steps.map_button.setFocus()

    def _show_result(self, result: TrainResult | None) -> None:
        self.result = result
        card = result.card if result else None
        self.summary.say(card.method if card else "", "strong")
        self.trust.say(trust_paragraph(card) if card else "")
        self.figures.load(training_figures(card, result.diagnostics) if result and card else ())
        self.tabs.setTabEnabled(self.tabs.indexOf(self._gallery), card is not None)
        self.next_steps.offer(result)
        self._list_details()

    def _list_details(self) -> None:
        text = in_words(self.result, self.spectra)
        self.details.setPlainText(self.form.worded(text))
