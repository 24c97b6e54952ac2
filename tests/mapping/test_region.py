import numpy as np
import pytest
import shapely
from builders.ground import UTM, grid_in, moved, pixel_box, utm_grid, write_layer, write_raster
from leafcube.core.cubes.grid import Window
from leafcube.core.errors import LeafcubeError
from leafcube.core.mapping.region import region_of
from leafcube.core.threads import in_threads

WHOLE = Window(0, 0, 30, 40)


@pytest.mark.parametrize("turn_deg", [0, 31])
def test_inside_the_area_and_outside_the_mask(tmp_path, turn_deg):
    grid = utm_grid(turn_deg=turn_deg)
    area = moved(pixel_box(grid, 5.2, 4.2, 50, 19.8), UTM, "EPSG:4326")
    region = region_of(
        grid,
        write_layer(tmp_path / "area.geojson", [area], "EPSG:4326"),
        write_layer(tmp_path / "mask.gpkg", [pixel_box(grid, 0, 0, 10, 10)]),
    )
    expected = np.zeros((30, 40), bool)
    expected[4:20, 5:] = True
    expected[:10, :10] = False
    assert region.window == Window(4, 5, 16, 35)
    assert np.array_equal(region(WHOLE), expected.ravel())


@pytest.mark.parametrize("nodata", [None, 0, 255])
def test_a_raster_mask_on_another_grid_from_several_threads(tmp_path, nodata):
    clouds = np.zeros((5, 5), np.uint8)
    clouds[1, 2], clouds[4, 4] = 3, nodata or 0
    mask = write_raster(tmp_path / "clouds.tif", utm_grid(5, 5, 50), clouds, nodata)
    rows = in_threads(region_of(utm_grid(), None, mask), [Window(i, 0, 1, 40) for i in range(30)])
    expected = np.ones((30, 40), bool)
    expected[5:10, 10:15] = False
    assert np.array_equal(list(rows), expected)


def test_a_raster_mask_in_another_crs(tmp_path):
    corner = moved(pixel_box(utm_grid(), 20, 15, 21, 16), UTM, "EPSG:4326").centroid
    grid = grid_in("EPSG:4326", corner.x, corner.y, 0.01, 2, 2)
    mask = write_raster(tmp_path / "mask.tif", grid, np.ones((2, 2), np.uint8))
    kept = region_of(utm_grid(), None, mask)(WHOLE).reshape(30, 40)
    assert kept[:14].all() and kept[:, :19].all() and not kept[17:, 22:].any()


def test_no_limits_and_bad_ones(tmp_path):
    grid = utm_grid()
    assert region_of(grid, None, None) is None
    far = write_layer(tmp_path / "far.gpkg", [shapely.box(2, 48, 2.1, 48.1)], "EPSG:4326")
    with pytest.raises(
        LeafcubeError, match=r"longitude 2\.\d+, latitude 48.*longitude 13"
    ) as error:
        region_of(grid, far, None)
    assert error.value.field == "area"
    points = write_layer(tmp_path / "points.gpkg", [pixel_box(grid, 0, 0, 1, 1).centroid])
    with pytest.raises(LeafcubeError, match="no polygons"):
        region_of(grid, points, None)
