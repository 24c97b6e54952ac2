"""Published models in the JSON form of HyTools, as EnSpec and SISTER write it."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from ..bands import Bands
from ..errors import LeafcubeError
from ..spectra.text import read_text
from ..training.evidence import Metrics
from .card import ModelCard
from .ensemble import Ensemble, reduced
from .model import Fitted, Model

_MAX_BYTES = 200_000_000


def read_hytools(path: Path) -> Model:
    """The model in a HyTools file. It has no spectra, so cubes are resampled to it."""
    try:
        return _model(json.loads(read_text(path, _MAX_BYTES)), path.stem)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise LeafcubeError(
            f"{path} is not a HyTools PLSR model: {fault}. Give a .leafcube file, or JSON with "
            "wavelengths and a model's coefficients, intercepts and transform."
        ) from error


def _model(content: dict[str, Any], name: str) -> Model:
    if str(content.get("type", "plsr")).lower() != "plsr":
        raise ValueError(f"its type is {content['type']}")
    members, reported = content["model"], content.get("model_diagnostics") or {}
    centres = np.array(content["wavelengths"], float)
    to_nm = 1000 if centres.max() < 30 else 1
    widths = np.array(content["fwhm"], float) * to_nm if content.get("fwhm") else None
    rmse, r2 = (float(reported.get(key, math.nan)) for key in ("rmse", "r_squared"))
    believed = (float(reported["min"]), float(reported["max"])) if "max" in reported else None
    terms = reduced(
        np.array(members["coefficients"], float, ndmin=2),
        np.array(members["intercepts"], float, ndmin=1),
    )
    transforms = tuple(members.get("transform") or ())
    if unknown := set(transforms) - {"vector", "mean", "absorb"}:
        raise ValueError(f"Leafcube does not know the transform {min(unknown)}")
    bands = Bands(centres * to_nm, widths)
    ensemble = Ensemble(bands, transforms, terms, 0 if math.isnan(rmse) else rmse, believed)

    notes = ("The file gives no error, so the interval shows only how its members differ.",)
    card = ModelCard(
        trait=str(content.get("full_name") or content.get("name") or name),
        units=str(content.get("short_units") or content.get("units") or ""),
        level="canopy",
        recipe="published",
        method=f"PLSR ensemble of {len(np.atleast_1d(members['intercepts']))}",
        band_count=len(bands),
        range_nm=(float(bands.centres_nm.min()), float(bands.centres_nm.max())),
        metrics=Metrics(rmse, math.nan, math.nan, r2, math.nan, 0),
        notes=notes if math.isnan(rmse) else (),
    )
    return Model(card.trait, card.units, "canopy", (Fitted((ensemble,), card),))
