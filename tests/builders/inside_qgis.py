"""What runs inside a real QGIS: a script's steps, one after another, and then QGIS's exit."""

import faulthandler
import json
import runpy
import sys
import traceback
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QMessageBox
from qgis.utils import iface, plugins

_PATIENCE_S = {"install_the_engine": 1300}


class Session:
    """What the steps share. `given` holds the texts that were passed to `Qgis.drive`.

    `answers` gives the button to press for a question that starts with some words.
    """

    def __init__(self, folder, given):
        self.folder, self.given = Path(folder), given
        self.answers = {}

    @property
    def workbench(self):
        return plugins["leafcube"].workbench

    @property
    def panel(self):
        return self.workbench.panel

    def photograph(self, name, widget=None):
        """Save a picture of a widget, or of QGIS, if pictures were asked for."""
        from builders.driving import pause, wait_until

        if "pictures" in self.given:
            pause(1)
            wait_until(lambda: not iface.mapCanvas().isDrawing())
            iface.messageBar().clearWidgets()
            pause(0.3)
            folder = Path(self.given["pictures"])
            folder.mkdir(exist_ok=True)
            (widget or iface.mainWindow()).grab().save(str(folder / f"{name}.png"))

    def restart_plugin(self):
        """Unload it and load it again. Modules that were imported from it are then stale."""
        assert utils.unloadPlugin("leafcube")
        assert utils.loadPlugin("leafcube") and utils.startPlugin("leafcube")
        plugins["leafcube"].open("panel")

    def install_zip(self):
        """As Plugins > Manage and Install Plugins > Install from ZIP does."""
        import pyplugin_installer

        pyplugin_installer.instance().installFromZipFile(str(self.folder / "leafcube.zip"))
        from leafcube.plugin import settings

        settings.remember("results", str(self.folder / "results"))
        settings.remember("python", self.given.get("python"))
        from builders.driving import wait_until

        wait_until(lambda: self.workbench and self.workbench.host.engine.finding)


def answer_question(answers, faults):
    """A question that no step expects would wait for ever, and is a fault."""
    box = QApplication.activeModalWidget()
    if not isinstance(box, QMessageBox):
        return
    if expected := [start for start in answers if box.text().startswith(start)]:
        box.button(answers.pop(expected[0])).click()
    else:
        faults.append(f"QGIS asked: {box.text()}\n")
        box.close()


def run_steps(scripts, folder, given):
    """Call each of the scripts' `STEPS`. Record what it returns, or how it failed."""

    def run():
        faults, record = [], {}
        faulthandler.enable(sys.__stderr__)
        # QGIS's own hook opens a dialog, which nobody would close.
        sys.excepthook = lambda *fault: faults.extend(traceback.format_exception(*fault))
        iface.mainWindow().setFixedSize(1366, 768)
        iface.mainWindow().move(0, 0)
        session = Session(folder, given)
        doorman = QTimer(iface.mainWindow())
        doorman.timeout.connect(lambda: answer_question(session.answers, faults))
        doorman.start(300)
        try:
            for step in (step for script in scripts for step in runpy.run_path(script)["STEPS"]):
                figures = None
                # A step that hangs ends QGIS, with every thread's traceback.
                faulthandler.dump_traceback_later(
                    _PATIENCE_S.get(step.__name__, 180), exit=True, file=sys.__stderr__
                )
                try:
                    figures = step(session)
                except Exception:
                    faults.append(traceback.format_exc())
                record[step.__name__] = {"fault": "".join(faults), "figures": figures}
                faults.clear()
                (session.folder / "record.json").write_text(json.dumps(record, indent=1))
        finally:
            leave()

    def leave():
        """Quit, once QGIS has no layers or tasks of its own to ask about."""
        QgsProject.instance().clear()
        QgsProject.instance().setDirty(False)
        if QgsApplication.taskManager().countActiveTasks():
            QgsApplication.taskManager().cancelAll()
            QTimer.singleShot(100, leave)
        else:
            iface.actionExit().trigger()

    QTimer.singleShot(0, run)
