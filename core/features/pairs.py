"""The search for the two-band index that follows a target best."""

import numpy as np

from ..arrays import Floats, Integers, evenly
from ..bands import Bands
from ..errors import LeafcubeError
from .steps import DARKEST

COARSE_BANDS = 100
MAX_SAMPLES = 1000

_FORMS = {"ND": "({0}-{1})/({0}+{1})", "ratio": "{0}/{1}", "difference": "{0}-{1}"}


def best_pair(reflectance: Floats, target: Floats, bands: Bands) -> str:
    """The feature text of the normalised difference, ratio or difference with the highest r².

    All pairs of about 100 evenly spread bands are tried, and then all the bands around the best
    pair. Of a large set, 1,000 evenly spread samples are used.
    """
    if len(bands) < 2:
        raise LeafcubeError("A two-band index needs at least two bands.")
    rows = evenly(len(target), MAX_SAMPLES)
    order = np.argsort(bands.centres_nm, kind="stable")
    spectra = np.maximum(reflectance[rows].T[order], DARKEST, dtype=float)
    centred = target[rows] - target[rows].mean()
    stride = -(-len(bands) // COARSE_BANDS)
    coarse = np.arange(0, len(bands), stride)
    form, *pair = _best(spectra, centred, coarse, coarse)
    if stride > 1:
        around = (np.arange(max(i - stride, 0), min(i + stride + 1, len(bands))) for i in pair)
        form, *pair = _best(spectra, centred, *around)
    names = [f"{nm:.3f}".rstrip("0").rstrip(".") for nm in bands.centres_nm[order[pair]]]
    formula = _FORMS[form].format(*(f"R{name}" for name in names))
    return f"index({form} {names[0]} {names[1]}={formula})"


def _best(
    spectra: Floats, centred: Floats, firsts: Integers, seconds: Integers
) -> tuple[str, int, int]:
    """The form and the pair whose index explains the most of the centred target."""
    others = spectra[seconds]
    explained = np.empty((len(firsts), len(_FORMS), len(seconds)))
    for place, band in enumerate(spectra[firsts]):
        values = np.stack([(band - others) / (band + others), band / others, band - others])
        values -= values.mean(axis=2, keepdims=True)
        explained[place] = (values @ centred) ** 2 / (
            np.einsum("fbs,fbs->fb", values, values) + 1e-18
        )
        explained[place][:, seconds == firsts[place]] = -1
    first, form, second = np.unravel_index(explained.argmax(), explained.shape)
    return list(_FORMS)[form], int(firsts[first]), int(seconds[second])
