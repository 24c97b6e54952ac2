"""Numbers and names as reports and dialogs print them."""

import math


def figure(value: float, units: str = "") -> str:
    """A number to three significant digits, or to the nearest whole one, with its units."""
    if not math.isfinite(value):
        return "–"
    return f"{value:{'.0f' if abs(value) >= 100 else '.3g'}} {units}".rstrip()


def percentage(share: float) -> str:
    """A share of 1 in percent. One that is small but not nothing says so."""
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def with_units(name: str, units: str) -> str:
    """A quantity's name, with its units in brackets unless they only repeat it, as SPAD does."""
    return name if units.casefold() in ("", name.casefold()) else f"{name} ({units})"
