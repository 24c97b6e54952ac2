"""Reflectance from a white and a dark reference: ρ = ρ_white (scene − dark) / (white − dark)."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ...arrays import Floats, Integers
from ...errors import LeafcubeError, blame
from ..blocks import to_pixels
from ..cube import Cube, Read
from ..grid import Window
from ..stored import Stored
from .counts import check_dark_signal, without_saturated_pixels
from .known import flat_reflectances, spectral_reflectances
from .reference_cubes import At, Reference, read_reference

# A band of the white is of no use where more than this share of it is saturated.
_MOST_SATURATED = 0.05


@dataclass(frozen=True, eq=False)
class _Referenced:
    cube: Cube
    white: Reference | None
    dark: Reference | None

    @property
    def chunk(self) -> tuple[int, int]:
        return self.cube.source.chunk

    @contextmanager
    def open(self) -> Iterator[Read]:
        with ExitStack() as stack:
            white, dark = (
                stack.enter_context(each.open()) if each else None
                for each in (self.white, self.dark)
            )
            yield partial(self._read, stack.enter_context(self.cube.source.open()), white, dark)

    def _read(
        self, read: Read, white: At | None, dark: At | None, window: Window, indexes: Integers
    ) -> np.ndarray:
        pixels, valid = to_pixels(self.cube, indexes, read(window, indexes))
        pixels[~valid] = np.nan
        values = pixels.T.reshape(len(indexes), window.height, window.width)
        floor = dark(window, indexes) if dark else np.float32(0)
        values -= floor
        if white:
            light = white(window, indexes) - floor
            values /= np.where(light > 0, light, np.nan)
        return values


def against_references(
    cube: Cube, scene: Stored, white: Path | None, dark: Path | None, white_reflectance: str | None
) -> Cube:
    """The unconverted `cube`, which was read as `scene`, less the dark and over any white."""
    with blame("white"):
        light = read_reference(white, scene, is_white=True) if white else None
    with blame("dark"):
        floor = read_reference(dark, scene, is_white=False) if dark else None
    for name, each in (("white", light), ("dark", floor)):
        if each:
            cube = replace(cube, files=(*cube.files, *each.stored.files))
            cube = cube.noting(f"The {name} reference was applied {each.how}.")
    gain: Floats = np.ones(len(cube.bands))
    if light:
        cube = _within_white(cube, light, floor)
        with blame("white_reflectance"):
            cube, gain = _own_reflectance(white_reflectance, cube)
        cube, longer = _exposure_ratio(cube, scene, light.stored)
        cube, gain = replace(cube, quantity="reflectance"), gain * longer
    cube = without_saturated_pixels(cube)
    source = _Referenced(cube, light, floor)
    return replace(cube, source=source, gain=gain, offset=np.zeros(len(gain)), nodata=None)


def _within_white(cube: Cube, light: Reference, floor: Reference | None) -> Cube:
    """The cube without the bands that the white cannot measure."""
    signal = np.median(np.nan_to_num(light.mean - (floor.mean if floor else 0)), axis=(1, 2))
    saturated, path = light.saturated > _MOST_SATURATED, light.stored.path
    if np.mean(signal[cube.good] > 0) < 0.5:
        raise LeafcubeError(
            f"{path} is no brighter than the dark reference. Check that they are not swapped.",
            "white",
        )
    if np.mean(saturated[cube.good]) > 0.5:
        raise LeafcubeError(f"{path} is saturated. Take it again with a shorter exposure.", "white")
    cube = cube.without(saturated, "in which the white is saturated")
    cube = cube.without(signal < 0.005 * signal.max(), "in which the white has no light")
    if floor:
        return cube
    check_dark_signal(cube, signal, "Give --dark with a cube taken with the cap on.")
    return cube.noting("No dark reference was given, so the dark signal was taken to be 0.")


def _own_reflectance(given: str | None, cube: Cube) -> tuple[Cube, Floats]:
    """The cube on the bands where the white's reflectance is known, and that reflectance."""
    if not given:
        note = "The white was taken to reflect 100%. If not, give --white-reflectance."
        return cube.noting(note), np.ones(len(cube.bands))
    if (flat := flat_reflectances([given])) is not None:
        return cube, np.full(len(cube.bands), flat[0])
    own = spectral_reflectances(Path(given), cube.bands)[1].mean(axis=0)
    cube = cube.without(~(own > 0), "beyond the white's known reflectance")
    return replace(cube, files=(*cube.files, Path(given))), np.nan_to_num(own)


def _exposure_ratio(cube: Cube, scene: Stored, white: Stored) -> tuple[Cube, Floats | float]:
    """How much longer the white was exposed, and the cube with a note on that."""
    times = scene.labels.exposure, white.labels.exposure
    if times[0] is None or times[1] is None:
        return cube, 1.0
    of_scene, of_white = (scene.per_band(each, 1.0, "exposure") for each in times)
    if np.allclose(of_scene, of_white) or not np.all((of_scene > 0) & (of_white > 0)):
        return cube, 1.0
    ratio = of_white / of_scene
    return cube.noting(
        f"The white's exposure was {np.median(ratio):.3g} times the scene's, and was allowed for."
    ), ratio
