"""Several cubes in one job: which of them differ, and the bands on which they can be pooled."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..arrays import Integers
from ..bands import Bands
from ..errors import LeafcubeError
from .cube import Cube


def distinct(cubes: Iterable[Cube]) -> list[Cube]:
    """Each cube once, though a wildcard names both an ENVI cube's header and its data."""
    found: dict[object, Cube] = {}
    for cube in cubes:
        found.setdefault(frozenset(map(Path.resolve, cube.files)) or cube, cube)
    return list(found.values())


def shared_bands(cubes: Sequence[Cube]) -> tuple[Bands, tuple[Integers, ...]]:
    """The ascending bands that are good in every cube, and their indexes in each cube's file."""
    first = cubes[0]
    _, once = np.unique(first.bands.centres_nm[first.usable], return_index=True)
    bands = first.bands.take(first.usable[once])
    places = np.array([cube.bands.take(cube.usable).find(bands) for cube in cubes])
    places[0] = once
    for cube, found in zip(cubes, places, strict=True):
        if np.mean(cube.bands.find(bands) >= 0) < 0.5 or found.max() < 0:
            raise LeafcubeError(
                f"{cube.path.name} has other bands than {first.path.name}. "
                "Give the cubes of one sensor at a time."
            )
    shared = np.flatnonzero((places >= 0).all(axis=0))
    indexes = (cube.usable[found[shared]] for cube, found in zip(cubes, places, strict=True))
    return bands.take(shared), tuple(indexes)
