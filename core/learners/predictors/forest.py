"""The mean of regression trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Integers
from ...features.checks import check_indexes, check_inputs, check_numbers, require
from .forest_loops import SPLITS_A_PASS, descend, sweep
from .tiles import in_tiles

MAX_DEPTH = 1000
# Up to this many splits a tree, testing every split on many pixels at once beats descending.
MOST_SWEPT = 220
# Tiles of few features are kept as short as tiles of this many, so that the leaves stay in cache.
_NARROWEST = 200


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose nodes are listed depth first, one tree after another, starting at `roots`.

    A sample goes from a split to the next node if x[feature] <= value, and else to `right`. At a
    leaf, `feature` and `right` are -1 and `value` is the tree's prediction.
    """

    inputs: int
    roots: Integers
    feature: Integers
    right: Integers
    value: Floats

    def __post_init__(self) -> None:
        check_inputs(self.inputs)
        check_numbers("a forest's values", self.value, None)
        nodes = len(self.value)
        check_indexes("a forest's roots", self.roots, nodes)
        check_indexes("a forest's features", self.feature, self.inputs, lowest=-1)
        check_indexes("a forest's branches", self.right, nodes, lowest=-1)
        require(self.value.dtype == np.float32, "a forest's values must be float32")
        require(len(self.feature) == len(self.right) == nodes, "a forest's arrays differ in length")
        require(np.array_equal(self.feature < 0, self.right < 0), "a forest's leaves have branches")
        self._depths  # noqa: B018

    @cached_property
    def _depths(self) -> Integers:
        """Each tree's depth. Finding it proves that every branch stays inside its own subtree."""
        require(self.roots[0] == 0, "a forest's first tree starts at its first node")
        start = self.roots.astype(np.int64)
        end, tree = np.r_[start[1:], len(self.value)], np.arange(len(start))
        depths = np.zeros(len(start), np.int64)
        for depth in range(MAX_DEPTH + 1):
            right = self.right[start].astype(np.int64)
            split = right >= 0
            inside = np.where(split, (start + 1 < right) & (right < end), start + 1 == end)
            require(inside.all(), "a forest's branch points outside its tree")
            depths[tree] = depth
            if not split.any():
                return depths
            start, right, end, tree = start[split], right[split], end[split], tree[split]
            start, end, tree = np.r_[start + 1, right], np.r_[right, end], np.r_[tree, tree]
        raise ValueError(f"a tree is more than {MAX_DEPTH} deep")

    @cached_property
    def _used(self) -> Integers:
        """The features that some split tests, and the first."""
        return np.unique(np.maximum(self.feature, 0)).astype(np.int64)

    @cached_property
    def _rows(self) -> Integers:
        """Each node's feature as a place among the used ones."""
        return np.searchsorted(self._used, self.feature).astype(np.uint32)

    @cached_property
    def _sweep_tables(self) -> tuple[np.ndarray, ...]:
        """The splits alone, each tree's padded to whole passes with splits that never apply."""
        is_split = self.right >= 0
        splits = np.flatnonzero(is_split)
        leaves_before: Integers = (np.cumsum(~is_split) - ~is_split).astype(np.int32)
        counts = np.add.reduceat(is_split.astype(np.int64), self.roots)
        padding = -counts % SPLITS_A_PASS
        ends = np.repeat(np.cumsum(counts), padding)
        return (
            leaves_before[self.roots],
            np.r_[0, np.cumsum(counts + padding)],
            np.insert(self._rows[splits], ends, 0),
            np.insert(self.value[splits], ends, 0),
            np.insert(leaves_before[splits], ends, -1),
            np.insert(leaves_before[self.right[splits]], ends, 0),
            self.value[~is_split],
        )

    @cached_property
    def _descent_tables(self) -> tuple[np.ndarray, ...]:
        """Every node as a split. A leaf's test always fails, and its right branch is itself."""
        is_split = self.right >= 0
        return (
            self.roots.astype(np.uint32),
            self._depths,
            self._rows,
            np.where(is_split, self.value, np.float32(np.nan)),
            np.where(is_split, self.right, np.arange(len(self.value))).astype(np.uint32),
            self.value.copy(),
        )

    def __call__(self, x: Floats) -> Floats:
        return in_tiles(self._predict, x, self.inputs, max(len(self._used), _NARROWEST))

    def _predict(self, columns: Floats) -> Floats:
        block, sums = np.ascontiguousarray(columns[self._used]), np.zeros(columns.shape[1])
        if len(self.value) <= 2 * MOST_SWEPT * len(self.roots):
            sweep(block, sums, *self._sweep_tables)
        else:
            descend(block, sums, *self._descent_tables)
        return sums / len(self.roots)
