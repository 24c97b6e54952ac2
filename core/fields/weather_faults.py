"""The zeros that a weather logger writes where a sensor gave nothing."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Flags, Floats
from .weather_columns import Column

# A zero is weather where one of the nearest days comes this close to it, in °C, MJ/m², m/s or mm.
# Air is never wholly dry.
_CLOSE = {
    **dict.fromkeys(("t_min", "t_max", "dew"), 12.0),
    **dict.fromkeys(("rh", "rh_min", "rh_max", "vapour"), 0.0),
    "radiation": 1.0,
    "wind": 1.5,
    "eto": 1.5,
}
# Only wintry weather stays at 0 for a whole day.
_CLOSE_IF_FLAT_C = 5.0
_NEAREST_DAYS = 6
_STUCK_DAYS = 3


def false_zeros(values: Mapping[str, Floats], columns: Mapping[str, Column]) -> dict[str, Flags]:
    """For each of `columns`, the days on which its zero stands for a missing value."""
    # A logger's 0 is in the table's own unit, such as °F.
    zero = {key: values[key] == column.unit.offset for key, column in columns.items()}
    sensors = [key for key in columns if key in _CLOSE]
    false = {key: _unlikely(values[key], zero[key], _CLOSE[key]) for key in sensors}
    if {"t_min", "t_max"} <= false.keys():
        is_flat = zero["t_min"] & _unlikely(values["t_max"], zero["t_max"], _CLOSE_IF_FLAT_C)
        false["t_min"] |= is_flat
        false["t_max"] |= is_flat
    is_silent = np.all([zero[key] | np.isnan(values[key]) for key in sensors], axis=0)
    is_dead = is_silent & (np.any(list(false.values()), axis=0) | is_silent.all())
    return {key: zero[key] & (is_dead | false.get(key, False)) for key in columns}


def _unlikely(values: Floats, zero: Flags, close: float) -> Flags:
    """The zeros that are far from the other days' values, or that are all that a sensor gave."""
    others = np.flatnonzero(np.isfinite(values) & ~zero)
    if not len(others):
        return zero & (close == 0 or zero.sum() >= _STUCK_DAYS)
    unlikely = np.zeros_like(zero)
    for day in np.flatnonzero(zero):
        nearest = others[np.argsort(np.abs(others - day), kind="stable")[:_NEAREST_DAYS]]
        unlikely[day] = np.abs(values[nearest] - values[day]).min() > close
    return unlikely
