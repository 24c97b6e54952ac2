"""Every kind of predictor that a model file can hold."""

from .curve import SingleCurve
from .forest import Forest
from .kernel import Kernel
from .linear import Linear
from .network import Network

Predictor = Linear | Kernel | Forest | Network | SingleCurve
