"""The engine as the screens see it: ready or not, with a worker for quick jobs and one for long."""

from pathlib import Path

from ..background import Background
from ..qt import QtCore, Signal, tr
from .installer import Installer
from .runtime import Finding, find_runtime, private_folder
from .worker import Task, Worker


class Engine(QtCore.QObject):
    """`finding` is None while the libraries are being looked for; tasks wait for that."""

    changed = Signal()
    became_usable = Signal()

    def __init__(self, profile: Path, parent: QtCore.QObject | None = None) -> None:
        super().__init__(parent)
        self.finding: Finding | None = None
        self.quick, self.long = Worker(self), Worker(self)
        self.installer = Installer(private_folder(profile), self)
        self.installer.ended.connect(self._installed)
        self._profile = profile
        self._looking = Background(self)
        self.check()

    @property
    def ready(self) -> bool:
        return self.finding is not None and self.finding.runtime is not None

    @property
    def usable(self) -> bool:
        """Whether tasks may yet run: the engine is ready, or is still being looked for."""
        return self.finding is None or self.ready

    def check(self) -> None:
        """Look for the libraries again, as after a change of settings."""
        was_usable, self.finding = self.usable, None
        self.changed.emit()
        if not was_usable:
            self.became_usable.emit()
        self._looking.run(lambda: find_runtime(self._profile), self._found)

    def submit(self, worker: Worker, task: Task) -> None:
        worker.submit(task)
        if not self.usable:
            self._refuse(worker)

    def stop(self) -> None:
        """End every process that the engine has started."""
        self._looking.cancel()
        for part in (self.installer, self.quick, self.long):
            part.stop()

    def _installed(self, problem: str) -> None:
        if not problem:
            self.check()

    def _found(self, finding: Finding) -> None:
        self.finding = finding
        for worker in (self.quick, self.long):
            if finding.runtime is None:
                self._refuse(worker)
            else:
                worker.use(finding.runtime)
                worker.warm()
        self.changed.emit()

    @staticmethod
    def _refuse(worker: Worker) -> None:
        worker.refuse(tr("Set up the engine first, with the button at the top."))
