"""Hyperion radiance to approximate surface reflectance, from the image alone.

At the top of the atmosphere, ρ* = π L d² / (E cos θ). The air is taken to be the same over the
whole scene, so ρ* = gas × (haze + transmittance × ρ), which is a gain and an offset for each band.
"""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from ...arrays import Flags, Floats, Integers
from ...bands import WATER_VAPOUR_NM, Bands
from ...errors import LeafcubeError
from ...spectra.cleaning import noise_of
from ..cube import Cube
from ..radiometry import level
from ..sampling import sample_with_share
from ..sensors import sensor_figures
from .stripes import repair_columns

_LOWEST_SUN_DEG = 5.0
# Bands with a greater optical depth of gas at air mass 1.5 are left out: before and beyond the
# start of the strong lines, whose wings an image does not measure well.
_DEEPEST_GAS = (0.25, 0.135)
_STRONG_LINES_NM = 880
_OZONE_ATM_CM = 0.3
_ANGSTROM_EXPONENT = 1.2
_USUAL_AEROSOL = 0.15

_BLUE, _RED, _INFRARED, _SWIR = (445, 490), (660, 685), (850, 880), (2100, 2160)
_RED_EDGE = (695, 755)


@dataclass(frozen=True, eq=False)
class _Air:
    """Scattering at `bands` under a sun at zenith angle acos(`cosine`), seen from straight above.

    `aerosol` is the optical depth at 550 nm, and `pressure` is a share of sea level's.
    """

    bands: Bands
    cosine: float
    aerosol: float = _USUAL_AEROSOL
    pressure: float = 1.0

    @property
    def _depths(self) -> tuple[Floats, Floats]:
        """Of molecules, by Hansen and Travis's formula, and of aerosol, by Ångström's law."""
        um = self.bands.centres_nm / 1000
        molecules = self.pressure * 0.008569 * um**-4 * (1 + 0.0113 * um**-2 + 0.00013 * um**-4)
        return molecules, self.aerosol * (um / 0.55) ** -_ANGSTROM_EXPONENT

    @property
    def haze(self) -> Floats:
        """Light scattered once: depth × phase function / (4 cos θ). Aerosol's is about 0.2."""
        molecules, aerosol = self._depths
        return (0.75 * (1 + self.cosine**2) * molecules + 0.2 * aerosol) / (4 * self.cosine)

    def transmittance(self, surroundings: Floats | float = 0.0) -> Floats:
        """Down and up, direct and diffuse, with the light that the air sends back to the ground."""
        molecules, aerosol = self._depths
        both_ways = np.exp(-(0.5 * molecules + 0.23 * aerosol) * (1 + 1 / self.cosine))
        albedo = 0.92 * molecules * np.exp(-molecules) + 0.25 * aerosol
        return both_ways / (1 - albedo * surroundings)


def correct_hyperion(cube: Cube, numbers: Integers, surface: bool = True) -> Cube:
    """Surface reflectance, or that at the top of the atmosphere. `numbers` are Hyperion's own."""
    figures = {name: each[numbers - 1] for name, each in sensor_figures("hyperion").items()}
    deepest = np.where(cube.bands.centres_nm < _STRONG_LINES_NM, *_DEEPEST_GAS)
    hidden = figures["water_depth"] + figures["mixed_depth"] > deepest
    hidden |= cube.bands.between(*WATER_VAPOUR_NM)
    cube = cube.without(hidden, "that gases in the air absorb too much")
    cube = repair_columns(cube, second_detector=numbers > 70)

    # Without the sun's angle, a usual one still shows whether giving it would help.
    cosine = float(np.cos(np.radians(45 if cube.sun_zenith_deg is None else cube.sun_zenith_deg)))
    if cosine < np.sin(np.radians(_LOWEST_SUN_DEG)):
        raise LeafcubeError(f"The sun is too low in {cube.path} to correct it. Use another scene.")
    sunlight = np.where(cube.good, figures["solar_irradiance"], 1) * cosine
    cube, top = _top_of_atmosphere(cube, np.pi * _sun_distance_au(cube.acquired) ** 2 / sunlight)
    if cube.sun_zenith_deg is None:
        raise LeafcubeError(
            f"{cube.path} is Hyperion radiance, not reflectance, and does not give the sun's "
            "angle. Use the ZIP that USGS delivered, or convert it with `leafcube reflectance "
            "--sun-elevation DEGREES`, taking SUN_ELEVATION from the scene's MTL file."
        )
    if not surface:
        note = "This is reflectance at the top of the atmosphere: haze and gases are still in it."
        return replace(cube, quantity="top-of-atmosphere").noting(note)

    usable = cube.usable
    bands = cube.bands.take(usable)
    gas = _gas(bands, top, {k: each[usable] for k, each in figures.items()}, cosine)
    air, basis = _find_air(_Air(bands, cosine), top / gas)
    mean = (top.mean(axis=0) / gas - air.haze) / air.transmittance()
    through = air.transmittance(np.clip(mean, 0, 1)) * _ripple(bands, mean)
    gain, offset = cube.gain.copy(), cube.offset.copy()
    gain[usable] /= gas * through
    offset[usable] = (offset[usable] / gas - air.haze) / through
    note = (
        "Hyperion radiance was converted to approximate reflectance from the image alone, so a "
        f"map's uncertainty is widened. Haze (aerosol optical depth {air.aerosol:.2f}) was {basis}."
    )
    return replace(cube, gain=gain, offset=offset, noise=noise_of(top / gas)).noting(note)


