"""A hyperspectral cube: what is known about it, and where its pixels come from."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError
from .grid import Grid, Window

Quantity = Literal["reflectance", "radiance", "counts", "top-of-atmosphere", "unknown"]

Read = Callable[[Window, Integers], np.ndarray]
"""Gives the stored values of some bands (any order, from 0) as (bands, rows, columns).

The array has the file's own number type, in native byte order, and any strides. It may be a view
of a buffer that the next call reuses.
"""


class Source(Protocol):
    """The stored pixels of a cube."""

    @property
    def chunk(self) -> tuple[int, int]:
        """The (rows, columns) that are stored together. Windows of whole chunks read fastest."""

    def open(self) -> AbstractContextManager[Read]:
        """A reader for one thread."""


@dataclass(frozen=True, eq=False)
class Cube:
    """`bands`, `good`, `gain` and `offset` are in file order.

    Stored value × gain + offset is the `quantity`; reflectance runs from 0 to 1. `files` are all
    that make up the cube, and `notes` say what the reader assumed. `approximate` marks
    reflectance that was estimated from the image alone, which widens a map's uncertainty.
    `evidence` says why the values were not taken for reflectance, and an `empty` cube has no
    pixel with data. `noise` is a band's usual one, in reflectance, where it has been measured.
    """

    path: Path
    format: str
    grid: Grid
    bands: Bands
    good: Flags
    gain: Floats
    offset: Floats
    nodata: float | None
    source: Source
    quantity: Quantity = "reflectance"
    sun_zenith_deg: float | None = None
    approximate: bool = False
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    evidence: str = ""
    empty: bool = False
    acquired: date | None = None
    noise: float = 0.0

    @property
    def usable(self) -> Integers:
        """The indexes of the good bands, in ascending order of wavelength."""
        good = np.flatnonzero(self.good)
        return good[np.argsort(self.bands.centres_nm[good], kind="stable")]

    def noting(self, *notes: str) -> "Cube":
        """The cube with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def without(self, bad: Flags, why: str) -> "Cube":
        """The cube without the `bad` bands, with a note on those that were still good."""
        bad = bad & self.good
        if not bad.any():
            return self
        words = f"{self.bands.take(self.good).describe(bad[self.good])} {why}"
        if np.array_equal(bad, self.good):
            raise LeafcubeError(
                f"{self.path} has no good band left without the {words}. Check its bad band list, "
                "--bad-bands and --nodata."
            )
        return replace(self, good=self.good & ~bad).noting(f"Left out {words}.")
