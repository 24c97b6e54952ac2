"""The average of the best few candidates."""

import numpy as np

from ..arrays import Flags, Floats

_GROUPS_PER_POWER = 30
_POWERS = (2.0, 8.0)
_LEAST_SHARE = 0.01
_STEPS = 20


def average_weights(
    predicted: Floats, measured: Floats, groups: int, is_linear: Flags, most: int
) -> Floats:
    """A weight for each row of the (candidates, samples) held-out predictions. They sum to 1.

    Weights fall as MSE^(-groups / 30), with the power held from 2 to 8: tempered likelihoods. Few
    samples cannot tell good candidates apart, so these share alike; fitted weights chase the noise.
    Then at most `most` of the candidates that are slow to map are kept, weighted to give what all
    of the slow ones gave together.
    """
    errors = np.maximum(np.mean((predicted - measured) ** 2, axis=1), np.finfo(float).tiny)
    if most == 1:
        return np.eye(len(errors))[errors.argmin()]
    weights = (errors.min() / errors) ** np.clip(groups / _GROUPS_PER_POWER, *_POWERS)
    weights[weights < min(_LEAST_SHARE * weights.sum(), 0.5)] = 0
    slow = np.flatnonzero(~is_linear & (weights > 0))
    if len(slow) > most:
        total = weights[slow].sum()
        weights[slow] = total * _stand_ins(predicted[slow], weights[slow] / total, most)
    return weights / weights.sum()


def _stand_ins(predicted: Floats, weights: Floats, most: int) -> Floats:
    """Weights on at most `most` rows that come near the weighted sum of all, a step at a time."""
    wanted = weights @ predicted
    counts = np.zeros(len(weights))
    for step in range(1, _STEPS + 1):
        misses = np.sum(((counts @ predicted + predicted) / step - wanted) ** 2, axis=1)
        if np.count_nonzero(counts) == most:
            misses[counts == 0] = np.inf
        counts[misses.argmin()] += 1
    return counts / _STEPS
