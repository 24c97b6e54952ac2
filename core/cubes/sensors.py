"""The bands of known sensors, and what is particular to Hyperion's."""

import tomllib
from functools import cache

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..folders import RESOURCES

HYPERION_BANDS = 242


def _numbers(*spans: tuple[int, int]) -> Integers:
    return np.concatenate([np.arange(first, last + 1) for first, last in spans])


# Band numbers from 1. The detectors overlap, so the usual set leaves out 77 and 78 as well.
HYPERION_CALIBRATED = _numbers((8, 57), (77, 224))
HYPERION_USUAL = _numbers((8, 57), (79, 224))
_HYPERION_SETS = (
    _numbers((1, HYPERION_BANDS)),
    HYPERION_CALIBRATED,
    HYPERION_USUAL,
    _numbers((10, 55), (82, 97), (102, 119), (134, 164), (187, 220)),  # the Botswana scene's
)


def sensor_names() -> list[str]:
    """The names that `--wavelengths` takes."""
    return sorted(each.stem for each in (RESOURCES / "sensors").glob("*.toml"))


@cache
def sensor_figures(name: str) -> dict[str, Floats]:
    """A sensor's figures for each band, in the order of its products."""
    text = (RESOURCES / "sensors" / f"{name}.toml").read_text(encoding="utf-8")
    return {key: np.array(values, float) for key, values in tomllib.loads(text).items()}


def sensor_bands(name: str, count: int | None = None) -> Bands:
    """All of a sensor's bands, or Hyperion's usual subset of `count` bands where there is one."""
    figures = sensor_figures(name)
    bands = Bands(figures["centres_nm"], figures["fwhm_nm"])
    subsets = [each for each in _HYPERION_SETS if name == "hyperion" and len(each) == count]
    return bands.take(subsets[0] - 1) if subsets else bands


def hyperion_numbers(bands: Bands) -> Integers | None:
    """Each band's number on Hyperion, or None where these are another sensor's bands."""
    if not 20 <= len(bands) <= HYPERION_BANDS:
        return None
    apart_nm = np.abs(bands.centres_nm[:, None] - sensor_figures("hyperion")["centres_nm"])
    if apart_nm.min(axis=1).max() > 0.6:
        return None
    # Headers round wavelengths, and some bands of the two detectors lie under 1 nm apart.
    numbers = np.arange(1, HYPERION_BANDS + 1)
    if len(bands) == HYPERION_BANDS and apart_nm.diagonal().max() <= 0.6:
        return numbers
    return numbers[np.argmin(apart_nm + 0.3 * ~np.isin(numbers, HYPERION_CALIBRATED), axis=1)]


def has_hyperion_gaps(stored: np.ndarray) -> bool:
    """Whether, of (242 bands, pixels), just those that Hyperion does not calibrate are empty."""
    calibrated = np.isin(np.arange(1, HYPERION_BANDS + 1), HYPERION_CALIBRATED)
    filled = np.count_nonzero(stored > 0, axis=1) > 0
    # Users blank the second detector's water vapour bands, but not the first detector's.
    return not filled[~calibrated].any() and bool(filled[7:57].all())


def hyperion_good(numbers: Integers) -> Flags:
    """Which bands are calibrated, and not the second detector's copy of another."""
    return np.isin(numbers, HYPERION_USUAL if 57 in numbers else HYPERION_CALIBRATED)


def hyperion_gain(numbers: Integers, vnir: float = 40, swir: float = 80) -> Floats:
    """What takes each band's digital numbers to radiance in W/(m² sr µm)."""
    return 1 / np.where(numbers <= 70, vnir, swir)
