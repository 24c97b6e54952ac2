"""A forest's compiled loops. Each adds every tree's prediction for a (features, samples) `block`
to `sums`, and has no branch that depends on the data.
"""

import numpy as np

from ...arrays import Floats, Integers
from ...compiled import compiled

SPLITS_A_PASS = 4


@compiled(
    "void(float32[:, ::1], float64[::1], int32[::1], int64[::1], uint32[::1], float32[::1], "
    "int32[::1], int32[::1], float32[::1])"
)
def sweep(
    block: Floats,
    sums: Floats,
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
    leaves = np.empty(len(sums), np.int32)
    for tree in range(len(first_leaves)):
        for i in range(len(sums)):
            leaves[i] = first_leaves[tree]
        for s in range(edges[tree], edges[tree + 1], SPLITS_A_PASS):
            row0, row1, row2, row3 = rows[s : s + 4]
            cut0, cut1, cut2, cut3 = thresholds[s : s + 4]
            at0, at1, at2, at3 = left_leaves[s : s + 4]
            to0, to1, to2, to3 = right_leaves[s : s + 4]
            for i in range(len(sums)):
                leaf = leaves[i]
                leaf = to0 if (leaf == at0) & (block[row0, i] > cut0) else leaf
                leaf = to1 if (leaf == at1) & (block[row1, i] > cut1) else leaf
                leaf = to2 if (leaf == at2) & (block[row2, i] > cut2) else leaf
                leaves[i] = to3 if (leaf == at3) & (block[row3, i] > cut3) else leaf
        for i in range(len(sums)):
            sums[i] += leaf_values[np.uint32(leaves[i])]


@compiled(
    "void(float32[:, ::1], float64[::1], uint32[::1], int64[::1], uint32[::1], float32[::1], "
    "uint32[::1], float32[::1])"
)
def descend(
    block: Floats,
    sums: Floats,
    roots: Integers,
    depths: Integers,
    rows: Integers,
    thresholds: Floats,
    rights: Integers,
    values: Floats,
) -> None:
    """Take all the samples down each tree together, a level at a time."""
    nodes = np.empty(len(sums), np.uint32)
    for tree in range(len(roots)):
        nodes[:] = roots[tree]
        for _ in range(depths[tree]):
            for i in range(len(sums)):
                node = nodes[i]
                right = rights[node]
                goes_left = block[rows[node], i] <= thresholds[node]
                nodes[i] = right - np.uint32(goes_left) * (right - node - np.uint32(1))
        for i in range(len(sums)):
            sums[i] += values[nodes[i]]
