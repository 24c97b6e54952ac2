"""What the text of a cell means: a number in some country's spelling, a name, or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "nd", "n.d.", "n.d", "-", "--", "–"}
    | {"—", ".", "?", "inf", "-inf"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
)
FILL_VALUES = (-999.0, -9999.0, -99999.0, -32768.0)
FORMULA = re.compile(r"'*[=+\-@]")

_BRACKET = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]\s*$")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_NUMERAL = re.compile(r"([+\-−]?)([0-9.,][0-9.,'’ \xa0\u202f]{0,60})([eE][+-]?[0-9]+)?\s?%?")
_EITHER = re.compile(r"[+\-−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u202f][0-9]{{3}})+)(?:[{mark}]([0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


def _with_mark(cell: str, mark: str) -> str | None:
    """`cell` as Python spells numbers, if it is a number whose decimal mark is `mark`."""
    numeral = _NUMERAL.fullmatch(cell)
    digits = numeral and _DIGITS[mark].fullmatch(numeral[2].rstrip())
    if not (numeral and digits and (digits[1] or digits[2])):
        return None
    whole = re.sub("[^0-9]", "", digits[1])
    fraction = f".{digits[2]}" if digits[2] else ""
    return numeral[1].replace("−", "-") + whole + fraction + (numeral[3] or "")


def is_number(cell: str) -> bool:
    """Whether the text is a number, with either decimal mark."""
    return bool(_PLAIN.fullmatch(cell) or _with_mark(cell, ",") or _with_mark(cell, "."))


def is_ambiguous(cell: str) -> bool:
    """Whether it is a number such as 1,234, which is about one here and a thousand there."""
    return bool(_EITHER.fullmatch(cell.removesuffix(" (?)"))) and not _PLAIN.fullmatch(cell)


def ambiguity(cell: str) -> str:
    """The end of a message about a cell that `is_ambiguous`."""
    cell = cell.removesuffix(" (?)")
    return (
        f'"{cell}" could mean {cell.replace(",", ".")} or {re.sub("[.,]", "", cell)}. Save the '
        "table as xlsx, or with decimal points and no thousands separators."
    )


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal mark of most of the numbers that can be read in one way only, or ""."""
    lead = 0
    for cell in cells:
        if "." in cell or "," in cell:
            lead += bool(_with_mark(cell, ".")) - bool(_with_mark(cell, ","))
    return "." if lead > 0 else "," if lead < 0 else ""


def spell(cell: str, mark: str) -> str:
    """A cell's text, with "" for a missing value and a number as Python reads it.

    `mark` settles 1,234 and 1.234. Where it is "", the first stays as it is; where it is "?",
    the second is marked as doubtful too.
    """
    cell = cell.strip()
    if not cell.isascii():
        cell = cell.replace("\xa0", " ").strip(" \u200b\ufeff")
        cell = narrow if is_number(narrow := cell.translate(_FULL_WIDTH)) else cell
    if cell.lower() in MISSING:
        return ""
    if cell.startswith("'") and (FORMULA.match(cell) or _PLAIN.fullmatch(cell[1:])):
        return cell[1:]
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]  # how exports keep an id's leading zeros from a spreadsheet
    if either := _EITHER.fullmatch(cell):
        if mark in (".", ","):
            return _with_mark(cell, mark) or cell
        return f"{cell} (?)" if mark == "?" and either[1] == "." else cell
    number = cell if _PLAIN.fullmatch(cell) else _with_mark(cell, ",") or _with_mark(cell, ".")
    return number or cell


def is_fill(spelled: str) -> bool:
    """Whether a cell that `spell` gave is a number that stands for a missing value."""
    return spelled.startswith("-") and to_number(spelled) in FILL_VALUES


def no_data_codes(values: Sequence[float]) -> set[float]:
    """The codes for "not measured" among values. -99 is one unless other values come near it."""
    codes = {-99.0, *FILL_VALUES}.intersection(values)
    limit = max(codes, default=0) / 4
    return set() if any(each < limit and each not in codes for each in values) else codes


def to_number(spelled: str) -> float:
    """The value of a cell that `spell` gave, or NaN."""
    value = float(spelled) if _PLAIN.fullmatch(spelled) else math.nan
    return value if math.isfinite(value) else math.nan


def name_key(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def split_bracket(name: str) -> tuple[str, str]:
    """A name without its closing bracket, and what that holds: "Chl" and "mg/m²"."""
    found = _BRACKET.search(name)
    return (name[: found.start()].rstrip(), found[1]) if found else (name, "")


class NameIndex:
    """Names, to be found whatever their case, spacing or units in brackets."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)

    def find(self, wanted: str) -> str | None:
        """The name that is `wanted`, if there is just one."""
        same = self.find_all(wanted)
        return same[0] if len(same) == 1 else None

    def find_all(self, wanted: str) -> list[str]:
        """The names that are `wanted`, by the strictest spelling that finds any."""
        if wanted in self._names:
            return [wanted]
        key = self._key(wanted)
        return next((index[key] for index in self._indexes if key and key in index), [])

    @cached_property
    def _indexes(self) -> list[dict[str, list[str]]]:
        """The names by their keys: whole, without one bracket, and without two."""
        indexes: list[dict[str, list[str]]] = [{}, {}, {}]
        for name in self._names:
            bare = name
            for index in indexes:
                index.setdefault(self._key(bare), []).append(name)
                # A column that yielded its name to a lab sheet's is no longer found by that name.
                if not bare.endswith("(spectra)"):
                    bare = split_bracket(bare)[0]
        return indexes

    @staticmethod
    def _key(name: str) -> str:
        # "N (%)" is no nearer to "N" than "N (mg/g)" is.
        return name_key(re.sub(r"(?<=[(\[])%", "percent", name))


def find_name(names: Iterable[str], wanted: str) -> str | None:
    """The one of `names` that is `wanted`. To look up many, keep a `NameIndex`."""
    return NameIndex(names).find(wanted)


def listing(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(name if len(name) <= 60 else name[:57] + "..." for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def no_such_column(names: Sequence[str], wanted: str) -> str:
    """The end of a message about a column that is not there."""
    if not names:
        return f'no column "{wanted}", nor any other. Join a lab sheet with --traits.'
    if same := [f'"{name}"' for name in NameIndex(names).find_all(wanted)]:
        return f'{len(same)} columns called "{wanted}". Name one in full: {listing(same)}.'
    keys = {name_key(name)[:80]: name for name in names[:500]}
    key = name_key(wanted)[:80]
    near = get_close_matches(key, keys, 1) or [each for each in keys if key and key in each]
    hint = f' Did you mean "{keys[near[0]]}"?' if near else ""
    return f'no column "{wanted}".{hint} The columns are: {listing(names, 40)}.'
