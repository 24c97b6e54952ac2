"""The client of one worker process: a queue of jobs, sent and answered as JSON lines."""

import json
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...core.codec import decode, encode
from ...core.errors import LeafcubeError
from ...core.folders import RESOURCES
from ...core.jobs.catalogue import job_of
from ...core.jobs.requests.inputs import inputs_of
from ...core.outputs import remove_drafts
from ...core.progress import Step
from ..background import POOL, Background
from ..qt import QtCore, Signal, tr
from .runtime import Runtime

LAUNCHER = RESOURCES.parent / "core" / "cli" / "launch.py"

_LONG_LINE = 200_000


@dataclass(eq=False)
class Task:
    """A request, and who hears of it. A task that is cancelled hears nothing more."""

    request: Any
    on_result: Callable[[Any], None]
    on_error: Callable[[LeafcubeError], None]
    on_step: Callable[[Step], None] = lambda step: None
    cancelled: bool = False


class Worker(QtCore.QObject):
    """Runs tasks in turn, once it has a runtime. A process that dies is replaced when needed."""

    logged = Signal(str)

    def __init__(self, parent: QtCore.QObject | None = None) -> None:
        super().__init__(parent)
        self.process_id = 0
        self._runtime: Runtime | None = None
        self._process: QtCore.QProcess | None = None
        self._waiting: deque[Task] = deque()
        self._running: Task | None = None
        self._dying = False
        self._last_words = ""
        self._decoding = Background(self)

    @property
    def busy(self) -> bool:
        return self._running is not None and not self._running.cancelled

    def use(self, runtime: Runtime) -> None:
        """Run from now on in `runtime`."""
        if runtime != self._runtime:
            self._runtime = runtime
            self._kill()
        self._advance()

    def refuse(self, problem: str) -> None:
        """Fail the waiting tasks, since there is no runtime for them."""
        self._runtime = None
        while self._waiting:
            self._waiting.popleft().on_error(LeafcubeError(problem))

    def submit(self, task: Task) -> None:
        self._waiting.append(task)
        self._advance()

    def cancel(self, task: Task, kill: bool = True) -> None:
        """Drop a task. One that runs is killed, or without `kill` is left to end unheard."""
        task.cancelled = True
        if task in self._waiting:
            self._waiting.remove(task)
        elif task is self._running and kill:
            self._kill()

    def warm(self) -> None:
        """Start the process now, so that the next task does not wait for it."""
        if self._process is not None or self._runtime is None:
            return
        self._process = process = QtCore.QProcess(self)
        process.readyReadStandardOutput.connect(self._read)
        process.readyReadStandardError.connect(self._log)
        process.finished.connect(self._bury)
        process.errorOccurred.connect(self._fail_to_start)
        self._last_words = ""
        self._runtime.start(process, LAUNCHER)

    def stop(self) -> None:
        """Drop every task, and wait until the process has gone."""
        self._waiting.clear()
        self._decoding.stop()
        if self._running is not None:
            self._running.cancelled = True
        if (process := self._process) is not None:
            self._kill()
            process.waitForFinished()

    def _kill(self) -> None:
        if self._process is not None:
            self._dying = True
            self._process.kill()

    def _advance(self) -> None:
        if self._running or self._dying or self._runtime is None or not self._waiting:
            return
        self._running = task = self._waiting.popleft()
        self.warm()
        if self._process is not None:
            message = {"job": job_of(task.request).name, "request": encode(task.request)}
            self._process.write(json.dumps(message).encode() + b"\n")

    def _read(self) -> None:
        while self._process is not None and self._process.canReadLine():
            line, task = bytes(self._process.readLine()), self._running
            if not line.startswith(b"{"):
                self.logged.emit(line.decode(errors="replace").rstrip())
            elif len(line) < _LONG_LINE:
                self._hear(_parse(line, task))
            else:
                self._decoding.run(partial(_parse, line, task), self._hear)

    def _hear(self, message: Any) -> None:
        task = self._running
        if isinstance(message, int):
            self.process_id = message
        elif task is None or self._dying:
            return
        elif isinstance(message, Step):
            if not task.cancelled:
                task.on_step(message)
        else:
            self._conclude(message)

    def _conclude(self, outcome: Any) -> None:
        task, self._running = self._running, None
        self._advance()
        if task is not None and not task.cancelled:
            (task.on_error if isinstance(outcome, LeafcubeError) else task.on_result)(outcome)

    def _log(self) -> None:
        if self._process is not None:
            text = bytes(self._process.readAllStandardError()).decode(errors="replace").strip()
            if text:
                self._last_words = text.splitlines()[-1][:300]
                self.logged.emit(text)

    def _fail_to_start(self, error: QtCore.QProcess.ProcessError) -> None:
        if error == QtCore.QProcess.ProcessError.FailedToStart and self._process is not None:
            self._last_words = self._process.errorString()
            self._bury()

    def _bury(self, *_: object) -> None:
        if self._process is not None:
            self._process.deleteLater()
        if self._running is not None:
            for folder in _output_folders(self._running.request):
                POOL.submit(remove_drafts, folder, self.process_id)
        self._decoding.stop()
        self._process, self._dying, self.process_id = None, False, 0
        problem = tr("The engine stopped before it had finished. Try again: it restarts by itself.")
        self._conclude(LeafcubeError(f"{problem} {self._last_words}".strip()))


def _parse(line: bytes, task: Task | None) -> Any:
    """The worker's process id, a Step, a result or an error."""
    # Calling back into Python for each number lets the GUI thread run during a long parse.
    message = json.loads(line, parse_float=lambda text: float(text))
    if "ready" in message:
        return message["ready"]
    if "step" in message:
        return decode(Step, message["step"])
    if "error" in message or task is None:
        return LeafcubeError(message.get("error", ""), message.get("field"))
    kinds = {kind.__name__: kind for kind in job_of(task.request).results}
    try:
        return decode(kinds[message["result"]["type"]], message["result"], _array)
    except (KeyError, ValueError) as error:
        problem = tr("The engine's answer was not understood ({reason}). Restart QGIS.")
        return LeafcubeError(problem.format(reason=error))


def _array(data: list) -> np.ndarray:
    """A row at a time, which also lets the GUI thread run."""
    is_table = bool(data) and isinstance(data[0], list)
    rows = [decode(np.ndarray, row) for row in (data if is_table else [data])]
    return np.stack(rows) if is_table else rows[0]


def _output_folders(request: Any) -> set[Path]:
    outputs = (each for each in inputs_of(type(request)) if each.role == "output")
    paths = [path for each in outputs if (path := getattr(request, each.name))]
    return {*paths, *(path.parent for path in paths)}
