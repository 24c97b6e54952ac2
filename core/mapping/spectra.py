"""A model over spectra that are no cube's pixels, by the very path that pixels take."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..canopy.checks import too_bright
from ..errors import LeafcubeError
from ..models.adapting import Sight, adapt, check_skill
from ..models.binding import check_reach
from ..models.model import Fitted, Model
from ..progress import SILENT, Progress
from ..spectra.cleaning import noise_of
from ..spectra.columns import column_text
from ..spectra.samples import Level, Samples
from ..training.gaps import bridge_gaps
from ..training.prepare import clean_spectra
from .classes import match_names
from .painter import Rules, painters_for
from .status import Status


@dataclass(frozen=True, eq=False)
class Prediction:
    """For each spectrum: its value, the half-width of its 90% interval, and its status.

    Unlike a map's pixels, spectra keep their values when their status is 2 or 3.
    """

    value: Floats
    uncertainty: Floats
    status: Integers
    fitted: Fitted
    notes: tuple[str, ...]


def predict_samples(
    model: Model, samples: Samples, level: Level | None = None, progress: Progress = SILENT
) -> Prediction:
    """The model's values for the samples, which are at `level`, or else at the model's own."""
    spectra = samples.reflectance.astype(float)
    present = np.isfinite(spectra) & (spectra > -1)
    filled = present.any(axis=1)
    # A band is bad where most spectra lack it, or where it holds only fill.
    good = 2 * present[filled].sum(axis=0) > filled.sum()
    good &= (np.where(present, spectra, 0) > 0).any(axis=0)
    if not good.any():
        raise LeafcubeError("The spectra hold no reflectance. Check the file.", "spectra")
    bands = samples.bands if good.all() else samples.bands.take(good)
    spectra = np.where(present, spectra, np.nan)[:, good]
    bridge_gaps(bands, spectra)
    if model.recipe:
        spectra = clean_spectra(bands, spectra, model.recipe)

    sight = Sight(bands, level or samples.level or model.level, noise=noise_of(spectra))
    fitted = adapt(model, sight, progress)
    notes = [*samples.notes, *check_reach(fitted, bands, "The spectra's file")]
    try:
        check_skill(fitted, bands)
    except LeafcubeError as weak:
        notes.append(str(weak))
    columns, (painter,) = painters_for([fitted], bands, Rules(mask=False))
    pixels = np.asfortranarray(spectra[:, columns], np.float32)
    classes = None
    if model.classes:
        classes = match_names(column_text(samples.columns, model.class_column), model.classes)
    value, uncertainty, status = painter.paint(pixels, np.isfinite(pixels.sum(axis=1)), classes)
    if fitted.card.level == "leaf" and model.sources:
        own = model.sources[0].data
        backed = too_bright(bands, spectra) & (status == Status.MAPPED)
        if backed.any() and too_bright(own.bands, own.reflectance).mean() < 0.1:
            status[backed] = Status.UNLIKE_TRAINING
            notes.append(
                f"{backed.sum():,} spectra are far brighter than the training leaves, and have "
                "status 3. Were they measured on a white backing, or in a stack?"
            )
    return Prediction(value, uncertainty, status.astype(int), fitted, tuple(notes))
