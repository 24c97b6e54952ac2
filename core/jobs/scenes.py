"""What the jobs that adapt a model to cubes share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..canopy.conditions import Conditions
from ..cubes.cube import Cube
from ..cubes.opening import open_cube
from ..cubes.reflectance import as_reflectance
from ..cubes.shared_bands import distinct
from ..cubes.vegetation import shows_vegetation
from ..errors import LeafcubeError, blame
from ..mapping.painter import Rules
from ..mapping.scene import Scene, scene_of
from ..mapping.task import Overlays, Task
from ..models.adapting import adapt, check_skill
from ..models.binding import check_reach
from ..models.model import Fitted, Model
from ..models.opening import open_model
from ..progress import SILENT, Progress
from .requests.inputs import ReadsCubes
from .requests.mapping import Adapts, Paints


def reflectance_cube(path: Path, request: ReadsCubes, field: str = "cube") -> Cube:
    """The cube at `path` as reflectance. Errors are laid at the request's `field`."""
    with blame(field):
        return as_reflectance(open_cube(path, request.overrides))


def reflectance_cubes(paths: Sequence[Path], request: ReadsCubes, field: str) -> list[Cube]:
    """As `reflectance_cube`, with each cube once. There must be one at least."""
    if not paths:
        raise LeafcubeError("No cube was given. Name the cubes that hold the samples.", field)
    with blame(field):
        opened = distinct(open_cube(path, request.overrides) for path in paths)
        return [as_reflectance(cube) for cube in opened]


def scene_for(cubes: Sequence[Cube], request: Adapts) -> Scene:
    """The cubes, under the conditions that the request narrows."""
    conditions = Conditions(soil=request.soil)
    if request.leaf_area:
        conditions = replace(conditions, leaf_area=request.leaf_area)
    if request.leaf_angle:
        conditions = replace(conditions, leaf_angle_deg=request.leaf_angle)
    return scene_of(cubes, request.scene, conditions, request.sun_zenith)


def fit_to_map(
    model: Model, scene: Scene, progress: Progress = SILENT
) -> tuple[Fitted, tuple[str, ...]]:
    """The model adapted to the scene, and notes on it. Raises if it has no skill there."""
    fitted = adapt(model, scene.sight, progress)
    return fitted, judge_fit(model, fitted, scene)


def judge_fit(model: Model, fitted: Fitted, scene: Scene) -> tuple[str, ...]:
    """Notes on the model's fit for the scene. Raises if it has no skill there."""
    bands, name = scene.sight.bands, scene.cubes[0].path.name
    # The notes of training itself are about the samples, and say nothing of a map.
    as_trained = model.recipe and fitted is model.fitted[0]
    notes = (*(() if as_trained else fitted.card.notes), *check_reach(fitted, bands, name))
    if fitted.any_cover:
        notes += ("This model learnt from bare ground too, so it maps that. --min-ndvi masks it.",)
    check_skill(fitted, bands)
    if not shows_vegetation(bands):
        notes += (f"{name} lacks the red and near-infrared bands that tell vegetation apart.",)
    return notes


def task_for(path: Path, request: Paints, progress: Progress) -> tuple[Cube, Task]:
    """One cube, and the request's model ready to paint it."""
    model, cube = open_model(request.model), reflectance_cube(path, request)
    scene = scene_for([cube], request)
    fitted, _ = fit_to_map(model, scene, progress)
    rules = Rules(min_ndvi=request.min_ndvi)
    overlays = Overlays(classes=request.classes, class_field=request.class_field)
    return cube, Task(scene.sight.bands, scene.indexes[0], (fitted,), rules, overlays)
