"""Each learner, and each shortcut, against scikit-learn or a closed form."""

import numpy as np
import pytest
from builders.regression import folds_of, leaf_like, problem
from leafcube.core.learners.backpropagation import Schedule, find_gradients, pretrain
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.learners.learner import some_rows
from leafcube.core.learners.penalised import ridge_held_out
from leafcube.core.learners.smo import improve
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

X, Y = problem(160)
Z = StandardScaler().fit_transform(X)
SEED = 7


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


def centred(regressor):
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(with_std=False))


def process(kernel):
    return scaled(centred(GaussianProcessRegressor(kernel, alpha=0.1, optimizer=None)))


def assert_agrees(found, expected, y=Y, share=1e-4):
    np.testing.assert_allclose(found, np.ravel(expected), rtol=0, atol=share * np.ptp(y))


FOREST = {"n_estimators": 20, "min_samples_leaf": 5, "max_features": 0.33}
SHALLOW = {"n_estimators": 9, "max_depth": 3, "max_features": "sqrt", "max_samples": 0.5}
EQUIVALENTS = [
    ("plsr", {"n_components": 6}, PLSRegression(6)),
    ("plsr", {"n_components": 3, "scale": False}, PLSRegression(3, scale=False)),
    ("rf", FOREST, RandomForestRegressor(**FOREST, random_state=SEED)),
    ("rf", SHALLOW | {"random_state": 1}, RandomForestRegressor(**SHALLOW, random_state=1)),
    ("tree", {"min_samples_leaf": 3}, DecisionTreeRegressor(min_samples_leaf=3, random_state=SEED)),
    ("svr", {"C": 100, "gamma": 0.02}, scaled(SVR(C=100, gamma=0.02))),
    ("svr", {"C": 5, "epsilon": 2}, scaled(SVR(C=5, epsilon=2))),
    ("svr", {"C": 1, "kernel": "linear"}, scaled(SVR(kernel="linear"))),
    (
        "kelm",
        {"alpha": 0.1, "gamma": 0.05},
        scaled(centred(KernelRidge(0.1, kernel="rbf", gamma=0.05))),
    ),
    (
        "kelm",
        {"alpha": 1e-7, "gamma": 1e-4},
        scaled(centred(KernelRidge(1e-7, kernel="rbf", gamma=1e-4))),
    ),
    (
        "svr",
        {"C": 30, "gamma": 0.3, "scaling": "unit"},
        make_pipeline(MinMaxScaler(), SVR(C=30, gamma=0.3)),
    ),
    ("svr", {"C": 30, "gamma": 0.01, "scaling": "none"}, SVR(C=30, gamma=0.01)),
    ("ridge", {"alpha": 3}, scaled(Ridge(3))),
]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(("name", "setting", "reference"), EQUIVALENTS)
def test_fits(name, setting, reference, wide):
    x, y = X, Y
    if wide:
        x, y = leaf_like(np.arange(400.0, 1000, 3), 160)
        x = x.astype(np.float32).astype(float)
    predictor = LEARNERS[name].fit(x[:120], y[:120], setting, SEED)
    assert_agrees(predictor(x), reference.fit(x[:120], y[:120]).predict(x), y)


@pytest.mark.parametrize(
    ("name", "setting", "reference"),
    [
        ("mlr", {}, LinearRegression()),
        ("kelm", {"alpha": 0.1, "gamma": 0.02, "kernel": "matern"}, process(Matern(5, nu=1.5))),
        (
            "kelm",
            {"alpha": 0.1, "gamma": 0.02, "linear": 6},
            process(RBF(5) + 0.5 * DotProduct(0, "fixed")),
        ),
        (
            "kelm",
            {"alpha": 0.1, "gamma": "1/n", "components": 4, "whiten": 0.5},
            scaled(PCA(4), scaled(centred(KernelRidge(0.1, kernel="rbf", gamma=0.25)))),
        ),
    ],
)
def test_other_fits(name, setting, reference):
    predictor = LEARNERS[name].fit(X[:120], Y[:120], setting)
    assert_agrees(predictor(X), reference.fit(X[:120], Y[:120]).predict(X))


