"""One map of a gigabyte through the shell, the dock and Processing, all on the engine's Python."""

import os
import time
from dataclasses import replace
from pathlib import Path

import leafcube
import processing
from builders import driving, plots
from builders.qgis_project import PROJECT, layers_of
from qgis.PyQt import QtCore
from qgis.utils import iface

ROUNDS = 5


def command(session, *arguments):
    runtime, process = session.workbench.host.engine.finding.runtime, QtCore.QProcess()
    # `-m` finds the installed plugin in the working folder.
    process.setWorkingDirectory(str(Path(leafcube.__file__).parents[1]))
    replace(runtime, options=(*runtime.options, "-m", "leafcube")).start(process, *arguments)
    process.waitForFinished(600_000)
    assert process.exitCode() == 0, bytes(process.readAllStandardError())


def through_the_shell(session, output):
    command(session, "map", session.model, session.given["gigabyte"], "-o", output)


def through_the_dock(session, output):
    """Until the layers are there. It waits on a signal, since polling would take from the job."""
    loop = QtCore.QEventLoop()
    PROJECT.layersAdded.connect(loop.quit)
    QtCore.QTimer.singleShot(120_000, loop.quit)
    session.panel.form["output"].enter(str(output))
    driving.press(session.panel.map_button)
    loop.exec()
    assert layers_of(output), driving.everything_said()


def through_processing(session, output):
    given = {"MODEL": str(session.model), "CUBES": [session.given["gigabyte"]]}
    processing.run("leafcube:map", given | {"OUTPUT": str(output)})


def preview(session, output):
    driving.press(session.panel.preview_button)
    driving.wait_until(lambda: PROJECT.mapLayersByName("Preview: cover (%)"))


def clocks(session):
    """Seconds by the clock, and of CPU: QGIS's, its ended children's and its workers'."""
    engine = session.workbench.host.engine
    stats = (Path(f"/proc/{each.process_id}/stat") for each in (engine.quick, engine.long))
    ticks = sum(
        int(n) for each in stats for n in each.read_text().rpartition(")")[2].split()[11:13]
    )
    return time.perf_counter(), sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def time_a_map(session):
    """The best of some rounds, in which the ways take turns."""
    session.model, table = session.folder / "cover.leafcube", session.folder / "plots.csv"
    options = ("--target", "cover", "--units", "%", "--level", "canopy", "-o", session.model)
    command(session, "train", plots.write_plots(table), *options)
    driving.drop(session.panel, session.model)
    driving.drop(session.panel, session.given["gigabyte"])
    driving.adapt(session.panel)
    driving.wait_until(PROJECT.count)
    ways = {"shell": through_the_shell, "preview": preview, "dock": through_the_dock}
    ways["processing"] = through_processing
    runs = {name: [] for name in ways}
    for number in range(ROUNDS):
        for name, way in ways.items():
            driving.pause(0.5)
            driving.wait_until(lambda: not iface.mapCanvas().isDrawing())
            before = clocks(session)
            way(session, session.folder / f"{name}_{number}.tif")
            runs[name].append([b - a for a, b in zip(before, clocks(session), strict=True)])
    best = {
        name: [round(min(each), 2) for each in zip(*run, strict=True)] for name, run in runs.items()
    }
    return {name: {"seconds": seconds, "cpu": cpu} for name, (seconds, cpu) in best.items()}


STEPS = (time_a_map,)
