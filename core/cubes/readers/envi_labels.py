"""What an ENVI header declares about bands and values, in ENVI's keys and in camera makers' own."""

import re

import numpy as np

from ...arrays import Floats
from ...spectra.envi_header import Header
from ..cube import Quantity
from ..stored import Labels, date_of, zenith_from

# The key, or GeoTIFF tag, by which a cube that Leafcube wrote says one of `_ORIGINS`.
ORIGIN_KEY = "leafcube reflectance"
_ORIGINS: dict[str, Quantity] = {
    "measured": "reflectance",
    "approximate": "reflectance",
    "top-of-atmosphere": "top-of-atmosphere",
}


def header_labels(header: Header) -> Labels:
    """What a header declares about bands and values."""
    to_reflectance = "data reflectance" if header.text("data reflectance gain values") else "data"
    gain, offset = (header.numbers(f"{to_reflectance} {key} values") for key in ("gain", "offset"))
    factors = header.numbers("scale factor")
    if gain is None and factors is not None and (factors > 0).all():
        # Some tools give the divisor, and some the multiplier.
        gain = 1 / factors if factors.max() > 1 else factors
    bbl, origin = header.numbers("bbl"), header.text(ORIGIN_KEY)
    # Windows programs spell NaN as -1.#IND, and that is never data in any case.
    has_nodata = not re.search("(?i)none|#", header.text("data ignore value"))
    # Headwall and Resonon list every step of processing, so reflectance is named after radiance.
    steps = " ".join(map(header.text, ("description", "history", "data units", "z plot titles")))
    names_radiance = bool(re.search(r"(?<!ir)radiance", steps, re.IGNORECASE))
    # Radiance keeps its camera's header, but has had the exposure taken out already.
    is_raw = gain is None and not names_radiance and header.text("data type") not in ("4", "5")
    return Labels(
        centres=header.numbers("wavelength" if header.text("wavelength") else "wavelengths"),
        fwhm=header.numbers("fwhm"),
        units=header.text("wavelength units") or None,
        names=tuple(header.items("band names")) or None,
        good=None if bbl is None else bbl != 0,
        gain=gain,
        offset=offset,
        scale=header.number("reflectance scale factor"),
        nodata=header.number("data ignore value") if has_nodata else None,
        sun_zenith_deg=_sun_zenith_deg(header),
        acquired=date_of(header.text("acquisition time") or header.text("acquisition date")),
        exposure=_exposure(header) if is_raw else None,
        quantity=_ORIGINS.get(origin),
        named_radiance=(names_radiance and "refl" not in steps.lower()) or None,
        approximate=origin == "approximate" if origin else None,
    )


def _sun_zenith_deg(header: Header) -> float | None:
    for key in ("sun elevation", "solar elevation", "sun zenith", "solar zenith"):
        for angle in _numbers_in(header.text(key) or header.text(f"{key} angle")):
            return zenith_from(float(angle if "elevation" in key else 90 - angle))
    return None


def _exposure(header: Header) -> Floats | None:
    """One exposure, or each band's."""
    if len(times := _numbers_in(f"{header.text('tint1')} {header.text('tint2')}")) == 2:
        # Specim's Fenix has two detectors, and `vimg1` gives the first and last band of the first.
        last = _numbers_in(header.text("vimg1")).max(initial=0)
        return np.where(np.arange(header.integer("bands", 1) % 100_000) < last, times[0], times[1])
    if len(times := _numbers_in(header.text("shutter"))):
        # Resonon's gain is in decibels.
        return times * 10 ** (_numbers_in(header.text("gain"))[:1].sum().clip(-100, 100) / 20)
    # HySpex writes its settings inside the description.
    described = re.findall(r"(?i)integration time *=(.*)", header.text("description"))
    keys = ("tint", "integration time", "exposure time", "exposure")
    return next(filter(len, map(_numbers_in, [*map(header.text, keys), *described])), None)


def _numbers_in(text: str) -> Floats:
    """The numbers in a value of no fixed form, as "12.5 ms"."""
    return np.array(re.findall(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?", text), float)
