"""Gathering spectra into one table."""

from dataclasses import replace

import numpy as np

from ..arrays import evenly
from ..progress import Progress
from ..spectra.cells import listing
from ..spectra.columns import numeric_columns
from ..spectra.samples import Samples
from ..spectra.writing import write_spectra
from .checks import check_outputs
from .gather import gather_samples
from .requests.info import SpectraInfo
from .requests.spectra import SpectraRequest

_DRAWN_BANDS = 300


def run(request: SpectraRequest, progress: Progress) -> SpectraInfo:
    output = request.output
    check_outputs(request, (*request.spectra, request.traits, request.at))
    samples = gather_samples(request.spectra, request, progress.part(0, 0.9))
    info = describe_samples(samples)
    if output is None:
        return info
    # Only now is it known which files of a folder were read.
    check_outputs(request, samples.files)
    progress("Writing the table", 0.9)
    write_spectra(output, samples)
    return replace(info, output=output, text=f"Wrote {output}\n{info.text}")


def describe_samples(samples: Samples) -> SpectraInfo:
    """What the samples are, with a copy at fewer bands for drawing."""
    centres_nm = samples.bands.centres_nm
    drawn = evenly(len(centres_nm), _DRAWN_BANDS)
    kind = f"{samples.level} " if samples.level else ""
    lines = [
        f"{len(samples):,} {kind}spectr{'um' if len(samples) == 1 else 'a'} "
        f"at {len(centres_nm):,} bands, {samples.bands}"
    ]
    if samples.columns:
        lines.append(f"Columns: {listing(list(samples.columns), 30)}")
    return SpectraInfo(
        text="\n".join(lines),
        notes=samples.notes,
        samples=len(samples),
        bands=len(centres_nm),
        range_nm=(float(centres_nm[0]), float(centres_nm[-1])),
        level=samples.level,
        columns=tuple(samples.columns),
        numeric_columns=numeric_columns(samples.columns),
        table=replace(
            samples,
            bands=samples.bands.take(drawn),
            reflectance=np.round(samples.reflectance[:, drawn].astype(float), 5),
        ),
    )
