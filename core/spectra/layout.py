"""Where the table is among a file's rows: below titles and units, above totals and footers."""

import re
from collections import Counter
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from .cells import MISSING, is_number, name_key
from .delimited import JOINT

_TOP_ROWS = 200
_TITLE_ROWS = 30
_BLANK = JOINT + " \t\n\xa0"
_SUMMARIES = re.compile(
    r"(grand|sub)?totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|median"
    r"|sd|se|cv|std|stdev|stddev|min|max|minimum|maximum|count"
)
_LOGGED = re.compile("smp|avg|min|max|tot|std|wvc|tmn|tmx|etsz|rso")
_UNITS = re.compile(
    r"[(\[].*[)\]]|.*[/%°²].*|units?:?|-|[nµμumck]?[mg]|[kh]?pa|h|deg ?[cf]?|[ck]|fraction|percent"
    r"|[µμum]?[gjw] c?m.?-?2.*|y+-m+-d+"
    r"|[cdm]m\^?2|m\^?2|sq\.? ?[cdm]?m|gm|grams?|ppm|[µμumn]?(g|mol)[ .·]([cd]?m|k?g)\^?[−-][12].*"
    r"|mph|kph|knots?|kts?|in|inch(es)?|mbar|mb|hours?|f|celsius|fahrenheit",
    re.IGNORECASE,
)
_RULE = re.compile(f"[{JOINT} :+]*[-=]{{3}}[-={JOINT} :+]*|```[a-z]*")
_KEY_HEADING = re.compile(
    r"(samples?|leaf|plot|field|file)?(id|name)?|date|day|wavelength(nm)?|band"
)


class Layout(NamedTuple):
    """The header's place and headings, the data's places, the row of units, and totals' labels."""

    header: int
    names: list[str]
    body: list[int]
    units: str
    totals: list[str]


def find_table(rows: list[str]) -> Layout | None:
    """Where the table is, or None where every row is empty."""
    places = [i for i, row in enumerate(rows) if row.strip(_BLANK) and not _RULE.fullmatch(row)]
    if not places:
        return None
    if _starts_with_station(rows, places):
        places = places[2:]
    top, names = _two_row_header(rows, places) or (_header(rows, places), [])
    header, body = places[top], places[top + 1 :]
    names = [" ".join(name.split()) for name in names or rows[header].split(JOINT)]
    wide = len(_filled(rows[header])) > 1
    body = [
        place
        for place in body
        if rows[place] != rows[header] or is_number(rows[header].partition(JOINT)[0])
        if not (rows[place].startswith("#") and _is_remark(rows[place]))
    ]
    # Under the units, a logger says how it summed up each column. Dashes alone say nothing.
    above_data = len(list(takewhile(lambda place: not _has_number(rows[place]), body[:3])))
    units = ""
    if 0 < above_data < min(3, len(body)):
        first, *others = (rows[place] for place in body[:above_data])
        said = (cell.lower() for row in others for cell in _filled(row))
        if (_is_units(first) or set(_filled(first)) == {"-"}) and all(map(_LOGGED.fullmatch, said)):
            units, body = first, body[above_data:]

    totals: list[str] = []
    while len(body) > 1 and wide:
        cells = _filled(rows[body[-1]])
        if is_summary(cells[0]) and all(map(is_number, cells[1:9])):
            totals.insert(0, cells[0])
        elif not _is_footer(cells, apart=body[-1] - body[-2] > 1):
            break
        body.pop()
    return Layout(header, names, body, units, totals)


def is_summary(cell: str) -> bool:
    """Whether the cell labels a row of totals, means or spreads."""
    return bool(_SUMMARIES.fullmatch(name_key(cell)))


def _two_row_header(rows: list[str], places: list[int]) -> tuple[int, list[str]] | None:
    """Which of `places` ends a header of two rows, and the names that they give together."""
    for index in range(1, min(len(places) - 1, _TITLE_ROWS)):
        above, below, data = (rows[place] for place in places[index - 1 : index + 2])
        is_apart = places[index] - places[index - 1] > 1
        if is_apart or _has_number(above) or _is_units(below) or not _has_number(data):
            continue
        pairs = zip_longest(above.split(JOINT), below.split(JOINT), fillvalue="")
        if names := _stacked_names([(high.strip(), low.strip()) for high, low in pairs]):
            return index, names
    return None


