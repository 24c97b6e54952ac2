"""The Python API's arguments: checking their kinds, and making a job's request of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import LeafcubeError
from .requests.inputs import Input, inputs_of

_GIVE = {
    "samples": "Give what read_spectra(path) or make_spectra(reflectance, wavelengths_nm) returns.",
    "target": (
        "Give a column's name or a formula. Values go in a column, as in "
        'train(make_spectra(reflectance, wavelengths_nm, {"chl": values}), "chl").'
    ),
    "cube": (
        "Give a path, or open_cube(array, wavelengths_nm) for an array of (rows, columns, bands)."
    ),
    "mask": (
        "Give True to map vegetation alone, or False to map other pixels too. To leave out "
        'polygons, use run("map", ..., mask=path), or area=path to keep them. To leave out pixels '
        "of an array, set them to NaN."
    ),
    "model": "Give what train or open_model returns.",
    "path": "Give the name of the file to write.",
    "what": "Give a model, or what map_cube returns.",
}


def check_kind(name: str, value: object, *kinds: type) -> None:
    """Refuse an argument of none of these kinds, and say what to give."""
    if not isinstance(value, kinds):
        raise LeafcubeError(f"{name} cannot be of type {type(value).__name__}. {_GIVE[name]}", name)


def check_names(options: Mapping[str, Any], known: Sequence[str]) -> None:
    if unknown := sorted(set(options) - set(known)):
        raise LeafcubeError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}.")


def request_from(kind: type, options: Mapping[str, Any]) -> Any:
    """The request, with text for a path and one value for several taken as they are meant."""
    inputs = {each.name: each for each in inputs_of(kind)}
    check_names(options, list(inputs))
    given = {name: value for name, value in options.items() if value is not None}
    if missing := [name for name, each in inputs.items() if each.required and name not in given]:
        raise LeafcubeError(f"Give {' and '.join(missing)}.", missing[0])
    return kind(**{name: _value_for(inputs[name], value) for name, value in given.items()})


def _value_for(field: Input, value: Any) -> Any:
    name = field.name
    if field.choices and not (isinstance(value, str) and value in field.choices):
        raise LeafcubeError(f"{name} must be {' or '.join(field.choices)}, not {value!r}.", name)
    if isinstance(value, Mapping):
        value = [f"{key}={setting}" for key, setting in value.items()]
    with suppress(TypeError, ValueError):
        if field.many or field.pair:
            several = tuple(
                map(field.kind, [value] if isinstance(value, str | PathLike) else value)
            )
            if field.many or len(several) == 2:
                return several
        # Any text is true, even "False".
        elif not (field.kind is bool and isinstance(value, str)):
            return field.kind(value)
    one = {Path: "a file's path", bool: "True or False"}.get(field.kind, "a number")
    wanted = "two numbers" if field.pair else one
    raise LeafcubeError(f"{name} cannot be this {type(value).__name__}. Give {wanted}.", name)
