"""How accurate, how honest and how fast training is, beside scikit-learn in the same run.

Run `python benchmarks/training.py [--quick] [PART...]`. It needs the real data.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from leafcube.core.arrays import Floats
from leafcube.core.bands import Bands
from leafcube.core.features.kinds import build_features
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.learners.parameters import absolute
from leafcube.core.spectra.reading import read_spectra
from leafcube.core.spectra.samples import Samples
from leafcube.core.threads import thread_count
from leafcube.core.training.data import TrainingSet
from leafcube.core.training.metrics import correlations, rmse_of
from leafcube.core.training.prepare import prepare
from leafcube.core.training.recipe import Recipe, Scheme, load_recipe
from leafcube.core.training.selection import top
from leafcube.core.training.splits import as_folds, fold_numbers, outer_splits
from leafcube.core.training.train import train
from real_data import real_data
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

RECIPES = ("auto", "sorghum", "wheat", "tea", "dust", "water-demand")
ANGERS = ("leaves/angers.csv", "chl_ab_ug_cm2")
BASELINES = (
    (*ANGERS, (450, 1000)),
    ("leaves/qian_cotton.csv", "Chl", (450, 1000)),
    ("leaves/sexton_tobacco.csv", "Chloro", (450, 1000)),
    ("leaves/ely_crops.csv", "H20_g_m2", (500, 2400)),
)
# No choice in `auto` was made on these traits.
UNSEEN = (
    ("leaves/angers.csv", "car_ug_cm2", None),
    ("leaves/angers.csv", "lma_g_m2", None),
    ("leaves/qian_cotton.csv", "Cm", None),
    ("leaves/ely_crops.csv", "LMA_g_m2", None),
    ("leaves/ely_crops.csv", "N_g_m2", None),
    ("leaves/burnett_drought.csv", "lma_g_m2", None),
    ("canopies/arctic.csv", "lma_g_m2", None),
    ("canopies/arctic.csv", "n_mg_g", None),
    ("canopies/grassland.csv", "chl_hsdar_unit_unstated", None),
)


class RandomLayer(TransformerMixin, BaseEstimator):
    """An extreme learning machine's hidden layer, which scikit-learn lacks."""

    def __init__(self, hidden_units: int = 50) -> None:
        self.hidden_units = hidden_units

    def fit(self, x: Floats, y: Floats) -> "RandomLayer":
        shape = (x.shape[1], self.hidden_units)
        self.weights_ = np.random.default_rng(0).normal(0, 0.5 / np.sqrt(x.shape[1]), shape)
        return self

    def transform(self, x: Floats) -> Floats:
        return np.tanh(x @ self.weights_)


def load(file: str, target: str, span_nm: tuple[int, int] | None = None) -> TrainingSet:
    """A real data set at all of its bands, or at every 5 nm of a span."""
    samples = read_spectra([real_data() / file])
    if span_nm:
        nm = np.arange(span_nm[0], span_nm[1] + 1.0, 5)
        rows = [np.interp(nm, samples.bands.centres_nm, row) for row in samples.reflectance]
        samples = replace(samples, bands=Bands(nm), reflectance=np.array(rows))
    return prepare(samples, target, None, load_recipe("auto"))[0]


def recipe_for(name: str, quick: bool) -> Recipe:
    recipe = load_recipe(name)
    if not quick:
        return recipe
    searches = (replace(s, features=s.features[:1], keep=s.keep[:1]) for s in recipe.search)
    tuning = replace(recipe.tuning, folds=2, trials=2)
    validation = replace(recipe.validation, repeats=1)
    return replace(recipe, search=tuple(searches), tuning=tuning, validation=validation)


