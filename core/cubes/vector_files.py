"""Vector files and tables of points, as they are stored."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from ..errors import LeafcubeError

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
LAYER_SUFFIXES = (
    *(".gpkg", ".shp", ".geojson", ".json", ".kml", ".kmz", ".gml", ".fgb", ".gpx", ".zip"),
    *(".sqlite", ".gdb", ".tab", ".mif", ".dxf", ".geojsonl", ".shz"),
)
_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")

# What the KML driver adds to every placemark.
_KML_DISPLAY = {
    *("timestamp", "begin", "end", "altitudeMode", "tessellate", "extrude", "visibility"),
    *("drawOrder", "icon", "snippet"),
}


@dataclass(frozen=True, eq=False)
class Features:
    """Shapely geometries (None where a feature has none), and a masked array for each attribute.

    `path` is the file as the user named it, and `files` are all that were read.
    """

    path: Path
    geometries: np.ndarray
    crs: str | None
    attributes: dict[str, np.ma.MaskedArray]
    files: tuple[Path, ...]

    def text(self, name: str) -> tuple[str, ...]:
        """An attribute as text, with "" for a missing value and 7 for 7.0."""
        column = self.attributes[name]
        suffix = ".0" if column.dtype.kind == "f" else ""
        return tuple(
            "" if missing else str(value).strip().removesuffix(suffix)
            for value, missing in zip(column.data, np.ma.getmaskarray(column), strict=True)
        )

    def find(self, name: str) -> str:
        """The attribute of this name, regardless of case."""
        alike = [each for each in self.attributes if each.casefold() == name.strip().casefold()]
        if not alike:
            raise LeafcubeError(
                f'{self.path.name} has no attribute "{name}". '
                f"It has: {', '.join(self.attributes) or 'none'}."
            )
        return name if name in alike else alike[0]


def file_of(path: Path) -> Path:
    """The file in QGIS's name for a layer, `farm.gpkg|layername=plots`."""
    return Path(str(path).partition("|")[0])


def files_of(*paths: Path | None) -> tuple[Path, ...]:
    """The files that hold these layers, with the other parts of a Shapefile."""
    files = [file_of(path) for path in paths if path]
    shapefiles = [file for file in files if file.suffix.lower() == ".shp"]
    return (*files, *(file.with_suffix(part) for file in shapefiles for part in _SHAPEFILE_PARTS))


def is_vector_file(path: Path) -> bool:
    """Whether `path` names shapes, as opposed to a raster."""
    return file_of(path).suffix.lower() in LAYER_SUFFIXES + TABLE_SUFFIXES


def read_features(path: Path) -> Features:
    """Read a layer, or a table with columns of coordinates."""
    file = file_of(path)
    if not file.exists():
        raise LeafcubeError(f"{file} does not exist. Check its name and folder.")
    if file.suffix.lower() in TABLE_SUFFIXES:
        from .point_tables import read_points

        features = read_points(path)
    else:
        features = _read_layer(path, file)
    if not len(features.geometries):
        raise LeafcubeError(f"{path} has no features. If you are editing it, save your edits.")
    return features


def _read_layer(path: Path, file: Path) -> Features:
    import pyogrio
    from pyogrio import errors

    options = dict(re.findall(r"\|(\w+)=([^|]*)", str(path)))
    try:
        with warnings.catch_warnings(action="ignore"):
            source = _source(file)
            layers = _choose_layers(file, pyogrio.list_layers(source), options)
            parts = [_features(path, source, each, options.get("subset")) for each in layers]
    except (errors.DataSourceError, errors.DataLayerError, ValueError, BadZipFile) as error:
        advice = "Save it from QGIS as a GeoPackage."
        if file.suffix.lower() == ".shp":
            advice = "A Shapefile needs its .shx and .dbf files beside it."
        reason = re.split(r"[.;] |\.;|\.$", str(error))[0]
        raise LeafcubeError(f"Cannot read shapes from {path}: {reason}. {advice}") from error
    return parts[0] if len(parts) == 1 else _joined(dict(zip(layers, parts, strict=True)))


