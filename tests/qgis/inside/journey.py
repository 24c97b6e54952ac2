"""A user's first hour, inside a real QGIS. Each step leaves what the next one needs."""

import math
import os
import signal
import sys
import time
from pathlib import Path

import processing
from builders.real_qgis import workers_in
from osgeo import gdal
from qgis import core, utils
from qgis.PyQt import QtCore, QtWidgets
from qgis.utils import iface

PROJECT = core.QgsProject.instance()
HEAVY = ("rasterio", "sklearn", "numba", "scipy", "pyogrio", "h5py")


def install_the_zip(session):
    session.install_zip()
    # The steps can import these only now that the plugin is there.
    global driving, plots
    from builders import driving, plots

    assert session.workbench.dock.isVisible()
    assert iface.mainWindow().findChild(QtCore.QObject, "leafcube_train")
    return {"qgis": core.Qgis.version(), "qt": QtCore.QT_VERSION_STR, "python": sys.version[:4]}


def install_the_engine(session):
    engine, setup = session.workbench.host.engine, session.panel.setup
    if "python" in session.given:
        engine.check()
        assert driving.wait_until(lambda: engine.finding).runtime
        return None
    own = {
        folder: sorted(Path(folder).iterdir())
        for folder in sys.path
        if "-packages" in folder and Path(folder).is_dir()
    }
    driving.press(setup.install_button)
    driving.wait_until(setup.log.toPlainText)
    driving.press(setup.cancel_button)
    driving.wait_until(setup.install_button.isVisible)
    started = time.perf_counter()
    driving.press(setup.install_button)
    driving.wait_until(lambda: engine.ready or setup.install_button.isVisible(), 1200)
    assert engine.ready, setup.log.toPlainText()
    assert own == {folder: sorted(Path(folder).iterdir()) for folder in own}
    size = sum(path.stat().st_size for path in session.workbench.host.profile.rglob("*"))
    return {"seconds": time.perf_counter() - started, "megabytes": size / 1e6}


def read_the_proxy(session):
    """QGIS itself applies these settings only at its start, and they are gone by then."""
    stored, host = core.QgsSettings(), session.workbench.host
    assert host.proxy() == ""
    names = ("Enabled", "Type", "Host", "Port", "User", "Password")
    for name, value in zip(names, (True, "HttpProxy", "localhost", "1", "a@b", "c:d"), strict=True):
        stored.setValue(f"proxy/proxy{name}", value)
    address = host.proxy()
    stored.remove("proxy")
    assert address == "http://a%40b:c%3Ad@localhost:1"


def layers_of(path):
    nodes = PROJECT.layerTreeRoot().findLayers()
    return [node.layer() for node in nodes if node.layer().source() == str(path)]


def map_from_the_dock(session):
    """Press Map, and give the map's layers."""
    driving.press(session.panel.map_button)
    driving.finish(session.panel)
    assert session.panel.outcome.text().startswith("Done"), driving.everything_said()
    return driving.wait_until(lambda: layers_of(session.panel.result.maps[0].path))


def values_of(layer):
    raster = gdal.Open(layer.source())
    return raster.GetRasterBand(1).ReadAsArray()


def try_the_sample_data(session):
    driving.press(session.panel.demo_button)
    driving.finish(session.panel)
    driving.adapt(session.panel)
    driving.wait_until(lambda: PROJECT.count() == 10)
    root = PROJECT.layerTreeRoot()
    assert len(root.findGroups()) == 3 and "Simulated" in session.panel.demo_note.text()
    assert [layer.name() for layer in root.checkedLayers()] == ["chlorophyll (µg/cm²)", "field"]
    root.findLayers()[2].setItemVisibilityChecked(True)
    assert [layer.name() for layer in root.checkedLayers()] == ["Status", "field"]
    assert "µg/cm²" in map_from_the_dock(session)[0].name()


