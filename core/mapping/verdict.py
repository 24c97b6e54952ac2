"""What a finished map shows of its model: that it is not to be written, or not to be trusted."""

import math

import numpy as np

from ..errors import LeafcubeError
from ..models.card import ModelCard
from .status import LABELS, Status
from .summary import MapSummary

# A lifted model knows all usual vegetation. Where it finds this much of it unlike, the cube does
# not suit it, and the other pixels pass only by chance.
_MOST_UNLIKE = 0.9


def no_vegetation_error(where: str) -> LeafcubeError:
    """The refusal of bare ground. Plants that were read at too large a scale are as dark as it."""
    return LeafcubeError(
        f"Nothing to map: there is no vegetation in {where}. For sparse plants, lower --min-ndvi; "
        "--no-mask maps every pixel. If it does show green plants, check its scale with "
        "`leafcube info`.",
        "cubes",
    )


def check_map(summary: MapSummary, card: ModelCard, masked: bool) -> None:
    """Refuse a map without values, or with only chance ones."""
    name = summary.cube.name
    mapped, no_data, bare, unlike = (summary.shares[LABELS[each]] for each in Status)
    empty = math.isnan(summary.median)
    swamped = card.lifted and not card.classes and unlike > _MOST_UNLIKE * (mapped + unlike)
    if (empty and unlike > 0.02 * bare) or (masked and swamped and not empty):
        raise LeafcubeError(
            f"Nothing to map: {'all' if empty else 'nearly all'} the vegetation in {name} is "
            "unlike the training data. Check its scale and wavelengths with `leafcube info`, and "
            "that --scene fits its pixels.",
            "cubes",
        )
    if empty and no_data < 1:
        raise no_vegetation_error(name)
    if empty:
        raise LeafcubeError(f"Nothing to map: {name} has no data there. It is empty.", "cubes")


def doubts_of(summary: MapSummary, card: ModelCard) -> tuple[str, ...]:
    """A note where most of the map lies beyond nearly all that the model was tested on."""
    if card.validation is None:
        return ()
    low, high = np.quantile(card.validation.measured, (0.03, 0.97))
    if summary.median < low or summary.median > high:
        return (
            f"Most of the map of {summary.cube.name} lies beyond {low:.3g} to {high:.3g}, where "
            f"nearly all of the model's samples of {card.trait} are. Its stated error may not "
            "hold there: measure a few plots, and calibrate on them.",
        )
    return ()
