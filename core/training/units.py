"""The units that a heading states, or that a user asks for."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from ..spectra.cells import name_key, split_bracket


class Part(NamedTuple):
    """One factor of a unit: cm⁻² is a length of `size` 0.01, to the `power` of -2."""

    kind: str
    size: float
    power: int = 1


_PREFIXES = {"": 1.0, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_PARTS = {
    **{f"{each}g": Part("mass", _PREFIXES[each]) for each in ("", *"kmun")},
    **{f"{each}m": Part("length", _PREFIXES[each]) for each in ("", *"kdcmu")},
    **{f"{each}mol": Part("moles", _PREFIXES[each]) for each in ("", *"munp")},
    "t": Part("mass", 1e6),
    "ha": Part("length", 100, 2),
    "l": Part("length", 0.1, 3),
    "ml": Part("length", 0.01, 3),
    "ul": Part("length", 0.001, 3),
    # The international pound and yard of 1959. An acre is 4,840 square yards.
    "lb": Part("mass", 453.59237),
    "oz": Part("mass", 453.59237 / 16),
    "inch": Part("length", 0.0254),
    "ft": Part("length", 0.3048),
    "yd": Part("length", 0.9144),
    "acre": Part("length", 0.9144 * 4840**0.5, 2),
    "kpa": Part("pressure", 1e3),
    "mpa": Part("pressure", 1e6),
    "bar": Part("pressure", 1e5),
    "s": Part("time", 1),
    "h": Part("time", 3600),
    "d": Part("time", 86400),
    "spad": Part("SPAD", 1),
    "fraction": Part("share", 1),
    "%": Part("share", 0.01),
    "‰": Part("share", 1e-3),
    "ppm": Part("share", 1e-6),
    "ppb": Part("share", 1e-9),
}
_ITEM = "(leaf|plant|dis[ck]|sample|pot|plot|tree|shoot)"
_LENGTH = "([kdcm]?m|inch|ft|yd)"
_CYRILLIC = str.maketrans("гдклмс", "gdklmc")
_SPELLINGS = {
    "μ|micro|m[ck](?=g)": "u",
    "milli": "m",
    "centi": "c",
    "kilo": "k",
    r"gram(me)?s?\b|\b(gms?|gr)\b(?![\^−-]*\d)": "g",
    r"met(er|re)s?\b": "m",
    r"moles?\b": "mol",
    r"\btonnes?\b": "t",
    r"\b(lbs|pounds?)\b": "lb",
    r"\bounces?\b": "oz",
    r"\bf(ee|oo)t\b": "ft",
    r"\b(yds|yards?)\b": "yd",
    r"\bacres\b|(?<=[/ ])ac\b": "acre",
    r"\bdays?\b": "d",
    r"percent|\bpct\b": "%",
    r"\binches\b|\bin(?=$|[\^−-]*\d)": "inch",
    r"^in |(?<=dry)-|(?<=fresh)-": "",
    rf"\b(?:sq|square)\W*{_LENGTH}\b|\b{_LENGTH}\W*(?:sq|squared)\b": r"\1\2^2",
    r"\b([kmun]?g|[mun]?mol)(?=[dcm]?m[\^−-]+2)": r"\1 ",
    rf"(/|\bper\b) *{_ITEM}\b|\b{_ITEM}[\^−-]+1": "",
    r"(?<=g)-?(fw|dw|fm|dm|chl)\b|(?<=mol) ?(co2|h2o|o2)\b|\bw/w\b": "",
}
_WORD = re.compile(r"(/|\bper\b)? *(100 ?)?([^\W\d_]+|[%‰])(?:\^?([−–-]?)([123])(?!\d))?|\S")
_GAP = re.compile(r"(?<=\S)[\s_,]+")
_DIVIDES = re.compile(r"/|\bper\b|[^\W\d_]\^?[−–-][123]|[x×] ?10|10\^")
# Units whose size depends on the country, the crop or the picture.
_UNSIZED = re.compile(r"(px|pixels|tons?|bu|bushels?|cwt|quintals?|gal|gallons?|fl oz)(?![^\W\d_])")
# These more often label a column: lower, middle, top, treatment 2, day 1, magnesium.
_LABEL = re.compile(r"(?:[lLtTsShHdD][0-9]?|[gG][0-9]|[mM]1|M3?|Mg)(?![^\W_])")


@dataclass(frozen=True)
class Unit:
    """A unit's factors. `is_sure` unless it may be part of a name, as in "chl_g"."""

    parts: tuple[Part, ...]
    is_sure: bool = True

    @property
    def size(self) -> float:
        """In grams, metres, moles, seconds and pascals."""
        return math.prod(part.size**part.power for part in self.parts)

    @property
    def powers(self) -> dict[str, float]:
        """The power of each kind that does not cancel. Units convert where these are equal."""
        kinds = {part.kind for part in self.parts} - {"share"}
        sums = {kind: sum(each.power for each in self.parts if each.kind == kind) for kind in kinds}
        return {kind: power for kind, power in sums.items() if power}

    @property
    def is_known(self) -> bool:
        """Whether its size is known. Any other unit is a kind of its own, equal only to itself."""
        return not self.parts[0].kind.startswith("?")


