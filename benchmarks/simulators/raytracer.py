"""A Monte Carlo ray tracer for a repeating plot of round, diffusing leaves over flat soil.

Every leaf has the same optics, so a path's light is a weight times ρ^a τ^b s^c, for its a
reflections, b transmissions and c bounces off the soil. Tracing once gives each pixel as a
polynomial, which then serves any leaf, soil and wavelength.
"""

from dataclasses import dataclass

import numba
import numpy as np

SIDE_M, HEIGHT_M, CELL_M = 2.0, 0.8, 0.1
LEAF_BOUNCES, SOIL_BOUNCES = 16, 3
SKY_SHARE = 0.12
EVEN, ROWS, CLUMPS = range(3)


@dataclass(frozen=True)
class Stand:
    leaf_area: float
    leaf_angle_deg: float
    sun_zenith_deg: float
    layout: int = EVEN
    leaf_radius_m: float = 0.045


def powers(reflectance: np.ndarray, transmittance: np.ndarray, soil: np.ndarray) -> np.ndarray:
    """The (terms, wavelengths) that multiply `trace`'s coefficients."""
    a, b, c = (
        optics ** np.arange(count)[:, None]
        for optics, count in (
            (reflectance, LEAF_BOUNCES),
            (transmittance, LEAF_BOUNCES),
            (soil, SOIL_BOUNCES),
        )
    )
    return (a[:, None, None] * b[None, :, None] * c[None, None, :]).reshape(-1, len(soil))


def trace(stand: Stand, pixels: int, rays: int, seed: int) -> np.ndarray:
    """The (pixels², terms) coefficients of the plot, seen from straight above."""
    random, radius = np.random.default_rng(seed), stand.leaf_radius_m
    count = round(stand.leaf_area * SIDE_M**2 / (np.pi * radius**2))
    centres = random.uniform((0, 0, 0.1), (SIDE_M, SIDE_M, HEIGHT_M - radius), (count, 3))
    if stand.layout == ROWS:
        centres[:, 0] = random.integers(3, size=count) * SIDE_M / 3 + random.normal(0, 0.14, count)
    elif stand.layout == CLUMPS:
        plants = random.uniform(0, SIDE_M, (40, 2))
        centres[:, :2] = plants[random.integers(40, size=count)] + random.normal(0, 0.1, (count, 2))
    mean = stand.leaf_angle_deg / 90
    tilt = np.pi / 2 * random.beta(3 * mean, 3 * (1 - mean), count)
    normals = _directions(tilt, random.uniform(0, 2 * np.pi, count))
    sun = _directions(np.radians(stand.sun_zenith_deg), random.uniform(0, 2 * np.pi))

    across, up = round(SIDE_M / CELL_M), round(HEIGHT_M / CELL_M)
    cells: list[list[list[float]]] = [[] for _ in range(across * across * up)]
    for centre, normal in zip(centres, normals, strict=True):
        low, high = (np.floor((centre + side) / CELL_M).astype(int) for side in (-radius, radius))
        for step in np.ndindex(*(high - low + 1)):
            x, y, z = low + step
            shift = SIDE_M * np.array([x // across, y // across, 0])
            cell = (x % across * across + y % across) * up + min(z, up - 1)
            cells[cell].append([*(centre - shift), *normal])
    starts = np.cumsum([0, *map(len, cells)])
    discs = np.array([disc for cell in cells for disc in cell])
    return _trace(discs, starts, radius, sun, pixels, rays, seed).reshape(pixels**2, -1)


def _directions(zenith: np.ndarray | float, azimuth: np.ndarray | float) -> np.ndarray:
    sine = np.sin(zenith)
    return np.array([sine * np.cos(azimuth), sine * np.sin(azimuth), np.cos(zenith)]).T


@numba.njit
def _hit(
    discs: np.ndarray, starts: np.ndarray, radius: float, place: np.ndarray, way: np.ndarray
) -> int:
    """Move `place` along `way` to the next leaf (its number), the soil (-1) or the sky (-2)."""
    across, up = round(SIDE_M / CELL_M), round(HEIGHT_M / CELL_M)
    for _ in range(2000):
        if place[2] <= 0:
            place[2] = 1e-6
            return -1
        if place[2] >= HEIGHT_M:
            return -2
        place[0] %= SIDE_M
        place[1] %= SIDE_M
        cell, nearest, found = 0, np.inf, -1
        for axis in range(3):
            size = up if axis == 2 else across
            index = min(int(place[axis] / CELL_M), size - 1)
            cell = cell * size + index
            if way[axis] != 0:
                wall = (index + (way[axis] > 0)) * CELL_M
                nearest = min(nearest, (wall - place[axis]) / way[axis] + 1e-7)
        for disc in range(starts[cell], starts[cell + 1]):
            facing, ahead, off = 1e-300, 0.0, 0.0
            for axis in range(3):
                facing += discs[disc, 3 + axis] * way[axis]
                ahead += discs[disc, 3 + axis] * (discs[disc, axis] - place[axis])
            distance = ahead / facing
            if 1e-6 < distance < nearest:
                for axis in range(3):
                    off += (place[axis] + distance * way[axis] - discs[disc, axis]) ** 2
                if off < radius**2:
                    nearest, found = distance, disc
        for axis in range(3):
            place[axis] += nearest * way[axis]
        if found >= 0:
            return found
    return -2


@numba.njit
def _trace(
    discs: np.ndarray,
    starts: np.ndarray,
    radius: float,
    sun: np.ndarray,
    pixels: int,
    rays: int,
    seed: int,
) -> np.ndarray:
    np.random.seed(seed)  # noqa: NPY002
    terms = np.zeros((pixels, pixels, LEAF_BOUNCES, LEAF_BOUNCES, SOIL_BOUNCES))
    for row, column, _ in np.ndindex(pixels, pixels, rays):
        place = (np.array([column, row, 0.0]) + np.random.rand(3)) * SIDE_M / pixels  # noqa: NPY002
        place[2], way = HEIGHT_M - 1e-6, np.array([0.0, 0.0, -1.0])
        weight, bounces = 1 / rays, np.zeros(3, np.int64)
        while max(bounces[0], bounces[1]) < LEAF_BOUNCES - 1:
            disc = _hit(discs, starts, radius, place, way)
            if disc == -2:
                terms[row, column, bounces[0], bounces[1], bounces[2]] += weight * SKY_SHARE
                break
            if disc == -1 and bounces[2] == SOIL_BOUNCES - 1:
                break
            normal = np.array([0.0, 0.0, 1.0]) if disc < 0 else discs[disc, 3:].copy()
            if (normal * way).sum() > 0:
                normal = -normal
            lit = (normal * sun).sum()
            if _hit(discs, starts, radius, place.copy(), sun) == -2:
                last = bounces.copy()
                last[2 if disc < 0 else int(lit < 0)] += 1
                direct = (1 - SKY_SHARE) * abs(lit) / sun[2]
                terms[row, column, last[0], last[1], last[2]] += weight * direct
            kind = 2 if disc < 0 else np.random.randint(2)  # noqa: NPY002
            weight *= 1 if disc < 0 else 2
            bounces[kind] += 1
            # A unit normal plus a point on the unit sphere is a cosine-weighted direction.
            way = np.random.randn(3)  # noqa: NPY002
            way = way / np.sqrt((way**2).sum()) + (-normal if kind == 1 else normal)
            way /= np.sqrt((way**2).sum())
    return terms