def train(session):
    PROJECT.clear()
    with driving.StallWatch() as watch:
        dialog = session.workbench.open("train")
        driving.pause(0.5)
    opening = watch.longest_s
    dialog.form["spectra"].enter([])
    driving.drop(dialog, plots.write_plots(session.folder / "plots.csv"))
    driving.wait_until(lambda: dialog.spectra and dialog.spectra.samples == 60)
    driving.choose(dialog.form["target"], "cover")
    driving.choose(dialog.form["units"], "%")
    driving.choose(dialog.form["level"], "canopy")
    with driving.StallWatch() as watch:
        driving.press(dialog.train_button)
        driving.finish(dialog)
        assert dialog.result.rmse < 1 and dialog.leaderboard.topLevelItemCount() > 10
        dialog.tabs.setCurrentIndex(2)
        for place in range(dialog.figures.titles.count()):
            dialog.figures.titles.setCurrentRow(place)
            driving.wait_until(lambda: dialog.figures.picture.image)
    driving.press(dialog.next_steps.map_button)
    session.model = dialog.result.output
    return {"stall": watch.longest_s, "by the clock": watch.by_the_clock_s, "opening": opening}


def map_a_layer(session):
    session.field = plots.write_field(session.folder / "feld ü 1.bil")
    PROJECT.addMapLayer(core.QgsRasterLayer(str(session.field.with_suffix(".bil")), "My field"))
    driving.pause(0.3)
    driving.choose(session.panel.form["cube"], "My field")
    driving.adapt(session.panel)
    value, uncertainty, status = map_from_the_dock(session)
    assert abs(values_of(value) - plots.COVER)[5:15, 5:25].max() < 1
    assert value.name() == "cover (%)" and value.crs().authid() == "EPSG:32633"
    assert [each.renderer().usesBands() for each in (value, uncertainty, status)] == [[1], [2], [3]]
    assert value.legendSymbologyItems()[0][0].endswith(" %")
    assert "not vegetation" in [each.label for each in status.renderer().classes()]

    session.panel.cube.show_cube(false_colour=True)
    cube, wanted = PROJECT.mapLayersByName("My field")[0], session.panel.cube.info.false_colour
    driving.wait_until(lambda: cube.renderer().usesBands() == list(wanted))


def on_canvas(row, column):
    """A pixel's centre in the canvas's CRS."""
    source = core.QgsCoordinateReferenceSystem("EPSG:32633")
    to_canvas = core.QgsCoordinateTransform(source, PROJECT.crs(), PROJECT)
    return to_canvas.transform(*plots.centre_of(row, column))


def probe_and_preview_in_another_crs(session):
    panel, canvas = session.panel, iface.mapCanvas()
    PROJECT.setCrs(core.QgsCoordinateReferenceSystem("EPSG:4326"))
    canvas.setExtent(core.QgsRectangle(on_canvas(4, 18), on_canvas(10, 26)))
    driving.press(panel.probe_button)
    place = canvas.getCoordinateTransform().transform(on_canvas(7, 22))
    driving.click_at(canvas.viewport(), place.x(), place.y())
    pixel = driving.wait_until(lambda: panel.probe.plot.pixel)
    assert (panel.probe.row.value(), panel.probe.column.value()) == (7, 22)
    assert abs(pixel.value - plots.COVER[7, 22]) < 1
    iface.actionPan().trigger()
    assert not panel.probe_button.isChecked()

    driving.press(panel.preview_button)
    (preview,) = driving.wait_until(lambda: PROJECT.mapLayersByName("Preview: cover (%)"))
    value, _ = preview.dataProvider().sample(core.QgsPointXY(*plots.centre_of(7, 22)), 1)
    assert abs(value - pixel.value) < 0.01 and preview.width() < plots.COLUMNS


def map_areas(session):
    area = session.panel.form["area"]
    driving.choose(area, "current view")
    values = values_of(map_from_the_dock(session)[0])
    assert not math.isnan(values[7, 22]) and math.isnan(values[7, 5])
    assert not PROJECT.mapLayersByName("Preview: cover (%)")

    session.polygons = layer = core.QgsVectorLayer("Polygon?crs=EPSG:4326", "Beds", "memory")
    for first, last in (((2.5, 2.5), (6.5, 7.5)), ((10.5, 10.5), (12.5, 13.5))):
        feature = core.QgsFeature()
        corners = core.QgsRectangle(on_canvas(*first), on_canvas(*last))
        feature.setGeometry(core.QgsGeometry.fromRect(corners))
        layer.dataProvider().addFeatures([feature])
    PROJECT.addMapLayer(layer)
    driving.pause(0.1)
    driving.choose(area, "selected polygons")
    driving.press(session.panel.map_button)
    assert "No polygons are selected" in session.panel.form.row("area").error.text()
    layer.selectByIds([1])
    assert (values_of(map_from_the_dock(session)[0]) > 0).sum() == 4 * 5
    driving.choose(area, "Beds")
    assert (values_of(map_from_the_dock(session)[0]) > 0).sum() == 4 * 5 + 2 * 3
    driving.choose(area, "whole cube")


