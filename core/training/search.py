"""One round of a recipe's search: select, tune and fit on one split's training rows alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers
from ..errors import LeafcubeError
from ..features.features import Features
from ..features.kinds import build_features
from ..features.pairs import best_pair
from ..learners.catalogue import LEARNERS
from ..learners.parameters import Setting
from ..spectra.cells import listing
from .data import TrainingSet
from .overrides import checked_search
from .pipeline import Member
from .recipe import Recipe, Search
from .selection import Subset, subsets
from .splits import Split, as_folds, fold_numbers, thinned
from .tuning import Trial, only_setting, to_scale, tune
from .views import BEST_PAIR, build_views, in_words, plain_names

# Selection and tuning see at most so many rows, in a search of few candidates and in one of many.
_ROWS_FOR_FEW, _ROWS_FOR_MANY, _FEW = 2000, 600, 8


@dataclass(frozen=True)
class Line:
    """A line of the leaderboard. Its selectors, sizes and settings compete inside it.

    `search` is its place in the recipe, and `alone` names a feature that is tried alone.
    """

    search: int
    features: str
    learner: str
    log: bool = False
    alone: str = ""


@dataclass(frozen=True, eq=False)
class Entry:
    """A line's best subset of `view` and best setting on some training rows.

    `held_out` are its predictions on the folds of those rows, of `measured`, and `rmse` is their
    error, or NaN where there was nothing to choose. `predicted` is for the split's test rows and
    `fitted` for the rows that were searched.
    """

    line: Line
    view: Features
    subset: Subset
    setting: Setting
    held_out: Floats
    measured: Floats
    rmse: float
    predicted: Floats | None = None
    fitted: Floats | None = None


# The entries that make a model and their weights, heaviest first.
Choice = list[tuple[Entry, float]]


@dataclass(frozen=True, eq=False)
class Round:
    """A split, the part of its training rows that was searched, and each line's entry."""

    split: Split
    searched: Integers
    entries: tuple[Entry, ...]


