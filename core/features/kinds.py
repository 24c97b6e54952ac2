"""The kinds of feature, and the short texts that name them.

`+` chains steps and `|` sets chains side by side: "range(400,1000)+log+derivative|indices".
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import WATER_VAPOUR_NM, Bands
from ..errors import LeafcubeError
from . import axis as operators
from .axis import Axis
from .features import MAX_CHAINS, MAX_STEPS, Chain, Features, fused
from .indices import Definition, index_steps, published, written
from .steps import Continuum, Logarithm, Mix, Rescale, Step, Take

MAX_TEXT = 100_000


@dataclass(frozen=True, eq=False)
class Draft:
    """A chain being built. `labels` name the steps that change the values' meaning.

    Once `indices` holds names, the columns are no longer a spectrum.
    """

    axis: Axis
    steps: tuple[Step, ...] = ()
    labels: tuple[str, ...] = ()
    indices: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    def then(self, step: Step, label: str = "", axis: Axis | None = None) -> "Draft":
        labels = (*self.labels, label) if label else self.labels
        return replace(self, axis=axis or self.axis, steps=(*self.steps, step), labels=labels)


@dataclass(frozen=True)
class Kind:
    """A step as users write it. `build` takes a draft and then the numbers in the parentheses.

    `limits` holds the lowest and highest value of each number, of which `optional` may be left
    off. Where it is None, `build` takes the text in the parentheses.
    """

    example: str
    summary: str
    build: Callable[..., Draft]
    limits: tuple[tuple[float, float], ...] | None = ()
    optional: int = 0


def _cut(draft: Draft, kept: Flags, name: str) -> Draft:
    if not kept.any():
        raise LeafcubeError(f"{name} leaves none of the bands ({draft.axis.bands}). Change it.")
    return draft.then(Take(np.flatnonzero(kept)), axis=draft.axis.cut(kept))


def _range(draft: Draft, low: float, high: float) -> Draft:
    return _cut(draft, draft.axis.bands.between((low, high)), f"range({low:g},{high:g})")


def _dry(draft: Draft) -> Draft:
    return _cut(draft, ~draft.axis.bands.between(*WATER_VAPOUR_NM), "dry")


def _smooth(draft: Draft, window: float, degree: float = 2) -> Draft:
    if window % 2 != 1 or degree % 1 or degree >= window:
        raise LeafcubeError(
            "smooth takes an odd number of bands and a lower whole degree, as in smooth(11,2)."
        )
    return draft.then(Mix(operators.savitzky_golay(draft.axis, int(window), int(degree))))


def _binned(draft: Draft, numbers: Integers) -> Draft:
    if numbers[-1] + 1 == len(numbers):
        return draft
    matrix, axis = operators.bin_means(draft.axis, numbers)
    return draft.then(Mix(matrix), axis=axis)


def _bin(draft: Draft, width_nm: float) -> Draft:
    return _binned(draft, operators.bin_numbers(draft.axis, width_nm))


def _at_most(draft: Draft, count: float) -> Draft:
    """Widen the bins until there are few enough, or one to a stretch."""
    if len(draft.axis) <= count:
        return draft
    runs = draft.axis.runs()
    width_nm = max(
        sum(float(np.ptp(draft.axis.bands.centres_nm[run])) for run in runs) / count, 1e-3
    )
    while (numbers := operators.bin_numbers(draft.axis, width_nm))[-1] >= max(
        int(count), len(runs)
    ):
        width_nm *= 1.01
    return _binned(draft, numbers)


def _derivative(draft: Draft) -> Draft:
    matrix = operators.central_difference(draft.axis)
    return _cut(
        draft.then(Mix(matrix), "derivative"), np.count_nonzero(matrix, axis=1) > 0, "derivative"
    )


def _fractional(draft: Draft, order: float) -> Draft:
    if order == 0:
        return draft
    return draft.then(Mix(operators.grunwald_letnikov(draft.axis, order)), f"order {order:g}")


def _continuum(draft: Draft) -> Draft:
    return draft.then(Continuum(draft.axis.bands.centres_nm.astype(float)), "continuum")


def _indices(draft: Draft, definitions: tuple[Definition, ...]) -> Draft:
    terms, indices, names = index_steps(definitions, draft.axis)
    left_out = tuple(each.name for each in definitions if each.name not in names)
    return replace(draft.then(terms).then(indices), indices=names, left_out=left_out)


def _published(papers: tuple[str, ...], draft: Draft) -> Draft:
    return _indices(draft, tuple(each for paper in papers for each in published(paper)))


def _plain(name: str, summary: str, step: Step) -> Kind:
    return Kind(name, summary, lambda draft: draft.then(step, name))


KINDS: dict[str, Kind] = {
    kind.example.partition("(")[0]: kind
    for kind in (
        Kind("bands", "reflectance as it is", lambda draft: draft),
        _plain("log", "natural logarithm", Logarithm()),
        _plain("normalised", "each spectrum over its length", Rescale("normalised")),
        _plain("snv", "standard normal variate", Rescale("snv")),
        _plain("centre", "each spectrum less its mean", Rescale("centre")),
        Kind("continuum", "each spectrum over its convex hull", _continuum),
        Kind("derivative", "central first derivative", _derivative),
        Kind("fractional(1.2)", "Grünwald-Letnikov derivative", _fractional, ((0, 4),)),
        Kind("indices", "both papers' indices", partial(_published, ("sorghum", "wheat"))),
        Kind("sorghum-indices", "the sorghum paper's 43", partial(_published, ("sorghum",))),
        Kind("wheat-indices", "the wheat paper's 45", partial(_published, ("wheat",))),
        Kind(
            "index(NDRE=(R790-R720)/(R790+R720))",
            "your own formulas",
            lambda draft, text: _indices(draft, written(text)),
            None,
        ),
        Kind("range(400,1000)", "only the bands in a span of nm", _range, ((0, np.inf),) * 2),
        Kind("dry", "without the water-vapour bands", _dry),
        Kind("smooth(11)", "Savitzky-Golay smoothing", _smooth, ((3, 301), (0, 6)), 1),
        Kind("bin(10)", "means over bins of about so many nm", _bin, ((0.01, 5000),)),
        Kind("at-most(200)", "bins that leave at most so many bands", _at_most, ((1, 1e6),)),
    )
}
_SPELLINGS = {"normalized": "normalised", "center": "centre", "reflectance": "bands"}


def build_features(name: str, bands: Bands) -> Features:
    """The features that `name` stands for, of spectra at these bands."""
    order = np.argsort(bands.centres_nm, kind="stable")
    start = Draft(Axis.of(bands.take(order)))
    chains: list[Chain] = []
    names: list[str] = []
    wavelengths_nm: list[Floats] = []
    left_out: list[str] = []
    for text in _split(name, "|", MAX_CHAINS):
        draft = start
        for step in _split(text, "+", MAX_STEPS):
            draft = _extend(draft, step)
        centres_nm = draft.axis.bands.centres_nm
        own = draft.indices or [f"{round(nm, 2):g} nm" for nm in centres_nm.tolist()]
        whole = Chain(Take(order), fused(draft.steps))
        chains.append(whole.keep(np.arange(len(own)), len(bands)))
        names += [" ".join((*draft.labels, each)) for each in own]
        wavelengths_nm.append(np.full(len(own), np.nan) if draft.indices else centres_nm)
        left_out += draft.left_out
    return Features(
        len(bands),
        tuple(chains),
        Take(np.arange(len(names))),
        tuple(names),
        np.concatenate(wavelengths_nm).astype(float),
        tuple(dict.fromkeys(left_out)),
    )


def _split(text: str, separator: str, most: int) -> Iterator[str]:
    """The parts of `text` between the separators that stand outside all parentheses."""
    if len(text) > MAX_TEXT:
        raise LeafcubeError(f"The features' text is over {MAX_TEXT} characters. Shorten it.")
    depth, cuts = 0, [-1]
    for place, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == separator and depth == 0:
            cuts.append(place)
    if depth:
        raise LeafcubeError(f"The parentheses in the features {text[:80]!r} do not pair up.")
    if len(cuts) > most:
        raise LeafcubeError(f"Features can join at most {most} parts with {separator}.")
    return (text[cut + 1 : end].strip() for cut, end in zip(cuts, [*cuts[1:], None], strict=True))


def _extend(draft: Draft, text: str) -> Draft:
    """The draft with one more step, written as `name` or `name(arguments)`."""
    match = re.fullmatch(r"([\w-]+)\s*(?:\((.*)\))?", text, re.DOTALL)
    word = match[1].lower().replace("_", "-") if match else ""
    kind = KINDS.get(_SPELLINGS.get(word, word))
    if match is None or kind is None:
        examples = ", ".join(each.example for each in KINDS.values())
        raise LeafcubeError(f"There are no features called {text[:80]!r}. Choose from {examples}.")
    if draft.indices:
        raise LeafcubeError(
            f"{word} cannot follow indices. Put it before them, or use | to have both."
        )
    arguments = (match[2] or "").strip()
    if kind.limits is None:
        return kind.build(draft, arguments)
    try:
        numbers = [float(each) for each in arguments.split(",")] if arguments else []
    except ValueError:
        numbers = [np.nan]
    inside = all(
        low <= each <= high for each, (low, high) in zip(numbers, kind.limits, strict=False)
    )
    if not inside or not 0 <= len(kind.limits) - len(numbers) <= kind.optional:
        spans = " and ".join(f"a number from {low:g} to {high:g}" for low, high in kind.limits)
        raise LeafcubeError(f"{word} takes {spans or 'no number'}, as in {kind.example}.")
    return kind.build(draft, *numbers)
