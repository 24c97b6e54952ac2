"""Sending a screen's requests to the engine: quick questions, and long jobs with progress."""

from collections.abc import Callable
from typing import Any

from ...core.errors import LeafcubeError
from ...core.progress import Step
from ..engine.service import Engine
from ..engine.worker import Task
from ..qt import Qt, QtWidgets, Signal, tr
from .labels import Message, button
from .layouts import stack

OnResult = Callable[[Any], None]
OnError = Callable[[LeafcubeError], None]


class Question:
    """A quick request, of which only the latest is answered."""

    def __init__(self, engine: Engine, on_result: OnResult, on_error: OnError) -> None:
        self._engine = engine
        self._on_result, self._on_error = on_result, on_error
        self._task: Task | None = None

    def ask(self, request: Any) -> None:
        self.withdraw()
        self._task = Task(request, self._on_result, self._on_error)
        self._engine.submit(self._engine.quick, self._task)

    def withdraw(self) -> None:
        if self._task is not None:
            self._engine.quick.cancel(self._task, kill=False)


class Runner(QtWidgets.QWidget):
    """One long job at a time. It shows only while that runs: its stage, progress and Cancel."""

    stepped = Signal(object)
    running_changed = Signal(bool)
    cancelled = Signal()

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._task: Task | None = None
        self.stage = Message()
        self.bar = QtWidgets.QProgressBar()
        self.bar.setAccessibleName(tr("Progress"))
        self.bar.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.cancel_button = button(tr("Cancel"), self._cancel)
        stack(self.stage, stack(self.bar, self.cancel_button, across=True), owner=self)
        self.hide()

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, request: Any, on_result: OnResult, on_error: OnError) -> None:
        """Run `request`, in place of any that this runner has going."""
        self.stop()
        waiting = self._engine.long.busy
        self.stage.say(tr("Waiting for another job to finish…") if waiting else tr("Starting…"))
        self.bar.setRange(0, 0)
        self._set(Task(request, self._ending(on_result), self._ending(on_error), self._step))
        if self._task is not None:
            self._engine.submit(self._engine.long, self._task)

    def stop(self) -> None:
        if self._task is not None:
            self._engine.long.cancel(self._task)
            self._set(None)

    def _cancel(self) -> None:
        self.stop()
        self.cancelled.emit()

    def _set(self, task: Task | None) -> None:
        self._task = task
        self.setVisible(self.running)
        self.running_changed.emit(self.running)

    def _ending(self, then: Callable[[Any], None]) -> Callable[[Any], None]:
        def end(outcome: Any) -> None:
            self._set(None)
            then(outcome)

        return end

    def _step(self, step: Step) -> None:
        self.stage.say(step.stage[:1].upper() + step.stage[1:])
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(1000 * step.fraction))
        self.stepped.emit(step)
