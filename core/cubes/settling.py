"""From what a file declares, what its values show and what the user says, to a Cube."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats
from ..errors import LeafcubeError
from ..spectra.cleaning import noise_of
from . import screening
from .band_names import declared_centres
from .cube import Cube
from .light import Light, find_light
from .overrides import Overrides, listed_bands
from .radiometry import Plants, find_plants
from .sampling import Survey, affordable_patches, is_missing, survey
from .scale import could_be_light, fits, guess_scale
from .sensors import (
    HYPERION_BANDS,
    has_hyperion_gaps,
    hyperion_gain,
    hyperion_good,
    hyperion_numbers,
)
from .stored import Labels, Stored, date_in_name
from .wavelengths import find_bands

_SAMPLE_PIXELS = 400
_SCALES = (1e-12, 1e12)


def settle(stored: Stored, overrides: Overrides) -> Cube:
    """The cube, with a note for everything that was assumed."""
    if overrides.scale is not None and not _SCALES[0] < overrides.scale < _SCALES[1]:
        raise LeafcubeError(
            f"--scale cannot be {overrides.scale:g}. Give the stored value that means a "
            "reflectance of 1, as 10000.",
            "scale",
        )
    labels, given, found = stored.labels, overrides.wavelengths, None
    if overrides.nodata is not None:
        labels = replace(labels, nodata=overrides.nodata)
    if overrides.scale is not None:
        gain = np.array([1 / overrides.scale])
        labels = replace(labels, gain=gain, offset=None, scale=None, quantity="reflectance")
    stored = replace(stored, labels=labels)
    if given is None and stored.count == HYPERION_BANDS and declared_centres(labels) is None:
        found = _survey(stored)
        given = "hyperion" if has_hyperion_gaps(found.stored) else None
    cube = _as_declared(stored, given)
    if overrides.bad_bands:
        cube = cube.without(listed_bands(overrides.bad_bands, cube.bands), "as asked")
    if cube.quantity != "reflectance":
        # A product that says so has fixed bands and scale, and is slow to sample.
        return replace(cube, evidence="its metadata say so")
    return _weigh(cube, labels, overrides, found or _survey(stored))


def _as_declared(stored: Stored, wavelengths: str | None) -> Cube:
    labels = stored.labels
    bands, good, notes = find_bands(stored, wavelengths)
    cube = Cube(
        path=stored.path,
        format=stored.format,
        grid=stored.grid,
        bands=bands,
        good=good,
        gain=stored.gain,
        offset=stored.offset,
        nodata=labels.nodata,
        source=stored.source,
        quantity=labels.quantity or "reflectance",
        sun_zenith_deg=labels.sun_zenith_deg,
        acquired=labels.acquired or date_in_name(stored.path),
        approximate=bool(labels.approximate),
        files=stored.files,
        notes=(*stored.notes, *notes),
    )
    cube = cube.without(stored.per_band(labels.good, 1, "bbl") == 0, "marked bad in the file")
    cube = cube.without(cube.gain == 0, "whose gain is 0")
    if (numbers := hyperion_numbers(bands)) is not None:
        cube = cube.without(~hyperion_good(numbers), "that Hyperion does not calibrate, or repeats")
    return cube


def _weigh(cube: Cube, labels: Labels, overrides: Overrides, found: Survey) -> Cube:
    """Settle what only the values can tell: fill, empty and noisy bands, quantity and scale."""
    if overrides.nodata is None:
        nodata, notes = screening.find_nodata(found, cube.nodata)
        cube = replace(cube, nodata=nodata).noting(*notes)
    if not found.stored.size:
        return replace(_divided(cube, _declared_scale(labels) or 1), empty=True)
    if cube.format.startswith("ENVI") and screening.is_byte_swapped(found.stored):
        raise LeafcubeError(
            f"The values of {cube.path} make sense only with their bytes turned round. In its "
            'header, change "byte order" from 0 to 1 or back; without that line it is 0.'
        )
    empty = screening.empty_bands(found.stored, cube.nodata, cube.bands)
    cube = cube.without(empty, "without data")

    missing = is_missing(found.stored, cube.nodata)
    gaps = missing[cube.good].sum(axis=0)
    values = np.where(missing, 0, found.stored)[:, gaps == gaps.min()]
    wet = screening.water_vapour_bands(cube, _scaled(cube, values))
    if overrides.scale is None:
        # Radiance keeps these bands: a white reference or a correction decides on them.
        dry = cube.good & ~wet if (cube.good & ~wet).any() else cube.good
        cube = _measure(cube, labels, dry, values)
    if cube.quantity != "reflectance":
        return cube
    cube = cube.without(wet, "in the air's water vapour absorption")
    reflectance = _scaled(cube, values)
    cube = cube.without(screening.dead_ends(cube, reflectance), "of mere noise at the ends")
    return replace(cube, noise=noise_of(reflectance[cube.usable].T))


def _measure(cube: Cube, labels: Labels, which: Flags, values: np.ndarray) -> Cube:
    """The cube with its quantity and scale, judged on the bands `which` of the stored `values`."""
    bands, pixels = cube.bands.take(which), _scaled(cube, values)[which].T
    plants = find_plants(bands, pixels)
    light = _light(cube, labels, which, pixels, plants)
    if light.evidence:
        return _as_light(cube, labels, values, light.evidence)

    if (scale := _declared_scale(labels)) is not None and fits(scale, pixels, plants):
        return _divided(cube, scale)
    if labels.scale is not None:
        cube = cube.noting(f"The declared scale of {labels.scale:g} does not fit, and was ignored.")
    if labels.gain is not None and fits(1, pixels, plants) and light.ruled_out:
        return cube
    if labels.gain is not None and values.dtype.kind == "f" and pixels.max() < 0.015:
        # A tool that applies the gains may still copy them to the file that it writes.
        cube = replace(cube, gain=np.ones_like(cube.gain), offset=np.zeros_like(cube.offset))
        cube = cube.noting("The declared gains have been applied already, and were ignored.")
        return _measure(cube, replace(labels, gain=None, scale=None), which, values)

    guess = guess_scale(bands, pixels, values.dtype, plants)
    cube, doubt = _divided(cube, guess.scale), guess.doubt
    if not (doubt or light.ruled_out) and could_be_light(guess.scale, values.dtype, plants):
        doubt = f"its few bands cannot tell reflectance × {guess.scale:g} from radiance or counts"
    if doubt:
        return replace(cube, quantity="unknown", evidence=doubt)
    note = f"The values were taken as reflectance × {guess.scale:g}. If they are not, give --scale."
    return cube if guess.scale == 1 else cube.noting(note)


def _light(cube: Cube, labels: Labels, which: Flags, pixels: Floats, plants: Plants) -> Light:
    """A product's word is final. A header's counts where the spectra cannot clear the cube."""
    if labels.quantity is not None:
        return Light(ruled_out=True)
    outdoors = cube.grid.crs is not None
    light = find_light(cube.bands.take(which), pixels, plants, outdoors)
    cleared = light.ruled_out and (outdoors or plants.pixels)
    if labels.named_radiance and not (light.evidence or cleared):
        return Light("its header says so")
    return light


def _as_light(cube: Cube, labels: Labels, values: np.ndarray, evidence: str) -> Cube:
    numbers = hyperion_numbers(cube.bands)
    if numbers is not None and labels.gain is None and np.all(values % 1 == 0):
        cube = replace(cube, gain=hyperion_gain(numbers)).noting(
            "The values were taken as Hyperion's: radiance × 40, and × 80 from band 71."
        )
    calibrated = values.dtype.kind == "f" or np.any(cube.gain != 1) or labels.named_radiance
    return replace(cube, quantity="radiance" if calibrated else "counts", evidence=evidence)


def _declared_scale(labels: Labels) -> float | None:
    if labels.scale is None or not _SCALES[0] < labels.scale < _SCALES[1]:
        return None
    return max(labels.scale, 1 / labels.scale)  # Some tools give the multiplier.


def _divided(cube: Cube, scale: float) -> Cube:
    return replace(cube, gain=cube.gain / scale, offset=cube.offset / scale)


def _scaled(cube: Cube, values: np.ndarray) -> Floats:
    return values.astype(float).clip(-1e30, 1e30) * cube.gain[:, None] + cube.offset[:, None]


def _survey(stored: Stored) -> Survey:
    indexes, patches = np.arange(stored.count), affordable_patches(stored.source, stored.count)
    nodata = stored.labels.nodata
    return survey(stored.source, stored.grid, indexes, nodata, _SAMPLE_PIXELS, patches)
