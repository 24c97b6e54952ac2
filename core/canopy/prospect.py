"""PROSPECT-D (Féret, Gitelson, Noble and Jacquemoud 2017), for many leaves at once.

A leaf is a pile of N absorbing plates with rough surfaces. Light reaches the first one within 40°
of its normal, and is diffuse from then on.
"""

from functools import cache

import numpy as np

from ..arrays import Floats
from .constants import Constants


class Prospect:
    """The model at the bands of some constants."""

    def __init__(self, constants: Constants) -> None:
        self.centres_nm, self.absorption = constants.bands.centres_nm, constants.absorption
        index = constants.refractive_index
        self._first_in = _surface_transmission(index, 40)
        self._diffuse_in = _surface_transmission(index, 90)
        self._diffuse_out = self._diffuse_in / index**2

    def __call__(self, layers: Floats, contents: Floats) -> tuple[Floats, Floats]:
        """(leaves, bands) reflectance and transmittance, from each leaf's N and its contents.

        `contents` is (leaves, constituents), in the order and units of `CONSTITUENTS`.
        """
        return self.optics(layers, contents @ self.absorption)

    def optics(self, layers: Floats, absorption: Floats) -> tuple[Floats, Floats]:
        """The same, from the whole leaf's (leaves, bands) absorption coefficient."""
        layers = layers[:, None]
        through = _plate_transmission(absorption / layers)
        back = (1 - self._diffuse_out) * through
        escapes = through * self._diffuse_out / (1 - back**2)
        top_t, t = self._first_in * escapes, self._diffuse_in * escapes
        top_r, r = 1 - self._first_in + back * top_t, 1 - self._diffuse_in + back * t

        # Stokes's solution for the N - 1 plates under the first.
        root = np.sqrt((1 + r + t) * (1 + r - t) * (1 - r + t) * (1 - r - t))
        a = (1 + r**2 - t**2 + root) / (2 * r)
        b = (2 * t / (1 - r**2 + t**2 + root)) ** (layers - 1)
        pile_r, pile_t = a * (1 - b**2) / (a**2 - b**2), b * (a**2 - 1) / (a**2 - b**2)
        between = top_t / (1 - pile_r * r)
        return top_r + between * pile_r * t, between * pile_t


def _surface_transmission(index: Floats, cone_deg: float) -> Floats:
    """Fresnel transmission into the leaf, averaged over light that comes evenly from a cone."""
    nodes, weights = np.polynomial.legendre.leggauss(24)
    angle = (nodes[:, None] + 1) / 2 * np.radians(cone_deg)
    outside, inside = np.cos(angle), np.sqrt(1 - (np.sin(angle) / index) ** 2)
    across = ((outside - index * inside) / (outside + index * inside)) ** 2
    along = ((index * outside - inside) / (index * outside + inside)) ** 2
    weights = weights * np.sin(2 * angle[:, 0])
    return weights @ (1 - (across + along) / 2) / weights.sum()


def _plate_transmission(absorption: Floats) -> Floats:
    """The share of diffuse light that crosses a plate: 2 E3(k), looked up by √k."""
    table, step = _plate_table()
    place = np.sqrt(np.clip(absorption, 1e-6, 35)) / step
    below = place.astype(np.intp)
    return table[below] + (place - below) * (table[below + 1] - table[below])


@cache
def _plate_table() -> tuple[Floats, float]:
    from scipy.special import expn

    roots, step = np.linspace(0, 6, 12_001, retstep=True)
    return 2 * expn(3, roots**2), float(step)
