"""Training a model on samples, at their own bands."""

from dataclasses import dataclass

import numpy as np

from ..canopy.texture import TEXTURE_COLUMN, read_texture
from ..errors import LeafcubeError, blame
from ..progress import SILENT, Progress
from ..spectra.columns import column_text
from ..spectra.samples import Level, Samples, take
from ..training.prepare import prepare
from ..training.recipe import Recipe, fixes_features
from ..training.target import trait_of
from ..training.train import Trained, train
from .assembling import Finding, assemble
from .card import blank_card
from .model import Model, Source

MAX_CLASSES = 50


@dataclass(frozen=True)
class Goal:
    """What to learn, and how. `target` is a column or a formula over columns.

    `group` and `per` are columns: one whose equal values stay together in validation, and one with
    a fit for each value. `pinned` marks a learner or features of the user's own choice.
    `name` is what legends call the target.
    """

    target: str
    recipe: Recipe
    units: str = ""
    level: Level | None = None
    group: str | None = None
    per: str | None = None
    pinned: bool = False
    name: str = ""


def fit_model(samples: Samples, goal: Goal, progress: Progress = SILENT) -> tuple[Model, Trained]:
    """The model, and all that training found on its first class."""
    with blame("target"):
        trait, units = trait_of(samples.columns, goal.target, goal.units)
    notes = list(samples.notes)
    parts = _by_class(samples, goal.per, notes) if goal.per else {"": samples}
    # Features of the user's own choice are fitted to just what the table holds.
    is_exact = goal.pinned and fixes_features(goal.recipe)
    texture = None if is_exact else read_texture(samples.columns.get(TEXTURE_COLUMN, ()))
    findings, sources, found = [], [], []
    for number, (name, part) in enumerate(parts.items()):
        try:
            data, left_out = prepare(part, goal.target, goal.group, goal.recipe, units)
            trained = train(
                data, goal.recipe, progress.part(number / len(parts), (number + 1) / len(parts))
            )
        except LeafcubeError as error:
            raise LeafcubeError(f"{name}: {error}" if name else str(error), error.field) from error
        own = tuple(f"{name}: {note}" if name else note for note in (*left_out, *trained.notes))
        findings.append(
            Finding(
                data,
                len(data),
                trained.pipeline,
                trained.validation,
                trained.leaderboard,
                trained.tables,
                own,
            )
        )
        sources.append(Source(data, trained.winner, texture))
        found.append(trained)

    level, trait = goal.level or samples.level or "leaf", goal.name or trait
    classes = tuple(parts) if goal.per else ()
    card = blank_card(trait, units, level, goal.recipe.name, classes, tuple(notes))
    fitted = (assemble(findings, card, exact=goal.pinned),)
    model = Model(
        trait, units, level, fitted, tuple(sources), goal.recipe, goal.pinned, goal.per or ""
    )
    return model, found[0]


def _by_class(samples: Samples, column: str, notes: list[str]) -> dict[str, Samples]:
    with blame("per"):
        labels = [" ".join(cell.split()) for cell in column_text(samples.columns, column)]
    keys = np.array([label.casefold() for label in labels])
    names = {
        key: label for key, label in zip(keys[::-1].tolist(), labels[::-1], strict=True) if key
    }
    if not 0 < len(names) <= MAX_CLASSES:
        raise LeafcubeError(
            f'The column "{column}" has {len(names)} different values, and a model for each needs '
            f"from 1 to {MAX_CLASSES}. Choose a column such as the species.",
            "per",
        )
    if unnamed := np.count_nonzero(keys == ""):
        notes.append(f'Left out {unnamed:,} samples without a value for "{column}".')
    return {names[key]: take(samples, keys == key) for key in sorted(names)}
