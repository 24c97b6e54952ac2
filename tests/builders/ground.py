"""Made-up rasters, cubes and vector layers whose right answers are known."""

import numpy as np
import rasterio
import shapely
from leafcube.core.cubes.grid import Grid
from pyogrio import raw
from rasterio import warp
from rasterio.crs import CRS

UTM = "EPSG:32633"
WEST, NORTH = 400_000.0, 5_800_000.0
CENTRES_NM = np.arange(450.0, 951.0, 10.0)
SOIL = 0.15 + (CENTRES_NM - 450) / 10_000


def utm_grid(width=40, height=30, pixel=10.0, turn_deg=0.0):
    turned = rasterio.Affine.translation(WEST, NORTH) @ rasterio.Affine.rotation(turn_deg)
    transform = turned @ rasterio.Affine.scale(pixel, -pixel)
    return Grid(width, height, transform[:6], CRS.from_user_input(UTM).to_wkt())


def grid_in(crs, west, north, pixel, width=40, height=30):
    return Grid(
        width, height, (pixel, 0, west, 0, -pixel, north), CRS.from_user_input(crs).to_wkt()
    )


def on_ground(grid, geometry):
    """A geometry drawn in (column, row), in the grid's CRS."""
    a, b, c, d, e, f = grid.transform
    return shapely.affinity.affine_transform(geometry, (a, b, d, e, c, f))


def pixel_box(grid, left, top, right, bottom):
    return on_ground(grid, shapely.box(left, top, right, bottom))


def moved(geometry, source, target):
    return shapely.transform(
        geometry, lambda xy: np.transpose(warp.transform(source, target, *xy.T))
    )


def write_layer(path, geometries, crs=UTM, layer=None, **attributes):
    columns = [np.ma.array(each) for each in attributes.values()]
    raw.write(
        str(path),
        shapely.to_wkb(np.array(geometries, object)),
        [each.data.astype(object) if each.dtype.kind == "U" else each.data for each in columns],
        list(attributes),
        field_mask=[np.ma.getmaskarray(each) for each in columns],
        geometry_type="Unknown",
        crs=crs,
        layer=layer,
        driver="KML" if path.suffix == ".kml" else None,
    )
    return path


def write_raster(path, grid, values, nodata=None, names=(), **tags):
    values = np.asarray(values).reshape(-1, grid.height, grid.width)
    transform = grid.transform and rasterio.Affine(*grid.transform)
    with rasterio.open(
        path,
        "w",
        "GTiff",
        grid.width,
        grid.height,
        len(values),
        grid.crs,
        transform,
        values.dtype,
        nodata,
    ) as raster:
        raster.write(values)
        raster.update_tags(**tags)
        for band, name in enumerate(names, 1):
            raster.set_band_description(band, name)
    return path


def write_map(path, grid, values, uncertainty=1.0, **tags):
    """A map with Leafcube's three bands."""
    values = np.broadcast_to(values, (grid.height, grid.width))
    missing = np.isnan(values)
    bands = np.array([values, np.where(missing, np.nan, uncertainty), 2 * missing], np.float32)
    return write_raster(path, grid, bands, np.nan, ("value", "uncertainty", "status"), **tags)


def canopy(ndvi, infrared=0.45):
    """Spectra of shape (..., bands) with this NDVI from any red and near-infrared bands."""
    ndvi, infrared = np.asarray(ndvi)[..., None], np.asarray(infrared)[..., None]
    red = infrared * (1 - ndvi) / (1 + ndvi)
    edge = np.clip((CENTRES_NM - 695) / 50, 0, 1)
    green = 0.04 * np.clip(1 - np.abs(CENTRES_NM - 550) / 45, 0, 1)
    return red + (infrared - red) * edge + green


def write_cube(path, grid, spectra, centres_nm=CENTRES_NM, good=None):
    """An ENVI cube from (rows, columns, bands). `path` ends in .img."""
    spectra = np.broadcast_to(spectra, (grid.height, grid.width, len(centres_nm)))
    transform = grid.transform and rasterio.Affine(*grid.transform)
    with rasterio.open(
        path, "w", "ENVI", grid.width, grid.height, len(centres_nm), grid.crs, transform, "float32"
    ) as raster:
        raster.write(np.moveaxis(spectra, 2, 0).astype(np.float32))
    lists = {"wavelength": centres_nm, "fwhm": np.full(len(centres_nm), 10.0)}
    if good is not None:
        lists["bbl"] = np.asarray(good, int)
    with path.with_suffix(".hdr").open("a") as header:
        header.write("wavelength units = Nanometers\n")
        for key, values in lists.items():
            header.write(f"{key} = {{{', '.join(map(str, values))}}}\n")
    return path.with_suffix(".hdr")


def write_mosaic(path, parts):
    """A VRT of rasters on one grid, as bare as gdalbuildvrt makes it."""
    rasters = [rasterio.open(part) for part in parts]
    first = rasters[0]
    west, north = (
        min(each.bounds.left for each in rasters),
        max(each.bounds.top for each in rasters),
    )
    size = first.res[0]
    places = [
        (round((each.bounds.left - west) / size), round((north - each.bounds.top) / size), each)
        for each in rasters
    ]
    kind = first.dtypes[0].capitalize()
    bands = "".join(
        f'<VRTRasterBand dataType="{kind}" band="{band}"><NoDataValue>{first.nodata}</NoDataValue>'
        + "".join(
            f"<SimpleSource><SourceFilename>{each.name}</SourceFilename>"
            f"<SourceBand>{band}</SourceBand>"
            f'<SrcRect xOff="0" yOff="0" xSize="{each.width}" ySize="{each.height}"/>'
            f'<DstRect xOff="{x}" yOff="{y}" xSize="{each.width}" ySize="{each.height}"/>'
            "</SimpleSource>"
            for x, y, each in places
        )
        + "</VRTRasterBand>"
        for band in first.indexes
    )
    path.write_text(
        f'<VRTDataset rasterXSize="{max(x + each.width for x, _, each in places)}" '
        f'rasterYSize="{max(y + each.height for _, y, each in places)}"><SRS>{first.crs}</SRS>'
        f"<GeoTransform>{west}, {size}, 0, {north}, 0, {-size}</GeoTransform>{bands}</VRTDataset>"
    )
    for raster in rasters:
        raster.close()
    return path
