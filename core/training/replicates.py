"""Finding spectra of the same leaf. Split across folds, they make any model look good."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ..arrays import Floats, Integers
from .splits import renumbered

_SHAPE_BINS = 40
# More spectra than this with one trait value are a treatment or a rounded value, not one leaf.
_MOST_REPLICATES = 40


def labels_of(keys: Iterable[Hashable | None]) -> Integers:
    """One number for each distinct key. A key of None is equal to no other."""
    seen: dict[Hashable, int] = {}
    return np.array(
        [row if key is None else seen.setdefault(key, row) for row, key in enumerate(keys)]
    )


def merged(labelings: Sequence[Integers]) -> Integers:
    """The groups in which rows stay together if any of the labelings puts them together."""
    rows = np.arange(len(labelings[0]))
    firsts = []
    for labels in labelings:
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    return _linked(len(rows), np.tile(rows, len(firsts)), np.concatenate(firsts))


def _linked(count: int, these: Integers, those: Integers) -> Integers:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    links = coo_matrix((np.ones(len(these), bool), (these, those)), shape=(count, count))
    return renumbered(connected_components(links, directed=False)[1])


def look_alikes(reflectance: Floats, target: Floats) -> Integers:
    """Labels that join samples with the same trait value and nearly the same spectrum.

    Leaves also share a value by chance, so "nearly" is judged against the samples whose values
    come next. Where samples lie nearer to their equals than to those far more often than chance
    allows (a sign test, z above 3), the table holds replicates and equal values are one leaf.
    Otherwise only spectra under half as far apart as such neighbours usually are get joined.
    """
    from scipy.spatial import KDTree

    count = len(target)
    order = np.argsort(target, kind="stable")
    _, starts, sizes = np.unique(target[order], return_index=True, return_counts=True)
    if len(sizes) in (1, count):
        return np.arange(count)
    shapes = _shapes(reflectance)[order]
    ties = []
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        own = shapes[start : start + size]
        around = np.r_[max(start - size, 0) : start, start + size : min(start + 2 * size, count)]
        around = around[np.argsort(np.abs(around - start - size / 2), kind="stable")[: size - 1]]
        apart, nearest = KDTree(own).query(own, min(size, 6))
        ties.append((start, apart, nearest, KDTree(shapes[around]).query(own)[0]))

    few = min(_MOST_REPLICATES, count / 5)
    wins = [np.mean(apart[:, 1] < rival) for _, apart, _, rival in ties if len(rival) <= few]
    replicated = sum(wins) - len(wins) / 2 > 1.5 * np.sqrt(len(wins))
    usual = np.median(np.concatenate([rival for *_, rival in ties]))
    these, those = [], []
    for start, apart, nearest, _ in ties:
        size = len(apart)
        if replicated and size <= few:
            rows, others = np.arange(size), np.zeros(size, np.intp)
        else:
            own = shapes[start : start + size]
            within = np.sqrt(own.var(axis=0).sum()) if size > _MOST_REPLICATES else np.inf
            rows, rank = np.nonzero(apart < min(usual / 2, within / 8) / (1 if size > 2 else 2))
            others = nearest[rows, rank]
        these.append(order[start + rows])
        those.append(order[start + others])
    return _linked(count, np.concatenate(these), np.concatenate(those))


def _shapes(reflectance: Floats) -> Floats:
    """Spectra in broad bins, centred and of unit length: free of noise, offset and brightness."""
    bins = np.array_split(reflectance, min(_SHAPE_BINS, reflectance.shape[1]), axis=1)
    shapes = np.column_stack([each.mean(axis=1, dtype=float) for each in bins])
    if shapes.shape[1] < 4:
        return shapes
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-12)
