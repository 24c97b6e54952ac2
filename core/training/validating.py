"""A recipe's search, and its error on samples that no step of it saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..progress import SILENT, Progress
from ..threads import in_threads
from .averaging import average_weights
from .data import MIN_GROUPS, MIN_SAMPLES
from .evidence import Validation
from .metrics import metrics_of, rmse_of
from .recipe import Scheme
from .replicates import leaf_means
from .search import Choice, Entry, Round, Study
from .splits import Split, outer_splits
from .tables import held_out_by_line

# The lines of the leaderboard that go with the progress.
SHOWN = 12

_LINEAR = ("plsr", "ridge", "mlr")
# Simulated sets this large are searched once and not in every fold.
_MANY_ROWS, _MANY_GROUPS = 2000, 30
_SHORTLIST = 4
# From this many spectra a leaf, repeats are the design of a set and not a few strays in it.
_REPEATED = 1.5


@dataclass(frozen=True, eq=False)
class Validated:
    """The `rounds` of a `study` that gave the `validation`, and what to fit to all samples."""

    study: Study
    rounds: list[Round]
    validation: Validation
    choice: Choice


def validate(study: Study, progress: Progress) -> Validated:
    """Search and validate.

    Repeats add no new leaves, so they may not lower the stated error. Where leaves are repeated,
    their means are validated too, and the worse of the two validations stands. The choice is
    still made on the single spectra, which show a model what noise looks like.
    """
    data = study.data
    if not data.ids and len(data) >= _MANY_ROWS and len(np.unique(data.groups)) >= _MANY_GROUPS:
        return _searched_once(study, progress)
    if data.leaves is None or not (
        MIN_SAMPLES <= len(np.unique(data.leaves)) <= len(data) / _REPEATED
    ):
        return _nested(study, progress)
    singles = _nested(study, progress.part(0, 0.75))
    means = _nested(Study(leaf_means(data, data.leaves), study.recipe), progress.part(0.75, 1))
    if singles.validation.metrics.rmse >= means.validation.metrics.rmse:
        return singles
    firsts = np.sort(np.unique(data.leaves, return_index=True)[1])
    validation = replace(
        means.validation,
        method=f"{means.validation.method}; on each leaf's mean spectrum, which gave a larger "
        f"error than its repeats (RMSE {singles.validation.metrics.rmse:.4g})",
        rows=firsts[means.validation.rows],
    )
    return replace(means, validation=validation, choice=singles.choice)


def _pooled(study: Study, rounds: Sequence[Round], predicted: Floats, method: str) -> Validation:
    """The predictions for each round's test rows, in the order of the rows."""
    rows = np.concatenate([each.split.test for each in rounds])
    order = np.argsort(rows, kind="stable")
    rows, predicted = rows[order], np.asarray(predicted[order], float)
    measured = study.data.target[rows]
    metrics = replace(metrics_of(measured, predicted), samples=len(np.unique(rows)))
    return Validation(method, rows, measured, predicted, metrics)


def _rounds(study: Study, splits: Sequence[Split], progress: Progress) -> list[Round]:
    """Search every split, and report each line's held-out error so far."""
    jobs = [(number, task) for number in range(len(splits)) for task in study.tasks]

    def run(job: tuple[int, tuple[int, str]]) -> list[Entry]:
        return study.run(job[1], splits[job[0]], study.recipe.seed + job[0])

    entries: list[list[Entry]] = [[] for _ in splits]
    squares: dict[str, list[float]] = {}
    # A lone job leaves the cores to its learners.
    for done, found in enumerate((in_threads if len(jobs) > 1 else map)(run, jobs)):
        number = jobs[done][0]
        entries[number] += found
        for entry in found:
            if entry.predicted is not None:
                error = rmse_of(study.data.target[splits[number].test], entry.predicted)
                squares.setdefault(study.name_of(entry.line), []).append(error**2)
        board = sorted((sum(each) / len(each), name) for name, each in squares.items())[:SHOWN]
        stage = f"Searching, round {number + 1} of {len(splits)}"
        progress(stage, (done + 1) / len(jobs), tuple((name, mean**0.5) for mean, name in board))
    return [
        Round(split, study.searched_rows(split), tuple(found))
        for split, found in zip(splits, entries, strict=True)
    ]


def _choose(study: Study, entries: Sequence[Entry]) -> Choice:
    """The entries that make the model and their weights, heaviest first, by held-out error."""
    if len(entries) == 1 or study.recipe.average == 1:
        return [(min(entries, key=lambda entry: entry.rmse), 1.0)]
    measured = entries[0].measured
    weights = average_weights(
        np.array([entry.held_out for entry in entries], float),
        measured,
        min(len(measured), len(np.unique(study.data.groups))),
        np.array([entry.line.learner in _LINEAR for entry in entries]),
        study.recipe.average,
    )
    order = np.argsort(-weights, kind="stable")
    return [(entries[each], float(weights[each])) for each in order if weights[each] > 0]


