"""The units that a heading states, or that a user asks for."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from ..spectra.cells import split_bracket

KINDS = ("mass", "length", "moles", "time", "SPAD")


class Part(NamedTuple):
    """One factor of a unit: cm⁻² is a length of `size` 0.01, to the `power` of -2."""

    kind: str
    size: float
    power: int = 1


_PREFIXES = {"": 1.0, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_PARTS = {
    **{f"{each}g": Part("mass", _PREFIXES[each]) for each in ("", *"kmun")},
    **{f"{each}m": Part("length", _PREFIXES[each]) for each in ("", *"dcmu")},
    **{f"{each}mol": Part("moles", _PREFIXES[each]) for each in ("", *"mun")},
    "t": Part("mass", 1e6),
    "ha": Part("length", 100, 2),
    "inch": Part("length", 0.0254),
    "l": Part("length", 0.1, 3),
    "ml": Part("length", 0.01, 3),
    "s": Part("time", 1),
    "h": Part("time", 3600),
    "d": Part("time", 86400),
    "spad": Part("SPAD", 1),
    "%": Part("share", 0.01),
    "ppm": Part("share", 1e-6),
}
_SPELLINGS = {
    "μ|micro|mc(?=g)": "u",
    "milli": "m",
    "centi": "c",
    "kilo": "k",
    r"gram(me)?s?\b|\bgms?\b(?![\^−-]*\d)": "g",
    r"met(er|re)s?\b": "m",
    r"moles?\b": "mol",
    r"\bdays?\b": "d",
    "percent": "%",
    r"\b(?:sq|square)\W*([dcm]?m)\b|\b([dcm]?m)\W*(?:sq|squared)\b": r"\1\2^2",
    r"\b([kmun]?g|[mun]?mol)(?=[dcm]?m[\^−-]+2)": r"\1 ",
    r"(/|\bper\b) *(leaf|plant|dis[ck]|sample)\b|\b(leaf|plant|dis[ck]|sample)[\^−-]+1": "",
    r"\b(sq|square)\W*in(ch|ches)?\b|\bin\^?2": "inch2",
    r"(?<=g)(fw|dw|fm|dm|chl)\b": "",
}
_WORD = re.compile(r"(/|\bper\b)? *(100 ?)?([^\W\d_]+|%)(?:\^?([−–-]?)([123])(?!\d))?|\S")
# These more often label a column: lower, middle, top, treatment 2, day 1, magnesium.
_LABEL = re.compile(r"(?:[lLtTsShHdD][0-9]?|[gG][0-9]|[mM]1|M3?|Mg)(?![^\W_])")


@dataclass(frozen=True)
class Unit:
    """A unit's factors. `is_sure` unless it may be part of a name, as in "chl_g"."""

    parts: tuple[Part, ...]
    is_sure: bool = True

    @property
    def size(self) -> float:
        """In grams, metres, moles and seconds."""
        return math.prod(part.size**part.power for part in self.parts)

    @property
    def powers(self) -> tuple[int, ...]:
        """The power of each of `KINDS`. Units convert where these are equal."""
        return tuple(sum(each.power for each in self.parts if each.kind == kind) for kind in KINDS)


def name_and_units(heading: str) -> tuple[str, str]:
    """The two parts of a heading such as "Chl (mg/m²)". Without brackets, it is all name."""
    name, units = split_bracket(heading)
    return (name, units) if name and units and not units.isdecimal() else (heading, "")


def read_unit(text: str) -> Unit | None:
    """The unit in "mg/m² leaf", "µg cm-2" or "sq cm", or None where it is not a known one.

    Every factor after the first divides, as in "ug_cm2". Other words say what was measured.
    """
    plain = unicodedata.normalize("NFKC", re.sub(r"\bMg(?=\W+ha)", "t", text)).lower()
    plain = plain.replace("_", " ")
    for pattern, spelling in _SPELLINGS.items():
        plain = re.sub(pattern, spelling, plain)
    parts: list[Part] = []
    for found in _WORD.finditer(re.sub(r"[.,·⋅∙*()\[\]]", " ", plain)):
        over, hundred, word, minus, power = found.groups()
        if word in _PARTS:
            kind, size, own = _PARTS[word]
            sign = -1 if parts or over or minus else 1
            parts.append(Part(kind, size, sign * own * int(power or 1)))
            parts += [Part("share", 100, sign)] if hundred else []
        elif not (word and parts) or over or hundred or power or word == "x":
            return None
    return Unit(tuple(parts)) if len(parts) > bool(_LABEL.match(text)) else None


def stated_unit(heading: str) -> Unit | None:
    """The unit in a heading's brackets, or at its end, as in "chl_mg_m2" and "area, cm²"."""
    if re.fullmatch(r"[^\W_]+[ _(]+M2\)?", heading) and "area" not in heading.lower():
        return None  # a second measurement
    if bracket := name_and_units(heading)[1]:
        return read_unit(bracket)
    for gap in re.finditer(r"(?<=\S)[\s_,]+", heading):
        name, rest = heading[: gap.start()], heading[gap.end() :]
        # In "leaf_Mg_ppm", "chl_m" and "leaves per m2" the units start later, or not at all.
        if _LABEL.match(rest) or rest == "m" or name.endswith(("_per", " per")):
            continue
        if unit := read_unit(rest):
            return Unit(unit.parts, is_sure=len(unit.parts) > 1)
    return None
