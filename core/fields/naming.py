"""Names for features, and for the columns that join theirs."""

import re
from collections.abc import Iterable
from itertools import count

from ..cubes.vector_files import Features
from ..spectra.cells import name_key

# Headings that name a feature, the likeliest first.
_NAMING = (
    "id",
    "(plot|sample|field|parcel|point|block|tree|site)(id|name|no|nr|num|number|code)?",
    "name|label|code",
    "(?!fid|objectid|ogcfid).*(id|name|code)",
)


def feature_names(features: Features) -> tuple[str, ...]:
    """A distinct name for each feature: from its attributes, or else its number from 1."""
    distinct = {
        name: text
        for name in features.attributes
        if all(text := features.text(name)) and len(set(text)) == len(text)
    }
    for pattern in _NAMING:
        for name, text in distinct.items():
            if re.fullmatch(pattern, name_key(name)):
                return text
    for text in distinct.values():
        if all(re.search(r"[^\W\d]", cell) and len(cell) <= 40 for cell in text):
            return text
    return tuple(str(number + 1) for number in range(len(features.geometries)))


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else the first of name_2, name_3 and so on that is not taken in any case."""
    used = {each.casefold() for each in taken}
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each.casefold() not in used)
