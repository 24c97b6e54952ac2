"""A map's summary, gathered block by block in bounded memory."""

import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..arrays import Floats
from .status import Status, status_labels
from .summary import MapSummary

_KEPT_PIXELS = 100_000


class Tally:
    """Counts every pixel's status, and keeps an even sample of the values for percentiles."""

    def __init__(self, pixels: int) -> None:
        self._step = max(1, pixels // _KEPT_PIXELS) | 1
        self._counts = np.zeros(len(Status), np.int64)
        self._kept: list[Floats] = [np.empty((2, 0), np.float32)]
        self._lock = threading.Lock()

    def add(self, bands: Floats) -> None:
        """Count a block of value, uncertainty and status."""
        bands = bands.reshape(3, -1)
        counts = [np.count_nonzero(bands[2] == status) for status in Status]
        kept = bands[:2, np.flatnonzero(np.isfinite(bands[0]))[:: self._step]]
        with self._lock:
            self._counts += counts
            self._kept.append(kept)

    def summary(
        self, path: Path, cube: Path, trait: str, units: str, tags: Mapping[str, str] | None = None
    ) -> MapSummary:
        values, widths = np.sort(np.concatenate(self._kept, axis=1), axis=1)
        low, median, high, uncertainty = (
            float(each[round(share * (len(each) - 1))]) if len(each) else np.nan
            for each, share in ((values, 0.02), (values, 0.5), (values, 0.98), (widths, 0.5))
        )
        pixels = int(self._counts.sum())
        labels = status_labels(tags or {})
        shares = {labels[status]: float(self._counts[status] / pixels) for status in Status}
        return MapSummary(path, cube, trait, units, pixels, shares, low, median, high, uncertainty)
