"""The wavelength axis along a chain of steps, and the linear operators on it.

Each operator is an (outputs, inputs) matrix that never reaches across a gap in the bands.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError

MAX_MATRIX = 6000**2


@dataclass(frozen=True, eq=False)
class Axis:
    """Ascending bands, and for each the number of the gapless stretch that it lies in."""

    bands: Bands
    stretch: Integers

    @classmethod
    def of(cls, bands: Bands) -> "Axis":
        lengths = [run.stop - run.start for run in bands.runs()]
        return cls(bands, np.repeat(np.arange(len(lengths)), lengths))

    def __len__(self) -> int:
        return len(self.bands)

    def runs(self) -> list[Integers]:
        """The bands of each stretch."""
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.stretch)) + 1)

    def cut(self, kept: Flags) -> "Axis":
        """The kept bands. Dropped ones leave a gap."""
        return Axis(self.bands.take(kept), (self.stretch + np.cumsum(~kept))[kept])

    def blank(self, outputs: int) -> Floats:
        """A matrix of zeros for an operator."""
        if outputs * len(self) > MAX_MATRIX:
            raise LeafcubeError(
                f"{len(self)} bands are too many for these features. Start them with bin(1)+."
            )
        return np.zeros((outputs, len(self)), np.float32)


def central_difference(axis: Axis) -> Floats:
    """(R[i+1] - R[i-1]) / (nm[i+1] - nm[i-1]); one-sided at a stretch's ends, 0 for a lone band."""
    matrix = axis.blank(len(axis))
    for run in axis.runs():
        before, after = np.maximum(run - 1, run[0]), np.minimum(run + 1, run[-1])
        span_nm = axis.bands.centres_nm[after] - axis.bands.centres_nm[before]
        slope = np.divide(1, span_nm, out=np.zeros(len(run)), where=span_nm > 0)
        matrix[run, after] += slope
        matrix[run, before] -= slope
    return matrix


def grunwald_letnikov(axis: Axis, order: float) -> Floats:
    """The sum over k of w[k] R(nm - k h) / h^order, with w[0] = 1, w[k] = w[k-1] (k-1-order) / k.

    The sum goes back to the start of the band's stretch. h is the step from the band before; on
    uneven bands, R is read off straight lines between them.
    """
    matrix = axis.blank(len(axis))
    for run in axis.runs():
        centres_nm = axis.bands.centres_nm[run]
        block = matrix[run[0] : run[-1] + 1, run[0] : run[-1] + 1]
        steps_nm = np.diff(centres_nm) if len(run) > 1 else axis.bands.widths_nm[run]
        # Overlapping detectors bring bands a hair apart, whose difference is only noise.
        steps_nm = np.maximum(steps_nm, max(np.mean(steps_nm) / 8, 0.01))
        terms = np.arange(1, 8 * len(run) + 1)
        weights = np.cumprod(np.r_[1, (terms - 1 - order) / terms])
        if np.ptp(steps_nm) <= 1e-6 * steps_nm[0]:
            padded = np.r_[weights[len(run) - 1 :: -1], np.zeros(len(run) - 1)]
            windows = np.lib.stride_tricks.sliding_window_view(
                padded / steps_nm[0] ** order, len(run)
            )
            block[:] = windows[::-1]
            continue
        for band, step_nm in enumerate(np.r_[steps_nm[0], steps_nm]):
            count = int((centres_nm[band] - centres_nm[0]) / step_nm + 1e-6) + 1
            at_nm = centres_nm[band] - step_nm * np.arange(count)
            block[band] = sampled(centres_nm, at_nm, weights[:count] / step_nm**order)
    return matrix


def sampled(centres_nm: Floats, at_nm: Floats, weights: Floats) -> Floats:
    """The bands' weights in a weighted sum of the spectrum at `at_nm`, read off straight lines."""
    count = len(centres_nm)
    place = np.interp(at_nm, centres_nm, np.arange(count)).round(9)
    below = place.astype(int)
    above = weights * (place - below)
    sums = np.bincount(np.r_[below, below + 1], np.r_[weights - above, above], count + 1)
    return sums[:count].astype(float)


def savitzky_golay(axis: Axis, window: int, degree: int) -> Floats:
    """Each band's value on the least-squares polynomial through the `window` bands around it."""
    matrix = axis.blank(len(axis))
    for run in axis.runs():
        size = min(window, len(run))
        around = np.clip(run - size // 2, run[0], run[-1] + 1 - size)[:, None] + np.arange(size)
        offsets = axis.bands.centres_nm[around] - axis.bands.centres_nm[run, None]
        offsets /= np.maximum(np.abs(offsets).max(axis=1, keepdims=True), 1e-9)
        powers = offsets[:, :, None] ** np.arange(min(degree + 1, size))
        matrix[run[:, None], around] = np.linalg.pinv(powers)[:, 0]
    return matrix


def bin_numbers(axis: Axis, width_nm: float) -> Integers:
    """The bin of each band, with each stretch cut into equal bins of about `width_nm`."""
    numbers = np.arange(len(axis))
    for run in axis.runs():
        from_start_nm = axis.bands.centres_nm[run] - axis.bands.centres_nm[run[0]]
        step_nm = from_start_nm[-1] / max(len(run) - 1, 1)
        span_nm = max(from_start_nm[-1] + step_nm, 1e-9)
        bins = max(round(span_nm / width_nm), 1)
        place = ((from_start_nm + step_nm / 2) * bins / span_nm).astype(int)
        numbers[run] = run[0] + np.unique(place, return_inverse=True)[1]
    return np.unique(numbers, return_inverse=True)[1]


def bin_means(axis: Axis, numbers: Integers) -> tuple[Floats, Axis]:
    """The matrix that averages the bands of each bin, and the bins' own axis."""
    sizes = np.bincount(numbers)
    first, last = np.cumsum(sizes) - sizes, np.cumsum(sizes) - 1
    matrix = axis.blank(len(sizes))
    matrix[numbers, np.arange(len(axis))] = 1 / sizes[numbers]
    centres_nm = axis.bands.centres_nm
    widths_nm = centres_nm[last] - centres_nm[first] + axis.bands.widths_nm[first]
    bands = Bands(np.bincount(numbers, centres_nm) / sizes, widths_nm)
    return matrix, Axis(bands, axis.stretch[first])
