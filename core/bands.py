"""A sensor's bands, and matching spectra from one set of bands to another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Flags, Floats, Integers

MAX_BANDS = 20_000
# Wavelengths this near are one, rounded in two ways.
SAME_NM = 0.011

# Where water vapour absorbs so much that sunlit reflectance is noise.
WATER_VAPOUR_NM = ((1340.0, 1460.0), (1790.0, 1970.0), (2450.0, np.inf))

_SIGMAS_PER_FWHM = 1 / np.sqrt(8 * np.log(2))


@dataclass(frozen=True, eq=False)
class Bands:
    """Band centres, in any order, and their full widths at half maximum where those are known."""

    centres_nm: Floats
    fwhm_nm: Floats | None = None

    def __post_init__(self) -> None:
        for values in (self.centres_nm, self.fwhm_nm):
            if values is None:
                continue
            if values.shape != (len(self),) or not np.all(np.isfinite(values) & (values > 0)):
                raise ValueError("band centres and widths must be equal lists of positive numbers")

    def __len__(self) -> int:
        return len(self.centres_nm)

    def __str__(self) -> str:
        return f"{self.centres_nm.min():.0f} to {self.centres_nm.max():.0f} nm"

    @cached_property
    def widths_nm(self) -> Floats:
        """The FWHM, or the spacing of the bands where there is none."""
        return self._spacing_nm if self.fwhm_nm is None else self.fwhm_nm

    @cached_property
    def _spacing_nm(self) -> Floats:
        """The usual step between each band and those around it, so that a gap widens no band."""
        if len(self) < 2:
            return np.full(len(self), 10.0)
        # Overlapping detectors are listed one after the other, so steps in the given order are
        # each detector's own. Only a list that keeps turning back has to be sorted first.
        rising = np.diff(self.centres_nm) > 0
        shuffled = np.count_nonzero(rising[1:] != rising[:-1]) > max(1, len(self) // 8)
        order = np.argsort(self.centres_nm) if shuffled else np.arange(len(self))
        steps = np.pad(np.abs(np.diff(self.centres_nm[order])), 3, mode="reflect")
        around = np.sort(np.lib.stride_tricks.sliding_window_view(steps, 6), axis=1)
        spacing = np.empty(len(self))
        spacing[order] = np.maximum(around[:, 2], 0.01)
        return spacing

    def take(self, which: Integers | Flags | slice) -> "Bands":
        """Some of the bands. They keep their widths, whichever neighbours are dropped."""
        return Bands(self.centres_nm[which], self.widths_nm[which])

    def between(self, *spans_nm: tuple[float, float]) -> Flags:
        """Which bands lie in any of the (low, high) spans, ends included."""
        inside = np.zeros(len(self), bool)
        for low, high in spans_nm:
            inside |= (self.centres_nm >= low) & (self.centres_nm <= high)
        return inside

    def describe(self, which: Flags) -> str:
        """Some of the bands in words, as "12 bands (1340–1460, 1800 nm)"."""
        edges = np.flatnonzero(np.diff(which, prepend=False, append=False)).reshape(-1, 2)
        ends_nm = (np.sort(self.centres_nm[first:end])[[0, -1]] for first, end in edges[:6])
        spans = ["–".join(dict.fromkeys(f"{nm:.0f}" for nm in ends)) for ends in ends_nm]
        count, listed = int(which.sum()), ", ".join(spans + ["…"] * (len(edges) > 6))
        return f"{count:,} band{'s' * (count != 1)} ({listed} nm)"

    def runs(self) -> list[slice]:
        """The stretches without a gap, for bands in ascending order."""
        reach = np.maximum(1.5 * self.widths_nm, 1.8 * self._spacing_nm)
        breaks = np.flatnonzero(np.diff(self.centres_nm) > np.maximum(reach[:-1], reach[1:])) + 1
        edges = [0, *breaks.tolist(), len(self)]
        return [slice(edges[i], edges[i + 1]) for i in range(len(edges) - 1)]

    def distance_nm(self, centres_nm: Floats) -> Floats:
        """How far each wavelength lies outside these bands' gapless stretches; 0 inside."""
        ordered = self.take(np.argsort(self.centres_nm))
        ends = np.array([ordered.centres_nm[run][[0, -1]] for run in ordered.runs()])
        outside = np.maximum(ends[:, :1] - centres_nm, centres_nm - ends[:, 1:])
        return np.maximum(outside.min(axis=0), 0)

    def find(self, wanted: "Bands") -> Integers:
        """For each wanted band, the index of the same band among these, or -1."""
        order = np.argsort(self.centres_nm, kind="stable")
        place = np.searchsorted(self.centres_nm[order], wanted.centres_nm - SAME_NM)
        nearest = order[np.minimum(place, len(self) - 1)]
        same = np.abs(self.centres_nm[nearest] - wanted.centres_nm) <= SAME_NM
        if self.fwhm_nm is not None and wanted.fwhm_nm is not None:
            same &= np.abs(self.fwhm_nm[nearest] / wanted.fwhm_nm - 1) < 0.1
        return np.where(same, nearest, -1)

    def covers(self, wanted: "Bands") -> Flags:
        """Which wanted bands have nearly all of their response inside these bands' stretches."""
        reach = 0.5 * np.maximum(wanted.widths_nm - self._widths_at(wanted), 0)
        low, high = (self.distance_nm(wanted.centres_nm + side * reach) for side in (-1, 1))
        inside = self.distance_nm(wanted.centres_nm) <= SAME_NM
        return inside & (np.maximum(low, high) <= SAME_NM)

    def weights(self, wanted: "Bands") -> Floats:
        """The (bands, wanted) matrix that takes spectra at these bands to the wanted ones.

        A wanted band is a Gaussian over the spectrum, drawn as straight lines between these
        bands. These bands have blurred the spectrum already, so the Gaussian holds only the width
        that they lack: a band that is no wider than they are is an interpolation. Past the ends,
        the nearest band stands in.
        """
        order = np.argsort(self.centres_nm, kind="stable")
        lacking = np.sqrt(np.maximum(wanted.widths_nm**2 - self._widths_at(wanted) ** 2, 0))
        if np.array_equal(self.centres_nm, wanted.centres_nm) and self.fwhm_nm is None:
            lacking = np.zeros(len(wanted))
        sigmas = np.linspace(-4, 4, 257)
        response = np.exp(-0.5 * sigmas**2)
        response /= response.sum()
        at_nm = wanted.centres_nm[:, None] + _SIGMAS_PER_FWHM * lacking[:, None] * sigmas
        place = np.interp(at_nm, self.centres_nm[order], np.arange(len(self)))
        below = place.astype(int)
        above = np.minimum(below + 1, len(self) - 1)
        matrix = np.zeros((len(self), len(wanted)))
        column = np.arange(len(wanted))[:, None]
        np.add.at(matrix, (order[below], column), response * (1 - (place - below)))
        np.add.at(matrix, (order[above], column), response * (place - below))
        return matrix

    def _widths_at(self, wanted: "Bands") -> Floats:
        order = np.argsort(self.centres_nm, kind="stable")
        return np.interp(wanted.centres_nm, self.centres_nm[order], self.widths_nm[order])
