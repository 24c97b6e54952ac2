"""The model search at canopy level.

The best model on simulated canopies is the one that drifts most on real ones: it leans on every
detail that the simulation has right and a real sensor has not. So the candidates stand in order of
how well they travel, and a later one wins only by a clear margin.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..features.features import Features
from ..features.kinds import build_features
from ..learners.catalogue import LEARNERS
from ..learners.parameters import Setting
from ..progress import Progress
from ..threads import in_threads
from ..training.data import TrainingSet
from ..training.evidence import Validation
from ..training.metrics import contender, metrics_of, rmse_of
from ..training.pipeline import Member, assembled
from ..training.splits import fold_numbers, thinned
from .assembling import Finding

# Each candidate averages models of these features. `log+centre` ignores brightness, and so shade.
CANDIDATES = {
    "the shape of the red edge": (
        "range(660,790)+bin(5)+log+centre",
        "range(500,850)+bin(8)+log+centre",
    ),
    "the shape of the infrared": (
        "range(850,1330)+bin(12)+log+centre",
        "range(1000,2400)+bin(25)+log+centre",
    ),
    "the visible and near infrared": ("range(420,900)+bin(10)+log",),
    "the whole spectrum": ("at-most(70)+log",),
}
# A later candidate must cut the RMSE by this factor, and explain this much more of the variance.
_MARGIN, _R2_MARGIN = 1.15, 0.04
_FOLDS, _SCREENED_ROWS = 5, 4000
_KERNEL: Setting = {"components": 14, "whiten": 0.25}
_GAMMAS, _ALPHAS = ("0.1/n", "0.3/n"), (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


@dataclass(frozen=True, eq=False)
class _Tuned:
    features: Features
    setting: Setting
    held_out: Floats


def search_canopies(data: TrainingSet, progress: Progress) -> Finding:
    """The model of these simulated canopies, validated on held-out leaves."""
    candidates = {name: views for name in CANDIDATES if (views := _views(name, data))}
    few = data.take(thinned(data.groups, _SCREENED_ROWS, seed=0))
    progress("Comparing canopy models", 0)
    views = [view for each in candidates.values() for view in each]
    tuned = dict(
        zip(views, in_threads(lambda view: _tune(few, view, _GAMMAS, 200), views), strict=True)
    )
    screened = {
        name: np.mean([tuned[view].held_out for view in own], axis=0)
        for name, own in candidates.items()
    }
    errors = {name: rmse_of(few.target, each) for name, each in screened.items()}
    best = min(errors.values())
    enough = max(_MARGIN * best, np.sqrt(best**2 + _R2_MARGIN * few.target.var()))
    winner = next(name for name, error in errors.items() if error <= enough)

    progress("Fitting the canopy model", 0.35)

    def finish(view: Features) -> tuple[_Tuned, Member]:
        final = _tune(data, view, (str(tuned[view].setting["gamma"]),), 600)
        predictor = LEARNERS["kernel-ridge"].fit(view(data.reflectance), data.target, final.setting)
        return final, Member(0, predictor, 1 / len(candidates[winner]))

    finals = list(in_threads(finish, candidates[winner]))
    name = f"Kernel ridge on {winner}"
    parts = [(final.features, member) for final, member in finals]
    predicted = np.mean([final.held_out for final, _ in finals], axis=0)
    method = f"{_FOLDS}-fold cross-validation by leaf, on {len(data):,} simulated canopies"
    rows, metrics = np.arange(len(data)), metrics_of(data.target, predicted)
    board = (
        contender(f"Kernel ridge on {each}", few.target, held_out, each == winner)
        for each, held_out in screened.items()
    )
    return Finding(
        data,
        len(data),
        assembled(name, parts, data.reflectance),
        Validation(method, rows, data.target, predicted, metrics),
        tuple(sorted(board, key=lambda each: each.rmse)),
    )


def _views(name: str, data: TrainingSet) -> list[Features]:
    """A candidate's features, less those for which there are too few bands."""
    views = []
    for text in CANDIDATES[name]:
        try:
            view = build_features(text, data.bands)
        except LeafcubeError:
            continue
        if len(view) >= 3 or "range" not in text:
            views.append(view)
    return views


def _tune(data: TrainingSet, view: Features, gammas: tuple[str, ...], landmarks: int) -> _Tuned:
    numbers = fold_numbers(data.groups, _FOLDS, seed=0)
    folds = [
        (np.flatnonzero(numbers != n), np.flatnonzero(numbers == n)) for n in np.unique(numbers)
    ]
    settings = [
        {**_KERNEL, "landmarks": landmarks, "gamma": gamma, "alpha": alpha}
        for gamma in gammas
        for alpha in _ALPHAS
    ]
    held_out = LEARNERS["kernel-ridge"].held_out(
        view(data.reflectance), data.target, folds, settings
    )
    best = int(np.argmin(((held_out - data.target) ** 2).mean(axis=1)))
    return _Tuned(view, settings[best], held_out[best])
