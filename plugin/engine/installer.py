"""Installing the engine's libraries with pip, whole or not at all, into a private folder."""

from dataclasses import replace
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from urllib.request import getproxies

from ..background import POOL, Background
from ..qt import QtCore, Signal, tr
from .runtime import REQUIREMENTS, Runtime

_DRAFT = "installing-"


class Installer(QtCore.QObject):
    """`ended` carries what went wrong, or "" on success. pip keeps its own configuration."""

    began = Signal()
    logged = Signal(str)
    ended = Signal(str)

    def __init__(self, folder: Path, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._draft: Path | None = None
        self._cancelled = False
        self._tidying = Background(self)
        self._process = QtCore.QProcess(self)
        self._process.setProcessChannelMode(QtCore.QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail_to_start)

    @property
    def running(self) -> bool:
        return self._process.state() != QtCore.QProcess.ProcessState.NotRunning

    def start(self, pip: Runtime, proxy: str = "") -> None:
        """Run `pip`. `proxy` serves where neither pip's settings nor the environment name one."""
        self.began.emit()
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            for abandoned in self._folder.parent.glob(_DRAFT + "*"):
                POOL.submit(rmtree, abandoned, ignore_errors=True)
            self._draft = Path(mkdtemp(prefix=_DRAFT, dir=self._folder.parent))
        except OSError as error:
            self.ended.emit(self._cannot_write(error))
            return
        self._cancelled = False
        # pip's own temporary files go in the draft too, so that cancelling leaves nothing.
        variables = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._draft))
        if proxy and "https" not in getproxies():
            variables["https_proxy"] = proxy
        replace(pip, variables=variables | {"PYTHONUNBUFFERED": "1"}).start(
            self._process,
            *("install", "--target", self._draft / "new", "--requirement", REQUIREMENTS),
            *("--no-user", "--prefer-binary", "--no-compile", "--no-input", "--no-warn-conflicts"),
            *("--progress-bar", "off", "--disable-pip-version-check"),
        )

    def cancel(self) -> None:
        self._cancelled = True
        self._process.kill()

    def stop(self) -> None:
        """Cancel, and wait until pip has gone."""
        self.cancel()
        self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            self.logged.emit(bytes(self._process.readLine()).decode(errors="replace").rstrip())

    def _fail_to_start(self, error: QtCore.QProcess.ProcessError) -> None:
        if error == QtCore.QProcess.ProcessError.FailedToStart:
            self.logged.emit(self._process.errorString())
            self._finish(1, QtCore.QProcess.ExitStatus.CrashExit)

    def _finish(self, code: int, status: QtCore.QProcess.ExitStatus) -> None:
        draft, problem = self._draft, ""
        if self._cancelled:
            problem = tr("The installation was cancelled, and nothing was changed.")
        elif code or status != QtCore.QProcess.ExitStatus.NormalExit:
            problem = tr(
                "The libraries could not be installed; the log says why. Check the network and "
                "try again. On a machine with no network, choose another Python in Settings."
            )
        if draft is not None:
            self._tidying.run(lambda: self._settle(draft, problem), self.ended.emit)

    def _settle(self, draft: Path, problem: str) -> str:
        try:
            if not problem:
                if self._folder.exists():
                    self._folder.rename(draft / "old")
                (draft / "new").rename(self._folder)
        except OSError as error:
            problem = self._cannot_write(error)
        rmtree(draft, ignore_errors=True)
        return problem

    def _cannot_write(self, error: OSError) -> str:
        problem = tr("Could not write {folder}: {reason}. Close any other QGIS and try again.")
        return problem.format(folder=self._folder, reason=error.strerror)
