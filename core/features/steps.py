"""The fitted steps that features are made of.

Each takes (inputs, samples) and gives (outputs, samples), and never writes to what it is given.
`outputs(inputs)` checks that the step can follow so many columns. `keep(wanted, inputs)` gives
the steps that compute only the wanted outputs, and the inputs that those steps take.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Integers
from ..errors import LeafcubeError
from ..formulas import Formula
from .checks import check_indexes, check_numbers, require
from .columns import product, squared_lengths
from .continuum import divide_by_hull

# Reflectance below this is noise, and counts as this in logarithms and continuum removal.
DARKEST = 1e-3
# A ratio whose denominator nears zero stops here, so that its square still fits a float32.
LARGEST_INDEX = 1e6

_FLAT = 1e-6
# A sparse product takes three times as long for each weight. It must save this many to be worth
# importing.
_LEAST_SAVED = 4000


@dataclass(frozen=True, eq=False)
class Take:
    """Some of the columns."""

    columns: Integers

    def outputs(self, inputs: int) -> int:
        check_indexes("the columns to take", self.columns, inputs)
        return len(self.columns)

    @cached_property
    def _which(self) -> Integers | slice:
        if np.all(np.diff(self.columns) == 1):
            return slice(int(self.columns[0]), int(self.columns[-1]) + 1)
        return self.columns

    def __call__(self, values: Floats) -> Floats:
        return values[self._which]

    def keep(self, wanted: Integers, inputs: int) -> tuple[list["Step"], Integers]:
        return [], self.columns[wanted]


@dataclass(frozen=True, eq=False)
class Mix:
    """Weighted sums of the columns, by (outputs, inputs) `weights`."""

    weights: Floats

    def __post_init__(self) -> None:
        check_numbers("a mix's weights", self.weights, None, None)
        require(self.weights.dtype == np.float32, "a mix's weights must be float32")

    def outputs(self, inputs: int) -> int:
        require(self.weights.shape[1] == inputs, f"a mix cannot follow {inputs} columns")
        return len(self.weights)

    @cached_property
    def _sparse(self) -> Any:
        """Most mixes are a narrow band. A sparse product, too, treats every sample alike."""
        if self.weights.size - 3 * np.count_nonzero(self.weights) < _LEAST_SAVED:
            return None
        from scipy.sparse import csr_array

        return csr_array(self.weights)

    def __call__(self, values: Floats) -> Floats:
        return product(self.weights, values) if self._sparse is None else self._sparse @ values

    def keep(self, wanted: Integers, inputs: int) -> tuple[list["Step"], Integers]:
        weights = self.weights[wanted]
        used = np.flatnonzero(weights.any(axis=0)) if weights.any() else np.zeros(1, int)
        return [Mix(weights[:, used])], used


@dataclass(frozen=True)
class Logarithm:
    """The natural logarithm."""

    def outputs(self, inputs: int) -> int:
        return inputs

    def __call__(self, values: Floats) -> Floats:
        floored = values.clip(DARKEST, np.inf)
        return np.log(floored, out=floored)

    def keep(self, wanted: Integers, inputs: int) -> tuple[list["Step"], Integers]:
        return [self], wanted


class _WholeSpectrum:
    """A step whose every output depends on every input."""

    def keep(self, wanted: Integers, inputs: int) -> tuple[list["Step"], Integers]:
        return [self, Take(wanted)], np.arange(inputs)  # type: ignore[list-item]


@dataclass(frozen=True)
class Rescale(_WholeSpectrum):
    """Each spectrum less its mean (centre), over its length (normalised), or its z-score (snv)."""

    method: Literal["centre", "normalised", "snv"]

    def outputs(self, inputs: int) -> int:
        return inputs

    def __call__(self, values: Floats) -> Floats:
        if self.method != "normalised":
            values = values - product(np.ones(len(values), values.dtype), values) / len(values)
        if self.method == "centre":
            return values
        squares = squared_lengths(values)
        size = np.sqrt(squares / max(len(values) - 1, 1) if self.method == "snv" else squares)
        # What is left of a flat spectrum is rounding error, which must not be blown up.
        return values * ((size > _FLAT) / np.maximum(size, _FLAT))


@dataclass(frozen=True, eq=False)
class Continuum(_WholeSpectrum):
    """Each spectrum over its upper convex hull."""

    centres_nm: Floats

    def __post_init__(self) -> None:
        check_numbers("a continuum's wavelengths", self.centres_nm, None)
        require(np.all(np.diff(self.centres_nm) >= 0), "a continuum's wavelengths must ascend")

    def outputs(self, inputs: int) -> int:
        require(len(self.centres_nm) == inputs, f"a continuum cannot follow {inputs} columns")
        return inputs

    def __call__(self, values: Floats) -> Floats:
        floored = np.maximum(values, DARKEST, dtype=np.float32, order="C")
        divide_by_hull(floored, self.centres_nm.astype(float))
        return floored


@dataclass(frozen=True)
class Index:
    """A formula, and the column that holds each of its names, in order of first appearance."""

    formula: str
    columns: tuple[int, ...]

    def __post_init__(self) -> None:
        try:
            names = self.parsed.names
        except LeafcubeError as error:
            raise ValueError(str(error)) from error
        require(len(names) == len(self.columns) > 0, "an index needs a column for each name")

    @cached_property
    def parsed(self) -> Formula:
        return Formula(self.formula)


@dataclass(frozen=True)
class Indices:
    """One output for each index. Where its arithmetic has no answer, an index is 0."""

    indices: tuple[Index, ...]

    def outputs(self, inputs: int) -> int:
        columns = [column for index in self.indices for column in index.columns]
        check_indexes("the indices' columns", np.array(columns), inputs)
        return len(self.indices)

    def __call__(self, values: Floats) -> Floats:
        results = np.empty((len(self.indices), values.shape[1]), values.dtype)
        for result, index in zip(results, self.indices, strict=True):
            terms = zip(index.parsed.names, index.columns, strict=True)
            result[:] = index.parsed.evaluate({name: values[column] for name, column in terms})
        np.copyto(results, 0, where=~np.isfinite(results))
        return np.clip(results, -LARGEST_INDEX, LARGEST_INDEX, out=results)

    def keep(self, wanted: Integers, inputs: int) -> tuple[list["Step"], Integers]:
        kept = [self.indices[each] for each in wanted]
        used = np.unique([column for index in kept for column in index.columns])
        moved = (
            Index(index.formula, tuple(np.searchsorted(used, index.columns).tolist()))
            for index in kept
        )
        return [Indices(tuple(moved))], used


Step = Take | Mix | Logarithm | Rescale | Continuum | Indices


def is_linear(step: Step) -> bool:
    """Whether the step is a matrix product."""
    return isinstance(step, Take | Mix) or step == Rescale("centre")
