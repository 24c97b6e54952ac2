import os
import signal

import numpy as np
import pytest
import rasterio
from builders.driving import (
    QTest,
    adapt,
    choose,
    click_at,
    drop,
    finish,
    press,
    type_into,
    wait_until,
)
from builders.plots import COLUMNS, COVER, ROWS, centre_of, write_field
from leafcube.plugin.host import Source
from leafcube.plugin.qt import Qt, QtCore, QtWidgets
from leafcube.plugin.screens.map_panel import MapPanel


def mapped(panel):
    press(panel.map_button)
    finish(panel)
    with rasterio.open(panel.result.maps[0].path) as raster:
        return raster.read(1)


def click_pixel(view, row, column):
    (left, top), _, (right, bottom), _ = view.corners()
    x, y = centre_of(row, column)
    click_at(
        view, view.width() * (x - left) / (right - left), view.height() * (y - top) / (bottom - top)
    )


def test_a_map_recovers_the_known_trait_and_arrives_as_styled_layers(panel, window, results):
    assert "30 × 20 pixels" in panel.cube.facts.text()
    assert "RMSE" in panel.matching.expected.text()
    values = mapped(panel)
    assert np.nanmax(np.abs(values - COVER)) < 1
    assert np.isnan(values[0]).all() and np.isfinite(values[1:]).mean() > 0.9
    assert panel.result.maps[0].path == results / "field_cover.tif"

    wait_until(lambda: len(window.host.view.layers) == 4)
    status, uncertainty, value, _ = window.host.view.layers
    assert [each.visible for each in (status, uncertainty, value)] == [False, False, True]
    assert value.style.name == "cover (%)" and value.style.stops[0].label.endswith(" %")
    assert value.image.pixelColor(5, 0).alpha() == 0
    assert value.image.pixelColor(1, 5).lightness() < value.image.pixelColor(28, 5).lightness()
    colours = {stop.label: stop.colour for stop in status.style.stops}
    assert status.image.pixelColor(5, 0).name() == colours["not vegetation"]


def test_a_second_map_hides_the_first_and_never_replaces_it(panel, window, results):
    mapped(panel)
    mapped(panel)
    wait_until(lambda: len(window.host.view.layers) == 7)
    shown = [layer.name for layer in window.host.view.layers if layer.visible]
    assert shown == ["cover (%): field_cover_2", "field"]
    assert sorted(path.name for path in results.iterdir()) == [
        "field_cover.tif",
        "field_cover_2.tif",
    ]

    type_into(panel.form["output"], "field_cover.tif")
    press(panel.map_button)
    finish(panel)
    assert "replace it with “Overwrite”" in panel.form.row("output").error.text()
    assert panel.form["overwrite"].isVisible()
    panel.form["overwrite"].box.click()
    mapped(panel)
    assert not panel.form["overwrite"].value()


def test_the_probe_reads_the_pixel_that_is_clicked(panel, window):
    press(panel.probe.button)
    click_pixel(window.host.view, 7, 22)
    pixel = wait_until(lambda: panel.probe.plot.pixel)
    assert (panel.probe.row.value(), panel.probe.column.value()) == (7, 22)
    assert pixel.value == pytest.approx(COVER[7, 22], abs=1)
    assert "90%" in panel.probe.reading.text()
    panel.probe.row.setValue(0)
    wait_until(lambda: panel.probe.reading.text() == "No value: not vegetation.")
    click_pixel(window.host.view, -3, 5)
    assert "outside" in panel.probe.reading.text()


def test_preview_and_area_follow_the_view(panel, window):
    view = window.host.view
    view.zoom(3)
    view.pan(-150, 0)
    (left, top), _, (right, bottom), _ = view.corners()
    x, y = centre_of(*np.indices(COVER.shape))
    in_view = (x > left) & (x < right) & (y < top) & (y > bottom)
    assert 20 < in_view.sum() < 300

    press(panel.preview_button)
    wait_until(lambda: len(view.layers) == 2)
    assert view.layers[0].extent.contains(QtCore.QPointF(x[in_view][0], y[in_view][0]))
    assert view.layers[0].image.width() < COLUMNS / 2

    choose(panel.form["area"], "current view")
    has_value = np.isfinite(mapped(panel))
    assert not has_value[~in_view].any() and has_value[in_view].mean() > 0.9
    wait_until(lambda: not any("Preview" in layer.name for layer in view.layers))

    view.pan(1e6, 0)
    press(panel.preview_button)
    assert "not in view" in panel.outcome.text()


