"""Spectral indices: the table of published ones, and the weights of the bands in their terms.

In a formula, `R705` is the reflectance at 705 nm, `R620_670` its mean over that span, and `D702`
its slope, (R712 - R692) / 20.
"""

import csv
import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..folders import RESOURCES
from ..formulas import Formula
from .axis import Axis, sampled
from .steps import Index, Indices, Mix

# No term is read farther than this from a band's centre, however wide the band.
FARTHEST_NM = 20.0
SLOPE_REACH_NM = 10.0

_NM = r"([0-9]{1,5}(?:\.[0-9]+)?)"
_TERM = re.compile(rf"R{_NM}(?:_{_NM})?|D{_NM}", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    """A named formula, whose terms are each averaged over `half_width_nm` to either side."""

    name: str
    formula: Formula
    half_width_nm: float = 0.0


@cache
def published(paper: str) -> tuple[Definition, ...]:
    """The indices of the "sorghum" or the "wheat" paper, named as in `NDVI (wheat)`."""
    with (RESOURCES / "indices.csv").open(encoding="utf-8", newline="") as table:
        return tuple(
            Definition(
                f"{row['name']} ({paper})", Formula(row["formula"]), float(row["half_width_nm"])
            )
            for row in csv.DictReader(table)
            if row["paper"] == paper
        )


def written(text: str) -> tuple[Definition, ...]:
    """A user's `NAME=formula; ...`. A formula without a name is its own."""
    pairs = [each.rpartition("=") for each in text.split(";") if each.strip()]
    if not pairs:
        raise LeafcubeError("index needs a formula, as in index(NDRE=(R790-R720)/(R790+R720)).")
    return tuple(
        Definition(name.strip() or formula.strip(), Formula(formula.strip()))
        for name, _, formula in pairs
    )


def index_steps(
    definitions: tuple[Definition, ...], axis: Axis
) -> tuple[Mix, Indices, tuple[str, ...]]:
    """The mix that gives the terms, the indices over them, and the names of those indices.

    An index with a term that the bands cannot supply is not among them.
    """
    terms = {(name, each.half_width_nm) for each in definitions for name in each.formula.names}
    weights = {term: _term_weights(*term, axis) for term in sorted(terms)}
    supplied = {term: row for term, row in weights.items() if row is not None}
    places = {term: place for place, term in enumerate(supplied)}
    indices, names = [], []
    for each in definitions:
        own = [(name, each.half_width_nm) for name in each.formula.names]
        if not own:
            raise LeafcubeError(f"The index {each.name} uses no band. Name one, such as R705.")
        if all(term in places for term in own):
            indices.append(Index(each.formula.text, tuple(places[term] for term in own)))
            names.append(each.name)
    if not indices:
        lacking = ", ".join([name for (name, _), row in weights.items() if row is None][:6])
        raise LeafcubeError(
            f"No index can be computed from these bands ({axis.bands}): they lack {lacking}. "
            "Choose other features, such as bands."
        )
    return Mix(np.array(list(supplied.values()), np.float32)), Indices(tuple(indices)), tuple(names)


def _term_weights(term: str, half_width_nm: float, axis: Axis) -> Floats | None:
    """The bands' weights in a term, or None where they do not cover it."""
    match = _TERM.fullmatch(term)
    if match is None:
        raise LeafcubeError(
            f"An index cannot use {term!r}. Write R705 for the reflectance at 705 nm, R620_670 "
            "for its mean over a span, or D702 for its slope."
        )
    start, end, slope_at = match.groups()
    if slope_at is None:
        low, high = sorted((float(start), float(end or start)))
        return _mean_weights(low, high, half_width_nm if end is None else 0, axis)
    low, high = float(slope_at) - SLOPE_REACH_NM, float(slope_at) + SLOPE_REACH_NM
    before, after = (_mean_weights(nm, nm, half_width_nm, axis) for nm in (low, high))
    if before is None or after is None or len(set(axis.stretch[(before + after) > 0])) > 1:
        return None
    return (after - before) / (high - low) if np.any(after != before) else None


def _mean_weights(low: float, high: float, margin_nm: float, axis: Axis) -> Floats | None:
    """The mean over a span and its margins, taken every nanometre within one gapless stretch."""
    centres_nm = axis.bands.centres_nm
    ends = np.abs(centres_nm - np.array([[low], [high]]))
    nearest = ends.argmin(axis=1)
    if axis.stretch[nearest[0]] != axis.stretch[nearest[1]] or ends.min(axis=1).max() > FARTHEST_NM:
        return None
    run = np.flatnonzero(axis.stretch == axis.stretch[nearest[0]])
    reach_nm = axis.bands.widths_nm[run[[0, -1]]] / 2
    if low < centres_nm[run[0]] - reach_nm[0] or high > centres_nm[run[-1]] + reach_nm[1]:
        return None
    count = int(np.ceil(high - low + 2 * margin_nm)) + 1
    at_nm = np.linspace(low - margin_nm, high + margin_nm, count)
    weights = np.zeros(len(axis))
    weights[run] = sampled(centres_nm[run], at_nm, np.full(count, 1 / count))
    return weights
