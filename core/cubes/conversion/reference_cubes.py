"""A white or a dark reference cube, brought to the shape in which it applies to a scene."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Flags, Floats, Integers
from ...errors import LeafcubeError
from ..grid import Window
from ..opening import read_stored
from ..sampling import is_missing
from ..stored import Stored
from .counts import is_saturated

_MOST_LINES = 200

At = Callable[[Window, Integers], Floats]
"""Gives a reference's values for a window of the scene, to broadcast to (bands, rows, columns)."""


@dataclass(frozen=True, eq=False)
class Reference:
    """`mean` is (bands, 1, columns), or (bands, 1, 1) where it holds for the whole scene.

    A frame camera's reference is `by_pixel`, and is read beside the scene. `saturated` is the share
    of each band that is.
    """

    stored: Stored
    mean: Floats
    saturated: Floats
    by_pixel: bool

    @property
    def how(self) -> str:
        if self.by_pixel:
            return "pixel by pixel"
        return "column by column" if self.mean.shape[2] > 1 else "as one spectrum"

    @contextmanager
    def open(self) -> Iterator[At]:
        if self.by_pixel:
            with self.stored.source.open() as read:
                yield lambda window, bands: _scaled(self.stored, read(window, bands), bands)
        elif self.mean.shape[2] > 1:
            yield lambda window, bands: self.mean[bands, :, window.column :][..., : window.width]
        else:
            yield lambda window, bands: self.mean[bands]


def read_reference(path: Path, scene: Stored, is_white: bool) -> Reference:
    """The reference at `path`, from two passes over some of its lines."""
    stored = read_stored(path)
    _check_bands(stored, scene)
    brightness = np.array([np.nan_to_num(each).mean(axis=(0, 1)) for each, _ in _lines(stored)])
    as_wide, as_high = (
        stored.grid.width == scene.grid.width,
        stored.grid.height == scene.grid.height,
    )
    chosen, by_column, fills_frame = np.ones(brightness.shape, bool), as_wide, True
    if is_white:
        chosen, by_column, fills_frame = _find_panel(brightness, as_wide)

    total, counts, saturated = np.zeros((3, stored.count, 1, stored.grid.width))
    for (values, raw), columns in zip(_lines(stored), chosen, strict=True):
        known = np.isfinite(values) & columns
        total += np.where(known, values, 0)
        counts += known
        saturated += is_saturated(raw) & columns
    if not counts.any():
        raise LeafcubeError(f"{path} is empty. Check that it is the right reference.")
    if not by_column:
        total, counts = (each.sum(axis=2, keepdims=True) for each in (total, counts))
    mean = (total / np.where(counts > 0, counts, np.nan)).astype(np.float32)
    # A line scanner's lines are all alike, and averaging them takes out their noise.
    varies = brightness.std(axis=0).mean() > 0.015 * np.abs(brightness).mean()
    by_pixel = bool(as_wide and as_high and fills_frame and varies)
    return Reference(stored, mean, saturated.sum(axis=(1, 2)) / chosen.sum(), by_pixel)


def _find_panel(brightness: Floats, as_wide: bool) -> tuple[Flags, bool, bool]:
    """Which of (lines, columns) show the white, whether it spans the scene's, and all the frame.

    A white may fill only part of the frame, and a scan may start before it or run past it.
    """
    bright = np.quantile(brightness.max(axis=1), 0.9)
    lit, by_line = brightness > 0.3 * bright, brightness.mean(axis=1)
    on_panel = by_line >= 0.85 * by_line.max()
    if as_wide and lit[on_panel].mean() > 0.98:
        return np.broadcast_to(on_panel[:, None], lit.shape), True, bool(lit.mean() > 0.98)
    return brightness > 0.7 * bright, False, False


def _lines(stored: Stored) -> Iterator[tuple[Floats, np.ndarray]]:
    """Evenly spaced lines as (bands, 1, columns): scaled, and as they are stored."""
    height, bands = stored.grid.height, np.arange(stored.count)
    with stored.source.open() as read:
        for row in np.linspace(0, height - 1, min(height, _MOST_LINES)).astype(int).tolist():
            values = read(Window(row, 0, 1, stored.grid.width), bands)
            yield _scaled(stored, values, bands), values


def _check_bands(reference: Stored, scene: Stored) -> None:
    own, wanted = reference.labels.centres, scene.labels.centres
    if reference.count != scene.count:
        problem = f"has {reference.count} bands, but {scene.path.name} has {scene.count}"
    elif own is None or wanted is None or own.shape != wanted.shape:
        return
    else:
        problem = f"has other wavelengths than {scene.path.name}"
        if any(np.allclose(own * unit, wanted, rtol=0.002, atol=0) for unit in (1, 1e3, 1e-3)):
            return
    raise LeafcubeError(
        f"{reference.path} {problem}. Give a reference from the same camera and binning."
    )


def _scaled(stored: Stored, values: np.ndarray, bands: Integers) -> Floats:
    scaled = values * stored.gain[bands, None, None] + stored.offset[bands, None, None]
    # A dark frame's zeros are measurements, whatever its header says of them.
    missing = is_missing(values, stored.labels.nodata or None)
    return np.where(missing, np.nan, scaled).astype(np.float32)
