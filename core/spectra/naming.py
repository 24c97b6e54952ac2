"""Columns' names that say all that their table does: their units, and which repeat they are."""

import re
from collections import defaultdict
from collections.abc import Mapping

from .cells import MISSING, name_key, split_bracket
from .columns import Columns, numeric_columns
from .headings import is_label


def fully_named(columns: Columns, units: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The columns, with a row of `units` in the headings of those that hold values: "W1 (g)".

    Columns that differ under one heading become "chl (1)" and "chl (2)", so that neither is "chl".
    """
    # The reader calls the second of several like headings "chl (2)".
    firsts = {heading: re.sub(r" \([0-9]+\)$", "", heading) for heading in columns}
    typed = {heading: first if first in columns else heading for heading, first in firsts.items()}
    measured = {typed[heading] for heading in numeric_columns(columns)}
    alike: dict[str, list[str]] = defaultdict(list)
    for heading, name in typed.items():
        is_value = name in measured and not is_label(name)
        alike[_with_unit(name, units.get(heading, "")) if is_value else heading].append(heading)
    names = {}
    for name, headings in alike.items():
        bare = split_bracket(name)[0]
        differ = len({columns[heading] for heading in headings}) > 1
        for number, heading in enumerate(headings, 1):
            names[heading] = f"{bare} ({number}){name[len(bare) :]}" if differ else name
    return {names[heading]: column for heading, column in columns.items()}


def _with_unit(heading: str, cell: str) -> str:
    unit = " ".join(re.sub(r"[()\[\]]", " ", cell).split())
    own = split_bracket(heading)[1]
    if unit.lower() in MISSING or name_key(unit) in ("unit", "units"):
        return heading
    return heading if own and name_key(own) == name_key(unit) else f"{heading} ({unit})"