@pytest.mark.filterwarnings("ignore:Dataset has no geotransform")
def test_a_cube_without_georeferencing_can_be_previewed_and_cut_to_the_view(
    panel, window, tmp_path
):
    view = window.host.view
    drop(panel.form["cube"], write_field(tmp_path / "bench.bil", map_info=None))
    adapt(panel)
    wait_until(lambda: view.is_in(None))
    view.zoom(3)
    choose(panel.form["area"], "current view")
    values = mapped(panel)
    assert np.isfinite(values[ROWS // 2, COLUMNS // 2]) and np.isnan(values[:, :5]).all()
    wait_until(lambda: len(view.layers) == 5)
    assert view.layers[0].extent == view.layers[3].extent


def test_bands_ticked_off_are_not_used_and_stay_with_their_cube(panel, field, tmp_path):
    plot = panel.matching.plot
    assert plot.match.used[[4, 5, 20]].all()
    click_at(plot, float(plot.x_of(plot.match.centres_nm[20])), plot.height() / 2)
    for _ in range(16):
        QTest.keyClick(plot, Qt.Key.Key_Left)
    QTest.keyClick(plot, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(plot, Qt.Key.Key_Space)
    assert plot.ticked == {5, 6, 21}
    adapt(panel)
    assert not plot.match.used[[4, 5, 20]].any() and plot.match.used[7]

    type_into(panel.form["scale"], "1")
    drop(panel.form["cube"], write_field(tmp_path / "other.bil"))
    assert not plot.ticked and panel.form["scale"].value() is None
    drop(panel.form["cube"], field)
    assert plot.ticked == {5, 6, 21} and panel.form["scale"].value() == 1
    assert "1 set" in panel.form.advanced.heading.text()


def test_water_demand_has_fields_of_its_own(panel):
    choose(panel.form["model"], "water demand")
    assert panel.form["eto"].isVisible() and not panel.form["scene"].isVisible()
    type_into(panel.form["eto"], "five")
    press(panel.map_button)
    assert panel.form.row("eto").error.text() == "“five” is not a number."
    type_into(panel.form["eto"], "5")
    five = mapped(panel)
    type_into(panel.form["eto"], "2.5")
    assert np.nanmedian(five / mapped(panel)) == pytest.approx(2)


def test_an_error_is_plain_text_beside_its_field(panel, tmp_path, cover_model):
    type_into(panel.form["cube"], f'"{tmp_path}/<b>gone.hdr"')
    error = panel.form.row("cube").error
    assert " <b>gone.hdr." in wait_until(error.text)
    assert error.textFormat() == Qt.TextFormat.PlainText
    assert not panel.preview_button.isEnabled()
    drop(panel.form["cube"], cover_model)
    assert "is not a cube" in wait_until(error.text)


def test_map_pressed_before_the_cube_is_checked_still_maps(panel, tmp_path):
    drop(panel.form["cube"], write_field(tmp_path / "quick.bil"))
    press(panel.map_button)
    assert wait_until(lambda: panel.result).maps[0].path.name == "quick_cover.tif"


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_work_goes_on_after_a_cancel_and_after_a_crash(panel, window, results):
    worker = window.host.engine.long
    worker.warm()
    first = wait_until(lambda: worker.process_id)
    os.kill(first, signal.SIGSTOP)
    press(panel.map_button)
    draft = results / f".leafcube-draft-{first}-x"
    draft.mkdir(parents=True)
    press(panel.runner.cancel_button)
    assert panel.outcome.text() == "Cancelled."
    wait_until(lambda: not draft.exists())

    press(panel.map_button)
    os.kill(wait_until(lambda: worker.process_id), signal.SIGKILL)
    finish(panel)
    assert "The engine stopped" in panel.outcome.text()
    assert np.isfinite(mapped(panel)).any()


def test_choices_are_remembered(panel, window, field, cover_model):
    mapped(panel)
    again = MapPanel(window.host)
    assert again.form["cube"].value() == field
    assert again.form["model"].value() == str(cover_model)
    adapt(again)
    choose(again.form["model"], "leaf-water (starter)")
    again.form["cube"].enter(None)
    assert again.form["model"].box.findText("cover.leafcube") >= 0


def test_tab_reaches_the_controls_in_reading_order(panel, window):
    window.activateWindow()
    panel.form["cube"].setFocus()
    wait_until(QtWidgets.QApplication.focusWidget)
    visited = []
    while panel.map_button not in visited and len(visited) < 40:
        visited.append(QtWidgets.QApplication.focusWidget())
        QTest.keyClick(visited[-1], Qt.Key.Key_Tab)
    wanted = [panel.form[name].focusProxy() for name in ("cube", "model", "area", "output")]
    wanted += [panel.matching.plot, panel.form.advanced.heading, panel.preview_button]
    assert [each for each in visited if each in wanted] == wanted
    assert visited[-1] is panel.map_button


def test_a_weather_table_takes_the_place_of_an_earlier_eto_and_back(panel, tmp_path):
    choose(panel.form["model"], "water demand")
    panel.form["eto"].enter("5")
    drop(panel.form["weather"], tmp_path / "weather.csv")
    assert panel.form["eto"].state() is None and panel.form["weather"].state()
    panel.form["eto"].enter("4")
    assert panel.form["weather"].state() is None and panel.form["eto"].value() == 4


def test_the_form_outlives_a_layer_that_its_list_has_yet_to_drop(workbench, field, monkeypatch):
    layers, form = [Source("My field", "key", lambda: field)], workbench.panel.form
    monkeypatch.setattr(workbench.host, "sources", lambda role: layers)
    form["cube"].restore("layer:key")
    assert form.worded(f"{field} is dark.") == f"{field.name} is dark."
    layers.clear()
    assert form.worded(f"{field} is dark.") == f"{field} is dark."
