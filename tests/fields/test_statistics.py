import tracemalloc

import numpy as np
import pytest
import shapely
from builders.ground import utm_grid, write_map, write_raster
from leafcube.core.fields import statistics
from leafcube.core.fields.maps import open_map
from leafcube.core.fields.statistics import measure, percentiles

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.normal(40, 10, (30, 40)).astype(np.float32)
VALUES[RANDOM.random((30, 40)) < 0.1] = np.nan
WIDTHS = RANDOM.uniform(2, 5, (30, 40)).astype(np.float32)
RING = shapely.Point(20.3, 14.1).buffer(11) - shapely.Point(18, 15).buffer(4.4)
POLYGONS = {
    "with a hole": RING,
    "overlapping it": shapely.Polygon([(10, 3.3), (31.7, 9), (14.2, 28)]),
    "running the other way": shapely.reverse(RING),
    "off every side": shapely.Polygon([(-30, 15), (20, -9.5), (77, 14), (21, 36)]),
    "around the raster": shapely.box(-5, -5, 50, 50),
    "in two parts": shapely.MultiPolygon(
        [shapely.box(0, 0, 3, 2.5), shapely.box(37.5, 28, 45, 31)]
    ),
    "inside one pixel": shapely.box(5.2, 6.1, 5.4, 6.3),
    "a sliver over four": shapely.box(7.9, 7.8, 8.3, 8.1),
}


def measured(tmp_path, polygons, values=VALUES, widths=WIDTHS):
    path = write_map(tmp_path / "map.tif", utm_grid(*values.shape[::-1]), values, widths)
    with open_map(path) as source:
        return measure(source, np.array(polygons))


def test_statistics_match_an_intersection_with_every_pixel(tmp_path):
    found = measured(tmp_path, list(POLYGONS.values()))
    rows, columns = np.nonzero(np.isfinite(VALUES))
    pixels, values = shapely.box(columns, rows, columns + 1, rows + 1), VALUES[rows, columns]
    for index, (name, polygon) in enumerate(POLYGONS.items()):
        weights = shapely.area(shapely.intersection(pixels, polygon))
        mean = np.average(values, weights=weights)
        expected = {
            "mean": mean,
            "std": np.average((values - mean) ** 2, weights=weights) ** 0.5,
            "min": values[weights > 0].min(),
            "max": values[weights > 0].max(),
            "uncertainty": np.average(WIDTHS[rows, columns], weights=weights),
        }
        own = {key: found.figures[key][index] for key in expected}
        assert own == pytest.approx(expected, rel=1e-6, abs=1e-6), name
        assert found.mapped_share[index] == pytest.approx(weights.sum() / polygon.area), name
        below = weights[values < found.figures["p25"][index]].sum()
        assert abs(below - 0.25 * weights.sum()) <= weights.max(), name


def test_whole_pixels_give_numpys_percentiles(tmp_path):
    found = measured(
        tmp_path, [shapely.box(3, 4, 9, 8), shapely.box(50, 0, 60, 5), shapely.Polygon()]
    )
    for name, share in statistics.PERCENTILES.items():
        assert found.figures[name][0] == pytest.approx(np.nanquantile(VALUES[4:8, 3:9], share))
    assert np.isnan(found.figures["mean"][1:]).all() and not found.mapped_share[1:].any()


def test_a_sliver_of_a_pixel_hardly_moves_a_percentile():
    found = percentiles(
        np.array([1.0, 2, 3, 1000]), np.array([1, 1, 1, 1e-6]), np.array([0.5, 0.9])
    )
    assert found == pytest.approx([2, 2.8], abs=1e-3)


def test_ten_thousand_plots(tmp_path):
    values = np.random.default_rng(1).random((1000, 1000), np.float32)
    rows, columns = np.indices((100, 100)).reshape(2, -1) * 10
    found = measured(tmp_path, shapely.box(columns, rows, columns + 10, rows + 10), values, 1)
    plots = values.reshape(100, 10, 100, 10).swapaxes(1, 2).reshape(-1, 100)
    assert found.figures["mean"] == pytest.approx(plots.mean(axis=1), rel=1e-5)
    assert found.figures["median"] == pytest.approx(np.median(plots, axis=1), rel=1e-5)


def test_a_huge_field_in_bounded_memory(tmp_path):
    side = 4200
    values = np.broadcast_to(np.arange(side, dtype=np.int16), (side, side))
    path = write_raster(tmp_path / "ramp.tif", utm_grid(side, side), values)
    triangle = shapely.Polygon([(0, 0), (side, 0), (side, side)])
    tracemalloc.start()
    with open_map(path) as source:
        found = measure(source, np.array([triangle]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert found.mapped[0] == pytest.approx(side**2 / 2)
    assert found.figures["mean"][0] == pytest.approx(side * 2 / 3 - 0.5, abs=0.01)
    assert found.figures["std"][0] == pytest.approx(side / 18**0.5, abs=0.01)
    assert found.figures["median"][0] == pytest.approx(side / 2**0.5, rel=2e-3)
