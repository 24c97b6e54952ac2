"""Writing a reflectance cube as GeoTIFF or ENVI, with all that is known about it."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import numpy as np

from ..errors import LeafcubeError
from ..outputs import whole_file
from ..progress import Progress
from .blocks import plan_windows, stream, to_pixels
from .cube import Cube
from .grid import Grid, Window
from .placement import place_fields
from .readers.envi import DATA_SUFFIXES, TIFF_SUFFIXES
from .readers.envi_labels import ORIGIN_KEY
from .readers.geotiff import MAX_GDAL_BANDS
from .writer import Layer, Write, write_raster

_MOST_WAITING_BYTES = 80_000_000


def files_of(path: Path) -> tuple[Path, ...]:
    """The files that `save_cube` writes: a GeoTIFF, or an ENVI data file and its header."""
    suffix = path.suffix.lower()
    if suffix in TIFF_SUFFIXES:
        return (path,)
    if suffix == ".hdr":
        return path.with_suffix(".img"), path
    if suffix in DATA_SUFFIXES and suffix not in (".bsq", ".bip"):
        return path, path.with_suffix(".hdr")
    raise LeafcubeError(f"End {path} in .tif for GeoTIFF, or in .hdr for ENVI.", "output")


def save_cube(cube: Cube, path: Path, progress: Progress, sparse: bool, all_bands: bool) -> None:
    """Write float32 reflectance from 0 to 1, with NaN for no data and in any bad bands.

    A `sparse` cube is largely fill. Without `all_bands`, the bad ones are not written.
    """
    good = np.flatnonzero(cube.good)
    writing = threading.Lock()
    written = np.arange(len(cube.bands)) if all_bands else good

    def convert(window: Window, stored: np.ndarray) -> None:
        pixels, valid = to_pixels(cube, good, stored)
        values = pixels.T
        if not valid.all():
            values += np.where(valid, np.float32(0), np.float32(np.nan))
        if len(written) > len(good):
            values = np.full((len(written), len(valid)), np.nan, np.float32)
            values[good] = pixels.T
        # Writing is the slower half, so blocks that waited for their turn would only pile up.
        with writing:
            write(window, values.reshape(-1, window.height, window.width))

    bands = cube.bands.take(written)
    lists = {
        "wavelength": [f"{each:.10g}" for each in bands.centres_nm],
        "fwhm": [f"{each:.10g}" for each in bands.widths_nm],
        "bbl": [str(int(each)) for each in cube.good[written]],
    }
    if cube.bands.fwhm_nm is None:
        del lists["fwhm"]
    origin = "approximate" if cube.approximate else "measured"
    fields = {
        ORIGIN_KEY: origin if cube.quantity == "reflectance" else cube.quantity,
        "wavelength units": "Nanometers",
        "reflectance scale factor": "1",
    }
    if cube.sun_zenith_deg is not None:
        fields["sun elevation"] = f"{90 - cube.sun_zenith_deg:.6g}"
    if cube.acquired:
        fields["acquisition time"] = cube.acquired.isoformat()
    files, windows = files_of(path), plan_windows(cube)
    if len(files) == 1:
        writer = _geotiff(path, cube.grid, fields, lists, _blocks(cube, windows[0], sparse))
    else:
        writer = _envi(files[0], files[1], cube.grid, fields, lists)
    with writer as write, closing(stream(cube, good, convert, windows)) as blocks:
        for done, _ in enumerate(blocks, 1):
            progress("Writing reflectance", done / len(windows))


def _blocks(cube: Cube, first: Window, sparse: bool) -> dict[str, str]:
    """GDAL's options. Noisy floats hardly compress and take far longer, but fill does compress.

    Compressed tiles wait in memory for their whole row. Plain blocks match the windows, and do not.
    """
    waiting_bytes = 4 * len(cube.bands) * cube.grid.width * max(16, cube.source.chunk[0])
    if sparse and waiting_bytes < _MOST_WAITING_BYTES:
        return {"num_threads": "all_cpus"}
    if first.width < cube.grid.width and cube.source.chunk[0] > 1:
        return {"compress": "none", "blockysize": "16"}
    return {"compress": "none", "tiled": "no", "blockysize": str(first.height)}


def _geotiff(
    path: Path,
    grid: Grid,
    fields: dict[str, str],
    lists: dict[str, list[str]],
    options: dict[str, str],
) -> AbstractContextManager[Write]:
    if len(lists["wavelength"]) > MAX_GDAL_BANDS:
        raise LeafcubeError(
            f"GDAL is too slow with more than {MAX_GDAL_BANDS:,} bands. End {path} in .hdr.",
            "output",
        )
    layers = [
        Layer(
            f"{centre} Nanometers",
            tags={key: each[band] for key, each in lists.items()}
            | {"wavelength_units": "Nanometers"},
        )
        for band, centre in enumerate(lists["wavelength"])
    ]
    tags = {key.replace(" ", "_"): value for key, value in fields.items()}
    return write_raster(path, grid, layers, tags, "float32", np.nan, **options)


@contextmanager
def _envi(
    data: Path, header: Path, grid: Grid, fields: dict[str, str], lists: dict[str, list[str]]
) -> Iterator[Write]:
    count = len(lists["wavelength"])
    layout = {
        "samples": grid.width,
        "lines": grid.height,
        "bands": count,
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": 4,
        "interleave": "bil",
        "byte order": 0,
        "data ignore value": "nan",
    }
    # One item a line: GDAL stops reading at a very long one.
    braced = {key: "{\n" + ",\n".join(each) + "}" for key, each in lists.items()}
    lines = [
        f"{key} = {value}" for key, value in (layout | place_fields(grid) | fields | braced).items()
    ]
    with whole_file(header) as draft, draft.with_name(data.name).open("wb") as file:

        def write(window: Window, values: np.ndarray) -> None:
            by_line = np.ascontiguousarray(values.transpose(1, 0, 2), "<f4")
            pieces = by_line.reshape((1, -1) if window.width == grid.width else (-1, window.width))
            for line, piece in enumerate(pieces, window.row * count):
                file.seek(4 * (line * grid.width + window.column))
                file.write(piece.data)

        yield write
        draft.write_text("\n".join(["ENVI", *lines, ""]), encoding="utf-8")
    data.with_name(data.name + ".aux.xml").unlink(missing_ok=True)
