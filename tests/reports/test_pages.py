import base64
import re
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from builders.evidence import card, diagnostics, saved_map
from leafcube.core.reports.map_figures import draw_map, read_thumbnail, scale_bar
from leafcube.core.reports.map_report import write_map_picture, write_map_report
from leafcube.core.reports.plots import Plot
from leafcube.core.reports.training_report import write_training_report
from leafcube.core.training.evidence import ResultTable
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread

pytestmark = pytest.mark.filterwarnings("error")

RAMP = np.linspace(10, 70, 40 * 60).reshape(40, 60)


def test_the_training_report_is_one_file_and_escapes_users_text(tmp_path):
    made = card(trait="叶绿素<script>\x07", notes=("<b>bold",))
    write_training_report(tmp_path / "r.html", made, diagnostics())
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<b>" not in page and "&lt;b&gt;bold" in page
    assert f"{made.metrics.rmse:.3g}" in page and "Random forest on bands" in page
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(addresses) == 12
    for address in addresses:
        picture = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(picture).tag.endswith("svg")


def test_the_map_report_holds_shares_fields_and_validation(tmp_path):
    status = np.zeros(RAMP.shape, int)
    status[:10] = 2
    summary = saved_map(tmp_path / "a.tif", RAMP, status=status)
    fields = ResultTable("Fields", ("Field", "Mean"), (("<b>", 41.26), ("=SUM(A1)", np.nan)))
    write_map_report(tmp_path / "r.html", [summary], card(), [fields], ["a note"])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for said in ("75.0%", "25.0%", "&lt;b&gt;", "=SUM(A1)", "41.3", "a note", "How far to trust"):
        assert said in page
    assert page.count("<img") == 4


def test_a_campaigns_mosaic_comes_first(tmp_path):
    line = saved_map(tmp_path / "line.tif", RAMP)
    whole = saved_map(tmp_path / "whole.tif", np.hstack([RAMP, RAMP]))
    write_map_report(tmp_path / "r.html", [line], None, mosaics=[whole.path])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.index("whole.tif") < page.index("line.tif") and "4,800" in page


def test_empty_constant_and_one_pixel_maps_are_drawn(tmp_path):
    maps = {"empty": np.nan * RAMP, "flat": 0 * RAMP, "dot": np.full((1, 1), 3.0)}
    summaries = [saved_map(tmp_path / f"{name}.tif", maps[name], trait=name) for name in maps]
    write_map_report(tmp_path / "r.html", summaries, None)
    assert "No pixel of this map has a value" in (tmp_path / "r.html").read_text(encoding="utf-8")
    write_map_picture(tmp_path / "m.png", summaries)
    assert imread(tmp_path / "m.png").std() > 0.05


@pytest.mark.parametrize(
    ("transform", "crs", "size", "in_metres"),
    [
        ((2, 0, 5e5, 0, -2, 5e6), "EPSG:32633", (120, 80), True),
        ((0, -2, 5e5, -2, 0, 5e6), "EPSG:32633", (80, 120), True),
        ((10, 0, 6.5e6, 0, -10, 1.9e6), "EPSG:2229", (182.88, 121.92), True),
        # At 60° a degree is 55,800 m of longitude and 111,412 m of latitude.
        ((1e-3, 0, 10, 0, -1e-3, 60.02), "EPSG:4326", (3348, 4456.5), True),
        (None, None, (60, 40), False),
    ],
)
def test_a_map_has_its_size_on_the_ground(tmp_path, transform, crs, size, in_metres):
    thumbnail = read_thumbnail(saved_map(tmp_path / "a.tif", RAMP, transform, crs), (10, 70))
    np.testing.assert_allclose(np.ptp(thumbnail.corners, axis=0), size, rtol=1e-3)
    assert thumbnail.in_metres == in_metres


def test_a_rotated_maps_pixels_are_drawn_where_they_lie(tmp_path):
    summary = saved_map(tmp_path / "a.tif", RAMP, (1.6, 1.2, 5e5, 1.2, -1.6, 5e6), "EPSG:32633")
    canvas = FigureCanvasAgg(Figure())
    Plot("", "", partial(draw_map, read_thumbnail(summary, (20, 60)))).draw(canvas.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    for row, colour in ((3, (68, 1, 84)), (37, (253, 231, 37))):  # the ends of viridis
        x, y = canvas.figure.axes[0].transData.transform((80 + 1.2 * row, 60 - 1.6 * row))
        np.testing.assert_allclose(pixels[int(y), int(x), :3], colour, atol=1)


def test_a_large_map_is_read_thinly_at_its_full_size(tmp_path):
    summary = saved_map(
        tmp_path / "a.tif", np.ones((50, 6000)), (1, 0, 5e5, 0, -1, 5e6), "EPSG:32633"
    )
    thumbnail = read_thumbnail(summary, (0, 2))
    assert thumbnail.values.shape == (10, 1200)
    np.testing.assert_allclose(np.ptp(thumbnail.corners, axis=0), (6000, 50))


def test_scale_bars_are_round():
    bars = [scale_bar(span, True) for span in (0.9, 720, 16_000)]
    assert [text for _, text in bars] == ["0.2 m", "200 m", "5 km"]
    assert scale_bar(64, False) == (20, "20 pixels")
