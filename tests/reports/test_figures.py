import subprocess
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from builders.evidence import card, diagnostics
from leafcube.core.reports.training_figures import training_figures
from leafcube.core.reports.trust import trust_paragraph
from leafcube.core.training.evidence import Curve, Metrics
from matplotlib.figure import Figure
from matplotlib.text import Text

pytestmark = pytest.mark.filterwarnings("error")


def drawn(plot):
    figure = Figure((5, 4))
    plot.draw(figure)
    figure.draw_without_rendering()
    return figure


def axes_of(title, made):
    return drawn(
        next(each for each in training_figures(made, diagnostics()) if each.title == title)
    ).axes[0]


def test_every_figure_draws_users_text_as_text_in_the_themes_colour():
    odd = r"_$\frac{$ a"
    plots = training_figures(card(trait=odd, units="$^$"), diagnostics(odd))
    assert len(plots) == 12
    keys = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color")
    with matplotlib.rc_context(dict.fromkeys(keys, "white")):
        for plot in plots:
            texts = [each for each in drawn(plot).findobj(Text) if each.get_text()]
            assert {each.get_color() for each in texts} == {"white"}, plot.title


def test_the_points_are_the_validations():
    made = card()
    measured, predicted = made.validation.measured, made.validation.predicted
    points = axes_of("Measured against predicted", made).collections[0].get_offsets()
    np.testing.assert_array_equal(points, np.c_[measured, predicted])
    points = axes_of("Residuals", made).collections[0].get_offsets()
    np.testing.assert_array_equal(points[:, 1], predicted - measured)


def test_on_the_taylor_diagram_distance_from_the_star_is_the_centred_error():
    made = card()
    lines = axes_of("Taylor diagram", made).lines
    star, chosen = (
        next(each.get_xydata() for each in lines if each.get_marker() == m) for m in "*o"
    )
    errors = made.validation.predicted - made.validation.measured
    assert np.linalg.norm(chosen - star) == pytest.approx(errors.std())


def test_lines_break_at_a_gap_in_the_bands():
    assert np.isnan(axes_of("Spectra", card()).lines[0].get_xdata()).sum() == 1


def test_figures_without_data_are_left_out():
    nothing = Curve("", np.empty(0), np.empty(0))
    bare = replace(diagnostics(), by_order=(), by_components=nothing, scores=np.empty((0, 3)))
    imported = card(validation=None, leaderboard=(), metrics=Metrics(*[np.nan] * 5, 0))
    assert training_figures(imported, None) == []
    assert len(training_figures(imported, bare)) == 4
    assert "not known" in trust_paragraph(imported)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({}, "class A"),
        ({}, "error on single leaves"),
        ({"noise": 13}, "class B"),
        ({"noise": 19}, "class C: too weak"),
        ({"noise": 40}, "guessing the mean"),
        ({"count": 20}, "only 20 samples"),
        ({"lifted": True}, "On simulated canopies of 200 leaves"),
        ({"lifted": True}, "no test on real pixels"),
        ({"lifted": True, "simulated": True}, "No real leaf"),
        ({"validation": None}, "Its makers report"),
    ],
)
def test_the_trust_paragraph_says_what_was_shown(changes, said):
    assert said in trust_paragraph(card(**changes))


def test_figures_import_nothing_that_qgis_may_lack():
    code = (
        "import sys, leafcube.core.reports.training_figures, leafcube.core.reports.trust;"
        "print(*sorted({'scipy', 'sklearn', 'numba', 'rasterio', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
