"""Hyperion L1T and L1Gst scenes as USGS delivers them: one GeoTIFF a band, and an MTL file."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LeafcubeError
from ...spectra.text import read_bytes
from ..grid import Grid
from ..sensors import HYPERION_BANDS, HYPERION_CALIBRATED, hyperion_gain, sensor_bands
from ..stored import Labels, Stored, date_of, unreadable, zenith_from
from ..swath import SwathSource
from .geotiff import open_raster, raster_grid

# The longest scenes have bands of about 40 MB and 20 million pixels.
MAX_BAND_BYTES = 400_000_000
MAX_MTL_BYTES = 1_000_000

_BAND = re.compile(r"(.*)_B(\d{3})(_L1\w{1,3})?\.TIFF?", re.IGNORECASE)
_MTL = re.compile(r"(.*)_MTL(_L1\w{1,3})?\.(TXT|L1T|L1G|L1GST)", re.IGNORECASE)
_L1R = re.compile(r".*\.(L1R|L1_[AB])|EO1H.*\.(HDF|TGZ|TAR\.GZ|TAR)", re.IGNORECASE)


@dataclass(frozen=True)
class _Delivery:
    """A folder or a ZIP. `version` tells a changed one from one that was unpacked before."""

    path: Path
    zipped: bool
    version: tuple[tuple[int, int], ...] = ()

    def names(self) -> list[str]:
        if not self.zipped:
            return sorted(each.name for each in self.path.iterdir())
        with self._archive() as archive:
            return sorted(archive.namelist())

    def read(self, name: str, max_bytes: int) -> bytes:
        if not self.zipped:
            return read_bytes(self.path / name, max_bytes)
        with self._archive() as archive:
            size = archive.getinfo(name).file_size
            if size > max_bytes:
                raise unreadable(self.path / name, f"{size:,} bytes is too many for Hyperion")
            with archive.open(name) as member:
                return member.read(size + 1)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        faults = (OSError, EOFError, KeyError, ValueError, RuntimeError)
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, *faults) as error:
            raise unreadable(self.path, error) from error

    @contextmanager
    def raster(self, name: str) -> Iterator[Any]:
        with open_raster(self.path / name, self.read(name, MAX_BAND_BYTES)) as raster:
            yield raster


def is_hyperion(path: Path) -> bool:
    """Whether the path is a scene's ZIP, folder or MTL file, one of its bands, or an L1R."""
    if path.suffix.lower() == ".zip" or path.is_dir():
        try:
            names = _Delivery(path, not path.is_dir()).names()
        except LeafcubeError:
            return path.name.upper().startswith("EO1H")
        return any(
            _base(name).upper().startswith("EO1H") and _is_part(_base(name)) for name in names
        ) or sum(bool(_BAND.fullmatch(name)) for name in names) >= len(HYPERION_CALIBRATED)
    if path.suffix.lower() == ".hdr":
        return path.with_suffix(".L1R").exists()
    return bool(_L1R.fullmatch(path.name) or _MTL.fullmatch(path.name)) or (
        path.name.upper().startswith("EO1H") and _is_part(path.name)
    )


def _is_part(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_BAND, _MTL, _L1R))


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def read_hyperion(path: Path) -> Stored:
    """The scene as one cube of radiance, with all 242 bands in their own order."""
    if _BAND.fullmatch(path.name):
        raise LeafcubeError(
            f"{path} is one band of a Hyperion scene. Give the scene's ZIP, folder or MTL file."
        )
    zipped = path.suffix.lower() == ".zip" and not path.is_dir()
    delivery = _Delivery(path if zipped or path.is_dir() else path.parent, zipped)
    # macOS adds a hidden twin of each file to the ZIPs that it makes.
    names = [name for name in delivery.names() if not _base(name).startswith("._")]
    mtl = _find_mtl(path, names if delivery.path == path else [path.name])
    scene = mtl[: mtl.upper().rindex("_MTL")].upper()
    bands = {
        int(named[2]): name
        for name in names
        if (named := _BAND.fullmatch(name)) and named[1].upper() == scene
    }
    about = _read_mtl(delivery, mtl)
    present = tuple((n - 1, bands[n]) for n in HYPERION_CALIBRATED.tolist() if n in bands)
    if not present:
        raise LeafcubeError(
            f"{delivery.path / mtl} describes a Hyperion scene, but its band files "
            f"({_base(scene)}_B001_L1T.TIF and on) are not beside it. Give the ZIP that USGS "
            "delivered, or unpack all of it into one folder."
        )

    files = (path,) if zipped else tuple(delivery.path / name for name in (mtl, *bands.values()))
    version = tuple((each.st_size, each.st_mtime_ns) for each in map(Path.stat, files))
    grid, source = _open_scene(_Delivery(delivery.path.absolute(), zipped, version), present)
    lacking = [number for number in HYPERION_CALIBRATED.tolist() if number not in bands]
    notes: tuple[str, ...] = ()
    if lacking:
        notes = (f"The scene lacks the files of {len(lacking)} bands, from {lacking[0]}.",)
    name = f"Hyperion {about.get('PRODUCT_TYPE', 'L1')[:8]}"
    labels = _labels(delivery.path / mtl, about, lacking)
    return Stored(path, name, grid, HYPERION_BANDS, source, labels, files, notes)


