"""Dead and striped columns of a pushbroom scanner, found and repaired.

Each detector element draws one line down the swath. In a map-projected scene that line slants, and
keeps its distance from the swath's left edge, so columns here are counted from that edge.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Flags, Floats, Integers
from ..blocks import plan_windows, stream
from ..cube import Cube, Read, Source
from ..grid import Window
from ..sampling import holds_data

_ROWS = (16, 256)  # the fewest and the most that are compared
_WIDEST_SWATH = 400
_WIDEST_SCENE = 5000
_LEAST_STRIPE = 0.01


@dataclass(frozen=True, eq=False)
class _Repaired:
    """Row r's swath starts at `lefts[r]`. `factors` and `dead` are (bands, columns of the swath).

    `guides` are, for each dead element, the nearest band in which its column is alive.
    """

    source: Source
    width: int
    lefts: Integers
    factors: Floats
    dead: Flags
    guides: Integers

    @property
    def chunk(self) -> tuple[int, int]:
        return self.source.chunk[0], self.width

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self.source.open() as read:
            yield partial(self._read, read)

    def _read(self, read: Read, window: Window, indexes: Integers) -> np.ndarray:
        extra = np.setdiff1d(self.guides[indexes][self.dead[indexes]], indexes)
        bands = np.concatenate([indexes, extra])
        values = read(window._replace(column=0, width=self.width), bands).copy()
        lefts = self.lefts[window.row : window.row + window.height, None]

        band, track = np.nonzero(self.factors[bands] != 1)
        at, which = self._elements(band, lefts + track)
        _store(values, at, values[at] * self.factors[bands[band], track][which])

        band, track = np.nonzero(self.dead[indexes])
        at, which = self._elements(band, lefts + track)
        places = np.zeros(len(self.dead), int)
        places[bands] = np.arange(len(bands))
        guide = places[self.guides[indexes[band], track]][which]
        around = np.clip(at[2][:, None] + np.array([-2, -1, 1, 2]), 0, self.width - 1)
        own, guiding = (values[b[:, None], at[1][:, None], around] for b in (at[0], guide))
        alive = (own > 0) & (guiding > 0)
        # The pixel's own value in the guiding band, by its neighbours' ratio of the two bands.
        above, below = (np.sum(each, 1, float, where=alive) for each in (own, guiding))
        _store(values, at, values[guide, at[1], at[2]] * above / np.maximum(below, 1e-30))
        return values[: len(indexes), :, window.column : window.column + window.width]

    def _elements(self, band: Integers, columns: Integers) -> tuple[tuple[Integers, ...], Integers]:
        """(band, row, column) of those (rows, elements) in the image, and the element of each."""
        row, which = np.nonzero((columns >= 0) & (columns < self.width))
        return (band[which], row, columns[row, which]), which


def _store(values: np.ndarray, at: tuple[Integers, ...], new: Floats) -> None:
    if values.dtype.kind != "f":
        new = np.clip(np.rint(new), np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
    values[at] = new


def repair_columns(cube: Cube, second_detector: Flags) -> Cube:
    """The cube with its faulty columns repaired, where it shows one swath along its rows."""
    found = _find_swath(cube)
    if found is None:
        return cube.noting(
            "Columns were not repaired: the scene is too short, or is not one whole swath."
        )
    lefts, rows, span = found
    usable = cube.usable
    swath = np.empty((len(usable), len(rows), span), np.float32)
    with cube.source.open() as read:
        for i, row in enumerate(rows.tolist()):
            swath[:, i] = read(Window(row, int(lefts[row]), 1, span), usable)[:, 0]
    np.nan_to_num(swath, copy=False, posinf=0, neginf=0)

    dead, factors = np.zeros((len(cube.bands), span), bool), np.ones((len(cube.bands), span))
    dead[usable], factors[usable] = _faults(swath, second_detector[usable])
    if not dead.any() and np.all(factors == 1):
        return cube
    guides = np.zeros(dead.shape, int)
    for band, track in zip(*np.nonzero(dead), strict=True):
        alive = usable[~dead[usable, track]]
        apart_nm = np.abs(cube.bands.centres_nm[alive] - cube.bands.centres_nm[band])
        guides[band, track] = alive[np.argmin(apart_nm)]
    note = (
        f"Repaired {dead.sum():,} dead and {np.count_nonzero(factors != 1):,} striped columns, "
        "counted band by band."
    )
    source = _Repaired(cube.source, cube.grid.width, lefts, factors, dead, guides)
    return replace(cube, source=source).noting(note)


def _find_swath(cube: Cube) -> tuple[Integers, Integers, int] | None:
    """Each row's left edge, some rows that cross the whole swath, and its width."""
    height, width = cube.grid.height, cube.grid.width
    if width > _WIDEST_SCENE:
        return None
    seen = np.zeros((height, width), bool)

    def mark(window: Window, stored: np.ndarray) -> None:
        rows = seen[window.row : window.row + window.height]
        rows[:, window.column : window.column + window.width] = holds_data(stored, cube.nodata)

    some = cube.usable[np.linspace(0, len(cube.usable) - 1, 4).astype(int)]
    list(stream(cube, some, mark, plan_windows(cube)))
    first = seen.argmax(axis=1)
    spans = np.where(seen.any(axis=1), width - seen[:, ::-1].argmax(axis=1) - first, 0)
    usual = np.quantile(spans[spans > 0], 0.75) if spans.any() else 0
    whole = np.flatnonzero(np.abs(spans - usual) <= 3)
    if len(whole) < _ROWS[0] or not 8 <= usual <= _WIDEST_SWATH:
        return None
    # The rows at a slanted swath's ends are cut short, so their edge is carried on from the rest.
    lefts = np.rint(np.polyval(np.polyfit(whole, first[whole], 1), np.arange(height))).astype(int)
    lefts[whole] = first[whole]
    rows = whole[np.linspace(0, len(whole) - 1, min(len(whole), _ROWS[1])).astype(int)]
    return lefts, rows, int(spans[rows].min())


