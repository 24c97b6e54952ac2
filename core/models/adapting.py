"""Which fit of a model serves some bands: one that it has, one from the cache, or a new one."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import evenly
from ..bands import Bands
from ..canopy.conditions import Conditions
from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from ..spectra.cleaning import noise_of
from ..spectra.samples import Level
from . import cache
from .binding import same_bands
from .model import Fitted, Model

# Under this R², a map would show more of the model's error than of the trait.
LEAST_R2 = 0.3
# Storing reflectance × 10000 as whole numbers adds a tenth of this.
_LEAST_NOISE = 3e-4


@dataclass(frozen=True, eq=False)
class Sight:
    """What a model is to look at: leaves or canopies, through these ascending, good bands.

    `pixels` says that they are a cube's, and not a table's. `noise` is theirs, in reflectance.
    """

    bands: Bands
    level: Level
    conditions: Conditions = field(default_factory=Conditions)
    pixels: bool = False
    noise: float = 0.0


def needs_lift(model: Model, sight: Sight) -> bool:
    return model.level == "leaf" and sight.level == "canopy"


def needs_texture(model: Model, sight: Sight) -> bool:
    """Whether a model of plot means is to look at single pixels."""
    return sight.pixels and any(source.texture is not None for source in model.sources)


def needs_noise(model: Model, sight: Sight) -> bool:
    """Whether spectra that were resampled to these bands are far smoother than what they see."""
    if model.pinned or not model.sources or sight.noise < _LEAST_NOISE:
        return False
    data = model.sources[0].data
    found = Bands(data.bands.centres_nm).find(sight.bands)
    some = data.reflectance[evenly(len(data), 200)]
    shared = found >= 0
    return bool(shared.mean() > 0.9 and sight.noise > 2 * noise_of(some[:, found[shared]]))


def adapt(model: Model, sight: Sight, progress: Progress = SILENT) -> Fitted:
    """The model for this sight, fitted again unless that has been done."""
    if own := _own_fit(model, sight):
        return own
    key = _key(model, sight)
    fitted = cache.recall(key)
    if fitted is None:
        from .refitting import refit

        fitted = refit(model, _rounded(sight), _setting(model, sight), progress)
        cache.keep(key, fitted)
    return fitted


def already_adapted(model: Model, sight: Sight) -> Fitted | None:
    """The model for this sight, if it takes no fitting."""
    return _own_fit(model, sight) or cache.recall(_key(model, sight))


def _own_fit(model: Model, sight: Sight) -> Fitted | None:
    if not (model.sources or model.starter):
        return _frozen(model, sight)
    for fitted in model.fitted:
        has_bands = all(same_bands(fit.bands, sight.bands).min() >= 0 for fit in fitted.fits)
        if has_bands and fitted.setting == _setting(model, sight):
            return fitted
    return None


def check_skill(fitted: Fitted, bands: Bands) -> None:
    """Refuse to map with a model whose validation explains next to nothing."""
    card = fitted.card
    if card.validation is None or fitted.calibration or card.metrics.r2 >= LEAST_R2:
        return
    where = "on simulated canopies " if card.lifted else ""
    raise LeafcubeError(
        f"The model cannot tell {card.trait} from bands of {bands}: {where}it explains "
        f"{max(card.metrics.r2, 0):.0%} of the variation in held-out samples (R² "
        f"{card.metrics.r2:.2f}, RMSE {card.metrics.rmse:.3g}), and a map needs {LEAST_R2:.0%}. "
        "Either the trait leaves too little mark on these bands (leaf water, for one, needs bands "
        "past 1200 nm), or the training samples are too few, too alike, or hold a typing slip, "
        "which `leafcube info` on the model would name.",
        "model",
    )


def _frozen(model: Model, sight: Sight) -> Fitted:
    """The fit of a model that has no spectra."""
    suited = [each for each in model.fitted if each.card.level == sight.level]
    if not suited and needs_lift(model, sight):
        raise LeafcubeError(
            "This is a model of single leaves, saved without the spectra that it needs to be "
            "lifted to canopy level. Train it with --for CUBE, or map close-range images with "
            "--scene leaf.",
            "model",
        )
    fitted = (suited or model.fitted)[-1]
    sensor = fitted.calibration and fitted.calibration.sensor
    if sensor and np.mean(same_bands(sensor, sight.bands) >= 0) < 0.8:
        raise LeafcubeError(
            f"This model was calibrated on another sensor ({len(sensor)} bands, {sensor}), and "
            "holds only there. Calibrate the original model on this sensor's cubes.",
            "model",
        )
    return fitted


def _rounded(sight: Sight) -> Sight:
    """Headers and tables of one sensor differ in their last digits, which must not count."""
    centres_nm, widths_nm = np.round(sight.bands.centres_nm, 2), np.round(sight.bands.widths_nm, 1)
    return replace(
        sight, bands=Bands(centres_nm.astype(float), np.maximum(widths_nm, 0.1).astype(float))
    )


def _setting(model: Model, sight: Sight) -> str:
    if needs_lift(model, sight):
        return cache.fingerprint(sight.conditions)
    if needs_texture(model, sight):
        return "pixels"
    return "noisy" if needs_noise(model, sight) else ""


def _key(model: Model, sight: Sight) -> str:
    names = (model.trait, model.units, model.level, model.classes, model.starter)
    sensor = (_rounded(sight).bands, _setting(model, sight))
    return cache.fingerprint(names, model.sources, model.recipe, model.pinned, sensor)
