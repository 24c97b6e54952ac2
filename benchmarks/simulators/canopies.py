"""Canopies of given leaves, by three simulators; and sparse stands, rows and flowers.

A simulator takes (leaves, 2101) optics from 400 to 2500 nm, and gives (leaves × each, 2101)
reflectance seen from above, leaf by leaf. All draw leaf area index from 1 to 6, mean leaf angle
from 30 to 70°, sun zenith from 20 to 55°, and a soil between dry and wet.
"""

import numpy as np
import progeosail

from .raytracer import Stand, powers, trace

WAVELENGTHS_NM = np.arange(400.0, 2501.0)
SPLIT_SEED, CANOPY_SEED, NOISE_SEED = 0, 1, 2
DRY = 1.15 * progeosail.spectral_lib.soil[0]
# Made-up petals, as (nm, albedo) corners. They owe nothing to the lift's, which are PROSPECT's.
PETALS = {
    "white": ((400, 0.45), (430, 0.85), (480, 0.95), (700, 1)),
    "yellow": ((480, 0.04), (500, 0.15), (530, 0.75), (560, 0.92), (700, 1)),
    "purple": ((400, 0.4), (440, 0.55), (540, 0.15), (590, 0.17), (630, 0.35), (710, 0.95)),
    "red": ((400, 0.06), (560, 0.04), (590, 0.12), (620, 0.55), (660, 0.88), (710, 1)),
}
_PETAL_INFRARED = ((900, 1), (1300, 0.85), (1450, 0.35), (1650, 0.6), (1930, 0.12), (2200, 0.33))


def soil_of(random: np.random.Generator) -> np.ndarray:
    dry, wet = progeosail.spectral_lib.soil
    dryness = random.uniform()
    return random.uniform(0.6, 1.2) * (dryness * dry + (1 - dryness) * wet)


def _structure(random: np.random.Generator) -> tuple[float, float, float]:
    return random.uniform(1, 6), random.uniform(30, 70), random.uniform(20, 55)


def four_sail(reflectance: np.ndarray, transmittance: np.ndarray, each: int) -> np.ndarray:
    """4SAIL, as the progeosail package has it."""
    random, canopies = np.random.default_rng(CANOPY_SEED), []
    for leaf in np.repeat(np.arange(len(reflectance)), each):
        area, angle, sun = _structure(random)
        optics = reflectance[leaf], transmittance[leaf]
        hotspot, soil = random.uniform(0.01, 0.2), soil_of(random)
        canopies.append(progeosail.run_sail(*optics, area, angle, hotspot, sun, 0, 0, rsoil0=soil))
    return np.array(canopies)


def ray_traced(reflectance: np.ndarray, transmittance: np.ndarray, each: int) -> np.ndarray:
    """Monte Carlo ray tracing of round leaves, in 48 stands that are even, in rows or in clumps."""
    random = np.random.default_rng(CANOPY_SEED)
    stands = [
        trace(Stand(*_structure(random), layout=number % 3), pixels=1, rays=6000, seed=number)[0]
        for number in range(48)
    ]
    return np.array(
        [
            stands[random.integers(len(stands))]
            @ powers(reflectance[leaf], transmittance[leaf], soil_of(random))
            for leaf in np.repeat(np.arange(len(reflectance)), each)
        ]
    )


def recollision(reflectance: np.ndarray, transmittance: np.ndarray, each: int) -> np.ndarray:
    """Photon recollision theory, in which only a leaf's albedo counts.

    The chance p that a scattered photon meets another leaf is 0.88 (1 - exp(-0.7 LAI^0.75))
    (Smolander and Stenberg 2005), and the canopy scatters ω (1 - p) / (1 - p ω) of what it stops.
    """
    random, canopies = np.random.default_rng(CANOPY_SEED), []
    for leaf in np.repeat(np.arange(len(reflectance)), each):
        area, _, sun = _structure(random)
        albedo = reflectance[leaf] + transmittance[leaf]
        again = 0.88 * (1 - np.exp(-0.7 * area**0.75))
        sun_gap, view_gap = np.exp(-0.5 * area / np.cos(np.radians(sun))), np.exp(-0.5 * area)
        scattered = (1 - sun_gap) * albedo * (1 - again) / (1 - again * albedo)
        canopies.append(random.uniform(0.5, 0.7) * scattered + sun_gap * view_gap * soil_of(random))
    return np.array(canopies)


def sparse(
    reflectance: np.ndarray, transmittance: np.ndarray, each: int, leaf_area: float
) -> np.ndarray:
    """An even 4SAIL canopy of this leaf area index, over a bright soil."""
    random, canopies = np.random.default_rng(CANOPY_SEED), []
    for leaf in np.repeat(np.arange(len(reflectance)), each):
        _, angle, sun = _structure(random)
        optics = reflectance[leaf], transmittance[leaf]
        canopies.append(progeosail.run_sail(*optics, leaf_area, angle, 0.1, sun, 0, 0, rsoil0=DRY))
    return np.array(canopies)


def in_rows(canopies: np.ndarray, ground: float) -> np.ndarray:
    """The canopies, with sunlit, bright soil in this share of each pixel."""
    return canopies + ground * (DRY - canopies)


def in_flower(canopies: np.ndarray, colour: str) -> np.ndarray:
    """The canopies under a 4SAIL layer of petals, which hides about a tenth of them."""
    albedo = 0.94 * np.interp(WAVELENGTHS_NM, *np.transpose(PETALS[colour] + _PETAL_INFRARED))
    layer = 0.55 * albedo, 0.45 * albedo, 0.16, 40, 0.1, 35, 0, 0
    return np.array([progeosail.run_sail(*layer, rsoil0=below) for below in canopies])


def as_seen(spectra: np.ndarray, centres_nm: np.ndarray, fwhm_nm: np.ndarray) -> np.ndarray:
    """Through Gaussian bands, with noise."""
    return with_noise(spectra @ response_of(centres_nm, fwhm_nm))


def response_of(centres_nm: np.ndarray, fwhm_nm: np.ndarray) -> np.ndarray:
    """The (2101, bands) weights of Gaussian bands."""
    response = np.exp(-4 * np.log(2) * ((WAVELENGTHS_NM[:, None] - centres_nm) / fwhm_nm) ** 2)
    return response / response.sum(axis=0)


def with_noise(seen: np.ndarray) -> np.ndarray:
    """With noise of 1% plus 0.002."""
    relative, absolute = np.random.default_rng(NOISE_SEED).normal(size=(2, *seen.shape))
    return seen * (1 + 0.01 * relative) + 0.002 * absolute
