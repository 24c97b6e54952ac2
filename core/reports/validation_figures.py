"""Figures of a model's held-out predictions and of the models that it was chosen from."""

from functools import partial
from typing import Any

import numpy as np

from ..arrays import evenly
from ..models.card import ModelCard
from ..training.evidence import Contender, Validation
from ..training.metrics import RPD_LIMITS, rpd_class
from .plots import BLUE, GREEN, GREY, VERMILION, Plot, draw_points, label, literal
from .wording import figure, with_units

_MOST_CONTENDERS = 8
_MOST_ON_TAYLOR = 60
_MOST_POINTS = 20_000


def validation_figures(card: ModelCard) -> list[Plot]:
    """Measured against predicted, and the residuals, where the card has a validation."""
    if card.validation is None or not len(card.validation.measured):
        return []
    point = "a simulated canopy of a leaf" if card.lifted else "a sample"
    return [
        Plot(
            "Measured against predicted",
            f"Each point is {point} that the model predicting it never saw. A perfect model puts "
            "every point on the line.",
            partial(_agreement, card, card.validation),
        ),
        Plot(
            "Residuals",
            "Nine in ten errors lie in the shaded band. The line is their running mean: a slope "
            "or bend shows where the model reads too high or too low.",
            partial(_residuals, card, card.validation),
        ),
    ]


def ranking_figures(card: ModelCard) -> list[Plot]:
    """The leaderboard, the Taylor diagram and the RPD class, where the card has their numbers."""
    ranked = sorted(
        (each for each in card.leaderboard if np.isfinite(each.rmse)), key=lambda each: each.rmse
    )
    shown = [
        (rank, each)
        for rank, each in enumerate(ranked, 1)
        if rank <= _MOST_CONTENDERS or each.chosen
    ][: 2 * _MOST_CONTENDERS]
    plots = []
    if len(shown) > 1:
        caption = (
            "The models that were compared, best first, with the chosen one in green. The best "
            "of many looks a little better than it is, so trust the validation's error instead."
        )
        plots.append(Plot("Leaderboard", caption, partial(_leaderboard, card, shown)))
    placed = [
        (rank, each)
        for rank, each in enumerate(ranked, 1)
        if np.isfinite(each.sd + each.correlation)
        # One useless rival must not shrink the whole diagram to make room for a negative r.
        if each.chosen or (rank <= _MOST_ON_TAYLOR and each.correlation >= 0)
    ]
    if placed and card.validation is not None and np.std(card.validation.measured) > 0:
        caption = (
            "The leaderboard's models by rank. Distance from the corner is the spread of their "
            "predictions, and the angle their correlation with the measurements. The nearer to "
            "the star, the smaller the error; dotted arcs are equal errors, without bias."
        )
        measured_sd = float(np.std(card.validation.measured))
        plots.append(Plot("Taylor diagram", caption, partial(_taylor, card, placed, measured_sd)))
    if np.isfinite(card.metrics.rpd):
        caption = (
            "RPD is the standard deviation of the measurements over the RMSE. Guessing the mean "
            "scores 1."
        )
        plots.append(Plot("RPD class", caption, partial(_rpd, card.metrics.rpd), aspect=0.26))
    return plots


def _thinned(validation: Validation) -> tuple[np.ndarray, np.ndarray]:
    kept = evenly(len(validation.measured), _MOST_POINTS)
    return validation.measured[kept], validation.predicted[kept]


def _agreement(card: ModelCard, validation: Validation, axes: Any) -> None:
    draw_points(axes, *_thinned(validation))
    limits = (*axes.get_xlim(), *axes.get_ylim())
    span = (min(limits), max(limits))
    axes.plot(span, span, color=GREY, linewidth=1, zorder=0.9)
    axes.set(xlim=span, ylim=span)
    metrics = validation.metrics
    lines = (f"RMSE {figure(metrics.rmse, card.units)}", f"R² {metrics.r2:.2f}")
    text = "\n".join([*map(literal, lines), f"n = {metrics.samples:,}"])
    axes.text(0.03, 0.97, text, transform=axes.transAxes, va="top", linespacing=1.5)
    label(
        axes, with_units(f"Measured {card.trait}", card.units), with_units("Predicted", card.units)
    )


