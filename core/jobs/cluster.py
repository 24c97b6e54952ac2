"""A campaign's cubes on a Dask cluster, whose workers see the same files under the same paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..cubes.cube import Cube
from ..cubes.opening import open_cube
from ..cubes.overrides import Overrides
from ..cubes.reflectance import as_reflectance
from ..errors import LeafcubeError
from ..mapping.task import Mapped, Task
from ..progress import Progress

Done = Mapped | LeafcubeError

_CONNECT_SECONDS = 10


def on_cluster(
    address: str, overrides: Overrides, work: Sequence[tuple[Cube, Task]], progress: Progress
) -> Iterator[tuple[Cube, Done]]:
    """Yield each cube with its maps or its error. Dask runs a lost worker's cubes again."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise LeafcubeError(
            'Mapping on a cluster needs Dask. Install it with: pip install "distributed".',
            "scheduler",
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LeafcubeError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running.",
            "scheduler",
        ) from error
    with client:
        if not client.nthreads():
            progress("Waiting for the cluster's workers", 0)
        cubes = {
            client.submit(
                _map_cube, cube.path.absolute(), overrides, _anchored(task), pure=False
            ): cube
            for cube, task in work
        }
        for number, future in enumerate(as_completed(cubes, loop=client.loop), 1):
            progress("Mapping on the cluster", number / len(cubes))
            try:
                yield cubes[future], future.result()
            except (KilledWorker, OSError, ImportError) as error:
                yield cubes[future], LeafcubeError(f"The cluster could not map it: {error}")


def _anchored(task: Task) -> Task:
    """The task with paths that do not depend on this process's folder."""
    return replace(
        task,
        overlays=task.overlays.absolute(),
        outputs=tuple(path.absolute() for path in task.outputs),
    )


def _map_cube(path: Path, overrides: Overrides, task: Task) -> Done:
    try:
        return task.run(as_reflectance(open_cube(path, overrides)))
    except LeafcubeError as error:
        return error
