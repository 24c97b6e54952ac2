"""Every block of a recipe, to look at and to change. A changed recipe is a TOML file again."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from ...core.codec import encode
from ...core.errors import LeafcubeError
from ...core.features.kinds import KINDS
from ...core.jobs.requests.inputs import Input
from ...core.learners.catalogue import LEARNERS
from ...core.outputs import whole_file
from ...core.training import recipe as recipes
from ...core.training.recipe_file import to_toml
from .. import settings
from ..qt import QtWidgets, Signal, tr
from ..widgets.editors import (
    ChoiceEditor,
    Combo,
    Editor,
    LinesEditor,
    SeveralEditor,
    TextEditor,
    TickEditor,
    own_field,
)
from ..widgets.form import Row, align
from ..widgets.labels import Message, button
from ..widgets.layouts import stack
from .recipe_text import listed, parameters_of, value_of, values_of


def _editors() -> dict[str, list[Editor]]:
    """Each block's editors, named after the recipe's keys."""

    def field(key: str, label: str, help: Any, default: Any = "") -> Input:
        choices = tuple(help) if isinstance(help, dict) else ()
        if choices:
            help = "\n".join(f"{name}: {tr(meaning)}" for name, meaning in help.items())
        return own_field(key, label, help, default, choices)

    steps = "\n".join(f"{kind.example}: {tr(kind.summary)}" for kind in KINDS.values())
    features = tr("One set a line. + chains steps, and | sets chains side by side.") + "\n" + steps
    keep = tr('How many ranked features to keep: counts, a share such as 0.9, or "halving".')
    parameters = tr("Values to fix or to try, one parameter a line, as: svr.C = 1, 10, 100")
    learners = {name: learner.title for name, learner in LEARNERS.items()}
    return {
        "cleaning": [
            TextEditor(
                field("splices_nm", tr("Splices (nm)"), tr("Detector steps, as 1000, 1800."))
            ),
            TickEditor(field("drop_deviant", tr("Drop deviant replicates"), "", False)),
            TickEditor(field("average_replicates", tr("Average replicates"), "", False)),
        ],
        "search": [
            LinesEditor(field("features", tr("Features"), features)),
            SeveralEditor(field("selectors", tr("Selection"), recipes.SELECTORS)),
            TextEditor(field("keep", tr("Keep"), keep)),
            SeveralEditor(field("target_scales", tr("Target scale"), recipes.TARGET_SCALES)),
            SeveralEditor(field("learners", tr("Learners"), learners)),
            LinesEditor(field("parameters", tr("Parameters"), parameters)),
        ],
        "tuning": [
            ChoiceEditor(field("method", tr("Method"), recipes.TUNERS)),
            TextEditor(field("folds", tr("Folds"), tr("Folds inside each training set."))),
            TextEditor(field("trials", tr("Trials"), tr("Settings that Bayesian search tries."))),
        ],
        "validation": [
            ChoiceEditor(field("method", tr("Method"), recipes.SCHEMES)),
            TextEditor(field("folds", tr("Folds"), tr("For k-fold."))),
            TextEditor(field("test_share", tr("Test share"), tr("For the other methods."))),
            TextEditor(field("repeats", tr("Repeats"), tr("How often to split afresh."))),
        ],
        "": [
            TextEditor(field("average", tr("Average of"), tr("The most models to average."))),
            SeveralEditor(field("tables", tr("Report tables"), recipes.TABLES)),
        ],
    }


class RecipeBlocks(QtWidgets.QWidget):
    """`saved` carries the file that the user saved the recipe as."""

    edited = Signal()
    saved = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._loaded: dict[str, Any] = {}
        self._data: dict[str, Any] = {}
        self.editors = _editors()
        self.searches = Combo()
        self.searches.setAccessibleName(tr("Search"))
        self.searches.activated.connect(self._show)
        self._remove_button = button(tr("Remove"), self._remove_search)
        self._problem = Message()
        titles = (tr("Cleaning"), tr("Search"), tr("Tuning"), tr("Validation"), tr("Result"))
        layout, rows = stack(owner=self), []
        for title, (block, editors) in zip(titles, self.editors.items(), strict=True):
            layout.addWidget(Message(tr("Recipe: {block}").format(block=title), "strong"))
            if block == "search":
                adding = button(tr("Add"), self._add_search)
                layout.addLayout(stack(self.searches, adding, self._remove_button, across=True))
            for editor in editors:
                editor.edited.connect(lambda block=block, editor=editor: self._take(block, editor))
                rows.append(Row(editor))
                layout.addWidget(rows[-1])
        align(rows)
        layout.addLayout(stack(button(tr("Save the recipe…"), self._save), None, across=True))
        layout.addWidget(self._problem)

    @property
    def changed(self) -> bool:
        return self._data != self._loaded

    @property
    def summary(self) -> str:
        return self._data.get("summary", "")

    def load(self, recipe: recipes.Recipe | None) -> None:
        self._loaded = encode(recipe, tags=False) if recipe else {}
        self._data = deepcopy(self._loaded)
        self.setEnabled(recipe is not None)
        if recipe is not None:
            self._list_searches(0)

    def write(self, path: Path) -> Path:
        name = self._data["name"] + " (changed)" * self.changed
        with whole_file(path) as draft:
            draft.write_text(to_toml(self._data | {"name": name}), encoding="utf-8")
        return path

    def _table(self, block: str) -> dict[str, Any]:
        table = self._data[block] if block else self._data
        return table[self.searches.currentIndex()] if block == "search" else table

    def _show(self) -> None:
        for block, editors in self.editors.items():
            for editor in editors:
                value = self._table(block)[editor.field.name]
                if isinstance(value, dict):
                    value = [
                        f"{learner}.{name} = {listed(values)}"
                        for learner, parameters in value.items()
                        for name, values in parameters.items()
                    ]
                elif isinstance(value, list) and isinstance(editor, TextEditor):
                    value = listed(value)
                editor.restore(value)

    def _take(self, block: str, editor: Editor) -> None:
        table, key, state = self._table(block), editor.field.name, editor.state()
        if isinstance(table[key], dict):
            state = parameters_of(state)
        elif isinstance(editor, TextEditor):
            state = values_of(state) if isinstance(table[key], list) else value_of(state or "")
        table[key] = bool(state) if isinstance(editor, TickEditor) else state
        self.edited.emit()

    def _list_searches(self, current: int) -> None:
        count = len(self._data["search"])
        self.searches.clear()
        for number in range(1, count + 1):
            self.searches.addItem(tr("{number} of {count}").format(number=number, count=count))
        self.searches.setCurrentIndex(current)
        self._remove_button.setEnabled(count > 1)
        self._show()
        self.edited.emit()

    def _add_search(self) -> None:
        self._data["search"].append(deepcopy(self._table("search")))
        self._list_searches(self.searches.count())

    def _remove_search(self) -> None:
        del self._data["search"][self.searches.currentIndex()]
        self._list_searches(0)

    def _save(self) -> None:
        start = str(settings.free_result("recipe", ".toml"))
        name, _ = QtWidgets.QFileDialog.getSaveFileName(self, tr("Recipe"), start, "TOML (*.toml)")
        self._problem.say()
        try:
            if name:
                recipes.parse_recipe(to_toml(self._data), Path(name).stem)
                self.saved.emit(str(self.write(Path(name))))
        except LeafcubeError as error:
            self._problem.say(str(error), "error")
