"""The map engine: streams a cube through painters, and writes a map for each."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..cubes.blocks import plan_windows, stream, to_pixels, weighted_sums
from ..cubes.cube import Cube
from ..cubes.grid import Grid, Window
from ..cubes.writer import Layer, Write, write_raster
from ..learners.predictors.linear import Linear
from ..progress import SILENT, Progress
from ..version import VERSION
from .saved import DATE_TAG
from .status import BAND_NAMES, Status, status_labels
from .summary import MapSummary
from .tally import Tally

# Values in a tile: few enough to stay in the processor's cache from step to step, and enough that
# threads seldom wait for Python's lock.
TILE_VALUES = 1_300_000


class Painter(Protocol):
    """What turns pixels into a map. Several threads call it at once."""

    @property
    def trait(self) -> str: ...

    @property
    def units(self) -> str: ...

    @property
    def tags(self) -> dict[str, str]:
        """Provenance, for the GeoTIFF's tags."""

    @property
    def linear(self) -> Linear | None:
        """All that it does, where that is one weight a band: stored values then need no scaling."""

    def __call__(self, window: Window, pixels: Floats, wanted: Flags) -> Floats:
        """Value, uncertainty and status, as (3, pixels), for the window's (pixels, bands).

        It starts from `blank`, and leaves the pixels that are not `wanted` as they are.
        """


class Area(Protocol):
    """The part of a cube to map: its bounds, and which pixels of any window are inside."""

    @property
    def window(self) -> Window: ...

    def __call__(self, window: Window) -> Flags: ...


@dataclass(frozen=True, eq=False)
class Pass:
    """One read of a cube's bands at `indexes`, with a painter for each map to write."""

    cube: Cube
    indexes: Integers
    painters: dict[Path, Painter]
    area: Area | None = None
    value_only: bool = False


def blank(pixels: int) -> Floats:
    """The (3, pixels) of a map without data."""
    bands = np.full((len(BAND_NAMES), pixels), np.nan, np.float32)
    bands[2] = Status.NO_DATA
    return bands


def write_maps(
    job: Pass, progress: Progress = SILENT, check: Callable[[MapSummary], None] | None = None
) -> tuple[MapSummary, ...]:
    """Write the maps on the cube's own grid. If `check` raises for any, none is written."""
    cube, grid = job.cube, job.cube.grid
    bounds = job.area.window if job.area else Window(0, 0, grid.height, grid.width)
    windows = plan_windows(cube, bounds)
    tallies = [Tally(sum(each.height * each.width for each in windows)) for _ in job.painters]
    layers = 1 if job.value_only else len(BAND_NAMES)

    def paint(window: Window, stored: np.ndarray) -> tuple[Window, list[Floats]]:
        painted = _paint_block(job, window, stored)
        for tally, bands in zip(tallies, painted, strict=True):
            tally.add(bands)
        return window, painted

    with ExitStack() as files:
        writers = [
            files.enter_context(_map_file(path, cube, painter, layers))
            for path, painter in job.painters.items()
        ]
        blocks = files.enter_context(closing(stream(cube, job.indexes, paint, windows)))
        for done, (window, painted) in enumerate(blocks, 1):
            for write, bands in zip(writers, painted, strict=True):
                write(window, bands[:layers])
                for margin in _margins(window, bounds, grid):
                    shape = (layers, margin.height, margin.width)
                    write(margin, np.broadcast_to(blank(1)[:layers, :, None], shape))
            progress("Mapping", done / len(windows))
        summaries = tuple(
            tally.summary(path, cube.path, painter.trait, painter.units, painter.tags)
            for tally, (path, painter) in zip(tallies, job.painters.items(), strict=True)
        )
        for summary in summaries:
            if check:
                check(summary)
    return summaries


def paint_arrays(job: Pass, progress: Progress = SILENT) -> list[Floats]:
    """Each painter's whole map as (3, rows, columns), in memory and not on disk."""
    grid, windows = job.cube.grid, plan_windows(job.cube)
    maps: list[Floats] = [np.empty((3, grid.height, grid.width), np.float32) for _ in job.painters]
    blocks = stream(job.cube, job.indexes, partial(_paint_block, job), windows)
    for done, ((row, column, height, width), painted) in enumerate(
        zip(windows, blocks, strict=True), 1
    ):
        for whole, bands in zip(maps, painted, strict=True):
            whole[:, row : row + height, column : column + width] = bands
        progress("Mapping", done / len(windows))
    return maps


def _paint_block(job: Pass, window: Window, stored: np.ndarray) -> list[Floats]:
    """Each painter's (3, rows, columns) for a block, a tile at a time."""
    shape = (window.height, window.width)
    painted: list[Floats] = [np.empty((3, *shape), np.float32) for _ in job.painters]
    inside = job.area(window).reshape(shape) if job.area else None
    first, *others = job.painters.values()
    if (linear := first.linear) and inside is None and not others:
        bands = blank(window.height * window.width)
        bands[0] = (
            weighted_sums(job.cube, job.indexes, stored, linear.coefficients) + linear.intercept
        )
        bands[2] = np.where(np.isnan(bands[0]), Status.NO_DATA, Status.MAPPED)
        return [bands.reshape(3, *shape)]
    for rows, columns in _tiles(shape, max(1024, TILE_VALUES // max(128, len(job.indexes)))):
        part = stored[:, rows, columns]
        pixels, wanted = to_pixels(job.cube, job.indexes, part)
        if inside is not None:
            wanted &= inside[rows, columns].ravel()
        tile = Window(window.row + rows.start, window.column + columns.start, *part.shape[1:])
        for bands, painter in zip(painted, job.painters.values(), strict=True):
            bands[:, rows, columns] = painter(tile, pixels, wanted).reshape(3, *part.shape[1:])
    return painted


def _tiles(shape: tuple[int, int], pixels: int) -> Iterator[tuple[slice, slice]]:
    height, width = max(1, pixels // shape[1]), -(-shape[1] // -(-shape[1] // pixels))
    for row in range(0, shape[0], height):
        for column in range(0, shape[1], width):
            yield slice(row, row + height), slice(column, column + width)


def _map_file(
    path: Path, cube: Cube, painter: Painter, layers: int
) -> AbstractContextManager[Write]:
    """The writer of a map's first `layers` bands."""
    value, uncertainty, status = BAND_NAMES
    labels = status_labels(painter.tags)
    bands = [
        Layer(value, painter.units),
        Layer(uncertainty, painter.units, {"meaning": "half-width of a 90% interval"}),
        Layer(status, "", {str(int(code)): label for code, label in labels.items()}),
    ]
    tags = {
        "trait": painter.trait,
        "units": painter.units,
        "cube": cube.path.name,
        "software": f"Leafcube {VERSION}",
    }
    if cube.acquired:
        tags[DATE_TAG] = cube.acquired.isoformat()
    return write_raster(path, cube.grid, bands[:layers], tags | painter.tags)


def _margins(window: Window, bounds: Window, grid: Grid) -> Iterator[Window]:
    """The parts of the grid outside `bounds` that fall to this window to mark as without data."""
    bottom, right = bounds.row + bounds.height, bounds.column + bounds.width
    margins = []
    if window.column == bounds.column:
        margins.append(Window(window.row, 0, window.height, bounds.column))
        if window.row == bounds.row:
            margins.append(Window(0, 0, bounds.row, grid.width))
    if window.column + window.width == right:
        margins.append(Window(window.row, right, window.height, grid.width - right))
        if window.row + window.height == bottom:
            margins.append(Window(bottom, 0, grid.height - bottom, grid.width))
    return (margin for margin in margins if margin.height and margin.width)
