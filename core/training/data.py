"""The numbers that a model is trained on."""

from dataclasses import dataclass

from ..arrays import Floats, Integers
from ..bands import Bands

MIN_SAMPLES = 10
MIN_GROUPS = 3


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Finite (samples, bands) reflectance at ascending bands, and a target for each sample.

    Samples that share a number in `groups` are never split between training and validation.
    `ids` is empty for simulated samples. `leaves` numbers the leaf that each spectrum is of, where
    that is known.
    """

    bands: Bands
    reflectance: Floats
    target: Floats
    groups: Integers
    ids: tuple[str, ...] = ()
    leaves: Integers | None = None

    def __post_init__(self) -> None:
        count = len(self.target)
        if self.reflectance.shape != (count, len(self.bands)) or self.groups.shape != (count,):
            raise ValueError(
                f"spectra of shape {self.reflectance.shape} do not go with {count} targets, "
                f"{len(self.groups)} group numbers and {len(self.bands)} bands"
            )
        if self.leaves is not None and self.leaves.shape != (count,):
            raise ValueError(f"{len(self.leaves)} leaf numbers do not go with {count} targets")

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Integers) -> "TrainingSet":
        """Some of the samples, by their numbers."""
        ids = tuple(self.ids[row] for row in rows) if self.ids else ()
        leaves = None if self.leaves is None else self.leaves[rows]
        return TrainingSet(
            self.bands, self.reflectance[rows], self.target[rows], self.groups[rows], ids, leaves
        )
