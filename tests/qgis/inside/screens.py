"""Steps that photograph every screen with real data, for scripts/screenshots.py."""

import shutil
from pathlib import Path

import processing
from builders.driving import adapt, choose, click_at, drop, finish, press, wait_until
from leafcube.plugin import settings
from osgeo import gdal
from qgis.core import QgsProject
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface


def first_run(session):
    iface.newProject()
    iface.mainWindow().findChild(QDockWidget, "Browser").hide()
    session.photograph("first-run")
    settings.remember("python", session.given["engine"])
    session.workbench.host.engine.check()


def train(session):
    dialog = session.workbench.open("train")
    session.photograph("training-empty", dialog)
    drop(dialog, Path(session.given["data"]) / "leaves" / "angers.csv")
    wait_until(lambda: dialog.samples.plot.image)
    choose(dialog.form["target"], "chl_ab_ug_cm2")
    dialog.form["name"].enter("chlorophyll")
    choose(dialog.form["units"], "µg/cm²")
    dialog.form["output"].enter("angers.leafcube")
    session.photograph("training", dialog)
    press(dialog.run_button)
    wait_until(dialog.leaderboard.topLevelItemCount)
    session.photograph("training-under-way", dialog)
    finish(dialog)
    session.photograph("leaderboard", dialog)
    dialog.tabs.setCurrentIndex(2)
    wait_until(lambda: dialog.figures.picture.image)
    session.photograph("figures", dialog)
    press(dialog.next_steps.map_button)


def map_and_probe(session):
    tiles = session.folder / "tiles"
    shutil.copytree(Path(session.given["data"]) / "cubes" / "enmap_potsdam", tiles)
    mosaic = session.folder / "enmap_potsdam.vrt"
    gdal.BuildVRT(str(mosaic), [str(path) for path in sorted(tiles.glob("*.tif"))]).FlushCache()
    panel, canvas = session.panel, iface.mapCanvas()
    drop(panel.form["cube"], mosaic)
    wait_until(lambda: panel.matching.match)
    session.photograph("adapting")
    adapt(panel)
    press(panel.map_button)
    finish(panel)
    wait_until(lambda: QgsProject.instance().count() == 4)
    canvas.zoomByFactor(0.8)
    session.photograph("map-in-qgis")
    press(panel.probe.button)
    click_at(canvas.viewport(), 0.55 * canvas.width(), 0.63 * canvas.height())
    wait_until(panel.probe.reading.text)
    session.photograph("probe", session.workbench.dock)
    press(panel.probe.button)
    panel.tabs.setCurrentWidget(panel.details)
    session.photograph("details", session.workbench.dock)
    panel.tabs.setCurrentIndex(0)


def preferences(session):
    dialog = session.workbench.open("settings")
    session.photograph("settings", dialog)
    dialog.reject()


def processing_dialog(session):
    dialog = processing.createAlgorithmDialog("leafcube:map")
    dialog.show()
    session.photograph("processing", dialog)
    dialog.close()


def water_demand(session):
    panel = session.panel
    panel.matching.plot.toggle(60, 70)
    wait_until(lambda: panel.matching.match)
    session.photograph("ticked-off", session.workbench.dock)
    choose(panel.form["model"], "water demand")
    press(panel.map_button)
    finish(panel)
    session.photograph("water-demand-error", session.workbench.dock)


def sample_data(session):
    iface.newProject()
    panel = session.workbench.open("demo")
    finish(panel)
    adapt(panel)
    session.photograph("sample-data")


STEPS = (first_run, train, map_and_probe, preferences, processing_dialog, water_demand, sample_data)
