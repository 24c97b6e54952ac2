"""A model's values for a table of spectra."""

from pathlib import Path

import numpy as np

from ..errors import blame
from ..mapping.spectra import predict_samples
from ..mapping.status import BAND_NAMES, LABELS
from ..models.opening import open_model
from ..progress import Progress
from ..spectra.reading import read_spectra
from ..spectra.writing import write_table
from .checks import check_outputs
from .requests.training import PredictRequest, PredictResult
from .wording import describe_error, describe_shares


def run(request: PredictRequest, progress: Progress) -> PredictResult:
    model = open_model(request.model)
    with blame("spectra"):
        samples = read_spectra(request.spectra)
    check_outputs(request, (Path(request.model), *samples.files))
    found = predict_samples(model, samples, request.level, progress)
    values, widths = (
        [float(f"{each:.7g}") for each in band] for band in (found.value, found.uncertainty)
    )
    rows = zip(samples.ids, values, widths, found.status.tolist(), strict=True)
    write_table(request.output, ("id", *BAND_NAMES), rows)
    shares = {label: float(np.mean(found.status == status)) for status, label in LABELS.items()}
    worded = {label.replace("mapped", "with a value"): share for label, share in shares.items()}
    lines = (
        f"Wrote {request.output}",
        f"  {len(samples):,} spectra: {describe_shares(worded)}",
        f"Model of {model.trait}: {describe_error(found.fitted.card)}",
    )
    return PredictResult(
        text="\n".join(lines),
        notes=found.notes,
        output=request.output,
        samples=len(samples),
        shares=shares,
    )
