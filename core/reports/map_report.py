"""The report of one or more maps as one HTML file, and maps side by side as a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..mapping.status import Status
from ..mapping.summary import MapSummary
from ..models.card import ModelCard
from ..outputs import whole_file
from ..training.evidence import ResultTable
from .map_figures import UNMAPPED_COLOURS, Thumbnail, draw_histogram, draw_map, read_thumbnail
from .pages import data_address, picture, write_page
from .plots import GREEN, Plot, literal
from .validation_figures import validation_figures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MAPS_DRAWN = 12

_STATUS_COLOURS = {Status.MAPPED: GREEN, Status.NO_DATA: "#4a524d", **UNMAPPED_COLOURS}
_MAPS_ACROSS = 3


@dataclass(frozen=True)
class _Section:
    summary: MapSummary
    picture: str
    histogram: Plot | None


def write_map_report(
    path: Path,
    summaries: Sequence[MapSummary],
    card: ModelCard | None,
    tables: Sequence[ResultTable] = (),
    notes: Sequence[str] = (),
    mosaics: Sequence[Path] = (),
) -> None:
    """Write each map with its histogram and status shares, the tables, and the model's validation.

    Maps of one trait share their colours. Of a campaign, all are listed and the first few drawn,
    after the `mosaics` that join them.
    """
    summaries = [*map(_summary_of, mosaics), *summaries]
    write_page(
        path,
        "map.html",
        traits=list(dict.fromkeys(summary.trait for summary in summaries)),
        summaries=summaries,
        sections=[_section(each) for each in _thumbnails(summaries)],
        status_colours=[_STATUS_COLOURS[status] for status in Status],
        card=card,
        validation=validation_figures(card) if card else [],
        tables=tables,
        notes=list(dict.fromkeys([*notes, *(card.notes if card else ())])),
    )


def write_map_picture(path: Path, summaries: Sequence[MapSummary]) -> None:
    """Write the maps side by side as a PNG, each with its legend and scale bar."""
    thumbnails = _thumbnails(summaries)
    across = min(len(thumbnails), _MAPS_ACROSS)
    down = math.ceil(len(thumbnails) / across)

    def draw(figure: "Figure") -> None:
        figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
        for number, thumbnail in enumerate(thumbnails, 1):
            axes = figure.add_subplot(down, across, number)
            draw_map(thumbnail, axes)
            summary = thumbnail.summary
            alone = sum(each.trait == summary.trait for each in summaries) == 1
            name = summary.trait[:1].upper() + summary.trait[1:] if alone else summary.path.name
            axes.set_title(literal(name, 40), loc="left", fontweight="bold")

    height = 1.1 + 3.6 * np.clip(max(each.aspect for each in thumbnails), 0.35, 1.5)
    content = picture(draw, (4.8 * across, height * down), "png")
    with whole_file(path) as draft:
        draft.write_bytes(content)


def _summary_of(mosaic: Path) -> MapSummary:
    from ..fields.maps import open_map

    with open_map(mosaic) as joined:
        return replace(joined.summary(), cube=mosaic)


def _thumbnails(summaries: Sequence[MapSummary]) -> list[Thumbnail]:
    return [
        read_thumbnail(each, colour_limits(each, summaries)) for each in summaries[:MOST_MAPS_DRAWN]
    ]


def colour_limits(summary: MapSummary, summaries: Sequence[MapSummary]) -> tuple[float, float]:
    """The ends of the colour ramp for all maps of this one's trait."""
    ends = [
        end
        for each in summaries
        if (each.trait, each.units) == (summary.trait, summary.units)
        for end in (each.low, each.high)
        if math.isfinite(end)
    ]
    low, high = min(ends, default=0), max(ends, default=1)
    spare = 0 if high - low > 1e-5 * abs(high) else 0.05 * abs(high) or 1
    return low - spare, high + spare


def _section(thumbnail: Thumbnail) -> _Section:
    drawing = Plot("Map", "", partial(draw_map, thumbnail))
    inches = (6.6, 0.7 + 5.4 * float(np.clip(thumbnail.aspect, 0.35, 1.25)))
    histogram = None
    if not np.isnan(thumbnail.values).all():
        caption = "The end bars also hold any values beyond them."
        histogram = Plot("Histogram", caption, partial(draw_histogram, thumbnail))
    address = data_address(picture(drawing.draw, inches, "png"), "png")
    return _Section(thumbnail.summary, address, histogram)
