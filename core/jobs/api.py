"""The Python API: the jobs' own steps, on arrays and on values in memory. `leafcube` exports it."""

import typing
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..cubes import opening as cubes
from ..cubes.cube import Cube
from ..cubes.grid import Grid
from ..cubes.overrides import Overrides
from ..cubes.reflectance import as_reflectance
from ..errors import LeafcubeError
from ..mapping.engine import Pass, paint_arrays
from ..mapping.spectra import Prediction, predict_samples
from ..mapping.summary import MapSummary
from ..mapping.tally import Tally
from ..mapping.verdict import check_map, doubts_of
from ..models.archive import write_archive
from ..models.card import ModelCard
from ..models.model import Model
from ..models.opening import open_model
from ..outputs import check_output
from ..spectra.from_arrays import as_numbers, samples_from_arrays
from ..spectra.samples import Level, Samples
from . import catalogue
from .arguments import check_kind, check_names, request_from
from .gather import gather_samples
from .map_tasks import tasks_for
from .requests.mapping import MapRequest
from .requests.spectra import SpectraRequest
from .requests.training import PredictRequest, TrainRequest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AnyPath = str | PathLike[str]

_TRAINING = ("recipe", "learner", "features", "set", "seed")
_ADAPTING = ("scene", "leaf_area", "leaf_angle", "soil", "sun_zenith", "min_ndvi")


@dataclass(frozen=True, eq=False)
class Map:
    """A map's three bands as (rows, columns), with the model's card at the cube's bands."""

    value: Floats
    uncertainty: Floats
    status: Integers
    grid: Grid
    summary: MapSummary
    card: ModelCard
    notes: tuple[str, ...]


def run(command: str, **options: Any) -> Any:
    """Do what `leafcube COMMAND` does, on files, and give its result.

    Options have the command line's names, with `_` for `-`, and `for_cube` for `--for`.
    """
    jobs = {job.name: job for job in catalogue.JOBS if job.help}
    if command.replace("_", "-") not in jobs:
        raise LeafcubeError(f"There is no command {command!r}. Choose from {', '.join(jobs)}.")
    return catalogue.run(request_from(jobs[command.replace("_", "-")].request, options))


def read_spectra(*paths: AnyPath, **options: Any) -> Samples:
    """Spectra from files and folders, or from cubes. Options are those of `leafcube spectra`."""
    request = request_from(SpectraRequest, {"spectra": paths, **options})
    return gather_samples(request.spectra, request)


def make_spectra(
    reflectance: ArrayLike,
    wavelengths_nm: ArrayLike,
    columns: Mapping[str, ArrayLike] | None = None,
    fwhm_nm: ArrayLike | None = None,
) -> Samples:
    """Spectra from (samples, bands) reflectance from 0 to 1.

    `columns` is a dictionary or a DataFrame, with a value a sample under each name.
    """
    named = {} if columns is None else columns
    return samples_from_arrays(reflectance, wavelengths_nm, named, fwhm_nm)


def open_cube(
    cube: AnyPath | np.ndarray,
    wavelengths_nm: ArrayLike | None = None,
    fwhm_nm: ArrayLike | None = None,
    **overrides: Any,
) -> Cube:
    """A cube from a file, or from a (rows, columns, bands) array and its wavelengths.

    `overrides` are `wavelengths`, `scale`, `nodata` and `bad_bands`, as on the command line.
    """
    check_names(overrides, ("wavelengths", "scale", "nodata", "bad_bands"))
    is_file = isinstance(cube, str | PathLike)
    if is_file == (wavelengths_nm is not None):
        raise LeafcubeError("Give wavelengths_nm with an array, and not with a file.")
    if wavelengths_nm is None:
        return cubes.open_cube(Path(typing.cast(str, cube)), Overrides(**overrides))
    centres_nm = as_numbers(wavelengths_nm, "wavelengths_nm")
    shape = np.shape(typing.cast(np.ndarray, cube))
    if len(shape) == 3 and shape[2] != centres_nm.size:
        axis = shape.index(centres_nm.size) if centres_nm.size in shape else None
        advice = "Give one a band." if axis is None else f"Give np.moveaxis(array, {axis}, -1)."
        raise LeafcubeError(
            f"A cube must be (rows, columns, bands), but the array's shape is {shape} and there "
            f"are {centres_nm.size} wavelengths. {advice}"
        )
    array = typing.cast(np.ndarray, cube)
    return cubes.cube_from_array(array, centres_nm, fwhm_nm, Overrides(**overrides))


