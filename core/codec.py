"""Typed values to JSON and back, for the worker's messages and the model file.

A value is a frozen dataclass whose fields are numbers, text, paths, arrays, other such
dataclasses, or tuples, dicts, literals and unions of those. Decoding follows the annotations,
so data can only ever become the types that the code names. A dataclass checks that its fields
are consistent in `__post_init__`, and raises ValueError where they are not.
"""

import dataclasses
import math
import types
import typing
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

Value = TypeVar("Value")
StoreArray = Callable[[np.ndarray], Any]
LoadArray = Callable[[Any], np.ndarray]


def _array_as_list(array: np.ndarray) -> Any:
    if array.dtype.kind == "f":
        return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()
    return array.tolist()


def _array_from_list(data: Any) -> np.ndarray:
    array = np.array(data)
    return array.astype(float) if array.dtype == object else array


def encode(value: Any, store_array: StoreArray = _array_as_list, tags: bool = True) -> Any:
    """Plain JSON data for `value`. With `tags`, each dataclass's name goes under "type"."""
    if dataclasses.is_dataclass(value):
        data = {
            each.name: encode(getattr(value, each.name), store_array, tags)
            for each in dataclasses.fields(value)
            if each.init
        }
        return {"type": type(value).__name__, **data} if tags else data
    if isinstance(value, np.ndarray):
        return store_array(value)
    if isinstance(value, tuple | list):
        return [encode(each, store_array, tags) for each in value]
    if isinstance(value, dict):
        return {key: encode(each, store_array, tags) for key, each in value.items()}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def decode(kind: type[Value], data: Any, load_array: LoadArray = _array_from_list) -> Value:
    """Rebuild a `kind` from `encode`'s data. Raises ValueError where the data are not one."""
    try:
        return typing.cast(Value, _decode(kind, data, load_array))
    except (TypeError, KeyError, IndexError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a valid {kind.__name__}: {error}") from error


field_types = cache(typing.get_type_hints)


def _decode(kind: Any, data: Any, load_array: LoadArray) -> Any:
    kind = getattr(kind, "__value__", kind)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return _decode(_member(arguments, data), data, load_array)
    if np.ndarray in (kind, origin) or hasattr(origin, "__value__"):
        return load_array(data)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = field_types(kind)
        given = {name: each for name, each in data.items() if name != "type"}
        return kind(**{key: _decode(hints[key], each, load_array) for key, each in given.items()})
    if origin is tuple and isinstance(data, list):
        kinds = arguments[:1] * len(data) if arguments[-1] is Ellipsis else arguments
        return tuple(_decode(*pair, load_array) for pair in zip(kinds, data, strict=True))
    if origin is dict:
        return {key: _decode(arguments[1], each, load_array) for key, each in data.items()}
    if kind is float and (data is None or type(data) in (int, float)):
        return math.nan if data is None else float(data)
    if kind is Path:
        return Path(data)
    if kind is Any or type(data) is kind or (origin is Literal and data in arguments):
        return data
    raise ValueError(f"expected {getattr(kind, '__name__', kind)}, found {str(data)[:40]}")


def _member(kinds: tuple[Any, ...], data: Any) -> Any:
    """The member of a union that `data` is: by its tag, by its own type, or else the first."""
    tag = data.get("type") if isinstance(data, dict) else None
    for kind in kinds:
        if kind is type(data) or (tag is not None and getattr(kind, "__name__", None) == tag):
            return kind
    return float if float in kinds and (data is None or type(data) is int) else kinds[0]
