import numpy as np
import pytest
from leafcube.core.training.metrics import correlations, metrics_of, rpd_class
from leafcube.core.training.recipe import Scheme
from leafcube.core.training.splits import outer_splits, thinned
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import KFold


def test_folds_without_replicates_are_scikit_learns():
    ours = outer_splits(np.arange(53.0), np.arange(53)[::-1], Scheme(), 7)
    theirs = KFold(5, shuffle=True, random_state=7).split(np.zeros(53))
    assert [each.test.tolist() for each in ours] == [test.tolist() for _, test in theirs]


@pytest.mark.parametrize("method", ["k-fold", "hold-out", "three-way"])
@pytest.mark.parametrize("count", [3, 4, 30])
def test_no_group_is_split_and_no_part_is_empty(method, count):
    random = np.random.default_rng(0)
    groups = random.permutation(np.arange(200) % count) * 7
    for split in outer_splits(random.random(200), groups, Scheme(method, repeats=3), 0):
        assert sorted([*split.train, *split.test]) == list(range(200))
        assert len(split.test) and len(set(groups[split.train])) >= 2
        assert not set(groups[split.train]) & set(groups[split.test])
        if method == "three-way":
            assert set() < set(groups[split.tune]) < set(groups[split.train])
            assert np.isin(groups, groups[split.tune]).sum() == len(split.tune)


def test_three_way_shares_hold_in_every_fifth_of_the_target_and_repeats_differ():
    target = np.random.default_rng(1).permutation(400).astype(float)
    splits = outer_splits(target, np.arange(400), Scheme("three-way", repeats=20), 0)
    for split in splits:
        for part in (split.test, split.tune):
            assert np.bincount((target[part] // 80).astype(int)).tolist() == [20] * 5
    assert len({each.test.tobytes() for each in splits}) == 20


def test_thinning_keeps_every_group_before_it_keeps_a_replicate():
    groups = np.r_[np.zeros(500, int), np.arange(1, 41).repeat(3)]
    assert np.bincount(groups[thinned(groups, 82, 0)]).tolist() == [2] * 41


def test_metrics_are_scikit_learns():
    measured, error = np.random.default_rng(0).normal(size=(2, 40))
    predicted = measured + 0.3 * error + 0.1
    metrics = metrics_of(measured, predicted)
    assert metrics.rmse == pytest.approx(root_mean_squared_error(measured, predicted))
    assert metrics.mae == pytest.approx(mean_absolute_error(measured, predicted))
    assert metrics.r2 == pytest.approx(r2_score(measured, predicted))
    assert metrics.bias == pytest.approx(0.1 + 0.3 * error.mean())
    assert metrics.rpd == pytest.approx(measured.std(ddof=1) / metrics.rmse)
    columns = np.column_stack([predicted, np.ones(40)])
    assert correlations(columns, measured) == pytest.approx(
        [np.corrcoef(predicted, measured)[0, 1], 0]
    )
    assert [rpd_class(rpd) for rpd in (2.01, 2.0, 1.4, 1.39)] == ["A", "B", "B", "C"]
