"""Ways in which the GUI thread and another could wait for each other."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import processing
from builders import plots
from builders.driving import pause
from builders.qgis_project import PROJECT, values_of
from leafcube.plugin.in_qgis.layers import open_raster
from qgis import core


def open_a_layer_without_python_under_qts_lock(session):
    """A thread that asks for the GIL there deadlocks with one that connects signals under it."""
    cube, asked = plots.write_field(session.folder / "threads.bil").with_suffix(".bil"), []
    set_data_source = core.QgsMapLayer.setDataSource

    def watched(layer, *arguments):
        layer.disconnectNotify = lambda signal: asked.append(bytes(signal.name()))
        set_data_source(layer, *arguments)
        del layer.disconnectNotify

    with patch.object(core.QgsRasterLayer, "setDataSource", watched), ThreadPoolExecutor() as pool:
        assert pool.submit(open_raster, cube, "cube").result().isValid()
    assert asked == []


def block_on_a_task_that_replaces_a_file(session):
    """A script that calls `waitForFinished` runs no event loop meanwhile."""
    path, cube = session.folder / "waited.tif", plots.write_field(session.folder / "waited.bil")
    given = {"CUBE": str(cube), "OUTPUT": str(path), "OVERWRITE": True}
    algorithm = core.QgsApplication.processingRegistry().algorithmById("leafcube:waterdemand")

    def value():
        return values_of(core.QgsRasterLayer(str(path)))[9, 9]

    def wait_for(eto):
        context, feedback = core.QgsProcessingContext(), core.QgsProcessingFeedback()
        task = core.QgsProcessingAlgRunnerTask(algorithm, given | {"ETO": eto}, context, feedback)
        core.QgsApplication.taskManager().addTask(task)
        finished = task.waitForFinished(40_000)
        pause(0.2 if finished else 5)
        assert finished
        return feedback.textLog()

    processing.run("leafcube:waterdemand", given | {"ETO": 1})
    unit = value()
    wait_for(2)
    assert abs(value() / unit - 2) < 1e-4

    layer = PROJECT.addMapLayer(core.QgsRasterLayer(str(path), "Waited"))
    with patch("leafcube.plugin.in_qgis.open_layers._PATIENCE_S", 1):
        assert "too busy to close the layer of waited.tif" in wait_for(3)
    assert layer.isValid() and abs(value() / unit - 2) < 1e-4
    PROJECT.removeMapLayer(layer)


STEPS = (open_a_layer_without_python_under_qts_lock, block_on_a_task_that_replaces_a_file)
