"""A target's values in the units that are asked for, from the units that its columns state."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..formulas import Formula
from ..spectra.cells import listing
from .units import Part, Unit, read_unit, stated_unit

# A gram of water fills a cubic centimetre, so leaf water in g/cm² is also a thickness in cm.
_WATER = (Part("mass", 1), Part("length", 0.01, -3))
_DEPTH, _LOAD = {"length": 1}, {"mass": 1, "length": -2}
_MILLILITRE = (Part("length", 0.01, 3),)
# People round their own conversions, as 28.3 g for an ounce.
_ROUNDING = 0.01


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """A target as it is typed, its formula if it is one, each name's heading, and their values."""

    text: str
    formula: Formula | None
    headings: Mapping[str, str]
    columns: Mapping[str, Floats]

    @property
    def numbers(self) -> tuple[float, ...]:
        """The formula's constants."""
        return self.formula.numbers if self.formula else ()

    @property
    def large_numbers(self) -> list[float]:
        """The constants of a size that conversions have."""
        return [each for each in self.numbers if not (each == 0 or 0.1 < each < 10)]

    def scaled(self, factors: Mapping[str, float]) -> Floats:
        """The result, with some columns multiplied first."""
        named = {
            name: self.columns[heading] * factors.get(heading, 1.0)
            for name, heading in self.headings.items()
        }
        return self.formula.evaluate(named) if self.formula else named[self.text]

    def without_constants(self) -> Iterator["Arithmetic"]:
        """The target with 1 for up to three of its constants, in each way that there is."""
        for size in (1, 2, 3) if self.formula else ():
            for places in combinations(range(len(self.numbers))[:10], size):
                yield replace(self, formula=self.formula and self.formula.with_numbers(places, 1))

    def without_offsets(self) -> "Arithmetic":
        """The target with 0 for each constant that it adds or subtracts."""
        if not (self.formula and self.formula.offsets):
            return self
        return replace(self, formula=self.formula.with_numbers(self.formula.offsets, 0))


def in_units(target: Arithmetic, units: str) -> tuple[Floats, list[str]]:
    """The target's values in `units`, and notes on what was converted."""
    stated = {name: unit for name in target.columns if (unit := stated_unit(name))}
    wanted = read_unit(units)
    if wanted is None or not stated:
        return _as_typed(target, stated), []
    bare = target.without_offsets()
    if _powers(target, stated) is not None or _powers(bare, stated) is None:
        return _converted(target, stated, wanted, units)
    # An added constant, such as a blank's weight, is in the units of what it is added to.
    values, notes = _converted(bare, stated, wanted, units)
    if (factor := _ratio(values, bare.scaled({}))) is None:
        raise _mixed(target, stated)
    return factor * target.scaled({}), notes


def _converted(
    target: Arithmetic, stated: Mapping[str, Unit], wanted: Unit, units: str
) -> tuple[Floats, list[str]]:
    conversion = _conversion(target, stated, wanted, units)
    unconverted = f'"{target.text}" was taken as {units}, without converting {_quoted(stated)}.'
    if conversion is None:
        return _as_typed(target, stated), [unconverted]

    factors, size = conversion
    plain, values = target.scaled({}), target.scaled(factors) / size
    if np.allclose(values, plain, rtol=1e-9, atol=0, equal_nan=True):
        return plain, [unconverted] if len(factors) < len(stated) else []
    bare = (each.scaled(factors) / size for each in target.without_constants())
    if any(np.allclose(each, plain, _ROUNDING, atol=0, equal_nan=True) for each in bare):
        return plain, [f"{unconverted} The formula holds the conversion."]
    factor, unstated = _ratio(values, plain), target.columns.keys() - stated.keys()
    if target.large_numbers:
        # Beside a column without units, such as an absorbance, a constant may have any unit.
        if unstated or _powers(target, stated) is None:
            return _as_typed(target, stated), [unconverted]
        other = f" That takes a factor of {factor:.6g}." if factor else ""
        raise LeafcubeError(
            f'"{target.text}" holds {target.large_numbers[0]:g}, but that does not give {units} '
            f"from {_quoted(stated)}.{other} Write the conversion as a number of its own, apart "
            "from any count of leaves or sides.",
            "target",
        )
    how = f"multiplied by {factor:.6g}" if factor else "converted"
    notes = [f'"{target.text}" was {how}, to give {units} from {_quoted(factors)}.']
    if left := [name for name in target.columns if name not in factors]:
        notes.append(f"{_quoted(left)} went into it as typed.")
    return values, notes


