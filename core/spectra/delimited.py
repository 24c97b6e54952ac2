"""Text to rows of cells, whatever separates them."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from ..errors import LeafcubeError
from .cells import is_number

# A row is kept as one string, its cells joined by this, at a tenth of a list's memory.
JOINT = "\x1f"
MAX_ROWS = 5_000_000

_SEPARATORS = "\t;|,"
_COLUMN_GAP = "  "
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 400_000
_QUOTED = re.compile(r'"[^"]*"')


def split_rows(path: Path, text: str) -> tuple[list[str], str]:
    """One row for each line of the text, and the separator that was found."""
    if "\0" in text.rstrip("\0"):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LeafcubeError(
            f"{path} is not a table, or is damaged: line {line} holds binary data (a zero byte). "
            "Save it as CSV or xlsx."
        )
    if text.count("\n") > MAX_ROWS:
        raise LeafcubeError(f"{path} has more than {MAX_ROWS:,} lines. Split it.")
    lines = text.rstrip("\0\x1a").replace(JOINT, " ").split("\n")
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t ]*', lines[0], re.IGNORECASE):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines)
    if not separator:
        return [re.sub(r'^"(.*)"$', r"\1", line.strip()) for line in lines], separator
    if separator == _COLUMN_GAP:
        return [re.sub(r"\s{2,}", JOINT, line.strip()) for line in lines], separator
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    return list(_rows(path, lines, separator)), separator


def _rows(path: Path, lines: list[str], separator: str) -> Iterator[str]:
    remaining = iter(lines)
    number = 0
    for line in remaining:
        number += 1
        if '"' not in line or (line.startswith("#") and line.count('"') % 2):
            yield line.replace(separator, JOINT)
            continue
        try:
            reader = csv.reader(
                _continued(line, remaining), delimiter=separator, skipinitialspace=True
            )
            cells = next(reader)
        except (csv.Error, ValueError) as error:
            raise LeafcubeError(
                f"{path}, line {number}: a quotation mark opens a cell and none closes it. "
                "Remove it, or save the table as xlsx."
            ) from error
        yield JOINT.join(cells)
        # A cell of several lines leaves empty rows, so that messages give true line numbers.
        yield from [""] * (reader.line_num - 1)
        number += reader.line_num - 1


def _continued(line: str, remaining: Iterator[str]) -> Iterator[str]:
    yield line + "\n"
    for following in islice(remaining, 100):
        yield following + "\n"
    raise ValueError("the cell does not end")


def _separator(lines: list[str]) -> str:
    """The separator of the table among these lines, or "" where it has one column."""
    sample: list[str] = []
    size = 0
    for line in islice(filter(str.strip, lines), _SAMPLE_LINES):
        if size > _SAMPLE_CHARACTERS and len(sample) > 20:
            break
        if not line.startswith("#") or not sample:
            sample.append(line[:_SAMPLE_CHARACTERS])
            size += len(line)
    sample = _QUOTED.sub("q", "\n".join(sample)).split("\n")
    body = sample[len(sample) // 2 :]

    best, best_start = "", 0
    for separator in _SEPARATORS:
        counts = [line.strip(" ").count(separator) for line in sample]
        holding = [place for place, count in enumerate(counts) if count]
        if not holding or (len(holding) < 2 and len(sample) > 1):
            continue
        start, length = _longest_run(counts)
        if 3 * len(holding) < len(sample) and length < 3:
            continue
        # Commas may be decimal marks, so a later separator must explain a header as well.
        if not best or (start < best_start and start + length > max(best_start + 1, len(body))):
            best, best_start = separator, holding[0]
    # No decimal mark has a space after it.
    if best not in ("", ",") or (best and all(", " in line for line in body)):
        return best

    words = [line[:2000].split() for line in body]
    numbers = sum(is_number(word) for line in words for word in line)
    share = numbers / max(1, sum(map(len, words)))
    # Commas that only ever stand inside numbers are decimal marks.
    commas = any("," in line and not any(map(is_number, line[:2000].split())) for line in sample)
    spaced = 2 * sum(len(line) > 1 for line in words) > len(words)
    if spaced and share > (0.5 if best and commas else 0.1):
        even = len({line.count(",") for line in sample}) == 1
        if best and even and not all(map(is_number, sample[0].split())):
            return best
        gaps = {len(re.findall(r"\S\s{2,}(?=\S)", line)) for line in sample}
        return _COLUMN_GAP if len(gaps) == 1 and gaps != {0} else " "
    if best and best_start == 1 and all(is_number(line.strip()) for line in sample[1:]):
        return ""
    return best if best or '"' not in "".join(lines[:2]) else "\t"


def _longest_run(counts: list[int]) -> tuple[int, int]:
    """The start and length of the longest stretch of equal counts above zero."""
    runs, start = [], 0
    for count, members in groupby(counts):
        length = len(list(members))
        runs.append((length if count else 0, -start))
        start += length
    length, start = max(runs)
    return -start, length
