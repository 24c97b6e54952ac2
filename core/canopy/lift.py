"""The lift: a training set of leaves becomes one of pixels, as some sensor would see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..bands import Bands
from ..cubes.vegetation import shows_vegetation, vegetation_test
from ..progress import SILENT, Progress
from ..spectra.cells import listing
from ..threads import in_threads
from ..training.data import TrainingSet
from .conditions import Conditions
from .draws import Draws
from .leaves import leaves_of
from .scenes import Scenes
from .sensor import Sensor

CANOPIES = 12_000
_BATCH = 500
_NOISY_COPIES, _MOST_NOISY = 6, 6_000


@dataclass(frozen=True, eq=False)
class Lifted:
    """Simulated canopies. All that come from one leaf are in that leaf's group."""

    data: TrainingSet
    notes: tuple[str, ...]


def lift(
    data: TrainingSet, bands: Bands, conditions: Conditions, progress: Progress = SILENT
) -> Lifted:
    """Canopies of the leaves in `data`, at `bands`. Raises NotLeavesError for other spectra."""
    progress("Checking the leaves", 0)
    leaves = leaves_of(data, bands)
    scenes, sensor = Scenes(leaves, conditions), Sensor(leaves.constants.bands, bands)
    # Haze looks just like a coating, so a model taught to ignore the one would miss the other.
    coated = bool(leaves.coating.any())
    chosen = _evened(data.target[leaves.rows], CANOPIES)
    pixels = _in_batches(
        chosen,
        lambda which, draw: sensor.outdoors(scenes(which, draw), draw, hazy=not coated),
        progress.part(0.2, 1),
    )

    notes = []
    if left_out := np.setdiff1d(np.arange(len(data)), leaves.rows).tolist():
        names = f": {listing([data.ids[row] for row in left_out])}" if data.ids else ""
        notes.append(f"The lift left out {len(left_out)} spectra that no leaf explains{names}.")
    if coated:
        notes.append(
            "This trait lies on the leaves' surface. Haze and glare look the same, so the map "
            "needs well-corrected reflectance."
        )
    # The mask keeps deep shade and nearly bare ground from the model, so it need not learn them.
    if shows_vegetation(bands) and (green := vegetation_test(bands)(pixels)).mean() > 0.5:
        chosen, pixels = chosen[green], pixels[green]
    rows = leaves.rows[chosen]
    return Lifted(TrainingSet(bands, pixels, data.target[rows], data.groups[rows]), tuple(notes))


def as_imaged(data: TrainingSet, bands: Bands) -> TrainingSet:
    """Copies of the spectra as a camera with these bands would record them.

    Convolved spectra are far smoother than pixels, and a model fitted to them alone takes a
    camera's noise for signal.
    """
    rows = np.tile(np.arange(len(data)), max(1, min(_NOISY_COPIES, _MOST_NOISY // len(data))))
    sensor = Sensor(data.bands, bands)
    pixels = _in_batches(rows, lambda which, draw: sensor.indoors(data.reflectance[which], draw))
    return TrainingSet(bands, pixels, data.target[rows], data.groups[rows])


def _evened(target: Floats, count: int) -> Integers:
    """Rows to simulate, with the rare ends of the trait's range drawn more often.

    A scene need not share the leaves' mean, and a model leans to what it saw most of.
    """
    knots = np.linspace(target.min(), target.max(), 50)
    density = np.exp(-0.5 * ((knots[:, None] - target) / (0.4 * target.std())) ** 2).sum(axis=1)
    shares = np.cumsum(np.interp(target, knots, density) ** -0.4)
    return np.searchsorted(shares / shares[-1], (np.arange(count) + 0.5) / count)


def _in_batches(
    rows: Integers, simulate: Callable[[Integers, Draws], Floats], progress: Progress = SILENT
) -> Floats:
    def batch(start: int) -> Floats:
        which = rows[start : start + _BATCH]
        return simulate(which, Draws(len(which), [start]))

    batches = []
    for pixels in in_threads(batch, range(0, len(rows), _BATCH)):
        batches.append(pixels)
        progress("Simulating canopies", len(batches) * _BATCH / (len(rows) + _BATCH))
    return np.concatenate(batches)
