"""A fitted model over pixels: their values, intervals and statuses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..cubes.grid import Window
from ..cubes.vegetation import VegetationTest, shows_vegetation, vegetation_test
from ..learners.predictors.linear import Linear
from ..models.binding import Feed, feed_for
from ..models.fit import Fit
from ..models.model import Fitted
from .engine import blank
from .status import Status


@dataclass(frozen=True)
class Rules:
    """With `mask` off, every pixel with data gets a value. Half-widths are multiplied by
    `widening`, and further where pixels are so small that they show `single_leaves`."""

    mask: bool = True
    value_only: bool = False
    min_ndvi: float | None = None
    widening: float = 1.0
    single_leaves: bool = False

    @property
    def judges(self) -> bool:
        """Whether anything depends on a pixel's status or interval."""
        return self.mask or not self.value_only


@dataclass(frozen=True, eq=False)
class ModelPainter:
    """The engine's painter for a model. Where it has several fits, `classes` picks a pixel's."""

    fitted: Fitted
    rules: Rules
    feeds: tuple[Feed, ...]
    is_vegetation: VegetationTest | None
    classes: Callable[[Window], Integers] | None = None
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def trait(self) -> str:
        return self.fitted.card.trait

    @property
    def units(self) -> str:
        return self.fitted.card.units

    @cached_property
    def linear(self) -> Linear | None:
        fit, feed = self.fitted.fits[0], self.feeds[0]
        plain = not (self.rules.judges or self.classes or self.fitted.calibration or feed.mix)
        in_order = np.array_equal(feed.columns, np.arange(len(feed.columns)))
        return fit.as_linear() if plain and in_order and isinstance(fit, Fit) else None

    def __call__(self, window: Window, pixels: Floats, wanted: Flags) -> Floats:
        return self.paint(pixels, wanted, self.classes(window) if self.classes else None)

    def paint(self, pixels: Floats, wanted: Flags, classes: Integers | None = None) -> Floats:
        """Value, uncertainty and status, as (3, pixels)."""
        painted = blank(len(pixels))
        status = painted[2]
        status[wanted] = Status.MAPPED
        if self.is_vegetation and (self.rules.min_ndvi is not None or not self.fitted.any_cover):
            green = self.is_vegetation(pixels)
            status[wanted & ~green] = Status.NOT_VEGETATION
            wanted = wanted & green if self.rules.mask else wanted
        if classes is not None:
            status[(classes < 0) & (status == Status.MAPPED)] = Status.UNLIKE_TRAINING
        for number in range(len(self.feeds)):
            chosen = wanted if classes is None else wanted & (classes == number)
            if chosen.any():
                self._fill(painted, number, pixels, chosen)

        if self.fitted.calibration:
            painted[:2] = self.fitted.calibration(painted[0], painted[1])
        if self.rules.mask:
            painted[:2, status != Status.MAPPED] = np.nan
        return painted

    def _fill(self, painted: Floats, number: int, pixels: Floats, chosen: Flags) -> None:
        fit, spectra = self.fitted.fits[number], self.feeds[number](pixels)
        places: slice | Integers = slice(None)
        if not chosen.all():
            places = np.flatnonzero(chosen)
            spectra = spectra.T.take(places, axis=1).T
        if not self.rules.judges:
            painted[0, places] = fit.values(spectra)
            return
        values, half_widths, unlike = fit.estimate(spectra)
        widening = self.rules.widening
        widening *= fit.single_leaf_widening if self.rules.single_leaves else 1
        if self.fitted.calibration:
            widening = 1  # Its error was measured on such pixels.
        painted[0, places], painted[1, places] = values, half_widths * widening
        status = painted[2, places]
        status[unlike & (status == Status.MAPPED)] = Status.UNLIKE_TRAINING
        painted[2, places] = status


def painters_for(
    models: list[Fitted], bands: Bands, rules: Rules
) -> tuple[Integers, list[ModelPainter]]:
    """Which of `bands` the models need, and their painters for pixels at just those."""

    def feeds_of(fitted: Fitted) -> list[Feed]:
        parts = (slice(None) if rules.judges else fit.value_bands for fit in fitted.fits)
        return [
            feed_for(fit.bands.take(part), bands)
            for fit, part in zip(fitted.fits, parts, strict=True)
        ]

    feeds = [feeds_of(fitted) for fitted in models]
    needed = [feed.columns for each in feeds for feed in each]
    tested = rules.judges and shows_vegetation(bands)
    if tested:
        needed.append(vegetation_test(bands, rules.min_ndvi).needed)
    columns = np.unique(np.concatenate(needed))
    test = vegetation_test(bands.take(columns), rules.min_ndvi) if tested else None
    return columns, [
        ModelPainter(fitted, rules, tuple(feed.among(columns) for feed in own), test)
        for fitted, own in zip(models, feeds, strict=True)
    ]