def replace_a_map(session):
    form, path = session.panel.form, session.panel.result.maps[0].path
    groups = len(PROJECT.layerTreeRoot().findGroups())
    old = layers_of(path)[0].id()
    form["output"].enter(str(path))
    form["overwrite"].enter(True)
    map_from_the_dock(session)
    driving.wait_until(lambda: PROJECT.mapLayer(old) is None)
    assert len(layers_of(path)) == 3 and len(PROJECT.layerTreeRoot().findGroups()) == groups
    assert (values_of(layers_of(path)[0]) > 0).sum() > 500
    form["output"].enter(None)


def divide_into_zones(session):
    whole = map_from_the_dock(session)[0]
    dialog = session.workbench.open("fields")
    driving.choose(dialog.form["map"], Path(whole.source()).name)
    driving.choose(dialog.form["polygons"], "Beds")
    driving.type_into(dialog.form["zones"], 2)
    driving.finish(dialog)
    zones, fields = (node.layer() for node in PROJECT.layerTreeRoot().findLayers()[:2])
    assert [each.label() for each in zones.renderer().categories()] == ["Zone 1", "Zone 2"]
    assert fields.featureCount() == 2
    dialog.close()

    given = {"MAP": whole, "POLYGONS": session.polygons, "OUTPUT": "TEMPORARY_OUTPUT"}
    before = PROJECT.count()
    assert processing.runAndLoadResults("leafcube:fields", given)["FIELDS"] == 2
    assert PROJECT.count() == before + 1


def run_algorithms(session):
    registry = core.QgsApplication.processingRegistry()
    algorithms = registry.providerById("leafcube").algorithms()
    assert len(algorithms) >= 10 and all(each.shortHelpString() for each in algorithms)
    for algorithm in algorithms:
        dialog = processing.createAlgorithmDialog(algorithm.id())
        dialog.deleteLater()

    cube = PROJECT.mapLayersByName("My field")[0]
    selected = core.QgsProcessingFeatureSourceDefinition(session.polygons.id(), True)
    given = {"MODEL": str(session.model), "CUBES": [cube], "OUTPUT": "TEMPORARY_OUTPUT"}
    outputs = processing.runAndLoadResults("leafcube:map", given | {"AREA": selected})
    (layer,) = layers_of(outputs["OUTPUT"])
    assert layer.renderer().type() == "singlebandpseudocolor" and (values_of(layer) > 0).sum() == 20
    try:
        processing.run("leafcube:map", given | {"OUTPUT": outputs["OUTPUT"]})
    except core.QgsProcessingException as error:
        assert "“Overwrite”" in str(error)
    else:
        raise AssertionError("a map was replaced unasked")

    twin = str(plots.write_field(session.folder / "twin.bil"))
    outputs = processing.runAndLoadResults("leafcube:map", given | {"CUBES": [cube.id(), twin]})
    assert outputs["OUTPUT"].endswith(".vrt") and len(layers_of(outputs["OUTPUT"])) == 1


def run_a_model_of_algorithms(session):
    """Train, map and summarise, chained as the model designer chains them."""
    source, model = core.QgsProcessingModelChildParameterSource, core.QgsProcessingModelAlgorithm()
    fixed, after = source.fromStaticValue, lambda child: source.fromChildOutput(child, "OUTPUT")
    table = session.folder / "beds.csv"
    steps = {
        "train": {
            "SPECTRA": fixed([str(session.folder / "plots.csv")]),
            **{"TARGET": fixed("cover"), "LEVEL": fixed("canopy"), "LEARNER": fixed("plsr")},
        },
        "map": {"MODEL": after("train"), "CUBES": fixed([str(session.field)])},
        "fields": {"MAP": after("map"), "POLYGONS": fixed(session.polygons.id())},
    }
    for name, sources in steps.items():
        child = core.QgsProcessingModelChildAlgorithm(f"leafcube:{name}")
        child.setChildId(name)
        for parameter, value in sources.items():
            child.addParameterSources(parameter, [value])
        if name == "fields":
            output = core.QgsProcessingModelOutput("table")
            output.setChildId(name)
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"table": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    processing.run(model, {model.destinationParameterDefinitions()[0].name(): str(table)})
    header, first, _ = (line.split(",") for line in table.read_text("utf-8-sig").splitlines())
    assert abs(float(first[header.index("mean")]) - plots.COVER[3:7, 3:8].mean()) < 1


