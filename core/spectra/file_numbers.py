"""Joining by a spectrometer's count of its files, where a lab sheet says that it lists those."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .cells import name_key
from .columns import Columns
from .names import plain

_FILE = "(?:(?:asd|sed|sig|svc)(?:file|scan|spectrum)?|file)s?(?:no|nr|num|number)?"
_FIRST, _LAST = "(?:first|from|start)", "(?:last|to|end)"
_COUNT = re.compile(r"(?<![0-9])[0-9]{3,5}$")


def by_file_number(
    ids: Sequence[str], sheet: Columns
) -> Iterator[tuple[tuple[str, ...], list[tuple[int, ...]]]]:
    """The columns "File no", or "First file" and "Last file", and each sample's row by them."""
    counts = [int(found[0]) if (found := _COUNT.search(plain(name))) else -1 for name in ids]
    counted = [count for count in counts if count >= 0]
    # Where the count started again, as in another folder, a number does not say which file it is.
    if not counted or len(set(counted)) < len(counted):
        return
    single, firsts, lasts = (
        [name for name in sheet if re.fullmatch(f"{end}{_FILE}|{_FILE}{end}", name_key(name))]
        for end in ("", _FIRST, _LAST)
    )
    for keys in (*zip(single), *zip(firsts, lasts, strict=False)):
        spans = _spans(sheet[keys[0]], sheet[keys[-1]])
        if not spans:
            continue
        # Numbers that start and end later than the files' were counted in another way, as from 1.
        first, last = spans[0][0], spans[-1][1]
        if first == min(counted) or (first > min(counted) and last <= max(counted)):
            starts = [span[0] for span in spans]
            nearest = ((count, spans[bisect_right(starts, count) - 1]) for count in counts)
            yield (
                keys,
                [(row,) if low <= count <= high else () for count, (low, high, row) in nearest],
            )


def _spans(firsts: Sequence[str], lasts: Sequence[str]) -> list[tuple[int, int, int]]:
    """Each row's first file, last file and place, in order. None at all if any two overlap."""
    spans = sorted(
        (int(first), int(last), row)
        for row, (first, last) in enumerate(zip(map(plain, firsts), map(plain, lasts), strict=True))
        if re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{first} {last}")
    )
    are_apart = all(one[1] < other[0] for one, other in pairwise(spans))
    return spans if are_apart and all(first <= last for first, last, _ in spans) else []
