import csv

import pytest
from builders.cubes import TRANSFORM
from builders.driving import drop, finish, press, type_into, wait_until
from builders.plots import COLUMNS, COVER, ROWS, write_field, write_plots
from leafcube.core.jobs.catalogue import JOBS
from leafcube.core.jobs.requests.inputs import inputs_of
from leafcube.plugin.geometry import polygon, write_area
from leafcube.plugin.qt import QtCore, QtWidgets
from leafcube.plugin.screens.map_panel import MapPanel
from leafcube.plugin.widgets.labels import Notes

GENERATED = [job for job in JOBS if job.help and job.name not in ("demo", "train")]


@pytest.mark.parametrize("job", GENERATED, ids=lambda job: job.name)
def test_the_menu_opens_a_form_with_every_field(job, workbench, window):
    assert window.findChild(QtCore.QObject, f"leafcube_{job.name}") is not None
    dialog = workbench.open(job.name)
    assert set(dialog.form.rows) == {field.name for field in inputs_of(job.request)}
    assert dialog.minimumSizeHint().width() < 800 and dialog.minimumSizeHint().height() < 500
    press(dialog.run_button)
    assert any(row.error.isVisible() for row in dialog.form.rows.values())


def test_many_cubes_become_one_mosaic_that_can_be_summarised(
    workbench, tmp_path, field, cover_model, results
):
    size, _, west, _, _, north = TRANSFORM
    beside = f"UTM, 1, 1, {west + COLUMNS * size}, {north}, {size}, {size}, 33, North, WGS-84"
    dialog = workbench.open("map")
    drop(dialog.form["model"], cover_model)
    drop(
        dialog.form["cubes"], field, write_field(tmp_path / "east.bil", map_info=beside.split(", "))
    )
    press(dialog.run_button)
    finish(dialog)
    layers = wait_until(lambda: workbench.host.view.layers)
    assert len(layers) == 3 and layers[0].image.width() == 2 * COLUMNS

    east, south = west + COLUMNS * size, north - ROWS * size
    outline = polygon([(west, north), (east, north), (east, south), (west, south)])
    dialog = workbench.open("fields")
    drop(dialog.form["map"], *results.glob("*/*.vrt"))
    drop(dialog.form["polygons"], write_area(tmp_path / "f.geojson", [outline], "EPSG:32633"))
    type_into(dialog.form["output"], "fields.csv")
    assert dialog.runner.running, "Enter runs the job"
    finish(dialog)
    with (results / "fields.csv").open(encoding="utf-8-sig") as table:
        assert float(next(csv.DictReader(table))["mean"]) == pytest.approx(COVER[1:].mean(), abs=1)


def test_numbers_may_be_typed_in_the_users_notation(workbench):
    editor = workbench.open("water-demand").form["eto"]
    QtCore.QLocale.setDefault(QtCore.QLocale("de_DE"))
    try:
        assert [editor.parse(text) for text in ("3,5", "3.5", "1e1")] == [3.5, 3.5, 10]
    finally:
        QtCore.QLocale.setDefault(QtCore.QLocale.system())


def test_every_label_and_button_of_the_dock_is_listed_and_translated(application, window, tmp_path):
    import runpy
    from pathlib import Path

    script = Path(__file__).parents[2] / "scripts" / "list_strings.py"
    listed = set(runpy.run_path(str(script))["strings"]())

    class Marking(QtCore.QTranslator):
        def translate(self, context, text, *_):
            return f"»{text}" if context == "Leafcube" and text in listed else None

    translator = Marking()
    application.installTranslator(translator)
    try:
        panel = MapPanel(window.host)
    finally:
        application.removeTranslator(translator)
    parts = panel.findChildren((QtWidgets.QLabel, QtWidgets.QAbstractButton))
    texts = {part.text() for part in parts} - {"", "…"}
    assert "»Sun zenith (°)" in texts
    assert not [text for text in texts if not text.startswith("»")]


def test_cubes_dropped_on_the_dock_are_mapped_together_and_a_bad_one_is_named(
    panel, workbench, field, cover_model, tmp_path
):
    drop(panel, field, field.with_suffix(".bil"))
    assert not workbench.dialogs
    (tmp_path / "broken.hdr").write_text("ENVI")
    drop(panel, field, tmp_path / "broken.hdr")
    dialog = workbench.dialogs["map"]
    press(dialog.run_button)
    finish(dialog)
    assert "not mapped: 1 (broken.hdr)" in dialog.problem.text()
    (summary,) = dialog.result.maps
    assert summary.trait == "cover"
    assert workbench.open("fields").form["map"].value() == summary.path


def test_gathering_writes_a_table_though_none_is_named(workbench, tmp_path, results):
    dialog = workbench.open("spectra", {"spectra": [str(write_plots(tmp_path / "plots.csv"))]})
    assert not dialog.form["overwrite"].isVisible()
    press(dialog.run_button)
    finish(dialog)
    assert (results / "plots_spectra.csv").is_file() and dialog.next_steps.table_button.isVisible()
    dialog.form["output"].enter("mine.csv")
    assert dialog.form["overwrite"].isVisible()


def test_a_result_keeps_its_text_and_its_columns():
    notes = Notes()
    notes.say("Wrote <b>a&amp;b\n  Units     <i>%1\n  field  mean  <u>\n  A      2     x")
    assert notes.toPlainText().splitlines() == [
        "Wrote <b>a&amp;b",
        "Units: <i>%1",
        "  field  mean  <u>",
        "  A      2     x",
    ]
