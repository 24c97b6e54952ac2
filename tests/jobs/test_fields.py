import csv

import numpy as np
import pyogrio
import pytest
import shapely
from builders.ground import (
    NORTH,
    UTM,
    WEST,
    grid_in,
    moved,
    pixel_box,
    utm_grid,
    write_layer,
    write_map,
    write_mosaic,
    write_raster,
)
from leafcube.core.cubes.vector_files import read_features
from leafcube.core.errors import LeafcubeError
from leafcube.core.jobs.catalogue import run
from leafcube.core.jobs.requests.fields import FieldsRequest

GRID = utm_grid()
STEPS = np.repeat([6.0, 2.0, 4.0, np.nan], 10)
WATER = {"trait": "water demand", "units": "mm", "days": "7"}
BOXES = [pixel_box(GRID, *box) for box in ((0, 0, 30, 10), (25, 10, 40, 20), (90, 0, 99, 9))]


def summarise(folder, output, polygons=None, map=None, **options):
    map = map or write_map(folder / "map.tif", GRID, STEPS, 0.5, **WATER)
    polygons = polygons or write_layer(
        folder / "fields.gpkg", BOXES, name=["=SUM(A1)", "<b>", "far"]
    )
    return run(FieldsRequest(map=map, polygons=polygons, output=folder / output, **options))


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_names_stay_text_and_poor_cover_is_flagged(tmp_path):
    result = summarise(tmp_path, "out.csv", report=tmp_path / "out.html")
    rows = rows_of(tmp_path / "out.csv")
    assert [row["name"] for row in rows] == ["'=SUM(A1)", "<b>", "far"]
    assert [row["mean"] for row in rows] == ["4", "4", ""]
    assert [row["volume_m3"] for row in rows] == ["120", "20", ""]
    assert [row["volume_uncertainty_m3"] for row in rows] == ["15", "2.5", ""]
    assert [row["whole_field_m3"] for row in rows] == ["120", "60", ""]
    assert [row["mapped_share"] for row in rows] == ["1", "0.333333", "0"]
    assert [row["poorly_covered"] for row in rows] == ["False", "True", "True"]
    assert (result.fields, result.poorly_covered) == (3, 2)
    assert result.text.endswith(
        "140 m³ in 7 days, or 180 m³ with the fields' unmapped parts, "
        "not counting 1 field without any mapped pixel"
    )
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "&lt;b&gt;" in page and "=SUM(A1)" in page and "<td><b>" not in page


def test_a_mean_without_the_fields_extremes_is_flagged(tmp_path):
    bands = np.zeros((3, 30, 40), np.float32)
    bands[0] = 50
    # Four tenths of each strip lack a value: as soil, as unlike, or not at all, as with --no-mask.
    bands[0, :20, :16], bands[2, :10, :16], bands[2, 10:, :16] = np.nan, 2, 3
    path = write_raster(tmp_path / "m.tif", GRID, bands, np.nan, ("value", "uncertainty", "status"))
    strips = [pixel_box(GRID, 0, top, 40, top + 10) for top in (0, 10, 20)]
    polygons = write_layer(tmp_path / "f.gpkg", strips, name=["rows", "stressed", "unmasked"])
    result = summarise(tmp_path, "out.csv", polygons, path)
    rows = rows_of(tmp_path / "out.csv")
    assert [row["mapped_share"] for row in rows] == ["0.6", "0.6", "1"]
    assert [row["unlike_share"] for row in rows] == ["0", "0.4", "0"]
    assert [row["poorly_covered"] for row in rows] == ["False", "True", "False"]
    assert "unlike the training data): stressed." in result.notes[0]
    assert "40%     poorly covered" in result.text


