"""Reading a map back."""

from pathlib import Path

import numpy as np

from ..cubes.readers.geotiff import open_raster
from .engine import blank
from .status import Status
from .summary import MapSummary
from .tally import Tally


def map_tags(path: Path) -> dict[str, str]:
    """A Leafcube map's tags. Any other raster has none."""
    with open_raster(path) as raster:
        tags: dict[str, str] = raster.tags()
    return tags if "trait" in tags and tags.get("software", "").startswith("Leafcube") else {}


def summarise(path: Path, cube: Path) -> MapSummary:
    """The summary of a map that is written already."""
    with open_raster(path) as raster:
        tags, tally = raster.tags(), Tally(raster.width * raster.height)
        for _, window in raster.block_windows(1):
            stored = raster.read(window=window).reshape(raster.count, -1)
            bands = blank(stored.shape[1])
            bands[2, np.isfinite(stored[0])] = Status.MAPPED
            bands[: raster.count] = stored
            tally.add(bands)
    return tally.summary(path, cube, tags["trait"], tags.get("units", ""))
