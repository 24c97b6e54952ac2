"""Checks of a request's fields, made before any work."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import LeafcubeError
from ..outputs import check_output
from .requests.inputs import inputs_of


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_ranges(request: Any, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Refuse a number that is given and lies outside its (low, high)."""
    for each in inputs_of(type(request)):
        value = getattr(request, each.name)
        if each.name in ranges and value is not None:
            low, high = ranges[each.name]
            if not low <= value <= high:
                raise LeafcubeError(
                    f"{each.label} is {value:g}. Give {_flag(each.name)} from {low:g} to {high:g}.",
                    each.name,
                )


def check_needs(request: Any, needs: Mapping[str, Sequence[str]]) -> None:
    """Refuse fields that would be ignored, since the one that they are listed under is missing."""
    for needed, names in needs.items():
        for name in names:
            if getattr(request, name) not in (None, "") and getattr(request, needed) is None:
                raise LeafcubeError(f"{_flag(name)} goes with {_flag(needed)}. Give both.", name)


def check_outputs(request: Any, inputs: Iterable[Path | None]) -> None:
    """Refuse any output of the request that is of the wrong kind, or may not be written."""
    inputs, taken = list(inputs), set()
    for each in inputs_of(type(request)):
        path = getattr(request, each.name)
        if each.role != "output" or path is None:
            continue
        check_output(path, inputs, request.overwrite, each.name)
        suffix = {".tiff": ".tif", ".htm": ".html"}.get(path.suffix.lower(), path.suffix.lower())
        if suffix not in each.suffixes:
            raise LeafcubeError(f"{path} must end in {' or '.join(each.suffixes)}.", each.name)
        if path.resolve() in taken:
            raise LeafcubeError(f"{path} is given for two outputs. Rename one.", each.name)
        taken.add(path.resolve())
