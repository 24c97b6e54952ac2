from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from builders.training import NM, leaves, samples_of, small_recipe, training_set
from leafcube.core.bands import Bands
from leafcube.core.codec import decode, encode
from leafcube.core.errors import LeafcubeError
from leafcube.core.features.kinds import build_features
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.progress import Progress
from leafcube.core.training.data import TrainingSet
from leafcube.core.training.diagnostics import diagnose, sensitivity, significant_r
from leafcube.core.training.pipeline import Member, Pipeline, assembled
from leafcube.core.training.prepare import prepare
from leafcube.core.training.recipe import Scheme, load_recipe
from leafcube.core.training.train import train
from scipy.stats import pearsonr
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict

RECIPES = ["auto", "sorghum", "wheat", "tea", "dust", "water-demand"]
DATA = training_set()


@cache
def trained(name):
    return train(DATA, small_recipe(name))


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_learns_and_prints_its_tables(name):
    result = trained(name)
    fresh, pigment = leaves(200, seed=1)
    error = np.sqrt(np.mean((result.pipeline(fresh) - pigment) ** 2))
    assert error < 0.3 * pigment.std()
    assert error / 2.5 < result.validation.metrics.rmse < error * 2.5
    assert sum(each.chosen for each in result.leaderboard) == 1
    assert len({each.name for each in result.leaderboard}) == len(result.leaderboard)
    assert len(result.tables) == len(load_recipe(name).tables) + 1
    assert sum(row[1] for row in result.tables[-1].rows) == pytest.approx(1)
    assert all(len(row) == len(table.header) for table in result.tables for row in table.rows)


@pytest.mark.parametrize("name", RECIPES)
def test_a_shuffled_target_is_reported_as_unlearnable(name):
    data = training_set(80)
    shuffled = replace(data, target=np.random.default_rng(0).permutation(data.target))
    assert train(shuffled, small_recipe(name)).validation.metrics.r2 < 0.1


@pytest.mark.parametrize("name", ["auto", "sorghum", "dust"])
def test_a_held_out_prediction_does_not_depend_on_its_own_target(name):
    recipe = replace(small_recipe(name), validation=Scheme(folds=2))
    own = next(KFold(2, shuffle=True, random_state=0).split(DATA.target))[1]
    changed = DATA.target.copy()
    changed[own] = changed[own][::-1] * 3
    before, after = (
        train(replace(DATA, target=y), recipe).validation for y in (DATA.target, changed)
    )
    assert np.array_equal(before.predicted[own], after.predicted[own])
    assert not np.allclose(before.predicted, after.predicted)


@pytest.mark.parametrize("seed", range(3))
def test_noisy_repeats_report_no_better_error_than_their_averages(seed):
    random = np.random.default_rng(seed)
    spectra, pigment = leaves(40, noise=0.01)
    measured = pigment + random.normal(0, 5, 40)
    scans = spectra.repeat(5, axis=0) + random.normal(0, 0.002, (200, len(NM)))
    recipe = load_recipe("auto")
    means = prepare(samples_of(scans.reshape(40, 5, -1).mean(1), y=measured), "y", None, recipe)[0]
    repeats = prepare(samples_of(scans, y=measured.repeat(5)), "y", None, recipe)[0]
    leaky = replace(repeats, groups=np.arange(200), leaves=None)
    found = [train(each, recipe).validation for each in (means, repeats, leaky)]
    errors = [each.metrics.rmse for each in found]
    assert errors[1] >= (1 - 1e-6) * errors[0] > 2 * errors[2]
    assert np.array_equal(found[1].measured, repeats.target[found[1].rows])
    assert ("mean spectrum" in found[1].method) == (len(found[1].rows) == 40)


@pytest.mark.parametrize(
    "change",
    [{"learners": ("oracle",)}, {"parameters": {"plsr": {"n_components": ()}}}],
)
def test_a_saved_recipe_that_makes_no_sense_gets_a_message(change):
    recipe = load_recipe("auto", "plsr", "bands")
    with pytest.raises(LeafcubeError, match=r"no learner|settings to try"):
        train(DATA, replace(recipe, search=(replace(recipe.search[0], **change),)))


def test_too_few_groups_to_hold_some_out_are_cross_validated():
    data = replace(DATA, groups=np.arange(len(DATA)) % 4)
    validation = train(data, small_recipe("dust")).validation
    assert validation.method.startswith("4-fold") and len(validation.rows) == len(data)


