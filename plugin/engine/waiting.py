"""Running one job to its end, for Processing, whose algorithms have a thread of their own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.errors import LeafcubeError
from ...core.progress import Step
from ..qt import QtCore, tr
from .open_files import OpenFiles
from .runtime import find_runtime
from .worker import Task, Worker


def run_and_wait(
    profile: Path,
    request: Any,
    open_files: OpenFiles,
    on_step: Callable[[Step], None],
    cancelled: Callable[[], bool],
) -> Any:
    """The job's result, or None once `cancelled` says so. Raises the job's LeafcubeError."""
    finding = find_runtime(profile)
    if finding.runtime is None:
        where = tr("Open Raster > Leafcube > Map a trait to set the engine up.")
        raise LeafcubeError(f"{finding.problem} {where}")

    loop, worker, outcomes = QtCore.QEventLoop(), Worker(), []

    def end(outcome: Any) -> None:
        outcomes.append(outcome)
        loop.quit()

    watch = QtCore.QTimer()
    watch.timeout.connect(lambda: end(None) if cancelled() else None)
    watch.start(50)
    worker.open_files = open_files
    worker.use(finding.runtime)
    worker.submit(Task(request, end, end, on_step))
    if not outcomes:
        loop.exec()
    watch.stop()
    worker.stop()
    if isinstance(outcomes[0], LeafcubeError):
        raise outcomes[0]
    return outcomes[0]
