"""A forest's compiled loops, over (features, samples) `columns` of which only `used` are read.

Both fill `means`. They copy a block of samples to a small buffer, and have no branch that
depends on the data.
"""

import numpy as np

from ...arrays import Floats, Integers
from ...compiled import compiled

SPLITS_A_PASS = 4
_BLOCK = 256


@compiled(
    "void(float32[:, :], float32[::1], int64[::1], int32[::1], int64[::1], uint32[::1], "
    "float32[::1], int32[::1], int32[::1], float32[::1])"
)
def sweep(
    columns: Floats,
    means: Floats,
    used: Integers,
    first_leaves: Integers,
    edges: Integers,
    rows: Integers,
    thresholds: Floats,
    left_leaves: Integers,
    right_leaves: Integers,
    leaf_values: Floats,
) -> None:
    """Test every split on every sample, which the processor does for many samples at once.

    Each sample holds the leftmost leaf that it can still reach. Splits come depth first, so it
    stands at a split when it holds that split's leftmost leaf. If it is then above the threshold,
    it takes the leftmost leaf of the right branch.
    """
    block = np.empty((len(used), _BLOCK), np.float32)
    leaves = np.empty(_BLOCK, np.int32)
    sums = np.empty(_BLOCK, np.float64)
    for start in range(0, len(means), _BLOCK):
        count = min(_BLOCK, len(means) - start)
        for row in range(len(used)):
            source = columns[used[row], start : start + count]
            for i in range(count):
                block[row, i] = source[i]
        sums[:] = 0
        for tree in range(len(first_leaves)):
            leaves[:] = first_leaves[tree]
            for s in range(edges[tree], edges[tree + 1], SPLITS_A_PASS):
                row0, row1, row2, row3 = rows[s], rows[s + 1], rows[s + 2], rows[s + 3]
                cut0, cut1 = thresholds[s], thresholds[s + 1]
                cut2, cut3 = thresholds[s + 2], thresholds[s + 3]
                at0, at1 = left_leaves[s], left_leaves[s + 1]
                at2, at3 = left_leaves[s + 2], left_leaves[s + 3]
                to0, to1 = right_leaves[s], right_leaves[s + 1]
                to2, to3 = right_leaves[s + 2], right_leaves[s + 3]
                for i in range(count):
                    leaf = leaves[i]
                    leaf = to0 if (leaf == at0) & (block[row0, i] > cut0) else leaf
                    leaf = to1 if (leaf == at1) & (block[row1, i] > cut1) else leaf
                    leaf = to2 if (leaf == at2) & (block[row2, i] > cut2) else leaf
                    leaves[i] = to3 if (leaf == at3) & (block[row3, i] > cut3) else leaf
            for i in range(count):
                sums[i] += leaf_values[np.uint32(leaves[i])]
        for i in range(count):
            means[start + i] = sums[i] / len(first_leaves)


@compiled(
    "void(float32[:, :], float32[::1], int64[::1], uint32[::1], int64[::1], uint32[::1], "
    "float32[::1], uint32[::1], float32[::1])"
)
def descend(
    columns: Floats,
    means: Floats,
    used: Integers,
    roots: Integers,
    depths: Integers,
    rows: Integers,
    thresholds: Floats,
    rights: Integers,
    values: Floats,
) -> None:
    """Take a block of samples down each tree together, a level at a time."""
    block = np.empty((len(used), _BLOCK), np.float32)
    nodes = np.empty(_BLOCK, np.uint32)
    sums = np.empty(_BLOCK, np.float64)
    for start in range(0, len(means), _BLOCK):
        count = min(_BLOCK, len(means) - start)
        for row in range(len(used)):
            source = columns[used[row], start : start + count]
            for i in range(count):
                block[row, i] = source[i]
        sums[:] = 0
        for tree in range(len(roots)):
            nodes[:] = roots[tree]
            for _ in range(depths[tree]):
                for i in range(count):
                    node = nodes[i]
                    right = rights[node]
                    goes_left = block[rows[node], i] <= thresholds[node]
                    nodes[i] = right - np.uint32(goes_left) * (right - node - np.uint32(1))
            for i in range(count):
                sums[i] += values[nodes[i]]
        for i in range(count):
            means[start + i] = sums[i] / len(roots)
