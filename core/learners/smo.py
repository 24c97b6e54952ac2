"""Sequential minimal optimisation for a search over SVR's parameters.

It takes libsvm's steps (Fan, Chen and Lin's second-order choice of a pair), but on one signed
weight a sample, in loops that the processor runs on many samples at once, and from a warm start.
"""

import numpy as np

from ..arrays import Floats
from ..compiled import compiled

# The low bits of a score carry its sample's number, so that finding the best is a plain maximum.
_NUMBER = 2**14 - 1
MAX_SAMPLES = _NUMBER + 1
# Makes every slope positive, where a float's bits are in the order of its value.
_LIFT = 1e4


@compiled("float64(float64[:, ::1], float64[::1], float64[::1], float64, float64, float64, int64)")
def improve(
    kernel: Floats,
    y: Floats,
    weights: Floats,
    cost: float,
    epsilon: float,
    tolerance: float,
    most_steps: int,
) -> float:
    """Minimise ½ wᵀKw - yᵀw + epsilon Σ|w| with Σw = 0 and |w| <= cost, and return the intercept.

    `weights` hold a start that meets those conditions, and are improved in place. `y` is
    standardised, and there are at most `MAX_SAMPLES`.
    """
    count = len(y)
    gradient, diagonal = np.empty(count), np.empty(count)
    # What raising and lowering a weight add to its slope; infinite where it is at its bound.
    raising, lowering = np.empty(count), np.empty(count)
    scores = np.empty(count)
    bits = scores.view(np.int64)

    def note(k: int) -> None:
        raising[k] = np.inf if weights[k] >= cost else epsilon if weights[k] >= 0 else -epsilon
        lowering[k] = -np.inf if weights[k] <= -cost else epsilon if weights[k] > 0 else -epsilon

    def best() -> int:
        top = 0
        for k in range(count):
            top = max(top, bits[k] & ~_NUMBER | k)
        return top & _NUMBER

    for k in range(count):
        note(k)
        diagonal[k], gradient[k] = kernel[k, k], -y[k]
        for other in range(count):
            gradient[k] += kernel[k, other] * weights[other]
        scores[k] = _LIFT - gradient[k] - raising[k]

    lowest = 0.0
    for _ in range(most_steps):
        up = best()
        lowest, row, own = gradient[up] + raising[up], kernel[up], diagonal[up]
        violating = 0
        for k in range(count):
            gap = gradient[k] + lowering[k] - lowest
            violating += gap > tolerance
            scores[k] = gap * abs(gap) / (abs(own + diagonal[k] - 2 * row[k]) + 1e-12)
        if not violating:
            break
        down = best()
        curvature = abs(own + diagonal[down] - 2 * row[down]) + 1e-12
        # A step ends where a weight reaches its bound or 0, as the slope changes there.
        ceiling = cost if weights[up] >= 0 else 0.0
        floor = -cost if weights[down] <= 0 else 0.0
        rise, fall = ceiling - weights[up], weights[down] - floor
        step = min((gradient[down] + lowering[down] - lowest) / curvature, rise, fall)
        weights[up] = ceiling if step == rise else weights[up] + step
        weights[down] = floor if step == fall else weights[down] - step
        note(up)
        note(down)
        other_row = kernel[down]
        for k in range(count):
            gradient[k] += step * (row[k] - other_row[k])
            scores[k] = _LIFT - gradient[k] - raising[k]

    highest = -np.inf
    for k in range(count):
        highest = max(highest, gradient[k] + lowering[k])
    return -(lowest + highest) / 2
