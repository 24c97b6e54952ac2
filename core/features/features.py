"""Features: what a learner sees of a spectrum, the same for training samples and for pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers
from .checks import MAX_COLUMNS, check_indexes, check_inputs, require
from .columns import by_column
from .steps import Mix, Step, Take, is_linear

MAX_STEPS = 32
MAX_CHAINS = 32


@dataclass(frozen=True, eq=False)
class Chain:
    """Steps applied one after another to the bands that `reads` takes."""

    reads: Take
    steps: tuple[Step, ...]

    def widths(self, inputs: int) -> list[int]:
        """The number of columns that go into each step, and then of those that come out."""
        require(len(self.steps) <= 2 * MAX_STEPS, "a chain of features has too many steps")
        widths = [self.reads.outputs(inputs)]
        for step in self.steps:
            widths.append(step.outputs(widths[-1]))
        require(max(widths) <= MAX_COLUMNS, "a chain of features has too many columns")
        return widths

    def __call__(self, values: Floats) -> Floats:
        for step in (self.reads, *self.steps):
            values = step(values)
        return values

    def keep(self, wanted: Integers, inputs: int) -> "Chain":
        """The chain that gives only the wanted outputs, and reads only the bands behind them."""
        steps: list[Step] = []
        for step, width in zip(self.steps[::-1], self.widths(inputs)[-2::-1], strict=True):
            kept, needed = step.keep(wanted, width)
            if len(wanted) == width and np.array_equal(wanted, np.arange(width)):
                kept = kept[:1]
            steps, wanted = kept + steps, needed
        return Chain(Take(self.reads.columns[wanted]), tuple(steps))


@dataclass(frozen=True, eq=False)
class Features:
    """Call it on (samples, inputs) reflectance for float32 (samples, features).

    The chains' outputs stand side by side, and `order` picks the features from them.
    `wavelengths_nm` is NaN for an index. `left_out` names the indices that the bands cannot
    supply. The result may share memory with the reflectance.
    """

    inputs: int
    chains: tuple[Chain, ...]
    order: Take
    names: tuple[str, ...]
    wavelengths_nm: Floats
    left_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_inputs(self.inputs)
        require(0 < len(self.chains) <= MAX_CHAINS, "features need from one to a few chains")
        count = self.order.outputs(self._edges[-1])
        require(
            len(self.names) == count
            and self.wavelengths_nm.shape == (count,)
            and self.wavelengths_nm.dtype.kind == "f",
            "each feature needs a name and a wavelength",
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _edges(self) -> list[int]:
        """Where each chain's outputs start, and where the last one's end."""
        return np.cumsum([0, *(chain.widths(self.inputs)[-1] for chain in self.chains)]).tolist()

    def __call__(self, reflectance: Floats) -> Floats:
        values = by_column(reflectance, self.inputs)
        return self._joined(chain(values) for chain in self.chains).T

    def _joined(self, outputs: Iterable[Floats]) -> Floats:
        parts = list(outputs)
        return self.order(parts[0] if len(parts) == 1 else np.concatenate(parts))

    def select(self, indexes: Integers) -> "Features":
        """Some of the features, in the given order. Only they are computed."""
        indexes = np.asarray(indexes)
        check_indexes("the features to select", indexes, len(self))
        wanted, order = np.unique(self.order.columns[indexes], return_inverse=True)
        chains = []
        for chain, start, end in zip(self.chains, self._edges, self._edges[1:], strict=False):
            own = wanted[(wanted >= start) & (wanted < end)] - start
            if len(own):
                chains.append(chain.keep(own, self.inputs))
        return replace(
            self,
            chains=tuple(chains),
            order=Take(order),
            names=tuple(self.names[each] for each in indexes),
            wavelengths_nm=self.wavelengths_nm[indexes],
        )

    def needed(self) -> Integers:
        """The bands that are read, in ascending order of their place among the inputs."""
        return np.unique(np.concatenate([chain.reads.columns for chain in self.chains]))

    def narrowed(self, indexes: Integers) -> "Features":
        """The same features, of spectra that hold only these bands: a sorted set with `needed`."""
        require(np.all(np.diff(indexes) > 0), "the bands to narrow to must ascend")
        require(np.isin(self.needed(), indexes).all(), "the features need bands that were dropped")
        chains = (
            Chain(Take(np.searchsorted(indexes, chain.reads.columns)), chain.steps)
            for chain in self.chains
        )
        return replace(self, inputs=len(indexes), chains=tuple(chains))

    @cached_property
    def matrix(self) -> Floats | None:
        """The (inputs, features) matrix that gives the features, if they are linear."""
        if not all(is_linear(step) for chain in self.chains for step in chain.steps):
            return None
        return self._joined(chain(np.eye(self.inputs)) for chain in self.chains).T

    def factored(self) -> tuple["Features", Floats]:
        """Features without the chains' last linear steps, and the matrix that those amount to.

        `self(x)` is `plainer(x) @ matrix`, so a linear model can take the matrix over.
        """
        if self.matrix is not None:
            needed = self.needed()
            return _unnamed(self.inputs, [Chain(Take(needed), ())]), self.matrix[needed]
        heads, tails = [], []
        for chain in self.chains:
            cut = max(
                (i + 1 for i, each in enumerate(chain.steps) if not is_linear(each)), default=0
            )
            heads.append(Chain(chain.reads, chain.steps[:cut]))
            tails.append(chain.steps[cut:])
        plainer = _unnamed(self.inputs, heads)
        identity = np.eye(len(plainer))
        spans = zip(tails, plainer._edges, plainer._edges[1:], strict=False)
        mixed = (Chain(Take(np.arange(start, end)), tail)(identity) for tail, start, end in spans)
        return plainer, self._joined(mixed).T


def _unnamed(inputs: int, chains: list[Chain]) -> Features:
    count = sum(chain.widths(inputs)[-1] for chain in chains)
    order = Take(np.arange(count))
    return Features(inputs, tuple(chains), order, ("",) * count, np.full(count, np.nan))


def fused(steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps, with each run of mixes multiplied into one."""
    result: list[Step] = []
    for step in steps:
        if result and isinstance(result[-1], Mix) and isinstance(step, Mix | Take):
            step = Mix(step(result.pop().weights))  # type: ignore[union-attr]
        result.append(step)
    return tuple(result)
