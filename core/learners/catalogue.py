"""The list of learners. Importing it needs numpy alone."""

from ..errors import LeafcubeError
from .curves import CURVE
from .elm import ELM
from .kernel_ridge import KERNEL_RIDGE
from .learner import Learner
from .networks import DBN, MLP
from .plsr import PLSR
from .predictors.union import Predictor
from .ridge import MLR, RIDGE
from .svr import SVR
from .trees import FOREST, TREE

__all__ = ["LEARNERS", "Learner", "Predictor", "find_learner"]

LEARNERS: dict[str, Learner] = {
    each.name: each
    for each in (PLSR, FOREST, SVR, KERNEL_RIDGE, TREE, ELM, DBN, MLP, CURVE, MLR, RIDGE)
} | {"kelm": KERNEL_RIDGE}


def find_learner(name: str) -> Learner:
    """The learner that a user names."""
    learner = LEARNERS.get(name.strip().lower().replace("_", "-"))
    if learner is None:
        raise LeafcubeError(f"There is no learner {name!r}. Choose from {', '.join(LEARNERS)}.")
    return learner
