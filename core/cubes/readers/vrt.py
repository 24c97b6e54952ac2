"""VRT mosaics and stacks. gdalbuildvrt drops wavelengths, so they come from the sources."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import evenly
from ...errors import LeafcubeError
from ..stored import Labels, Stored
from .enmap import is_enmap, read_enmap
from .envi import is_envi, read_envi
from .geotiff import is_geotiff, read_geotiff
from .xml_files import read_xml

# The sources that are opened to check that a mosaic's parts agree.
_MOST_COMPARED = 64
_DEEPEST = 8

_Part = tuple[Path, int]


def is_vrt(path: Path) -> bool:
    """Whether the path is named as a VRT is."""
    return path.suffix.lower() == ".vrt"


def read_vrt(path: Path, within: tuple[Path, ...] = ()) -> Stored:
    """The cube at `path`, which is itself a source of the VRT files `within`."""
    if len(within) > _DEEPEST or path.resolve() in within:
        raise LeafcubeError(f"{path} is its own source, or nested too deeply. Build it again.")
    root = read_xml(path)
    bands = [_parts(path, band) for band in root.findall("VRTRasterBand")]
    files = list(dict.fromkeys(file for parts in bands for file, _ in parts))
    if missing := next((file for file in files if not file.exists()), None):
        raise LeafcubeError(
            f"{path} refers to {missing}, which does not exist. Put it back, or rebuild the VRT."
        )
    if not files:
        return read_geotiff(path)

    firsts = [parts[0] for parts in bands if parts]
    others = files[evenly(len(files), _MOST_COMPARED)]
    opened = {
        file: _read_source(file, (*within, path.resolve()))
        for file in dict.fromkeys([file for file, _ in firsts] + others)
    }
    sources = {file: each for file, each in opened.items() if each is not None}
    first = sources.get(files[0])
    stored = read_geotiff(path, first)
    every = (*stored.files, *files, *(file for each in sources.values() for file in each.files))
    stored = replace(stored, files=tuple(dict.fromkeys(every)))
    if first is None or len(firsts) < stored.count or any(f not in sources for f, _ in firsts):
        return stored
    for file, _ in bands[0][1:]:
        if file in sources:
            _check_alike(path, first, sources[file])

    inherited = _gather([(sources[file], band) for file, band in firsts[: stored.count]])
    if any(root.find(f".//{tag}") is not None for tag in ("ScaleRatio", "LUT", "Exponent")):
        inherited = replace(inherited, gain=None, offset=None, scale=None, nodata=None)
    if stored.labels.centres is not None:
        inherited = replace(inherited, units=None)
    return replace(stored, labels=stored.labels.over(inherited))


def _parts(path: Path, band: Any) -> list[_Part]:
    """The (file, band from 0) that one band is made from. GDAL's virtual paths are left to it."""
    parts = []
    for source in band.findall("*[SourceFilename]"):
        name, number = source.find("SourceFilename"), source.findtext("SourceBand", "1")
        file = (name.text or "").strip()
        if source.tag != "Overview" and number.isdecimal() and not _is_virtual(file):
            folder = path.parent if name.get("relativeToVRT") == "1" else Path()
            parts.append((folder / file, int(number) - 1))
    return parts


def _is_virtual(name: str) -> bool:
    return name.startswith("/vsi") or ":" in name[2:]


def _read_source(file: Path, within: tuple[Path, ...]) -> Stored | None:
    if is_vrt(file):
        return read_vrt(file, within)
    readers = ((is_enmap, read_enmap), (is_geotiff, read_geotiff), (is_envi, read_envi))
    return next((read(file) for claims, read in readers if claims(file)), None)


def _gather(parts: list[tuple[Stored, int]]) -> Labels:
    """Labels of one band from each source. Those of a whole file come from the first."""
    gathered: dict[str, Any] = {}
    for field in fields(Labels):
        values = [getattr(source.labels, field.name) for source, _ in parts]
        if not isinstance(values[0], np.ndarray | tuple):
            gathered[field.name] = values[0]
        elif all(
            each is not None and len(each) in (1, source.count) and 0 <= band < source.count
            for each, (source, band) in zip(values, parts, strict=True)
        ):
            picked = [each[band % len(each)] for each, (_, band) in zip(values, parts, strict=True)]
            gathered[field.name] = tuple(picked) if field.name == "names" else np.array(picked)
    return Labels(**gathered)


def _check_alike(path: Path, first: Stored, other: Stored) -> None:
    for name, what in (("centres", "wavelengths"), ("gain", "scales"), ("scale", "scales")):
        one, another = (getattr(each.labels, name) for each in (first, other))
        if one is None or another is None:
            continue
        if np.shape(one) != np.shape(another) or not np.allclose(one, another, 2e-3, 0):
            raise LeafcubeError(
                f"{path} joins {first.path.name} and {other.path.name}, whose {what} differ. Map "
                "the cubes together instead: the maps are then joined in a mosaic."
            )
