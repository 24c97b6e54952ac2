"""Any raster's first band, read on another raster's grid."""

import threading
import warnings
import weakref
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.vrt import WarpedVRT

from ..arrays import Floats
from ..errors import LeafcubeError
from .grid import Grid, Window
from .projection import is_on_earth
from .readers.envi import DATA_SUFFIXES
from .readers.geotiff import raster_grid

# Stands for the unnamed CRS of two rasters that have only a transform.
_ANY_CRS = "EPSG:3857"


def open_plain_raster(path: Path) -> rasterio.DatasetReader:
    """Open a plain raster such as a map or a mask; an ENVI file may be named by its header."""
    if not path.exists():
        raise LeafcubeError(f"{path} does not exist. Check its name and folder.")
    if path.suffix.lower() == ".hdr":
        beside = (path.with_suffix(each) for each in DATA_SUFFIXES)
        path = next((each for each in beside if each.is_file()), path)
    try:
        with warnings.catch_warnings(action="ignore"):
            raster = rasterio.open(path)
    except RasterioError as error:
        raise LeafcubeError(f"Cannot read {path} as a raster. Save it as a GeoTIFF.") from error
    if not raster.count:
        raster.close()
        raise LeafcubeError(f"{path} holds several rasters. Save one of them as a GeoTIFF.")
    return raster


def read_band(raster: rasterio.DatasetReader, band: int, window: Window) -> Floats:
    """A band's scaled values as (rows, columns), with NaN where it has none."""
    row, column, height, width = window
    try:
        stored = raster.read(
            band, window=((row, row + height), (column, column + width)), masked=True
        )
    except RasterioError as error:
        raise LeafcubeError(
            f"{raster.files[0]} is damaged, or a file that it refers to is missing. "
            "Copy or make it again."
        ) from error
    values = stored.astype(np.result_type(stored.dtype, np.float32)).filled(np.nan)
    return values * raster.scales[band - 1] + raster.offsets[band - 1]


class Warped:
    """Call it on a window of `grid`, from any thread, for flat values with NaN for no data.

    A pixel takes the value under its centre or, with `average`, the mean over its area.
    """

    def __init__(self, path: Path, grid: Grid, average: bool = False) -> None:
        files = ExitStack()
        weakref.finalize(self, files.close)
        self._lock = threading.Lock()
        self._raster = files.enter_context(open_plain_raster(path))
        own = raster_grid(self._raster)
        if own == grid:
            return
        if own.transform is None or grid.transform is None:
            if (own.width, own.height) != (grid.width, grid.height):
                raise LeafcubeError(
                    f"{path.name} has {own.width} × {own.height} pixels and the cube "
                    f"{grid.width} × {grid.height}, and they are not both georeferenced. "
                    "Georeference both, or give a raster of the cube's size."
                )
            return
        named = is_on_earth(own.crs) and is_on_earth(grid.crs)
        # The warper keeps a pixel that any band has data for, so it gets the first band alone.
        first_band = files.enter_context(rasterio.open(f"vrt://{self._raster.name}?bands=1"))
        undeclared_nan = first_band.nodata is None and first_band.dtypes[0].startswith("float")
        self._raster = files.enter_context(
            WarpedVRT(
                first_band,
                src_crs=own.crs if named else _ANY_CRS,
                src_nodata=np.nan if undeclared_nan else first_band.nodata,
                crs=grid.crs if named else _ANY_CRS,
                transform=rasterio.Affine(*grid.transform),
                width=grid.width,
                height=grid.height,
                nodata=np.nan,
                dtype="float64",
                resampling=Resampling.average if average else Resampling.nearest,
                tolerance=1e-4,
            )
        )

    def __call__(self, window: Window) -> Floats:
        with self._lock:
            return read_band(self._raster, 1, window).ravel()
