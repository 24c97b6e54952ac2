"""A gigabyte, interruptions, real data, and unloading in the middle of a job."""

import os
import signal
import sys
from pathlib import Path

from builders import driving
from builders.qgis_project import PROJECT, map_from_the_dock
from builders.real_qgis import workers_in
from qgis import core, utils
from qgis.PyQt import QtCore, QtWidgets
from qgis.utils import iface

HEAVY = ("rasterio", "sklearn", "numba", "scipy", "pyogrio", "h5py")


def open_a_gigabyte(session):
    PROJECT.clear()
    driving.drop(session.panel.form["model"], session.model)
    driving.drop(session.panel.form["cube"], session.given["gigabyte"])
    driving.adapt(session.panel)
    driving.wait_until(PROJECT.count)


def cancel_and_kill(session):
    panel, worker = session.panel, session.workbench.host.engine.long
    results = session.folder / "results"
    before = set(results.iterdir())
    for interrupt, said in (
        (lambda: driving.press(panel.runner.cancel_button), "Cancelled."),
        (lambda: os.kill(worker.process_id, signal.SIGKILL), "The engine stopped"),
    ):
        driving.press(panel.map_button)
        driving.wait_until(lambda: list(results.glob(".leafcube-draft-*/*")))
        interrupt()
        driving.finish(panel)
        assert said in panel.outcome.text()
        driving.wait_until(lambda: set(results.iterdir()) == before, 10)
    with driving.StallWatch() as watch:
        map_from_the_dock(session)
        driving.pause(0.5)
    return {"stall": watch.longest_s, "by the clock": watch.by_the_clock_s}


def map_real_cubes(session):
    """ANGERS chlorophyll on a Cubert cube, an EnMAP tile, and NEON's, which QGIS cannot draw."""
    if "data" not in session.given:
        return None
    data, dialog = Path(session.given["data"]), session.workbench.open("train")
    dialog.form["spectra"].enter([str(data / "leaves" / "angers.csv")])
    driving.wait_until(lambda: dialog.found.spectra and dialog.found.spectra.samples == 308)
    driving.choose(dialog.form["target"], "chl_ab_ug_cm2")
    driving.choose(dialog.form["units"], "µg/cm²")
    driving.choose(dialog.form["level"], "leaf")
    with driving.StallWatch() as watch:
        driving.press(dialog.run_button)
        driving.finish(dialog)
    PROJECT.clear()
    session.panel.form["cube"].enter(None)
    driving.press(dialog.next_steps.map_button)
    figures = {"stall": watch.longest_s}
    for name in (
        "cubert_hydresgeo/Auto017.hdr",
        "enmap_potsdam/enmap_potsdam_tile_160_128.tif",
        "neon_sjer/ex.h5",
    ):
        cube = data / "cubes" / name
        beside = sorted(cube.parent.iterdir())
        driving.drop(session.panel.form["cube"], cube)
        driving.adapt(session.panel)
        (drawn,) = driving.wait_until(lambda cube=cube: PROJECT.mapLayersByName(cube.stem))
        value = map_from_the_dock(session)[0]
        assert value.extent() == drawn.extent() and value.crs() == drawn.crs()
        figures[cube.parent.name] = session.panel.result.maps[0].median
        before = drawn.source(), drawn.renderer().usesBands()
        session.panel.cube.show_cube(false_colour=True)
        driving.wait_until(lambda d=drawn, b=before: (d.source(), d.renderer().usesBands()) != b)
        assert PROJECT.count() == 4
        PROJECT.clear()
        assert sorted(cube.parent.iterdir()) == beside
    return figures


def unload_and_reload(session):
    driving.drop(session.panel.form["model"], session.model)
    driving.drop(session.panel.form["cube"], session.given["gigabyte"])
    driving.adapt(session.panel)
    driving.press(session.panel.probe.button)
    driving.press(session.panel.map_button)
    assert len(workers_in(session.folder)) == 2
    assert utils.unloadPlugin("leafcube")
    QtCore.QCoreApplication.sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete)
    driving.pause(0.5)
    window = iface.mainWindow()
    assert not workers_in(session.folder) and not list(session.folder.glob("results/.leafcube-*"))
    assert not window.findChild(QtCore.QObject, "leafcube_train")
    assert "Leafcube" not in [
        each.windowTitle() for each in window.findChildren(QtWidgets.QDockWidget)
    ]
    assert not core.QgsApplication.processingRegistry().providerById("leafcube")

    assert utils.loadPlugin("leafcube") and utils.startPlugin("leafcube")
    window.findChild(QtCore.QObject, "leafcube_panel").trigger()
    driving.adapt(session.panel)
    map_from_the_dock(session)
    return {"heavy modules": [name for name in HEAVY if name in sys.modules]}


def quit_during_a_job(session):
    """QGIS asks first. The second time, when these steps have ended, the answer is yes."""
    panel, results = session.panel, session.folder / "results"
    panel.form["output"].enter("unfinished.tif")
    driving.press(panel.map_button)
    driving.wait_until(lambda: list(results.glob(".leafcube-draft-*/*")))
    os.kill(session.workbench.host.engine.long.process_id, signal.SIGSTOP)
    PROJECT.clear()
    buttons = QtWidgets.QMessageBox.StandardButton
    session.answers["A Leafcube job is still running"] = buttons.No
    iface.actionExit().trigger()
    assert not session.answers and panel.runner.running
    session.answers["A Leafcube job is still running"] = buttons.Yes


STEPS = (
    open_a_gigabyte,
    cancel_and_kill,
    map_real_cubes,
    unload_and_reload,
    quit_during_a_job,
)
