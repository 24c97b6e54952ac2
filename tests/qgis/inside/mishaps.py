"""Outputs that are open as layers, saved projects, bad folders, and text that looks like markup."""

from contextlib import contextmanager
from pathlib import Path

import processing
from builders import plots
from builders.driving import adapt, choose, drop, finish, pause, press, wait_until
from builders.qgis_project import PROJECT, column_of, layers_of, map_from_the_dock, run_dialog
from leafcube.plugin.engine import worker
from leafcube.plugin.engine.open_files import OpenFiles
from leafcube.plugin.geometry import polygon, write_area
from qgis import core
from qgis.PyQt import QtWidgets
from qgis.utils import iface

_LIKE_WINDOWS = """
import os, runpy

def replace(source, target, replace=os.replace):
    handles = f"/proc/{{os.getppid()}}/fd"
    if str(target) in [os.path.realpath(f"{{handles}}/{{each}}") for each in os.listdir(handles)]:
        raise PermissionError(13, "Access is denied")
    replace(source, target)

os.replace = replace
runpy.run_path({launcher!r}, run_name="__main__")
"""


@contextmanager
def like_windows(session):
    """Workers that cannot replace a file while QGIS has it open."""
    real, long = worker.LAUNCHER, session.workbench.host.engine.long
    worker.LAUNCHER = session.folder / "windows_launch.py"
    worker.LAUNCHER.write_text(_LIKE_WINDOWS.format(launcher=str(real)))
    long.stop()
    try:
        yield
    finally:
        worker.LAUNCHER = real
        long.stop()
        long.warm()


def shown_value(layer):
    """Through the layer's own handle on its file, as it is drawn."""
    return layer.dataProvider().sample(core.QgsPointXY(*plots.centre_of(9, 9)), 1)[0]


def drawn():
    iface.mapCanvas().refresh()
    pause(0.2)
    wait_until(lambda: not iface.mapCanvas().isDrawing())


def replace_an_open_map(session):
    PROJECT.clear()
    panel, path = session.panel, session.folder / "results" / "open.tif"
    choose(panel.form["model"], "water demand")
    drop(panel.form["cube"], session.field)
    panel.form.enter({"weather": None, "eto": "1", "output": str(path)})
    wait_until(lambda: panel.cube.info)
    unit = shown_value(map_from_the_dock(session)[0])
    own = PROJECT.addMapLayer(core.QgsRasterLayer(str(path), "Mine"))
    own.setRenderer(core.QgsSingleBandGrayRenderer(own.dataProvider(), 2))
    drawn()

    def shows(eto):
        values = [shown_value(layer) / unit for layer in layers_of(path)]
        return len(values) == 4 and all(abs(value - eto) < 1e-4 for value in values)

    with like_windows(session):
        long = session.workbench.host.engine.long
        layers, long.open_files = long.open_files, OpenFiles()
        panel.form.enter({"eto": "2", "overwrite": True})
        before = path.read_bytes()
        press(panel.map_button)
        finish(panel)
        long.open_files = layers
        assert "has the file open" in panel.form.row("output").error.text()
        assert path.read_bytes() == before and shows(1)

        iface.mapCanvas().refresh()
        map_from_the_dock(session)
        wait_until(lambda: shows(2), 5)

        given = {"CUBE": str(session.field), "OUTPUT": str(path), "OVERWRITE": True}
        processing.run("leafcube:waterdemand", given | {"ETO": 3})
        assert shows(3)
        algorithm = core.QgsApplication.processingRegistry().algorithmById("leafcube:waterdemand")
        context, ended = core.QgsProcessingContext(), []
        task = core.QgsProcessingAlgRunnerTask(algorithm, given | {"ETO": 4}, context)
        task.executed.connect(lambda succeeded, _: ended.append(succeeded))
        core.QgsApplication.taskManager().addTask(task)
        assert wait_until(ended.copy) == [True] and shows(4)
    assert own.name() == "Mine" and own.renderer().usesBands() == [2]
    panel.form["output"].enter(None)


def replace_open_fields_and_zones(session):
    corners = [plots.centre_of(*each) for each in ((2, 2), (2, 25), (15, 25), (15, 2))]
    area = write_area(session.folder / "bed.geojson", [polygon(corners)], "EPSG:32633")
    dialog, results = session.workbench.open("fields"), session.folder / "results"
    states = {"map": str(results / "open.tif"), "polygons": str(area), "zones": "2"}
    dialog.form.enter(states | {"output": "open.gpkg", "zones_output": "open.shp"})
    run_dialog(dialog)
    (fields,), (zones,) = layers_of(results / "open.gpkg"), layers_of(results / "open.shp")
    (pixels,), count = column_of(fields, "pixels"), PROJECT.count()
    drawn()
    with like_windows(session):
        dialog.form.enter({"zones": "3", "buffer": "-2", "overwrite": True})
        fields.startEditing()
        press(dialog.run_button)
        finish(dialog)
        assert "is being edited" in dialog.form.row("output").error.text()
        assert fields.isEditable() and column_of(fields, "pixels") == [pixels]
        fields.rollBack()
        run_dialog(dialog)
    assert PROJECT.count() == count and column_of(fields, "pixels")[0] < pixels
    assert set(column_of(zones, "zone")) == {1, 2, 3} and len(zones.renderer().categories()) == 3
    dialog.form.enter(dict.fromkeys(("output", "zones_output", "zones", "buffer")))
    dialog.close()


