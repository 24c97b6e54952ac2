"""NEON's airborne reflectance in HDF5: tiles and flight lines."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats, Integers
from ...errors import LeafcubeError
from ...spectra.envi_header import Header
from ..cube import Read
from ..grid import Grid, Window
from ..placement import place
from ..raw import pick
from ..stored import Labels, Stored, check_size, unreadable, zenith_from
from ..tiles import TiledSource

_ARRAY = "Reflectance/Reflectance_Data"


def is_neon(path: Path) -> bool:
    """Whether the path is named as HDF5 is."""
    return path.suffix.lower() in (".h5", ".hdf5", ".he5")


def read_neon(path: Path) -> Stored:
    """The cube under `<SITE>/Reflectance`, which is stored as (rows, columns, bands)."""
    with _open(path) as file:
        site = next((name for name in file if f"{name}/{_ARRAY}" in file), None)
        if site is None or file[site][_ARRAY].ndim != 3 or not file[site][_ARRAY].size:
            raise LeafcubeError(
                f"{path} is HDF5, but not NEON reflectance: it has no <SITE>/{_ARRAY}. Export it "
                "as ENVI or GeoTIFF."
            )
        array, about = file[site][_ARRAY], file[site]["Reflectance"].get("Metadata", {})
        height, width, count = array.shape
        check_size(path, width, height, count)
        zenith_deg = _sun_zenith_deg(about)
        labels = Labels(
            centres=_numbers(about, "Spectral_Data/Wavelength"),
            fwhm=_numbers(about, "Spectral_Data/FWHM"),
            units="nm",
            scale=_first(array.attrs.get("Scale_Factor")),
            nodata=_first(array.attrs.get("Data_Ignore_Value")),
            sun_zenith_deg=None if zenith_deg is None else zenith_from(90 - zenith_deg),
            quantity="reflectance",
        )
        grid = _grid(path, about, width, height)
        chunk, itemsize = (array.chunks or (1, width))[:2], array.dtype.itemsize
    source = TiledSource(partial(_open_reader, path, site), grid, chunk, count, itemsize)
    return Stored(path, "NEON HDF5", grid, count, source, labels, (path,))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import h5py

    # Locking fails in read-only and network folders.
    with _errors(path), h5py.File(path, locking=False) as file:
        yield file


@contextmanager
def _errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError) as error:
        raise unreadable(path, error) from error


@contextmanager
def _open_reader(path: Path, site: str) -> Iterator[Read]:
    import h5py

    with _errors(path):
        file = h5py.File(path, locking=False, rdcc_nbytes=32 << 20, rdcc_nslots=10_007)
        array = file[site][_ARRAY]

    def read(window: Window, indexes: Integers) -> np.ndarray:
        first = int(indexes.min())
        with _errors(path):
            block = array[
                window.row : window.row + window.height,
                window.column : window.column + window.width,
                first : int(indexes.max()) + 1,
            ]
        native = block.astype(block.dtype.newbyteorder("="), copy=False)
        return pick(native, indexes - first, 2).transpose(2, 0, 1)

    with file:
        yield read


def _numbers(about: Any, name: str) -> Floats | None:
    return np.ravel(about[name][()]).astype(float) if name in about else None


def _first(values: Any) -> float | None:
    return None if values is None or not np.size(values) else float(np.ravel(values)[0])


def _text(about: Any, name: str) -> str:
    value = np.ravel(about[name][()])[0] if name in about else ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _sun_zenith_deg(about: Any) -> float | None:
    """A flight line's angle, or the mean over the flight lines that make up a tile."""
    logs = ["Logs", *(f"Logs/{name}" for name in about.get("Logs", ()))]
    angles = [_first(_numbers(about, f"{log}/Solar_Zenith_Angle")) for log in logs]
    known = [angle for angle in angles if angle is not None and 0 <= angle < 90]
    return float(np.mean(known)) if known else None


def _grid(path: Path, about: Any, width: int, height: int) -> Grid:
    """`Map_Info` is ENVI's, with the rotation as a bare number after the units."""
    items = _text(about, "Coordinate_System/Map_Info").strip("{} ").split(",")
    if len(items) == 12 and "rotation" not in items[11].lower():
        items[11] = f"rotation={items[11].strip()}"
    grid, _ = place(Header(path, {"map info": ",".join(items)}), width, height)
    code = _text(about, "Coordinate_System/EPSG Code").strip()
    if grid.transform and code.isdecimal() and not (grid.crs or "").endswith(f'"{code}"]]'):
        from rasterio.crs import CRS

        return replace(grid, crs=CRS.from_epsg(int(code)).to_wkt())
    return grid