def test_validation_is_scikit_learns_nested_cross_validation():
    class Inner(KFold):
        def split(self, x, y=None, groups=None):
            seed = next(seeds)
            return KFold(4, shuffle=True, random_state=seed).split(x)

    seeds = iter(range(5))
    recipe = load_recipe("auto", "plsr", "bands")
    ours = train(DATA, replace(recipe, tuning=replace(recipe.tuning, folds=4))).validation
    search = GridSearchCV(
        PLSRegression(),
        {"n_components": range(1, 21)},
        cv=Inner(4),
        scoring="neg_mean_squared_error",
    )
    folds = KFold(5, shuffle=True, random_state=0)
    theirs = cross_val_predict(search, DATA.reflectance, DATA.target, cv=folds)
    assert ours.predicted == pytest.approx(theirs, abs=1e-2)


def test_a_forest_with_fixed_parameters_is_scikit_learns_and_is_not_searched(monkeypatch):
    monkeypatch.setattr(type(LEARNERS["rf"]), "held_out", None)
    fixed = ["n_estimators=20", "min_samples_leaf=5", "max_features=0.33"]
    ours = train(DATA, load_recipe("auto", "rf", "bands", fixed)).pipeline
    theirs = RandomForestRegressor(20, min_samples_leaf=5, max_features=0.33, random_state=0)
    theirs.fit(DATA.reflectance, DATA.target)
    assert ours(DATA.reflectance) == pytest.approx(theirs.predict(DATA.reflectance), abs=1e-3)


@pytest.mark.parametrize("name", ["auto", "tea"])
def test_a_seed_gives_the_same_model_on_any_number_of_threads(name, monkeypatch):
    monkeypatch.setenv("LEAFCUBE_THREADS", "5")
    again = train(DATA, small_recipe(name))
    assert encode(again) == encode(trained(name))
    other = train(DATA, replace(load_recipe("water-demand"), seed=1)).validation
    assert other.metrics != trained("water-demand").validation.metrics


@pytest.mark.parametrize(
    "nm",
    [
        [475, 560, 668, 717, 842],
        [670],
        [*range(400, 700, 20), *range(1500, 1700, 20)],
        [3000, 3100],
    ],
)
@pytest.mark.parametrize("name", ["auto", "water-demand"])
def test_any_bands_will_do(nm, name):
    spectra = leaves(30, np.minimum(nm, 670.0) if nm[0] > 2500 else np.array(nm, float))
    data = TrainingSet(Bands(np.array(nm, float)), *spectra, np.arange(30))
    if nm[0] > 2500:
        with pytest.raises(LeafcubeError, match="3000 to 3100 nm"):
            train(data, load_recipe(name))
    else:
        assert train(data, load_recipe(name)).validation.metrics.r2 > 0.7


@pytest.mark.parametrize("name", RECIPES)
def test_ten_samples_in_three_groups_will_do(name):
    data = replace(training_set(10), groups=np.arange(10) % 3)
    result = train(data, small_recipe(name))
    assert np.isfinite(result.validation.predicted).all()
    assert np.isfinite(diagnose(data, result).scores).all()


@pytest.mark.parametrize("scale", [1e-9, -1, 1e9])
def test_the_targets_units_do_not_matter(scale):
    recipe = replace(load_recipe("auto"), validation=Scheme(folds=2))
    assert train(replace(DATA, target=DATA.target * scale), recipe).validation.metrics.r2 > 0.97


def test_what_the_bands_cannot_supply_is_named_and_a_misspelling_is_refused():
    assert "NDWI" in " ".join(trained("wheat").notes + trained("sorghum").notes)
    recipe = load_recipe("wheat")
    misspelled = replace(recipe.search[0], features=("bands", "derivativ"))
    with pytest.raises(LeafcubeError, match="no features called 'derivativ'"):
        train(DATA, replace(recipe, search=(misspelled,)))


def test_a_slipped_decimal_point_is_pointed_out():
    slipped = DATA.target * np.where(np.arange(60) == 17, 10, 1)
    (note,) = train(replace(DATA, target=slipped), load_recipe("water-demand")).notes
    assert "predictions: leaf17 (" in note and not trained("water-demand").notes


def test_the_best_pair_is_sought_inside_the_folds():
    random = np.random.default_rng(0)
    spectra = random.uniform(0.1, 0.5, (40, len(NM)))
    recipe = load_recipe("auto", "curve", "best-pair")
    data = TrainingSet(Bands(NM), spectra, spectra[:, 30] / spectra[:, 12], np.arange(40))
    result = train(data, recipe)
    assert result.validation.metrics.r2 > 0.999 and result.pipeline.needed().tolist() == [12, 30]
    assert "700" in result.pipeline.name
    assert train(replace(data, target=random.random(40)), recipe).validation.metrics.r2 < 0


