"""How far to trust a model, in plain words."""

import math

import numpy as np

from ..models.card import ModelCard
from ..training.evidence import Validation
from ..training.metrics import NORMAL_90, rpd_class
from .wording import figure

_FEW_SAMPLES = 50
_USES = {
    "A": "good enough to estimate values",
    "B": "enough to tell high from low, but not for exact values",
    "C": "too weak to rely on",
}


def trust_paragraph(card: ModelCard) -> str:
    """The model's error and RPD class, what they were measured on, and what they do not show."""
    metrics = card.metrics
    if not math.isfinite(metrics.rmse):
        return (
            "This model's error is not known, and it was not validated here. Compare its map with "
            "some measured plots before you rely on it."
        )
    if card.validation is None:
        return (
            f"Its makers report a typical error (RMSE) of {figure(metrics.rmse, card.units)}. "
            "That was not checked here, and it holds for their sites and sensor. Compare its map "
            "with some measured plots before you rely on it."
        )
    return " ".join([*_error(card, card.validation), *_limits(card, card.validation)])


def _error(card: ModelCard, validation: Validation) -> list[str]:
    metrics = card.metrics
    kind = "simulated leaves" if card.simulated else "leaves" if card.lifted else "samples"
    tested = f"{'simulated canopies of ' * card.lifted}{metrics.samples:,} {kind}"
    nine_in_ten = np.nanpercentile(np.abs(validation.predicted - validation.measured), 90)
    sentences = [
        f"On {tested} that it had not seen, the model's typical error (RMSE) "
        f"was {figure(metrics.rmse, card.units)}, and nine in ten predictions were within "
        f"{figure(nine_in_ten, card.units)}."
    ]
    if metrics.r2 < 0.05:
        sentences.append(
            "That is hardly better than guessing the mean, if at all (RPD class C): do not use "
            "it for maps. Check that the measurements are joined to the right spectra."
        )
    elif not math.isnan(metrics.rpd):
        grade = rpd_class(metrics.rpd)
        sentences.append(
            f"It explains {min(round(100 * metrics.r2), 99)}% of their variation, and its RPD of "
            f"{metrics.rpd:.2f} is class {grade}: {_USES[grade]}."
        )
    if abs(metrics.bias) > 0.3 * metrics.rmse:
        side = "high" if metrics.bias > 0 else "low"
        sentences.append(f"On average it read {figure(abs(metrics.bias), card.units)} too {side}.")
    return sentences


def _limits(card: ModelCard, validation: Validation) -> list[str]:
    sentences = []
    if card.simulated:
        sentences.append(
            "No real leaf went into this model, so these figures show only that it has learned "
            "the simulation. Expect larger errors on real plants: treat its maps as relative "
            "until you calibrate it with measured plots."
        )
    elif card.lifted:
        sentences.append(
            "The canopies were simulated from the training leaves. That shows that the model "
            "copes with leaf area, leaf angle, soil and sun, but it is no test on real pixels, "
            "where errors are usually larger and may share an offset. Measured plots can show "
            "and remove that: calibrate with them."
        )
    elif card.level == "leaf":
        sentences.append(
            "This is the error on single leaves. A canopy's pixels also hold soil, shade and "
            "layers of leaves, so a map of them has a larger error, which is estimated when the "
            "model is adapted to the cube."
        )
    else:
        sentences.append(
            "This is the error on canopies like those measured. Another sensor, season or "
            "atmospheric correction can add an offset."
        )
    low, high = (figure(float(end)) for end in np.sort(validation.measured)[[0, -1]])
    span = f"{low} to {high} {card.units}".rstrip()
    sentences.append(f"It was not tested outside {span}, nor on other kinds of plant.")
    if 0 < (count := card.metrics.samples) < _FEW_SAMPLES:
        # The standard error of an RMSE of n normal errors is RMSE / sqrt(2 n).
        margin = NORMAL_90 / math.sqrt(2 * count)
        sentences.append(f"With only {count} samples, the RMSE may itself be off by {margin:.0%}.")
    return sentences
