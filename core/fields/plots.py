"""A cube's spectra at plots: the pixels whose centres lie in each, where they are vegetation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..bands import Bands
from ..canopy.texture import LEAST_PIXELS, TEXTURE_COLUMN, describe_textures, glimpse_of
from ..cubes import overlay
from ..cubes.blocks import plan_windows, stream, to_pixels
from ..cubes.cube import Cube
from ..cubes.grid import Window
from ..cubes.shared_bands import shared_bands
from ..cubes.vector_files import Features, read_features
from ..cubes.vectors import Shapes, place_shapes
from ..cubes.vegetation import VegetationTest, vegetation_test
from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from ..spectra.cells import is_number, listing
from ..spectra.samples import Samples
from .naming import feature_names, free_name, naming_attribute

_MAX_BUFFER_M = 100_000
_LEAST_IMAGED = 0.5


class Piece(NamedTuple):
    """Part of a plot: (pixels, bands) of its vegetation, out of `seen` pixels with data.

    `inside` counts those without data too.
    """

    plot: int
    cube: int
    pixels: Floats
    seen: int
    inside: int


@dataclass(frozen=True, eq=False)
class Plots:
    """Plots on cubes. `ids` are distinct, and in the order of the layer's features.

    `bands` are the good ones that all cubes share. `indexes` and `shapes` have, for each cube,
    where these bands are in its file and where the plots are on its grid.
    """

    cubes: tuple[Cube, ...]
    features: Features
    ids: tuple[str, ...]
    bands: Bands
    indexes: tuple[Integers, ...]
    shapes: tuple[Shapes, ...]
    is_vegetation: VegetationTest

    def pieces(self, progress: Progress = SILENT) -> Iterator[Piece]:
        """Every plot's pixels, a block at a time. A plot may come in many pieces, or in none."""
        for number in range(len(self.cubes)):
            share = progress.part(number / len(self.cubes), (number + 1) / len(self.cubes))
            yield from self._pieces_of(number, share)

    def samples(self, progress: Progress = SILENT) -> Samples:
        """The mean spectrum of each plot that has vegetation, with its attributes."""
        sums = np.zeros((len(self.ids), len(self.bands)))
        green = np.zeros(len(self.ids), np.int64)
        seen_in, inside = np.zeros((2, len(self.cubes), len(self.ids)), np.int64)
        glimpses: dict[int, Floats] = {}
        for piece in self.pieces(progress):
            if len(piece.pixels) >= max(LEAST_PIXELS, green[piece.plot]):
                glimpses[piece.plot] = glimpse_of(piece.pixels)
            sums[piece.plot] += piece.pixels.sum(axis=0, dtype=np.float64)
            green[piece.plot] += len(piece.pixels)
            seen_in[piece.cube, piece.plot] += piece.seen
            inside[piece.cube, piece.plot] += piece.inside
        kept, seen = np.flatnonzero(green), seen_in.sum(axis=0)
        if not len(kept):
            reason = "no data at any plot. Check that the plots lie on the imaged strip"
            if seen.any():
                reason = "no vegetation at any plot. For sparse plots, lower --min-ndvi"
            raise LeafcubeError(f"{self.features.path.name}: the cubes show {reason}.", "at")
        on_grids = [_share_on_grid(shapes) for shapes in self.shapes]
        imaged = np.minimum((seen_in / np.maximum(inside, 1) * on_grids).sum(axis=0), 1)
        columns = self._attributes(kept)
        for name, values in (
            ("pixels", green),
            ("vegetated_share", green / np.maximum(seen, 1)),
            ("imaged_share", imaged),
        ):
            columns[free_name(name, columns)] = tuple(map(str, np.round(values[kept], 4)))
        means = sums / np.maximum(green, 1)[:, None]
        if textures := describe_textures(self.bands, means, glimpses):
            cells = tuple(textures.get(plot, "") for plot in kept.tolist())
            columns[free_name(TEXTURE_COLUMN, columns)] = cells
        return Samples(
            tuple(self.ids[index] for index in kept),
            self.bands,
            means[kept],
            columns,
            level="canopy",
            files=(*(file for cube in self.cubes for file in cube.files), *self.features.files),
            notes=self._notes(green, seen, imaged),
        )

    def _notes(self, green: Integers, seen: Integers, imaged: Floats) -> tuple[str, ...]:
        notes = [note for shapes in self.shapes for note in shapes.notes]
        if naming_attribute(self.features) is None:
            notes.append("No attribute names the plots, so their ids count them in file order.")
        shrunk = np.all([shapely.is_empty(shapes.geometries) for shapes in self.shapes], axis=0)
        for left_out, why in (
            (shrunk, "with no outline, or none left inside the buffer"),
            (~shrunk & (seen == 0), "off the cubes, or without data there"),
            ((seen > 0) & (green == 0), "without vegetation"),
        ):
            if names := [self.ids[index] for index in np.flatnonzero(left_out)]:
                notes.append(f"Left out {len(names)} of the plots, {why}: {listing(names, 20)}.")
        partial = (green > 0) & (np.round(imaged, 4) < _LEAST_IMAGED)
        if names := [self.ids[index] for index in np.flatnonzero(partial)]:
            notes.append(
                f"The cubes show under half of {len(names)} of the plots, whose spectra are of "
                f"that part alone: {listing(names, 20)}."
            )
        return tuple(dict.fromkeys(notes))

    def _attributes(self, kept: Integers) -> dict[str, tuple[str, ...]]:
        """The attributes, under names that a table of spectra cannot take for its own."""
        columns: dict[str, tuple[str, ...]] = {}
        for name in self.features.attributes:
            text = self.features.text(name)
            if not (name.lower() == "id" and text == self.ids):
                heading = f"attribute {name}" if is_number(name) else name
                columns[free_name(heading, ["id", *columns])] = tuple(text[i] for i in kept)
        return columns

    def _pieces_of(self, number: int, progress: Progress) -> Iterator[Piece]:
        cube, indexes, shapes = self.cubes[number], self.indexes[number], self.shapes[number]
        present = np.flatnonzero(shapes.on_grid)
        outlines = overlay.outlines_of(overlay.at_least_a_pixel(shapes.in_pixels[present]))
        windows = [
            overlay.window_around(overlay.bounding_boxes(outlines.polygons[near], block))
            for block in plan_windows(cube)
            if len(near := outlines.near(block))
        ]
        windows = [window for window in windows if window.height and window.width]

        def gather(window: Window, stored: np.ndarray) -> list[Piece]:
            runs, pieces = outlines.runs(window), []
            pixels, valid = to_pixels(cube, indexes, stored)
            green = valid & self.is_vegetation(pixels)
            plots, firsts = np.unique(runs.shapes, return_index=True)
            for plot, own in zip(
                plots, np.split(np.arange(len(runs.shapes)), firsts[1:]), strict=False
            ):
                flat, _ = overlay.count_up(runs.starts[own], runs.lengths[own])
                vegetation, seen = pixels[flat[green[flat]]], int(valid[flat].sum())
                pieces.append(Piece(int(present[plot]), number, vegetation, seen, len(flat)))
            return pieces

        for done, pieces in enumerate(stream(cube, indexes, gather, windows), 1):
            yield from pieces
            progress("Reading the plots", done / len(windows))


