"""The samples that a form's fields describe, and the choice of a target among their columns."""

from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.requests.info import SpectraInfo
from ...core.jobs.requests.inputs import GathersSamples, Input, inputs_of
from ...core.jobs.requests.spectra import SpectraRequest
from ..engine.service import Engine
from ..qt import Signal, tr
from ..widgets.editors import ChoiceEditor, Editor
from ..widgets.form import Form
from ..widgets.labels import Message
from ..widgets.runner import Question

_GATHERED = {field.name for field in inputs_of(GathersSamples)}
_UNITS = ("µg/cm²", "mg/m²", "g/m²", "mg/g", "%", "SPAD")


def target_editors(fields: dict[str, Input]) -> list[Editor]:
    """The editors of "target" and "units" that a form with a `Gathering` needs."""
    units = ChoiceEditor(fields["units"], typed=True, blank=tr("optional"))
    units.offer(_UNITS)
    return [ChoiceEditor(fields["target"], typed=True, blank=tr("a column, or a formula")), units]


class Gathering(Message):
    """Reads the samples whenever the form changes, says what it found, and offers their columns.

    `source` is the field that holds the spectra or the cubes. `on_notes` says where to read what
    was assumed. `changed` follows `spectra`.
    """

    changed = Signal()

    def __init__(self, engine: Engine, form: Form, source: str, on_notes: str = "") -> None:
        super().__init__()
        self.spectra: SpectraInfo | None = None
        self._engine, self._form, self._source = engine, form, source
        self._on_notes = on_notes
        self._asking = Question(engine, self._show, self._fail)
        self._columns: set[str] = set()
        self._target = form["target"].state()
        self._labels: dict[str, dict[str, Any]] = {}
        form.edited.connect(self._edited)
        engine.became_usable.connect(self.read)

    def read(self) -> None:
        form = self._form
        self._asking.withdraw()
        form.clear_errors()
        needed = (self._source, "at") if form.fields["at"].required else (self._source,)
        if not (self._engine.usable and all(form[name].state() for name in needed)):
            self._show(None)
            return
        self.say(tr("Reading…"))
        try:
            files = form[self._source].value()
            self._asking.ask(form.request(SpectraRequest, spectra=files, output=None))
        except LeafcubeError as error:
            self._fail(error)

    def _edited(self, name: str) -> None:
        if name == self._source or name in _GATHERED:
            self.read()
        elif name == "target":
            self._follow_target()

    def _follow_target(self) -> None:
        """A name and units belong to one target, and must not pass unseen to the next."""
        before, self._target = self._target, self._form["target"].state() or self._target
        if before and before != self._target:
            names = [name for name in ("name", "units") if name in self._form.rows]
            self._labels[before] = {name: self._form[name].state() for name in names}
            self._form.enter(self._labels.get(self._target, dict.fromkeys(names)))

    def _fail(self, error: LeafcubeError) -> None:
        self._show(None)
        if self._engine.usable:
            error.field = error.field if error.field in self._form.rows else self._source
            self._form.explain(error, self)

    def _show(self, spectra: SpectraInfo | None) -> None:
        self.spectra = spectra
        self.say()
        self.changed.emit()
        if spectra is None:
            return
        found, target = spectra.text.splitlines()[0], self._form["target"]
        if not spectra.numeric_columns:
            found += ". " + tr("They have no measurements yet: choose a lab sheet.")
        elif spectra.notes and self._on_notes:
            found += ". " + self._on_notes
        self.say(found)
        if target.state() in self._columns - set(spectra.columns):
            target.enter(None)
        self._columns = set(spectra.columns)
        target.offer(spectra.numeric_columns)
        if len(spectra.numeric_columns) == 1 and not target.state():
            target.enter(spectra.numeric_columns[0])
