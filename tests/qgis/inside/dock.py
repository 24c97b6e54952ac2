"""From the sample data to a map and its zones. Each step leaves what the next one needs."""

import math
from pathlib import Path

import processing
from builders import driving, plots
from builders.qgis_project import PROJECT, layers_of, map_from_the_dock, values_of
from qgis import core
from qgis.utils import iface


def on_canvas(row, column):
    """A pixel's centre in the canvas's CRS."""
    source = core.QgsCoordinateReferenceSystem("EPSG:32633")
    to_canvas = core.QgsCoordinateTransform(source, PROJECT.crs(), PROJECT)
    return to_canvas.transform(*plots.centre_of(row, column))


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
    driving.wait_until(lambda: dialog.found.spectra and dialog.found.spectra.samples == 60)
    driving.choose(dialog.form["target"], "cover")
    driving.choose(dialog.form["units"], "%")
    driving.choose(dialog.form["level"], "canopy")
    with driving.StallWatch() as watch:
        driving.press(dialog.run_button)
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


def probe_and_preview_in_another_crs(session):
    panel, canvas = session.panel, iface.mapCanvas()
    PROJECT.setCrs(core.QgsCoordinateReferenceSystem("EPSG:4326"))
    canvas.setExtent(core.QgsRectangle(on_canvas(4, 18), on_canvas(10, 26)))
    driving.press(panel.probe.button)
    place = canvas.getCoordinateTransform().transform(on_canvas(7, 22))
    driving.click_at(canvas.viewport(), place.x(), place.y())
    pixel = driving.wait_until(lambda: panel.probe.plot.pixel)
    assert (panel.probe.row.value(), panel.probe.column.value()) == (7, 22)
    assert abs(pixel.value - plots.COVER[7, 22]) < 1
    iface.actionPan().trigger()
    assert not panel.probe.button.isChecked()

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
    fields, zones = (node.layer() for node in PROJECT.layerTreeRoot().findLayers()[:2])
    assert [each.label() for each in zones.renderer().categories()] == ["Zone 1", "Zone 2"]
    assert fields.featureCount() == 2
    dialog.close()

    given = {"MAP": whole, "POLYGONS": session.polygons, "OUTPUT": "TEMPORARY_OUTPUT"}
    before = PROJECT.count()
    assert processing.runAndLoadResults("leafcube:fields", given)["FIELDS"] == 2
    assert PROJECT.count() == before + 1


STEPS = (
    read_the_proxy,
    try_the_sample_data,
    train,
    map_a_layer,
    probe_and_preview_in_another_crs,
    map_areas,
    replace_a_map,
    divide_into_zones,
)
