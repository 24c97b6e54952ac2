"""Every cube that is mapped passes here first, so radiance is never taken for reflectance."""

from ..errors import LeafcubeError
from .cube import Cube
from .sensors import hyperion_numbers


def as_reflectance(cube: Cube, surface: bool = True) -> Cube:
    """The cube if it is reflectance, or a Hyperion scene corrected as it is read.

    Without `surface`, that correction stops at the top of the atmosphere. For any other cube,
    raises LeafcubeError with the step to take.
    """
    if cube.empty:
        raise LeafcubeError(f"{cube.path} is empty: every pixel is fill. Choose a part with data.")
    if cube.quantity == "reflectance":
        return cube
    if cube.quantity == "top-of-atmosphere":
        raise LeafcubeError(
            f"{cube.path} is not reflectance of the ground: haze and gases are still in it. Use "
            "the scene that it was made from."
        )
    if cube.quantity == "unknown":
        raise LeafcubeError(
            f"{cube.path} may not be reflectance, and does not give its scale: {cube.evidence}. If "
            "it is reflectance, give --scale with the stored value that means 1. If it is radiance "
            "or counts, convert it with `leafcube reflectance`.",
            "scale",
        )
    if (numbers := hyperion_numbers(cube.bands)) is not None:
        from .conversion.atmosphere import correct_hyperion

        return correct_hyperion(cube, numbers, surface)
    raise LeafcubeError(
        f"{cube.path} is not reflectance, but looks like {cube.quantity}: {cube.evidence}. Convert "
        "it first with `leafcube reflectance`, giving --white and --dark references or --panels. "
        "If it is reflectance after all, give --scale with the stored value that means 1."
    )