def test_trees_too_large_to_sweep():
    x, y = problem(1500, 5)
    expected = RandomForestRegressor(4, random_state=SEED).fit(x[:1200], y[:1200]).predict(x)
    assert_agrees(LEARNERS["rf"].fit(x[:1200], y[:1200], {"n_estimators": 4}, SEED)(x), expected)


def test_a_threshold_between_neighbouring_floats():
    x = (np.float32(1000) + np.arange(8, dtype=np.float32) * np.spacing(np.float32(1000)))[:, None]
    np.testing.assert_array_equal(LEARNERS["tree"].fit(x, np.arange(8.0), {})(x), np.arange(8))


@pytest.mark.parametrize("count", [2, 20])
def test_landmarks_are_nystrom_and_ridge(count):
    setting, folds = {"alpha": 0.1, "gamma": 0.05, "landmarks": 30}, folds_of(np.arange(160), count)
    design = Nystroem(gamma=0.05, n_components=30).fit(Z[some_rows(160, 30, SEED)]).transform(Z)
    predictor = LEARNERS["kelm"].fit(X, Y, setting, SEED)
    assert len(predictor.vectors) == 30
    assert_agrees(predictor(X), Ridge(0.1).fit(design, Y).predict(design))
    [found] = LEARNERS["kelm"].held_out(X, Y, folds, [setting], SEED)
    assert_agrees(found, cross_val_predict(Ridge(0.1), design, Y, cv=folds))


def test_svr_keeps_to_its_samples():
    predictor = LEARNERS["svr"].fit(X, Y, {"max_samples": 80})
    assert len(predictor.vectors) <= 80
    [found] = LEARNERS["svr"].held_out(X, Y, folds_of(np.arange(160), 4), [{"max_samples": 80}])
    assert np.std(found - Y) < 0.5 * Y.std()


@pytest.mark.parametrize(
    ("name", "settings", "reference", "share"),
    [
        ("plsr", [{"n_components": n} for n in (9, 1, 4)], PLSRegression, 1e-7),
        ("ridge", [{"alpha": a} for a in (0.01, 30)], Ridge, 1e-7),
        (
            "kelm",
            [{"alpha": a, "gamma": g} for a in (1e-3, 1) for g in (0.01, 0.1)],
            lambda **setting: centred(KernelRidge(kernel="rbf", **setting)),
            1e-7,
        ),
        ("svr", [{"C": c, "gamma": 0.05, "epsilon": 0.5} for c in (3, 100)], SVR, 5e-3),
    ],
)
def test_shortcuts(name, settings, reference, share):
    folds = folds_of(np.random.default_rng(0).integers(40, size=160), 5)
    found = LEARNERS[name].held_out(X, Y, folds, settings)
    for predicted, setting in zip(found, settings, strict=True):
        assert_agrees(predicted, cross_val_predict(reference(**setting), Z, Y, cv=folds), Y, share)


@pytest.mark.parametrize(("features", "count"), [(5, 3), (30, 20), (200, 4)])
def test_ridge_paths_of_every_shape(features, count):
    x, y = problem(60, features)
    alphas, folds = 10.0 ** np.arange(-2, 4), folds_of(np.arange(60), count)
    for predicted, alpha in zip(ridge_held_out(x, y, folds, alphas), alphas, strict=True):
        assert_agrees(predicted, cross_val_predict(Ridge(alpha), x, y, cv=folds), y, 1e-6)


def test_the_elm_is_ridge_on_its_hidden_layer():
    setting, folds = {"hidden_units": 40, "alpha": 0.3}, folds_of(np.arange(160), 4)
    predictor = LEARNERS["elm"].fit(X, Y, setting, SEED)
    hidden = np.tanh(X @ predictor.layers[0].weights.T + predictor.layers[0].biases)
    assert_agrees(predictor(X), Ridge(0.3).fit(hidden, Y).predict(hidden))
    [found] = LEARNERS["elm"].held_out(X, Y, folds, [setting], SEED)
    assert_agrees(found, cross_val_predict(Ridge(0.3), hidden, Y, cv=folds))