@pytest.mark.parametrize("name", ["sorghum", "tea", "wheat"])
def test_the_winner_is_one_candidate_that_validates_every_row_at_other_bands(name):
    winner = trained(name).winner
    assert [len(search) for search in winner.search] == [1]
    validation = train(training_set(nm=np.arange(410.0, 1000, 12)), winner).validation
    assert validation.rows.tolist() == list(range(60)) and validation.metrics.r2 > 0.8


@pytest.mark.parametrize("real", [True, False])
def test_thousands_of_rows_all_get_a_prediction_from_other_groups(real):
    random = np.random.default_rng(0)
    spectra, _ = leaves(100, noise=0.02)
    groups = random.permutation(np.arange(3000) % 100)
    ids = tuple(map(str, range(3000))) if real else ()
    data = TrainingSet(Bands(NM), spectra[groups], random.random(100)[groups], groups, ids)
    validation = train(data, load_recipe("auto", "plsr")).validation
    assert validation.rows.tolist() == list(range(3000)) and validation.metrics.r2 < 0.1
    assert np.array_equal(validation.measured, data.target)
    assert ("tuned once" in validation.method) != real


def test_the_leaderboard_fills_as_progress_rises():
    steps = []
    result = train(DATA, load_recipe("auto", "plsr"), Progress(steps.append))
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert [len(step.leaderboard) for step in steps[1:5]] == [1, 2, 3, 4]
    assert steps[-1].leaderboard[0] == (result.leaderboard[0].name, result.leaderboard[0].rmse)


def test_folding_and_sharing_change_no_value():
    parts = []
    for text, learner, ceiling in [
        ("bands", "plsr", None),
        ("smooth(5)+derivative", "ridge", None),
        ("range(500,800)+log", "ridge", None),
        ("range(500,800)+log+derivative", "ridge", 5.0),
        ("indices", "kernel-ridge", None),
    ]:
        features = build_features(text, DATA.bands)
        y = np.log(DATA.target) if ceiling else DATA.target
        predictor = LEARNERS[learner].fit(features(DATA.reflectance), y, {})
        parts.append((features, Member(0, predictor, 0.2, ceiling)))
    pipeline = assembled("five", parts, DATA.reflectance)
    assert (len(pipeline.views), len(pipeline.members)) == (3, 4)
    fresh = leaves(seed=3)[0]
    expected = sum(member(features(fresh)) for features, member in parts)
    assert pipeline(fresh) == pytest.approx(expected, abs=5e-3)
    with pytest.raises(ValueError, match="does not take"):
        Pipeline("mixed up", pipeline.views[::-1], pipeline.members)


@pytest.mark.parametrize("name", RECIPES)
def test_a_pipeline_is_the_same_when_saved_and_when_narrowed(name):
    pipeline = trained(name).pipeline
    needed, expected = pipeline.needed(), pipeline(DATA.reflectance)
    saved = decode(Pipeline, encode(pipeline, lambda array: array), lambda array: array)
    assert np.array_equal(saved.narrowed(needed)(DATA.reflectance[:, needed]), expected)


def test_diagnostics_point_at_the_pigments_bands():
    found = diagnose(DATA, trained("auto"))
    assert found.correlation[0].y[27] == pytest.approx(
        pearsonr(DATA.reflectance[:, 27], DATA.target)[0]
    )
    assert all(curve.x[curve.y.argmax()] < 750 for curve in (*found.importance, found.sensitivity))
    assert found.spectra[0].y[27] > found.spectra[-1].y[27] and found.scores.shape == (60, 3)
    assert [curve.x.tolist() for curve in trained("sorghum").curves] == [[0, 2]] * 8
    assert significant_r(30) == pytest.approx(0.463, abs=1e-3)  # Tables of critical r, 28 d.f.


def test_sensitivity_is_each_bins_share_of_the_variance():
    spectra = np.random.default_rng(0).random((300, len(NM)))
    curve = sensitivity(lambda x: 2 * x[:, 12] + x[:, 32], Bands(NM), spectra, 0)
    assert curve.x[curve.y > 0].tolist() == [525, 725]
    assert curve.y[curve.y > 0] == pytest.approx([0.8, 0.2], abs=0.05)
