"""Simulated leaves of many kinds, for the starter models and the demo."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .constants import constants_at
from .prospect import Prospect

# Two real leaves with the same contents differ by about this much in what they absorb, because
# chloroplasts clump and the laboratory errs. Without it, a model would trust itself too far.
_UNEVENNESS = 0.13


@dataclass(frozen=True, eq=False)
class SimulatedLeaves:
    """(leaves, constituents) contents in the order of `CONSTITUENTS`, and (leaves, bands) optics."""

    contents: Floats
    reflectance: Floats
    transmittance: Floats


def simulate_leaves(bands: Bands, count: int, random: np.random.Generator) -> SimulatedLeaves:
    """Leaves from yellow to dark green and from thin to thick, a few of them red or browning."""

    def around(middle: float | Floats, spread: float) -> Floats:
        return middle * np.exp(random.normal(0, spread, count))

    def rarely(share: float, most: float) -> Floats:
        return (random.random(count) < share) * random.uniform(0, most, count)

    chlorophyll = 1 + 104 * random.beta(1.6, 2.6, count)
    thickness = around(1, 0.35) * (0.75 + chlorophyll / 160)
    contents = np.column_stack(
        [
            chlorophyll,
            around(2 + 0.17 * chlorophyll, 0.25),
            random.exponential(0.8, count) + rarely(0.1, 15),
            rarely(0.15, 0.4),
            around(0.0115 * thickness, 0.25),
            around(0.0047 * thickness, 0.3),
        ]
    )
    layers = np.clip(1 + around(0.5 * thickness, 0.35), 1, 3.2)
    acting = contents * np.exp(random.normal(0, _UNEVENNESS, contents.shape))
    reflectance, transmittance = Prospect(constants_at(bands))(layers, acting)
    surface = random.normal(0.005, 0.008, (count, 1))
    return SimulatedLeaves(
        contents, surface + (1 - surface) * reflectance, (1 - surface) * transmittance
    )
