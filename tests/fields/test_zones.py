from itertools import combinations

import numpy as np
import pytest
import shapely
from builders.ground import utm_grid, write_map
from leafcube.core.fields.maps import open_map
from leafcube.core.fields.zones import find_zones, natural_breaks

ROWS, COLUMNS = np.indices((120, 150))
FIELD = shapely.Polygon([(3.3, 2), (160, 8.4), (141, 117), (9, 110)]) - shapely.box(60, 50, 75, 66)


def zoned(tmp_path, values, polygons, count, smallest=None):
    with open_map(write_map(tmp_path / "map.tif", utm_grid(150, 120), values)) as source:
        least = smallest and np.full(len(polygons), smallest)
        return find_zones(source, np.array(polygons), count, least)


def test_three_noisy_strips_are_recovered(tmp_path):
    truth = np.array([0, 2, 1])[COLUMNS // 50]
    values = 30 + 10 * truth + np.random.default_rng(0).normal(0, 8, truth.shape)
    values[::4] = np.nan
    zones = zoned(tmp_path, values, [FIELD], 3)
    assert zones.levels.tolist() == [0, 1, 2]
    for patch, left in zip(zones.patches, (0, 100, 50), strict=True):
        strip = FIELD & shapely.box(left, 0, left + 50, 120)
        assert (patch ^ strip).area < 0.05 * strip.area


@pytest.mark.parametrize(("count", "smallest"), [(2, None), (5, 30), (4, 1), (8, 300)])
def test_patches_tile_the_field_and_none_is_too_small(tmp_path, count, smallest):
    values = np.sin(ROWS / 7) * np.cos(COLUMNS / 11) + np.random.default_rng(count).normal(
        0, 0.3, ROWS.shape
    )
    zones = zoned(tmp_path, values, [FIELD], count, smallest)
    on_map = FIELD & shapely.box(0, 0, 150, 120)
    assert shapely.is_valid(zones.patches).all()
    assert shapely.area(zones.patches).sum() == pytest.approx(on_map.area)
    assert (shapely.union_all(zones.patches) ^ on_map).area < 1e-6
    assert shapely.area(zones.patches).min() >= (smallest or 0.02 * on_map.area)
    assert 2 <= len(set(zones.levels)) <= count


def test_fields_with_nothing_to_divide(tmp_path):
    values = np.where(COLUMNS < 100, 41.7, np.nan)
    fields = [
        shapely.box(0, 0, 90, 90),
        shapely.box(5.1, 5.1, 5.3, 5.3),
        shapely.box(110, 0, 140, 40),
    ]
    zones = zoned(tmp_path, values, fields, 3)
    assert zones.fields.tolist() == [0, 1]
    assert shapely.equals(zones.patches, fields[:2]).all()


def test_breaks_are_the_best_of_all_possible():
    levels, counts = np.array([0.0, 3, 4, 9, 11, 17, 20]), np.array([30, 5, 40, 12, 25, 8, 20])
    values = np.repeat(levels, counts)

    def spread(breaks):
        classes = np.searchsorted(breaks, values)
        return sum(values[classes == each].var() * np.sum(classes == each) for each in set(classes))

    best = min(map(spread, combinations(levels[:-1] + 0.5, 3)))
    assert spread(natural_breaks(values, np.ones(len(values)), 4)) == pytest.approx(best)
