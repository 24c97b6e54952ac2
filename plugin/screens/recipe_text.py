"""A recipe's values as the text of an editor, and back."""

from typing import Any


def value_of(text: str) -> Any:
    """A number if it reads as one. The engine refuses text where it needs a number."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text.strip()


def values_of(text: str | None) -> list[Any]:
    return [value_of(each) for each in (text or "").split(",") if each.strip()]


def parameters_of(lines: list[str]) -> dict[str, dict[str, list[Any]]]:
    """Lines such as "svr.C = 1, 10"."""
    parameters: dict[str, dict[str, list[Any]]] = {}
    for line in lines:
        name, _, values = line.partition("=")
        learner, _, parameter = name.strip().partition(".")
        parameters.setdefault(learner, {})[parameter] = values_of(values)
    return parameters


def listed(values: list[Any]) -> str:
    return ", ".join(map(str, values))
