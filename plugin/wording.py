"""The engine's messages, as a dialog should put them."""

import re
from collections.abc import Iterable

from ..core.jobs.requests.inputs import Input, Result
from .qt import tr


def in_words(*results: Result | None) -> str:
    """What some results say, and what they assumed."""
    return "\n\n".join(
        "\n".join([result.text, *(f"• {note}" for note in result.notes)]).strip()
        for result in results
        if result is not None
    )


def with_labels(message: str, fields: Iterable[Input]) -> str:
    """`message` with each command-line option, as --min-ndvi, under its field's label."""
    labels = {field.name.replace("_", "-"): f"“{tr(field.label)}”" for field in fields}
    if "for-cube" in labels:
        labels["for"] = labels["for-cube"]
    return re.sub(r"(?<!\S)--([a-z][a-z-]*)", lambda found: labels.get(found[1], found[0]), message)
