"""The search's own trees, and the rankings of features."""

import numpy as np
import pytest
from builders.regression import folds_of, problem
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.learners.growing import Grower
from leafcube.core.learners.importance import (
    impurity,
    out_of_bag,
    pls_coefficients,
    pls_scores,
    vip,
)
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeRegressor

X, Y = problem(200, 8)


def test_pls_rankings():
    fitted = PLSRegression(3).fit(X, Y)
    explained = fitted.y_loadings_[0] ** 2 * (fitted.x_scores_**2).sum(axis=0)
    np.testing.assert_allclose(
        vip(X, Y, 3) ** 2, 8 * fitted.x_weights_**2 @ explained / explained.sum()
    )
    assert np.mean(vip(X, Y, 3) ** 2) == pytest.approx(1)
    one_sd_up = fitted.predict(X.mean(axis=0) + np.diag(X.std(axis=0)))
    np.testing.assert_allclose(pls_coefficients(X, Y, 3), one_sd_up - Y.mean())
    np.testing.assert_allclose(
        abs(pls_scores(X, Y)), abs(fitted.x_scores_[:, :2]) * (200 / 199) ** 0.5
    )
    assert pls_scores(X[:, :1], Y).shape == (200, 2)


@pytest.mark.parametrize(
    "setting", [{"min_samples_leaf": 4}, {"max_depth": 3}, {"min_samples_split": 30}]
)
@pytest.mark.parametrize("x", [X, np.round(X / X.std(axis=0))], ids=["distinct", "tied"])
def test_a_grown_tree_is_scikit_learns(setting, x):
    random = np.random.default_rng(0)
    drawn = random.integers(200, size=200)
    reference = DecisionTreeRegressor(**setting).fit(x, Y, np.bincount(drawn, minlength=200))
    grower = Grower(x, Y)
    tree = grower.grow(drawn, LEARNERS["tree"].complete(setting), random)
    np.testing.assert_allclose(tree(grower.columns, drawn)[0], reference.predict(x[drawn]))


@pytest.mark.parametrize("count", [4, 10])
def test_a_forests_search_error_is_its_cross_validated_error(count):
    folds, setting = folds_of(np.arange(200), count), {"n_estimators": 40, "max_features": 0.4}
    expected = cross_val_predict(RandomForestRegressor(**setting, random_state=0), X, Y, cv=folds)
    few, found = LEARNERS["rf"].held_out(X, Y, folds, [setting | {"n_estimators": 1}, setting])
    assert np.std(found - Y) == pytest.approx(np.std(expected - Y), rel=0.08)
    assert np.std(few - Y) > 1.2 * np.std(found - Y)


def test_impurity():
    expected = RandomForestRegressor(150, random_state=0).fit(X, Y).feature_importances_
    np.testing.assert_allclose(impurity(X, Y, {"n_estimators": 150}), expected, atol=0.04)


def test_permutation_importance_is_twice_a_features_variance():
    x = np.random.default_rng(0).uniform(size=(600, 4))
    y = 6 * x[:, 1] + 3 * x[:, 3]
    rises, rmse = out_of_bag(x, y, np.arange(600), {"n_estimators": 40})
    np.testing.assert_allclose(rises, 2 * np.array([0, 36, 0, 9]) / 12, rtol=0.15, atol=0.02)
    expected = RandomForestRegressor(40, oob_score=True, random_state=0).fit(x, y).oob_prediction_
    assert rmse == pytest.approx(np.std(expected - y), rel=0.15)


def test_replicates_do_not_vouch_for_each_other():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    x = random.normal(size=(60, 6))[groups] + random.normal(0, 0.01, (300, 6))
    y = random.normal(size=60)[groups]
    assert out_of_bag(x, y, np.arange(300), {"n_estimators": 30})[1] < 0.5 * y.std()
    assert out_of_bag(x, y, groups, {"n_estimators": 30})[1] > 0.9 * y.std()
