import numpy as np
import pytest
from leafcube.core.models.line import line_through


def plots(low, high, count, seed):
    """Readings, and a map's values that are 5 too high and off by 4 at each plot."""
    random = np.random.default_rng(seed)
    truth = random.uniform(low, high, count)
    return truth + random.normal(0, 2, count), truth + 5 + random.normal(0, 4, count)


@pytest.mark.parametrize("count", [3, 4, 10])
@pytest.mark.parametrize(("scale", "factor"), [(1, 1), (10, 10), (0.05, None)])
def test_plots_that_are_much_alike_do_not_flatten_the_map(count, scale, factor):
    drawn = [plots(27, 38, count, seed) for seed in range(40)]
    slopes = [line_through(scale * y, x, factor, 7).slope / scale for y, x in drawn]
    assert np.mean(np.abs(np.array(slopes) - 1) < 0.35) >= 0.9
    assert np.median([np.polyfit(x, y, 1)[0] for y, x in drawn]) < 0.6


def test_plots_that_span_the_map_give_least_squares():
    readings, values = plots(15, 70, 12, 0)
    readings = 2000 + 30 * readings
    line = line_through(readings, values, None, 7)
    assert (line.slope, line.offset) == pytest.approx(np.polyfit(values, readings, 1))


def test_a_held_out_reading_is_that_of_the_line_through_the_others():
    readings, values = plots(27, 38, 8, 1)
    others = [line_through(*np.delete([readings, values], i, 1), 1, 7) for i in range(8)]
    expected = [each.offset + each.slope * x for each, x in zip(others, values, strict=True)]
    np.testing.assert_allclose(line_through(readings, values, 1, 7).held_out, expected)
