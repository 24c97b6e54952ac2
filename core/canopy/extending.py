"""Leaves beyond those that were sampled: paler, darker or dustier.

People sample healthy leaves, and then map a field to find the pale patches. A model cannot read
past what it was taught, so where physics knows the trait, it carries the leaves further.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .coating import Coating
from .constants import CONSTITUENTS
from .inversion import LeafFit

# The chlorophyll that a set of leaves should reach, and how far it is carried otherwise.
_WANTED_UG_CM2, _FARTHEST_UG_CM2 = (12.0, 75.0), (2.0, 100.0)
# The trait's correlation with chlorophyll must be above this by two standard errors.
_LEAST_CORRELATION = 0.55
# Crowded chloroplasts shade each other, so what a leaf holds rises faster than what it absorbs.
_POWER = 1.1
# A coating is carried to this many times the heaviest load, or until it hides this much of a leaf.
_HEAVIEST, _MOST_HIDDEN = 2.5, 0.8
# New leaves lie this thinly along the trait, beside the sampled ones, and never outnumber them.
_PIGMENT_DENSITY, _COATING_DENSITY = 0.3, 0.08
# The error of a new leaf's trait, as a share of how far it was carried.
_DOUBT = 0.08


class Extended(NamedTuple):
    """Each leaf is the sample at `rows`, with its (leaves, constituents) contents times `factors`,
    under a further coating that leaves a (leaves, 1) share `clear`."""

    rows: Integers
    factors: Floats
    clear: Floats
    target: Floats


def extended(fit: LeafFit, rows: Integers, target: Floats, coating: Coating | None) -> Extended:
    """The samples at `rows` as they are, and then any new leaves."""
    random = np.random.default_rng(0)
    if coating:
        new = _dustier(rows, target, coating.rate, random)
    else:
        new = _paler_and_darker(rows, target, fit.contents, random)
    old = _unchanged(rows, target)
    return Extended._make(map(np.concatenate, zip(old, new, strict=True)))


def _paler_and_darker(
    rows: Integers, target: Floats, contents: Floats, random: np.random.Generator
) -> Extended:
    """No leaves, unless the trait follows chlorophyll, and over too short a range of it."""
    green = rows[(contents[rows, 0] > 5) & (target[rows] > 0)]
    power = _power(target[green], contents[green]) if len(green) > len(rows) / 2 else 0.0
    if not power:
        return _unchanged(rows[:0], target)
    # The trait's own range, as chlorophyll. The fitted one is wider, by the fit's error.
    middle, middle_ug_cm2 = np.median(target[green]), np.median(contents[green, 0])
    ends = np.maximum(np.sort(target[rows])[[1, -2]], 0)
    low, high = middle_ug_cm2 * (ends / middle) ** (1 / power)
    below = (low - _FARTHEST_UG_CM2[0]) * (low > _WANTED_UG_CM2[0])
    above = (_FARTHEST_UG_CM2[1] - high) * (high < _WANTED_UG_CM2[1])
    count = math.ceil(len(rows) * min(_PIGMENT_DENSITY * (below + above) / (high - low + 1), 1))
    places = (np.arange(count) + 0.5) / count * (below + above)
    sources = np.resize(random.permutation(green), count)
    factors = np.ones((count, len(CONSTITUENTS)))
    wanted = np.where(places < below, low, high) - below + places
    carried = middle * (wanted / middle_ug_cm2) ** power
    factors[:, 0] = (carried / target[sources]) ** (1 / power)
    # Yellowing leaves keep more of their carotenoids than of their chlorophyll.
    factors[:, 1] = factors[:, 0] ** random.uniform(0.3, 1, count)
    carried = _doubted(target[sources], carried, random)
    return Extended(sources, factors, np.ones((count, 1)), np.maximum(carried, 0))


def _dustier(rows: Integers, target: Floats, rate: float, random: np.random.Generator) -> Extended:
    """No leaves where the heaviest load hides most of one already."""
    beyond = max(min(_HEAVIEST, -np.log(1 - _MOST_HIDDEN) / rate) - 1, 0)
    count = math.ceil(len(rows) * _COATING_DENSITY * beyond)
    sources = np.resize(random.permutation(rows), count)
    load = target.max() + np.ptp(target) * beyond * (np.arange(count) + 0.5) / count
    clear = np.exp(-rate * (load - target[sources]) / np.ptp(target))[:, None]
    factors = np.ones((count, len(CONSTITUENTS)))
    return Extended(sources, factors, clear, _doubted(target.max(), load, random))


def _unchanged(rows: Integers, target: Floats) -> Extended:
    ones = np.ones((len(rows), len(CONSTITUENTS)))
    return Extended(rows, ones, ones[:, :1], target[rows])


def _power(target: Floats, contents: Floats) -> float:
    """The power of chlorophyll that gives the trait; 0 where water or dry matter might as well.

    Errors in both put it between the slopes of the two regressions. Within those it is as near as
    may be to that of chlorophyll itself, which holds in any units.
    """
    trait, logs = np.log(target), np.log(contents[:, [0, 4, 5]].T)
    with np.errstate(invalid="ignore", divide="ignore"):
        own, *others = np.nan_to_num(np.corrcoef(trait, logs)[0, 1:]).clip(0, 0.9999)
    error = 2 / np.sqrt(max(len(trait) - 3, 1))
    if own < max(others) or np.arctanh(own) - error < np.arctanh(_LEAST_CORRELATION):
        return 0.0
    slope, slack = trait.std() / logs[0].std(), error * np.sqrt(1 - own**2) / own
    return float(np.clip(_POWER, slope * own * (1 - slack), slope / own * (1 + slack)))


def _doubted(start: Floats | float, end: Floats, random: np.random.Generator) -> Floats:
    return end + random.normal(0, _DOUBT * np.abs(end - start))
