"""Four users' jobs on a simulated survey, through the buttons that lead from step to step."""

import json
from pathlib import Path

import numpy as np
import processing
from builders.driving import adapt, choose, drop, press, type_into, wait_until
from builders.qgis_project import (
    PROJECT,
    column_of,
    layers_of,
    map_from_the_dock,
    run_dialog,
    top_layer,
    values_of,
)
from qgis import core
from qgis.PyQt import QtWidgets


def survey(session, name):
    (path,) = Path(session.given["survey"]).glob(name)
    return path


def truth(session, name):
    return np.array(json.loads(survey(session, "truth.json").read_text())[name])


def by_field(session, screen, polygons, zones=None):
    """From a screen that has made a map, to the layer of its polygons' values."""
    press(screen.next_steps.fields_button)
    dialog = session.workbench.dialogs["fields"]
    dialog.form["zones"].enter(zones)
    drop(dialog.form["polygons"], survey(session, polygons))
    run_dialog(dialog)
    session.photograph(f"fields-{polygons}", dialog)
    dialog.close()
    return top_layer()


def open_table(screen):
    """Press Open table, and give the number of rows that QGIS's attribute table shows."""
    screen.show()
    press(screen.next_steps.table_button)
    screen.close()
    windows = QtWidgets.QApplication.allWidgets()
    (table,) = (
        each
        for each in windows
        if each.metaObject().className() == "QgsAttributeTableView" and each.isVisible()
    )
    return table.model().rowCount()


def first_label(layer):
    context = core.QgsExpressionContext()
    context.setFeature(next(layer.getFeatures()))
    return core.QgsExpression(layer.labeling().settings().fieldName).evaluate(context)


def spectrometer_files_to_a_table_of_plots(session):
    PROJECT.clear()
    dialog, panel = session.workbench.open("train"), session.panel
    dialog.form.enter({"spectra": [], "level": None, "name": None, "output": None})
    panel.form["cube"].enter(None)
    drop(dialog, survey(session, "leaves"))
    drop(dialog.form["traits"], survey(session, "lab.xlsx"))
    wait_until(lambda: dialog.found.spectra and "W1" in dialog.found.spectra.columns)
    choose(dialog.form["target"], "Chl (µg/cm²)")
    session.photograph("train-from-files", dialog)
    assert run_dialog(dialog).units == "µg/cm²"
    drop(panel, survey(session, "flight.hdr"))
    press(dialog.next_steps.map_button)
    adapt(panel)
    map_from_the_dock(session)
    plots = by_field(session, panel, "plots.gpkg")
    session.photograph("chlorophyll-by-plot")
    means, true = np.array(column_of(plots, "mean")), truth(session, "chlorophyll")
    assert np.corrcoef(means, true)[0, 1] > 0.95
    assert abs(float(first_label(plots)) - means[0]) < 0.1
    assert open_table(session.workbench.dialogs["fields"]) == 300
    return {"bias": float(np.mean(means - true))}


def hyperion_and_weather_to_volumes(session):
    PROJECT.clear()
    panel = session.panel
    choose(panel.form["model"], "water demand")
    drop(panel, survey(session, "*.ZIP"))
    drop(panel.form["weather"], survey(session, "weather.csv"))
    wait_until(PROJECT.count)
    status = map_from_the_dock(session)[2]
    assert "not vegetation" not in [each.label for each in status.renderer().classes()]
    fields = by_field(session, panel, "farms.shp", zones="3")
    session.photograph("volumes-by-field")
    volumes = column_of(fields, "volume_m3")
    # The densest field is 69.12 ha with an NDVI of 0.82, under 35 mm of ETo.
    expected = 691_200 * 0.035 * (1.457 * 0.82 - 0.1725)
    assert volumes == sorted(volumes) and abs(volumes[-1] / expected - 1) < 0.1
    assert first_label(fields) == f"{volumes[0]:,.0f} m³"
    return {"volumes": volumes}


def hyperion_to_reflectance(session):
    dialog = session.workbench.open("reflectance")
    drop(dialog.form["cube"], survey(session, "*.ZIP"))
    session.photograph("reflectance-help", dialog)
    output = run_dialog(dialog).output
    session.photograph("reflectance", dialog)
    dialog.close()
    wait_until(lambda: layers_of(output))
    assert session.panel.cube.path == output and session.panel.cube.info.quantity == "reflectance"

    given = {"CUBE": str(survey(session, "*.ZIP")), "OUTPUT": "TEMPORARY_OUTPUT"}
    converted = processing.runAndLoadResults("leafcube:reflectance", given)["OUTPUT"]
    assert np.array_equal(*(values_of(layers_of(each)[0]) for each in (converted, output)))


