"""What a fitted value asks of its own arrays."""

import numpy as np

from ..arrays import Floats, Integers

MAX_COLUMNS = 50_000


def require(condition: object, problem: str) -> None:
    """Raise ValueError with `problem` unless `condition` holds."""
    if not condition:
        raise ValueError(problem)


def check_numbers(name: str, array: Floats, *shape: int | None) -> None:
    """Require finite float32 or float64 of this shape, where None is any length but 0."""
    require(array.dtype in (np.float32, np.float64), f"{name} must be floats, not {array.dtype}")
    fits = array.ndim == len(shape) and all(
        found > 0 if wanted is None else found == wanted
        for found, wanted in zip(array.shape, shape, strict=True)
    )
    require(fits, f"{name} cannot have the shape {array.shape}")
    require(np.isfinite(array).all(), f"{name} must be finite")


def check_indexes(name: str, array: Integers, count: int, lowest: int = 0) -> None:
    """Require a list of at least one whole number, all from `lowest` to below `count`."""
    is_list = array.dtype.kind == "i" and array.ndim == 1 and len(array) > 0
    require(is_list, f"{name} must be a list of whole numbers")
    require(lowest <= array.min() and array.max() < count, f"{name} point outside their array")


def check_inputs(inputs: int) -> None:
    """Require a believable number of input columns."""
    require(0 < inputs <= MAX_COLUMNS, f"there cannot be {inputs} inputs")
