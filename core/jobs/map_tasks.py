"""From models and cubes to the tasks that map them, for the `map` job and the API alike."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from ..arrays import Integers
from ..cubes.blocks import plan_windows, stream, to_pixels
from ..cubes.cube import Cube
from ..cubes.grid import Window
from ..cubes.vegetation import VegetationTest, shows_vegetation, vegetation_test
from ..errors import LeafcubeError
from ..mapping.painter import Rules
from ..mapping.scene import Scene
from ..mapping.task import Overlays, Task
from ..mapping.verdict import no_vegetation_error
from ..models.adapting import adapt, already_adapted
from ..models.model import Fitted, Model
from ..progress import SILENT, Progress
from .requests.mapping import MapRequest
from .scenes import judge_fit, scene_for


def overlays_of(request: MapRequest) -> Overlays:
    return Overlays(request.area, request.mask, request.classes, request.class_field)


def tasks_for(
    cubes: Sequence[Cube], models: Sequence[Model], request: MapRequest, progress: Progress = SILENT
) -> tuple[list[Task], list[str]]:
    """A task for each cube of one sensor, and notes. They share one fit, so show no seams."""
    scene = scene_for(cubes, request)
    fitted: list[Fitted] = []
    notes: list[str] = []
    for model in models:
        ready = already_adapted(model, scene.sight)
        if ready is None:
            _refuse_bare_ground(model, scene, request)
        fitted.append(ready or adapt(model, scene.sight, progress))
        notes += judge_fit(model, fitted[-1], scene)
        _refuse_blind_mask(fitted[-1], scene, request)
    rules = Rules(not request.no_mask, request.value_only, request.min_ndvi)
    return [
        Task(scene.sight.bands, indexes, tuple(fitted), rules, overlays_of(request))
        for indexes in scene.indexes
    ], notes


def _refuse_bare_ground(model: Model, scene: Scene, request: MapRequest) -> None:
    """Before the seconds of fitting. The search ends at the first block with vegetation."""
    bands = scene.sight.bands
    if request.no_mask or any(each.any_cover for each in model.fitted):
        return
    if not shows_vegetation(bands):
        return
    needed = vegetation_test(bands, request.min_ndvi).needed
    test = vegetation_test(bands.take(needed), request.min_ndvi)
    places = zip(scene.cubes, scene.indexes, strict=True)
    if not any(_has_vegetation(cube, indexes[needed], test) for cube, indexes in places):
        where = scene.cubes[0].path.name if len(scene.cubes) == 1 else "any cube of this sensor"
        raise no_vegetation_error(where)


def _has_vegetation(cube: Cube, indexes: Integers, test: VegetationTest) -> bool:
    def look(window: Window, stored: np.ndarray) -> bool:
        pixels, valid = to_pixels(cube, indexes, stored)
        return bool((valid & test(pixels)).any())

    with closing(stream(cube, indexes, look, plan_windows(cube))) as blocks:
        return any(blocks)


def _refuse_blind_mask(fitted: Fitted, scene: Scene, request: MapRequest) -> None:
    """A lifted model knows sparse canopies, so only the vegetation mask keeps soil from it."""
    limited = request.no_mask or request.area or request.mask
    if fitted.card.lifted and not (limited or shows_vegetation(scene.sight.bands)):
        raise LeafcubeError(
            f"{scene.cubes[0].path.name} lacks the red and near-infrared bands that tell "
            "vegetation from soil, so bare ground would get values. Outline the plants with "
            "--area or --mask, or map every pixel with --no-mask.",
            "cubes",
        )
