"""Results tables, in the forms that the five papers print."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..learners.catalogue import LEARNERS
from .evidence import Curve, Metrics, ResultTable
from .metrics import metrics_of, rmse_of, rpd_class
from .recipe import HALVING
from .search import Choice, Entry, Line, Round, Study
from .selection import component_errors, halvings, out_of_bag, significance
from .tuning import Trial
from .views import order_of

Row = tuple[str | float, ...]

_RUNS = 10
_RANKS_SHOWN = 15


def held_out_by_line(study: Study, rounds: Sequence[Round]) -> dict[Line, tuple[Floats, Floats]]:
    """The measured and predicted values of all test rows, for each line that every round has."""
    parts: dict[Line, list[Floats]] = {}
    for each in rounds:
        for entry in each.entries:
            if entry.predicted is not None:
                parts.setdefault(entry.line, []).append(entry.predicted)
    measured = study.data.target[np.concatenate([each.split.test for each in rounds])]
    return {
        line: (measured, np.concatenate(own).astype(float))
        for line, own in parts.items()
        if len(own) == len(rounds)
    }


def _scored(study: Study, rounds: Sequence[Round]) -> list[tuple[Entry, Metrics]]:
    """Each line's entry in the first round, with its errors over all rounds."""
    pooled = held_out_by_line(study, rounds)
    entries = (entry for entry in rounds[0].entries if entry.line in pooled)
    return [(entry, metrics_of(*pooled[entry.line])) for entry in entries]


def curves_by_order(study: Study, rounds: Sequence[Round]) -> tuple[Curve, ...]:
    """RMSE against derivative order, for each learner that was tried on several orders."""
    points: dict[str, dict[float, float]] = {}
    for entry, metrics in _scored(study, rounds):
        line, order = entry.line, order_of(entry.line.features)
        if order is not None:
            own = points.setdefault(f"{line.learner.upper()} on {_kind(entry)}", {})
            own[order] = min(metrics.rmse, own.get(order, np.inf))
    return tuple(
        Curve(name, *np.array(sorted(own.items())).T.copy())
        for name, own in points.items()
        if len(own) > 1
    )


def _kind(entry: Entry) -> str:
    return "indices" if np.isnan(entry.view.wavelengths_nm).all() else "bands"


