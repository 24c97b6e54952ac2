"""The model search at canopy level.

The best model on simulated canopies is the one that drifts most on real ones: it leans on every
detail that the simulation has right and a real sensor has not. So the candidates stand in order of
how well they travel, and a later one wins only by a clear margin.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats, Integers
from ..errors import LeafcubeError
from ..features.features import Features
from ..features.kinds import build_features
from ..learners.catalogue import LEARNERS, Predictor
from ..learners.parameters import Setting
from ..progress import Progress
from ..threads import in_threads
from ..training.data import TrainingSet
from ..training.evidence import Validation
from ..training.metrics import contender, metrics_of, rmse_of
from ..training.pipeline import Member, Pipeline, assembled
from ..training.recipe import Recipe
from ..training.splits import as_folds, fold_numbers, thinned
from ..training.train import train
from .assembling import Finding

# Each candidate averages neural networks on these features. `centre` takes out brightness.
# None rests on the shape of the near infrared, where a leaf's estimated transmittance errs most: it
# would win in simulation, and read the leaf mass of real canopies twice too high.
_CANDIDATES = {
    "the shape of the red edge": ("range(660,850)+bin(5)+log+centre", "range(500,850)+bin(8)+log"),
    "the visible and near infrared": ("range(420,900)+bin(10)+log", "range(640,800)+bin(5)+log"),
    "all bands and the shortwave infrared": ("at-most(70)+log", "range(1500,2400)+bin(20)+log"),
    "the whole spectrum": ("at-most(70)+log",),
}
# A coating shows in brightness, which the first ignores. The shortwave infrared tells it from soil.
_FOR_COATINGS = (
    "all bands and the shortwave infrared",
    "the visible and near infrared",
    "the whole spectrum",
)
# A later candidate must cut the RMSE by this factor, and explain this much more of the variance.
_MARGIN, _R2_MARGIN = 1.15, 0.04
# Kernel ridge compares the candidates, since it gives every fold and penalty from one solution.
_SCREENED_ROWS = 4000
_SCREENS: list[Setting] = [
    {"components": 14, "whiten": 0.25, "landmarks": 200, "gamma": "0.2/n", "alpha": alpha}
    for alpha in (0.01, 0.1, 1.0, 10.0)
]
# Python's cost for each step outweighs the arithmetic, so the batches are large.
_NETWORK = {"components": 16, "weight_decay": 0.3, "batch_size": 320, "epochs": 22}


def search_canopies(
    data: TrainingSet, coated: bool, own: Recipe | None, progress: Progress
) -> Finding:
    """The model of these simulated canopies, validated on held-out leaves.

    The learner of the user's `own` recipe takes the networks' place.
    """
    candidates = _candidates(data, coated)
    progress("Comparing canopy models", 0)
    few = data.take(thinned(data.groups, _SCREENED_ROWS, seed=0))
    every = {text: view for views in candidates.values() for text, view in views.items()}
    held = dict(zip(every, in_threads(partial(_screen, few), every.values()), strict=True))
    screened = {
        name: np.mean([held[text] for text in views], axis=0) for name, views in candidates.items()
    }
    errors = {name: rmse_of(few.target, each) for name, each in screened.items()}
    best = min(errors.values())
    enough = max(_MARGIN * best, np.sqrt(best**2 + _R2_MARGIN * few.target.var()))
    winner = next(name for name, error in errors.items() if error <= enough)

    views, fitting = candidates[winner], progress.part(0.3, 1)
    if own:
        pipeline, validation = _own_learner(data, tuple(views), own, fitting)
    else:
        pipeline, validation = _networks(data, list(views.values()), fitting)
    board = (
        contender(name.capitalize(), few.target, each, name == winner)
        for name, each in screened.items()
    )
    return Finding(
        data,
        len(data),
        replace(pipeline, name=f"{pipeline.name} on {winner}"),
        validation,
        tuple(sorted(board, key=lambda each: each.rmse)),
    )


def _own_learner(
    data: TrainingSet, views: tuple[str, ...], recipe: Recipe, progress: Progress
) -> tuple[Pipeline, Validation]:
    """The plain mean of a fit on each view. Weights from the simulation would travel worse."""
    searches = {each.learners: each for each in recipe.search}
    found = []
    for number, view in enumerate(views):
        on_view = (
            replace(each, features=(view,), selectors=("all",)) for each in searches.values()
        )
        share = progress.part(number / len(views), (number + 1) / len(views))
        found.append(train(data, replace(recipe, search=tuple(on_view), average=1), share))
    parts = [
        (each.pipeline.views[member.view], replace(member, weight=member.weight / len(found)))
        for each in found
        for member in each.pipeline.members
    ]
    name = " and ".join(dict.fromkeys(each.pipeline.name.partition(" on ")[0] for each in found))
    held, predicted = found[0].validation, np.mean([each.validation.predicted for each in found], 0)
    return (
        assembled(name, parts, data.reflectance),
        replace(held, predicted=predicted, metrics=metrics_of(held.measured, predicted)),
    )


def _networks(
    data: TrainingSet, views: list[Features], progress: Progress
) -> tuple[Pipeline, Validation]:
    progress("Fitting the canopy model", 0)
    # Two networks from different starts steady each other, so a lone view gets two as well.
    views = (views * 2)[:2]
    inputs = [view(data.reflectance) for view in views]
    everything = np.arange(len(data))
    splits = [*_folds(data), (everything, everything[:0])]
    jobs = [(number, split) for split in splits for number in range(len(views))]

    def fit(job: tuple[int, tuple[Integers, Integers]]) -> Predictor:
        number, (rows, _) = job
        return LEARNERS["mlp"].fit(inputs[number][rows], data.target[rows], _NETWORK, seed=number)

    predicted, parts = np.zeros(len(data)), []
    for done, network in enumerate(in_threads(fit, jobs)):
        number, (_, test) = jobs[done]
        if len(test):
            predicted[test] += network(inputs[number][test]) / len(views)
        else:
            parts.append((views[number], Member(0, network, 1 / len(views))))
        progress("Fitting the canopy model", (done + 1) / len(jobs))

    method = f"3-fold cross-validation by leaf, on {len(data):,} simulated canopies"
    return (
        assembled("Neural networks", parts, data.reflectance),
        Validation(method, everything, data.target, predicted, metrics_of(data.target, predicted)),
    )


def _candidates(data: TrainingSet, coated: bool) -> dict[str, dict[str, Features]]:
    """Each one's views. One that these bands reduce to a later one is left out."""
    found = {name: _views(name, data) for name in (_FOR_COATINGS if coated else _CANDIDATES)}
    last = {tuple(views): name for name, views in found.items() if views}
    return {name: views for name, views in found.items() if name in last.values()}


def _views(name: str, data: TrainingSet) -> dict[str, Features]:
    """A candidate's features, less those for which there are too few bands."""
    views = {}
    for text in _CANDIDATES[name]:
        try:
            view = build_features(text, data.bands)
        except LeafcubeError:
            continue
        if len(view) >= 3 or "range" not in text:
            views[text] = view
    return views


def _screen(data: TrainingSet, view: Features) -> Floats:
    """A view's held-out predictions, at its best penalty."""
    features = view(data.reflectance)
    tried = LEARNERS["kernel-ridge"].held_out(features, data.target, _folds(data), _SCREENS)
    return tried[np.argmin([rmse_of(data.target, each) for each in tried])]


def _folds(data: TrainingSet) -> list[tuple[Integers, Integers]]:
    return as_folds(fold_numbers(data.groups, 3, seed=0))
