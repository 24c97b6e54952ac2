"""Dividing samples for validation and tuning. Whole groups always stay together."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from .recipe import Scheme


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to learn from and rows to test on. `tune` is a part of `train` set aside for tuning."""

    train: Integers
    test: Integers
    tune: Integers | None = None


def renumbered(labels: Integers) -> Integers:
    """Labels as 0, 1, 2... in the order in which they first appear."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def fold_numbers(groups: Integers, folds: int, seed: int) -> Integers:
    """Each row's fold. Without replicates these are scikit-learn's shuffled `KFold`'s folds."""
    groups = renumbered(groups)
    count = int(groups.max()) + 1
    fold_of_group = np.empty(count, np.intp)
    shuffled = np.random.RandomState(seed % 2**32).permutation(count)
    for fold, members in enumerate(np.array_split(shuffled, min(folds, count))):
        fold_of_group[members] = fold
    return fold_of_group[groups]


def as_folds(numbers: Integers) -> list[tuple[Integers, Integers]]:
    """The (training rows, test rows) of each fold."""
    tests = (numbers == number for number in np.unique(numbers))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]


def stratified_parts(
    target: Floats, groups: Integers, shares: tuple[float, ...], generator: np.random.Generator
) -> Integers:
    """Each row's part, with every part spread over the target's range and none empty.

    The groups are sorted by their mean target, shuffled among their neighbours, and dealt to
    whichever part is furthest behind its share.
    """
    groups = renumbered(groups)
    means = np.bincount(groups, target) / np.bincount(groups)
    count = len(means)
    sizes = np.maximum(np.round(np.array(shares) * count).astype(int), 1)
    sizes[np.argmax(sizes)] += count - sizes.sum()
    turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    dealt = np.repeat(np.arange(len(shares)), sizes)[np.argsort(turns, kind="stable")]
    stratum = np.argsort(np.argsort(means, kind="stable")) // max(8, count // 10)
    part_of_group = np.empty(count, np.intp)
    part_of_group[np.lexsort((generator.random(count), stratum))] = dealt
    return part_of_group[groups]


def outer_splits(target: Floats, groups: Integers, scheme: Scheme, seed: int) -> list[Split]:
    """The splits that a validation scheme asks for, repeat after repeat."""
    splits = []
    for repeat in range(scheme.repeats):
        if scheme.method == "k-fold":
            folds = as_folds(fold_numbers(groups, scheme.folds, seed + repeat))
            splits += [Split(*fold) for fold in folds]
            continue
        share, three_way = scheme.test_share, scheme.method == "three-way"
        shares = (share, share, 1 - 2 * share) if three_way else (share, 1 - share)
        parts = stratified_parts(target, groups, shares, np.random.default_rng([seed, repeat]))
        tune = np.flatnonzero(parts == 1) if three_way else None
        splits.append(Split(np.flatnonzero(parts > 0), np.flatnonzero(parts == 0), tune))
    return splits


def thinned(groups: Integers, most: int, seed: int) -> Integers:
    """At most `most` rows, in order, drawn evenly from all groups: replicates add the least."""
    if len(groups) <= most:
        return np.arange(len(groups))
    shuffled = np.random.default_rng(seed).permutation(len(groups))
    by_group = np.argsort(groups[shuffled], kind="stable")
    ordered = groups[shuffled][by_group]
    place_in_group = np.empty(len(groups), np.intp)
    place_in_group[by_group] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return np.sort(shuffled[np.argsort(place_in_group, kind="stable")[:most]])
