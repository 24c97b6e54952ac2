"""The first run: one button that installs the engine's libraries; and the settings."""

import re

from ...core.jobs.requests.inputs import Input
from .. import settings
from ..host import Host
from ..qt import QtWidgets, tr
from ..widgets.form import Row, align
from ..widgets.labels import Fold, Message, Notes, button, fit_screen, stack
from ..widgets.pickers import FilePicker, OutputPicker


class EngineSetup(QtWidgets.QFrame):
    """Shows only while the engine is not ready."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._engine = host, host.engine
        self.setFrameShape(self.Shape.StyledPanel)
        self.message, self.stage = Message(), Message()
        self.bar = QtWidgets.QProgressBar()
        self.bar.setRange(0, 0)
        self.install_button = button(tr("Install the engine"), self._install)
        self.cancel_button = button(tr("Cancel"), self._engine.installer.cancel)
        self._check_button = button(tr("Check again"), self._engine.check)
        self._settings_button = button(tr("Settings…"), lambda: SettingsDialog(host, self).open())
        self.log = Notes(tr("Installation log"))
        self.log.setFixedHeight(9 * self.fontMetrics().height())
        self._log_fold = Fold(tr("Log"))
        self._log_fold.body.addWidget(self.log)
        self._log_fold.hide()
        buttons = (self.install_button, self._check_button, self._settings_button)
        stack(
            *(Message(tr("Set up the engine"), "strong"), self.message, self.stage),
            stack(self.bar, self.cancel_button, across=True),
            *(stack(*buttons, None, across=True), self._log_fold),
            owner=self,
        ).setContentsMargins(8, 8, 8, 8)
        self._engine.changed.connect(self._show_finding)
        self._engine.installer.began.connect(self._begin)
        self._engine.installer.logged.connect(self._log)
        self._engine.installer.ended.connect(self._end)
        self.hide()

    def attach(self, layout: QtWidgets.QBoxLayout) -> None:
        """Take the top of `layout`."""
        layout.insertWidget(0, self)
        self._show_finding()

    def _show_finding(self) -> None:
        finding = self._engine.finding
        self.setEnabled(finding is not None)
        if finding is not None:
            self.message.say(finding.problem)
            self._offer(installing=self._engine.installer.running)
            self.setVisible(finding.runtime is None)

    def _offer(self, installing: bool) -> None:
        can_install = bool(self._engine.finding and self._engine.finding.pip)
        self.bar.setVisible(installing)
        self.cancel_button.setVisible(installing)
        self.install_button.setVisible(can_install and not installing)
        self._check_button.setVisible(not can_install and not installing)
        self._settings_button.setVisible(not installing)

    def _install(self) -> None:
        if self._engine.finding and self._engine.finding.pip:
            self._engine.installer.start(self._engine.finding.pip, self._host.proxy())

    def _begin(self) -> None:
        self.log.clear()
        self._log_fold.show()
        self.stage.say(tr("Starting…"))
        self._offer(installing=True)

    def _log(self, line: str) -> None:
        self.log.appendPlainText(line)
        if found := re.match(r"Collecting ([\w.-]+)", line):
            self.stage.say(tr("Fetching {name}…").format(name=found[1]))
        elif line.startswith("Installing collected"):
            self.stage.say(tr("Unpacking the libraries…"))

    def _end(self, problem: str) -> None:
        self.stage.say(problem, "error")
        if problem:
            self.install_button.setText(tr("Try again"))
            self._offer(installing=False)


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
        self.results = OutputPicker(_path_field("results", tr("Results folder"), results))
        self.results.restore(str(settings.results_folder()))
        self.python = FilePicker(_path_field("python", tr("Another Python"), python), host)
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


def _path_field(name: str, label: str, help: str) -> Input:
    return Input(name, label, help, str, None, required=False, many=False, pair=False, choices=())