def _by_order(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    mean = abs(float(study.data.target[np.concatenate([r.split.test for r in rounds])].mean()))
    rows: list[Row] = [
        (
            f"{order_of(entry.line.features) or 0:.1f}",
            _kind(entry),
            entry.line.learner.upper(),
            metrics.r2,
            metrics.rmse,
            100 * metrics.rmse / mean if mean else np.nan,
            f"{entry.subset.selector}-{len(entry.subset.columns)}",
        )
        for entry, metrics in _scored(study, rounds)
    ]
    header = ("Order", "Features", "Learner", "R²", "RMSE", "RMSE%", "Selection")
    rows.sort(key=lambda row: row[:2])
    return ResultTable("Test errors by derivative order and learner", header, tuple(rows))


def _each_feature(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    scored = sorted(_scored(study, rounds), key=lambda pair: pair[1].rmse)
    rows = tuple(
        (entry.line.alone, ", ".join(map(str, entry.setting.values())), metrics.r2, metrics.rmse)
        for entry, metrics in scored
        if entry.line.alone
    )
    return ResultTable("Test errors of each index alone", ("Index", "Curve", "R²", "RMSE"), rows)


def _train_and_test(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    rows: list[Row] = []
    for entry, test in _scored(study, rounds):
        if entry.fitted is not None and not entry.line.alone:
            fit = metrics_of(study.data.target[rounds[0].searched], entry.fitted)
            name, count = study.name_of(entry.line), str(len(entry.subset.columns))
            rows.append((name, count, fit.r2, fit.rmse, test.r2, test.mae, test.rmse, test.bias))
    header = ("Model", "Features", "Training R²", "Training RMSE", "R²", "MAE", "RMSE", "Bias")
    return ResultTable("Training and test errors", header, tuple(rows))


def _repeats(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    scores: dict[Line, list[Metrics]] = {}
    wins: Counter[Line] = Counter()
    for each in rounds:
        measured = study.data.target[each.split.test]
        tested = {e.line: e.predicted for e in each.entries if e.predicted is not None}
        for line, predicted in tested.items():
            scores.setdefault(line, []).append(metrics_of(measured, predicted))
        wins.update(sorted(tested, key=lambda line: rmse_of(measured, tested[line]))[:1])
    rows: list[Row] = []
    for line, own in scores.items():
        rpd = np.clip([each.rpd for each in own], 0, 1e6)
        rmse = np.array([each.rmse for each in own])
        classes = Counter(map(rpd_class, rpd))
        figures = map(float, (rpd.mean(), rpd.std(), rpd.min(), rmse.mean(), rmse.std()))
        counts = map(str, (classes["A"], classes["B"], classes["C"], wins[line]))
        rows.append((study.name_of(line), *figures, *counts))
    header = ("Model", "Mean RPD", "SD", "Least RPD", "Mean RMSE", "SD", "A", "B", "C", "Best")
    return ResultTable(f"RPD and RMSE over {len(rounds)} test sets", header, tuple(rows))


def _whole(study: Study, entry: Entry) -> Trial:
    """All samples, as the final model saw them."""
    return study.trial(entry.view, study.everything, study.recipe.seed)


def _halved(study: Study, rounds: Sequence[Round], winner: Entry) -> Entry:
    """An entry of the search that halves its features, or else the winner."""
    searches = study.recipe.search
    return next((e for e in rounds[0].entries if HALVING in searches[e.line.search].keep), winner)


def _halving(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    entry = _halved(study, rounds, winner)
    rows = tuple(
        (
            str(len(kept)),
            error,
            ", ".join(entry.view.names[each] for each in kept if len(kept) < 25),
        )
        for kept, error in halvings(_whole(study, entry))
    )
    header = ("Features", "Out-of-bag RMSE", "Which")
    return ResultTable("Halving by permutation importance, on all samples", header, rows)


def _stability(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    entry = _halved(study, rounds, winner)
    trial = _whole(study, entry)
    runs = [out_of_bag(replace(trial, seed=trial.seed + run))[0] for run in range(_RUNS)]
    ranks = np.argsort(np.argsort(-np.array(runs), axis=1, kind="stable"), axis=1) + 1
    rows = tuple(
        (entry.view.names[each], float(ranks[:, each].mean()), *map(str, _span(ranks[:, each])))
        for each in np.argsort(ranks.mean(axis=0), kind="stable")[:_RANKS_SHOWN]
    )
    header = ("Feature", "Mean rank", "Best", "Worst")
    return ResultTable(f"Ranks by permutation importance in {_RUNS} forests", header, rows)


def _span(ranks: np.ndarray) -> tuple[int, int]:
    return int(ranks.min()), int(ranks.max())


def _significant(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    chosen, vip, coefficients = significance(_whole(study, winner))
    rows = tuple(
        (winner.view.names[each], float(vip[each]), float(coefficients[each]))
        for each in np.flatnonzero(chosen)
    )
    header = ("Wavelength", "VIP", "Coefficient per SD")
    return ResultTable("Significant wavelengths: VIP above 1 and a large coefficient", header, rows)


def _components(study: Study, rounds: Sequence[Round], winner: Entry) -> ResultTable:
    trial = _whole(study, winner).narrowed(winner.subset.columns)
    rows = tuple(
        (str(count), float(error**2), float(error), float(1 - error**2 / trial.y.var()))
        for count, error in enumerate(component_errors(trial), 1)
    )
    header = ("Components", "Residual variance", "RMSE", "R²")
    return ResultTable(f"{LEARNERS['plsr'].title}: held-out error by components", header, rows)


_MAKERS: dict[str, Callable[[Study, Sequence[Round], Entry], ResultTable]] = {
    "by-order": _by_order,
    "each-feature": _each_feature,
    "halving": _halving,
    "stability": _stability,
    "repeats": _repeats,
    "train-and-test": _train_and_test,
    "significant": _significant,
    "components": _components,
}


def _members(study: Study, choice: Choice) -> ResultTable:
    rows = tuple(
        (
            study.name_of(entry.line, entry),
            weight,
            ", ".join(f"{name}={value}" for name, value in entry.setting.items()),
        )
        for entry, weight in choice
    )
    return ResultTable("The model and its settings", ("Model", "Weight", "Settings"), rows)


def results_tables(
    study: Study, rounds: Sequence[Round], choice: Choice
) -> tuple[ResultTable, ...]:
    """The recipe's tables that have something in them, and then what the model is made of."""
    tables = (_MAKERS[name](study, rounds, choice[0][0]) for name in study.recipe.tables)
    return (*(table for table in tables if table.rows), _members(study, choice))
