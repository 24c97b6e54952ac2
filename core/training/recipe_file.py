"""TOML as people write it, turned into a recipe's typed values with messages for the mistakes."""

import dataclasses
import json
import typing
from difflib import get_close_matches
from typing import Any

from ..codec import Value

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def from_toml(kind: type[Value], table: dict[str, Any]) -> Value:
    """The dataclass `kind` with the table's keys as its fields. Raises ValueError for a mistake."""
    hints = typing.get_type_hints(kind)
    values = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in hints:
            near = get_close_matches(key, hints, 1)
            hint = f'Did you mean "{near[0]}"? ' if near else ""
            raise ValueError(f'"{key[:60]}" is no key. {hint}The keys here are {", ".join(hints)}')
        values[key] = _converted(key, hints[key], value)
    for each in dataclasses.fields(typing.cast(Any, kind)):
        required = each.default is each.default_factory is dataclasses.MISSING
        if required and each.name not in values:
            raise ValueError(f'"{each.name}" is missing. Start from a copy of a built-in recipe')
    return kind(**values)


def to_toml(data: dict[str, Any]) -> str:
    """A recipe's data as a file. JSON's numbers, text and lists are TOML's too."""

    def written(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{written(k)} = {written(v)}" for k, v in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    def lines(table: dict[str, Any]) -> list[str]:
        return [f"{key} = {written(value)}" for key, value in table.items()]

    tables = {key: value for key, value in data.items() if isinstance(value, dict)}
    text = lines({key: data[key] for key in data if key not in tables and key != "search"})
    for key, table in tables.items():
        text += ["", f"[{key}]", *lines(table)]
    for search in data["search"]:
        text += ["", "[[search]]", *lines(search)]
    return "\n".join(text) + "\n"


def _converted(key: str, kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        values = value if isinstance(value, list) else [value]
        return tuple(_converted(key, arguments[0], each) for each in values)
    if origin is dict or dataclasses.is_dataclass(kind):
        if not isinstance(value, dict):
            raise ValueError(f"{key} must be a table of names and values")
        if origin is dict:
            return {name: _converted(name, arguments[1], each) for name, each in value.items()}
        try:
            return from_toml(typing.cast(Any, kind), value)
        except ValueError as error:
            raise ValueError(f"under [{key}], {error}") from error
    if kind is float and type(value) is int:
        return float(value)
    allowed = arguments or (kind,)
    if type(value) not in allowed:
        wanted = " or ".join(_WORDS[each] for each in allowed)
        raise ValueError(f"{key} must be {wanted}, not {str(value)[:40]}")
    return value
