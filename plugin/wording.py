"""The engine's messages, as a dialog should put them."""

import math
import re
from collections.abc import Iterable

from ..core.jobs.requests.inputs import Input, Result
from ..core.mapping.status import LABELS, Status
from ..core.mapping.summary import MapSummary
from ..core.reports.wording import figure, percentage
from .qt import tr


def in_words(*results: Result | None) -> str:
    """What some results say, and what they assumed."""
    return "\n\n".join(
        "\n".join([result.text, *(f"• {note}" for note in result.notes)]).strip()
        for result in results
        if result is not None
    )


def in_brief(name: str, summary: MapSummary) -> str:
    """A map in one sentence."""
    mapped, empty = (
        summary.shares.get(LABELS[each], 0) for each in (Status.MAPPED, Status.NO_DATA)
    )
    if math.isnan(summary.median):
        return tr("{name}: no pixel has a value. The status layer says why.").format(name=name)
    return tr("{name}: median {median}, {share} of the data mapped.").format(
        name=name,
        median=figure(summary.median, summary.units),
        share=percentage(mapped / (1 - empty)),
    )


def with_labels(message: str, fields: Iterable[Input]) -> str:
    """`message` with each command-line option, as --min-ndvi, under its field's label."""
    labels = {field.name.replace("_", "-"): f"“{tr(field.label)}”" for field in fields}
    if "for-cube" in labels:
        labels["for"] = labels["for-cube"]
    return re.sub(
        r"(?<![^\s(])--([a-z][a-z-]*)", lambda found: labels.get(found[1], found[0]), message
    )
