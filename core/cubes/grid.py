"""Where a raster's pixels lie, and rectangles of them."""

from dataclasses import dataclass
from typing import NamedTuple

# Where QGIS draws a raster that has no georeferencing: x = column and y = -row.
UNPLACED = (1.0, 0.0, 0.0, 0.0, -1.0, 0.0)


@dataclass(frozen=True)
class Grid:
    """A raster's size and place. Without georeferencing, `transform` and `crs` are None.

    `transform` is in rasterio's order: x = a column + b row + c, and y = d column + e row + f.
    `crs` is WKT.
    """

    width: int
    height: int
    transform: tuple[float, float, float, float, float, float] | None = None
    crs: str | None = None

    @property
    def as_drawn(self) -> tuple[float, float, float, float, float, float]:
        return self.transform or UNPLACED


class Window(NamedTuple):
    """A rectangle of pixels."""

    row: int
    column: int
    height: int
    width: int