def timed(work: Callable[[], object]) -> Floats:
    """Wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def seconds(both: Floats) -> str:
    return f"{both[0]:.1f} s ({both[1]:.1f} s of CPU)"


def searched(model: BaseEstimator, grid: dict, x: Floats, y: Floats, folds: object) -> GridSearchCV:
    search = GridSearchCV(model, grid, cv=folds, scoring="neg_mean_squared_error")
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        return search.fit(x, y)


def tuned_plsr(data: TrainingSet, most: int) -> float:
    """scikit-learn's RMSE over `auto`'s outer folds, with the components tuned inside each."""
    x, y, predicted = data.reflectance.astype(float), data.target, np.empty(len(data))
    for split in outer_splits(y, data.groups, Scheme(), 0):
        rows, grid = split.train, {"n_components": range(1, most + 1)}
        inner = as_folds(fold_numbers(data.groups[rows], 5, 0))
        model = searched(PLSRegression(), grid, x[rows], y[rows], inner)
        predicted[split.test] = model.predict(x[split.test])
    return rmse_of(y, predicted)


def accuracy(quick: bool) -> None:
    groups = [(BASELINES, "at most 0.90, none above 1.03, ANGERS at most 4.0"), (UNSEEN, "none")]
    for sets, aim in [(BASELINES[1:2], "none")] if quick else groups:
        print(f"\n{'RMSE over the same 5 folds':50}{'n':>5}{'PLSR':>11}{'auto':>11}{'ratio':>7}")
        ratios = []
        for file, target, span_nm in sets:
            data = load(file, target, span_nm)
            theirs = tuned_plsr(data, 3 if quick else 20)
            ours = train(data, recipe_for("auto", quick)).validation.metrics.rmse
            ratios.append(ours / theirs)
            name = f"{file} {target}"
            print(f"{name:50}{len(data):5}{theirs:11.4g}{ours:11.4g}{ratios[-1]:7.3f}")
        print(f"Geometric mean of the ratios: {np.exp(np.log(ratios).mean()):.3f} (target: {aim})")


def honesty(quick: bool) -> None:
    data = load(*BASELINES[1 if quick else 0])
    random = np.random.default_rng(0)
    shuffled = replace(data, target=random.permutation(data.target))
    print("\nR² with a shuffled target (target: below 0.1)")
    for name in RECIPES[:1] if quick else RECIPES:
        print(f"  {name:14}{train(shuffled, recipe_for(name, quick)).validation.metrics.r2:7.3f}")

    print("RMSE of 5 noisy repeats of each leaf under different names, and of their averages")
    recipe = recipe_for("auto", quick)
    for file, target, span_nm in BASELINES[1:2] if quick else BASELINES:
        data = load(file, target, span_nm)
        scans = data.reflectance.repeat(5, axis=0) * random.normal(1, 0.01, (5 * len(data), 1))
        scans += random.normal(0, 0.002, scans.shape)
        errors = []
        for spectra in (scans, scans.reshape(len(data), 5, -1).mean(axis=1)):
            values = tuple(map(str, data.target.repeat(len(spectra) // len(data)).tolist()))
            names = tuple(map(str, range(len(spectra))))
            found = prepare(Samples(names, data.bands, spectra, {"y": values}), "y", None, recipe)
            errors.append(train(found[0], recipe).validation.metrics.rmse)
        print(f"  {file:28}repeats {errors[0]:.4g}, averages {errors[1]:.4g}")


def auto_speed(quick: bool) -> None:
    data = load(*ANGERS).take(np.arange(40 if quick else 300))
    data = replace(data, bands=data.bands.take(slice(2000)), reflectance=data.reflectance[:, :2000])
    grid = {"min_samples_leaf": [1, 5], "max_features": [0.33, 1.0]}
    x, y = data.reflectance[:244, ::20], data.target[:244]
    forest = RandomForestRegressor(2 if quick else 100, random_state=0)
    theirs = timed(lambda: searched(forest, grid, x, y, 10))
    ours = timed(lambda: train(data, recipe_for("auto", quick)))
    print(f"\nauto, {len(data)} leaves by 2,000 bands, with its validation: {seconds(ours)}")
    print(f"GridSearchCV, one forest, 4 settings, 10 folds, one core: {seconds(theirs)}")
    print(f"Ratio: {theirs[0] / ours[0]:.1f}× (target: 1×)")


def sorghum_cell(name: str, given: dict, x: Floats, y: Floats) -> None:
    """One of the study's tuned models, by `GridSearchCV` over the same grid and folds."""
    grid = LEARNERS[name].grid(*x.shape) | given
    scaled = ("scale", StandardScaler())
    if name == "svr":
        model = Pipeline([scaled, ("svr", SVR(epsilon=0.05 * y.std()))])
        units = {"C": y.std(), "gamma": 1 / x.shape[1]}
        grid = {f"svr__{key}": [absolute(each, units[key]) for each in grid[key]] for key in units}
    elif name == "elm":
        model = Pipeline([scaled, ("layer", RandomLayer()), ("ridge", Ridge())])
        grid = {"layer__hidden_units": grid["hidden_units"], "ridge__alpha": grid["alpha"]}
    else:
        model = PLSRegression() if name == "plsr" else RandomForestRegressor(random_state=0)
    searched(model, grid, x, y, 10)


