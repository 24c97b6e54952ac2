"""A damaged predictor is refused when it is made, before any loop can run on it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from builders.regression import problem
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.learners.predictors.forest import MAX_DEPTH, Forest

X, Y = problem(40, 5)
TREES = {
    "roots": [0, 5],
    "feature": [0, 1, -1, -1, -1, -1],
    "right": [4, 3, -1, -1, -1, -1],
    "value": [0.5, 0.5, 10, 20, 30, 100],
}


def forest(**changes):
    arrays = {name: np.array(values) for name, values in (TREES | changes).items()}
    return Forest(2, **arrays | {"value": np.float32(arrays["value"])})


def test_a_forest_worked_out():
    assert forest()(np.array([[0.5, 0.5], [0, 1], [1, 0]])).tolist() == [55, 60, 65]


@pytest.mark.parametrize(
    "changes",
    [
        {"roots": [0, 6]},
        {"roots": [0, 4]},
        {"roots": [0]},
        {"roots": [5, 0]},
        {"roots": [0, 5, 5]},
        {"roots": [0.0, 5.0]},
        {"feature": [2, 1, -1, -1, -1, -1]},
        {"feature": [0, -1, -1, -1, -1, -1]},
        {"feature": [0, 1, -1]},
        {"right": [4, 0, -1, -1, -1, -1]},
        {"right": [4, 1, -1, -1, -1, -1]},
        {"right": [4, 4, -1, -1, -1, -1]},
        {"right": [5, 3, -1, -1, -1, -1]},
        {"right": [2**40, 3, -1, -1, -1, -1]},
        {"right": [4, 3, -2, -1, -1, -1]},
        {"value": [np.nan, 0.5, 10, 20, 30, 100]},
    ],
    ids=str,
)
def test_inconsistent_forests(changes):
    with pytest.raises(ValueError):
        forest(**changes)


def test_a_tree_cannot_be_endlessly_deep():
    nodes = np.arange(2 * MAX_DEPTH + 3)
    is_split = (nodes % 2 == 0) & (nodes < nodes[-1])
    with pytest.raises(ValueError, match="deep"):
        forest(
            roots=[0], feature=is_split - 1, right=np.where(is_split, nodes + 2, -1), value=nodes
        )


def test_no_single_changed_branch_is_accepted():
    good, accepted = LEARNERS["rf"].fit(X, Y, {"n_estimators": 2, "max_depth": 3}), 0
    for node in range(len(good.right)):
        for target in set(range(-1, len(good.right) + 1)) - {good.right[node]}:
            right = good.right.copy()
            right[node] = target
            with suppress(ValueError):
                accepted += bool(replace(good, right=right))
    assert accepted == 0


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("plsr", lambda good: {"coefficients": good.coefficients[None]}),
        ("plsr", lambda good: {"coefficients": good.coefficients.astype(str)}),
        ("plsr", lambda good: {"intercept": np.nan}),
        ("kelm", lambda good: {"weights": good.weights[1:]}),
        ("kelm", lambda good: {"vectors": good.vectors[:, 1:]}),
        ("kelm", lambda good: {"vectors": good.vectors[:0], "weights": good.weights[:0]}),
        ("kelm", lambda good: {"projection": np.ones((5, 4))}),
        ("kelm", lambda good: {"centre": good.centre * np.inf}),
        ("kelm", lambda good: {"slope": np.ones(4)}),
        ("elm", lambda good: {"layers": ()}),
        ("elm", lambda good: {"layers": good.layers[:1]}),
        ("elm", lambda good: {"layers": good.layers[::-1]}),
        ("elm", lambda good: {"layers": (replace(good.layers[0], biases=np.ones(2)),)}),
        ("curve", lambda good: {"column": 5}),
        ("curve", lambda good: {"scale": 0.0}),
        ("curve", lambda good: {"transform": "log", "low": -1.0}),
    ],
)
def test_other_inconsistent_predictors(name, damage):
    good = LEARNERS[name].fit(X, Y, {})
    with pytest.raises(ValueError):
        replace(good, **damage(good))
