import numpy as np
import shapely
from leafcube.core.cubes.grid import Window
from leafcube.core.cubes.overlay import at_least_a_pixel, outlines_of
from rasterio.features import rasterize

WHOLE = Window(0, 0, 60, 80)


def test_burning_matches_gdal_in_any_window():
    random = np.random.default_rng(0)
    centres = shapely.points(random.uniform(-10, 90, (60, 2)))
    rings = shapely.difference(shapely.buffer(centres, 9), shapely.buffer(centres, 4.3))
    polygons = shapely.union(rings[:30], rings[30:])
    expected = rasterize(zip(polygons, range(30), strict=True), (60, 80), fill=-1, dtype="int32")
    outlines = outlines_of(polygons)
    for row, column, height, width in (WHOLE, (7, 11, 1, 50), (33, 70, 27, 10)):
        burnt = outlines.burn(Window(row, column, height, width)).reshape(height, width)
        assert np.array_equal(burnt, expected[row : row + height, column : column + width])


def test_neighbours_share_no_pixel_and_miss_none():
    corners = np.indices((5, 5)).reshape(2, -1) * 3 + 0.5
    runs = outlines_of(shapely.box(*corners, *(corners + 3))).runs(WHOLE)
    assert np.bincount(runs.shapes, runs.lengths).tolist() == [9] * 25


def test_small_shapes_get_the_pixels_that_they_lie_in():
    shapes = [
        shapely.Point(3.5, 1.5),
        shapely.box(5.1, 2.1, 5.2, 2.2),
        shapely.MultiPoint([(0.2, 0.2), (9, 0.9)]),
        shapely.LineString([(0.6, 7.4), (2.6, 7.4)]),
        shapely.Polygon(),
    ]
    burnt = outlines_of(at_least_a_pixel(np.array(shapes))).burn(WHOLE)
    found = [np.flatnonzero(burnt == index).tolist() for index in range(5)]
    assert found == [[83], [165], [0, 9], [560, 561, 562], []]