def weighed_leaves_of_two_species_to_dust(session):
    PROJECT.clear()
    dialog, panel = session.workbench.open("train"), session.panel
    type_into(dialog.form["target"], "(W2 - W1) / area")
    type_into(dialog.form["name"], "dust")
    choose(dialog.form["units"], "g/m²")
    choose(dialog.form["recipe"], "dust")
    choose(dialog.form["per"], "Species")
    run_dialog(dialog)
    session.photograph("train-by-species", dialog)
    drop(panel, survey(session, "flight.hdr"))
    press(dialog.next_steps.map_button)
    dialog.form.enter({"per": None, "recipe": None, "traits": None, "target": None, "name": None})
    adapt(panel)
    assert panel.form["classes"].isVisible()
    drop(panel.form["classes"], survey(session, "fields.gpkg"))
    press(panel.preview_button)
    wait_until(lambda: PROJECT.mapLayersByName("Preview: dust (g/m²)"))
    map_from_the_dock(session)
    means = np.array(column_of(by_field(session, panel, "fields.gpkg"), "mean"))
    session.photograph("dust-by-field")
    panel.form["classes"].enter(None)
    # The western fields lie by the road.
    assert min(means[[0, 2]]) > max(means[[1, 3]]) + 1
    return {"errors": (means - truth(session, "dust")).round(2).tolist()}


def flight_lines_and_readings_to_every_plot(session):
    PROJECT.clear()
    lines = [survey(session, f"line{number}.hdr") for number in (1, 2, 3)]
    choose(session.panel.form["model"], "chlorophyll (starter)")
    dialog = session.workbench.open("calibrate")
    drop(dialog.form["cubes"], *lines)
    drop(dialog.form["at"], survey(session, "plots.gpkg"))
    drop(dialog.form["traits"], survey(session, "spad.xlsx"))
    wait_until(lambda: dialog.found.spectra and "SPAD" in dialog.found.spectra.columns)
    choose(dialog.form["target"], "SPAD")
    calibration = run_dialog(dialog)
    session.photograph("calibrate", dialog)
    assert calibration.plots == 40
    press(dialog.next_steps.map_button)
    mapping = session.workbench.dialogs["map"]
    (mosaic,) = run_dialog(mapping).mosaics
    session.photograph("map-many", mapping)
    wait_until(lambda: layers_of(mosaic))
    means = np.array(column_of(by_field(session, mapping, "plots.gpkg"), "mean"))
    session.photograph("spad-by-plot")
    rmse = float(np.sqrt(np.mean((means - truth(session, "spad")) ** 2)))
    assert len(means) == 300 and rmse < 3

    given = {"MODEL": "chlorophyll", "CUBES": list(map(str, lines)), "OUTPUT": "TEMPORARY_OUTPUT"}
    given |= {"AT": str(survey(session, "plots.gpkg")), "TRAITS": str(survey(session, "spad.xlsx"))}
    outputs = processing.run("leafcube:calibrate", given | {"TARGET": "SPAD"})
    assert outputs["SLOPE"] == calibration.slope and Path(outputs["OUTPUT"]).is_file()
    return {"rmse": rmse}


def check_gather_and_predict(session):
    dialog = session.workbench.open("info")
    drop(dialog.form["file"], survey(session, "flight.hdr"))
    wait_until(lambda: "220 × 160" in dialog.notes.toPlainText())
    session.photograph("info", dialog)
    dialog.close()
    for name in ("spectra", "predict"):
        PROJECT.clear()
        dialog = session.workbench.open(name)
        drop(dialog.form["spectra"], survey(session, "leaves"))
        run_dialog(dialog)
        session.photograph(name, dialog)
        assert open_table(dialog) == 120
    assert top_layer().fields().field("value").isNumeric()


STEPS = (
    spectrometer_files_to_a_table_of_plots,
    hyperion_and_weather_to_volumes,
    hyperion_to_reflectance,
    weighed_leaves_of_two_species_to_dust,
    flight_lines_and_readings_to_every_plot,
    check_gather_and_predict,
)
