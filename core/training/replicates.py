"""Finding spectra of the same leaf. Split across folds, they make any model look good."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers, evenly
from ..spectra.cleaning import average_replicates
from .data import TrainingSet
from .splits import renumbered

_SHAPE_BINS = 40
# More spectra than this with one trait value are a treatment or a rounded value, not one leaf.
_MOST_REPLICATES = 40
_RIVALS = 40
_NEIGHBOURS = 8
# Plainly alike: this many times as far apart as either is from its nearest rival.
_ALIKE = 0.4
_MOST_TWINS, _TWINS_APART = 12, 4


def labels_of(keys: Iterable[Hashable | None]) -> Integers:
    """The first row that has each row's key. A key of None is equal to no other."""
    seen: dict[Hashable, int] = {}
    return np.array(
        [row if key is None else seen.setdefault(key, row) for row, key in enumerate(keys)]
    )


def leaves_of(groups: Integers, target: Floats) -> Integers:
    """Labels for the leaves within groups: spectra with different values are different leaves."""
    return labels_of(zip(groups.tolist(), target.tolist(), strict=True))


def leaf_means(data: TrainingSet, leaves: Integers) -> TrainingSet:
    """One mean spectrum for each leaf, in the order in which the leaves first appear."""
    leaves = renumbered(leaves)
    first = data.take(np.unique(leaves, return_index=True)[1])
    return replace(first, reflectance=average_replicates(data.reflectance, leaves), leaves=None)


def same_ids(ids: Sequence[str], reflectance: Floats, target: Floats) -> Integers:
    """Labels that join samples with one id, unless the ids are a count that starts again.

    Sheets often number each species or day from 1. That shows in many repeated numbers whose
    samples are no more alike, in value or in spectrum, than any two samples.
    """
    labels = labels_of(name or None for name in ids)
    _, inverse = np.unique(labels, return_inverse=True)
    repeats = len(ids) - int(inverse.max()) - 1
    if repeats < 10 or not all(name.isdecimal() for name in ids):
        return labels
    for values in (target[:, None], _shapes(reflectance)):
        within = np.sum((values - average_replicates(values, labels)[inverse]) ** 2) / repeats
        if within < 0.75 * values.var(axis=0).sum():
            return labels
    return leaves_of(labels, target)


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


def look_alikes(reflectance: Floats, target: Floats) -> tuple[Integers, Integers]:
    """Labels for samples with one trait value: those that are one leaf, and those that may be.

    Leaves also share a value by chance, so spectra are one leaf where they are plainly more alike
    than those whose values come next. Noisier replicates show in the table as a whole. If most
    samples share their value with a few others, far more often than rounding explains, each value
    is one leaf. If they only lie nearer to their equals than to as many rivals (a sign test, z
    above 3), each may be.
    """
    from scipy.spatial import KDTree

    count = len(target)
    order = np.argsort(target, kind="stable")
    values, starts, sizes = np.unique(target[order], return_index=True, return_counts=True)
    if len(sizes) in (1, count):
        return np.arange(count), np.arange(count)
    shapes = _shapes(reflectance)[order]
    few = sizes <= min(_MOST_REPLICATES, count / 8)
    usual = int(np.bincount(sizes).argmax())
    wins, alike, equal = [], [], []
    for start, size, is_few in np.column_stack([starts, sizes, few])[sizes > 1]:
        own, rows = shapes[start : start + size], order[start : start + size]
        reach = max(size, _RIVALS)
        rivals = np.r_[max(start - reach, 0) : start, start + size : start + size + reach]
        rivals = rivals[rivals < count]
        rivals = rivals[np.argsort(np.abs(rivals - start - (size - 1) / 2), kind="stable")]
        apart, nearest = KDTree(own).query(own, min(size, _NEIGHBOURS), eps=_slack(size))
        limit = _ALIKE * KDTree(shapes[rivals]).query(own, eps=_slack(size))[0]
        if is_few:
            wins.append(np.mean(apart[:, 1] < KDTree(shapes[rivals[: size - 1]]).query(own)[0]))
            equal += [
                np.column_stack([rows[each[:-1]], rows[each[1:]]]) for each in _sets(own, usual)
            ]
        elif size > _MOST_REPLICATES:
            # Many leaves of one treatment are all unlike the others, and still not one leaf.
            limit = np.minimum(limit, _ALIKE**2 * np.sqrt(own.var(axis=0).sum()))
        these, rank = np.nonzero(apart <= np.minimum(limit[:, None], limit[nearest]))
        alike.append(np.column_stack([rows[these], rows[nearest[these, rank]]]))
    tied = sizes[few & (sizes > 1)]
    by_design = 2 * tied.sum() > count and np.sum(tied * (tied - 1)) > 3 * count**2 * _chance(
        target, np.diff(values).min()
    )
    nearer = sum(wins) - len(wins) / 2 > 1.5 * np.sqrt(len(wins))
    leaves, maybe = (
        _linked(count, *np.concatenate(alike + equal if joined else alike).T)
        for joined in (by_design, by_design or nearer)
    )
    return leaves, maybe


def twins(reflectance: Floats) -> Integers:
    """Labels for spectra that come in tight sets, as scans of one leaf do, whatever their values.

    A set ends where the next spectrum is four times as far. Some lie so by chance, so it counts
    only where most do.
    """
    from scipy.spatial import KDTree

    rows, most = np.arange(len(reflectance)), min(_MOST_TWINS, len(reflectance) // 5)
    if most < 2:
        return rows
    shapes = _shapes(reflectance)
    tree = KDTree(shapes)

    def links(these: Integers) -> tuple[Integers, Integers]:
        apart, nearest = tree.query(shapes[these], most + 1, eps=_slack(len(rows)))
        ends = apart[:, 2:] > _TWINS_APART * apart[:, 1:-1]
        which, rank = np.nonzero(np.maximum.accumulate(ends[:, ::-1], axis=1)[:, ::-1])
        return these[which], nearest[which, rank + 1]

    some = rows[evenly(len(rows), 100)]
    if len(np.unique(links(some)[0])) <= 0.6 * len(some):
        return rows
    return _linked(len(rows), *links(rows))


def _sets(shapes: Floats, usual: int) -> list[Integers]:
    """One value's rows as one leaf, unless they fall clearly into sets of the usual number."""
    from scipy.cluster.hierarchy import fcluster, linkage

    leaves, rest = divmod(len(shapes), usual)
    if usual > 1 and leaves > 1 and not rest:
        tree = linkage(shapes)
        labels = fcluster(tree, leaves, "maxclust")
        if tree[1 - leaves, 2] > 1.3 * tree[-leaves, 2] and np.all(
            np.bincount(labels)[1:] == usual
        ):
            return list(np.argsort(labels, kind="stable").reshape(leaves, usual))
    return [np.arange(len(shapes))]


def _chance(target: Floats, step: float) -> float:
    """How likely two draws from a normal with the target's quartiles are to round to one value."""
    low, high = np.percentile(target, (25, 75))
    return step / max(2.63 * (high - low), step)


def _slack(size: int) -> float:
    """Among thousands, a neighbour within twice the nearest's distance is far quicker to find."""
    return float(size > 2000)


def _shapes(reflectance: Floats) -> Floats:
    """Spectra in broad bins, centred and of unit length: free of noise, offset and brightness."""
    bins = np.array_split(reflectance, min(_SHAPE_BINS, reflectance.shape[1]), axis=1)
    shapes = np.column_stack([each.mean(axis=1, dtype=float) for each in bins])
    if shapes.shape[1] < 4:
        return shapes
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-12)
