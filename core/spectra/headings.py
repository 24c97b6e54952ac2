"""Which of a table's headings are wavelengths, and which column names the samples."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .cells import is_number, name_key, spell, to_number
from .columns import Columns
from .conversion import LONGEST_NM, SHORTEST_NM, in_nanometres

_NUMBER = r"[0-9]{1,6}(?:[.,][0-9]{1,20}){0,2}(?:[eE][+-]?[0-9]{1,2})?"
_BARE = re.compile(rf"([^0-9]{{0,40}}?)({_NUMBER})([^0-9]{{0,40}}?)(?: \([0-9]+\))?")
_WITH_UNIT = re.compile(rf"(.{{0,40}}?)({_NUMBER})[ _]?(?:nm|nanomet|[µμu]m|micro).{{0,20}}", re.I)
_AFFIXES = re.compile(
    r"[xrwbvfλ]?|wl|wv|wvl|wave|wavelength|band|lambda|rho|ρ|spc|spec|ref|refl|reflectance"
)
_UNITS = re.compile("nm$|[μu]m$|^nm")
_WAVELENGTH = re.compile(
    r"^(?:wl|wv|wvl|wave|lambda|λ|nm|[μu]m|(?:band)?cent(?:re|er)s?)(?:nm|[μu]m)?$|wavelen|wellenl"
    r"|longueurdonde|longituddeonda|comprimentodeonda|lunghezzadonda|golflengte|波长|波長|длинаволны"
    r"|^nanomet|^micromet|^micron"
)
_LABEL = re.compile(
    # Not carotenoid, acid, lipid or humid.
    "(?<!no|ac)(?<!lip|hum)id$|name$|file|no$|nr$|number$|code$|^(plot|sample|field|tree|plant)$"
)
_ID_NAMES = tuple(
    map(
        re.compile,
        (
            "id",
            "(samples?|spectrum|spectra|scan)(id|ids|name|names|code|no|number)?",
            "file(name)?|(unique|leaf|plot|record)id",
            "name|label|leaf|probe",
        ),
    )
)


@dataclass(frozen=True, eq=False)
class Wavelengths:
    """The places of the labels that are wavelengths, and the numbers in them.

    `others` are the places of further series, such as T400 and on beside R400 and on.
    """

    places: list[int]
    values: Floats
    others: list[int]


def find_wavelengths(labels: Sequence[str]) -> Wavelengths | None:
    """The series such as 350, X350, Wave_350, 350 nm or 0.35 among headings or a column's cells."""
    series: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for place, label in enumerate(labels):
        if not (label.isascii() and " " not in label) and is_number(plain := spell(label, "")):
            label = plain
        if label.isdecimal():
            series[""].append((place, label))
        elif found := _BARE.fullmatch(label):
            point = "0" if found[1] in (".", ",") else ""
            number = f"0.{found[2]}" if point else found[2]
            series[_UNITS.sub("", name_key(found[1] + found[3]))].append((place, number))
        elif found := _WITH_UNIT.fullmatch(label):
            series[""].append((place, found[2]))

    plausible = {}
    for affix, members in series.items():
        known = bool(_AFFIXES.fullmatch(affix))
        if len(members) >= (3 if known else 20) and (each := _series(members)) is not None:
            plausible[affix] = (known and len(each[0]) >= 10, len(each[0]), *each)
    if not plausible:
        return None
    _, _, places, values = plausible.pop(max(plausible, key=lambda each: plausible[each][:2]))
    others = [place for each in plausible.values() if each[1] >= 20 for place in each[2]]
    return Wavelengths(places, values, others)


def _series(members: list[tuple[int, str]]) -> tuple[list[int], Floats] | None:
    places = np.array([place for place, _ in members])
    values = np.array([to_number(spell(number, "").replace(",", ".")) for _, number in members])
    if np.any((values >= SHORTEST_NM) & (values < 1000)):
        # 1,000 after 999 has a thousands separator.
        grouped = [bool(re.fullmatch("[1-9][.,][0-9]{3}", number)) for _, number in members]
        values = np.where(grouped, np.round(values * 1000), values)
    # A year or a plot's number that stands apart from the block of wavelengths is not one of them.
    beside = np.isin(places - 1, places) | np.isin(places + 1, places)
    keep = np.isfinite(values) & (beside if beside.mean() > 0.5 else True)
    places, values = places[keep], values[keep]
    if len(values) < 3 or (np.median(values) < 100 and np.all(values % 1 == 0)):
        return None  # band numbers
    centres_nm = in_nanometres(values)
    if centres_nm.min() < SHORTEST_NM or np.median(centres_nm) > LONGEST_NM:
        return None
    return places.tolist(), values


def names_wavelength(heading: str) -> bool:
    """Whether a column's heading says that it holds wavelengths."""
    return bool(_WAVELENGTH.search(name_key(heading)))


def is_label(heading: str) -> bool:
    """Whether a column's heading says that it holds names or numbers of things, not values."""
    return bool(_LABEL.search(name_key(heading)))


def find_id(columns: Columns) -> str | None:
    """The column that names the samples: by its heading, or else a first column of names."""
    filled = [name for name, column in columns.items() if any(column)]
    for pattern in _ID_NAMES:
        if named := [name for name in filled if pattern.fullmatch(name_key(name))]:
            return max(named, key=lambda name: len(set(columns[name])))
    for name in filled[:1]:
        column = columns[name]
        labels = not any(is_number(cell) and not cell.isdecimal() for cell in column)
        counts = all(map(str.isdecimal, column)) and not re.search("^column 1$|id$", name.lower())
        if len(set(column)) == len(column) and labels and not counts:
            return name
    return None
