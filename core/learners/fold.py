"""Folding the linear end of the features into a linear model."""

import numpy as np

from ..arrays import Floats
from ..features.features import Features
from .predictors.linear import Linear
from .predictors.precision import lightest
from .predictors.union import Predictor


def folded(
    features: Features, predictor: Predictor, reflectance: Floats
) -> tuple[Features, Predictor]:
    """Features and a predictor that give the same values with less work.

    A linear predictor takes over the features' last linear steps, so that of linear features only
    one vector over the needed bands is left. Others come back as they are. `reflectance` is some
    typical (samples, bands) spectra, which show whether float32 is exact enough.
    """
    if not isinstance(predictor, Linear):
        return features, predictor
    plainer, matrix = features.factored()
    whole = Linear(np.asarray(matrix @ predictor.coefficients, float), predictor.intercept)
    x = plainer(reflectance)
    return plainer, lightest(whole, x, whole(x))
