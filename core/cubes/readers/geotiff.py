"""GeoTIFF cubes, and the pixels of a VRT, through GDAL."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Integers
from ...errors import LeafcubeError
from ...spectra.envi_header import Header, find_header, read_header
from ..cube import Read, Source
from ..grid import Grid, Window
from ..placement import place
from ..raw import RawSource
from ..stored import Stored, check_size, unreadable
from ..tiles import BANDWISE_SLAB_BYTES, TiledSource
from ..unpacked import Unpacked
from .envi import TIFF_SUFFIXES, could_be_data, files_beside
from .envi_labels import header_labels
from .plain_tiff import plain_source
from .tiff_labels import tag_labels

# rasterio checks every band against a list of them all, at each read and write.
MAX_GDAL_BANDS = 2500
_CACHE_BYTES = 16 << 20


def is_geotiff(path: Path) -> bool:
    """Whether the path is a TIFF, or a header that has only a TIFF to describe."""
    if path.suffix.lower() == ".hdr":
        return path.is_file() and _tiff_of(path) is not None
    return path.suffix.lower() in TIFF_SUFFIXES


def read_geotiff(path: Path, part: Stored | None = None) -> Stored:
    """The cube at `path`. What a header beside it says comes first.

    A VRT is best read in the tiles or strips of the `part` that it is made of.
    """
    file = (path.suffix.lower() == ".hdr" and _tiff_of(path)) or path
    with open_raster(file) as raster:
        check_size(file, raster.width, raster.height, raster.count)
        if any("complex" in each for each in raster.dtypes):
            raise LeafcubeError(f"{file} holds complex numbers. Give a cube of reflectance.")
        kinds = raster.colorinterp
        numbers = np.array([i + 1 for i, kind in enumerate(kinds) if kind.name != "alpha"] or [1])
        grid, labels = raster_grid(raster), tag_labels(raster, numbers)
        dtype, chunk = np.result_type(*set(raster.dtypes)), raster.block_shapes[0]
        name, files = raster.driver.replace("GTiff", "GeoTIFF"), tuple(map(Path, raster.files))
        alpha = raster.count if len(numbers) < raster.count else None
        masked = "per_dataset" in [flag.name for flag in raster.mask_flag_enums[0]]
        bandwise = raster.tags(ns="IMAGE_STRUCTURE").get("INTERLEAVE") == "BAND"
        plain = None if alpha or masked else plain_source(file, raster)

    if part is not None:
        rows, columns = part.source.chunk
        chunk = (rows, columns if columns < part.grid.width else grid.width)
    notes: tuple[str, ...] = ()
    if beside := _header_of(file, len(numbers)):
        labels, files = header_labels(beside).over(labels), (*files, beside.path)
        if grid.transform is None:
            grid, _ = place(beside, grid.width, grid.height)
        notes = (f"Band details were read from {beside.path.name}.",)
    opener = partial(_open_reader, file, numbers, dtype, alpha, masked)
    source = plain or _decoded(file, opener, grid, chunk, len(numbers), dtype, bandwise)
    return Stored(path, name, grid, len(numbers), source, labels, files, notes)


def _decoded(
    path: Path,
    opener: Callable[[], AbstractContextManager[Read]],
    grid: Grid,
    chunk: tuple[int, int],
    count: int,
    dtype: np.dtype,
    bandwise: bool,
) -> Source:
    if count > MAX_GDAL_BANDS:
        raise LeafcubeError(
            f"{path} has {count:,} bands, and GDAL is too slow with more than {MAX_GDAL_BANDS:,}. "
            "Save it as ENVI."
        )
    strip_bytes = chunk[0] * grid.width * count * dtype.itemsize
    if not (bandwise and chunk[1] >= grid.width and strip_bytes > 2 * BANDWISE_SLAB_BYTES):
        return TiledSource(opener, grid, chunk, count, dtype.itemsize, bandwise)

    # A band in one tall strip would be decoded again for each slab of its rows.
    def strips() -> Iterator[bytes]:
        with opener() as read:
            for band, row in product(range(count), range(0, grid.height, chunk[0])):
                window = Window(row, 0, min(chunk[0], grid.height - row), grid.width)
                yield read(window, np.array([band])).tobytes()

    shape = (count, grid.height, grid.width)
    return RawSource(path, Unpacked(path, strips).open, shape, dtype, "bsq")


@contextmanager
def open_raster(path: Path, content: bytes | None = None) -> Iterator[Any]:
    """The TIFF or VRT at `path`, or the TIFF in `content`, with GDAL's failures as plain messages.

    Close it on the thread that opened it.
    """
    from rasterio.io import MemoryFile

    with ExitStack() as stack:
        stack.enter_context(_guarded(path))
        if content is not None:
            path = Path(stack.enter_context(MemoryFile(content, ext=".tif")).name)
        yield stack.enter_context(_open(path))


def _open(path: Path) -> Any:
    import rasterio
    from rasterio.errors import NotGeoreferencedWarning

    # Not `catch_warnings`: threads open rasters at once, and would undo each other's filters.
    warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
    driver = "VRT" if path.suffix.lower() == ".vrt" else "GTiff"
    name = path.as_posix() if path.parts[1:2] == ("vsimem",) else path.absolute()
    return rasterio.open(name, driver=driver, sharing=False)


@contextmanager
def _guarded(path: Path) -> Iterator[None]:
    """Hold GDAL's cache small, and turn its failures into a message about `path`."""
    import rasterio
    from rasterio.errors import CRSError, RasterioError

    try:
        with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES):
            yield
    except (RasterioError, CRSError, UnicodeError) as error:
        raise unreadable(path, error.__cause__ or error) from error


def raster_grid(raster: Any) -> Grid:
    """The grid of a rasterio dataset."""
    if raster.transform.is_identity and not raster.crs:
        return Grid(raster.width, raster.height)
    crs = raster.crs.to_wkt() if raster.crs else None
    return Grid(raster.width, raster.height, tuple(raster.transform)[:6], crs)


@contextmanager
def _open_reader(
    path: Path, numbers: Integers, dtype: np.dtype, alpha: int | None, masked: bool
) -> Iterator[Read]:
    # GDAL's settings belong to a thread, and a reader may be closed on another than its own.
    with _guarded(path):
        raster = _open(path)

    def read(window: Window, indexes: Integers) -> np.ndarray:
        area = (
            (window.row, window.row + window.height),
            (window.column, window.column + window.width),
        )
        with _guarded(path):
            values = raster.read(numbers[indexes].tolist(), window=area, out_dtype=dtype)
            if alpha or masked:
                shown = (
                    raster.read(alpha, window=area) if alpha else raster.read_masks(1, window=area)
                )
                values[:, shown == 0] = 0
        return values

    try:
        yield read
    finally:
        raster.close()


def _tiff_of(header: Path) -> Path | None:
    """The TIFF that a header describes, where no ENVI data file shares their name."""
    beside = files_beside(header)
    tiff = next((each for each in beside if each.suffix.lower() in TIFF_SUFFIXES), None)
    return tiff if tiff and not any(map(could_be_data, beside)) else None


def _header_of(file: Path, count: int) -> Header | None:
    path = find_header(file)
    if path is None or _tiff_of(path) != file:
        return None
    header = read_header(path)
    if header.integer("bands", count) != count:
        raise header.fault("bands", f"must be {count}, as in {file.name}")
    return header
