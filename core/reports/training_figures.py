"""Every figure of a training run, for the report and the training dialog alike."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Floats
from ..models.card import ModelCard
from ..training.evidence import Curve, Diagnostics
from .plots import (
    BLUE,
    GREY,
    RAMP,
    VERMILION,
    Plot,
    draw_curves,
    draw_points,
    label,
    legend,
    literal,
)
from .validation_figures import ranking_figures, validation_figures
from .wording import with_units

_WAVELENGTH = "Wavelength (nm)"


def training_figures(card: ModelCard, diagnostics: Diagnostics | None) -> list[Plot]:
    """The validation, the ranking, then what the spectra show. Those without data are left out."""
    return [
        *validation_figures(card),
        *ranking_figures(card),
        *diagnostic_figures(card, diagnostics),
    ]


def diagnostic_figures(card: ModelCard, diagnostics: Diagnostics | None) -> list[Plot]:
    """Where in the spectrum the trait shows, and how the error depends on the method."""
    if diagnostics is None:
        return []
    rmse = with_units("RMSE", card.units)
    plots = []

    def add(title: str, caption: str, paint: Any, curves: Sequence[Curve]) -> None:
        if drawable := [curve for curve in curves if np.isfinite(curve.y).any()]:
            plots.append(Plot(title, caption, partial(paint, drawable)))

    add(
        "Spectra",
        "The mean spectrum of each fifth of the samples, from the lowest values to the highest. "
        "The trait shows where the lines part in order.",
        partial(_spectra, with_units(card.trait, card.units)),
        diagnostics.spectra,
    )
    add(
        "Correlation by wavelength",
        "Pearson's r between the trait and each band. Outside the shaded band, it is significant "
        "at the 0.01 level.",
        partial(_correlation, diagnostics.significant_r),
        diagnostics.correlation,
    )
    add(
        "Importance by wavelength",
        "How much each band counts. Several measures are each drawn as a share of their largest "
        "value. Neighbours carry nearly the same signal, so read regions, not single bands.",
        _importance,
        diagnostics.importance,
    )
    add(
        "Sensitivity",
        "How much the chosen model's predictions respond to each part of the spectrum. It treats "
        "the model as a black box, so it serves any learner.",
        _sensitivity,
        [diagnostics.sensitivity],
    )
    add(
        "Error by derivative order",
        "Cross-validated error with fractional derivatives of the spectra. Order 0 is reflectance "
        "itself. The ring marks the lowest.",
        partial(_errors, "Derivative order", rmse),
        diagnostics.by_order,
    )
    add(
        "Error by PLS components",
        "Cross-validated error of partial least squares. Past the ring, more components fit noise.",
        partial(_errors, "Components", rmse),
        [diagnostics.by_components],
    )
    if diagnostics.scores.size:
        caption = (
            "The samples on the first two PLS components. Separate clusters suggest species, dates "
            "or instruments that differ; a lone point may be a faulty spectrum."
        )
        plots.append(Plot("PLS scores", caption, partial(_scores, card, diagnostics.scores)))
    return plots


def _spectra(trait: str, curves: list[Curve], axes: Any) -> None:
    from matplotlib import colormaps

    draw_curves(axes, curves, list(colormaps[RAMP](np.linspace(0.15, 0.92, len(curves)))))
    legend(axes, trait)
    axes.set_ylim(bottom=0)
    label(axes, _WAVELENGTH, "Reflectance")


def _correlation(significant_r: float, curves: list[Curve], axes: Any) -> None:
    if np.isfinite(significant_r):
        axes.axhspan(-significant_r, significant_r, color=GREY, alpha=0.16, linewidth=0)
    draw_curves(axes, curves)
    axes.set_ylim(-1, 1)
    label(axes, _WAVELENGTH, "Correlation, r")


def _importance(curves: list[Curve], axes: Any) -> None:
    if len(curves) > 1:
        curves = [Curve(c.name, c.x, c.y / (np.nanmax(np.abs(c.y)) or 1)) for c in curves]
    draw_curves(axes, curves)
    label(axes, _WAVELENGTH, "Share of the largest" if len(curves) > 1 else curves[0].name)


def _sensitivity(curves: list[Curve], axes: Any) -> None:
    (curve,) = curves
    width_nm = np.median(np.diff(curve.x)) if len(curve.x) > 1 else 50
    axes.bar(curve.x, curve.y, 0.86 * width_nm, color=BLUE)
    label(axes, _WAVELENGTH, curve.name[:1].upper() + curve.name[1:])


def _errors(x_label: str, y_label: str, curves: list[Curve], axes: Any) -> None:
    draw_curves(axes, curves, marker="o")
    best = min(curves, key=lambda curve: np.nanmin(curve.y))
    at = np.nanargmin(best.y)
    axes.plot(best.x[at], best.y[at], "o", color=VERMILION, fillstyle="none", markersize=11)
    axes.locator_params(axis="x", integer=bool(np.all(best.x % 1 == 0)))
    label(axes, x_label, y_label)


def _scores(card: ModelCard, scores: Floats, axes: Any) -> None:
    points = draw_points(axes, scores[:, 0], scores[:, 1], c=scores[:, 2], cmap=RAMP)
    bar = axes.figure.colorbar(
        points, ax=axes, label=literal(with_units(card.trait, card.units), 40)
    )
    bar.solids.set_alpha(1)
    bar.outline.set_visible(False)
    label(axes, "Component 1", "Component 2")
