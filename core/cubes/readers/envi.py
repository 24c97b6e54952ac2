"""ENVI cubes: a text header, and a plain array in a file beside it."""

import gzip
import math
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import LeafcubeError
from ...spectra.envi_header import Header, find_header, read_header
from ..placement import place
from ..raw import AXES, RawSource, open_bytes
from ..stored import Stored, check_size, unreadable
from ..unpacked import Unpacked
from .envi_labels import header_labels

DATA_SUFFIXES = ("", ".img", ".dat", ".raw", ".bil", ".bsq", ".bip", ".cue", ".hyspex", ".bin")
TIFF_SUFFIXES = (".tif", ".tiff")

# Files that share a cube's name, but never hold its pixels.
_SIDECARS = (
    *(".hdr", ".xml", ".ovr", ".sta", ".enp", ".roi", ".txt", ".csv", ".tsv", ".xlsx", ".json"),
    *(".log", ".png", ".jpg", ".jpeg", ".qml", ".prj", ".shp", ".shx", ".dbf", ".cpg", ".gpkg"),
    *(".geojson", ".kml", ".leafcube", ".html", ".sli", ".zip", ".lcf", ".times", ".nav", ".vrt"),
    *(".tfw", ".wld", ".aux", ".rrd", ".stx", ".qmd", ".bmp", ".kmz", ".pdf", ".jp2", ".ini"),
    *TIFF_SUFFIXES,
)


def is_envi(path: Path) -> bool:
    """Whether the path is a cube's header, or a data file that has one."""
    if path.suffix.lower() in _SIDECARS[1:]:
        return False
    header = path if path.suffix.lower() == ".hdr" else find_header(path)
    if header is None or not path.is_file():
        return False
    try:
        return "library" not in read_header(header).text("file type").lower()
    except LeafcubeError:
        return True  # Reading it will say what is wrong.


def read_envi(path: Path) -> Stored:
    """The cube whose header or data file is at `path`."""
    given_header = path.suffix.lower() == ".hdr"
    header = read_header(path if given_header else find_header(path) or path)
    width, height, count = (header.integer(key, least=1) for key in ("samples", "lines", "bands"))
    check_size(header.path, width, height, count)
    interleave = header.text("interleave").lower() or "bsq" * (count == 1)
    if interleave not in AXES:
        raise header.fault("interleave", "must be bsq, bil or bip")
    for key in ("major frame offsets", "minor frame offsets"):
        if (padding := header.numbers(key)) is not None and padding.any():
            raise header.fault(key, "must be 0, as padded frames are not read")

    shape, start = (count, height, width), header.integer("header offset", 0)
    needed = start + math.prod(shape) * header.dtype.itemsize
    data = _find_data(header.path, needed) if given_header else path
    grid, notes = place(header, width, height)
    if header.integer("file compression", 0) or data.suffix.lower() == ".gz":
        opener = Unpacked(data, partial(_gunzip, data, header, needed)).open
    else:
        opener = partial(open_bytes, data)
        notes += _check_length(data, header, data.stat().st_size, needed)
    source = RawSource(data, opener, shape, header.dtype, interleave, start)
    files = (data, header.path)
    name = f"ENVI {interleave.upper()}"
    return Stored(path, name, grid, count, source, header_labels(header), files, notes)


def files_beside(header: Path) -> list[Path]:
    """The files that a header `x.hdr` could describe: `x`, `x.img` and the like."""
    return sorted(
        each
        for each in header.parent.iterdir()
        if header.stem in (each.name, each.stem, each.name.removesuffix(".gz").rpartition(".")[0])
        and each.suffix.lower() != ".hdr"
        and each.is_file()
        and find_header(each) in (header, None)
    )


def could_be_data(path: Path) -> bool:
    """Whether a file beside a header could hold a plain array, going by its ending."""
    return path.suffix.lower() not in _SIDECARS


def _find_data(header: Path, needed: int) -> Path:
    """The data file of a header. Of several, the one whose name and length fit best."""
    ranks = {
        each: (
            each.name != header.stem,
            each.suffix.lower() not in DATA_SUFFIXES,
            each.stat().st_size != needed,
        )
        for each in files_beside(header)
        if could_be_data(each)
    }
    if not ranks:
        raise LeafcubeError(
            f"{header} is only a header: its data file is not beside it. Put {header.stem}.img "
            "(or .dat, .raw, .bil, .bsq, .bip, or no ending) in the same folder."
        )
    best = [each for each, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1:
        raise LeafcubeError(
            f"{header} could describe {best[0].name} or {best[1].name}. Give the data file itself."
        )
    return best[0]


def _check_length(data: Path, header: Header, length: int, needed: int) -> tuple[str, ...]:
    """Refuse a file that is too short, or whose length shows that the header is not its own."""
    lengths = f"it holds {length:,} bytes, but {header.path.name} describes {needed:,}"
    if length < needed:
        raise LeafcubeError(
            f"{data} is truncated: {lengths}. Copy or download it again, or correct samples, "
            "lines, bands and data type in the header."
        )
    if length > needed and _fits_another_shape(header, length):
        raise LeafcubeError(
            f"{data} does not fit its header: {lengths}. Correct samples, lines, bands and data "
            "type in the header."
        )
    if length > needed:
        return (f"{data.name} is longer than it should be: {lengths}. The rest is not read.",)
    return ()


def _fits_another_shape(header: Header, length: int) -> bool:
    """Whether the data are a whole cube of a larger type or size, which would be read askew.

    More of the slowest axis is harmless: a scan's header may stop short of its last lines.
    """
    length -= header.integer("header offset", 0)
    shape = [header.integer(key) for key in ("bands", "lines", "samples")]
    needed = math.prod(shape) * header.dtype.itemsize
    steps = [
        needed // shape[axis] for axis in AXES.get(header.text("interleave").lower(), (0, 1, 2))
    ]
    if length % needed == 0:
        return True
    # Padding to a disk block can be a whole number of very small steps by chance.
    return length % steps[0] != 0 and any(step > 64 and length % step == 0 for step in steps[1:])


def _gunzip(data: Path, header: Header, needed: int) -> Iterator[bytes]:
    """No more than the header describes, however much the file would expand to."""
    length = 0
    try:
        with gzip.open(data) as file:
            while piece := file.read(min(needed - length, 1 << 22)):
                length += len(piece)
                yield piece
            file.read(1)  # Reaching the end checks the checksum.
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(data, error) from error
    _check_length(data, header, length, needed)