def _faults(swath: Floats, second_detector: Flags) -> tuple[Flags, Floats]:
    """Which (bands, columns) of (bands, rows, columns) are dead, and factors for the striped.

    A stripe over many bands must stand out from the ground's own variety. One in a band or two is
    found far more finely, because the bands on either side show the same ground.
    """
    lit = np.mean(swath > 0, axis=1)
    dead = (lit < 0.2) & (np.median(lit, axis=1, keepdims=True) > 0.8)
    dead &= ~dead.all(axis=0)
    logs = np.log(
        np.maximum(swath, 1e-3 * swath.max(axis=(1, 2), keepdims=True) + 1e-30), out=swath
    )
    for band in np.flatnonzero(dead.any(axis=1)).tolist():
        alive = np.flatnonzero(~dead[band])
        for column in np.flatnonzero(dead[band]):
            logs[band, :, column] = logs[band, :, alive[np.abs(alive - column).argmin()]]

    # Resampling smears a stripe over two columns, so each is compared with the next but one.
    steps = logs[..., 2:] - logs[..., :-2]
    broad = np.array([_ridges(each) for each in steps])
    # The two detectors do not share faults, so a line that both of them see is on the ground.
    detectors = [each for each in (second_detector, ~second_detector) if each.any()]
    ground = np.all([np.mean(broad[each] != 0, axis=0) > 0.4 for each in detectors], axis=0)
    broad[:, ground] = 0
    steps -= (broad[:, 2:] - broad[:, :-2])[:, None]
    narrow = np.zeros_like(broad)
    for band in range(len(swath) if len(swath) > 4 else 0):
        start = int(np.clip(band - 2, 0, len(swath) - 5))
        a, b, c, d = (steps[each] for each in range(start, start + 5) if each != band)
        lower = np.maximum(np.minimum(a, b), np.minimum(c, d))
        upper = np.minimum(np.maximum(a, b), np.maximum(c, d))
        narrow[band] = _ridges(steps[band] - (lower + upper) / 2)  # less the four bands' median
    return dead, np.where(dead | ground, 1, np.exp(-(broad + narrow)))


def _ridges(steps: Floats) -> Floats:
    """How far each column stands above or below both sides, from (rows, columns - 2) steps.

    It is 0 where that is slight or could be chance, and at a field's edge, which has one step.
    """
    low, middle, high = np.sort(steps, axis=0)[np.arange(1, 4) * len(steps) // 4]
    # A median's standard error is 0.93 interquartile ranges over the root of the count.
    chance = 4 * 0.93 * np.maximum(high - low, np.median(high - low)) / np.sqrt(len(steps))
    sure = np.where(np.abs(middle) > np.maximum(chance, _LEAST_STRIPE), middle, 0)
    over_left, over_right = np.concatenate([-sure[:2], sure]), np.concatenate([-sure, sure[-2:]])
    alike = np.abs(over_left - over_right) < 0.5 * np.abs(over_left + over_right)
    ridges = np.where(alike, (over_left + over_right) / 2, 0)
    # The outer columns have one side, which counts only if it is no ridge itself.
    ridges[:2] *= ridges[2:4] == 0
    ridges[-2:] *= ridges[-4:-2] == 0
    return ridges
