"""Random forests and single trees, as `RandomForestRegressor` and `DecisionTreeRegressor`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..threads import in_threads
from .growing import Grower, count_of, depth_limit, smallest_leaf
from .learner import LARGE, Fold, Grid, Learner, gathered, spread
from .parameters import Parameter, Range, Setting
from .predictors.forest import MAX_DEPTH, Forest

_MANY_FOLDS = 9

_TREE_PARAMETERS = (
    Parameter("min_samples_leaf", "fewest samples in a leaf", 1, 1e-9, 1e9, share=True),
    Parameter("min_samples_split", "fewest samples in a split", 2, 2, 1e9, whole=True),
    Parameter(
        "max_features",
        "features tried at a split",
        1.0,
        1e-9,
        1e9,
        share=True,
        words=("sqrt", "log2", "none"),
    ),
    Parameter("max_depth", "most levels", "none", 1, MAX_DEPTH, whole=True, words=("none",)),
    Parameter(
        "random_state", "seed of the trees", "none", 0, 2**32 - 1, whole=True, words=("none",)
    ),
)


def _options(x: Floats, setting: Setting, seed: int) -> dict[str, Any]:
    return {
        "min_samples_leaf": smallest_leaf(setting, len(x)),
        "min_samples_split": setting["min_samples_split"],
        "max_features": count_of(setting["max_features"], x.shape[1]),
        "max_depth": depth_limit(setting),
        "random_state": seed if setting["random_state"] == "none" else setting["random_state"],
    }


def _unit(y: Floats) -> float:
    """A power of two near the SD of a tiny target, which scikit-learn would take for constant."""
    return float(min(2 ** np.ceil(np.log2(spread(y))), 1))


def _as_forest(estimators: Sequence[Any], inputs: int, unit: float) -> Forest:
    trees = [each.tree_ for each in estimators]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    feature, right, threshold, mean = (
        np.concatenate([getattr(tree, name).ravel() for tree in trees])
        for name in ("feature", "children_right", "threshold", "value")
    )
    # Rounded down, a threshold parts float32 features exactly as it did in float64.
    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    is_split = right >= 0
    return Forest(
        inputs,
        roots,
        np.where(is_split, feature, -1).astype(np.int32),
        np.where(is_split, right + np.repeat(roots, sizes), -1).astype(np.int32),
        np.where(is_split, rounded, mean * unit).astype(np.float32),
    )


def _fit_forest(x: Floats, y: Floats, setting: Setting, seed: int) -> Forest:
    """`RandomForestRegressor`'s own trees, from its own random numbers, grown on our threads.

    Its threads clear the process's warning filters as they start, which races with ours.
    """
    from sklearn.tree import DecisionTreeRegressor

    options, unit = _options(x, setting, seed), _unit(y)
    states = np.random.RandomState(options.pop("random_state"))
    columns, draws = np.asfortranarray(x, np.float32), count_of(setting["max_samples"], len(y))

    def grow(state: int) -> Any:
        drawn = np.random.RandomState(state).randint(0, len(y), draws)
        weights = np.bincount(drawn, minlength=len(y)) if setting["bootstrap"] == "true" else None
        tree = DecisionTreeRegressor(**options, random_state=state)
        return tree.fit(columns, y / unit, weights, check_input=False)

    seeds = [states.randint(2**31 - 1) for _ in range(int(setting["n_estimators"]))]
    return _as_forest(list(in_threads(grow, seeds)), x.shape[1], unit)


def _fit_tree(x: Floats, y: Floats, setting: Setting, seed: int) -> Forest:
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(**_options(x, setting, seed))
    return _as_forest([tree.fit(x, y / _unit(y))], x.shape[1], _unit(y))


def _all_tree_counts(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    """One forest gives every smaller one, and of many folds each tree serves a third.

    Such a tree draws its rows from outside all the folds that it serves. That is out-of-bag error
    with whole folds as the bag's units, so it keeps groups together as the folds do.
    """
    setting, grower = settings[0], Grower(x, y)
    counts = np.array([each["n_estimators"] for each in settings])
    bootstrap = setting["bootstrap"] == "true"
    left_out = sum(len(y) - len(train) for train, _ in folds)
    shared = bootstrap and len(folds) >= _MANY_FOLDS and left_out <= len(y)
    trains = np.array([np.bincount(train, minlength=len(y)) > 0 for train, _ in folds])
    draws = count_of(setting["max_samples"], sum(len(train) for train, _ in folds) // len(folds))

    def one_tree_a_fold(number: int) -> Floats:
        generator = np.random.default_rng([seed, number])
        predictions = np.full(len(y), np.nan)
        for together in np.array_split(
            generator.permutation(len(folds)), 3 if shared else len(folds)
        ):
            rows = np.flatnonzero(trains[together].all(axis=0))
            tests = np.concatenate([folds[each][1] for each in together], dtype=np.int64)
            drawn = rows[generator.integers(len(rows), size=draws)] if bootstrap else rows
            predictions[tests] = grower.grow(drawn, setting, generator)(grower.columns, tests)[0]
        return predictions

    sums = np.cumsum(list(in_threads(one_tree_a_fold, range(counts.max()))), axis=0)
    return sums[counts - 1] / counts[:, None]


def _single_trees(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    grower, generator = Grower(x, y), np.random.default_rng(seed)
    parts = (
        np.concatenate(
            [
                grower.grow(train, each, generator)(grower.columns, np.array(test, np.int64))
                for each in settings
            ]
        )
        for train, test in folds
    )
    return gathered(folds, parts, len(y))


def _forest_grid(samples: int, features: int) -> Grid:
    if samples >= LARGE:
        tried = min(0.33, round(16 / features, 4))
        grid: Grid = {"n_estimators": (60,), "min_samples_leaf": (5,), "max_features": (tried,)}
        return grid | {"max_samples": (2 * LARGE,)} if samples > 4 * LARGE else grid
    return {"n_estimators": (100,), "min_samples_leaf": (2, 5), "max_features": (0.1, 0.33)}


FOREST = Learner(
    "rf",
    "Random forest",
    (
        Parameter("n_estimators", "trees", 100, 1, 5000, whole=True),
        *_TREE_PARAMETERS,
        Parameter("bootstrap", "draw each tree's samples", "true", words=("true", "false")),
        Parameter("max_samples", "samples drawn", "none", 1e-9, 1e9, share=True, words=("none",)),
    ),
    _forest_grid,
    {"min_samples_leaf": Range(1, 20, whole=True), "max_features": Range(0.03, 0.6)},
    _fit_forest,
    _all_tree_counts,
    nested=("n_estimators",),
)

TREE = Learner(
    "tree",
    "Regression tree",
    _TREE_PARAMETERS,
    lambda samples, features: {
        "min_samples_leaf": (10, 30) if samples >= LARGE else (1, 3, 5, 10, 20)
    },
    {"min_samples_leaf": Range(1, 30, whole=True), "max_depth": Range(2, 20, whole=True)},
    _fit_tree,
    _single_trees,
    nested=tuple(each.name for each in _TREE_PARAMETERS),
)
