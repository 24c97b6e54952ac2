"""Names for the kinds of array that the engine passes around.

Spectra and features have the shape (samples, bands), in either memory order. Pixels come in
Fortran order, one band after another, so code that runs on pixels keeps that order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def evenly(count: int, most: int) -> slice:
    """Every nth of `count` items, such that at most `most` are left."""
    return slice(None, None, max(1, -(-count // most)))
