"""What a finished map holds. Dialogs and reports show it, so it needs nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

from .status import Status


@dataclass(frozen=True)
class MapSummary:
    """`shares` gives the fraction of pixels under each status's label, in their order.

    `low`, `median` and `high` are the 2nd, 50th and 98th percentiles of the mapped values, and
    `uncertainty` is the median half-width of their 90% intervals (NaN for a map of values alone).
    """

    path: Path
    cube: Path
    trait: str
    units: str
    pixels: int
    shares: dict[str, float]
    low: float
    median: float
    high: float
    uncertainty: float

    def label(self, status: Status) -> str:
        """What a status means in this map."""
        return list(self.shares)[status]
