"""Choosing features. Every selector sees only the training rows that it is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..learners import importance
from ..learners.catalogue import LEARNERS
from ..learners.parameters import Setting, Value
from .metrics import correlations
from .recipe import HALVING
from .tuning import Trial

_MOST_ALONE = 100
_GENERATIONS = 5
_POPULATION = 20
_GENES = 40


@dataclass(frozen=True, eq=False)
class Subset:
    """The columns that a selector chose at one of its sizes."""

    selector: str
    keep: Value
    columns: Integers


def best_components(trial: Trial) -> int:
    """The number of PLS components with the least held-out error."""
    return int(np.argmin(component_errors(trial))) + 1


def component_errors(trial: Trial, most: int = 20) -> Floats:
    """PLSR's held-out RMSE with 1, 2, 3... components."""
    counts = range(1, max(min(most, trial.x.shape[1], len(trial.y) // 2), 1) + 1)
    settings = [{"n_components": count} for count in counts]
    return trial.errors(trial.held_out(LEARNERS["plsr"], settings))


def _ranking_forest(trial: Trial) -> Setting:
    """The wheat paper's forest, with fewer features tried at a split where there are hundreds."""
    tried = min(max(trial.x.shape[1] // 3, 1), 100)
    return {"n_estimators": 120, "min_samples_leaf": 5, "max_features": tried}


def out_of_bag(trial: Trial) -> tuple[Floats, float]:
    """Permutation importance and out-of-bag RMSE, with whole groups in or out of each bag."""
    return importance.out_of_bag(trial.x, trial.y, trial.groups, _ranking_forest(trial), trial.seed)


RANKINGS: dict[str, Callable[[Trial], Floats]] = {
    "pearson": lambda trial: np.abs(correlations(trial.x, trial.y)),
    "vip": lambda trial: importance.vip(trial.x, trial.y, best_components(trial)),
    "coefficients": lambda trial: np.abs(
        importance.pls_coefficients(trial.x, trial.y, best_components(trial))
    ),
    "impurity": lambda trial: importance.impurity(
        trial.x, trial.y, _ranking_forest(trial), trial.seed
    ),
    "permutation": lambda trial: out_of_bag(trial)[0],
}


def subsets(trial: Trial, selector: str, sizes: tuple[Value, ...]) -> Iterator[Subset]:
    """The distinct subsets that a selector gives. Only rankings have sizes."""
    if selector not in RANKINGS:
        yield from (Subset(selector, sizes[0], each) for each in _CHOOSERS[selector](trial))
        return
    scores = RANKINGS[selector](trial)
    seen = set()
    for size in sizes:
        if size == HALVING:
            columns = min(halvings(trial, selector), key=lambda step: step[1])[0]
        else:
            columns = top(scores, size if isinstance(size, int) else cumulative(scores, size))
        if columns.tobytes() not in seen:
            seen.add(columns.tobytes())
            yield Subset(selector, size, columns)


def top(scores: Floats, count: int) -> Integers:
    """The columns with the highest scores, in their own order."""
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def cumulative(scores: Floats, share: float | str) -> int:
    """How many of the highest scores it takes to reach a share of all the positive ones."""
    sums = np.cumsum(np.sort(np.maximum(scores, 0))[::-1])
    return int(np.searchsorted(sums, float(share) * sums[-1])) + 1


def halvings(trial: Trial, selector: str = "permutation") -> list[tuple[Integers, float]]:
    """Columns and their out-of-bag RMSE, ranked anew and halved (45, 23, 12, 7) until it rises."""
    steps: list[tuple[Integers, float]] = []
    columns = np.arange(trial.x.shape[1])
    while True:
        own = trial.narrowed(columns)
        permuted, error = out_of_bag(own)
        steps.append((columns, error))
        if len(columns) <= 2 or (len(steps) > 1 and error > steps[-2][1]):
            return steps
        scores = permuted if selector == "permutation" else RANKINGS[selector](own)
        columns = columns[top(scores, len(columns) // 2 + 1)]


def significance(trial: Trial) -> tuple[Flags, Floats, Floats]:
    """Which columns have VIP above 1 and a coefficient above the coefficients' SD; and both.

    Where none has both, VIP alone decides.
    """
    count = best_components(trial)
    vip = importance.vip(trial.x, trial.y, count)
    coefficients = importance.pls_coefficients(trial.x, trial.y, count)
    important = vip >= min(1.0, vip.max())
    both = important & (np.abs(coefficients) > coefficients.std())
    return both if both.any() else important, vip, coefficients


def genetic(cost: Callable[[Integers], float], count: int, seed: int) -> Integers:
    """The cheapest subset of `count` columns that 5 generations of 20 subsets breed.

    Parents win tournaments of two and are crossed at two points, which keeps neighbouring bands
    together. About two genes of a child flip, and the best subset so far always lives on.
    """
    generator = np.random.default_rng(seed)
    share = min(0.5, _GENES / count)

    def scored(genomes: Flags) -> tuple[Flags, Floats]:
        empty = np.flatnonzero(~genomes.any(axis=1))
        genomes[empty, generator.integers(count, size=len(genomes))[empty]] = True
        return genomes, np.array([cost(np.flatnonzero(genome)) for genome in genomes])

    genomes, costs = scored(generator.random((_POPULATION, count)) < share)
    for _ in range(_GENERATIONS):
        one, other = generator.integers(_POPULATION, size=(2, 2, _POPULATION - 1))
        mothers, fathers = genomes[np.where(costs[one] <= costs[other], one, other)]
        start, end = np.sort(generator.integers(count + 1, size=(2, _POPULATION - 1, 1)), axis=0)
        children = np.where(
            (start <= np.arange(count)) & (np.arange(count) < end), fathers, mothers
        )
        flips = np.where(children, 1 / (share * count), 1 / ((1 - share) * count))
        children, new_costs = scored(
            children ^ (generator.random(children.shape) < flips.clip(0, 0.2))
        )
        best = costs.argmin()
        genomes, costs = np.vstack([genomes[best], children]), np.r_[costs[best], new_costs]
    return np.flatnonzero(genomes[costs.argmin()])


def _bred(trial: Trial) -> list[Integers]:
    def cost(columns: Integers) -> float:
        return float(component_errors(trial.narrowed(columns), 8).min())

    return [genetic(cost, trial.x.shape[1], trial.seed)]


_CHOOSERS: dict[str, Callable[[Trial], list[Integers]]] = {
    "all": lambda trial: [np.arange(trial.x.shape[1])],
    "significant": lambda trial: [np.flatnonzero(significance(trial)[0])],
    "genetic": _bred,
    "each": lambda trial: list(top(RANKINGS["pearson"](trial), _MOST_ALONE)[:, None]),
}