def _stacked_names(pairs: list[tuple[str, str]]) -> list[str]:
    """Each column's name from its upper and lower cell, or none if they are not one header.

    They are where a heading spans several, as "Weight (g)" over "Clean" and "Dusty", and the lower
    row needs it: it lacks the first column's heading, or it repeats its own under each group.
    """
    numbers = [low for _, low in pairs if is_number(low)]
    if not all(this in ("1", str(int(last) + 1)) for last, this in pairwise(["0", *numbers])):
        return []
    lower = Counter(low for _, low in pairs if low)
    lacks_first = bool(pairs[0][0]) and pairs[0][1] in ("", pairs[0][0])
    names, group, spans = [], "", False
    for high, low in pairs:
        is_own = low not in ("", high)
        spans |= bool(group and is_own and not high)
        group = (high or group) if is_own else ""
        name, bracket, units = group.partition("(")
        is_joined = is_own and (lacks_first or lower[low] > 1)
        names.append(f"{name} {low} {bracket}{units}" if is_joined else low or high)
    tells_apart = len(set(names) - {""}) > len(lower) and all(low for high, low in pairs if high)
    return names if spans and (lacks_first or (tells_apart and not numbers)) else []


def _starts_with_station(rows: list[str], places: list[int]) -> bool:
    """Whether a table of one row stands apart above a time series, as in Open-Meteo's files."""
    if len(places) < 4 or places[2] - places[1] < 2 or _has_number(rows[places[2]]):
        return False
    first, second = (name_key(_filled(rows[place])[0]) for place in (places[0], places[2]))
    return second in ("time", "date") and first != second


def _filled(row: str) -> list[str]:
    return [cell for cell in map(str.strip, row.split(JOINT)) if cell] or [""]


def _has_number(row: str) -> bool:
    return any(is_number(cell.strip()) for cell in row.split(JOINT, 300)[:300])


def _is_remark(row: str) -> bool:
    return row.startswith("# ") or len(_filled(row)) == 1


def _is_units(row: str) -> bool:
    cells = _filled(row)
    known = [cell for cell in cells if len(cell) < 30 and _UNITS.fullmatch(cell)]
    has_date = any(re.search("[0-9]/[0-9]", cell) for cell in known)
    stated = any(cell.lower() not in MISSING for cell in known)
    return stated and 2 * len(known) >= len(cells) and not (has_date or _has_number(row))


def _is_footer(cells: list[str], apart: bool) -> bool:
    if cells[0].endswith(":") and len(cells) <= 2:
        return True
    words = len(re.findall(r"[^\W\d_]{2,}", cells[0]))
    return len(cells) == 1 and (words >= 2 or (apart and words > 0))


def _header(rows: list[str], places: list[int]) -> int:
    """Which of `places` holds the header: the first row that is as full as the data below it."""
    top = [rows[place] for place in places[:_TOP_ROWS]]
    if len(top[len(top) // 2]) > 2000:
        top = top[:50]
    filled = [_filled(row) for row in top]
    counts = [len(cells) for cells in filled]
    usual = Counter(sorted(counts[len(top) // 2 :], reverse=True)).most_common(1)[0][0]
    if usual == 1 and (counts.count(max(counts)) > 1 or counts[0] > 1):
        usual = max(counts)
    full = [index for index, count in enumerate(counts) if count >= max(min(usual, 2), 0.6 * usual)]

    def is_better_header(later: int, index: int) -> bool:
        """Whether the row `later` is the header, and the row `index` a title above it."""
        if counts[later] >= usual > counts[index] + 1 and not _is_heading(filled[index]):
            return counts[later] > 20 or not _has_number(top[later])
        after_gap = places[later] - places[later - 1] > 1 == places[later + 1] - places[later]
        displaces = _is_heading(filled[later]) or (after_gap and not _is_heading(filled[index]))
        if displaces and counts[later] >= usual > counts[index] == 2:
            return True
        if _has_number(top[later]) or _is_units(top[later]) or top[later] == top[index]:
            return False
        if any(cell.lower() in MISSING for cell in filled[later]) or not _has_number(
            top[later + 1]
        ):
            return False
        return displaces or (counts[later] > counts[index] and not _is_heading(filled[index]))

    for number, index in enumerate(full):
        below = [later for later in full[number + 1 : number + 31] if later + 1 < len(top)]
        if not below:
            return index
        first, following = filled[index][0], below[0]
        is_setting = first.endswith(":") and counts[index] <= 2
        if is_setting or (first.startswith("#") and first != "#"):
            alike = counts[following] == 2 if is_setting else top[following].startswith("#")
            if alike or counts[index] != usual or not _has_number(top[following]):
                continue
        # The header comes no later than the first row of data.
        data = (i for i in below if counts[i] >= usual > 2 and _has_number(top[i]))
        end = next(data, below[-1])
        if not any(is_better_header(later, index) for later in below if later <= end):
            return index
    return 0


def _is_heading(cells: list[str]) -> bool:
    key = name_key(cells[0])
    return bool(key and _KEY_HEADING.fullmatch(key)) and not cells[0].endswith(":")
