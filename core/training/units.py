"""Whether a target's formula gives the mass per area that its units say, as for dust."""

import re
import unicodedata

import numpy as np

from ..errors import LeafcubeError
from ..spectra.columns import Columns, column_name, column_numbers
from .target import as_formula

_GRAMS = {"kg": 1e3, "g": 1.0, "mg": 1e-3, "μg": 1e-6, "ug": 1e-6}
_SQUARE_METRES = {"m2": 1.0, "dm2": 1e-2, "cm2": 1e-4, "mm2": 1e-6}


def check_units(columns: Columns, target: str, units: str) -> None:
    """Refuse a formula whose columns are headed in other units, unless it has a factor for that."""
    formula, wanted = as_formula(columns, target), _words(units)
    if formula is None or any(not 0.1 < each < 10 for each in formula.numbers):
        return
    if len(wanted) != 2 or wanted[0] not in _GRAMS or wanted[1] not in _SQUARE_METRES:
        return
    headings = {name: column_name(columns, name) for name in formula.names}
    factors = {name: _factor(heading, *wanted) for name, heading in headings.items()}
    values = {name: column_numbers(columns, name) for name in formula.names}
    converted = formula.evaluate({name: values[name] * factors[name] for name in values})
    with np.errstate(all="ignore"):
        ratios = converted / formula.evaluate(values)
    ratios = ratios[np.isfinite(ratios)]
    if np.allclose(ratios, 1):
        return
    odd = " and ".join(f'"{headings[name]}"' for name in headings if factors[name] != 1)
    advice = "Convert the columns to those units"
    if np.allclose(ratios, ratios[0], atol=0):
        advice = f'Write it as "({target}) * {ratios[0]:.10g}"'
    raise LeafcubeError(
        f"The target does not come out in {units}, because of the units of {odd}. {advice}, or "
        "correct --units.",
        "target",
    )


def _words(text: str) -> list[str]:
    """A heading or a unit as plain words: "Area (cm²)" is area, cm2 and "g m-2" is g, m2."""
    plain = re.sub(r"(?<=m)[\^−-]+2", "2", unicodedata.normalize("NFKC", text).lower())
    return [word for word in re.findall(r"[^\W_]+", plain) if word != "per"]


def _factor(heading: str, mass: str, area: str) -> float:
    """What takes a column to these units, where its heading ends in one of mass or of area."""
    words = _words(heading)
    if len(words) < 2 or words[-2] in _GRAMS or re.search(r"/\W*\w+\W*$", heading):
        return 1.0
    for sizes, wanted in ((_GRAMS, mass), (_SQUARE_METRES, area)):
        if words[-1] in sizes:
            return sizes[words[-1]] / sizes[wanted]
    return 1.0
