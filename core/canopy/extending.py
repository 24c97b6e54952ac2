"""Leaves beyond those that were sampled: paler, darker or dustier.

People sample healthy leaves, and then map a field to find the pale patches. A model cannot read
past what it was taught, so where physics knows the trait, it carries the leaves further.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .chlorophyll_link import link_of
from .coating import Coating
from .constants import CONSTITUENTS
from .inversion import LeafFit

# The chlorophyll that a set of leaves should reach, and how far it is carried otherwise.
_WANTED_UG_CM2, _FARTHEST_UG_CM2 = (12.0, 68.0), (2.0, 90.0)
# A coating is carried to this many times the heaviest load, or until it hides this much of a leaf.
_HEAVIEST, _MOST_HIDDEN = 2.5, 0.8
# New leaves lie this densely along the trait, beside the sampled ones. Dark and dusty canopies
# differ little, so many such leaves would cost accuracy within the sampled range.
_PALE_DENSITY, _DARK_DENSITY, _COATING_DENSITY = 1.0, 0.05, 0.08
_LEAST_SPAN_UG_CM2 = 20.0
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
    generator = np.random.default_rng(0)
    if coating:
        new = _dustier(rows, target, coating.rate, generator)
    else:
        new = _paler_and_darker(rows, target, fit.contents, generator)
    old = _unchanged(rows, target)
    return Extended._make(map(np.concatenate, zip(old, new, strict=True)))


def _paler_and_darker(
    rows: Integers, target: Floats, contents: Floats, generator: np.random.Generator
) -> Extended:
    """No leaves, unless the trait follows chlorophyll, and over too short a range of it."""
    green = rows[contents[rows, 0] > 5]
    link = link_of(target[green], contents[green]) if len(green) > len(rows) / 2 else None
    if link is None:
        return _unchanged(rows[:0], target)
    # The trait's own range, as chlorophyll. The fitted one is wider, by the fit's error.
    own_ug_cm2 = link.chlorophyll(target)
    low, high = np.sort(own_ug_cm2[rows])[[1, -2]]
    each = len(rows) / max(high - low, _LEAST_SPAN_UG_CM2)
    paler = _spread(_FARTHEST_UG_CM2[0], low, _PALE_DENSITY * each * (low > _WANTED_UG_CM2[0]))
    darker = _spread(high, _FARTHEST_UG_CM2[1], _DARK_DENSITY * each * (high < _WANTED_UG_CM2[1]))
    wanted_ug_cm2 = np.r_[paler, darker]
    count = len(wanted_ug_cm2)
    sources = np.resize(generator.permutation(green[own_ug_cm2[green] > 5]), count)
    # Yellowing leaves keep more of their carotenoids than of their chlorophyll. In a dark leaf,
    # the fitted red and brown pigments are mostly PROSPECT's error, and go with it.
    powers = generator.uniform((1, 0.3, 0.8, 0.8, 0, 0), (1, 1, 2, 2, 0, 0), (count, 6))
    factors = (wanted_ug_cm2 / own_ug_cm2[sources])[:, None] ** powers
    carried = _doubted(target[sources], link.trait(wanted_ug_cm2), generator)
    floor = 0 if target.min() >= 0 else -np.inf
    return Extended(sources, factors, np.ones((count, 1)), np.maximum(carried, floor))


def _dustier(
    rows: Integers, target: Floats, rate: float, generator: np.random.Generator
) -> Extended:
    """No leaves where the heaviest load hides most of one already."""
    spans = max(min(_HEAVIEST, -np.log(1 - _MOST_HIDDEN) / rate) - 1, 0)
    load = target.max() + np.ptp(target) * _spread(0, spans, _COATING_DENSITY * len(rows))
    count = len(load)
    sources = np.resize(generator.permutation(rows), count)
    clear = np.exp(-rate * (load - target[sources]) / np.ptp(target))[:, None]
    factors = np.ones((count, len(CONSTITUENTS)))
    return Extended(sources, factors, clear, _doubted(target.max(), load, generator))


def _spread(low: float, high: float, density: float) -> Floats:
    """Even steps between two values, `density` of them to a unit."""
    count = math.ceil(density * (high - low))
    return low + (high - low) * (np.arange(count) + 0.5) / count


def _unchanged(rows: Integers, target: Floats) -> Extended:
    ones = np.ones((len(rows), len(CONSTITUENTS)))
    return Extended(rows, ones, ones[:, :1], target[rows])


def _doubted(start: Floats | float, end: Floats, generator: np.random.Generator) -> Floats:
    return end + generator.normal(0, _DOUBT * np.abs(end - start))
