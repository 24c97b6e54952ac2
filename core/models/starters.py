"""Starter models, for users who have no leaves yet: they learn from leaves that PROSPECT makes."""

from dataclasses import dataclass

import numpy as np

from ..training.data import TrainingSet


@dataclass(frozen=True)
class Starter:
    """`constituent` is PROSPECT's, and `factor` takes it to `units`."""

    trait: str
    units: str
    constituent: str
    factor: float = 1.0


STARTERS = {
    "chlorophyll": Starter("chlorophyll", "µg/cm²", "chlorophyll_ug_cm2"),
    "leaf-water": Starter("leaf water", "g/m²", "water_cm", 1e4),
}


def starter_leaves(name: str, count: int = 3000) -> TrainingSet:
    """The simulated leaves that a starter model learns from."""
    from ..canopy.constants import CONSTITUENTS
    from ..canopy.leaves import GRID
    from ..canopy.simulated import simulate_leaves

    starter = STARTERS[name]
    leaves = simulate_leaves(GRID, count, np.random.default_rng(0))
    target = starter.factor * leaves.contents[:, CONSTITUENTS.index(starter.constituent)]
    return TrainingSet(GRID, leaves.reflectance, target, np.arange(count))
