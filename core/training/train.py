"""Training: a recipe's search, validated on samples that no step of it saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from ..spectra.cells import listing
from ..threads import in_threads
from .averaging import average_weights
from .data import MIN_GROUPS, TrainingSet
from .evidence import Contender, Curve, ResultTable, Validation
from .metrics import contender, metrics_of, rmse_of
from .pipeline import Pipeline, assembled
from .recipe import Recipe, Scheme
from .search import Choice, Entry, Line, Round, Study
from .splits import Split, outer_splits
from .tables import curves_by_order, held_out_by_line, results_tables

_LINEAR = ("plsr", "ridge", "mlr")
# Simulated sets this large are searched once and not in every fold.
_MANY_ROWS, _MANY_GROUPS = 2000, 30
_SHORTLIST = 4
_SHOWN = 12
_MAD_TO_SD = 1.4826


@dataclass(frozen=True, eq=False)
class Trained:
    """`curves` are RMSE against derivative order, where the recipe tried several.

    `winner` is the recipe narrowed to what won, which is quick to train again at other bands.
    """

    pipeline: Pipeline
    validation: Validation
    leaderboard: tuple[Contender, ...]
    tables: tuple[ResultTable, ...]
    notes: tuple[str, ...]
    curves: tuple[Curve, ...]
    winner: Recipe


def train(data: TrainingSet, recipe: Recipe, progress: Progress = SILENT) -> Trained:
    """Search, validate, and fit what wins to all of the data.

    The whole search runs again inside each outer split, so the validation is of the procedure and
    not of a model picked for its score. The result is the same on any number of threads.
    """
    import scipy.linalg  # noqa: F401  Its own BLAS is held to one thread only once it is loaded.
    from threadpoolctl import threadpool_limits

    groups = len(np.unique(data.groups))
    if groups < MIN_GROUPS:
        raise LeafcubeError(f"Training needs at least {MIN_GROUPS} independent samples.")
    data = replace(data, target=np.asarray(data.target, float))
    with threadpool_limits(1):
        progress("Computing features", 0)
        study = Study(data, recipe)
        searched_once = not data.ids and len(data) >= _MANY_ROWS and groups >= _MANY_GROUPS
        validate = _searched_once if searched_once else _nested
        rounds, predicted, choice, method = validate(study, progress.part(0.02, 0.92))
        progress("Fitting the model", 0.92)
        pipeline = _pipeline(study, choice)
        tables = results_tables(study, rounds, choice)

    rows = np.concatenate([each.split.test for each in rounds])
    order = np.argsort(rows, kind="stable")
    rows, predicted = rows[order], np.asarray(predicted[order], float)
    metrics = replace(metrics_of(data.target[rows], predicted), samples=len(np.unique(rows)))
    validation = Validation(method, rows, data.target[rows], predicted, metrics)
    leaderboard = _leaderboard(study, rounds, choice, validation, pipeline.name)
    progress("Trained", 1, tuple((each.name, each.rmse) for each in leaderboard[:_SHOWN]))
    # Which members an average takes depends on the bands, so it stays whole.
    winner = recipe if recipe.average > 1 else study.narrowed(choice[0][0])
    winner = replace(winner, validation=Scheme(), tables=())
    notes = study.notes() + _suspects(data, validation)
    if study.candidates > 1 and len(rounds[0].searched) < len(rounds[0].split.train):
        notes.append(
            f"Candidates were compared on {study.most_rows:,} of the samples, and what won was "
            "fitted to all of them."
        )
    curves = curves_by_order(study, rounds)
    return Trained(pipeline, validation, leaderboard, tables, tuple(notes), curves, winner)


def _suspects(data: TrainingSet, validation: Validation) -> list[str]:
    """A note on samples missed by more than 8 usual errors and 2 usual spreads of the target."""
    misses = np.abs(validation.predicted - validation.measured)
    spread = np.median(np.abs(data.target - np.median(data.target)))
    far = misses > _MAD_TO_SD * max(8 * np.median(misses), 2 * spread)
    rows = validation.rows[far][np.argsort(-misses[far], kind="stable")]
    if not (data.ids and len(rows) and spread):
        return []
    named = list(dict.fromkeys(f"{data.ids[row]} ({data.target[row]:.4g})" for row in rows))
    return [
        f"These samples lie very far from their predictions: {listing(named, 5)}. Check them for "
        "a typing or labelling slip; --leave-out drops one."
    ]


def _everything(study: Study) -> Split:
    return Split(np.arange(len(study.data)), np.arange(0))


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
        board = sorted((sum(each) / len(each), name) for name, each in squares.items())[:_SHOWN]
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


def _nested(study: Study, progress: Progress) -> tuple[list[Round], Floats, Choice, str]:
    data, recipe = study.data, study.recipe
    splits = outer_splits(data.target, data.groups, recipe.validation, recipe.seed)
    # After a hold-out study, only what won there is tuned again on all samples.
    again = recipe.validation.method == "k-fold" or recipe.average > 1
    rounds = _rounds(study, splits + [_everything(study)] * again, progress.part(0, 0.9))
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
        entries = _rounds(final, [_everything(study)], SILENT)[0].entries
        entry = next((each for each in entries if each.line.alone == line.alone), entries[0])
        choice = [(replace(entry, line=replace(entry.line, search=line.search)), 1.0)]
    method = _scheme_text(study, recipe.validation, len(splits))
    if not np.isnan(choice[0][0].rmse) or study.candidates > 1:
        method += ", with all selection and tuning inside the training part"
    return rounds, np.concatenate(predicted), choice, method


def _searched_once(study: Study, progress: Progress) -> tuple[list[Round], Floats, Choice, str]:
    """Tune on a part of the rows, then cross-validate the best few and weight them by that.

    Choosing a few settings and weights flatters an error over thousands of rows by next to nothing.
    """
    data, scheme = study.data, Scheme(folds=3)
    search = _rounds(study, [_everything(study)], progress.part(0, 0.4))[0]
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
    return rounds, predicted, choice, method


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


def _pipeline(study: Study, choice: Choice) -> Pipeline:
    fits = (in_threads if len(choice) > 1 else map)(
        lambda chosen: study.fit(chosen[0], _everything(study)), choice
    )
    parts = [
        (features, replace(member, weight=weight))
        for (features, member, _), (_, weight) in zip(list(fits), choice, strict=True)
    ]
    first = choice[0][0]
    name = study.name_of(first.line, first)
    if len(choice) > 1:
        name = f"Weighted average of the best {len(choice)} models"
    return assembled(name, parts, study.data.reflectance)


def _leaderboard(
    study: Study, rounds: list[Round], choice: Choice, validation: Validation, name: str
) -> tuple[Contender, ...]:
    """Every line by its error on the outer test rows, which played no part in the choice."""
    pooled = held_out_by_line(study, rounds)
    alone: Line | None = choice[0][0].line if len(choice) == 1 else None
    board = [contender(study.name_of(line), *pair, line == alone) for line, pair in pooled.items()]
    if alone not in pooled:
        board.append(contender(name, validation.measured, validation.predicted, True))
    return tuple(sorted(board, key=lambda each: each.rmse))
