"""The engine's messages, as a dialog should put them."""

import html
import math
import re
from collections.abc import Iterable
from pathlib import Path

from ..core.jobs.catalogue import JOBS
from ..core.jobs.requests.inputs import Input, Result, inputs_of
from ..core.jobs.requests.mapping import MapResult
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


def left_undone(result: Result) -> str:
    """A warning where a job ended well but left something out, which a long result would bury."""
    if not (isinstance(result, MapResult) and result.failed):
        return ""
    names = ", ".join(Path(cube).name for cube in list(result.failed)[:5])
    warning = tr("Cubes that were not mapped: {count} ({names}). The result says why.")
    return warning.format(count=len(result.failed), names=names + "…" * (len(result.failed) > 5))


def help_page(summary: str, fields: Iterable[Input]) -> str:
    """What a job does and what its fields mean, as HTML."""
    entries = (
        f"<b>{html.escape(tr(field.label))}</b>: {html.escape(tr(field.help))}" for field in fields
    )
    return "".join(f"<p>{each}</p>" for each in (html.escape(tr(summary)), *entries))


def with_labels(message: str, fields: Iterable[Input]) -> str:
    """`message` with each command under its menu entry, and each option under its label."""
    jobs = {job.name: job for job in JOBS}
    commands = re.compile(rf"`?(?<![.\w])leafcube ({'|'.join(jobs)})\b((?: --[a-z-]+)*)`?")
    named = (jobs[name] for name, _ in commands.findall(message))
    known = [*(field for job in named for field in inputs_of(job.request)), *fields]
    labels = {field.name.replace("_", "-"): f"“{tr(field.label)}”" for field in known}
    if "for-cube" in labels:
        labels["for"] = labels["for-cube"]

    def as_entry(command: re.Match[str]) -> str:
        options = f" ({command[2].strip()})" if command[2] else ""
        return f"“{tr(jobs[command[1]].title)}”{options}"

    message = commands.sub(as_entry, message)
    return re.sub(r"(?<![^\s(])--([a-z-]+)", lambda found: labels.get(found[1], found[0]), message)
