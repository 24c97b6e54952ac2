"""A cube's pixels as samples, against a reference raster."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats, Integers
from ..cubes.blocks import plan_windows, stream, to_pixels
from ..cubes.cube import Cube
from ..cubes.grid import Window
from ..cubes.projection import pixel_matrix, reproject
from ..cubes.shared_bands import shared_bands
from ..cubes.warping import Warped
from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from ..spectra.samples import Samples

MAX_PIXELS = 2000
BLOCKS = 25

# Steps of the R2 sequence. The pixels where (column, row) · steps has the smallest fraction
# are spread evenly over any shape, however the cube is cut into windows.
_STEPS = (0.7548776662466927, 0.5698402909980532)

# Darker pixels, such as deep water, hold little but the errors of the atmospheric correction,
# which a linear model would learn in order to fit them.
_DARKEST = 0.02

# What is kept about a pixel, before its spectrum.
_RANK, _CUBE, _ROW, _COLUMN, _REFERENCE, _SPECTRUM = range(6)


def pixel_samples(
    cubes: Sequence[Cube], reference: Path, progress: Progress = SILENT, most: int = MAX_PIXELS
) -> Samples:
    """Up to `most` pixels, spread evenly over where the cubes and `reference` both have data.

    The column "reference" is the raster's mean over the pixel. "block" numbers squares of ground:
    neighbouring pixels are nearly copies, so validation must hold out whole blocks.
    """
    bands, indexes = shared_bands(cubes)
    kept: Floats = np.empty((0, _SPECTRUM + len(bands)))
    for number, cube in enumerate(cubes):
        share = progress.part(number / len(cubes), (number + 1) / len(cubes))
        kept = _sample(cube, number, indexes[number], reference, kept, most, share)
    if not len(kept):
        raise LeafcubeError(
            f"{reference.name} has no values where {cubes[0].path.name} has data. Check that they "
            "show the same place, and that both have the right CRS."
        )
    kept = kept[np.lexsort(kept[:, [_COLUMN, _ROW, _CUBE]].T)]
    places = kept[:, [_CUBE, _ROW, _COLUMN]].astype(int)
    prefixes = [f"{number + 1}-" if len(cubes) > 1 else "" for number in range(len(cubes))]
    blocks = _blocks(_positions(cubes, places))
    note = (
        f"Took {len(kept):,} pixels against {reference.name}, in {blocks.max()} spatial blocks "
        '(the column "block").'
    )
    return Samples(
        tuple(f"{prefixes[cube]}r{row}c{column}" for cube, row, column in places),
        bands,
        kept[:, _SPECTRUM:],
        {
            "reference": tuple(f"{value:.8g}" for value in kept[:, _REFERENCE]),
            "block": tuple(map(str, blocks)),
        },
        level="canopy",
        files=(*(file for cube in cubes for file in cube.files), reference),
        notes=(note,),
    )


def _sample(
    cube: Cube,
    number: int,
    indexes: Integers,
    reference: Path,
    kept: Floats,
    most: int,
    progress: Progress,
) -> Floats:
    """`kept` and this cube's pixels together, cut to the `most` of lowest rank."""
    raster, windows = Warped(reference, cube.grid, average=True), plan_windows(cube)
    wanted: dict[Window, Floats] = {}

    def worth_reading() -> Iterator[Window]:
        for done, window in enumerate(windows):
            progress("Sampling pixels", done / len(windows))
            rows, columns = np.indices(window[2:]).reshape(2, -1) + np.reshape(window[:2], (2, 1))
            ranks = (columns * _STEPS[0] + rows * _STEPS[1] + 0.5 + number * 0.618) % 1
            low = ranks < (kept[-1, _RANK] if len(kept) == most else 1)
            values = raster(window) if low.any() else np.full(len(ranks), np.nan)
            if (low := low & np.isfinite(values)).any():
                facts = [ranks, np.full(len(ranks), number), rows, columns, values]
                wanted[window] = np.column_stack(facts)[low]
                yield window

    def take(window: Window, stored: np.ndarray) -> Floats:
        facts = wanted.pop(window)
        rows, columns = (facts[:, [_ROW, _COLUMN]].astype(int) - window[:2]).T
        pixels, valid = to_pixels(cube, indexes, stored[:, rows, columns][:, None])
        valid[valid] = pixels[valid].mean(axis=1) >= _DARKEST
        best = np.flatnonzero(valid)[np.argsort(facts[valid, _RANK])[:most]]
        return np.hstack([facts[best], pixels[best]])

    for found in stream(cube, indexes, take, worth_reading()):
        kept = np.vstack([kept, found])
        kept = kept[np.argsort(kept[:, _RANK], kind="stable")[:most]]
    return kept


def _positions(cubes: Sequence[Cube], places: Integers) -> Floats:
    """(samples, 2) in the first cube's CRS, so that flight lines share their blocks."""
    positions = np.empty((len(places), 2))
    for number, cube in enumerate(cubes):
        own, matrix = places[:, 0] == number, pixel_matrix(cube.grid)
        points = (places[own][:, [2, 1]] + 0.5) @ matrix[:, :2].T + matrix[:, 2]
        if cube.grid.crs and cubes[0].grid.crs:
            points = reproject(points, cube.grid.crs, cubes[0].grid.crs)
        positions[own] = np.nan_to_num(points)
    return positions


def _blocks(positions: Floats) -> Integers:
    """Numbers from 1 of the largest squares of which at least `BLOCKS` hold samples."""
    offsets = positions - positions.min(axis=0)
    side = 1.001 * offsets.max() or 1.0
    needed = min(BLOCKS, len(np.unique(offsets, axis=0)))
    across = 1
    while True:
        squares, blocks = np.unique(offsets // (side / across), axis=0, return_inverse=True)
        if len(squares) >= needed:
            return blocks.ravel() + 1
        across += 1 + across // 8
