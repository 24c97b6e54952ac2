"""The panel and the dialogs of one host, each made when it is first wanted."""

from typing import Any

from ...core.jobs.catalogue import JOBS
from ...core.jobs.requests.mapping import MapRequest
from ..host import Host
from ..qt import QtWidgets
from .job_dialog import CalibrationDialog, InfoDialog, JobDialog, MapsDialog, ReflectanceDialog
from .map_panel import MapPanel
from .preferences import SettingsDialog
from .training import TrainingDialog

_DIALOGS = {
    "calibrate": CalibrationDialog,
    "info": InfoDialog,
    "map": MapsDialog,
    "reflectance": ReflectanceDialog,
    "train": TrainingDialog,
}


class Workbench:
    """Puts the panel in `dock`. `open` takes "panel", "settings" or a job's name."""

    def __init__(self, host: Host, dock: QtWidgets.QDockWidget) -> None:
        self.host, self.dock = host, dock
        self.panel = MapPanel(host)
        self.panel.screen_wanted.connect(self.open)
        self.dialogs: dict[str, Any] = {}
        dock.setWidget(self.panel)

    def open(self, name: str, states: dict[str, Any] | None = None) -> Any:
        """Bring up a screen with some of its fields filled in, and give it."""
        if name == "settings":
            screen = SettingsDialog(self.host, self.host.window)
            screen.open()
            return screen
        if name in ("panel", "demo"):
            return self._open_panel(states or {}, demo=name == "demo")
        if name not in self.dialogs:
            job = next(job for job in JOBS if job.name == name)
            self.dialogs[name] = _DIALOGS.get(name, JobDialog)(self.host, job)
            self.dialogs[name].screen_wanted.connect(self.open)
        dialog = self.dialogs[name]
        dialog.form.enter(self._suggestions(dialog) | (states or {}))
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()
        return dialog

    def close(self) -> None:
        """End the engine's processes, and delete the dialogs."""
        self.host.close()
        for dialog in self.dialogs.values():
            dialog.hide()
            dialog.deleteLater()

    def _open_panel(self, states: dict[str, Any], demo: bool) -> MapPanel:
        self.dock.show()
        self.dock.raise_()
        self.panel.form.enter(states)
        if states:
            has_cube = self.panel.form["cube"].state()
            (self.panel.map_button if has_cube else self.panel.form["cube"]).setFocus()
        if demo and not self.panel.runner.running:
            self.panel.try_demo()
        return self.panel

    def _suggestions(self, dialog: Any) -> dict[str, Any]:
        """The dock's model if the dialog has none, and a map that was made since it last opened."""
        rows, states = dialog.form.rows, {}
        if (
            "model" in rows
            and not dialog.form["model"].state()
            and self.panel.form.kind is MapRequest
        ):
            states["model"] = self.panel.form["model"].state()
        if "map" in rows and self.host.newest_map:
            states["map"], self.host.newest_map = str(self.host.newest_map), None
        return states
