"""What users are told about a model. Dialogs and reports show it, so it needs only numpy."""

import math
from dataclasses import dataclass

from ..spectra.samples import Level
from ..training.evidence import Contender, Metrics, ResultTable, Validation


@dataclass(frozen=True, eq=False)
class ModelCard:
    """`method` names the chosen features and learner, and `level` what its bands must see.

    `lifted` marks a leaf model that was validated on simulated canopies, and `simulated` one whose
    leaves were simulated too. An imported model has only the `metrics` that its makers give.
    `classes` are the values of the column that has one model each.
    """

    trait: str
    units: str
    level: Level
    recipe: str
    method: str
    band_count: int
    range_nm: tuple[float, float]
    metrics: Metrics
    validation: Validation | None = None
    leaderboard: tuple[Contender, ...] = ()
    tables: tuple[ResultTable, ...] = ()
    lifted: bool = False
    simulated: bool = False
    classes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def blank_card(
    trait: str,
    units: str,
    level: Level,
    recipe: str,
    classes: tuple[str, ...] = (),
    notes: tuple[str, ...] = (),
) -> ModelCard:
    """The card of a model that is yet to be fitted."""
    unknown = Metrics(math.nan, math.nan, math.nan, math.nan, math.nan, 0)
    return ModelCard(
        trait, units, level, recipe, "", 0, (0, 0), unknown, classes=classes, notes=notes
    )
