"""The first run: one button that installs the engine's libraries."""

import re

from ..host import Host
from ..qt import QtWidgets, tr
from ..widgets.labels import Fold, Message, button
from ..widgets.layouts import stack
from .preferences import SettingsDialog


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
        self.log = QtWidgets.QPlainTextEdit()
        self.log.setReadOnly(True)
        self.log.setAccessibleName(tr("Installation log"))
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
