"""The client of one worker process: a queue of jobs, sent and answered as JSON lines."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import LeafcubeError
from ...core.folders import RESOURCES
from ...core.jobs.requests.inputs import Writes, inputs_of
from ...core.outputs import remove_drafts
from ...core.progress import Step
from ..background import POOL, Background
from ..qt import QtCore, Signal, tr
from .messages import Ready, Replacing, line_of, parse, request_line
from .open_files import OpenFiles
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
        self.open_files = OpenFiles()
        self._runtime: Runtime | None = None
        self._process: QtCore.QProcess | None = None
        self._waiting: deque[Task] = deque()
        self._running: Task | None = None
        self._dying = False
        self._last_words = ""
        self._decoding, self._closing = Background(self), Background(self)
        self._tidying: list[Future] = []

    @property
    def busy(self) -> bool:
        return self._running is not None and not self._running.cancelled

    @property
    def writing(self) -> bool:
        """Whether stopping now would cost the user an output."""
        tasks = (task for task in (self._running, *self._waiting) if task and not task.cancelled)
        return any(isinstance(task.request, Writes) for task in tasks)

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
        """Drop every task, and wait until the process and its unfinished files have gone."""
        self._waiting.clear()
        self._decoding.cancel()
        if self._running is not None:
            self._running.cancelled = True
        if (process := self._process) is not None:
            self._kill()
            process.waitForFinished()
        wait(self._tidying)

    def _kill(self) -> None:
        if self._process is not None:
            self._dying = True
            self._process.kill()

    def _advance(self) -> None:
        if self._running or self._dying or self._runtime is None or not self._waiting:
            return
        self._running = task = self._waiting.popleft()
        self.warm()
        self._write(request_line(task.request))

    def _write(self, line: bytes) -> None:
        if self._process is not None:
            self._process.write(line)

    def _read(self) -> None:
        while self._process is not None and self._process.canReadLine():
            line = bytes(self._process.readLine())
            request = self._running and self._running.request
            if not line.startswith(b"{"):
                self.logged.emit(line.decode(errors="replace").rstrip())
            elif len(line) < _LONG_LINE:
                self._hear(parse(line, request))
            else:
                self._decoding.run(partial(parse, line, request), self._hear)

    def _hear(self, message: Any) -> None:
        task = self._running
        if isinstance(message, Ready):
            self.process_id = message.process_id
        elif task is None or self._dying:
            return
        elif isinstance(message, Step):
            if not task.cancelled:
                task.on_step(message)
        elif not isinstance(message, Replacing):
            self._conclude(message)
        elif message.files:
            closed = self.open_files.close(message.files)
            self._closing.follow(closed, lambda refusal: self._write(line_of(refusal)))
        else:
            self.open_files.reopen()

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
            folders = _output_folders(self._running.request)
            self._tidying = [POOL.submit(remove_drafts, each, self.process_id) for each in folders]
        self._decoding.cancel()
        self._closing.cancel()
        self.open_files.reopen()
        self._process, self._dying, self.process_id = None, False, 0
        problem = tr("The engine stopped before it had finished. Try again: it restarts by itself.")
        self._conclude(LeafcubeError(f"{problem} {self._last_words}".strip()))


def _output_folders(request: Any) -> set[Path]:
    outputs = (each for each in inputs_of(type(request)) if each.role == "output")
    paths = [path for each in outputs if (path := getattr(request, each.name))]
    return {*paths, *(path.parent for path in paths)}
