"""A recipe's features at the bands in hand, and their names in plain words."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..bands import Bands
from ..errors import LeafcubeError, blame
from ..features.features import Features
from ..features.kinds import build_features

BEST_PAIR = "best-pair"

_WHOLE_RANGE = "400,2450"
_WORDS = {
    "log": "log {}",
    "normalised": "normalised {}",
    "snv": "SNV {}",
    "centre": "centred {}",
    "continuum": "continuum-removed {}",
    "derivative": "derivative of {}",
    "indices": "indices of {}",
    "sorghum-indices": "sorghum indices of {}",
    "wheat-indices": "wheat indices of {}",
    "index": "own indices of {}",
    BEST_PAIR: "the best two-band index",
}


def build_views(texts: Iterable[str], bands: Bands) -> dict[str, Features | LeafcubeError]:
    """The features of each text, or why the bands cannot supply them.

    A mistake in a text is raised: it shows in that no spectrometer could supply it either. The best
    pair depends on the training rows, so all the bands stand for it here.
    """
    views: dict[str, Features | LeafcubeError] = {}
    for text in dict.fromkeys(texts):
        try:
            views[text] = build_features("bands" if text == BEST_PAIR else text, bands)
        except LeafcubeError as error:
            with blame("features"):
                build_features(text, Bands(np.arange(340.0, 2510.0, 4)))
            views[text] = error
    return views


def order_of(text: str) -> float | None:
    """The order of the fractional derivative in a text, if it has one."""
    match = re.search(r"fractional\(\s*([0-9]*\.?[0-9]+)\s*\)", text)
    return float(match[1]) if match else None


def plain_names(texts: Iterable[str]) -> dict[str, str]:
    """Each text in words, without its bins and cuts unless only those tell it from another."""
    names = {text: in_words(text, False) for text in texts}
    counts = Counter(names.values())
    names = {
        text: name if counts[name] == 1 else in_words(text, True) for text, name in names.items()
    }
    counts = Counter(names.values())
    return {text: name if counts[name] == 1 else text for text, name in names.items()}


def in_words(text: str, with_range: bool) -> str:
    """What the features are, as "derivative of log reflectance from 500 to 800 nm"."""
    chains = []
    for chain in re.sub(r"index\(.*?\)(?=\s*(\||$))", "index", text).split("|"):
        words, span = "reflectance", ""
        for step in chain.split("+"):
            name, _, numbers = step.strip().rstrip(")").partition("(")
            if name == "fractional" and order_of(step):
                words = f"order {order_of(step):g} derivative of {words}"
            elif name == "range" and with_range and numbers != _WHOLE_RANGE:
                span = f" from {' to '.join(map(str.strip, numbers.split(',')))} nm"
            words = _WORDS.get(name, "{}").format(words)
        words = words.replace("derivative of derivative", "second derivative")
        chains.append(words.replace("indices of reflectance", "indices") + span)
    return " and ".join(chains)
