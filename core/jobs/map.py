"""Mapping one cube or a campaign of them, with one model or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..cubes.cube import Cube
from ..cubes.shared_bands import distinct
from ..errors import LeafcubeError
from ..mapping.saved import JOB_TAG, SavedMap
from ..mapping.scene import by_sensor
from ..mapping.summary import MapSummary
from ..mapping.task import Mapped, Task, origin_of
from ..mapping.verdict import doubts_of
from ..models.model import Fitted, Model
from ..models.opening import open_model
from ..outputs import check_output
from ..progress import Progress
from .map_outputs import check_report, map_paths, write_mosaics
from .map_tasks import overlays_of, tasks_for
from .requests.mapping import MapRequest, MapResult
from .scenes import reflectance_cube
from .wording import describe_error, describe_map


@dataclass
class _Outcome:
    """What a run has come to. In a campaign a bad cube is listed; alone, it ends the run."""

    campaign: bool
    maps: dict[Path, tuple[MapSummary, ...]] = field(default_factory=dict)
    kept: dict[Path, SavedMap] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    fitted: list[Fitted] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, path: Path, error: LeafcubeError) -> None:
        if not self.campaign:
            raise error
        self.failed[str(path)] = str(error)


def run(request: MapRequest, progress: Progress) -> MapResult:
    names = (request.model, *request.also)
    models = [open_model(name) for name in names]
    outcome = _Outcome(campaign=len(request.cubes) > 1)
    cubes = _open_all(request, outcome, progress.part(0, 0.05))
    outputs = map_paths(request, cubes, [model.trait for model in models])
    inputs = [*map(Path, names), *overlays_of(request).files]
    inputs += [file for cube in cubes for file in (cube.path, *cube.files)]
    for path in (path for paths in outputs.values() for path in paths):
        # A campaign's earlier maps are judged one by one, once it is known what made them.
        check_output(path, inputs, request.overwrite or outcome.campaign)
    check_report(request, inputs)

    work = []
    for cube, task in _tasks(request, models, cubes, outputs, outcome, progress.part(0.05, 0.5)):
        if request.overwrite or not any(path.exists() for path in task.outputs):
            work.append((cube, task))
        else:
            _resume(cube, task, outcome)
    for cube, done in _mapped(request, work, progress.part(0.5, 1)):
        if isinstance(done, LeafcubeError):
            outcome.fail(cube.path, done)
        else:
            outcome.maps[cube.path] = done.maps
            outcome.notes += done.notes
    return _result(request, cubes, outcome)


def _open_all(request: MapRequest, outcome: _Outcome, progress: Progress) -> list[Cube]:
    if not request.cubes:
        raise LeafcubeError("No cube was given. Name at least one.", "cubes")
    cubes = []
    for number, path in enumerate(request.cubes):
        progress("Opening the cubes", number / len(request.cubes))
        try:
            cube = reflectance_cube(path, request, "cubes")
        except LeafcubeError as error:
            outcome.fail(path, error)
        else:
            cubes.append(cube)
            outcome.notes += cube.notes
    return distinct(cubes)


def _tasks(
    request: MapRequest,
    models: Sequence[Model],
    cubes: Sequence[Cube],
    outputs: dict[Path, tuple[Path, ...]],
    outcome: _Outcome,
    progress: Progress,
) -> Iterator[tuple[Cube, Task]]:
    origins = tuple(map(origin_of, models, (request.model, *request.also)))
    for group in by_sensor(cubes):
        try:
            tasks, notes = tasks_for(group, models, request, progress)
        except LeafcubeError as error:
            for cube in group:
                outcome.fail(cube.path, error)
            continue
        outcome.fitted += tasks[0].models
        outcome.notes += notes
        for cube, task in zip(group, tasks, strict=True):
            yield cube, replace(task, outputs=outputs[cube.path], origins=origins)


def _resume(cube: Cube, task: Task, outcome: _Outcome) -> None:
    found = _finished(cube, task)
    if found is None:
        there = next(path for path in task.outputs if path.exists())
        problem = f"{there} already exists, from other inputs or options."
        outcome.fail(cube.path, LeafcubeError(f"{problem} Replace it with --overwrite.", "output"))
        return
    outcome.maps[cube.path] = tuple(summary for _, summary in found)
    for (saved, summary), fitted in zip(found, task.models, strict=True):
        outcome.kept[saved.path] = saved
        outcome.notes += doubts_of(summary, fitted.card)
    outcome.notes.append("Maps that an earlier run had finished were kept.")


def _finished(cube: Cube, task: Task) -> list[tuple[SavedMap, MapSummary]] | None:
    """The task's maps, if every one is there, from this very cube, model and options."""
    from ..fields.maps import open_map

    found = []
    try:
        signature = task.signature(cube)
        for path in task.outputs:
            with open_map(path) as done:
                if done.tags.get(JOB_TAG) != signature:
                    return None
                saved = SavedMap.of(path, done.raster)
                found.append((saved, replace(done.summary(), cube=cube.path)))
    except (LeafcubeError, OSError):
        return None
    return found


def _mapped(
    request: MapRequest, work: Sequence[tuple[Cube, Task]], progress: Progress
) -> Iterator[tuple[Cube, Mapped | LeafcubeError]]:
    if request.scheduler:
        from .cluster import on_cluster

        yield from on_cluster(request.scheduler, request.overrides, work, progress)
        return
    for number, (cube, task) in enumerate(work):
        try:
            yield cube, task.run(cube, progress.part(number / len(work), (number + 1) / len(work)))
        except LeafcubeError as error:
            yield cube, error


def _result(request: MapRequest, cubes: Sequence[Cube], outcome: _Outcome) -> MapResult:
    failures = [f"  {path}: {reason}" for path, reason in outcome.failed.items()]
    if not outcome.maps:
        if len(reasons := set(outcome.failed.values())) == 1:
            raise LeafcubeError(reasons.pop(), "cubes")
        raise LeafcubeError("\n".join(["No cube could be mapped.", *failures]), "cubes")
    done = [cube for cube in cubes if cube.path in outcome.maps]
    summaries = tuple(each for cube in done for each in outcome.maps[cube.path])
    placed = [outcome.maps[cube.path] for cube in done if cube.grid.crs]
    mosaics, revisits = write_mosaics(request, placed, outcome.kept)
    notes, card = tuple(dict.fromkeys(outcome.notes + revisits)), outcome.fitted[0].card
    if request.report:
        from ..reports.map_report import write_map_report

        write_map_report(request.report, summaries, card, notes=notes, mosaics=mosaics)

    lines = [describe_map(summary) for summary in summaries]
    lines += [f"Wrote {path}" for path in (*mosaics, request.report) if path]
    lines += [f"Model of {each.card.trait}: {describe_error(each.card)}" for each in outcome.fitted]
    if failures:
        lines += [
            f"{len(failures)} of {len(failures) + len(done)} cubes were not mapped:",
            *failures,
        ]
    return MapResult(
        text="\n".join(lines),
        notes=notes,
        maps=summaries,
        mosaics=mosaics,
        failed=outcome.failed,
        report=request.report,
        card=card,
    )
