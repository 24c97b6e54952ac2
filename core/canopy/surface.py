"""What lies on a leaf and PROSPECT leaves out: wax, hair or dust."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

# The most that a clean leaf's surface reflects beyond PROSPECT's.
_BARE = 0.015


@dataclass(frozen=True, eq=False)
class Surface:
    """`values` is (leaves, 3): what the surface reflects in the red, and its opacity and tint.

    What it reflects beyond a clean leaf's is a `coating`. Wax is white and hides nothing more than
    it reflects: both are 0. Dust hides several times that, and brightens from blue to infrared.
    """

    values: Floats

    @property
    def coating(self) -> Floats:
        return np.maximum(self.values[:, :1] - _BARE, 0)

    @property
    def clear(self) -> Floats:
        """The (leaves, 1) share of the light that gets past the surface."""
        return (1 - self.values[:, :1]) * np.exp(-self.values[:, 1:2] * self.coating)

    def over(self, centres_nm: Floats, inner: Floats) -> Floats:
        """The (leaves, bands) reflectance of leaves that would reflect `inner` without it."""
        tint = self.values[:, 2:] * np.tanh((centres_nm - 670) / 200)
        return self.values[:, :1] + self.coating * tint + self.clear * inner
