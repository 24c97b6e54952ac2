"""A model: what it has been fitted to so far, and the spectra to fit it again."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from ..canopy.texture import NUMBERS
from ..errors import LeafcubeError
from ..features.checks import check_numbers, require
from ..spectra.samples import Level
from ..training.data import TrainingSet
from ..training.recipe import Recipe
from .card import ModelCard
from .ensemble import Ensemble
from .fit import Fit
from .starters import STARTERS


@dataclass(frozen=True)
class Calibration:
    """Reading = offset + slope × value, on `sensor`, and no less than `floor`.

    Half-widths are multiplied by `widening`. The slope's own 90% half-width is `doubt` times it,
    which tells on readings far from the plots' mean, `middle`.
    """

    offset: float
    slope: float
    widening: float
    sensor: Bands
    floor: float | None = None
    middle: float = 0.0
    doubt: float = 0.0

    def __post_init__(self) -> None:
        numbers = (self.offset, self.slope, self.widening, self.floor or 0, self.middle, self.doubt)
        require(all(map(math.isfinite, numbers)), "a calibration must be finite")

    def __call__(self, values: Floats, half_widths: Floats) -> tuple[Floats, Floats]:
        readings = self.offset + self.slope * values
        half_widths = np.hypot(self.widening * half_widths, self.doubt * (readings - self.middle))
        return readings if self.floor is None else np.maximum(readings, self.floor), half_widths


@dataclass(frozen=True, eq=False)
class Fitted:
    """The model at one sensor's bands: a fit for each of `card.classes`, or a single one.

    `setting` stands for the canopies that it was lifted to, or for the pixels that were simulated.
    `any_cover` marks a model that learnt from bare ground too, and so is not held to vegetation.
    """

    fits: tuple[Fit | Ensemble, ...]
    card: ModelCard
    setting: str = ""
    any_cover: bool = False
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        require(len(self.fits) == max(1, len(self.card.classes)), "each class needs one fit")


@dataclass(frozen=True, eq=False)
class Source:
    """One class's training spectra, and the recipe that won on them.

    Means of plots come with the `texture` of their pixels, as `canopy.texture` has it.
    """

    data: TrainingSet
    winner: Recipe
    texture: Floats | None = None

    def __post_init__(self) -> None:
        if self.texture is not None:
            check_numbers("a texture", self.texture, None, NUMBERS)


@dataclass(frozen=True, eq=False)
class Model:
    """`level` is that of the training spectra. Users are shown the last of `fitted`.

    Without `sources` (imported, stripped or calibrated) it cannot be fitted again. A `starter` has
    neither until it meets a cube. `pinned` marks a learner or features that the user chose, which
    then serve at canopy level too. `class_column` is the column with one fit for each value.
    """

    trait: str
    units: str
    level: Level
    fitted: tuple[Fitted, ...]
    sources: tuple[Source, ...] = ()
    recipe: Recipe | None = None
    pinned: bool = False
    class_column: str = ""
    starter: str = ""

    def __post_init__(self) -> None:
        require(bool(self.fitted) != bool(self.starter), "a model needs a fit")
        require(self.starter in ("", *STARTERS), "there is no such starter")
        counts = {len(each.fits) for each in self.fitted} | {len(self.sources)} - {0}
        require(len(counts) <= 1, "a model's parts differ in their classes")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.fitted[0].card.classes if self.fitted else ()

    @property
    def card(self) -> ModelCard:
        """What the model is, and its held-out error."""
        if not self.fitted:
            raise LeafcubeError("A starter model has no error until it is adapted to a cube.")
        return self.fitted[-1].card
