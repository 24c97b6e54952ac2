"""Which bands to draw a cube with."""

import numpy as np

from .cube import Cube

_TRUE_COLOUR_NM, _FALSE_COLOUR_NM = (640, 550, 465), (840, 660, 550)


def display_bands(cube: Cube, false_colour: bool) -> tuple[int, int, int]:
    """Good bands for red, green and blue, numbered from 1.

    A cube that lacks those wavelengths gets three bands across its range.
    """
    usable = cube.usable
    centres_nm = cube.bands.centres_nm[usable]
    wanted_nm = _FALSE_COLOUR_NM if false_colour else _TRUE_COLOUR_NM
    places = [int(np.abs(centres_nm - each).argmin()) for each in wanted_nm]
    if len(set(places)) < 3:
        places = [int(len(usable) * share) for share in (0.8, 0.5, 0.15)]
    red, green, blue = (int(usable[place]) + 1 for place in places)
    return red, green, blue
