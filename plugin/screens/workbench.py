"""The panel and the dialogs of one host, each made when it is first wanted."""

from typing import Any

from ...core.jobs.catalogue import JOBS
from ..host import Host
from ..qt import QtWidgets
from .job_dialog import JobDialog
from .map_panel import MapPanel
from .setup import SettingsDialog
from .training import TrainingDialog


class Workbench:
    """Puts the panel in `dock`. `open` takes "panel", "settings" or a job's name."""

    def __init__(self, host: Host, dock: QtWidgets.QDockWidget) -> None:
        self.host, self.dock = host, dock
        self.panel = MapPanel(host)
        self.panel.training_wanted.connect(lambda: self.open("train"))
        self.dialogs: dict[str, Any] = {}
        dock.setWidget(self.panel)

    def open(self, name: str) -> Any:
        """Bring up a screen, and give it."""
        if name == "settings":
            screen = SettingsDialog(self.host, self.host.window)
            screen.open()
            return screen
        if name in ("panel", "demo"):
            self.dock.show()
            self.dock.raise_()
            if name == "demo" and not self.panel.runner.running:
                self.panel.try_demo()
            return self.panel
        if name not in self.dialogs:
            job = next(job for job in JOBS if job.name == name)
            dialog = TrainingDialog(self.host) if name == "train" else JobDialog(self.host, job)
            dialog.next_steps.model_chosen.connect(lambda model: self._map_with(model, dialog))
            if isinstance(dialog, JobDialog):
                dialog.cube_written.connect(
                    lambda cube: self.open("panel").form["cube"].enter(cube)
                )
            self.dialogs[name] = dialog
        self.dialogs[name].show()
        self.dialogs[name].raise_()
        self.dialogs[name].activateWindow()
        return self.dialogs[name]

    def close(self) -> None:
        """End the engine's processes, and delete the dialogs."""
        self.host.close()
        for dialog in self.dialogs.values():
            dialog.hide()
            dialog.deleteLater()

    def _map_with(self, model: str, dialog: QtWidgets.QDialog) -> None:
        dialog.hide()
        self.open("panel").form["model"].enter(model)
        self.panel.form["cube"].setFocus()
        if self.panel.cube.info is not None:
            self.panel.map_button.setFocus()
