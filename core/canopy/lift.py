"""The lift: a training set of leaves becomes one of pixels, as some sensor would see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..bands import Bands
from ..cubes.vegetation import unmasked
from ..progress import SILENT, Progress
from ..spectra.cells import listing
from ..threads import in_threads
from ..training.data import TrainingSet
from .conditions import Conditions
from .draws import Draws
from .kinds import Kind
from .leaves import leaves_of
from .scenes import Scenes
from .sensor import Sensor

CANOPIES = 12_000
_BATCH = 500
_NOISY_COPIES, _MOST_NOISY = 6, 6_000


@dataclass(frozen=True)
class _Mix:
    """The kinds of pixel, in turn; the share that get none of a real scene's faults; and the
    share that is `besides` of each further kind."""

    kinds: tuple[Kind, ...]
    plain_share: float
    besides: dict[Kind, float]

    def drawn(self, count: int) -> Integers:
        kinds, generator = np.resize(self.kinds, count), np.random.default_rng(0)
        for kind, share in self.besides.items():
            kinds[generator.random(count) < share] |= kind
        return kinds


_USUAL = _Mix(
    (Kind.LAYER, Kind.LAYER, Kind.LAYER, Kind.CROWN) * 2 + (Kind.SINGLE_LEAF,),
    0.55,
    {Kind.SPARSE: 0.2, Kind.IN_ROWS: 0.2, Kind.IN_FLOWER: 0.2},
)
# Haze, glare and dark crowns look just like more or less of a coating, so a model that was taught
# to ignore them would miss the coating too. Bare ground does as well, but dusty places have much.
_COATED = _Mix(
    (Kind.LAYER,) * 8 + (Kind.SINGLE_LEAF,),
    0.8,
    {Kind.SPARSE: 0.2, Kind.IN_ROWS: 0.45, Kind.IN_FLOWER: 0.12},
)


@dataclass(frozen=True, eq=False)
class Lifted:
    """Simulated canopies and each one's `Kind`. All from one leaf are in that leaf's group.

    `coated` says that the trait lies on the leaves, as dust does. Where leaves were made beyond the
    sampled ones, `anchor` is the range of values that rests on the sampled ones alone.
    """

    data: TrainingSet
    kinds: Integers
    coated: bool
    anchor: tuple[float, float] | None
    notes: tuple[str, ...]


def lift(
    data: TrainingSet, bands: Bands, conditions: Conditions, progress: Progress = SILENT
) -> Lifted:
    """Canopies of the leaves in `data`, at `bands`. Raises NotLeavesError for other spectra."""
    progress("Checking the leaves", 0)
    leaves = leaves_of(data, bands)
    scenes, sensor = Scenes(leaves, conditions), Sensor(leaves.constants.bands, bands)
    coated = leaves.trait_coats
    chosen = _evened(leaves.target, CANOPIES)
    mix = _COATED if coated else _USUAL
    kinds = mix.drawn(CANOPIES)

    def simulate(part: slice, draw: Draws) -> Floats:
        return sensor.outdoors(scenes(chosen[part], kinds[part], draw), draw, hazy=not coated)

    pixels = _in_batches(CANOPIES, simulate, mix.plain_share, progress.part(0.2, 1))

    notes, anchor = [], None
    if left_out := np.setdiff1d(np.arange(len(data)), leaves.rows).tolist():
        names = f": {listing([data.ids[row] for row in left_out])}" if data.ids else ""
        notes.append(f"The lift left out {len(left_out)} spectra that no leaf explains{names}.")
    if len(leaves.rows) > leaves.sampled:
        sampled, new = np.split(leaves.target, [leaves.sampled])
        anchor = _anchor(sampled, new)
        notes.append(
            f"The leaves run from {sampled.min():.3g} to {sampled.max():.3g}. Values beyond that, "
            "and part of the stated error, come from simulating them with "
            + ("a heavier coating." if coated else "less or more chlorophyll.")
        )
    if coated:
        notes.append(
            "This trait lies on the leaves' surface. Haze and glare look the same, so the map "
            "needs well-corrected reflectance."
        )
    kept = unmasked(bands, pixels)
    shown = chosen[kept]
    groups = data.groups[leaves.rows[shown]]
    canopies = TrainingSet(bands, pixels[kept], leaves.target[shown], groups)
    return Lifted(canopies, kinds[kept], coated, anchor, tuple(notes))


def as_imaged(data: TrainingSet, bands: Bands) -> TrainingSet:
    """Copies of the spectra as a camera with these bands would record them.

    Convolved spectra are far smoother than pixels, and a model fitted to them alone takes a
    camera's noise for signal.
    """
    rows = np.tile(np.arange(len(data)), max(1, min(_NOISY_COPIES, _MOST_NOISY // len(data))))
    sensor = Sensor(data.bands, bands)
    pixels = _in_batches(
        len(rows),
        lambda part, draw: sensor.indoors(data.reflectance[rows[part]], draw),
        _USUAL.plain_share,
    )
    return TrainingSet(bands, pixels, data.target[rows], data.groups[rows])


def _anchor(sampled: Floats, new: Floats) -> tuple[float, float]:
    """Up to the quartile on each side that has new leaves, since values lean to the middle."""
    lower, middle, upper = np.quantile(sampled, (0.25, 0.5, 0.75))
    return (
        float(lower if new.min() < middle else sampled.min()),
        float(upper if new.max() > middle else sampled.max()),
    )


def _evened(target: Floats, count: int) -> Integers:
    """Rows to simulate, with the rare ends of the trait's range drawn more often.

    A scene need not share the leaves' mean, and a model leans to what it saw most of.
    """
    knots = np.linspace(target.min(), target.max(), 50)
    density = np.exp(-0.5 * ((knots[:, None] - target) / (0.4 * target.std())) ** 2).sum(axis=1)
    shares = np.cumsum(np.interp(target, knots, density) ** -0.3)
    return np.searchsorted(shares / shares[-1], (np.arange(count) + 0.5) / count)


def _in_batches(
    count: int,
    simulate: Callable[[slice, Draws], Floats],
    plain_share: float,
    progress: Progress = SILENT,
) -> Floats:
    def batch(start: int) -> Floats:
        return simulate(
            slice(start, start + _BATCH), Draws(min(_BATCH, count - start), [start], plain_share)
        )

    batches = []
    for pixels in in_threads(batch, range(0, count, _BATCH)):
        batches.append(pixels)
        progress("Simulating canopies", len(batches) * _BATCH / (count + _BATCH))
    return np.concatenate(batches)