def run_a_batch(session):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    algorithm = core.QgsApplication.processingRegistry().createAlgorithmById("leafcube:waterdemand")
    dialog = BatchAlgorithmDialog(algorithm, iface.mainWindow())
    outputs = [session.folder / f"water_{eto}.tif" for eto in (2, 6)]
    rows = [
        {"CUBE": str(session.field), "ETO": eto, "OUTPUT": str(path)}
        for eto, path in zip((2, 6), outputs, strict=True)
    ]
    panel, context = dialog.mainWidget(), core.QgsProcessingContext()
    while panel.batchRowCount() < len(rows):
        panel.addRow()
    for number, row in enumerate(rows):
        column = panel.parameter_to_column
        panel.tblParameters.cellWidget(number + 1, column["OUTPUT"]).setValue(row.pop("OUTPUT"))
        for name, value in row.items():
            panel.wrappers[number][column[name]].setParameterValue(value, context)
    dialog.runAlgorithm()
    driving.wait_until(lambda: all(path.exists() for path in outputs))
    driving.pause(1)
    low, high = (values_of(core.QgsRasterLayer(str(path)))[9, 9] for path in outputs)
    assert abs(high / low - 3) < 1e-3


def from_the_shell(session, output):
    process, started = QtCore.QProcess(), time.perf_counter()
    arguments = ("map", session.model, session.given["gigabyte"], "-o", output, "--overwrite")
    from leafcube.plugin.engine.runtime import Runtime

    shell = Runtime(Path(session.given["shell"]), hidden=("PYTHON", "PROJ_", "GDAL_"))
    shell.start(process, "-m", "leafcube", *arguments)
    process.waitForFinished(600_000)
    assert process.exitCode() == 0, bytes(process.readAllStandardError())
    return time.perf_counter() - started


def map_a_gigabyte(session):
    PROJECT.clear()
    panel, canvas = session.panel, iface.mapCanvas()
    with driving.StallWatch() as opening:
        driving.drop(panel.form["cube"], session.given["gigabyte"])
        driving.adapt(panel)
        driving.wait_until(PROJECT.count)
    dock, shell, previews, watches = [], [], [], []
    for _ in range(3):
        driving.pause(0.5)
        driving.wait_until(lambda: not canvas.isDrawing())
        shell.append(from_the_shell(session, session.folder / "shell.tif"))
        with driving.StallWatch() as watch:
            started = time.perf_counter()
            driving.press(panel.preview_button)
            driving.wait_until(lambda: PROJECT.mapLayersByName("Preview: cover (%)"))
            previews.append(time.perf_counter() - started)
            driving.pause(0.5)
            started = time.perf_counter()
            map_from_the_dock(session)
            dock.append(time.perf_counter() - started)
            driving.pause(0.5)
        watches.append(watch)
    return {
        **{"dock": min(dock), "shell": min(shell), "preview": min(previews)},
        "stall": max(watch.longest_s for watch in watches),
        "by the clock": max(watch.by_the_clock_s for watch in watches),
        "opening": opening.longest_s,
    }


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
    map_from_the_dock(session)


def map_real_cubes(session):
    """ANGERS chlorophyll on a Cubert cube, an EnMAP tile, and NEON's, which QGIS cannot draw."""
    if "data" not in session.given:
        return None
    data, dialog = Path(session.given["data"]), session.workbench.open("train")
    dialog.form["spectra"].enter([str(data / "leaves" / "angers.csv")])
    driving.wait_until(lambda: dialog.spectra and dialog.spectra.samples == 308)
    driving.choose(dialog.form["target"], "chl_ab_ug_cm2")
    driving.choose(dialog.form["units"], "µg/cm²")
    driving.choose(dialog.form["level"], "leaf")
    with driving.StallWatch() as watch:
        driving.press(dialog.train_button)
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
    driving.press(session.panel.probe_button)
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


STEPS = (
    install_the_zip,
    install_the_engine,
    read_the_proxy,
    try_the_sample_data,
    train,
    map_a_layer,
    probe_and_preview_in_another_crs,
    map_areas,
    replace_a_map,
    divide_into_zones,
    run_algorithms,
    run_a_model_of_algorithms,
    run_a_batch,
    map_a_gigabyte,
    cancel_and_kill,
    map_real_cubes,
    unload_and_reload,
)
