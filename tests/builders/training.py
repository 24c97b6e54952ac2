"""Simulated leaves whose pigment is known, as samples and as training sets."""

from dataclasses import replace

import numpy as np
from leafcube.core.bands import Bands
from leafcube.core.spectra.samples import Samples
from leafcube.core.training.data import TrainingSet
from leafcube.core.training.recipe import load_recipe

NM = np.arange(400.0, 1001, 10)


def leaves(count=60, nm=NM, seed=0, noise=0.002):
    """Reflectance, and the pigment that absorbs around 450 and 670 nm by Beer's law."""
    random = np.random.default_rng(seed)
    pigment, water, scatter = random.uniform((10, 0.5, 0.4), (70, 1.5, 0.55), (count, 3)).T
    absorbs = np.exp(-(((nm - 450) / 70) ** 2)) + np.exp(-(((nm - 670) / 45) ** 2))
    depth = np.outer(pigment, absorbs) / 25 + np.outer(water, np.exp(-(((nm - 970) / 40) ** 2))) / 9
    clean = 0.03 + scatter[:, None] * np.exp(-depth)
    return clean + random.normal(0, noise, clean.shape), pigment


def training_set(count=60, nm=NM, seed=0):
    reflectance, pigment = leaves(count, nm, seed)
    ids = tuple(f"leaf{row}" for row in range(count))
    return TrainingSet(Bands(nm), reflectance, pigment, np.arange(count), ids)


def samples_of(reflectance, nm=NM, ids=None, level=None, sheet_rows=None, **columns):
    return Samples(
        tuple(ids or (f"scan{row}" for row in range(len(reflectance)))),
        Bands(nm),
        reflectance,
        {name: tuple(map(str, np.array(cells).tolist())) for name, cells in columns.items()},
        level,
        sheet_rows,
    )


def small_recipe(name):
    """A recipe with all of its blocks, but with few repeats, orders and sizes."""
    recipe = load_recipe(name)
    if name == "sorghum":
        searches = (
            replace(each, features=each.features[::10], keep=each.keep[:2])
            for each in recipe.search
        )
        return replace(recipe, search=tuple(searches), tuning=replace(recipe.tuning, folds=3))
    if name == "tea":
        validation, tuning = replace(recipe.validation, repeats=2), replace(recipe.tuning, trials=3)
        return replace(recipe, validation=validation, tuning=tuning)
    return recipe
