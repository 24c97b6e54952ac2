"""Measured leaves, made ready for the lift: checked, and given a transmittance."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..bands import Bands
from ..training.data import TrainingSet
from .checks import NotLeavesError, check_leaves
from .chlorophyll_link import is_bulk
from .coating import coating_of
from .constants import Constants, constants_at
from .extending import extended
from .inversion import fit_leaves
from .prospect import Prospect

# Canopies are simulated on this grid: fine where the pigments and the red edge are.
GRID = Bands(np.r_[np.arange(404.0, 800, 4), np.arange(800.0, 2450, 8)])
_FITTED = Bands(np.r_[np.arange(440.0, 800, 5), np.arange(800.0, 2401, 20)])
# How far real leaves lie from their fit around the red edge, on average.
_USUAL_DEPARTURE = 0.006


@dataclass(frozen=True, eq=False)
class Leaves:
    """The training set's `rows` that are leaves, with (leaves, bands) optics at `constants.bands`.

    Those after the first `sampled` are made from them, with a `target` beyond their range.

    Reflectance is as measured, and transmittance is PROSPECT's. `mottling` is how each changes when
    the leaves of a plant differ around these: for half of them with 50% more pigment, and half with
    50% less. `clear` is the (leaves, 1) share of light that gets past dust, wax or hair, and
    `trait_coats` says that the trait itself is that coating. `trait_is_bulk` says that it goes with
    water or dry matter more than with chlorophyll. `doubt`, from 0 to 1, is how far the leaves
    depart from PROSPECT, and so how far its transmittance may be out.
    """

    rows: Integers
    sampled: int
    target: Floats
    constants: Constants
    reflectance: Floats
    transmittance: Floats
    mottling: tuple[Floats, Floats]
    clear: Floats
    trait_coats: bool
    trait_is_bulk: bool
    doubt: float


def leaves_of(data: TrainingSet, wanted: Bands) -> Leaves:
    """The leaves, at the part of the grid that the `wanted` bands see."""
    fitted = _measured_part(_FITTED, data.bands)
    if len(fitted) < 12:
        raise NotLeavesError(
            f"The training spectra ({data.bands}) show too little of a leaf between 440 and "
            "2400 nm to be lifted to canopy level. Train on canopy spectra, with --level canopy.",
            "model",
        )
    measured: Floats = data.reflectance @ data.bands.weights(fitted)
    coating = coating_of(fitted, measured, data.target)
    measured, clear = (coating.washed, coating.clear) if coating else (measured, 1.0)
    fit = fit_leaves(Prospect(constants_at(fitted)), measured)
    rows = np.flatnonzero(check_leaves(fitted, measured, fit))

    grid = _measured_part(GRID, data.bands)
    grid = grid.take(wanted.distance_nm(grid.centres_nm) <= 40 + wanted.widths_nm.max())
    constants = constants_at(grid)
    model, carried = Prospect(constants), extended(fit, rows, data.target, coating)
    layers, own = fit.layers[carried.rows], fit.contents[carried.rows]
    contents, clear = own * carried.factors, (clear * fit.surface.clear)[carried.rows]
    even, misfit = model(layers, contents), measured - fit.reflectance
    reflectance = data.reflectance[carried.rows] @ data.bands.weights(grid)
    new = slice(len(rows), None)
    reflectance[new] += clear[new] * (even[0][new] - model(layers[new], own[new])[0])
    # What PROSPECT misses, such as fluorescence, fades with the chlorophyll.
    faded = np.maximum(1 - carried.factors[new, :1], 0)
    reflectance[new] -= faded * (misfit[carried.rows[new]] @ fitted.weights(grid))
    if coating:
        mineral = np.interp(grid.centres_nm, fitted.centres_nm, coating.own.clip(0.02, 0.8))
        reflectance += (1 - carried.clear) * (mineral - reflectance)
        clear *= carried.clear
    paler, darker = (model(layers, contents * (share, share, 1, 1, 1, 1)) for share in (0.5, 1.5))
    reflected, transmitted = (clear * ((paler[i] + darker[i]) / 2 - even[i]) for i in range(2))
    departure = misfit[rows].mean(axis=0)[fitted.between((640, 800))]
    return Leaves(
        carried.rows,
        len(rows),
        carried.target,
        constants,
        np.clip(reflectance, 0.002, 0.9).astype(np.float32),
        (clear * even[1]).astype(np.float32),
        (reflected.astype(np.float32), transmitted.astype(np.float32)),
        np.minimum(clear, 1).astype(np.float32),
        coating is not None,
        coating is None and is_bulk(data.target[rows], fit.contents[rows]),
        min(float(departure.std()) / _USUAL_DEPARTURE, 1) if len(departure) else 1.0,
    )


def _measured_part(grid: Bands, measured: Bands) -> Bands:
    """The grid where the leaves were measured, and no sharper than they were."""
    part = grid.take(measured.distance_nm(grid.centres_nm) <= 4)
    widths_nm = np.interp(part.centres_nm, measured.centres_nm, measured.widths_nm)
    return Bands(part.centres_nm, np.maximum(part.widths_nm, widths_nm))
