"""From what training found for each class to one fitted model, with its card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Integers, evenly
from ..cubes.vegetation import shows_vegetation, vegetation_test
from ..training.data import TrainingSet
from ..training.evidence import Contender, ResultTable, Validation
from ..training.metrics import metrics_of
from ..training.pipeline import Pipeline
from .card import ModelCard
from .fit import fit_of
from .model import Fitted

_KEPT_PREDICTIONS = 5000


@dataclass(frozen=True, eq=False)
class Finding:
    """A pipeline that was trained and validated on `data`, which came from `samples` real ones.

    `kinds` and `anchor` are those of lifted data.
    """

    data: TrainingSet
    samples: int
    pipeline: Pipeline
    validation: Validation
    leaderboard: tuple[Contender, ...]
    tables: tuple[ResultTable, ...] = ()
    notes: tuple[str, ...] = ()
    kinds: Integers | None = None
    anchor: tuple[float, float] | None = None


def assemble(findings: Sequence[Finding], card: ModelCard, exact: bool) -> Fitted:
    """`card` names the trait, the level, the recipe and the classes; the findings give the rest."""
    fits = tuple(
        fit_of(each.data, each.pipeline, each.validation, each.kinds, each.anchor, exact)
        for each in findings
    )
    read_nm = np.unique(np.concatenate([fit.bands.centres_nm[fit.value_bands] for fit in fits]))
    validation = _pooled(findings)
    named = list(
        zip((f"{name}: " for name in card.classes) if card.classes else [""], findings, strict=True)
    )
    tables = [
        replace(table, title=name + table.title) for name, each in named for table in each.tables
    ]
    if card.classes:
        tables.insert(0, _by_class(card.classes, findings))
    card = replace(
        card,
        method="; ".join(name + each.pipeline.name for name, each in named),
        band_count=len(read_nm),
        range_nm=(float(read_nm[0]), float(read_nm[-1])),
        metrics=validation.metrics,
        validation=validation,
        leaderboard=tuple(
            replace(line, name=name + line.name)
            for name, each in named
            for line in each.leaderboard
        ),
        tables=tuple(tables),
        notes=tuple(
            dict.fromkeys([*card.notes, *(note for each in findings for note in each.notes)])
        ),
    )
    any_cover = not card.lifted and any(_holds_bare_ground(each.data) for each in findings)
    return Fitted(fits, card, any_cover=any_cover)


def _pooled(findings: Sequence[Finding]) -> Validation:
    """All classes' held-out predictions. The metrics are of them all, though fewer may be kept."""
    parts = [each.validation for each in findings]
    rows, measured, predicted = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("rows", "measured", "predicted")
    )
    metrics = parts[0].metrics if len(parts) == 1 else metrics_of(measured, predicted)
    samples = sum(min(each.samples, each.validation.metrics.samples) for each in findings)
    kept = evenly(len(rows), _KEPT_PREDICTIONS)
    return Validation(
        parts[0].method,
        rows[kept],
        measured[kept],
        predicted[kept],
        replace(metrics, samples=samples),
    )


def _by_class(classes: Sequence[str], findings: Sequence[Finding]) -> ResultTable:
    rows = tuple(
        (name, str(each.samples), each.validation.metrics.rmse, each.validation.metrics.r2)
        for name, each in zip(classes, findings, strict=True)
    )
    return ResultTable("Held-out error by class", ("Class", "Samples", "RMSE", "R²"), rows)


def _holds_bare_ground(data: TrainingSet) -> bool:
    if not shows_vegetation(data.bands):
        return False
    return bool(vegetation_test(data.bands, 0.2)(data.reflectance).mean() < 0.9)
