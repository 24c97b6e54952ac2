"""What plants hold besides live leaves, as (tissues, 2, bands) reflectance and transmittance."""

import numpy as np

from ..arrays import Floats
from .constants import bumps
from .prospect import Prospect


def dead_leaves(model: Prospect) -> Floats:
    """Straw, litter and bark."""
    low, high = (1.5, 0, 0, 0, 0.3, 0, 0.005), (3, 0, 3, 0, 2.5, 0.003, 0.02)
    drawn = np.random.default_rng(0).uniform(low, high, (64, len(low)))
    return np.stack(model(drawn[:, 0], drawn[:, 1:]), axis=1).astype(np.float32)


def stems(model: Prospect) -> Floats:
    """Stalks, twigs and fruit: opaque, and with ten times a leaf's water. Bark's tannins darken
    them far into the infrared."""
    generator, count = np.random.default_rng(0), 128
    contents = generator.uniform((0, 0, 0, 0, 0.01, 0.005), (40, 8, 0, 1, 0.25, 0.04), (count, 6))
    tannin, reach_nm = generator.uniform((0, 150), (1, 300), (count, 2)).T[:, :, None]
    absorption = contents @ model.absorption + tannin * np.exp((800 - model.centres_nm) / reach_nm)
    reflectance, _ = model.optics(generator.uniform(4, 12, count), absorption)
    return np.stack([reflectance, 0 * reflectance], axis=1).astype(np.float32)


def petals(model: Prospect) -> Floats:
    """Thin leaves without chlorophyll: white, yellow with carotenoids, or red to blue with an
    anthocyanin, whose band lies where the cell's acidity and metals put it."""
    generator, count = np.random.default_rng(0), 256

    def pigment(share: float, most: float) -> Floats:
        return most * generator.random(count) ** 2 * (generator.random(count) < share)

    low, high = (0, 0, 0, 0, 0.004, 0.001), (0, 0, 0, 0.05, 0.015, 0.003)
    contents = generator.uniform(low, high, (count, 6))
    contents[:, 1] = pigment(0.35, 25)
    anthocyanins = np.c_[generator.uniform((500, 30), (610, 50), (count, 2)), pigment(0.6, 2.5)]
    absorption = contents @ model.absorption + bumps(model.centres_nm, anthocyanins.tolist())
    optics = model.optics(generator.uniform(1.2, 2.5, count), absorption)
    return np.stack(optics, axis=1).astype(np.float32)
