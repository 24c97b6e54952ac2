"""A target's values in the units that are asked for, from the units that its columns state."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..spectra.cells import listing
from .units import KINDS, Part, Unit, read_unit, stated_unit

# A gram of water fills a cubic centimetre, so leaf water in g/cm² is also a thickness in cm.
_WATER = (Part("mass", 1), Part("length", 0.01, -3))
_DEPTH, _LOAD = (0, 1, 0, 0, 0), (1, -2, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """A target as it is typed, its columns by heading, its constants, and how it is worked out."""

    text: str
    columns: Mapping[str, Floats]
    numbers: tuple[float, ...]
    evaluate: Callable[[Mapping[str, Floats]], Floats]

    def scaled(self, factors: Mapping[str, float]) -> Floats:
        """The result, with some columns multiplied first."""
        return self.evaluate(
            {name: values * factors.get(name, 1.0) for name, values in self.columns.items()}
        )


def in_units(target: Arithmetic, units: str) -> tuple[Floats, list[str]]:
    """The target's values in `units`, and notes on what was converted."""
    plain, wanted = target.scaled({}), read_unit(units)
    stated = {name: unit for name in target.columns if (unit := stated_unit(name))}
    if wanted is None or not stated:
        return plain, []
    headings = _quoted(list(stated))
    unconverted = plain, _unconverted(target, units, list(stated))
    notes: list[str] = []
    has_factor = not all(each == 0 or 0.1 < each < 10 for each in target.numbers)

    powers = _powers(target, stated) if len(stated) == len(target.columns) else None
    if powers is None:
        factors = {name: each for name, unit in stated.items() if (each := _to_suit(unit, wanted))}
        values, headings = target.scaled(factors), _quoted(list(factors))
        notes = _unconverted(target, units, [name for name in stated if name not in factors])
    elif (size := _size_as(wanted, powers)) is not None:
        values = target.scaled({name: unit.size for name, unit in stated.items()}) / size
    # A number such as 0.9 may be a molar mass or a calibration, which changes the kind of unit.
    elif has_factor or any(each % 1 for each in target.numbers):
        return unconverted
    elif all(unit.is_sure for unit in stated.values()):
        raise LeafcubeError(
            f'"{target.text}" cannot be converted to {units}: by the units of {headings}, it is '
            "another kind of quantity. Change or leave out --units, correct the table's units, or "
            "write the conversion into the target's formula.",
            "units",
        )
    else:
        return unconverted

    if np.allclose(values, plain, rtol=1e-9, atol=0, equal_nan=True):
        return plain, notes
    if has_factor:
        return unconverted
    factor = _ratio(values, plain)
    how = f"multiplied by {factor:.6g}" if factor else "converted"
    return values, [f'"{target.text}" was {how}, to give {units} from {headings}.', *notes]


def _quoted(headings: list[str]) -> str:
    return listing([f'"{name}"' for name in headings])


def _unconverted(target: Arithmetic, units: str, headings: list[str]) -> list[str]:
    note = f'"{target.text}" was taken as {units}, without converting {_quoted(headings)}.'
    return [note] if headings else []


def _powers(target: Arithmetic, stated: Mapping[str, Unit]) -> tuple[float, ...] | None:
    """The result's power of each kind of unit: doubling all lengths gives 4 times an area.

    None where it has none, as with a logarithm, or a mass plus an area.
    """
    powers = []
    base = target.scaled({name: unit.size for name, unit in stated.items()})
    for kind in range(len(KINDS)):
        doubled = {name: unit.size * 2.0 ** unit.powers[kind] for name, unit in stated.items()}
        if (ratio := _ratio(target.scaled(doubled), base)) is None:
            return None
        powers.append(round(math.log2(ratio), 6))
    return tuple(powers)


def _ratio(these: Floats, those: Floats) -> float | None:
    """The one factor above 0 between two sets of values, if there is one."""
    with np.errstate(all="ignore"):
        ratios = these / those
    ratios = ratios[np.isfinite(ratios)]
    is_one = len(ratios) and ratios[0] > 0 and np.allclose(ratios, ratios[0], rtol=1e-6, atol=0)
    return float(ratios[0]) if is_one else None


def _size_as(wanted: Unit, powers: tuple[float, ...]) -> float | None:
    """The size of `wanted` as a unit with these powers, or None where it is not one."""
    if (wanted.powers, powers) == (_DEPTH, _LOAD):
        return Unit(wanted.parts + _WATER).size
    if (wanted.powers, powers) == (_LOAD, _DEPTH):
        return wanted.size / Unit(_WATER).size
    return wanted.size if wanted.powers == powers else None


def _to_suit(unit: Unit, wanted: Unit) -> float | None:
    """What takes a column to `wanted`, or to the mass, length or area that `wanted` is made of.

    That is all that can be done where another column of the formula states no units.
    """
    if unit.powers == wanted.powers:
        return unit.size / wanted.size
    sizes = {part.kind: part.size for part in wanted.parts}
    (kind, size, power), *others = unit.parts
    is_part = any(wanted.powers) and kind in sizes and not others and power <= 2
    return (size / sizes[kind]) ** power if is_part else None