def _conversion(
    target: Arithmetic, stated: Mapping[str, Unit], wanted: Unit, units: str
) -> tuple[dict[str, float], float] | None:
    """What to multiply columns by and then divide the result by. None to leave it as typed."""
    powers = _powers(target, stated)
    unstated = [name for name in target.columns if name not in stated]
    # Beside a concentration without units, a volume on an area is no depth of water.
    is_extract = unstated and powers == _DEPTH and wanted.powers == _LOAD
    if powers is not None and not is_extract and (size := _size_as(wanted, powers)) is not None:
        return _sizes(stated), size
    # A number such as 0.9 may be a molar mass or a calibration, which changes the kind of unit.
    # A 0 stands for an offset that was taken out, so that is a calibration too.
    may_convert = target.large_numbers or any(each % 1 or not each for each in target.numbers)
    if powers is not None and not unstated:
        if may_convert or not all(unit.is_sure for unit in stated.values()):
            return None
        if target.numbers and _lacks_millilitres(target, stated, powers, wanted):
            return None
        raise _other_kind(target, stated, wanted, units)

    factors = {name: each for name, unit in stated.items() if (each := _to_suit(unit, wanted))}
    unsuited = {name: unit for name, unit in stated.items() if unit.is_sure and name not in factors}
    # Chl in mg/g times a column without units may well give mg/m², but Chl in µg/g or % does not.
    starts_alike = all(
        unit.parts[0] == wanted.parts[0] or unit.parts == _MILLILITRE for unit in unsuited.values()
    )
    is_plain = starts_alike and all(math.isclose(each, 1) for each in factors.values())
    if not (unsuited and unstated) or may_convert or is_plain:
        return factors, 1.0
    if not all(unit.is_known for unit in (wanted, *unsuited.values())):
        raise _other_kind(target, unsuited, wanted, units)
    raise LeafcubeError(
        f'"{target.text}" cannot be converted to {units} from {_quoted(unsuited)} without the '
        f"units of {_quoted(unstated)}. Put those in the table's headings, or write the conversion "
        "into the target's formula.",
        "units",
    )


def _lacks_millilitres(
    target: Arithmetic, stated: Mapping[str, Unit], powers: dict[str, float], wanted: Unit
) -> bool:
    """Whether the target is in `wanted` as it stands, if a constant is an extract's volume."""
    per_ml = Unit((*wanted.parts, Part("length", 0.01, -3)))
    size = _ratio(target.scaled(_sizes(stated)), target.scaled({}))
    return powers == per_ml.powers and math.isclose(size or 0, per_ml.size)


def _other_kind(
    target: Arithmetic, stated: Mapping[str, Unit], wanted: Unit, units: str
) -> LeafcubeError:
    cause = f"by the units of {_quoted(stated)}, it is another kind of quantity"
    if unknown := [name for name, unit in stated.items() if not unit.is_known]:
        cause = f"Leafcube does not know the units of {_quoted(unknown)}"
    elif not wanted.is_known:
        cause = f"Leafcube does not know that unit, and the table has {_quoted(stated)}"
    return LeafcubeError(
        f'"{target.text}" cannot be converted to {units}: {cause}. Change or leave out --units, '
        "correct the table's units, or write the conversion into the target's formula.",
        "units",
    )


def _as_typed(target: Arithmetic, stated: Mapping[str, Unit]) -> Floats:
    """The target without any conversion, unless it would take milligrams from grams."""
    plain = target.scaled({})
    is_mixed = any(
        one.powers == other.powers and not math.isclose(one.size, other.size)
        for one, other in combinations(stated.values(), 2)
    )
    if not is_mixed or _powers(target, stated) is None:
        return plain
    ways = (each.scaled(_sizes(stated)) for each in chain([target], target.without_constants()))
    if any(_ratio(each, plain, _ROUNDING) for each in ways):
        return plain
    raise _mixed(target, stated)


def _mixed(target: Arithmetic, stated: Mapping[str, Unit]) -> LeafcubeError:
    return LeafcubeError(
        f'"{target.text}" adds or subtracts columns in different units: {_quoted(stated)}. '
        "Give --units and a formula without conversions, or put the columns in one unit.",
        "units",
    )


def _quoted(headings: Iterable[str]) -> str:
    return listing([f'"{name}"' for name in headings])


def _sizes(stated: Mapping[str, Unit]) -> dict[str, float]:
    return {name: unit.size for name, unit in stated.items()}


def _powers(target: Arithmetic, stated: Mapping[str, Unit]) -> dict[str, float] | None:
    """The result's power of each kind of unit: doubling all lengths gives 4 times an area.

    None where it has none, as with a logarithm, or a mass plus an area. Columns without units
    count as plain numbers, where they are factors of the result.
    """
    powers, base = {}, target.scaled(_sizes(stated))
    if _ratio(target.scaled(dict.fromkeys(target.columns, 2.0) | _sizes(stated)), base) is None:
        return None
    for kind in {kind for unit in stated.values() for kind in unit.powers}:
        doubled = {name: unit.size * 2 ** unit.powers.get(kind, 0) for name, unit in stated.items()}
        if (ratio := _ratio(target.scaled(doubled), base)) is None:
            return None
        powers[kind] = round(math.log2(ratio), 6)
        if powers[kind] % 0.5:
            return None
    return {kind: power for kind, power in powers.items() if power}


def _ratio(these: Floats, those: Floats, within: float = 1e-6) -> float | None:
    """The one factor above 0 between two sets of values, if there is one."""
    with np.errstate(all="ignore"):
        ratios = these / those
    ratios = ratios[np.isfinite(ratios)]
    is_one = len(ratios) and ratios[0] > 0 and np.allclose(ratios, ratios[0], within, atol=0)
    return float(ratios[0]) if is_one else None


def _size_as(wanted: Unit, powers: dict[str, float]) -> float | None:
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
    is_part = wanted.powers and kind in sizes and not others and power <= 2
    return (size / sizes[kind]) ** power if is_part else None
