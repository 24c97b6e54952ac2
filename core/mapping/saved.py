"""What a written map says about itself."""

from pathlib import Path

from ..cubes.readers.geotiff import open_raster


def map_tags(path: Path) -> dict[str, str]:
    """A Leafcube map's tags. Any other raster has none."""
    with open_raster(path) as raster:
        tags: dict[str, str] = raster.tags()
    return tags if "trait" in tags and tags.get("software", "").startswith("Leafcube") else {}