def train(samples: Samples, target: str, **options: Any) -> Model:
    """A model of a column or a formula. `model.card` has its held-out error.

    Options are `units`, `name`, `level`, `group`, `per`, `recipe`, `learner`, `features`, `set` and
    `seed`, as for `leafcube train`.
    """
    from ..models.fitting import fit_model
    from .train import goal_of

    check_names(options, ("units", "name", "level", "group", "per", *_TRAINING))
    check_kind("samples", samples, Samples)
    check_kind("target", target, str)
    request = request_from(TrainRequest, {"spectra": (), "output": "", "target": target, **options})
    return fit_model(samples, goal_of(request))[0]


def save_model(model: Model, path: AnyPath, overwrite: bool = False) -> None:
    """Write a `.leafcube` file."""
    check_kind("model", model, Model)
    check_kind("path", path, str, PathLike)
    check_output(Path(path), (), overwrite)
    write_archive(Path(path), model)


def predict(model: Model | AnyPath, samples: Samples, level: Level | None = None) -> Prediction:
    """Each spectrum's `value`, `uncertainty` and `status`."""
    check_kind("samples", samples, Samples)
    request = request_from(
        PredictRequest, {"model": "", "spectra": (), "output": "", "level": level}
    )
    return predict_samples(_model(model), samples, request.level)


def map_cube(
    model: Model | AnyPath, cube: Cube | AnyPath, mask: bool = True, **options: Any
) -> Map:
    """A map in memory. For a GeoTIFF, streamed in bounded memory, use `run("map", ...)`.

    `mask` is a flag: False maps everything, as `--no-mask` does. It refuses what `map` refuses.
    Options are `scene`, `leaf_area`, `leaf_angle`, `soil`, `sun_zenith`, `min_ndvi`, `classes` and
    `class_field`.
    """
    check_names(options, (*_ADAPTING, "classes", "class_field"))
    check_kind("cube", cube, Cube, str, PathLike)
    check_kind("mask", mask, bool, np.bool_)
    unused = {"model": "", "cubes": (), "output": ""}
    request = request_from(MapRequest, {**unused, "no_mask": not mask, **options})
    cube = as_reflectance(cube if isinstance(cube, Cube) else open_cube(cube))
    (task,), notes = tasks_for([cube], [_model(model)], request)
    indexes, (painter,) = task.painters(cube)
    (bands,) = paint_arrays(Pass(cube, indexes, {cube.path: painter}))
    tally = Tally(bands[0].size)
    tally.add(bands)
    summary = tally.summary(cube.path, cube.path, painter.trait, painter.units)
    card = painter.fitted.card
    check_map(summary, card, task.rules.mask)
    said = (*cube.notes, *notes, *doubts_of(summary, card))
    return Map(bands[0], bands[1], bands[2].astype(np.uint8), cube.grid, summary, card, said)


def plot(what: Map | Model, figure: "Figure | None" = None) -> "Figure":
    """Draw a map, or a model's held-out predictions, on a new pyplot figure or on `figure`."""
    from ..reports.map_figures import draw_map, thumbnail_of
    from ..reports.map_report import colour_limits
    from ..reports.validation_figures import validation_figures

    check_kind("what", what, Map, Model)
    if isinstance(what, Model) and not (what.fitted and what.card.validation):
        raise LeafcubeError("This model has no held-out predictions of its own to draw.")
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(layout="constrained")
    if isinstance(what, Model):
        validation_figures(what.card)[0].draw(figure)
    else:
        limits = colour_limits(what.summary, [what.summary])
        drawn = thumbnail_of(what.summary, what.value, what.status.astype(float), what.grid, limits)
        draw_map(drawn, figure.add_subplot())
    return figure


def _model(model: Model | AnyPath) -> Model:
    check_kind("model", model, Model, str, PathLike)
    return model if isinstance(model, Model) else open_model(Path(model))
