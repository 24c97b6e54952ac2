"""How much each feature matters to a learner. Every ranking has the shape (features,)."""

import numpy as np

from ..arrays import Floats, Integers
from ..threads import in_threads
from .growing import Grower, Tree, count_of
from .parameters import Setting
from .plsr import Components, components
from .trees import FOREST


def _pls(x: Floats, y: Floats, count: int) -> Components:
    return components(np.asarray(x, float), np.asarray(y, float), [np.arange(len(y))], count)


def vip(x: Floats, y: Floats, n_components: int) -> Floats:
    """Variable importance in the projection: sqrt(features × Σ SSa w²a / Σ SSa).

    SSa is the target's sum of squares that component a explains. The mean of VIP² is 1.
    """
    found = _pls(x, y, n_components)
    explained = found.loadings[0] ** 2 * (found.scores[0] ** 2).sum(axis=1)
    return np.sqrt(x.shape[1] * explained @ found.weights[0] ** 2 / (explained.sum() or 1.0))


def pls_coefficients(x: Floats, y: Floats, n_components: int) -> Floats:
    """PLSR's signed coefficients, as the change in the target for one SD of each feature."""
    found = _pls(x, y, n_components)
    return found.loadings[0] @ found.rotations[0] * x.std(axis=0)


def pls_scores(x: Floats, y: Floats, n_components: int = 2) -> Floats:
    """The (samples, n_components) scores; 0 for a component that the data do not have."""
    scores = _pls(x, y, n_components).scores[0].T
    return np.pad(scores, ((0, 0), (0, n_components - scores.shape[1])))


def impurity(x: Floats, y: Floats, params: Setting, seed: int = 0) -> Floats:
    """Each feature's share of the squared error that a forest with `params` removes."""
    setting, grower = FOREST.complete(params), Grower(x, y)

    def shares(number: int) -> Floats:
        tree = _bagged(grower, np.arange(len(y)), setting, np.random.default_rng([seed, number]))[0]
        return np.bincount(tree.feature + 1, tree.gain, x.shape[1] + 1)[1:] / (tree.gain.sum() or 1)

    total = np.sum(list(in_threads(shares, range(int(setting["n_estimators"])))), axis=0)
    return total / (total.sum() or 1.0)


def out_of_bag(
    x: Floats, y: Floats, groups: Integers, params: Setting, seed: int = 0
) -> tuple[Floats, float]:
    """Permutation importance, and the out-of-bag RMSE, of a forest with `params`.

    The importance is the mean rise in a tree's out-of-bag squared error when a feature's values
    are shuffled. Whole groups are in or out of each bag, so a replicate cannot vouch for its twin.
    """
    setting, grower = FOREST.complete(params), Grower(x, y)
    members = np.unique(groups, return_inverse=True)[1]
    trees = int(setting["n_estimators"])

    def try_tree(number: int) -> tuple[Integers, Floats, Integers, Floats]:
        generator = np.random.default_rng([seed, number])
        tree, unseen = _bagged(grower, members, setting, generator)
        used = np.unique(tree.feature)[1:]
        predictions = tree(grower.columns, unseen, used)
        errors = ((predictions - y[unseen]) ** 2).sum(axis=1) / max(len(unseen), 1)
        return used, errors[1:] - errors[0], unseen, predictions[0]

    rises, sums, counts = np.zeros(x.shape[1]), np.zeros(len(y)), np.zeros(len(y))
    for used, rise, unseen, predicted in in_threads(try_tree, range(trees)):
        rises[used] += rise
        sums[unseen] += predicted
        counts[unseen] += 1
    tested = counts > 0
    errors = sums[tested] / counts[tested] - y[tested]
    return rises / trees, float(np.sqrt(np.mean(errors**2))) if tested.any() else float(y.std())


def _bagged(
    grower: Grower, members: Integers, setting: Setting, generator: np.random.Generator
) -> tuple[Tree, Integers]:
    """A tree on groups drawn with replacement, and the rows that it never saw, shuffled."""
    groups = members.max() + 1
    copies = np.bincount(generator.integers(groups, size=groups), minlength=groups)[members]
    drawn = generator.permutation(np.repeat(np.arange(len(members)), copies))
    tree = grower.grow(drawn[: count_of(setting["max_samples"], len(drawn))], setting, generator)
    return tree, generator.permutation(np.flatnonzero(copies == 0)).astype(np.int64)
