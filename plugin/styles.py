"""How a map's three bands are coloured and labelled, in QGIS and in the desktop window."""

import math
from dataclasses import dataclass, replace

from ..core.mapping.status import Status
from ..core.mapping.summary import MapSummary
from ..core.reports.wording import figure, with_units
from .qt import tr

# Five even steps along viridis and magma, which stay ordered in grey and for the colour-blind.
VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
MAGMA_REVERSED = ("#fcfdbf", "#fc8961", "#b73779", "#51127c", "#000004")
# From Okabe and Ito's palette.
STATUS_COLOURS = {
    Status.MAPPED: "#009e73",
    Status.NO_DATA: "#000000",
    Status.NOT_VEGETATION: "#bbbbbb",
    Status.UNLIKE_TRAINING: "#d55e00",
}

# A batch of hundreds of tiles would bury the user's own layers.
MOST_MAPS = 12


@dataclass(frozen=True)
class Stop:
    value: float
    colour: str
    label: str


@dataclass(frozen=True)
class Style:
    """One band, from 1, as a layer: a ramp through `stops`, or with `classes` one colour each."""

    name: str
    band: int
    stops: tuple[Stop, ...]
    classes: bool = False


def shown_maps(result: object) -> list[MapSummary]:
    """The maps of a job's result that become layers. A mosaic stands for its tiles, on one ramp."""
    maps, mosaics = list(getattr(result, "maps", ())), getattr(result, "mosaics", ())
    if summary := getattr(result, "summary", None):
        return [summary]
    wholes = []
    for number, mosaic in enumerate(mosaics):
        tiles = maps[number :: len(mosaics)]
        tiles = [each for each in tiles if math.isfinite(each.low)] or tiles
        low, high = min(each.low for each in tiles), max(each.high for each in tiles)
        wholes.append(replace(tiles[0], path=mosaic, low=low, high=high))
    return wholes or maps[:MOST_MAPS]


def styles_of(summary: MapSummary) -> list[Style]:
    """The value's style, and then those of the uncertainty and status if the map has them."""
    low, high = (summary.low, summary.high) if math.isfinite(summary.low) else (0.0, 1.0)
    styles = [_ramp(summary.trait, 1, low, high, VIRIDIS, summary.units)]
    if math.isfinite(summary.uncertainty):
        name = tr("90% uncertainty")
        styles.append(_ramp(name, 2, 0, 2 * summary.uncertainty, MAGMA_REVERSED, summary.units))
        stops = (Stop(int(each), STATUS_COLOURS[each], tr(summary.label(each))) for each in Status)
        styles.append(Style(tr("Status"), 3, tuple(stops), classes=True))
    return styles


def _ramp(
    name: str, band: int, low: float, high: float, colours: tuple[str, ...], units: str
) -> Style:
    step = ((high - low) or abs(low) or 1.0) / (len(colours) - 1)
    values = [low + step * place for place in range(len(colours))]
    stops = (
        Stop(value, colour, figure(value, units))
        for value, colour in zip(values, colours, strict=True)
    )
    return Style(with_units(name, units), band, tuple(stops))
