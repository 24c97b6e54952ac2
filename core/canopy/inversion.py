"""Fitting PROSPECT to measured reflectance, which tells how much light each leaf lets through."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .prospect import Prospect
from .surface import Surface

# Layers, the six constituents, then the surface's three, as `Surface` has them. A weak pull towards
# a usual leaf settles what the bands cannot show, such as water in the visible.
_USUAL = np.array([1.5, 35.0, 8.0, 1.0, 0.0, 0.012, 0.005, 0.0, 2.5, 0.2])
_SPREAD = np.array([0.5, 60.0, 15.0, 15.0, 0.5, 0.02, 0.004, 0.04, 2.0, 0.4])
_LOWEST = np.array([1.0, 0.0, 0.0, 0.0, 0.0, 0.0005, 0.001, -0.02, 0.0, -0.2])
_HIGHEST = np.array([4.0, 200.0, 50.0, 80.0, 4.0, 0.3, 0.05, 0.3, 8.0, 1.0])
_CONTENTS, _SURFACE = slice(1, 7), slice(7, 10)
_PULL = 0.008
_STEPS = 16


@dataclass(frozen=True, eq=False)
class LeafFit:
    """For each leaf: PROSPECT's N and contents, its surface, and the fitted reflectance."""

    layers: Floats
    contents: Floats
    surface: Surface
    reflectance: Floats


def fit_leaves(model: Prospect, reflectance: Floats) -> LeafFit:
    """Least squares for all (leaves, bands) at once, by Levenberg-Marquardt within bounds."""
    pull = _PULL * np.sqrt(reflectance.shape[1] / 100)
    fitted = np.tile(_USUAL, (len(reflectance), 1))
    damping = np.full(len(reflectance), 0.01)

    def cost(parameters: Floats) -> Floats:
        misfit = _reflectance(model, parameters) - reflectance
        return (misfit**2).sum(axis=1) + ((pull * (parameters - _USUAL) / _SPREAD) ** 2).sum(axis=1)

    best = cost(fitted)
    for _ in range(_STEPS):
        modelled, slopes = _with_slopes(model, fitted)
        downhill = (slopes @ (reflectance - modelled)[:, :, None])[:, :, 0]
        downhill -= pull**2 * (fitted - _USUAL) / _SPREAD
        free = ~(((fitted <= _LOWEST) & (downhill < 0)) | ((fitted >= _HIGHEST) & (downhill > 0)))
        slopes *= free[:, :, None]
        curvature = slopes @ slopes.transpose(0, 2, 1) + pull**2 * np.eye(len(_USUAL))
        curvature *= 1 + damping[:, None, None] * np.eye(len(_USUAL))
        step = np.linalg.solve(curvature, (downhill * free)[:, :, None])[:, :, 0]
        trial = np.clip(fitted + step * _SPREAD, _LOWEST, _HIGHEST)
        trial_cost = cost(trial)
        better = trial_cost < best
        fitted[better], best[better] = trial[better], trial_cost[better]
        damping *= np.where(better, 0.2, 10)
    surface = Surface(fitted[:, _SURFACE])
    return LeafFit(fitted[:, 0], fitted[:, _CONTENTS], surface, _reflectance(model, fitted))


def _reflectance(model: Prospect, parameters: Floats) -> Floats:
    inner = model(parameters[:, 0], parameters[:, _CONTENTS])[0]
    return Surface(parameters[:, _SURFACE]).over(model.centres_nm, inner)


def _with_slopes(model: Prospect, parameters: Floats) -> tuple[Floats, Floats]:
    """Reflectance, and its (leaves, parameters, bands) change for one spread of each parameter.

    The contents act only through their summed absorption, so one difference serves them all.
    """
    layers, surface = parameters[:, 0], Surface(parameters[:, _SURFACE])
    absorption = parameters[:, _CONTENTS] @ model.absorption
    inner = model.optics(layers, absorption)[0]
    nudge = 0.01 * absorption + 1e-4
    by_absorption = (model.optics(layers, absorption + nudge)[0] - inner) / nudge
    by_layers = (model.optics(layers + 0.01, absorption)[0] - inner) / 0.01
    inside = np.concatenate([by_layers[:, None], by_absorption[:, None] * model.absorption], axis=1)
    whole = surface.over(model.centres_nm, inner)
    nudged = [Surface(surface.values + 1e-4 * e).over(model.centres_nm, inner) for e in np.eye(3)]
    outside = (np.stack(nudged, axis=1) - whole[:, None]) / 1e-4
    slopes = np.concatenate([inside * surface.clear[:, None], outside], axis=1)
    return whole, slopes * _SPREAD[:, None]
