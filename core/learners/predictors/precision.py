"""Predictors compute in the type of their arrays: float32 where that is exact enough."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ...arrays import Floats, evenly

Fitted = TypeVar("Fitted")

# The largest rounding error that speed may cost, as a share of the target's range.
TOLERANCE = 4e-5
_TRIED_ROWS = 500


def lightest(predictor: Fitted, x: Floats, y: Floats, tolerance: float = TOLERANCE) -> Fitted:
    """The predictor in float32, which is twice as fast, unless its large terms nearly cancel."""
    rows = x[evenly(len(x), _TRIED_ROWS)]
    try:
        with np.errstate(all="ignore"):
            light = _as_float32(predictor)
            error = np.abs(light(rows) - predictor(rows)).max()  # type: ignore[operator]
    except ValueError:  # Some number is too large for float32.
        return predictor
    return light if error <= tolerance * np.ptp(y) else predictor


def _as_float32(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.astype(np.float32)
    if isinstance(value, tuple):
        return tuple(map(_as_float32, value))
    if is_dataclass(value) and not isinstance(value, type):
        changes = {each.name: _as_float32(getattr(value, each.name)) for each in fields(value)}
        return replace(value, **changes)
    return value