def _share_on_grid(shapes: Shapes) -> Floats:
    """The share of each shape's area that is on its grid; 1 for a point or a line."""
    plots, grid = shapes.in_pixels, shapes.grid
    whole = shapely.area(plots)
    on_grid = shapely.area(shapely.clip_by_rect(plots, 0, 0, grid.width, grid.height))
    return np.divide(on_grid, whole, out=np.ones(len(plots)), where=whole > 0)


def find_plots(
    cubes: Sequence[Cube], at: Path, buffer_m: float | None, min_ndvi: float | None
) -> Plots:
    """Lay the points or polygons in `at` on reflectance cubes, grown by `buffer_m`."""
    bands, indexes = shared_bands(cubes)
    features = read_features(at)
    shapes = [place_shapes(features, cube.grid) for cube in cubes]
    if buffer_m:
        if not abs(buffer_m) <= _MAX_BUFFER_M:
            raise LeafcubeError(f"A buffer of {buffer_m:g} m is not a plot's size.", "buffer")
        shapes = [each.buffered(buffer_m) for each in shapes]
        if buffer_m < 0 and all(shapely.is_empty(each.geometries).all() for each in shapes):
            raise LeafcubeError(
                f"A buffer of {buffer_m:g} m leaves nothing of any plot. Give a smaller one; "
                "points need a positive one.",
                "buffer",
            )
    if not any(each.on_grid.any() for each in shapes):
        raise shapes[0].off_grid_error(cubes[0].path.name)
    test = vegetation_test(bands, min_ndvi)
    return Plots(
        tuple(cubes), features, feature_names(features), bands, indexes, tuple(shapes), test
    )


def plot_spectra(
    cubes: Sequence[Cube],
    at: Path,
    buffer_m: float | None = None,
    min_ndvi: float | None = None,
    progress: Progress = SILENT,
) -> Samples:
    """The mean of each plot's vegetated pixels, pooled over all the cubes that show it."""
    return find_plots(cubes, at, buffer_m, min_ndvi).samples(progress)
