"""What must hold for every learner."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from builders.regression import folds_of, leaf_like, problem, saved_and_opened
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.features.kinds import build_features
from leafcube.core.learners.catalogue import LEARNERS, find_learner
from leafcube.core.learners.fold import folded

pytestmark = pytest.mark.filterwarnings("error")

X, Y = problem()
QUICK = {"rf": {"n_estimators": 15}, "dbn": {"epochs": 30}, "mlp": {"epochs": 30}}


@pytest.fixture(params=sorted(set(LEARNERS) - {"kelm"}))
def learner(request):
    return LEARNERS[request.param]


def default_settings(learner, samples, features):
    grid = learner.grid(samples, features)
    quick = QUICK.get(learner.name, {})
    return [dict(zip(grid, values, strict=True)) | quick for values in product(*grid.values())]


def test_the_default_grid_learns_in_any_units(learner):
    folds, settings = folds_of(np.arange(90), 3), default_settings(learner, *X.shape)
    errors = []
    for unit in (1, 1e-9, 1e5):
        predicted = learner.held_out(X, Y * unit, folds, settings) / unit
        errors.append(np.sqrt(np.mean((predicted - Y) ** 2, axis=1)).min())
    assert errors[0] < 0.75 * Y.std()
    np.testing.assert_allclose(errors, errors[0], rtol=0.03)


def test_a_fit_does_not_depend_on_the_units(learner):
    setting = QUICK.get(learner.name, {})
    usual, tiny = (learner.fit(X, Y * unit, setting)(X) / unit for unit in (1, 2.0**-40))
    np.testing.assert_allclose(tiny, usual, atol=1e-3 * np.ptp(Y))


@pytest.mark.parametrize("count", [3, 10])
def test_a_fold_never_sees_its_own_targets(learner, count):
    folds, settings = folds_of(np.arange(90), count), default_settings(learner, *X.shape)[:2]
    own = folds[1][1]
    changed = Y.copy()
    changed[own] += np.random.default_rng(0).uniform(0, 100, len(own))
    before, after = (learner.held_out(X, each, folds, settings) for each in (Y, changed))
    np.testing.assert_allclose(after[:, own], before[:, own], atol=1e-4)
    assert np.abs(after - before).max() > 0.1


def test_untested_rows_are_nan(learner):
    fold = (np.arange(50), np.array([70, 60, 65]))
    [predicted] = learner.held_out(X, Y, [fold], default_settings(learner, *X.shape)[:1])
    assert np.flatnonzero(np.isfinite(predicted)).tolist() == [60, 65, 70]


def test_a_pixel_depends_on_nothing_but_itself(learner):
    setting = QUICK.get(learner.name, {})
    predictor = learner.fit(X, Y, setting, 3)
    rows = X[np.arange(700) % 90] * np.random.default_rng(0).normal(1, 0.02, (700, 12))
    whole, pixels = predictor(rows), np.asfortranarray(rows, np.float32)
    pixels.flags.writeable = False
    opened = saved_and_opened(learner.fit(X, Y, setting, 3))
    assert opened.inputs == 12
    for tile in (slice(0, 700), slice(5, 6), slice(33, 600), slice(0, 0)):
        np.testing.assert_array_equal(opened(pixels[tile]), whole[tile])
    with pytest.raises(ValueError, match="12 columns"):
        predictor(rows[:, :11])


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (X[:4], Y[:4]),
        (X[:20, :1], Y[:20]),
        (np.full((20, 3), 0.3), Y[:20]),
        (X[:20], np.full(20, 7.0)),
        (np.c_[X[:20], X[:20], np.zeros(20), -X[:20]], Y[:20] - 50),
        (X[np.arange(20) % 3], Y[:20]),
    ],
    ids=["few samples", "one feature", "flat features", "flat target", "collinear", "repeats"],
)
def test_degenerate_data_give_finite_values(learner, x, y):
    settings = default_settings(learner, *x.shape)
    assert np.isfinite(learner.held_out(x, y, folds_of(np.arange(len(y)), 2), settings)).all()
    predictor = learner.fit(x, y, settings[-1])
    assert np.abs(predictor(x) - y).max() <= np.ptp(y) + 0.5
    assert np.isfinite(predictor(np.array([[0.0], [-1e6], [1e6]]) * np.ones(x.shape[1]))).all()


def test_every_default_is_a_legal_value(learner):
    learner.read({each.name: each.default for each in learner.parameters})
    for fraction in (0, 0.5, 1):
        setting = {name: span.at(fraction) for name, span in learner.space.items()}
        assert learner.read(setting) == setting
    for setting in default_settings(learner, 20_000, 200):
        assert learner.read(setting) == setting


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("svr", {"c": "100", "gamma": "1/250"}, {"C": 100.0, "gamma": 0.004}),
        ("svr", {"C": "3 * SD", "gamma": "Scale"}, {"C": "3sd", "gamma": "scale"}),
        (
            "rf",
            {"max_features": "1", "max_samples": "1.0"},
            {"max_features": 1, "max_samples": 1.0},
        ),
        (
            "rf",
            {"max_depth": None, "bootstrap": False},
            {"max_depth": "none", "bootstrap": "false"},
        ),
    ],
)
def test_typed_values(name, given, expected):
    assert repr(LEARNERS[name].read(given)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("plsr", {"components": "3"}, "It takes n_components"),
        ("plsr", {"n_components": "2.5"}, "a whole number from 1"),
        ("rf", {"n_estimators": "1e9"}, "to 5000"),
        ("rf", {"max_features": "1.5"}, "a fraction"),
        ("svr", {"C": "-1"}, "C cannot be '-1'"),
        ("svr", {"C": "nan"}, "C cannot be"),
        ("svr", {"C": ""}, "C cannot be"),
        ("svr", {"kernel": "3"}, "rbf or matern"),
        ("mlr", {"alpha": "1"}, "takes none"),
        ("boost", {}, "Choose from plsr"),
    ],
)
def test_bad_parameters(name, given, message):
    with pytest.raises(LeafcubeError, match=message):
        find_learner(name).read(given)


@pytest.mark.parametrize(
    ("name", "steps"), [("smooth(5)+derivative", 0), ("log+centre+bin(20)", 1)]
)
def test_linear_steps_fold_into_a_linear_model(name, steps):
    bands = Bands(np.arange(400.0, 1000, 5))
    spectra, pigment = leaf_like(bands.centres_nm)
    features = build_features(name, bands)
    predictor = LEARNERS["plsr"].fit(features(spectra), pigment, {"n_components": 5})
    plainer, whole = folded(features, predictor, spectra)
    assert len(plainer.chains[0].steps) == steps
    np.testing.assert_allclose(whole(plainer(spectra)), predictor(features(spectra)), atol=5e-3)


def test_linear_and_kernel_models_need_no_heavy_import():
    script = (
        "import sys, numpy\n"
        "from leafcube.core.features import kinds\n"
        "from leafcube.core.learners.catalogue import LEARNERS\n"
        "x = numpy.eye(5)\n"
        "[LEARNERS[name].fit(x, x[0], {})(x) for name in ('plsr', 'kelm', 'elm')]\n"
        "print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