def replace_the_maps_of_an_open_mosaic(session):
    PROJECT.clear()
    cubes = [str(session.field), str(plots.write_field(session.folder / "again.bil"))]
    dialog = session.workbench.open("map", {"model": str(session.model), "cubes": cubes})
    dialog.form["output"].enter("campaign")
    (mosaic,) = run_dialog(dialog).mosaics
    own = PROJECT.addMapLayer(core.QgsRasterLayer(str(mosaic), "Mine"))
    drawn()
    assert abs(shown_value(own) - plots.COVER[9, 9]) < 1
    with like_windows(session):
        dialog.form.enter({"mask": str(session.folder / "bed.geojson"), "overwrite": True})
        assert not run_dialog(dialog).failed
    assert own.isValid() and not shown_value(own) > 0
    dialog.form.enter({"model": None, "cubes": [], "mask": None, "output": None})
    dialog.close()


def write_where_it_cannot_be_done(session):
    panel = session.panel
    panel.form["output"].enter(str(session.field / "map.tif"))
    press(panel.map_button)
    finish(panel)
    assert "Choose another folder" in panel.form.row("output").error.text()
    panel.form["output"].enter(None)


def keep_text_that_looks_like_markup(session):
    name, units = "<b>N & P<i>", "<u>%1 & %n"
    table = session.folder / "<h1>a&b %s.csv"
    table.write_text(plots.write_plots(table).read_text().replace("cover", name, 1))
    given = {"SPECTRA": [str(table)], "TARGET": name, "UNITS": units, "LEVEL": "canopy"}
    model = session.folder / "<i>a&b.leafcube"
    given |= {"LEARNER": "plsr", "FEATURES": "bands", "OUTPUT": str(model)}
    dialog, ended = processing.createAlgorithmDialog("leafcube:train", given), []
    dialog.algorithmFinished.connect(lambda succeeded, _: ended.append(succeeded))
    dialog.show()
    dialog.runAlgorithm()
    assert wait_until(ended.copy) == [True]
    log = dialog.findChild(QtWidgets.QTextEdit, "txtLog").toPlainText()
    dialog.close()
    assert f"Wrote {model}" in log

    panel = session.panel
    drop(panel, model)
    adapt(panel)
    value = map_from_the_dock(session)[0]
    session.photograph("markup")
    assert value.name() == f"{name} ({units})" and units in panel.outcome.text()
    assert name in panel.details.toPlainText() and units in panel.matching.expected.text()

    session.workbench.host.engine.long.logged.emit("in <module> & more")
    logs = iface.mainWindow().findChild(QtWidgets.QDockWidget, "MessageLog")
    texts = logs.findChildren(QtWidgets.QPlainTextEdit)
    assert any("in ‹module› & more" in each.toPlainText() for each in texts)


def reopen_a_project_with_a_preview(session):
    """A preview that was saved outlasts the plugin, and one that was not leaves nothing."""
    PROJECT.clear()
    panel, saved = session.panel, session.folder / "saved.qgz"
    drop(panel, session.model)
    panel.cube.show_cube(false_colour=False)
    adapt(panel)
    wait_until(PROJECT.count)
    previews = []
    for _ in range(2):
        press(panel.preview_button)
        wait_until(
            lambda: (
                {each.source() for each in PROJECT.mapLayersByName("Preview: cover (%)")}
                - {*previews}
            )
        )
        previews.append(PROJECT.mapLayersByName("Preview: cover (%)")[0].source())
        assert saved.exists() or PROJECT.write(str(saved))
    session.restart_plugin()
    assert [Path(each).exists() for each in previews] == [True, False] and PROJECT.count() == 1
    assert PROJECT.read(str(saved))
    (preview,) = layers_of(previews[0])
    assert abs(shown_value(preview) - plots.COVER[9, 9]) < 1
    adapt(session.panel)
    map_from_the_dock(session)
    assert not layers_of(previews[0])


STEPS = (
    replace_an_open_map,
    replace_open_fields_and_zones,
    replace_the_maps_of_an_open_mosaic,
    write_where_it_cannot_be_done,
    keep_text_that_looks_like_markup,
    reopen_a_project_with_a_preview,
)
