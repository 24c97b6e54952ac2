"""Simple spectra and regression problems for testing features and learners."""

import numpy as np
from leafcube.core import codec


def leaf_like(centres_nm, samples=60, seed=0):
    """Smooth spectra with a green peak and a moving red edge, and the pigment that moves it."""
    random = np.random.default_rng(seed)
    pigment, bright, water = random.uniform((10, 0.4, 0), (70, 0.55, 0.3), (samples, 3)).T[
        ..., None
    ]
    edge = bright / (1 + np.exp((690 + 0.5 * pigment - centres_nm) / 14))
    green = 3 / (10 + pigment) * np.exp(-(((centres_nm - 550) / 45) ** 2))
    spectra = 0.03 + 2e-5 * centres_nm + green + edge * (1 - water * centres_nm / 2500)
    return spectra + random.normal(0, 5e-4, spectra.shape), pigment[:, 0]


def problem(samples=90, features=12, seed=0):
    """Correlated features in mixed units that float32 holds exactly, and a curved target."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(samples, 4))
    x = causes @ random.normal(size=(4, features)) + 0.3 * random.normal(size=(samples, features))
    x = (x + 8) * 10.0 ** random.integers(-2, 2, features)
    y = 50 + 10 * causes[:, 0] + 6 * np.sin(2 * causes[:, 1]) + random.normal(size=samples)
    return x.astype(np.float32).astype(float), y


def folds_of(groups, count):
    """Folds that keep each group whole."""
    place = np.asarray(groups) % count
    return [(np.flatnonzero(place != each), np.flatnonzero(place == each)) for each in range(count)]


def saved_and_opened(value):
    """The value after the model file's encoding, with read-only arrays."""

    def load(array):
        array = array.copy()
        array.flags.writeable = False
        return array

    return codec.decode(type(value), codec.encode(value, lambda array: array), load)