class Study:
    """A recipe's candidates on one training set, without those that its bands cannot supply."""

    def __init__(self, data: TrainingSet, recipe: Recipe) -> None:
        # A recipe may come from a model file, whose learners and settings nothing has read yet.
        recipe = replace(recipe, search=tuple(map(checked_search, recipe.search)))
        self.data, self.recipe = data, recipe
        built = build_views((text for each in recipe.search for text in each.features), data.bands)
        self.views = {text: view for text, view in built.items() if isinstance(view, Features)}
        if not self.views:
            raise LeafcubeError(str(next(iter(built.values()))), "features")
        self.unsupplied = [text for text in built if text not in self.views]
        self.words = {
            name: plain_names(
                text for each in recipe.search if name in each.learners for text in each.features
            )
            for name in {name for each in recipe.search for name in each.learners}
        }
        self.positive = bool(data.target.min() > 0)
        self.tasks = [
            (number, text)
            for number, search in enumerate(recipe.search)
            for text in dict.fromkeys(search.features)
            if text in self.views and (self.positive or "linear" in search.target_scales)
        ]
        if not self.tasks:
            raise LeafcubeError(
                "The recipe takes the target's logarithm, but the target is not always positive. "
                'Add "linear" to its target_scales.',
                "recipe",
            )
        self.everything = Split(np.arange(len(data)), np.arange(0))
        self.candidates = sum(map(len, recipe.search))
        self.most_rows = _ROWS_FOR_FEW if self.candidates <= _FEW else _ROWS_FOR_MANY

    def notes(self) -> list[str]:
        """What the bands could not supply."""
        notes = []
        if lost := sorted({in_words(text, True) for text in self.unsupplied}):
            notes.append(f"Features that these bands cannot supply: {listing(lost, 4)}.")
        if left_out := sorted({name for view in self.views.values() for name in view.left_out}):
            notes.append(f"Indices that these bands cannot supply: {listing(left_out, 100)}.")
        return notes

    def name_of(self, line: Line, entry: Entry | None = None) -> str:
        """A line in plain words; with its entry, the model that it came to."""
        selectors = self.recipe.search[line.search].selectors
        features = line.alone or self.words[line.learner][line.features]
        if entry and line.features == BEST_PAIR:
            features = entry.view.names[0]
        elif entry and entry.subset.selector not in ("all", "each"):
            features += f", {len(entry.subset.columns)} selected by {entry.subset.selector}"
        elif not (entry or line.alone) and selectors != ("all",):
            features += f", selected by {' or '.join(selectors)}"
        title = LEARNERS[line.learner].title.partition(" (")[0]
        return f"{title} on {features}" + (", for the log of the target" if line.log else "")

    def searched_rows(self, split: Split) -> Integers:
        """The training rows that selection and tuning see."""
        return split.train[thinned(self.data.groups[split.train], self.most_rows, self.recipe.seed)]

    def trial(self, view: Features, split: Split, seed: int) -> Trial:
        """The searched rows of a split, with the recipe's inner folds."""
        rows = self.searched_rows(split)
        groups = self.data.groups[rows]
        tuning = np.isin(rows, split.tune if split.tune is not None else [])
        if tuning.any() and not tuning.all():
            folds = as_folds(tuning.astype(int))[1:]
        else:
            # Thousands of rows rank settings well enough on a few folds.
            count = self.recipe.tuning.folds if len(rows) < 1000 else 3
            folds = as_folds(fold_numbers(groups, count, seed))
        x = view(self.data.reflectance[rows]).astype(float, order="C")
        return Trial(x, self.data.target[rows], groups, folds, seed)

    def run(self, task: tuple[int, str], split: Split, seed: int) -> list[Entry]:
        """The entries of the lines that share one of a search's features."""
        data, view = self.data, self.views[task[1]]
        rows = self.searched_rows(split)
        if task[1] == BEST_PAIR:
            pair = best_pair(data.reflectance[rows], data.target[rows], data.bands)
            view = build_features(pair, data.bands)
        trial = self.trial(view, split, seed)
        best: dict[Line, Entry] = {}
        for entry in self._entries(task, view, trial, len(split.train)):
            if entry.line not in best or entry.rmse < best[entry.line].rmse:
                best[entry.line] = entry
        if not len(split.test) or self.candidates == len(best) == 1:
            return list(best.values())
        to_test, entries = view(data.reflectance[split.test]), []
        for entry in best.values():
            x, columns = trial.x[:, entry.subset.columns], entry.subset.columns
            member = self._fit(entry, x, trial.y)
            entries.append(replace(entry, predicted=member(to_test[:, columns]), fitted=member(x)))
        return entries

    def _entries(
        self, task: tuple[int, str], view: Features, trial: Trial, samples: int
    ) -> Iterator[Entry]:
        search, measured = self.recipe.search[task[0]], trial.y[trial.tested]
        logs = [scale == "log" for scale in search.target_scales if self.positive or scale != "log"]
        for selector in search.selectors:
            for subset in subsets(trial, selector, search.keep):
                alone = view.names[subset.columns[0]] if selector == "each" else ""
                narrowed = trial.narrowed(subset.columns)
                for name, log in ((name, log) for name in search.learners for log in logs):
                    line = Line(*task, name, log, alone)
                    learner, given = LEARNERS[name], search.parameters.get(name, {})
                    scaled = replace(narrowed, log=log)
                    only = only_setting(learner, scaled, given, self.recipe.tuning, samples)
                    if only is not None and self.candidates == 1 and not alone:
                        yield Entry(line, view, subset, only, measured, measured, math.nan)
                        continue
                    setting, held_out = tune(learner, scaled, given, self.recipe.tuning, samples)
                    rmse = float(trial.errors(held_out))
                    yield Entry(line, view, subset, setting, held_out, measured, rmse)

    def _fit(self, entry: Entry, x: Floats, y: Floats) -> Member:
        scaled, ceiling = to_scale(y, entry.line.log)
        predictor = LEARNERS[entry.line.learner].fit(x, scaled, entry.setting, self.recipe.seed)
        return Member(0, predictor, log_ceiling=ceiling)

    def fit(self, entry: Entry, split: Split) -> tuple[Features, Member, Floats]:
        """An entry fitted to all of a split's training rows, and what it predicts of the rest."""
        features = entry.view
        if len(entry.subset.columns) < len(features):
            features = features.select(entry.subset.columns)
        x = features(self.data.reflectance)
        member = self._fit(entry, x[split.train], self.data.target[split.train])
        return features, member, member(x[split.test]) if len(split.test) else np.empty(0)

    def narrowed(self, entry: Entry) -> Recipe:
        """The recipe that tries only this entry's features, selection and learner."""
        line, search = entry.line, self.recipe.search[entry.line.search]
        own = Search(
            (line.features,),
            (line.learner,),
            (entry.subset.selector,),
            (entry.subset.keep,),
            ("log" if line.log else "linear",),
            {name: grid for name, grid in search.parameters.items() if name == line.learner},
        )
        return replace(self.recipe, search=(own,))
