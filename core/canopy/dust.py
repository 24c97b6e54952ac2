"""Simulated dust on leaves, for the demo and the tests. No public measurements exist."""

import numpy as np

from ..arrays import Floats

# The share of a leaf that 1 g/m² of dust hides. At the dust paper's mean of 2.2 g/m² it brightens
# a green leaf's visible reflectance by about the 70% that the paper reports.
COVER_PER_G_M2 = 0.13


def add_dust(
    centres_nm: Floats, reflectance: Floats, transmittance: Floats, dust_g_m2: Floats
) -> tuple[Floats, Floats]:
    """The (leaves, bands) optics of leaves under opaque grains of grey-brown mineral dust.

    The grains hide 1 - exp(-0.13 dust) of the leaf, so it brightens in the visible and darkens in
    the near infrared.
    """
    clear = np.exp(-COVER_PER_G_M2 * dust_g_m2)[:, None]
    mineral = np.interp(centres_nm, (400, 600, 800, 1400, 2500), (0.14, 0.22, 0.27, 0.31, 0.28))
    return clear * reflectance + (1 - clear) * mineral, clear * transmittance
