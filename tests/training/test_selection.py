import numpy as np
import pytest
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.training.averaging import average_weights
from leafcube.core.training.bayes import minimise, posterior
from leafcube.core.training.likelihood import likeliest, log_likelihoods
from leafcube.core.training.recipe import RANKERS, SELECTORS, Tuning
from leafcube.core.training.selection import cumulative, genetic, halvings, subsets
from leafcube.core.training.splits import as_folds, fold_numbers
from leafcube.core.training.tuning import Trial, tune
from sklearn.cross_decomposition import PLSRegression
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.model_selection import GridSearchCV


def planted(samples=150, features=45):
    """Only columns 3, 17 and 30 carry the target."""
    random = np.random.default_rng(0)
    x = random.normal(size=(samples, features))
    y = x[:, [3, 17, 30]] @ [3, -3, 3] + random.normal(0, 0.5, samples)
    groups = np.arange(samples)
    return Trial(x, y, groups, as_folds(fold_numbers(groups, 5, 0)), 0)


@pytest.mark.parametrize("selector", [*RANKERS, "significant"])
def test_a_selector_finds_the_planted_features(selector):
    (subset,) = subsets(planted(), selector, (3,))
    assert subset.columns.tolist() == [3, 17, 30]


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_selector_copes_with_one_constant_feature(selector):
    trial = planted().narrowed([0])
    trial.x[:] = 1
    assert [each.columns.tolist() for each in subsets(trial, selector, (5, 0.9, "halving"))] == [
        [0]
    ]


def test_a_cumulative_share_counts_only_positive_importance():
    scores = np.array([0.05, 0.5, -3, 0.3, 0.15])
    assert [cumulative(scores, share) for share in (0.4, 0.79, 0.9, 0.99)] == [1, 2, 3, 4]


def test_halving_takes_the_papers_steps_and_stops_when_the_error_rises():
    steps = halvings(planted())
    assert [len(columns) for columns, _ in steps][:4] == [45, 23, 12, 7]
    errors = [error for _, error in steps]
    assert errors[-1] > errors[-2] and errors[:-1] == sorted(errors[:-1], reverse=True)
    assert {3, 17, 30} <= set(next(subsets(planted(), "permutation", ("halving",))).columns)


def test_breeding_beats_as_many_random_subsets():
    def cost(columns):
        tried.append(len(set(columns) ^ set(range(20, 40))))
        return tried[-1]

    bred, drawn = [], []
    for seed in range(8):
        tried = []
        bred.append(cost(genetic(cost, 80, seed)))
        assert bred[-1] == min(tried)
        genomes = np.random.default_rng(seed).random((len(tried), 80)) < 0.5
        drawn.append(min(cost(np.flatnonzero(each)) for each in genomes))
    assert np.mean(bred) < np.mean(drawn) - 2
    assert {3, 17, 30} <= set(next(subsets(planted(), "genetic", (1,))).columns)


def test_the_grid_picks_what_grid_search_cv_picks():
    trial = planted(60)
    counts = tuple(range(1, 9))
    setting, predicted = tune(LEARNERS["plsr"], trial, {"n_components": counts}, Tuning(), 60)
    theirs = GridSearchCV(
        PLSRegression(), {"n_components": counts}, cv=trial.folds, scoring="neg_mean_squared_error"
    ).fit(trial.x, trial.y)
    assert setting == theirs.best_params_
    assert trial.errors(predicted) ** 2 == pytest.approx(-theirs.best_score_)


def test_the_surrogate_is_scikit_learns_gaussian_process():
    points, at = np.random.default_rng(0).random((2, 12, 3))
    values = np.sin(5 * points).sum(axis=1)
    theirs = GaussianProcessRegressor(Matern(0.6, nu=2.5), alpha=1e-3, optimizer=None)
    theirs.fit(points, values)
    mean, spread, likelihood = posterior(points, values, at, 0.6)
    assert np.array([mean, spread]) == pytest.approx(np.array(theirs.predict(at, return_std=True)))
    assert likelihood == pytest.approx(theirs.log_marginal_likelihood_value_)


def test_bayesian_search_comes_far_nearer_a_minimum_than_random_search():
    def costs_of(points):
        return np.sum((points - [0.3, 0.8]) ** 2, axis=1)

    ours = [minimise(costs_of, 2, 20, seed)[1].min() for seed in range(6)]
    random = costs_of(np.random.default_rng(0).random((2000, 2))).reshape(-1, 20).min(axis=1)
    assert np.median(ours) < np.median(random) / 10


def test_bayesian_search_leaves_a_fixed_parameter_alone():
    setting, _ = tune(LEARNERS["kelm"], planted(), {"gamma": (0.01,)}, Tuning("bayes"), 150)
    assert setting["gamma"] == 0.01 and setting["alpha"] < 1


def test_the_marginal_likelihood_is_the_normal_density_at_its_best_scale():
    from scipy.optimize import minimize_scalar
    from scipy.stats import multivariate_normal

    trial = planted(40)
    kernel, y = trial.x @ trial.x.T, trial.y - trial.y.mean()

    def cost(log_scale):
        return -multivariate_normal(cov=np.exp(log_scale) * (kernel + 2 * np.eye(40))).logpdf(y)

    assert log_likelihoods(kernel, trial.y, np.array([2.0])) == pytest.approx(
        -minimize_scalar(cost).fun
    )


def test_the_likeliest_penalty_is_noise_over_prior_variance_even_with_copied_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 100))
    y = x @ random.normal(size=100) + random.normal(0, 10**0.5, 300)
    assert likeliest(LEARNERS["ridge"], x, y, np.arange(300), {}, 0) == [{"alpha": 10}]
    twice = np.arange(300).repeat(2)
    tried = likeliest(LEARNERS["ridge"], x[twice], y[twice], twice, {}, 0)
    assert [each["alpha"] for each in tried] == [3, 10, 30, 100, 300]


def test_average_weights_follow_the_errors_and_keep_few_slow_members():
    signs = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1.0]])
    predicted = signs * np.sqrt([[1], [2], [400]])
    weights = average_weights(predicted, np.zeros(4), 90, np.ones(3, bool), 2)
    assert weights == pytest.approx([8 / 9, 1 / 9, 0])
    alike = np.random.default_rng(0).normal(size=(9, 500))
    weights = average_weights(alike, np.zeros(500), 20, np.arange(9) < 3, 2)
    assert weights[:3].all() and np.count_nonzero(weights[3:]) == 2
    assert weights.sum() == pytest.approx(1) and weights[3:].sum() == pytest.approx(2 / 3, abs=0.1)