def _find_mtl(path: Path, names: list[str]) -> str:
    found = [name for name in names if _MTL.fullmatch(name)]
    if len(found) > 1:
        raise LeafcubeError(
            f"{path} holds {len(found)} Hyperion scenes. Give the MTL file of one, as {found[0]}."
        )
    if found:
        return found[0]
    if any(_BAND.fullmatch(name) for name in names):
        raise LeafcubeError(
            f"{path} holds Hyperion bands, but not the scene's _MTL text file, which gives the "
            "sun's angle. Put it beside them, or give the ZIP that USGS delivered."
        )
    if re.search(r"\.(TGZ|TAR\.GZ|TAR)$", path.name.upper()):
        raise LeafcubeError(f"{path} is a tar archive. Unpack it, and give the folder.")
    raise LeafcubeError(
        f"{path} is a Hyperion L1R product, in HDF4, which Leafcube cannot read. Download the "
        "scene as L1T or L1Gst (GeoTIFF), or export it to ENVI."
    )


def _read_mtl(delivery: _Delivery, name: str) -> dict[str, str]:
    text = delivery.read(name, MAX_MTL_BYTES).decode("latin-1")
    pairs = (line.partition("=") for line in text.splitlines())
    about = {key.strip().upper(): value.strip().strip('"') for key, _, value in pairs}
    if about.get("SENSOR_ID", "HYPERION").upper() != "HYPERION":
        raise LeafcubeError(
            f"{delivery.path / name} describes a scene from {about['SENSOR_ID'][:20]}, not from "
            "Hyperion. Give a hyperspectral cube."
        )
    return about


def _labels(mtl: Path, about: dict[str, str], lacking: list[int]) -> Labels:
    try:
        divisors = [
            float(about.get(f"SCALING_FACTOR_{detector}", usual))
            for detector, usual in (("VNIR", 40), ("SWIR", 80))
        ]
        elevation_deg = float(about.get("SUN_ELEVATION", "nan"))
        if not all(0.01 < divisor < 1e6 for divisor in divisors):
            raise ValueError("a scaling factor is out of range")
    except ValueError as error:
        raise unreadable(mtl, error) from error
    bands, numbers = sensor_bands("hyperion"), np.arange(1, HYPERION_BANDS + 1)
    return Labels(
        centres=bands.centres_nm,
        fwhm=bands.fwhm_nm,
        units="nm",
        good=~np.isin(numbers, lacking),
        gain=hyperion_gain(numbers, *divisors),
        sun_zenith_deg=zenith_from(elevation_deg),
        acquired=date_of(about.get("ACQUISITION_DATE", "")),
        quantity="radiance",
    )


@lru_cache(maxsize=1)
def _open_scene(
    delivery: _Delivery, present: tuple[tuple[int, str], ...]
) -> tuple[Grid, SwathSource]:
    """Kept, so that a health check, a preview and each probe of one scene unpack it only once."""
    names = dict(present)
    with delivery.raster(present[0][1]) as raster:
        grid, dtype = raster_grid(raster), np.dtype(raster.dtypes[0])
    if grid.width * grid.height * dtype.itemsize > MAX_BAND_BYTES:
        raise unreadable(delivery.path, "its bands are too large for Hyperion's")

    def read_band(index: int) -> np.ndarray:
        with delivery.raster(names[index]) as raster:
            if raster.shape != (grid.height, grid.width):
                raise unreadable(delivery.path / names[index], "it is not the size of the others")
            return raster.read(1, out_dtype=dtype)

    detectors = [[i for i in names if (i < 70) == vnir] for vnir in (True, False)]
    shape = (HYPERION_BANDS, grid.height, grid.width)
    return grid, SwathSource(delivery.path, read_band, detectors, shape, dtype)
