"""The loop over tiles of samples that predictors share."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats
from ...features.columns import BATCH, by_column

_TILE_BYTES = 600_000


def in_tiles(predict: Callable[[Floats], Floats], x: Floats, inputs: int, width: int) -> Floats:
    """Apply `predict` to (inputs, samples) tiles whose `width` working rows stay in the cache."""
    columns = by_column(x, inputs)
    size = BATCH * max(_TILE_BYTES // (4 * BATCH * width), 2)
    values = np.empty(len(x), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(x), size):
            values[start : start + size] = predict(columns[:, start : start + size])
    return values
