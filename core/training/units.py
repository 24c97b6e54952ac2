"""The units in a column's heading, and the factor to the mass per area that a user asks for."""

import re
import unicodedata

_GRAMS = {"kg": 1e3, "g": 1.0, "mg": 1e-3, "μg": 1e-6, "ug": 1e-6}
_SQUARE_METRES = {"m2": 1.0, "dm2": 1e-2, "cm2": 1e-4, "mm2": 1e-6}


def name_and_units(heading: str) -> tuple[str, str]:
    """The two parts of a heading such as "Chl (mg/m²)". Without brackets, it is all name."""
    parts = re.fullmatch(r"(.+?) +[(\[]([^()\[\]]+)[)\]]", heading)
    return (parts[1], parts[2]) if parts else (heading, "")


def factor_to(heading: str, units: str) -> float:
    """What takes a column's mass, area or mass per area to those of `units`, such as g/m².

    It is 1 where the heading does not end in such a unit, or `units` is not a mass per area.
    """
    wanted, words = _words(units), _words(heading)
    if len(wanted) != 2 or wanted[0] not in _GRAMS or wanted[1] not in _SQUARE_METRES:
        return 1.0
    if len(words) < 2:
        return 1.0
    mass, area = _GRAMS[wanted[0]], _SQUARE_METRES[wanted[1]]
    before, last = words[-2:]
    if before in _GRAMS and last in _SQUARE_METRES:
        return _GRAMS[before] / mass * area / _SQUARE_METRES[last]
    # Any other ratio, such as mg/g or µmol m-2, is neither a mass nor an area.
    if before in _GRAMS or re.search(r"(/|\bper\b)\W*\w+\W*$|[−⁻-][12¹²]\W*$|mol", heading):
        return 1.0
    return _GRAMS.get(last, mass) / mass * _SQUARE_METRES.get(last, area) / area


def _words(text: str) -> list[str]:
    """A heading or a unit as plain words: "Area (cm²)" is area, cm2 and "g m-2" is g, m2."""
    plain = re.sub(r"(?<=m)[\^−-]+2", "2", unicodedata.normalize("NFKC", text).lower())
    return [word for word in re.findall(r"[^\W_]+", plain) if word != "per"]