def _source(file: Path) -> str:
    """What GDAL should open. It does not look into a ZIP's folders for Shapefiles by itself."""
    if file.suffix.lower() == ".zip":
        with ZipFile(file) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        folders = {name.rpartition("/")[0] for name in names if name.lower().endswith(".shp")}
        if len(folders) == 1 and (folder := folders.pop()):
            return f"/vsizip/{file.absolute().as_posix()}/{folder}"
    return str(file)


def _features(path: Path, source: str, layer: str, where: str | None) -> Features:
    import pyogrio
    import shapely
    from pyogrio import raw

    info = pyogrio.read_info(source, layer)
    meta, keys, stored, columns = raw.read(
        source, layer, where=where, return_fids=True, datetime_as_string=True
    )
    attributes = {
        str(name): _typed(values, kind, ogr_kind)
        for name, values, kind, ogr_kind in zip(
            meta["fields"], columns, meta["dtypes"], meta["ogr_types"], strict=True
        )
    }
    if "KML" in info["driver"]:
        attributes = {
            "kml_id" if name == "id" else name: column
            for name, column in attributes.items()
            if name not in _KML_DISPLAY and column.count()
        }
    # A database keeps its key apart from the attributes, even when it is the user's plot number.
    if info["fid_column"].lower() not in ("", "fid", "ogc_fid", *map(str.lower, attributes)):
        attributes = {info["fid_column"]: np.ma.array(keys), **attributes}
    geometries = shapely.from_wkb(stored, on_invalid="fix")
    return Features(path, geometries, meta["crs"], attributes, files_of(path))


def _joined(folders: dict[str, Features]) -> Features:
    """The folders of a KML file as one layer, with their names in the attribute "folder"."""
    parts = list(folders.values())
    cells = {"folder": [name for name, part in folders.items() for _ in part.geometries]}
    for name in dict.fromkeys(name for part in parts for name in part.attributes):
        cells[name] = [
            cell
            for part in parts
            for cell in (
                part.text(name) if name in part.attributes else [""] * len(part.geometries)
            )
        ]
    geometries = np.concatenate([part.geometries for part in parts])
    return replace(parts[0], geometries=geometries, attributes=text_attributes(cells))


def text_attributes(columns: Mapping[str, Sequence[str]]) -> dict[str, np.ma.MaskedArray]:
    """Columns of text as attributes, in which "" is missing."""
    return {name: np.ma.masked_equal(np.array(each, object), "") for name, each in columns.items()}


def _choose_layers(file: Path, layers: np.ndarray, options: dict[str, str]) -> list[str]:
    names = [str(name) for name, kind in layers if kind is not None]
    asked = options.get("layername")
    if options.get("layerid", "").isdecimal() and int(options["layerid"]) < len(layers):
        asked = asked or str(layers[int(options["layerid"]), 0])
    if asked is None and file.suffix.lower() == ".gpx":
        asked = "waypoints"
    if not names:
        raise LeafcubeError(f"{file} has no layer of points or polygons.")
    if asked in names:
        return [asked]
    # GDAL makes a layer of each folder in a KML file.
    if asked is None and (len(names) == 1 or file.suffix.lower() in (".kml", ".kmz")):
        return names
    problem = "several layers" if asked is None else f'no layer "{asked}", only'
    raise LeafcubeError(
        f'{file} has {problem}: {", ".join(names)}. Name one, as "{file}|layername={names[0]}".'
    )


def _typed(values: np.ndarray, kind: str, ogr_kind: str) -> np.ma.MaskedArray:
    """A column in its declared type: pyogrio gives integers with gaps as floats."""
    if values.dtype.kind == "f":
        missing = np.isnan(values)
        return np.ma.array(np.where(missing, 0, values).astype(kind), mask=missing)
    if values.dtype.kind != "O":
        return np.ma.array(values)
    missing = np.array([each is None for each in values], bool)
    text = np.array(["" if each is None else str(each) for each in values], object)
    return np.ma.array(
        text.astype("datetime64[D]") if ogr_kind == "OFTDate" else text, mask=missing
    )
