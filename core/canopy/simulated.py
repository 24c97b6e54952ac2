"""Simulated leaves of many kinds, for the starter models and the demo."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .constants import FLUORESCENCE, bumps, constants_at
from .prospect import Prospect

# Two real leaves with the same contents differ by about this much in what they absorb, because
# chloroplasts clump and the laboratory errs. Without it, a model would trust itself too far.
_UNEVENNESS = 0.13
# Real leaves reflect less than PROSPECT's with the same chlorophyll and water. These factors take
# out most of that bias on 200 leaves of the ANGERS data.
_ACTING = (1.2, 1, 1, 1, 1.2, 1)


@dataclass(frozen=True, eq=False)
class SimulatedLeaves:
    """(leaves, constituents) contents, ordered as `CONSTITUENTS`, and (leaves, bands) optics."""

    contents: Floats
    reflectance: Floats
    transmittance: Floats


def simulate_leaves(bands: Bands, count: int, generator: np.random.Generator) -> SimulatedLeaves:
    """Leaves from yellow to dark green and from thin to thick, a few of them red or browning."""

    def around(middle: float | Floats, spread: float) -> Floats:
        return middle * np.exp(generator.normal(0, spread, count))

    def rarely(share: float, most: float) -> Floats:
        return (generator.random(count) < share) * generator.uniform(0, most, count)

    chlorophyll = 1 + 104 * generator.beta(1.6, 2.6, count)
    thickness = around(1, 0.3) * (0.75 + chlorophyll / 160)
    contents = np.column_stack(
        [
            chlorophyll,
            around(2 + 0.17 * chlorophyll, 0.25),
            generator.exponential(1.5, count) + rarely(0.1, 15),
            rarely(0.15, 0.4),
            around(0.0108 * thickness, 0.2),
            around(0.0047 * thickness, 0.3),
        ]
    )
    layers = np.clip(1 + around(0.5 * thickness, 0.35), 1, 3.2)
    acting = contents * _ACTING * np.exp(generator.normal(0, _UNEVENNESS, contents.shape))
    model, nm = Prospect(constants_at(bands)), bands.centres_nm
    # Nor do real leaves follow PROSPECT's absorption spectra in every detail.
    ripples = bumps(nm, [(centre, 0.022 * centre, 1) for centre in np.geomspace(400, 2500, 70)])
    absorption = (
        acting @ model.absorption * np.exp(generator.normal(0, 0.07, (count, 70)) @ ripples)
    )
    reflectance, transmittance = model.optics(layers, absorption)
    reflectance += generator.uniform(0, 1.5, (count, 2)) @ bumps(nm, FLUORESCENCE)
    surface = generator.normal(0.003, 0.008, (count, 1))
    return SimulatedLeaves(
        contents, surface + (1 - surface) * reflectance, (1 - surface) * transmittance
    )
