"""Telling reflectance from errors, counts and other quantities, by what a table calls them."""

import re
from pathlib import Path

from ..arrays import Floats
from ..errors import LeafcubeError
from .cells import name_key
from .conversion import file_id, over_reference
from .tables import Table

_VALUES = re.compile(r"(?:mean)?(?:refl?|reflect.*|r|rho|ρ|value|values|y|spectrum|column[0-9]+)")
_AVERAGES = re.compile("mean|average|avg|median")
_NOT_REFLECTANCE = re.compile(
    "((ir)?radiance|counts|absorbance|transmittance|uncertainty|stdev|stddev|standarddev).*"
    "|dn|sd|std|se|sem|min|max|error|dark|white|(white)?reference|target"
)
_OTHER_SERIES = re.compile(r"(t|tau|trans[a-z]*|abs[a-z]*|(ir)?rad[a-z]*|dn|counts?)[0-9]+(nm)?")


def check_title(path: Path, title: str) -> None:
    """Refuse a worksheet with a name such as "Transmittance"."""
    if _NOT_REFLECTANCE.fullmatch(name_key(title)):
        raise _not_reflectance(path, title)


def check_series(path: Path, first: str) -> None:
    """Refuse bands whose first heading is one such as T350 or abs350."""
    if _OTHER_SERIES.fullmatch(name_key(first)):
        raise _not_reflectance(path, first)


def reflectance_only(
    path: Path, names: list[str], values: Floats
) -> tuple[list[str], list[str], Floats]:
    """The headings, ids and values of the spectra, where other columns are errors or counts."""
    keys = [name_key(name) for name in names]
    if sorted(keys) == ["reference", "target"]:
        target, reference = keys.index("target"), keys.index("reference")
        ratio = over_reference(values[target], values[reference])
        return [names[target]], [file_id(path)], ratio[None]
    chosen = [place for place, key in enumerate(keys) if not _NOT_REFLECTANCE.fullmatch(key)]
    if not chosen:
        raise _not_reflectance(path, names[0])
    chosen = [place for place in chosen if not _AVERAGES.fullmatch(keys[place])] or chosen
    names = [names[place] for place in chosen]
    if all(_VALUES.fullmatch(keys[place]) or _AVERAGES.fullmatch(keys[place]) for place in chosen):
        ids = [f"{file_id(path)} {name}" if len(names) > 1 else file_id(path) for name in names]
    else:
        ids = [re.sub(r"(?i)(\.asd(\.ref)?)?( \(\d+\))?$", "", name) for name in names]
    return names, ids, values[chosen]


def value_column(table: Table, names: list[str]) -> str:
    """The reflectance of a long table: by its heading, or else the last that may be it."""
    if named := [name for name in names if _VALUES.fullmatch(name_key(name))]:
        return named[0]
    other = [name for name in names if _NOT_REFLECTANCE.fullmatch(name_key(name))]
    # The columns that describe samples have no more values than there are samples.
    few = len(table) / 5
    left = [name for name in names if name not in other]
    if other and not (left := [name for name in left if len(set(table.text(name))) > few]):
        raise _not_reflectance(table.path, other[0])
    return left[-1]


def _not_reflectance(path: Path, heading: str) -> LeafcubeError:
    return LeafcubeError(f'{path} holds "{heading}", not reflectance. Export reflectance.')