def _residuals(card: ModelCard, validation: Validation, axes: Any) -> None:
    measured, predicted = _thinned(validation)
    errors = predicted - measured
    axes.axhspan(*np.nanpercentile(errors, [5, 95]), color=GREY, alpha=0.14, linewidth=0)
    axes.axhline(0, color=GREY, linewidth=1)
    # Against the measurement, even an unbiased model's errors slope; against the prediction, not.
    draw_points(axes, predicted, errors)
    if (count := min(len(errors) // 10, 10)) > 1:
        bins = np.array_split(np.argsort(predicted), count)
        means = np.array([(predicted[rows].mean(), errors[rows].mean()) for rows in bins])
        axes.plot(*means.T, color=VERMILION, linewidth=1.6)
    x_label = with_units(f"Predicted {card.trait}", card.units)
    label(axes, x_label, with_units("Predicted − measured", card.units))


def _leaderboard(card: ModelCard, shown: list[tuple[int, Contender]], axes: Any) -> None:
    places = np.arange(len(shown))
    errors = [each.rmse for _, each in shown]
    colours = [GREEN if each.chosen else GREY for _, each in shown]
    bars = axes.barh(places, errors, 0.3, color=colours)
    axes.bar_label(bars, [figure(each) for each in errors], padding=3, fontsize="small")
    # Names are long, so they stand over their bars and not beside them.
    for place, (rank, each) in enumerate(shown):
        name = literal(f" {rank}. {each.name}", 88)
        axes.text(0, place - 0.2, name, va="bottom", fontsize="small", clip_on=True)
    axes.set(ylim=(max(len(shown), 5) - 0.6, -0.8), yticks=[])
    axes.margins(x=0.14)
    axes.grid(False)
    label(axes, with_units("RMSE", card.units), "")


def _taylor(
    card: ModelCard, placed: list[tuple[int, Contender]], measured_sd: float, axes: Any
) -> None:
    """Taylor's diagram: radius is the standard deviation, and the angle's cosine is r."""
    reach = 1.2 * max(measured_sd, *(each.sd for _, each in placed))
    negative = any(each.correlation < 0 for _, each in placed)
    turn = np.linspace(0, np.pi if negative else np.pi / 2, 90)
    faint = {"color": GREY, "linewidth": 0.6}
    axes.plot(reach * np.cos(turn), reach * np.sin(turn), color=GREY, linewidth=1)
    axes.plot(measured_sd * np.cos(turn), measured_sd * np.sin(turn), "--", **faint)
    for r in (-0.9, -0.5, 0, 0.5, 0.9) if negative else (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99):
        x, y = reach * r, reach * np.sqrt(1 - r**2)
        axes.plot([0, x], [0, y], alpha=0.4, **faint)
        name = f"r = {r}" if r in (0.5, 0.8) else str(r)
        axes.text(1.02 * x, 1.02 * y, name, fontsize="small", ha="right" if r < 0 else "left")
    half = np.linspace(0, np.pi, 120)
    for share in (0.25, 0.5, 0.75, 1):
        arc = measured_sd * (1 + share * np.exp(1j * half))
        arc = arc[np.abs(arc) < reach]
        axes.plot(arc.real, arc.imag, ":", color=GREY, linewidth=0.9)
    axes.plot(measured_sd, 0, "*", color=VERMILION, markersize=13, clip_on=False, zorder=4)

    numbered: list[complex] = []
    for rank, each in sorted(placed, key=lambda pair: not pair[1].chosen):
        at = each.sd * np.exp(1j * np.arccos(np.clip(each.correlation, -1, 1)))
        colour, layer = (GREEN, 4) if each.chosen else (BLUE, 3)
        axes.plot(at.real, at.imag, "o", color=colour, markersize=2 + layer, zorder=layer)
        if all(abs(at - other) > 0.06 * reach for other in numbered):
            numbered.append(at)
            beside = {"xytext": (4, 3), "textcoords": "offset points"}
            axes.annotate(str(rank), (at.real, at.imag), fontsize="small", **beside)
    axes.set(xlim=(-1.1 * reach * negative, 1.1 * reach), ylim=(0, 1.08 * reach), aspect="equal")
    axes.grid(False)
    label(axes, with_units("Standard deviation", card.units), "")


def _rpd(rpd: float, axes: Any) -> None:
    # A very high RPD stands at the end of the scale, which would otherwise crush classes B and C.
    place = min(rpd, 6.0)
    end = max(3.0, 1.15 * place)
    edges = (0, *RPD_LIMITS, end)
    for number, (name, colour) in enumerate(zip("CBA", (VERMILION, GREY, GREEN), strict=True)):
        low, high = edges[number : number + 2]
        axes.barh(0, high - low, 1, low, color=colour, alpha=0.9 if name == rpd_class(rpd) else 0.3)
        axes.text((low + high) / 2, 0, name, ha="center", va="center", fontsize="x-large")
    axes.plot(place, 0.68, "v", color=axes.xaxis.label.get_color(), markersize=10)
    axes.text(place, 0.92, f"RPD {rpd:.2f}", ha="center", fontsize="large")
    axes.set(xlim=(0, end), ylim=(-0.5, 1.5), xticks=edges[:3], yticks=[])
    axes.set_box_aspect(0.2)
    axes.spines["left"].set_visible(False)
    axes.grid(False)
