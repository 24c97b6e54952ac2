import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from builders.ground import UTM, grid_in, moved, pixel_box, utm_grid, write_layer
from leafcube.core.cubes.grid import Grid
from leafcube.core.cubes.vector_files import read_features
from leafcube.core.cubes.vectors import read_shapes
from leafcube.core.errors import LeafcubeError

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")

GRID = utm_grid()
PLOT = pixel_box(GRID, 2, 3, 12, 8)


def assert_is_the_plot(shapes, tolerance=0.01):
    assert shapely.hausdorff_distance(shapes.geometries[0], PLOT) < tolerance


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("a.gpkg", UTM),
        ("a.gpkg", "EPSG:3857"),
        ("a.shp", "EPSG:25832"),
        ("a.geojson", "EPSG:4326"),
        ("a.kml", "EPSG:4326"),
        ("a.fgb", "EPSG:3035"),
    ],
)
def test_any_format_and_crs_gives_the_same_place(tmp_path, name, crs):
    path = write_layer(tmp_path / name, [moved(PLOT, UTM, crs)], crs, Name=["Süd"])
    shapes = read_shapes(path, GRID)
    assert_is_the_plot(shapes)
    assert shapes.features.text("Name") == ("Süd",)
    assert "tessellate" not in shapes.features.attributes


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326"])
def test_a_missing_crs_is_the_grids_or_degrees(tmp_path, crs):
    shapes = read_shapes(write_layer(tmp_path / "a.shp", [moved(PLOT, UTM, crs)], None), GRID)
    assert_is_the_plot(shapes)
    assert "names no CRS" in shapes.notes[0]


def test_geojson_in_metres_without_a_crs(tmp_path):
    (tmp_path / "a.geojson").write_text(json.dumps(shapely.geometry.mapping(PLOT)))
    assert_is_the_plot(read_shapes(tmp_path / "a.geojson", GRID))


def test_a_layer_is_named_as_qgis_does(tmp_path):
    write_layer(tmp_path / "farm.gpkg", [PLOT.buffer(30)], layer="fields")
    write_layer(tmp_path / "farm.gpkg", [PLOT.buffer(5), PLOT], layer="plots", n=[1, 2])
    assert_is_the_plot(read_shapes(tmp_path / 'farm.gpkg|layername=plots|subset="n" = 2', GRID))
    with pytest.raises(LeafcubeError, match=r"several layers: fields, plots.*\|layername="):
        read_shapes(tmp_path / "farm.gpkg", GRID)


def test_untidy_geometries_are_mended(tmp_path):
    x, y = PLOT.bounds[:2]
    bow_tie = shapely.Polygon([(x, y), (x + 20, y + 20), (x + 20, y), (x, y + 20)])
    overlapping = shapely.MultiPolygon([PLOT, shapely.affinity.translate(PLOT, 50)])
    mixed = shapely.GeometryCollection([PLOT, shapely.Point(x - 9, y)])
    layer = [bow_tie, overlapping, mixed, shapely.force_3d(PLOT, 40), None, shapely.Polygon()]
    shapes = read_shapes(write_layer(tmp_path / "a.gpkg", layer), GRID)
    assert shapely.area(shapes.geometries).tolist() == [200, 7500, 5000, 5000, 0, 0]
    assert not shapely.has_z(shapes.geometries).any()
    assert shapes.on_grid.tolist() == [True] * 4 + [False] * 2


def test_shapes_across_the_world_do_not_spoil_the_near_ones(tmp_path):
    layer = [
        moved(PLOT, UTM, "EPSG:4326"),
        shapely.box(104, 0, 106, 1),
        shapely.box(-180, -90, 180, 90),
    ]
    shapes = read_shapes(write_layer(tmp_path / "a.gpkg", layer, "EPSG:4326"), GRID)
    assert_is_the_plot(shapes)
    assert shapes.on_grid.tolist() == [True, False, True]


def test_attributes_keep_their_types_and_gaps(tmp_path):
    gap = [False, True]
    path = write_layer(
        tmp_path / "a.gpkg",
        [PLOT, PLOT],
        age=np.ma.array([7, 0], mask=gap),
        kc=np.array([0.1, 2], np.float32),
        sown=np.array(["2024-05-01", "NaT"], "datetime64[D]"),
    )
    features = read_shapes(path, GRID).features
    assert [each.dtype.kind for each in features.attributes.values()] == ["i", "f", "M"]
    texts = [features.text(name) for name in features.attributes]
    assert texts == [("7", ""), ("0.1", "2"), ("2024-05-01", "")]


