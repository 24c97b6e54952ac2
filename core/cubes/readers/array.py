"""A cube that is a numpy array already."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Integers
from ...errors import LeafcubeError
from ..cube import Read
from ..grid import Grid, Window
from ..raw import pick
from ..stored import Labels, Stored, check_size


def read_array(array: ArrayLike, wavelengths_nm: ArrayLike, fwhm_nm: ArrayLike | None) -> Stored:
    """The (rows, columns, bands) of `array`, which is copied only if it must be."""
    values, path = np.asarray(array), Path("the array")
    if values.ndim != 3 or not values.size or values.dtype.kind not in "iuf":
        raise LeafcubeError(
            "A cube must be numbers in the shape (rows, columns, bands), but this array is "
            f"{values.dtype} in the shape {values.shape}."
        )
    if isinstance(array, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(array), np.float32(np.nan), values)
    height, width, count = values.shape
    check_size(path, width, height, count)
    labels = Labels(
        centres=np.ravel(wavelengths_nm).astype(float),
        fwhm=None if fwhm_nm is None else np.ravel(fwhm_nm).astype(float),
        units="nm",
    )
    source = _ArraySource(values.astype(values.dtype.newbyteorder("="), copy=False))
    return Stored(path, "array", Grid(width, height), count, source, labels)


@dataclass(frozen=True, eq=False)
class _ArraySource:
    values: np.ndarray
    chunk: tuple[int, int] = (1, 1)

    def open(self) -> AbstractContextManager[Read]:
        return nullcontext(self._read)

    def _read(self, window: Window, indexes: Integers) -> np.ndarray:
        rows = self.values[window.row : window.row + window.height]
        block = rows[:, window.column : window.column + window.width]
        return pick(block, indexes, 2).transpose(2, 0, 1)