def name_and_units(heading: str) -> tuple[str, str]:
    """The two parts of a heading such as "Chl (mg/m²)". Without brackets, it is all name."""
    name, units = split_bracket(heading)
    return (name, units) if name and units and not units.isdecimal() else (heading, "")


def read_unit(text: str) -> Unit | None:
    """The unit in "mg/m² leaf", "a+b, µg cm-2" or "bu/ac". None for a label such as "June"."""
    if unit := _known(text):
        return unit
    for piece in map(str.strip, re.split("[,;±]", text)):
        if unit := _known(piece):
            return unit
        for gap in _GAP.finditer(piece):
            unit, before = _known(piece[gap.end() :]), piece[: gap.start()]
            # Words before a unit say what was measured, but a number or another unit changes it.
            is_changed = re.search("[0-9]", before) or _unknown(before)
            if unit and len(unit.parts) > 1 and not is_changed:
                return unit
    return _unknown(text)


def stated_unit(heading: str) -> Unit | None:
    """The unit in a heading's brackets, or at its end, as in "chl_mg_m2" and "area, cm²"."""
    if re.fullmatch(r"[^\W_]+[ _(]+M2\)?", heading) and "area" not in heading.lower():
        return None  # a second measurement
    for _ in range(2):  # a label may follow the units, as in "Chl (mg/m²) (June)"
        heading, bracket = split_bracket(heading)
        if unit := read_unit(bracket):
            return unit
    for gap in _GAP.finditer(heading):
        name, rest = heading[: gap.start()], heading[gap.end() :]
        # In "leaf_Mg_ppm", "chl_m" and "leaves per m2" the units start later, or not at all.
        if _LABEL.match(rest) or rest in ("m", "in", "fraction") or name.endswith(("_per", " per")):
            continue
        if unit := _known(rest):
            return Unit(unit.parts, is_sure=len(unit.parts) > 1)
        if _unknown(_GAP.split(rest)[0]):
            return _unknown(rest)
    return None


def _plain(text: str) -> str:
    """The text in lower case, with each unit in its one spelling."""
    plain = unicodedata.normalize("NFKC", re.sub(r"\bMg(?=\W+ha)", "t", text)).lower()
    plain = plain.replace("_", " ").translate(_CYRILLIC)
    for pattern, spelling in _SPELLINGS.items():
        plain = re.sub(pattern, spelling, plain)
    return plain


def _known(text: str) -> Unit | None:
    """Every factor after the first divides, as in "ug_cm2". Other words say what was measured."""
    parts: list[Part] = []
    for found in _WORD.finditer(re.sub(r"[.,·⋅∙*()\[\]]", " ", _plain(text))):
        over, hundred, word, minus, power = found.groups()
        if word in _PARTS:
            kind, size, own = _PARTS[word]
            sign = -1 if parts or over or minus else 1
            parts.append(Part(kind, size, sign * own * int(power or 1)))
            parts += [Part("share", 100, sign)] if hundred else []
        elif not (word and parts) or over or hundred or power or word == "x" or _unknown(word):
            return None
    return Unit(tuple(parts)) if len(parts) > bool(_LABEL.match(text)) else None


def _unknown(text: str) -> Unit | None:
    """Text that is plainly a unit, as "bu/ac" and "px" are and "Fv/Fm" is not, as its own kind."""
    plain = _plain(text)
    words = re.findall(r"[^\W\d_]+", plain)
    has_unit = any(word in _PARTS and not _LABEL.match(word) for word in words)
    if not (_UNSIZED.match(plain) or (has_unit and _DIVIDES.search(plain))):
        return None
    return Unit((Part("?" + name_key(re.sub(r"\bper\b|[−–-]1\b", "", plain)), 1),))
