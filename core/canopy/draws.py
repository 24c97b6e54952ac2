"""Random numbers for a batch of simulated pixels."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats


class Draws:
    """Each draw is a float32 (pixels, 1) column, which broadcasts over the bands.

    `rough` is 0 for the share of pixels that stay as a textbook has them, and 1 for those that get
    what real ones have besides. A model then stays sharp on the first and sturdy on the second.
    """

    def __init__(self, pixels: int, seed: Sequence[int], plain_share: float) -> None:
        self.pixels, self.seed = pixels, tuple(seed)
        self.random = np.random.default_rng(self.seed)
        self.rough = (~self.chance(plain_share)).astype(np.float32)

    def uniform(self, low: float = 0.0, high: float = 1.0) -> Floats:
        return low + (high - low) * self.random.random((self.pixels, 1), np.float32)

    def normal(self, spread: float, columns: int = 1) -> Floats:
        return spread * self.random.standard_normal((self.pixels, columns), np.float32)

    def chance(self, share: float) -> np.ndarray:
        return self.uniform() < share

    def mostly_small(self, most: float, power: float = 3) -> Floats:
        """From 0 to `most` and usually near 0, for rough pixels; 0 for the others."""
        return most * self.uniform() ** power * self.rough

    def rows_of(self, table: Floats) -> Floats:
        return table[self.random.integers(len(table), size=self.pixels)]
