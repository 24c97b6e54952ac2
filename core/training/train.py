"""Training: what a recipe's search chose, fitted to all samples, with its evidence."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from ..spectra.cells import listing
from ..threads import in_threads
from .data import MIN_GROUPS, TrainingSet
from .evidence import Contender, Curve, ResultTable, Validation
from .metrics import MAD_TO_SD, contender
from .pipeline import Pipeline, assembled
from .recipe import Recipe, Scheme
from .search import Choice, Line, Study
from .tables import curves_by_order, held_out_by_line, results_tables
from .validating import SHOWN, Validated, validate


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

    if len(np.unique(data.groups)) < MIN_GROUPS:
        raise LeafcubeError(f"Training needs at least {MIN_GROUPS} independent samples.")
    data = replace(data, target=np.asarray(data.target, float))
    with threadpool_limits(1):
        progress("Computing features", 0)
        study = Study(data, recipe)
        found = validate(study, progress.part(0.02, 0.92))
        rounds, validation, choice = found.rounds, found.validation, found.choice
        progress("Fitting the model", 0.92)
        pipeline = _pipeline(study, choice)
        tables = results_tables(found.study, rounds, choice)

    leaderboard = _leaderboard(found, pipeline.name)
    progress("Trained", 1, tuple((each.name, each.rmse) for each in leaderboard[:SHOWN]))
    # Which members an average takes depends on the bands, so it stays whole.
    winner = recipe if recipe.average > 1 else study.narrowed(choice[0][0])
    winner = replace(winner, validation=Scheme(), tables=())
    notes = study.notes() + _suspects(data, validation)
    if study.candidates > 1 and len(data) > study.most_rows:
        notes.append(
            f"Candidates were compared on {study.most_rows:,} of the samples, and what won was "
            "fitted to all of them."
        )
    curves = curves_by_order(found.study, rounds)
    return Trained(pipeline, validation, leaderboard, tables, tuple(notes), curves, winner)


def _suspects(data: TrainingSet, validation: Validation) -> list[str]:
    """A note on samples missed by more than 8 usual errors and 2 usual spreads of the target."""
    misses = np.abs(validation.predicted - validation.measured)
    spread = np.median(np.abs(data.target - np.median(data.target)))
    far = misses > MAD_TO_SD * max(8 * np.median(misses), 2 * spread)
    rows = validation.rows[far][np.argsort(-misses[far], kind="stable")]
    if not (data.ids and len(rows) and spread):
        return []
    named = list(dict.fromkeys(f"{data.ids[row]} ({data.target[row]:.4g})" for row in rows))
    return [
        f"These samples lie very far from their predictions: {listing(named, 5)}. Check them for "
        "a typing or labelling slip; --leave-out drops one."
    ]


def _pipeline(study: Study, choice: Choice) -> Pipeline:
    fits = (in_threads if len(choice) > 1 else map)(
        lambda chosen: study.fit(chosen[0], study.everything), choice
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


def _leaderboard(found: Validated, name: str) -> tuple[Contender, ...]:
    """Every line by its error on the outer test rows, which played no part in the choice."""
    study, choice, validation = found.study, found.choice, found.validation
    pooled = held_out_by_line(study, found.rounds)
    alone: Line | None = choice[0][0].line if len(choice) == 1 else None
    board = [contender(study.name_of(line), *pair, line == alone) for line, pair in pooled.items()]
    if alone not in pooled:
        board.append(contender(name, validation.measured, validation.predicted, True))
    return tuple(sorted(board, key=lambda each: each.rmse))
