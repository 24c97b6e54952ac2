"""Writing features with their attributes, as a vector file or a CSV table."""

import warnings
from pathlib import Path

import numpy as np
import shapely

from ..errors import LeafcubeError
from ..outputs import whole_file
from ..spectra.writing import write_table
from .naming import free_name

Columns = dict[str, np.ndarray]

_DRIVERS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}


def write_features(path: Path, geometries: np.ndarray, crs: str | None, columns: Columns) -> None:
    """Write one row a feature. A column's masked values and NaN are left empty."""
    if path.suffix.lower() == ".csv":
        cells = (
            [
                None if gap else value
                for value, gap in zip(
                    np.ma.getdata(column), np.ma.getmaskarray(column), strict=True
                )
            ]
            for column in columns.values()
        )
        write_table(path, list(columns), zip(*cells, strict=True))
    else:
        _write_layer(path, geometries, crs, columns)


def _write_layer(path: Path, geometries: np.ndarray, crs: str | None, columns: Columns) -> None:
    from pyogrio import errors, raw

    driver, options = _DRIVERS[path.suffix.lower()], {}
    if driver == "GPKG":
        options = {"FID": free_name("fid", columns), "GEOMETRY_NAME": free_name("geom", columns)}
    kind = _geometry_type(geometries)
    try:
        with whole_file(path) as draft, warnings.catch_warnings(action="ignore"):
            raw.write(
                str(draft),
                shapely.to_wkb(geometries),
                [np.ma.getdata(column) for column in columns.values()],
                list(columns),
                field_mask=[np.ma.getmaskarray(column) for column in columns.values()],
                layer=f"_{path.stem}" if path.stem.lower().startswith("gpkg") else path.stem,
                driver=driver,
                geometry_type=kind,
                promote_to_multi=kind.startswith("Multi"),
                crs=crs,
                layer_options=options,
                # Older QGIS warns about any newer version.
                dataset_options={"VERSION": "1.2"} if driver == "GPKG" else {},
            )
    except (errors.DataSourceError, errors.DataLayerError) as error:
        raise LeafcubeError(
            f"Could not write {path}: {error}. Check that the disk has room.", "output"
        ) from error


def _geometry_type(geometries: np.ndarray) -> str:
    kinds = {each.geom_type for each in geometries if each is not None}
    if len({kind.removeprefix("Multi") for kind in kinds}) != 1:
        return "Unknown"
    return max(kinds, key=len) + (" Z" if shapely.has_z(geometries).any() else "")