def test_a_geopackage_keeps_the_geometries_and_attributes(tmp_path):
    layer = [shapely.force_3d(moved(each, UTM, "EPSG:4326"), 30) for each in BOXES[:2]] + [None]
    attributes = {
        "fid": [5, 5, 5],
        "MEAN": ["a", "b", "c"],
        "geom": np.ma.array([2**53 + 1, 2, 3]),
        "age": np.ma.array([3, 0, 9], mask=[0, 1, 0]),
        "sown": np.array(["2024-05-01", "NaT", "2024-05-03"], "datetime64[D]"),
    }
    polygons = write_layer(tmp_path / "in.geojson", layer, "EPSG:4326", **attributes)
    result = summarise(tmp_path, "out.gpkg", polygons)
    before, after = read_features(polygons), read_features(tmp_path / "out.gpkg")
    assert shapely.to_wkb(after.geometries).tolist() == shapely.to_wkb(before.geometries).tolist()
    for name in attributes:
        assert after.text(name) == before.text(name)
        assert after.attributes[name].dtype == before.attributes[name].dtype
    assert after.attributes["mean_2"].tolist() == pytest.approx([4, 4, None], abs=1e-3)
    assert '"mean" as "mean_2"' in result.notes[-1]


@pytest.mark.parametrize("name", [None, "rates.shp"])
def test_zones_for_a_controller(tmp_path, name):
    result = summarise(tmp_path, "out.csv", zones=3, zones_output=name and tmp_path / name)
    assert result.zones == tmp_path / (name or "out_zones.gpkg")
    info, zones = pyogrio.read_info(result.zones), read_features(result.zones)
    assert (info["geometry_type"], info["crs"]) == ("Polygon", "EPSG:4326" if name else UTM)
    assert zones.text("field") == ("=SUM(A1)",) * 3 + ("<b>",)
    assert zones.text("zone") == ("1", "2", "3", "1")
    assert zones.attributes["mean"].tolist() == pytest.approx([2, 4, 6, 4], abs=0.05)
    assert zones.attributes["volume_m3"].sum() == pytest.approx(140)
    areas_ha = [moved(each, zones.crs, UTM).area / 1e4 for each in zones.geometries]
    assert zones.attributes["area_ha"].tolist() == pytest.approx(areas_ha)


def test_a_mosaic_says_what_it_holds_through_its_files(tmp_path):
    parts = [
        write_map(
            tmp_path / f"{n}.tif", grid_in(UTM, WEST + 200 * n, NORTH, 10, 20), n + 1.0, **WATER
        )
        for n in range(2)
    ]
    summarise(tmp_path, "out.csv", map=write_mosaic(tmp_path / "all.vrt", parts))
    row = rows_of(tmp_path / "out.csv")[0]
    assert (row["volume_m3"], row["uncertainty"], row["units"]) == ("40", "1", "mm")


@pytest.mark.parametrize(
    ("trait", "units", "volume_m3"),
    [("water demand", "mm", 140), ("ET", "mm/d", 140), ("leaf water", "mm", None)],
)
def test_only_depths_of_water_give_volumes(tmp_path, trait, units, volume_m3):
    modelled = write_map(tmp_path / "m.tif", GRID, STEPS, trait=trait, units=units)
    assert summarise(tmp_path, "out.csv", map=modelled).volume_m3 == volume_m3


def test_any_raster_and_points_with_a_buffer(tmp_path):
    raster = write_raster(tmp_path / "ndvi.tif", GRID, np.tile(np.int16([7, -1]), (30, 20)), -1)
    points = write_layer(tmp_path / "p.gpkg", [shapely.Point(WEST + 100, NORTH - 100)])
    with pytest.raises(LeafcubeError, match="--buffer"):
        summarise(tmp_path, "out.csv", points, raster)
    summarise(tmp_path, "out.csv", points, raster, buffer=30)
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["id"], row["mean"], row["mapped_share"], row["uncertainty"]) == (
        "1",
        "7",
        "0.5",
        "",
    )
    assert "volume_m3" not in row and row["unlike_share"] == ""


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("fields.gpkg", {"overwrite": True}, "is an input"),
        ("out.xlsx", {}, r"must end in \.gpkg or \.csv"),
        ("out.csv", {"zones": 1}, "--zones from 2 to 20"),
        ("out.csv", {"min_zone_area": 50}, "goes with --zones"),
    ],
)
def test_bad_requests(tmp_path, output, options, message):
    with pytest.raises(LeafcubeError, match=message):
        summarise(tmp_path, output, **options)
