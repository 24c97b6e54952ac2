"""From what a file declares, what its values show and what the user says, to a Cube."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats
from ..errors import LeafcubeError
from . import radiometry, screening
from .cube import Cube, Quantity
from .overrides import Overrides
from .sampling import Survey, affordable_patches, is_missing, survey
from .sensors import (
    HYPERION_BANDS,
    HYPERION_CALIBRATED,
    hyperion_gain,
    hyperion_good,
    hyperion_numbers,
)
from .stored import Stored
from .wavelengths import declares_wavelengths, find_bands

_SAMPLE_PIXELS = 400


def settle(stored: Stored, overrides: Overrides) -> Cube:
    """The cube, with a note for everything that was assumed."""
    _check(overrides)
    labels, given = stored.labels, overrides.wavelengths
    declared_nodata = labels.nodata if overrides.nodata is None else overrides.nodata
    found = None
    if given is None and stored.count == HYPERION_BANDS and not declares_wavelengths(labels):
        found = _survey(stored, declared_nodata)
        given = "hyperion" if _has_hyperion_gaps(found) else None
    bands, good, notes = find_bands(stored, given)
    gain = per_band(stored, labels.gain, 1.0, "gain")
    offset = per_band(stored, labels.offset, 0.0, "offset")
    cube = Cube(
        path=stored.path,
        format=stored.format,
        grid=stored.grid,
        bands=bands,
        good=good,
        gain=gain,
        offset=offset,
        nodata=declared_nodata,
        source=stored.source,
        quantity=labels.quantity or "reflectance",
        sun_zenith_deg=labels.sun_zenith_deg,
        day_of_year=labels.day_of_year,
        approximate=bool(labels.approximate),
        files=stored.files,
        notes=(*stored.notes, *notes),
    )
    cube = drop_bands(cube, per_band(stored, labels.good, 1, "bbl") == 0, "marked bad in the file")
    cube = drop_bands(cube, gain == 0, "whose gain is 0")
    if (numbers := hyperion_numbers(bands)) is not None:
        cube = drop_bands(
            cube, ~hyperion_good(numbers), "that Hyperion does not calibrate, or repeats"
        )
    if overrides.bad_bands:
        cube = drop_bands(cube, screening.listed_bands(overrides.bad_bands, bands), "as asked")
    if overrides.scale is not None:
        gain = np.full(stored.count, 1 / overrides.scale)
        cube = replace(cube, gain=gain, offset=np.zeros(stored.count), quantity="reflectance")
    if cube.quantity != "reflectance":
        # A product that says so has fixed bands and scale, and is slow to sample.
        return replace(cube, evidence="its metadata say so")
    return _weigh(cube, stored, overrides, found or _survey(stored, declared_nodata))


def _weigh(cube: Cube, stored: Stored, overrides: Overrides, found: Survey) -> Cube:
    """Settle what only the values can tell: fill, empty and noisy bands, quantity and scale."""
    if overrides.nodata is None:
        nodata, notes = screening.find_nodata(found, cube.nodata)
        cube = replace(cube, nodata=nodata, notes=(*cube.notes, *notes))
    if not found.stored.size:
        return replace(cube, empty=True, gain=cube.gain / (_declared_scale(stored, overrides) or 1))
    empty = screening.empty_bands(found.stored, cube.nodata, cube.bands)
    cube = drop_bands(cube, empty, "without data")

    missing = is_missing(found.stored, cube.nodata)
    gaps = missing[cube.good].sum(axis=0)
    values = (
        np.where(missing, 0, found.stored)[:, gaps == gaps.min()].astype(float).clip(-1e30, 1e30)
    )
    georeferenced = cube.grid.crs is not None
    wet = screening.water_vapour_bands(cube.bands, cube.good, _scaled(cube, values), georeferenced)
    if overrides.scale is None:
        # Radiance keeps these bands: a white reference or a correction decides on them.
        dry = cube.good & ~wet if (cube.good & ~wet).any() else cube.good
        cube = _measure(cube, stored, dry, values, found.stored.dtype)
    if cube.quantity != "reflectance":
        return cube
    cube = drop_bands(cube, wet, "in the air's water vapour absorption")
    dead = screening.dead_ends(cube.bands, cube.good, _scaled(cube, values))
    return drop_bands(cube, dead, "of mere noise at the ends")


def _measure(cube: Cube, stored: Stored, which: Flags, values: Floats, dtype: np.dtype) -> Cube:
    """The cube with its quantity and scale, judged on the bands `which` of the stored `values`."""
    labels, bands, pixels = stored.labels, cube.bands.take(which), _scaled(cube, values)[which].T
    light = None if labels.quantity else radiometry.light_in(bands, pixels)
    if light is not None:
        numbers = hyperion_numbers(cube.bands)
        if numbers is not None and labels.gain is None and np.all(values % 1 == 0):
            note = "The values were taken as Hyperion's: radiance × 40, and × 80 from band 71."
            cube = replace(cube, gain=hyperion_gain(numbers), notes=(*cube.notes, note))
        calibrated = dtype.kind == "f" or np.any(cube.gain != 1)
        quantity: Quantity = "radiance" if light[0] == "sun" and calibrated else "counts"
        return replace(cube, quantity=quantity, evidence=light[1])

    level, scale, notes = radiometry.brightness(pixels), _declared_scale(stored, Overrides()), []
    if scale is None or not 0.002 < level / scale <= 2 * radiometry.BRIGHTEST:
        if labels.scale is not None:
            notes.append(f"The declared scale of {labels.scale:g} does not fit, and was ignored.")
        scale = radiometry.guess_scale(bands, pixels, dtype)
        if scale is None:
            evidence = f"its values reach {level:,.0f}, which fits no usual scale of reflectance"
            if radiometry.is_multispectral(bands):
                evidence += " (a camera's mosaic may be reflectance × 32768 or × 65535)"
            return replace(cube, quantity="counts", evidence=evidence)
        if scale != 1:
            notes.append(
                f"The values were taken as reflectance × {scale:g}. If they are not, give --scale."
            )
    return replace(
        cube, gain=cube.gain / scale, offset=cube.offset / scale, notes=(*cube.notes, *notes)
    )


def _declared_scale(stored: Stored, overrides: Overrides) -> float | None:
    scale = stored.labels.scale
    if overrides.scale is not None or scale is None or not 1e-12 < scale < 1e12:
        return None
    return scale if scale >= 1 else 1 / scale  # Some tools give the multiplier.


def _scaled(cube: Cube, values: Floats) -> Floats:
    return values * cube.gain[:, None] + cube.offset[:, None]


def _survey(stored: Stored, nodata: float | None) -> Survey:
    indexes, patches = np.arange(stored.count), affordable_patches(stored.source, stored.count)
    return survey(stored.source, stored.grid, indexes, nodata, _SAMPLE_PIXELS, patches)


def _has_hyperion_gaps(found: Survey) -> bool:
    """Whether just the bands that Hyperion does not calibrate are empty, near enough."""
    calibrated = np.isin(np.arange(1, HYPERION_BANDS + 1), HYPERION_CALIBRATED)
    filled = np.count_nonzero(found.stored > 0, axis=1) > 0
    return not filled[~calibrated].any() and bool(filled[7:57].all())


def drop_bands(cube: Cube, bad: Flags, why: str) -> Cube:
    """The cube without the `bad` bands, with a note on those that were still good."""
    bad = bad & cube.good
    if not bad.any():
        return cube
    words = f"{screening.describe_bands(cube.bands.take(cube.good), bad[cube.good])} {why}"
    if np.array_equal(bad, cube.good):
        raise LeafcubeError(
            f"{cube.path} has no good band left without the {words}. Check its bad band list, "
            "--bad-bands and --nodata."
        )
    return replace(cube, good=cube.good & ~bad, notes=(*cube.notes, f"Left out {words}."))


def per_band(stored: Stored, values: np.ndarray | None, default: float, name: str) -> Floats:
    """A file's list, its one value or the default, for each band."""
    if values is None:
        return np.full(stored.count, float(default))
    if len(values) not in (1, stored.count) or not np.all(np.abs(values) < 1e30):
        raise LeafcubeError(
            f"{stored.path} has {stored.count} bands, so its {name} list must hold {stored.count} "
            f"ordinary numbers; it has {len(values)} entries. Correct or remove it in the header."
        )
    return np.broadcast_to(values, stored.count).astype(float)


def _check(overrides: Overrides) -> None:
    if overrides.scale is not None and not 1e-12 < overrides.scale < 1e12:
        raise LeafcubeError(
            f"--scale cannot be {overrides.scale:g}. Give the stored value that means a "
            "reflectance of 1, as 10000.",
            "scale",
        )
