"""Trees grown for a search or a ranking, where hundreds of forests are tried and none is kept.

They split as scikit-learn's do, but with their own random numbers and many times faster: the
features are sorted once for all trees, and a node reads its samples in order off a bit set.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..compiled import compiled
from .parameters import Setting, Value
from .predictors.forest import MAX_DEPTH

# Multiplying a lone bit by a de Bruijn sequence leaves its place, in code, in the top six bits.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_BIT_PLACES = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(64)]).astype(np.uint32)


def count_of(value: Value, total: int) -> int:
    """A count or a share of `total` as a count, as scikit-learn reads `max_features`."""
    if isinstance(value, str):
        value = int({"sqrt": math.sqrt, "log2": math.log2}.get(value, int)(total))
    return min(max(int(value * total) if isinstance(value, float) else value, 1), total)


def depth_limit(setting: Setting) -> int:
    """The deepest that a setting lets a tree grow."""
    return MAX_DEPTH if setting["max_depth"] == "none" else int(setting["max_depth"])


def smallest_leaf(setting: Setting, samples: int) -> int:
    """The fewest samples in a leaf, where a share is of all `samples`."""
    leaf = setting["min_samples_leaf"]
    return math.ceil(leaf * samples) if isinstance(leaf, float) and leaf < 1 else int(leaf)


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes as `Forest` lists them, and the squared error that each split removes."""

    feature: Integers
    right: Integers
    value: Floats
    gain: Floats

    def __call__(self, columns: Floats, rows: Integers, swapped: Integers | None = None) -> Floats:
        """(1 + features swapped, rows) predictions, from contiguous float32 (features, samples).

        After the plain ones come those where each `swapped` feature is taken from the next row.
        """
        features = np.r_[-1, swapped] if swapped is not None else np.array([-1])
        predictions = np.empty((len(features), len(rows)))
        _walk(columns, rows, features, self.feature, self.right, self.value, predictions)
        return predictions


class Grower:
    """Grows trees on any weighted choice of the rows of one (samples, features) table."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.columns = np.array(x.T, np.float32, order="C")
        self._y = np.array(y, float)
        self._order = np.argsort(self.columns, axis=1).astype(np.uint32)
        self._sorted = np.take_along_axis(self.columns, self._order, axis=1)
        self._ranks = np.empty_like(self._order)
        np.put_along_axis(self._ranks, self._order, np.arange(len(y), dtype=np.uint32), axis=1)

    def grow(self, drawn: Integers, setting: Setting, generator: np.random.Generator) -> Tree:
        """A tree on the drawn rows. A row counts as often as it was drawn."""
        weights = np.bincount(drawn, minlength=len(self._y)).astype(float)
        rows = np.flatnonzero(weights).astype(np.uint32)
        feature, right = np.full((2, 2 * len(rows)), -1, np.int64)
        value, gain = np.zeros((2, 2 * len(rows)))
        limits = (
            count_of(setting["max_features"], len(self.columns)),
            smallest_leaf(setting, len(drawn)),
            int(setting["min_samples_split"]),
            depth_limit(setting),
        )
        tables = (self._ranks, self._order, self._sorted, self._y, weights, rows)
        state = np.uint64(generator.integers(2**62))
        nodes = _grow(*tables, *limits, state, feature, right, value, gain)
        return Tree(feature[:nodes], right[:nodes], value[:nodes], gain[:nodes])


@compiled(
    "int64(uint32[:, ::1], uint32[:, ::1], float32[:, ::1], float64[::1], float64[::1], "
    "uint32[::1], int64, int64, int64, int64, uint64, int64[::1], int64[::1], float64[::1], "
    "float64[::1])"
)
def _grow(
    ranks: Integers,
    order: Integers,
    ascending: Floats,
    y: Floats,
    weights: Floats,
    rows: Integers,
    tried: int,
    leaf: int,
    split: int,
    deepest: int,
    state: np.uint64,
    feature: Integers,
    right: Integers,
    value: Floats,
    gain: Floats,
) -> int:
    """Fill the last four arrays depth first, and return the number of nodes.

    The best split has the largest s² / (w (W - w)), where s is the left side's sum of deviations
    from the node's mean, w its weight, and W the node's.
    """
    features, samples = ranks.shape
    one = np.uint64(1)
    bits = np.zeros(samples // 64 + 1, np.uint64)
    deviation = np.zeros(samples)
    shuffled = np.arange(features)
    waiting = [(0, len(rows), 0, -1)]
    nodes = 0
    while waiting:
        start, end, depth, parent = waiting.pop()
        node, own = nodes, rows[start:end]
        nodes += 1
        if parent >= 0:
            right[parent] = node
        total, mean, error = 0.0, 0.0, 0.0
        for row in own:
            total += weights[row]
            mean += weights[row] * y[row]
        value[node] = mean = mean / total
        for row in own:
            deviation[row] = weights[row] * (y[row] - mean)
            error += deviation[row] * (y[row] - mean)
        if len(own) < max(2 * leaf, split) or depth >= deepest or error <= 1e-24 * total * mean**2:
            continue

        best, best_rank, threshold = -1.0, np.uint64(0), 0.0
        for turn in range(features):
            if turn >= tried and best >= 0:
                break
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            pick = turn + np.int64(
                (state >> np.uint64(33)) * np.uint64(features - turn) >> np.uint64(31)
            )
            column = shuffled[pick]
            shuffled[pick], shuffled[turn] = shuffled[turn], column
            for row in own:
                rank = np.uint64(ranks[np.uint64(column), row])
                bits[rank >> np.uint64(6)] |= one << (rank & np.uint64(63))
            count, weight, pull, last = 0, 0.0, 0.0, np.float32(0)
            for word in range(len(bits)):
                left = bits[word]
                bits[word] = 0
                while left:
                    lowest = left & (~left + one)
                    left ^= lowest
                    place = _BIT_PLACES[lowest * np.uint64(_DE_BRUIJN) >> np.uint64(58)]
                    rank = np.uint64(64 * word + place)
                    here = ascending[np.uint64(column), rank]
                    balance = weight * (total - weight)
                    if (
                        (pull * pull > best * balance)
                        & (leaf <= count)
                        & (count <= len(own) - leaf)
                        & (here > last)
                    ):
                        best, best_rank = pull * pull / balance, rank
                        feature[node], threshold = column, (np.float64(last) + np.float64(here)) / 2
                    row = order[np.uint64(column), rank]
                    count, weight, pull, last = (
                        count + 1,
                        weight + weights[row],
                        pull + deviation[row],
                        here,
                    )
        if best < 0:
            continue

        value[node], gain[node] = threshold, best * total
        middle = start
        for place in range(start, end):
            if ranks[feature[node], rows[place]] < best_rank:
                rows[place], rows[middle] = rows[middle], rows[place]
                middle += 1
        waiting.append((middle, end, depth + 1, node))
        waiting.append((start, middle, depth + 1, -1))
    return nodes


@compiled(
    "void(float32[:, ::1], int64[::1], int64[::1], int64[::1], int64[::1], float64[::1], "
    "float64[:, ::1])"
)
def _walk(
    columns: Floats,
    rows: Integers,
    swapped: Integers,
    feature: Integers,
    right: Integers,
    value: Floats,
    predictions: Floats,
) -> None:
    for turn in range(len(swapped)):
        for place in range(len(rows)):
            row, other = rows[place], rows[(place + 1) % len(rows)]
            node = 0
            while feature[node] >= 0:
                found = columns[feature[node], other if feature[node] == swapped[turn] else row]
                node = node + 1 if found <= value[node] else right[node]
            predictions[turn, place] = value[node]
