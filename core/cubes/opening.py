"""Opening a cube, in any format that Leafcube reads."""

from collections.abc import Callable
from pathlib import Path

from numpy.typing import ArrayLike

from ..errors import LeafcubeError
from .cube import Cube
from .overrides import Overrides
from .readers import enmap, envi, geotiff, hyperion, neon, vrt
from .readers.array import read_array
from .settling import settle
from .stored import Stored, unreadable

# (whether a path is this format's, its reader). The first that claims a path reads it.
READERS: tuple[tuple[Callable[[Path], bool], Callable[[Path], Stored]], ...] = (
    (hyperion.is_hyperion, hyperion.read_hyperion),
    (vrt.is_vrt, vrt.read_vrt),
    (enmap.is_enmap, enmap.read_enmap),
    (neon.is_neon, neon.read_neon),
    (geotiff.is_geotiff, geotiff.read_geotiff),
    (envi.is_envi, envi.read_envi),
)

_ARCHIVES = (".zip", ".gz", ".tar", ".tgz", ".7z")
_NO_OVERRIDES = Overrides()


def open_cube(path: Path, overrides: Overrides = _NO_OVERRIDES) -> Cube:
    """The cube at `path`. Only its header and a small sample of its pixels are read."""
    return settle(read_stored(Path(path)), overrides)


def read_stored(path: Path) -> Stored:
    """What the file at `path` declares, with nothing assumed."""
    try:
        if not path.exists():
            raise LeafcubeError(f"{path} does not exist. Check the path.")
        read = next((read for claims, read in READERS if claims(path)), None)
        if read is None and path.is_dir():
            raise LeafcubeError(
                f"{path} is a folder, and not an EnMAP or Hyperion product. Name the cubes in it, "
                f"as {path / '*.hdr'} or {path / '*.tif'} does."
            )
        if read is None:
            raise LeafcubeError(
                f"{path} is not a cube that Leafcube reads. Give an ENVI file with its .hdr beside "
                "it, a GeoTIFF, a VRT, an EnMAP L2A product, NEON HDF5, or a Hyperion download."
                + (" Unpack it first." if path.suffix.lower() in _ARCHIVES else "")
            )
        return read(path)
    except OSError as error:
        raise unreadable(path, error) from error


def is_cube_file(path: Path) -> bool:
    """Whether `open_cube` has a reader for this file or folder. Any TIFF counts, a map too."""
    try:
        return path.exists() and any(claims(path) for claims, _ in READERS)
    except OSError:
        return False


def cube_from_array(
    array: ArrayLike,
    wavelengths_nm: ArrayLike,
    fwhm_nm: ArrayLike | None = None,
    overrides: Overrides = _NO_OVERRIDES,
) -> Cube:
    """A cube over (rows, columns, bands), with scale and bad bands worked out as for a file."""
    return settle(read_array(array, wavelengths_nm, fwhm_nm), overrides)
