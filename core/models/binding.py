"""A fitted model, wired to the bands of the spectra that it is given."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError
from ..features.steps import Mix
from .model import Fitted

# How far a model's band may lie from the nearest given one: past their ends, and in a gap.
PAST_ENDS_NM, IN_GAP_NM = 20.0, 40.0


@dataclass(frozen=True, eq=False)
class Feed:
    """The `columns` of given spectra that a fit reads and, if it needs other bands, the
    mix that resamples them."""

    columns: Integers
    mix: Mix | None = None

    def __call__(self, spectra: Floats) -> Floats:
        """Pixels in Fortran order stay so, and a run of bands is not copied."""
        first, count = int(self.columns[0]), len(self.columns)
        is_run = np.array_equal(self.columns, np.arange(first, first + count))
        taken = spectra.T[first : first + count] if is_run else spectra.T[self.columns]
        return (self.mix(taken) if self.mix else taken).T

    def among(self, columns: Integers) -> "Feed":
        """The same, for spectra that hold only these ascending columns."""
        return Feed(np.searchsorted(columns, self.columns), self.mix)


def same_bands(wanted: Bands, given: Bands) -> Integers:
    """Each wanted band's place among the given ones, or -1.

    Tables seldom record widths, so centres decide, unless the given band is far sharper.
    """
    found = Bands(given.centres_nm).find(wanted)
    return np.where(given.widths_nm[found] > 0.35 * wanted.widths_nm, found, -1)


def feed_for(wanted: Bands, given: Bands) -> Feed:
    """How to get the `wanted` bands from the ascending `given` ones."""
    found = same_bands(wanted, given)
    if found.min() >= 0:
        return Feed(found)
    # A line across a water-vapour gap says nothing of its inside, so the nearer side stands in.
    after = np.clip(np.searchsorted(given.centres_nm, wanted.centres_nm), 1, len(given) - 1)
    sides_nm = given.centres_nm[[after - 1, after]]
    away_nm = np.abs(sides_nm - wanted.centres_nm)
    nearer_nm = np.where(away_nm[0] <= away_nm[1], *sides_nm)
    in_wide_gap = (given.distance_nm(wanted.centres_nm) > 0) & (away_nm.max(axis=0) > IN_GAP_NM)
    weights = given.weights(
        Bands(np.where(in_wide_gap, nearer_nm, wanted.centres_nm), wanted.widths_nm)
    )
    # A Gaussian's far tails would only make the map read more bands.
    weights[weights < 1e-3 * weights.max(axis=0)] = 0
    columns = np.flatnonzero(weights.any(axis=1))
    weights = weights[columns] / weights.sum(axis=0)
    return Feed(columns, Mix(weights.T.astype(np.float32, order="C")))


def check_reach(fitted: Fitted, given: Bands, name: str) -> tuple[str, ...]:
    """Refuse spectra that lack what a model without spectra needs, or say what stands in."""
    wanted_nm = np.concatenate([fit.bands.centres_nm[fit.value_bands] for fit in fitted.fits])
    away_nm = given.distance_nm(wanted_nm)
    in_gap = (wanted_nm > given.centres_nm.min()) & (wanted_nm < given.centres_nm.max())
    # A few bands far apart are all gap, though they lie in one run.
    nearest_nm = np.abs(wanted_nm[:, None] - given.centres_nm).min(axis=1)
    away_nm = np.where(in_gap & (nearest_nm > IN_GAP_NM), nearest_nm, away_nm)
    excess = away_nm / np.where(in_gap, IN_GAP_NM, PAST_ENDS_NM)
    farthest_nm = wanted_nm[np.argmax(excess)]
    if excess.max() > 1:
        raise LeafcubeError(
            f"{name} has good bands from {given}, but this model needs {farthest_nm:.0f} nm, "
            f"{away_nm[np.argmax(excess)]:.0f} nm from the nearest. It has no training spectra to "
            "be fitted again. Use a model that has them, or a starter model.",
            "model",
        )
    if away_nm.max() > 1:
        return (f"{name} has no good band at {farthest_nm:.0f} nm, so the nearest stands in.",)
    return ()
