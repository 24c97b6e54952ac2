"""The bands on which spectra from several cubes can be pooled."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Integers
from ..bands import Bands
from ..cubes.cube import Cube
from ..errors import LeafcubeError


def shared_bands(cubes: Sequence[Cube]) -> tuple[Bands, tuple[Integers, ...]]:
    """The ascending bands that are good in every cube, and their indexes in each cube's file."""
    first = cubes[0]
    _, distinct = np.unique(first.bands.centres_nm[first.usable], return_index=True)
    bands = first.bands.take(first.usable[distinct])
    places = np.array([cube.bands.take(cube.usable).find(bands) for cube in cubes])
    places[0] = distinct
    for cube, found in zip(cubes, places, strict=True):
        if np.mean(cube.bands.find(bands) >= 0) < 0.5 or found.max() < 0:
            raise LeafcubeError(
                f"{cube.path.name} has other bands than {first.path.name}. "
                "Give the cubes of one sensor at a time."
            )
    shared = (places >= 0).all(axis=0)
    indexes = (cube.usable[found[shared]] for cube, found in zip(cubes, places, strict=True))
    return bands.take(shared), tuple(indexes)
