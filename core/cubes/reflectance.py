"""Every cube that is mapped passes here first, so radiance is never taken for reflectance."""

from ..errors import LeafcubeError
from .cube import Cube


def as_reflectance(cube: Cube) -> Cube:
    """The cube, if it is reflectance. Raises LeafcubeError with the step to take if it is not."""
    if cube.empty:
        raise LeafcubeError(f"{cube.path} is empty: every pixel is fill. Choose a part with data.")
    if cube.quantity == "reflectance":
        return cube
    raise LeafcubeError(f"{cube.path} is not reflectance: {cube.evidence}.")
