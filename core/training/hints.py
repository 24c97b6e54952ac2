"""The formula that a user may have meant by a target that cannot be read."""

import re

from ..errors import LeafcubeError
from ..formulas import Formula
from ..spectra.cells import find_name, name_key
from ..spectra.columns import Columns, numeric_columns
from .units import name_and_units


def with_brackets(columns: Columns, target: str) -> str | None:
    """The target with [brackets] around its columns' names, if that makes it a sound formula."""
    names = {each for heading in columns for each in (heading, name_and_units(heading)[0])}
    spaced = sorted((name for name in names if not name.isidentifier()), key=len, reverse=True)
    pattern = "|".join(rf"(?<![\w\[`]){re.escape(name)}(?!\w)" for name in spaced)
    meant = re.sub(rf"(?i)`.*?`|\[.*?\]|({pattern or '$^'})", _bracketed, target)
    try:
        used = Formula(meant).names
    except LeafcubeError:
        return None
    return meant if all(find_name(columns, name) for name in used) else None


def mean_of_numbered(columns: Columns, target: str) -> str | None:
    """The formula for the mean of columns such as SPAD1 and SPAD2, where the target is SPAD."""
    numbered = re.compile(re.escape(name_key(target)) + "[0-9]{1,2}")
    names = [name_and_units(heading)[0] for heading in numeric_columns(columns)]
    terms = [_quoted(name) for name in names if numbered.fullmatch(name_key(name))]
    return f"({' + '.join(terms)}) / {len(terms)}" if 1 < len(terms) < 10 else None


def _bracketed(found: re.Match[str]) -> str:
    return _quoted(found[1]) if found[1] else found[0]


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`" if "[" in name else f"[{name}]"
