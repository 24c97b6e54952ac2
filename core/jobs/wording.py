"""Results in plain words."""

import math
from collections.abc import Sequence

from ..mapping.summary import MapSummary
from ..models.card import ModelCard
from ..reports.wording import figure, percentage


def describe_shares(shares: dict[str, float]) -> str:
    """The statuses that occur, as "62% mapped, 38% not vegetation"."""
    return ", ".join(f"{percentage(share)} {label}" for label, share in shares.items() if share)


def describe_map(summary: MapSummary) -> str:
    """Where a map is, and what it holds."""
    return f"Wrote {summary.path}\n{describe_values(summary)}"


def describe_values(summary: MapSummary) -> str:
    """A map's values, and the share of its pixels in each status, as indented lines."""
    lines = []
    if not math.isnan(summary.median):
        spread = f"{figure(summary.low)} to {figure(summary.high)}"
        line = f"  {summary.trait}: median {figure(summary.median, summary.units)}, mostly {spread}"
        if not math.isnan(summary.uncertainty):
            line += f"; typically ± {figure(summary.uncertainty)} (90%)"
        lines.append(line)
    return "\n".join([*lines, f"  {summary.pixels:,} pixels: {describe_shares(summary.shares)}"])


def describe_error(card: ModelCard) -> str:
    """A model's held-out error, and what it was measured on."""
    metrics = card.metrics
    if math.isnan(metrics.rmse):
        return "Its error is not known."
    error = f"RMSE {figure(metrics.rmse, card.units)}, R² {metrics.r2:.2f}"
    if card.validation is None:
        return f"{error}, as its makers report."
    tested = f"{metrics.samples:,} held-out {'simulated ' * card.simulated}"
    tested = f"simulated canopies of {tested}leaves" if card.lifted else f"{tested}samples"
    return f"{error}, RPD {metrics.rpd:.1f}, on {tested}."


def text_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str | float]]) -> str:
    """A table in aligned columns, for a terminal."""
    cells = [
        [cell if isinstance(cell, str) else figure(cell) for cell in row] for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n  ".join((title, *lines))