def _sun_distance_au(day: date | None) -> float:
    if day is None:
        return 1.0
    return float(1 - 0.01672 * np.cos(2 * np.pi * (day.timetuple().tm_yday - 4) / 365.256))


def _top_of_atmosphere(cube: Cube, to_top: Floats) -> tuple[Cube, Floats]:
    """The cube as ρ*, without its dead bands, and (pixels, usable bands) of it."""
    cube = replace(cube, gain=cube.gain * to_top, offset=cube.offset * to_top)
    top = sample_with_share(cube, 12_000, patches=96)[0].astype(float)
    if not len(top):
        raise LeafcubeError(f"{cube.path} is empty: every pixel is fill. Choose another scene.")
    dead = np.zeros(len(cube.bands), bool)
    dead[cube.usable] = ~(top > 0).any(axis=0)
    cube, top = cube.without(dead, "without data"), top[:, ~dead[cube.usable]]
    bands = cube.bands.take(cube.usable)
    if not all(bands.between(span).any() for span in (_BLUE, _RED, _INFRARED)):
        raise LeafcubeError(
            f"{cube.path} is Hyperion radiance, but lacks the blue, red or near infrared bands "
            "that its correction needs. Use the whole scene as USGS delivered it."
        )
    unit = 1 if cube.format.startswith("Hyperion") else _stack_unit(cube, bands, top)
    return replace(
        cube,
        gain=cube.gain * unit,
        offset=cube.offset * unit,
        quantity="reflectance",
        approximate=True,
        notes=cube.notes + ("By its size, the radiance is in µW/(cm² sr nm).",) * (unit == 10),
    ), top * unit


def _stack_unit(cube: Cube, bands: Bands, top: Floats) -> int:
    """How many W/(m² sr µm) a stack's unit of radiance is: 1 or 10, or else it is refused."""
    # Haze alone makes dark ground 0.04 to 0.4 in the blue, and ground is about as bright on either
    # side of the join between the detectors.
    blue, second = np.quantile(level(bands, top, _BLUE), 0.05), (1000, 1050)
    ground = np.quantile(top, 0.75, axis=0)
    step = 1.0
    if bands.between(second).any():
        step = float(level(bands, ground, second) / level(bands, ground, _INFRARED))
    if not (0.004 <= blue < 1.2 and 0.8 < step < 1.6):
        raise LeafcubeError(
            f"{cube.path} is not reflectance: it looks like Hyperion radiance that has been "
            "rescaled, so its units are unknown. Use the scene as USGS delivered it, or mark "
            "ground of known reflectance and run `leafcube reflectance --panels`."
        )
    return 1 if blue >= 0.04 else 10


def _gas(bands: Bands, top: Floats, figures: dict[str, Floats], cosine: float) -> Floats:
    """Each band's transmittance through gases, with as much water vapour as the scene shows.

    Weak and strong lines saturate differently, so each kind is weighed at its own bands.
    """
    air_mass = 1 + 1 / cosine
    longer = (air_mass / 1.5) ** 0.55  # The depth of a band of lines grows about as a square root.
    depth = figures["ozone_absorption"] * _OZONE_ATM_CM * air_mass + figures["mixed_depth"] * longer
    water, cleared = figures["water_depth"], np.log(np.maximum(top.mean(axis=0), 1e-6)) + depth
    weak = _amount(bands, cleared, water, ((780, 880),), longer)
    strong = _amount(bands, cleared, water, ((850, 1050), (1050, 1260), (1500, 1780)), weak)
    amounts = np.where(bands.centres_nm < _STRONG_LINES_NM, weak, strong)
    # The band at 720 nm lies on the red edge, so the least green ground must show it.
    greenness = level(bands, top, _INFRARED) / np.maximum(level(bands, top, _RED), 1e-6)
    land = level(bands, top, _INFRARED) > 0.1
    if land.any():
        bare = top[land & (greenness <= np.quantile(greenness[land], 0.1))].mean(axis=0)
        cleared = np.log(np.maximum(bare, 1e-6)) + depth
        amounts[bands.between(_RED_EDGE)] = _amount(bands, cleared, water, (_RED_EDGE,), weak, 3)
    return np.exp(-depth - water * amounts)


