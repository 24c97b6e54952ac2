"""The settings dialog."""

from .. import settings
from ..host import Host
from ..qt import QtWidgets, tr
from ..widgets.editors import own_field
from ..widgets.form import Row, align
from ..widgets.labels import Message
from ..widgets.layouts import fit_screen, stack
from ..widgets.paths import OutputPicker
from ..widgets.pickers import FilePicker


class SettingsDialog(QtWidgets.QDialog):
    """Where results go, and which Python runs the engine."""

    def __init__(self, host: Host, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Leafcube settings"))
        self._host = host
        results = tr("Outputs that you give no name go here.")
        python = tr(
            "For a machine with no network: the python program of an environment that has the "
            "engine's libraries. Leave it empty to let Leafcube install and find its own."
        )
        self.results = OutputPicker(own_field("results", tr("Results folder"), results))
        self.results.restore(str(settings.results_folder()))
        self.python = FilePicker(own_field("python", tr("Another Python"), python), host)
        self.python.restore(settings.recall("python"))
        rows = [Row(self.results), Row(self.python)]
        for row, help in zip(rows, (results, python), strict=True):
            row.layout().addWidget(Message(help))
        runtime = host.engine.finding and host.engine.finding.runtime
        now = tr("The engine runs on {python}.").format(python=runtime.python) if runtime else ""
        kinds = QtWidgets.QDialogButtonBox.StandardButton
        buttons = QtWidgets.QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._problem = Message()
        align(rows)
        layout = stack(*rows, Message(now), self._problem, None, buttons, owner=self)
        layout.setContentsMargins(12, 12, 12, 12)
        layout.setSpacing(14)
        self.finished.connect(self.deleteLater)
        fit_screen(self, 80, 16)

    def accept(self) -> None:
        python = self.python.value()
        if python != settings.recall("python"):
            if self._host.engine.long.busy:
                self._problem.say(tr("Finish or cancel the job that is running first."), "error")
                return
            settings.remember("python", python)
            self._host.engine.check()
        results = self.results.value()
        settings.remember("results", results and str(results))
        super().accept()