@pytest.mark.parametrize(
    "table",
    [
        "id,lon,lat\n007,13.5,52.25\n",
        "ID;Latitude (°);Longitude (°)\n007;52,25;13,5\n",
        "id\tlat\tlong\n007\t52°15'N\t13°30'00″E\n",
        "id,X,Y\n007,13.5,52.25\n",
        "id,WKT\n007,POINT (13.5 52.25)\n",
    ],
)
def test_tables_of_points(tmp_path, table):
    (tmp_path / "a.csv").write_text(table, encoding="utf-8")
    shapes = read_shapes(tmp_path / "a.csv", GRID)
    assert shapes.geometries[0].distance(moved(shapely.Point(13.5, 52.25), "EPSG:4326", UTM)) < 1e-3
    assert shapes.features.text(shapes.features.find("id")) == ("007",)


def test_pixel_coordinates_without_georeferencing(tmp_path):
    grid = Grid(40, 30)
    drawn = write_layer(tmp_path / "a.gpkg", [shapely.box(2, -8, 12, -3)], "EPSG:4326")
    assert read_shapes(drawn, grid).in_pixels[0].bounds == (2, 3, 12, 8)
    (tmp_path / "a.csv").write_text("x,y\n4,9\n")
    assert read_shapes(tmp_path / "a.csv", grid).in_pixels[0] == shapely.Point(4, 9)
    brazil = write_layer(tmp_path / "b.gpkg", [shapely.box(25, -20, 25.01, -19.99)], "EPSG:4326")
    with pytest.raises(LeafcubeError, match="not georeferenced"):
        read_shapes(brazil, grid)


@pytest.mark.parametrize(
    ("crs", "place", "metric"),
    [
        ("EPSG:4326", (15, 60), UTM),
        ("EPSG:3857", (15, 60), UTM),
        ("EPSG:3857", (15, 1), UTM),
        ("EPSG:2227", (-122, 37.5), "EPSG:32610"),
    ],
)
def test_buffers_and_areas_are_in_metres_on_the_ground(tmp_path, crs, place, metric):
    centre = moved(shapely.Point(place), "EPSG:4326", crs)
    grid = grid_in(crs, centre.x, centre.y, 1e-4 if crs == "EPSG:4326" else 10)
    circle = read_shapes(write_layer(tmp_path / "a.gpkg", [centre], crs), grid).buffered(50)
    rim = shapely.points(shapely.get_coordinates(moved(circle.geometries[0], crs, metric)))
    assert shapely.distance(rim, moved(centre, crs, metric)) == pytest.approx(50, rel=1e-3)
    area_m2 = circle.in_pixels[0].area * circle.pixel_areas_m2[0]
    assert area_m2 == pytest.approx(np.pi * 50**2, rel=3e-3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gpkg", None, "does not exist"),
        ("a.gpkg", "not a database", "Cannot read shapes"),
        ("a.geojson", '{"type": "FeatureCollection", "features": []}', "no features"),
        ("a.csv", "plot,spad\n1,40\n", "no columns of coordinates"),
        ("a.csv", "lon,lat\n13,52\n13,north\n", 'line 3: "north"'),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(LeafcubeError, match=message):
        read_shapes(tmp_path / name, GRID)


@pytest.mark.parametrize(
    "table",
    [
        "Latitude (°S);Longitude (°W)\n12.5;1.25",
        "lat;lon\nS 12º 30.0;W 1° 15.0'",
        "lat;lon\n12°30’00”S;1°15'0''W",
        "Northing (ft);Easting (ft)\n-12.5;-1.25",
    ],
)
def test_coordinates_as_loggers_and_people_write_them(tmp_path, table):
    (tmp_path / "p.csv").write_text(table, encoding="utf-8")
    assert read_features(tmp_path / "p.csv").geometries[0] == shapely.Point(-1.25, -12.5)


def test_a_kml_files_folders_are_one_layer(tmp_path):
    folders = "".join(
        f"<Folder><name>{folder}</name><Placemark><name>{name}</name>"
        f"<Point><coordinates>{x},2,0</coordinates></Point></Placemark></Folder>"
        for folder, name, x in (("East", "a", 5), ("West", "b", 4))
    )
    (tmp_path / "p.kml").write_text(f"<kml><Document>{folders}</Document></kml>")
    features = read_features(tmp_path / "p.kml")
    assert (features.text("Name"), features.text("folder")) == (("a", "b"), ("East", "West"))
    assert shapely.get_x(features.geometries).tolist() == [5, 4]


def test_a_shapefile_in_a_zipped_folder(tmp_path):
    (tmp_path / "export").mkdir()
    write_layer(tmp_path / "export" / "p.shp", [shapely.box(0, 0, 2, 3)])
    zipped = shutil.make_archive(tmp_path / "p", "zip", tmp_path, "export")
    assert shapely.area(read_features(Path(zipped)).geometries).tolist() == [6]
