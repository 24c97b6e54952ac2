import numpy as np
import pytest
from builders import hyperion
from builders.cubes import field, read_all
from builders.hyperion import CENTRES_NM, DIVISORS, NUMBERS
from leafcube.core.cubes.conversion.stripes import repair_columns
from leafcube.core.cubes.grid import Window
from leafcube.core.cubes.opening import cube_from_array

CLEAN = hyperion.digital_numbers(field(120, 40, CENTRES_NM, cover=(0.3, 1)))


def repaired(numbers):
    return repair_columns(cube_from_array(numbers, CENTRES_NM), NUMBERS > 70)


@pytest.mark.parametrize("slope", [0, 0.21, 0.6])
def test_dead_and_striped_columns_are_restored(slope):
    faulty = CLEAN.copy()
    faulty[:, 0, 20] = faulty[:, 7:9, 30:33] = faulty[:, 12, 100] = 0
    faulty[:, 20, 40] = faulty[:, 20, 40] * 1.06
    faulty[:, 30, 7:36] = faulty[:, 30, 7:36] * 0.7
    placed, truth = (hyperion.slanted(each, slope) for each in (faulty, CLEAN))
    cube = repaired(placed)
    ratio = read_all(cube) * DIVISORS / np.where(truth > 0, truth, np.nan)
    for changed in (placed == 0) & (truth > 0), (placed > truth), (placed < truth) & (placed > 0):
        assert np.mean(np.abs(ratio[changed] - 1)) < 0.04
    assert abs(np.mean(ratio[placed > truth]) - 1) < 0.01
    assert np.mean(np.abs(ratio[(placed == truth) & np.isfinite(ratio)] - 1) > 1e-5) < 0.01
    with cube.source.open() as read:
        whole = read(Window(0, 0, 120, cube.grid.width), cube.usable)[cube.usable == 31]
        np.testing.assert_array_equal(
            read(Window(100, 9, 20, 15), np.array([31])), whole[:, 100:, 9:24]
        )


def test_a_road_and_a_field_edge_along_the_track_are_kept():
    ground = field(120, 40, CENTRES_NM, cover=(0.9, 1))
    ground[:, 10] = 0.3
    ground[:, 25:] = field(120, 15, CENTRES_NM, cover=(0, 0.1))
    numbers = hyperion.digital_numbers(ground)
    change = read_all(repaired(numbers)) * DIVISORS / np.where(numbers > 200, numbers, np.nan) - 1
    assert np.nanmax(np.abs(change)) < 0.02


def test_a_short_scene_says_that_it_was_not_repaired():
    assert "not repaired" in repaired(CLEAN[:8]).notes[-1]
