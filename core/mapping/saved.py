"""What a written map says about itself."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..cubes.readers.geotiff import open_raster
from ..errors import LeafcubeError


def map_tags(path: Path) -> dict[str, str]:
    """A Leafcube map's tags. Any other raster has none."""
    with open_raster(path) as raster:
        tags: dict[str, str] = raster.tags()
    return tags if "trait" in tags and tags.get("software", "").startswith("Leafcube") else {}


def maps_like(model_map: Path, paths: Iterable[Path]) -> list[Path]:
    """Those of `paths` that are georeferenced maps with the same model and bands as this one."""

    def kind(path: Path) -> object:
        with suppress(LeafcubeError), open_raster(path) as raster:
            tags = raster.tags()
            return raster.count, bool(raster.crs), [tags.get(key) for key in ("model", "units")]
        return None

    wanted = kind(model_map)
    return [path for path in paths if kind(path) == wanted]
