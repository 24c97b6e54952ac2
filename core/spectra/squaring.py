"""A table's ragged rows as a rectangle, under headings that are all different."""

from pathlib import Path

from ..errors import LeafcubeError
from .cells import FORMULA
from .delimited import JOINT
from .layout import Layout
from .workbooks import MAX_CELLS

MAX_COLUMNS = 200_000


def squared(
    path: Path, rows: list[str], layout: Layout, separator: str
) -> tuple[tuple[str, ...], tuple[str, ...], dict[str, str]]:
    """The headings, the rows of data with one cell under each, and the units by heading.

    Columns with neither a heading nor a value are left out.
    """
    names, body = list(layout.names), layout.body
    kept = [rows[place] for place in body]
    if separator not in ("", ",") and kept and all(_overhang(row, names) == 1 for row in kept):
        names.insert(0, "")  # R writes no heading over its row names
    width = len(names)
    if width > MAX_COLUMNS or width * len(kept) > MAX_CELLS:
        raise LeafcubeError(
            f"{path} has {len(kept):,} rows of {width:,} columns. The limits are {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. Split it."
        )
    for index, row in enumerate(kept):
        extra = row.count(JOINT) + 1 - width
        if extra > 0 and _overhang(row, names) > 0:
            raise LeafcubeError(
                f"{path}, line {body[index] + 1}: {width + extra} cells under {width} headings. "
                f'Put quotes around any cell that holds "{separator}", or save the table as xlsx.'
            )
        if extra < 0 and separator.startswith(" "):
            raise LeafcubeError(
                f"{path}, line {body[index] + 1}: {width + extra} cells under {width} headings, "
                "and spaces do not show which are missing. Write NA there, or save it as CSV."
            )
        if extra:
            kept[index] = row.rsplit(JOINT, extra)[0] if extra > 0 else row + JOINT * -extra
    kept.append(JOINT.join((layout.units.split(JOINT) + [""] * width)[:width]))
    if "" in names:
        names, kept = _without_empty_columns(names, kept)
    header = _distinct(names)
    stated = zip(header, map(str.strip, kept.pop().split(JOINT)), strict=False)
    return header, tuple(kept), {name: unit for name, unit in stated if unit}


def _overhang(row: str, names: list[str]) -> int:
    """How many cells the row has past the last heading, not counting empty ones at its end."""
    return row.rstrip(JOINT + " \t").count(JOINT) + 1 - len(names)


def _without_empty_columns(names: list[str], rows: list[str]) -> tuple[list[str], list[str]]:
    empty = {place for place, name in enumerate(names) if not name}
    for row in rows:
        split = row.split(JOINT)
        empty = {place for place in empty if not split[place].strip()}
        if not empty:
            return names, rows
    places = [place for place in range(len(names)) if place not in empty]
    splits = (row.split(JOINT) for row in rows)
    return [names[i] for i in places], [JOINT.join([row[i] for i in places]) for row in splits]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Headings for every column: "column 3" for one without, and "name (2)" for a repeat."""
    seen: dict[str, int] = {}
    for place, given in enumerate(names):
        name = given[1:] if given.startswith("'") and FORMULA.match(given) else given
        name = first = name or f"column {place + 1}"
        while name in seen:
            seen[first] += 1
            name = f"{first} ({seen[first]})"
        seen[name] = 1
    return tuple(seen)
