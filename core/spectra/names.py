"""Finding samples' names in a sheet's column, however people and instruments spell them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

_EXTENSION = re.compile(r"(\.(asd|sed|sig|txt|csv|ref|rad|spectrum|sco|mn|dat|sli|tif|hdr))+$")
# A number after a separator, ViewSpec's five digits, "rep 2", or a letter after a number.
_REPLICATES = tuple(
    map(
        re.compile,
        (
            r"(?<=.)[\W_]+(?:r|t|rep|scan)?[\W_]?[0-9]{1,5}$",
            r"(?<=.)[\W_]?00[0-9]{3}$|(?<=.)0[0-9]{4}$",
            r"(?<=[0-9])[\W_]?(?:[a-f]|(?:r|rep)[0-9]{1,2})$",
        ),
    )
)
_FIVE_DIGITS = "0[0-9]{4}"
_NUMBERED = re.compile(r"(.*[^0-9/])([0-9]{1,9})")
_PADDED = re.compile(r"(.*[^0-9/])([0-9]{3,5})")
# An instrument's count has five digits, is an extension as in leaf.007, or runs from 000 or 0000.
_COUNT = re.compile(rf"{_FIVE_DIGITS}$|[^\W\d]\.[0-9]{{3}}$|(?<![0-9])0{{3,4}}$")
# People pad their leaves' numbers in these ways too.
_MAYBE_COUNT = re.compile(r"0[0-9]{3}$|[\W_]0[0-9]{2}$")


def plain(name: str) -> str:
    """A name in lower case, without a file's extension or a spreadsheet's ".0"."""
    name = unicodedata.normalize("NFKC", name).casefold().strip().replace("\\", "/")
    return re.sub(r"^([0-9]+)\.0$", r"\1", _EXTENSION.sub("", name))


@lru_cache(maxsize=1 << 16)
def loose(name: str) -> str:
    """A name's words and numbers, whatever separates them, without leading zeros.

    A count of files keeps its zeros: leaf00007 is the eighth file, and need not be of leaf 7.
    """
    words = re.findall(r"[0-9]+|[^\W\d_]+", plain(name))
    return " ".join(
        word if place and re.fullmatch(_FIVE_DIGITS, word) else word.lstrip("0") or "0"
        for place, word in enumerate(words)
    )


def may_count_files(names: Sequence[str]) -> bool:
    """Whether any of the names ends as an instrument's count of its files does."""
    return any(_COUNT.search(name) or _MAYBE_COUNT.search(name) for name in map(plain, names))


def file_counts(ours: Sequence[str], theirs: Sequence[str]) -> set[str]:
    """Those of our names whose numbers count files, where the sheet's like names count leaves.

    The sheet then writes them shorter: "Leaf 7" beside leaf_0007.
    """
    padded = _series(ours, _PADDED)
    series = {start: own for start, own in padded.items() if may_count_files(list(own))}
    listed: dict[str, set[str]] = defaultdict(set)
    for start, numbers in _series(theirs, _NUMBERED).items() if series else ():
        for key in (loose(start), _without_folder(start)):
            listed[key].update(numbers.values())
    counts: set[str] = set()
    for start, own in series.items():
        leaves = listed[loose(start)] or listed[_without_folder(start)]
        if not leaves or min(map(len, leaves)) >= min(map(len, own.values())):
            continue
        is_sure = any(_COUNT.search(plain(name)) for name in own)
        if is_sure or not _are_in_step({*own.values()}, {*map(int, leaves)}):
            # A row that has a file's own zeros does name that file.
            counts |= {name for name, end in own.items() if not (end[0] == "0" and end in leaves)}
    return counts


def _series(names: Sequence[str], pattern: re.Pattern[str]) -> dict[str, dict[str, str]]:
    """The names that end in a number, with its digits, under what stands before it."""
    series: dict[str, dict[str, str]] = defaultdict(dict)
    for name in set(names):
        if found := pattern.fullmatch(plain(name)):
            series[found[1]][name] = found[2]
    return series


def _are_in_step(digits: set[str], leaves: set[int]) -> bool:
    """Whether nothing shows that the files were counted apart from the leaves.

    Each repeat or white reference takes a count further ahead, and each skipped leaf leaves it
    behind, so the two then end at different numbers. Instruments count in four digits or more, so
    fewer files of three digits are taken for leaves that were not scanned.
    """
    files = {*map(int, digits)}
    if max(files) > max(leaves):
        is_a_pick = 2 * len(leaves) <= max(leaves) - min(leaves) + 1
        return is_a_pick and 2 * max(leaves) > max(files)
    is_unbroken = len(files) == max(files) - min(files) + 1 > 1 and min(files) <= min(leaves)
    return max(files) == max(leaves) or not is_unbroken or max(map(len, digits)) == 3


def _without_folder(name: str) -> str:
    return loose(plain(name).rpartition("/")[2])


def rows_by_name(
    ours: Sequence[str], theirs: Sequence[str], replicates: bool = True
) -> list[tuple[int, ...]]:
    """For each of our names, the rows that bear it, by the strictest spelling that finds any."""
    spellings: tuple[Callable[[str], str], ...] = (str, plain, loose)
    indexes: list[dict[str, list[int]]] = []
    for spelling in (*spellings, _without_folder):
        indexes.append(defaultdict(list))
        for row, name in enumerate(theirs):
            indexes[-1][spelling(name)].append(row)
        indexes[-1].pop("", None)
    # Files of one name in several folders cannot all be the sheet's one row of that name.
    folders: dict[str, set[str]] = defaultdict(set)
    for name in ours:
        folders[_without_folder(name)].add(plain(name).rpartition("/")[0])

    def find(name: str) -> tuple[int, ...]:
        for spelling, index in zip(spellings, indexes, strict=False):
            if spelling(name) in index:
                return tuple(index[spelling(name)])
        return () if "/" in name else tuple(indexes[-1].get(loose(name), ()))

    counts = file_counts(ours, theirs)

    def find_for(name: str, stem: str) -> tuple[int, ...]:
        return () if name in counts and _last_number(stem) == _last_number(name) else find(stem)

    found = {name: find_for(name, name) for name in dict.fromkeys(ours)}
    subdivided = {loose(name).rpartition(" ")[0] for name in theirs}
    for name in [name for name, rows in found.items() if replicates and not rows]:
        stems = _stems(name, len(folders[_without_folder(name)]) == 1)
        rows = next(filter(None, (find_for(name, stem) for stem in stems)), ())
        # In a sheet of 3, 3_1 and 3_2, sample 3_4 has no row: it is not a repeat of 3.
        if rows and loose(theirs[rows[0]]) not in subdivided:
            found[name] = rows
    return [found[name] for name in ours]


def _last_number(name: str) -> list[str]:
    return re.findall("[0-9]+", plain(name))[-1:]


def _stems(name: str, folder_is_optional: bool) -> Iterator[str]:
    """What a sample's name may be without its replicate numbers, the longest first."""
    stems = [plain(name)]
    folder, _, base = stems[0].rpartition("/")
    if folder and folder_is_optional:
        stems.append(base)
        yield base
    for _ in range(2):
        cut = (pattern.sub("", stem[:200]) for stem in stems for pattern in _REPLICATES)
        stems = [stem for stem in dict.fromkeys(cut) if stem not in stems]
        yield from stems
    if folder:
        yield folder