def _amount(
    bands: Bands,
    log_mean: Floats,
    depth: Floats,
    spans_nm: tuple[tuple[int, int], ...],
    otherwise: float,
    degree: int = 2,
) -> float:
    """The multiple of `depth` whose removal leaves the spectrum smoothest over the spans."""
    amounts = []
    for span in spans_nm:
        inside = bands.between(span)
        if inside.sum() >= 6 and depth[inside].max() > 0.1:
            along = (bands.centres_nm[inside] - np.mean(span)) / 100
            terms = np.column_stack([-depth[inside], np.vander(along, degree + 1)])
            amounts.append(np.linalg.lstsq(terms, log_mean[inside], rcond=None)[0][0])
    return float(np.clip(np.median(amounts), 0, 5)) if amounts else otherwise


def _find_air(air: _Air, top: Floats) -> tuple[_Air, str]:
    """The air that explains how bright the darkest ground is in (pixels, bands), and how."""
    bands, clean = air.bands, replace(air, aerosol=0)
    ground = (top - clean.haze) / clean.transmittance()
    red, infrared = level(bands, ground, _RED), level(bands, ground, _INFRARED)
    greenness = (infrared - red) / (np.abs(infrared + red) + 0.04)
    dense = greenness >= max(0.5, np.quantile(greenness, 0.9))
    visible = level(bands, top, (_BLUE[0], _RED[1]))
    dark = top[visible <= np.quantile(visible, 0.02)].mean(axis=0)
    # No ground is blacker than black, whatever the vegetation suggests.
    most = _fit(air, dark, {_BLUE: 0.003, _RED: 0.003})
    if dense.sum() < 5:
        usual = air if most.aerosol > air.aerosol else most
        return usual, "assumed, as the scene has no dense vegetation to measure it on"
    # Dense vegetation is dark in blue and red, in step with 2130 nm, which haze hardly touches.
    # The ratios are those of EnMAP and NEON surface reflectance.
    has_swir = bands.between(_SWIR).any()
    swir = float(np.median(level(bands, ground[dense], _SWIR))) if has_swir else 0.07
    swir = float(np.clip(swir, 0.05, 0.15))
    fitted = _fit(air, np.median(top[dense], axis=0), {_BLUE: 0.28 * swir, _RED: 0.33 * swir})
    least = min(fitted, most, key=lambda each: each.haze[0])
    return least, "measured on dense vegetation"


def _fit(air: _Air, seen: Floats, ground: dict[tuple[int, int], float]) -> _Air:
    """The air through which `ground`'s reflectance in each span comes closest to what is seen."""

    def misfit(each: _Air) -> float:
        found = (seen - each.haze) / each.transmittance()
        return sum(float(level(air.bands, found, span) - ground[span]) ** 2 for span in ground)

    thin = [replace(air, aerosol=0, pressure=share) for share in np.arange(0, 1, 0.02)]
    hazy = [replace(air, aerosol=depth) for depth in np.arange(0, 1.001, 0.01)]
    return min(thin + hazy, key=misfit)


def _ripple(bands: Bands, mean: Floats) -> Floats:
    """The scene's mean over a smooth copy of it: what calibration and gases have left behind.

    Only beyond the red edge, where land has no narrow features that a whole scene would share.
    """
    beyond: Flags = (bands.centres_nm > 770) & (mean > 0.02)
    ripple, centres = np.ones(len(bands)), bands.centres_nm[beyond]
    for band in np.flatnonzero(beyond):
        along = (centres - bands.centres_nm[band]) / 35
        if np.count_nonzero(np.abs(along) < 2) >= 6:
            smooth = np.polyfit(along, mean[beyond], 2, w=np.exp(-(along**2) / 4))[-1]
            ripple[band] = np.clip(mean[band] / smooth, 0.7, 1.3)
    return ripple
