"""Names for features, and for the columns that join theirs."""

import re
from collections.abc import Iterable
from itertools import count

from ..cubes.vector_files import Features
from ..spectra.cells import is_number, name_key

_KEYS = ("fid", "objectid", "ogcfid", "id")
# Headings that name a feature, the likeliest first.
_NAMING = (
    "id",
    "(plot|sample|field|parcel|point|block|tree|site)(id|name|no|nr|num|number|code)?",
    "name|label|code",
    "(?!fid|objectid|ogcfid).+(id|name|code)",
)


def feature_names(features: Features) -> tuple[str, ...]:
    """A distinct name for each feature: its `naming_attribute`, or else its number from 1."""
    name = naming_attribute(features)
    return features.text(name) if name else _counted(len(features.geometries))


def naming_attribute(features: Features) -> str | None:
    """The attribute that people know the features by, among those that tell them all apart."""
    distinct = {
        name: text
        for name in features.attributes
        if all(text := features.text(name)) and len(set(text)) == len(text)
    }
    named = [name for each in _NAMING for name in distinct if re.fullmatch(each, name_key(name))]
    # A GIS adds ids that only count the rows. A sheet's plot numbers would match them by chance.
    counters = {_counted(len(features.geometries), first) for first in (0, 1)}
    others = [name for name in features.attributes if name_key(name) not in _KEYS]
    candidates = (
        *(name for name in named if name_key(name) != "id" or distinct[name] not in counters),
        *named,
        *(name for name in others if name in distinct and all(map(_is_label, distinct[name]))),
        *(name for name in others[:1] if name in distinct and "".join(distinct[name]).isdecimal()),
    )
    return next(iter(candidates), None)


def _counted(features: int, first: int = 1) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + features)))


def _is_label(cell: str) -> bool:
    return len(cell) <= 40 and not is_number(cell) and any(map(str.isalpha, cell))


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else the first of name_2, name_3 and so on that is not taken in any case."""
    used = {each.casefold() for each in taken}
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each.casefold() not in used)
