"""The layout in which features and predictors compute: (columns, samples), a column to a row."""

import numpy as np

from ..arrays import Floats

# BLAS rounds differently for each shape, so every product takes a fixed number of samples at a
# time. In a matrix product of more than 16, OpenBLAS's AVX2 kernel also rounds the outer ones
# differently from the inner ones.
BATCH = 64
_MATRIX_BATCH = 16


def by_column(values: Floats, inputs: int) -> Floats:
    """(samples, inputs) values as float32 (inputs, samples), with each row's samples adjacent.

    Pixels come that way already, and are not copied.
    """
    if values.ndim != 2 or values.shape[1] != inputs:
        raise ValueError(f"expected {inputs} columns, but the values' shape is {values.shape}")
    if values.dtype == np.float32 and values.strides[0] == 4:
        return values.T
    return np.ascontiguousarray(values.T, np.float32)


def product(weights: Floats, columns: Floats, out: Floats | None = None) -> Floats:
    """`weights @ columns`, where no bit of a sample's result depends on the other samples."""
    if weights.ndim == 1:
        return product(weights[None], columns)[0]
    samples = columns.shape[1]
    kind = np.result_type(weights, columns)
    weights, columns = np.ascontiguousarray(weights, kind), columns.astype(kind, copy=False)
    if out is None:
        out = np.empty((len(weights), samples), kind)
    size = BATCH if len(weights) == 1 else _MATRIX_BATCH
    whole = samples - samples % size
    if whole:
        np.matmul(weights, _batches(columns[:, :whole], size), out=_batches(out[:, :whole], size))
    if whole < samples:
        rest = np.zeros((len(columns), size), kind)
        rest[:, : samples - whole] = columns[:, whole:]
        out[:, whole:] = (weights @ rest)[:, : samples - whole]
    return out


def _batches(columns: Floats, size: int) -> Floats:
    return columns.reshape(len(columns), -1, size).transpose(1, 0, 2)


def squared_lengths(columns: Floats) -> Floats:
    """Each sample's sum of squares, which likewise does not depend on the other samples."""
    return product(np.ones(len(columns), columns.dtype), np.square(columns))