@pytest.mark.parametrize(
    ("form", "curve"),
    [
        ("linear", lambda x: 3 - 2 * x),
        ("quadratic", lambda x: 1 + x - 2 * x**2),
        ("cubic", lambda x: 1 + x**3 - 4 * x),
        ("log", lambda x: 2 + 5 * np.log(x)),
        ("exponential", lambda x: 2 * np.exp(0.7 * x)),
        ("inverse", lambda x: 1 + 4 / x),
        ("power", lambda x: 3 * x**1.7),
    ],
)
def test_curves_find_their_feature_and_form(form, curve):
    x = np.random.default_rng(0).uniform(0.5, 3, (50, 6)) - [2, 0, 0, 0, 0, 0]
    predictor = LEARNERS["curve"].fit(x[:40], curve(x[:40, 4]), {"form": form})
    assert predictor.column == 4
    assert_agrees(predictor(x), curve(x[:, 4]), curve(x[:, 4]), 1e-5)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_backpropagation_is_the_gradient(activation):
    random = np.random.default_rng(0)
    shapes = [(12, 5), (5, 4), (4, 1)]
    layers = [(random.normal(size=shape) / 3, random.normal(size=shape[1])) for shape in shapes]
    kept = [2.0 * random.integers(2, size=(160, units)) for units in (5, 4)]

    def loss():
        values = Z
        for (weights, biases), factors in zip(layers, kept, strict=False):
            sums = values @ weights + biases
            values = factors * (np.tanh(sums) if activation == "tanh" else np.maximum(sums, 0))
        return np.mean(((values @ layers[-1][0] + layers[-1][1])[:, 0] - Y) ** 2) / 2

    gradients = [(np.empty(shape), np.empty(shape[1])) for shape in shapes]
    find_gradients(layers, activation, Z, Y, kept, gradients)
    for layer, found in zip(layers, gradients, strict=True):
        for array, gradient in zip(layer, found, strict=True):
            before = loss()
            array.flat[-1] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(gradient.flat[-1], rel=1e-3, abs=1e-4)


def test_pretraining_finds_the_pattern_in_the_data():
    random = np.random.default_rng(0)
    pattern = random.choice([-1.0, 1.0], 10)
    visible = np.float32(random.choice([-1, 1], (300, 1)) * pattern + random.normal(size=(300, 10)))
    weights, _ = pretrain(visible, 1, True, Schedule(40, 20, 0.02), random)
    np.testing.assert_allclose(weights[:, 0] * np.sign(pattern @ weights), pattern, atol=0.25)


@pytest.mark.parametrize("name", ["dbn", "mlp"])
def test_networks_learn_what_no_line_can(name):
    x = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    y = 40 + 10 * x[:, 0] * x[:, 1]
    predictor = LEARNERS[name].fit(100 + x[:400], y[:400], {"whiten": 0.5, "dropout": 0.02})
    assert np.sqrt(np.mean((predictor(100 + x[400:]) - y[400:]) ** 2)) < 0.15 * y.std()


@pytest.mark.parametrize(("cost", "epsilon"), [(0.01, 0.1), (3, 0), (30, 0.2), (1, 50)])
def test_the_searchs_svr_solver_reaches_libsvms_answer(cost, epsilon):
    kernel, y, weights = rbf_kernel(Z, gamma=0.1), (Y - Y.mean()) / Y.std(), np.zeros(len(Y))
    intercept = improve(kernel, y, weights, cost, epsilon, 1e-7, 10**6)
    expected = SVR(kernel="precomputed", C=cost, epsilon=epsilon, tol=1e-7).fit(kernel, y)
    assert_agrees(kernel @ weights + intercept, expected.predict(kernel), y)
