"""Calibrating a model on plots with readings."""

from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError, blame
from ..fields.plots import Plots, find_plots
from ..mapping.classes import class_attribute, match_names
from ..mapping.painter import Rules, painters_for
from ..models.adapting import LEAST_R2
from ..models.archive import write_archive
from ..models.calibrating import PlotValues, calibrated
from ..models.line import slips
from ..models.model import Fitted
from ..models.opening import open_model
from ..progress import Progress
from ..reports.wording import figure
from ..spectra.cells import listing
from ..spectra.sheets import join_sheet
from ..training.metrics import rmse_of
from ..training.target import target_values, trait_of
from .checks import check_outputs
from .dates import check_plot_dates
from .requests.training import CalibrateRequest, CalibrateResult
from .scenes import fit_to_map, reflectance_cubes, scene_for


def run(request: CalibrateRequest, progress: Progress) -> CalibrateResult:
    model = open_model(request.model)
    cubes = reflectance_cubes(request.cubes, request, "cubes")
    with blame("at"):
        plots = find_plots(cubes, request.at, request.buffer, request.min_ndvi)
        samples = plots.samples(progress.part(0, 0.15))
    with blame("traits"):
        samples = join_sheet(samples, request.traits) if request.traits else samples
    with blame("target"):
        trait, units = trait_of(samples.columns, request.target, request.units)
        readings, notes = target_values(samples.columns, request.target, units)
    check_outputs(request, (Path(request.model), *samples.files))
    with blame("cubes"):
        check_plot_dates(cubes, request, np.array(samples.ids)[np.isfinite(readings)].tolist())

    fitted, _ = fit_to_map(model, scene_for(cubes, request), progress.part(0.15, 0.8))
    means = _plot_means(plots, fitted, request.min_ndvi, progress.part(0.8, 1))
    places = {name: number for number, name in enumerate(plots.ids)}
    values, variances, half_widths = means[:, [places[name] for name in samples.ids]]
    if unmapped := np.array(samples.ids)[np.isfinite(readings) & np.isnan(values)].tolist():
        notes.append(f"Left out plots that are unlike the training data: {listing(unmapped)}.")
    used = np.isfinite(readings) & np.isfinite(values)
    if (far := np.flatnonzero(used)[slips(readings[used], values[used])]).size:
        named = [f"{samples.ids[plot]} ({readings[plot]:.4g})" for plot in far]
        notes.append(_leave_out_slips(named, used.sum()))
        used[far] = False
    found = PlotValues(readings[used], values[used], variances[used], half_widths[used])
    if len(found.readings) > 1 and np.ptp(found.readings) == 0:
        raise LeafcubeError("Every plot has the same reading. Check the column.", "target")
    result = calibrated(fitted, found, plots.bands, trait, units)
    write_archive(request.output, result)

    (after,) = result.fitted
    metrics, line = after.card.metrics, after.calibration
    offset, slope = (line.offset, line.slope) if line else (0.0, 1.0)
    before = rmse_of(found.readings, found.values)
    if metrics.r2 < LEAST_R2:
        notes.append(
            f"The model explains only {max(metrics.r2, 0):.0%} of the differences between these "
            "plots. The map's level is corrected, but its pattern is not confirmed."
        )
    same = units in ("", model.units)
    as_read = "" if same else f" (with {model.units or 'its values'} taken as {units})"
    lines = (
        f"Wrote {request.output}",
        f"  {trait} = {figure(offset)} + {figure(slope)} × the model's value",
        f"  RMSE {figure(before)} before{as_read}, and {figure(metrics.rmse, units)} after "
        f"(leave-one-out on {used.sum()} plots; R² {metrics.r2:.2f})",
    )
    assumed = dict.fromkeys(note for cube in cubes for note in cube.notes)
    return CalibrateResult(
        text="\n".join(lines),
        notes=(*assumed, *samples.notes, *notes),
        output=request.output,
        plots=int(used.sum()),
        offset=offset,
        slope=slope,
        rmse_before=before,
        rmse_after=metrics.rmse,
        r2=metrics.r2,
    )


def _leave_out_slips(named: list[str], readings: int) -> str:
    """A note on a few readings that lie far off the line. Many are an error."""
    if len(named) > readings / 5:
        raise LeafcubeError(
            f"{len(named)} of {readings} readings lie far off the line through the others: "
            f"{listing(named)}. Correct them, or leave their cells empty.",
            "target",
        )
    return f"Left out readings far off the line through the others: {listing(named)}."


def _plot_means(plots: Plots, fitted: Fitted, min_ndvi: float | None, progress: Progress) -> Floats:
    """(3, plots) mean value, its variance and mean half-width, over the pixels that a map has."""
    columns, (painter,) = painters_for([fitted], plots.bands, Rules(min_ndvi=min_ndvi))
    names, classes = fitted.card.classes, None
    if names:
        labels = plots.features.text(class_attribute(plots.features, None, names))
        classes = match_names(labels, names)
    sums = np.zeros((4, len(plots.ids)))
    for piece in plots.pieces(progress):
        count = len(piece.pixels)
        own = None if classes is None else np.full(count, classes[piece.plot])
        painted = painter.paint(piece.pixels[:, columns], np.ones(count, bool), own)
        values, widths = painted[:2, np.isfinite(painted[0])].astype(float)
        sums[:, piece.plot] += values.sum(), values @ values, widths.sum(), len(values)
    mean, square, width = sums[:3] / np.where(sums[3] > 0, sums[3], np.nan)
    return np.array([mean, np.maximum(square - mean**2, 0), width])