def sorghum_speed(quick: bool) -> None:
    data, recipe = load(*ANGERS), recipe_for("sorghum", quick)
    data = data.take(np.arange(30)) if quick else data
    ours = timed(lambda: train(data, recipe))
    rows = outer_splits(data.target, data.groups, recipe.validation, 0)[0].train
    random, theirs, cells = np.random.default_rng(0), np.zeros(2), 0
    for search in recipe.search:
        for keep, name in product(search.keep[1::3] or search.keep, search.learners):
            text = str(random.choice(search.features))
            x, y = build_features(text, data.bands)(data.reflectance[rows]), data.target[rows]
            x = x[:, top(np.abs(correlations(x, y)), int(keep))].astype(float)
            given = search.parameters.get(name, {}) | (
                {"n_estimators": (2,)} if quick and name == "rf" else {}
            )
            theirs += timed(lambda cell=(name, given, x, y): sorghum_cell(*cell))
            cells += 1
    models = sum(map(len, recipe.search))
    theirs *= models / cells / np.array([thread_count(), 1])
    print(f"\nsorghum, {models:,} tuned models, with its rankings: {seconds(ours)}")
    print(
        f"GridSearchCV, scaled up from a sample of {cells} cells, without the rankings, and taken "
        f"to scale perfectly on {thread_count()} cores: {seconds(theirs)}"
    )
    print(f"Ratio: {theirs[0] / ours[0]:.1f}×, {theirs[1] / ours[1]:.1f}× by CPU (target: 10×)")


def recipe_times(quick: bool) -> None:
    data = load(*ANGERS).take(np.arange(30 if quick else 308))
    print(f"\nEach recipe on {len(data)} leaves by {len(data.bands):,} bands")
    for name in RECIPES:
        taken = timed(lambda name=name: train(data, recipe_for(name, quick)))
        print(f"  {name:14}{seconds(taken)}")
    count, random = 100 if quick else 5000, np.random.default_rng(0)
    mixes = random.dirichlet(np.full(len(data), 0.01), count)
    spectra = mixes @ data.reflectance + random.normal(0, 0.002, (count, len(data.bands)))
    names = tuple(map(str, range(count)))
    many = TrainingSet(data.bands, spectra, mixes @ data.target, np.arange(count), names)
    taken = timed(lambda: train(many, recipe_for("auto", quick)))
    print(f"auto on {count:,} simulated mixtures of those leaves: {seconds(taken)}")


PARTS = {
    "accuracy": accuracy,
    "honesty": honesty,
    "auto": auto_speed,
    "sorghum": sorghum_speed,
    "recipes": recipe_times,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    real_data()
    if arguments.quick:
        print("A quick run, on cut-down recipes and data: its figures mean nothing.")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.quick)


if __name__ == "__main__":
    main()
