"""The Python API: the jobs' own steps, on arrays and on values in memory. `leafcube` exports it."""

import typing
from collections.abc import Mapping, Sequence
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
from ..mapping.painter import Rules
from ..mapping.spectra import Prediction, predict_samples
from ..mapping.summary import MapSummary
from ..mapping.tally import Tally
from ..mapping.task import Overlays, Task
from ..mapping.verdict import doubts_of
from ..models.archive import write_archive
from ..models.card import ModelCard
from ..models.model import Model
from ..models.opening import open_model
from ..outputs import check_output
from ..spectra.from_arrays import as_numbers, samples_from_arrays
from ..spectra.samples import Level, Samples
from . import catalogue
from .gather import gather_samples
from .requests.inputs import inputs_of
from .requests.mapping import MapRequest
from .requests.spectra import SpectraRequest
from .requests.training import PredictRequest, TrainRequest
from .scenes import fit_to_map, scene_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AnyPath = str | PathLike[str]

_GIVE = {
    "samples": "Give what read_spectra(path) or make_spectra(reflectance, wavelengths_nm) returns.",
    "target": (
        "Give a column's name or a formula. Values go in a column, as in "
        'train(make_spectra(reflectance, wavelengths_nm, {"chl": values}), "chl").'
    ),
    "cube": (
        "Give a path, or open_cube(array, wavelengths_nm) for an array of (rows, columns, bands)."
    ),
    "mask": (
        "Give True to map vegetation alone, or False to map other pixels too. To leave out "
        'polygons, use run("map", ..., mask=path), or area=path to keep them. To leave out pixels '
        "of an array, set them to NaN."
    ),
    "model": "Give what train or open_model returns.",
    "path": "Give the name of the file to write.",
    "what": "Give a model, or what map_cube returns.",
}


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
    return catalogue.run(_request(jobs[command.replace("_", "-")].request, options))


def read_spectra(*paths: AnyPath, **options: Any) -> Samples:
    """Spectra from files and folders, or from cubes. Options are those of `leafcube spectra`."""
    request = _request(SpectraRequest, {"spectra": paths, **options})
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
    _check_names(overrides, ("wavelengths", "scale", "nodata", "bad_bands"))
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

    known = (
        "units",
        "name",
        "level",
        "group",
        "per",
        "recipe",
        "learner",
        "features",
        "set",
        "seed",
    )
    _check_names(options, known)
    _check_kind("samples", samples, Samples)
    _check_kind("target", target, str)
    request = _request(TrainRequest, {"spectra": (), "output": "", "target": target, **options})
    return fit_model(samples, goal_of(request))[0]


def save_model(model: Model, path: AnyPath, overwrite: bool = False) -> None:
    """Write a `.leafcube` file."""
    _check_kind("model", model, Model)
    _check_kind("path", path, str, PathLike)
    check_output(Path(path), (), overwrite)
    write_archive(Path(path), model)


def predict(model: Model | AnyPath, samples: Samples, level: Level | None = None) -> Prediction:
    """Each spectrum's `value`, `uncertainty` and `status`."""
    _check_kind("samples", samples, Samples)
    request = _request(PredictRequest, {"model": "", "spectra": (), "output": "", "level": level})
    return predict_samples(_model(model), samples, request.level)


def map_cube(
    model: Model | AnyPath, cube: Cube | AnyPath, mask: bool = True, **options: Any
) -> Map:
    """A map in memory. For a GeoTIFF, streamed in bounded memory, use `run("map", ...)`.

    `mask` is a flag: False maps everything, as `--no-mask` does.
    Options are `scene`, `leaf_area`, `leaf_angle`, `soil`, `sun_zenith`, `min_ndvi`, `classes` and
    `class_field`.
    """
    adapting = ("scene", "leaf_area", "leaf_angle", "soil", "sun_zenith", "min_ndvi")
    _check_names(options, (*adapting, "classes", "class_field"))
    _check_kind("cube", cube, Cube, str, PathLike)
    _check_kind("mask", mask, bool, np.bool_)
    request = _request(MapRequest, {"model": "", "cubes": (), "output": "", **options})
    overlays = Overlays(classes=request.classes, class_field=request.class_field)
    cube = as_reflectance(cube if isinstance(cube, Cube) else open_cube(cube))
    scene = scene_for([cube], request)
    fitted, notes = fit_to_map(_model(model), scene)
    rules = Rules(bool(mask), min_ndvi=request.min_ndvi)
    indexes, (painter,) = Task(
        scene.sight.bands, scene.indexes[0], (fitted,), ("",), rules, overlays
    ).painters(cube)
    (bands,) = paint_arrays(Pass(cube, indexes, {cube.path: painter}))
    tally = Tally(bands[0].size)
    tally.add(bands)
    summary = tally.summary(cube.path, cube.path, painter.trait, painter.units)
    status = bands[2].astype(np.uint8)
    notes = (*cube.notes, *notes, *doubts_of(summary, fitted.card))
    return Map(bands[0], bands[1], status, cube.grid, summary, fitted.card, notes)


def plot(what: Map | Model, figure: "Figure | None" = None) -> "Figure":
    """Draw a map, or a model's held-out predictions, on a new pyplot figure or on `figure`."""
    from ..reports.map_figures import draw_map, thumbnail_of
    from ..reports.map_report import colour_limits
    from ..reports.validation_figures import validation_figures

    _check_kind("what", what, Map, Model)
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
    _check_kind("model", model, Model, str, PathLike)
    return model if isinstance(model, Model) else open_model(Path(model))


def _check_kind(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        raise LeafcubeError(f"{name} cannot be of type {type(value).__name__}. {_GIVE[name]}", name)


def _check_names(options: Mapping[str, Any], known: Sequence[str]) -> None:
    if unknown := sorted(set(options) - set(known)):
        raise LeafcubeError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}.")


def _request(kind: type, options: Mapping[str, Any]) -> Any:
    """The request, with text for a path and one value for several taken as they are meant."""
    inputs = {each.name: each for each in inputs_of(kind)}
    _check_names(options, list(inputs))
    if missing := [name for name, each in inputs.items() if each.required and name not in options]:
        raise LeafcubeError(f"Give {' and '.join(missing)}.", missing[0])
    values = {}
    for name, value in options.items():
        each = inputs[name]
        if value is None:
            continue
        if each.choices and not (isinstance(value, str) and value in each.choices):
            raise LeafcubeError(f"{name} must be {' or '.join(each.choices)}, not {value!r}.", name)
        if isinstance(value, Mapping):
            value = [f"{key}={setting}" for key, setting in value.items()]
        try:
            if each.many or each.pair:
                several = [value] if isinstance(value, str | PathLike) else value
                values[name] = tuple(map(each.kind, several))
            else:
                values[name] = each.kind(value)
        except (TypeError, ValueError) as error:
            one = {Path: "a file's path", bool: "True or False"}.get(each.kind, "a number")
            raise LeafcubeError(
                f"{name} cannot be this {type(value).__name__}. Give "
                f"{'two numbers' if each.pair else one}.",
                name,
            ) from error
    return kind(**values)
