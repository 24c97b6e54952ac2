"""How a model meets a cube's bands, and the error to expect on them."""

import numpy as np

from ..arrays import Floats, evenly
from ..bands import Bands
from ..models.adapting import already_adapted
from ..models.fit import Fit
from ..models.model import Fitted, Model
from ..models.opening import open_model
from ..progress import Progress
from .requests.mapping import Envelope, MatchRequest, MatchResult
from .scenes import fit_to_map, reflectance_cube, scene_for
from .wording import describe_error

_DRAWN_BANDS = 400


def run(request: MatchRequest, progress: Progress) -> MatchResult:
    model, cube = open_model(request.model), reflectance_cube(request.cube, request)
    scene = scene_for([cube], request)
    used, fitted = np.zeros(len(cube.bands), bool), None
    notes: tuple[str, ...] = ()
    if request.adapt or already_adapted(model, scene.sight):
        fitted, notes = fit_to_map(model, scene, progress)
        for fit in fitted.fits:
            read = scene.sight.bands.weights(fit.bands.take(fit.value_bands)).max(axis=1) > 0.05
            used[scene.indexes[0][read]] = True
    return MatchResult(
        text=describe_error(fitted.card) if fitted else "",
        notes=notes,
        centres_nm=cube.bands.centres_nm,
        fwhm_nm=cube.bands.widths_nm,
        good=cube.good,
        used=used,
        training=_training_envelope(model),
        card=fitted.card if fitted else None,
    )


def fit_envelope(fitted: Fitted) -> Envelope | None:
    """The spectra that a fit learnt from, at the bands that it reads."""
    fit = fitted.fits[0]
    return _envelope(fit.bands, fit.envelope) if isinstance(fit, Fit) else None


def _training_envelope(model: Model) -> Envelope | None:
    if model.starter:
        from ..models.starters import starter_leaves

        data = starter_leaves(model.starter, count=200)
    elif model.sources:
        data = model.sources[0].data
    else:
        return fit_envelope(model.fitted[-1])
    drawn = evenly(len(data.bands), _DRAWN_BANDS)
    spread = np.percentile(data.reflectance[:, drawn], (5, 50, 95), axis=0)
    return _envelope(data.bands.take(drawn), spread)


def _envelope(bands: Bands, spread: Floats) -> Envelope:
    return Envelope(centres_nm=bands.centres_nm, low=spread[0], middle=spread[1], high=spread[2])