def _nested(study: Study, progress: Progress) -> Validated:
    data, recipe = study.data, study.recipe
    scheme = recipe.validation
    splits = outer_splits(data.target, data.groups, scheme, recipe.seed)
    if len(np.unique(data.groups[np.concatenate([each.test for each in splits])])) < MIN_GROUPS:
        # One or two held-out groups give neither an error nor an interval.
        scheme = Scheme()
        splits = outer_splits(data.target, data.groups, scheme, recipe.seed)
    # After a hold-out study, only what won there is tuned again on all samples.
    again = scheme.method == "k-fold" or recipe.average > 1
    rounds = _rounds(study, splits + [study.everything] * again, progress.part(0, 0.9))
    choices = [_choose(study, each.entries) for each in rounds]
    rounds = rounds[: len(splits)]

    def predict(number: int) -> Floats:
        split = rounds[number].split
        as_searched = len(rounds[number].searched) == len(split.train)
        total = np.zeros(len(split.test))
        for entry, weight in choices[number]:
            known = entry.predicted if as_searched else None
            total += weight * (study.fit(entry, split)[2] if known is None else known)
        return total

    predicted = []
    for each in in_threads(predict, range(len(rounds))):
        predicted.append(each)
        progress("Validating", 0.9 + 0.1 * len(predicted) / len(rounds))
    choice = choices[-1]
    if not again:
        line = Counter(each[0][0].line for each in choices).most_common(1)[0][0]
        won = next(each[0][0] for each in choices if each[0][0].line == line)
        final = Study(data, study.narrowed(won))
        entries = _rounds(final, [study.everything], SILENT)[0].entries
        entry = next((each for each in entries if each.line.alone == line.alone), entries[0])
        choice = [(replace(entry, line=replace(entry.line, search=line.search)), 1.0)]
    method = _scheme_text(study, scheme, len(splits))
    if not np.isnan(choice[0][0].rmse) or study.candidates > 1:
        method += ", with all selection and tuning inside the training part"
    return Validated(
        study, rounds, _pooled(study, rounds, np.concatenate(predicted), method), choice
    )


def _searched_once(study: Study, progress: Progress) -> Validated:
    """Tune on a part of the rows, then cross-validate the best few and weight them by that.

    Choosing a few settings and weights flatters an error over thousands of rows by next to nothing.
    """
    data, scheme = study.data, Scheme(folds=3)
    search = _rounds(study, [study.everything], progress.part(0, 0.4))[0]
    entries = list(search.entries)
    if len(entries) > _SHORTLIST:
        entries = [entry for entry, _ in _choose(study, entries)[:_SHORTLIST]]
    splits = outer_splits(data.target, data.groups, scheme, study.recipe.seed)
    jobs = [(entry, split) for split in splits for entry in entries]
    found: list[Entry] = []
    for entry in in_threads(lambda job: replace(job[0], predicted=study.fit(*job)[2]), jobs):
        found.append(entry)
        progress("Validating", 0.4 + 0.6 * len(found) / len(jobs))
    rounds = [
        Round(split, search.searched, tuple(found[number * len(entries) :][: len(entries)]))
        for number, split in enumerate(splits)
    ]
    pooled = held_out_by_line(study, rounds)
    for place, entry in enumerate(entries):
        measured, held_out = pooled[entry.line]
        rmse = rmse_of(measured, held_out)
        entries[place] = replace(entry, held_out=held_out, measured=measured, rmse=rmse)
    choice = _choose(study, entries)
    predicted = np.sum([weight * entry.held_out for entry, weight in choice], axis=0)
    method = (
        f"{_scheme_text(study, scheme, len(splits))}; settings were tuned once on "
        f"{len(search.searched):,} of the rows, and the same folds ranked the candidates"
    )
    return Validated(study, rounds, _pooled(study, rounds, predicted, method), choice)


def _scheme_text(study: Study, scheme: Scheme, splits: int) -> str:
    test = round(100 * scheme.test_share)
    text = {
        "k-fold": f"{splits // scheme.repeats}-fold cross-validation",
        "hold-out": f"stratified {100 - test}/{test} hold-out",
        "three-way": f"stratified {100 - 2 * test}/{test}/{test} split",
    }[scheme.method]
    groups = len(np.unique(study.data.groups))
    text += f" over {groups:,} groups" if groups < len(study.data) else ""
    return text + (f", repeated {scheme.repeats} times" if scheme.repeats > 1 else "")
