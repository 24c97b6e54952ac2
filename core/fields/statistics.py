"""A map's statistics inside polygons. Each pixel counts by the share of it that is inside."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats
from ..progress import SILENT, Progress
from .coverage import Patch, cut_up
from .maps import Map

PERCENTILES = {"median": 0.5, "p10": 0.1, "p25": 0.25, "p75": 0.75, "p90": 0.9}
FIGURES = ("mean", "median", "std", "min", "p10", "p25", "p75", "p90", "max", "uncertainty")

# Past this many pixels in a polygon, percentiles come from a random sample of them.
MAX_KEPT_PIXELS = 1_000_000

_SHARES = np.array(list(PERCENTILES.values()))


@dataclass(frozen=True, eq=False)
class Statistics:
    """For each polygon: its area and its mapped area, both in pixels, and the `FIGURES`.

    The figures are NaN where nothing is mapped. `unlike` is the area that got no value for being
    unlike the training data.
    """

    pixels: Floats
    mapped: Floats
    unlike: Floats
    figures: dict[str, Floats]

    @property
    def mapped_share(self) -> Floats:
        return self.share(self.mapped)

    def share(self, areas: Floats) -> Floats:
        """Areas in pixels as shares of their polygons."""
        return np.minimum(areas / np.where(self.pixels > 0, self.pixels, 1), 1)


def measure(source: Map, polygons: np.ndarray, progress: Progress = SILENT) -> Statistics:
    """The statistics of polygons given in the map's pixels. They may overlap."""
    pixels = shapely.area(polygons)
    found = {name: np.full(len(polygons), np.nan) for name in ("mapped", "unlike", *FIGURES)}
    for done, (index, patches) in enumerate(cut_up(source, polygons)):
        for name, value in _figures(patches).items():
            found[name][index] = value
        if done % 64 == 0 or pixels[index] > 1e5:
            progress("Summarising", done / len(polygons))
    mapped, unlike = (np.nan_to_num(found.pop(name)) for name in ("mapped", "unlike"))
    return Statistics(pixels, mapped, unlike, found)


def percentiles(values: Floats, weights: Floats, shares: Floats) -> Floats:
    """Weighted percentiles, which for equal weights are numpy's.

    The values are laid in order along a line, each as long as its weight. A percentile is the mean
    under a ruler as long as the largest weight, slid that share of the way along.
    """
    order = np.argsort(values)
    values, weights = values[order], weights[order]
    line, area = np.zeros((2, len(values) + 1))
    np.cumsum(weights, out=line[1:])
    np.cumsum(weights * (values - values[0]), out=area[1:])
    ruler = weights.max()
    starts = shares * (line[-1] - ruler)
    under = np.interp(starts + ruler, line, area) - np.interp(starts, line, area)
    return np.clip(values[0] + under / ruler, values[0], values[-1])


def _figures(patches: Iterable[Patch]) -> dict[str, float]:
    mapped = unlike = mean = squares = widths = with_width = 0.0
    low, high, sample = np.inf, -np.inf, _Sample()
    for patch in patches:
        inside = (patch.cover > 0) & np.isfinite(patch.values)
        if patch.is_unlike is not None:
            unlike += patch.cover[patch.is_unlike & ~inside].sum()
        values, weights = patch.values[inside].astype(float), patch.cover[inside]
        if not len(values):
            continue
        # The patch's mean and squared deviations, pooled with those so far.
        weight = weights.sum()
        own_mean = float(weights @ values / weight)
        squares += float(weights @ (values - own_mean) ** 2)
        squares += (own_mean - mean) ** 2 * mapped * weight / (mapped + weight)
        mapped += weight
        mean += (own_mean - mean) * weight / mapped
        low, high = min(low, values.min()), max(high, values.max())
        sample.add(values, weights)
        if patch.uncertainty is not None:
            own = patch.uncertainty[inside]
            known = np.isfinite(own)
            widths += float(weights[known] @ own[known])
            with_width += weights[known].sum()
    if not mapped:
        return {"unlike": unlike}
    return dict(zip(PERCENTILES, percentiles(*sample.arrays(), _SHARES), strict=True)) | {
        "mapped": mapped,
        "unlike": unlike,
        "mean": mean,
        "std": (squares / mapped) ** 0.5,
        "min": low,
        "max": high,
        "uncertainty": widths / with_width if with_width else np.nan,
    }


class _Sample:
    """All the values and weights that are added, or a random share of them once they are many."""

    def __init__(self) -> None:
        self._parts: list[tuple[Floats, Floats]] = []
        self._share, self._draws = 1.0, 0

    def add(self, values: Floats, weights: Floats) -> None:
        self._parts.append(self._thinned(values, weights, self._share))
        while sum(len(kept) for kept, _ in self._parts) > MAX_KEPT_PIXELS:
            self._parts = [self._thinned(*part, 0.5) for part in self._parts]
            self._share /= 2

    def arrays(self) -> tuple[Floats, Floats]:
        values, weights = map(np.concatenate, zip(*self._parts, strict=True))
        return values, weights

    def _thinned(self, values: Floats, weights: Floats, share: float) -> tuple[Floats, Floats]:
        if share == 1:
            return values, weights
        self._draws += 1
        keep = np.random.default_rng(self._draws).random(len(values), np.float32) < share
        return values[keep], weights[keep]
