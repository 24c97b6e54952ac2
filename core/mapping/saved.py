"""What a written map says about itself."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ..cubes.grid import Grid
from ..cubes.readers.geotiff import open_raster, raster_grid
from ..cubes.stored import date_of
from ..errors import LeafcubeError

DATE_TAG = "cube_date"
JOB_TAG = "job"
MODEL_TAG = "model_digest"


@dataclass(frozen=True, eq=False)
class SavedMap:
    """A map's file without its pixels. `layers` counts its bands."""

    path: Path
    grid: Grid
    layers: int
    tags: dict[str, str]

    @classmethod
    def of(cls, path: Path, raster: Any) -> "SavedMap":
        """From a rasterio dataset that is open already."""
        return cls(path, raster_grid(raster), raster.count, raster.tags())

    @property
    def acquired(self) -> date | None:
        """The date of its cube, if that had one."""
        return date_of(self.tags.get(DATE_TAG, ""))


def read_saved(path: Path) -> SavedMap:
    """What the raster at `path` says about itself."""
    with open_raster(path) as raster:
        return SavedMap.of(path, raster)


def map_tags(path: Path) -> dict[str, str]:
    """A Leafcube map's tags. Any other raster has none."""
    tags = read_saved(path).tags
    return tags if "trait" in tags and tags.get("software", "").startswith("Leafcube") else {}


def maps_like(model_map: SavedMap, paths: Iterable[Path]) -> list[SavedMap]:
    """Those of `paths` that are georeferenced maps with the same model and bands as this one."""

    def kind(saved: SavedMap) -> object:
        return saved.layers, bool(saved.grid.crs), saved.tags.get(MODEL_TAG)

    readable = []
    for path in paths:
        with suppress(LeafcubeError):
            readable.append(read_saved(path))
    return [each for each in readable if kind(each) == kind(model_map)]
