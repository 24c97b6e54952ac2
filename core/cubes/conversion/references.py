"""Reflectance from a white and a dark reference: ρ = ρ_white (scene − dark) / (white − dark)."""

from collections.abc import Callable, Iterator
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
from ..opening import read_stored
from ..sampling import is_missing
from ..stored import Stored
from .known import flat_reflectances, is_saturated, spectral_reflectances

_MOST_LINES = 200

_At = Callable[[Window, Integers], Floats]


@dataclass(frozen=True, eq=False)
class _Reference:
    """`mean` is (bands, 1, columns), or (bands, 1, 1) where it holds for the whole scene.

    A frame camera's reference is `by_pixel`, and is read beside the scene. `saturated` is the share
    of each band that is.
    """

    stored: Stored
    mean: Floats
    saturated: Floats
    by_pixel: bool = False

    @property
    def how(self) -> str:
        if self.by_pixel:
            return "pixel by pixel"
        return "column by column" if self.mean.shape[2] > 1 else "as one spectrum"

    @contextmanager
    def open(self) -> Iterator[_At]:
        if self.by_pixel:
            with self.stored.source.open() as read:
                yield lambda window, bands: _scaled(self.stored, read(window, bands), bands)
        elif self.mean.shape[2] > 1:
            yield lambda window, bands: self.mean[bands, :, window.column :][..., : window.width]
        else:
            yield lambda window, bands: self.mean[bands]


@dataclass(frozen=True, eq=False)
class _Referenced:
    cube: Cube
    white: _Reference | None
    dark: _Reference | None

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
        self, read: Read, white: _At | None, dark: _At | None, window: Window, indexes: Integers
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
    """The unconverted `cube`, which was read as `scene`, less the dark and over the white."""
    with blame("white"):
        light = _reference(white, cube, scene, is_white=True) if white else None
    with blame("dark"):
        floor = _reference(dark, cube, scene, is_white=False) if dark else None
    used = {name: each for name, each in (("white", light), ("dark", floor)) if each}
    count = len(cube.bands)
    result = replace(
        cube,
        source=_Referenced(cube, light, floor),
        gain=np.ones(count),
        offset=np.zeros(count),
        nodata=None,
        files=(*cube.files, *(file for each in used.values() for file in each.stored.files)),
        notes=(*cube.notes, *(f"The {n} reference was applied {r.how}." for n, r in used.items())),
    )
    if light is None:
        return result

    signal = np.nan_to_num(light.mean - (floor.mean if floor else 0))
    signal = np.median(signal, axis=(1, 2))
    if np.mean(signal[cube.good] > 0) < 0.5:
        raise LeafcubeError(
            f"{white} is no brighter than the dark reference. Check that they are not swapped.",
            "white",
        )
    if np.mean(light.saturated[cube.good] > 0.05) > 0.5:
        raise LeafcubeError(
            f"{white} is saturated. Take it again with a shorter exposure.", "white"
        )
    result = result.without(light.saturated > 0.05, "in which the white is saturated")
    result = result.without(signal < 0.005 * signal.max(), "in which the white has no light")
    with blame("white_reflectance"):
        own, files = _own_reflectance(white_reflectance, cube)
    result = result.without(~(own > 0), "beyond the white's known reflectance")
    longer, notes = _exposure_ratio(scene, light.stored)
    if floor is None:
        notes.append("No dark reference was given, so the dark signal was taken to be 0.")
    if white_reflectance is None:
        notes.append("The white was taken to reflect 100%. If not, give --white-reflectance.")
    return replace(
        result,
        gain=np.nan_to_num(own) * longer,
        quantity="reflectance",
        files=(*result.files, *files),
        notes=(*result.notes, *notes),
    )


def _reference(path: Path, cube: Cube, scene: Stored, is_white: bool) -> _Reference:
    stored = read_stored(path)
    _check_bands(stored, scene)
    width, height, bands = stored.grid.width, stored.grid.height, np.arange(stored.count)
    rows = np.linspace(0, height - 1, min(height, _MOST_LINES)).astype(int).tolist()
    with stored.source.open() as read:

        def line(row: int) -> tuple[Floats, np.ndarray]:
            values = read(Window(row, 0, 1, width), bands)
            return _scaled(stored, values, bands), values

        brightness = np.array([np.nan_to_num(line(row)[0]).mean(axis=(0, 1)) for row in rows])
        # A white may fill only part of the frame, and a scan may start before it or run past it.
        bright = np.quantile(brightness.max(axis=1), 0.9)
        lit = brightness > 0.3 * bright if is_white else np.ones(brightness.shape, bool)
        same_frame = (height, width) == (cube.grid.height, cube.grid.width) and lit.mean() > 0.98
        by_row = brightness.mean(axis=1)
        level = by_row >= 0.85 * by_row.max() if is_white else lit[:, 0]
        by_column = width == cube.grid.width and lit[level].mean() > 0.98
        if is_white and not by_column:
            lit = brightness > 0.7 * bright
        chosen = np.broadcast_to(level[:, None], lit.shape) if by_column else lit
        total, counts, saturated = np.zeros((3, stored.count, 1, width))
        for row, columns in zip(rows, chosen, strict=True):
            values, raw = line(row)
            known = np.isfinite(values) & columns
            total += np.where(known, values, 0)
            counts += known
            saturated += is_saturated(raw) & columns
    if not counts.any():
        raise LeafcubeError(f"{path} is empty. Check that it is the right reference.")
    share = saturated.sum(axis=(1, 2)) / chosen.sum()
    if not by_column:
        total, counts = (each.sum(axis=2, keepdims=True) for each in (total, counts))
    mean = (total / np.where(counts > 0, counts, np.nan)).astype(np.float32)
    # A line scanner's lines are all alike, and averaging them takes out their noise.
    varies = brightness.std(axis=0).mean() > 0.015 * np.abs(brightness).mean()
    return _Reference(stored, mean, share, by_pixel=bool(same_frame and varies))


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
    gain = stored.gain[bands, None, None]
    offset = stored.offset[bands, None, None]
    # A dark frame's zeros are measurements, whatever its header says of them.
    missing = is_missing(values, stored.labels.nodata or None)
    return np.where(missing, np.nan, values * gain + offset).astype(np.float32)


def _own_reflectance(given: str | None, cube: Cube) -> tuple[Floats, tuple[Path, ...]]:
    flat = flat_reflectances([given or "1"])
    if flat is not None:
        return np.full(len(cube.bands), flat[0]), ()
    path = Path(given or "")
    return spectral_reflectances(path, cube.bands)[1].mean(axis=0), (path,)


def _exposure_ratio(scene: Stored, white: Stored) -> tuple[Floats | float, list[str]]:
    """How much longer the white was exposed."""
    times = scene.labels.exposure, white.labels.exposure
    if times[0] is None or times[1] is None:
        return 1.0, []
    of_scene, of_white = (scene.per_band(each, 1.0, "exposure") for each in times)
    if np.allclose(of_scene, of_white) or not np.all((of_scene > 0) & (of_white > 0)):
        return 1.0, []
    ratio = of_white / of_scene
    return ratio, [
        f"The white's exposure was {np.median(ratio):.3g} times the scene's, and was allowed for."
    ]
