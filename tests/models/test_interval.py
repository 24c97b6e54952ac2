import numpy as np
import pytest
from leafcube.core.features.columns import squared_lengths
from leafcube.core.models.interval import interval_of
from leafcube.core.training.evidence import Validation
from leafcube.core.training.metrics import metrics_of


def drawn(count, seed):
    """Predictions whose errors are normal, with an SD of a tenth of the value."""
    random = np.random.default_rng(seed)
    predicted = random.uniform(10, 100, count)
    return (
        predicted * (1 + 0.1 * random.normal(size=count)),
        predicted,
        random.normal(size=(6, count)).astype("f4"),
    )


@pytest.mark.parametrize("count", [400, 6000])
def test_new_samples_are_covered_nine_times_in_ten_and_width_follows_the_error(count):
    measured, predicted, scores = drawn(count, 0)
    rows = np.arange(count)
    held = Validation("", rows, measured, predicted, metrics_of(measured, predicted))
    interval = interval_of(held, scores, rows, np.zeros(count, int))

    measured, predicted, scores = drawn(20_000, 1)
    widths = interval(predicted, scores, squared_lengths(scores))
    assert np.mean(np.abs(measured - predicted) <= widths) == pytest.approx(0.9, abs=0.03)
    assert widths[predicted > 80].mean() == pytest.approx(1.645 * 9, rel=0.2)
    assert widths[predicted < 30].mean() < 0.4 * widths[predicted > 80].mean()
    assert np.all(interval(predicted, scores, 100 * squared_lengths(scores)) > widths)
