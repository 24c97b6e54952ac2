import numpy as np
import pytest
from builders.regression import leaf_like
from leafcube.core.bands import Bands
from leafcube.core.features.kinds import build_features
from leafcube.core.features.pairs import best_pair

NM = np.arange(400.0, 1301)
SPECTRUM = leaf_like(NM, 1)[0]


def r(nm):
    return SPECTRUM[0, nm - 400]


def w(nm):
    return np.mean([r(each) for each in range(nm - 2, nm + 3)])


def d(nm):
    return (w(nm + 10) - w(nm - 10)) / 20


ROOT = np.sqrt((2 * w(803) + 1) ** 2 - (6 * w(803) - 5 * np.sqrt(w(671))) - 0.5)
STEEPEST = max(map(d, (651, 661, 671, 691, 702, 712, 722, 732, 742, 752)))
WORKED_OUT = {
    "NDVI (sorghum)": (r(750) - r(705)) / (r(750) + r(705)),
    "NDVI (wheat)": (w(872) - w(661)) / (w(872) + w(661)),
    "EVI (sorghum)": 2.5 * (r(800) - r(670)) / (r(800) + 6 * r(670) - 7.5 * r(475) + 1),
    "REP (sorghum)": 700 + 40 * ((r(670) + r(780)) / 2 - r(700)) / (r(740) - r(700)),
    "SIPI (sorghum)": (r(800) - r(445)) / (r(800) - r(680)),
    "MTCI (sorghum)": (r(754) - r(709)) / (r(709) - r(681)),
    "MTCI (wheat)": (w(742) - w(702)) / (w(702) + w(661)),
    "MTVI2 (wheat)": 1.5 * (1.2 * (w(803) - w(549)) - 2.5 * (w(671) - w(549))) / ROOT,
    "RGRI (wheat)": sum(map(r, range(600, 692))) / sum(map(r, range(498, 600))),
    "DMAX22 (wheat)": STEEPEST / d(722),
    "DND8 (wheat)": (d(742) - d(691)) / (d(742) + d(691)),
}


def test_both_tables_are_whole():
    counts = [len(build_features(name, Bands(NM))) for name in ("sorghum-indices", "wheat-indices")]
    both = build_features("indices", Bands(NM))
    assert counts == [43, 45]
    assert len(set(both.names)) == 88
    assert both.left_out == ()
    assert np.isnan(both.wavelengths_nm).all()


@pytest.mark.parametrize("name", WORKED_OUT)
def test_published_values(name):
    features = build_features("indices", Bands(NM))
    assert features(SPECTRUM)[0, features.names.index(name)] == pytest.approx(
        WORKED_OUT[name], rel=1e-4
    )


def test_indices_that_a_sensor_cannot_supply_are_named():
    features = build_features("indices", Bands(np.arange(450.0, 951, 4)))
    sorghum = {
        f"{name} (sorghum)" for name in ("Cart1", "mNDVI", "mSR", "SIPI", "SR440/690", "SRPI")
    }
    assert set(features.left_out) == sorghum | {"NDWI (wheat)", "SIPI (wheat)"}
    assert len(features) == 80


def test_no_term_is_read_from_a_gap_or_between_far_bands():
    own = "index(in gap=R1400; across=R1300_1500; slope=D1335; fine=R1300)"
    assert build_features(f"dry+{own}", Bands(np.arange(1000.0, 1700, 5))).names == ("fine",)
    broad = Bands(np.array([475.0, 560, 668, 717, 842]))
    assert build_features("index(a=R840/R670; b=R780/R670)", broad).left_out == ("b",)


def test_own_indices_are_read_between_bands():
    centres_nm = np.arange(500.0, 900, 7)
    features = build_features("index(at=R705.5; R600_700; slope=D702)", Bands(centres_nm))
    assert features.names == ("at", "R600_700", "slope")
    np.testing.assert_allclose(features(centres_nm[None] / 1000), [[0.7055, 0.65, 1e-3]], rtol=1e-5)


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (lambda a, b: a / b, "ratio"),
        (lambda a, b: (a - b) / (a + b), "ND"),
        (lambda a, b: a - b, "difference"),
    ],
)
def test_the_best_pair_is_the_one_that_made_the_target(made, expected):
    random = np.random.default_rng(0)
    bands = Bands(np.arange(400.25, 1000, 1.5))
    bumps = np.exp(-(((bands.centres_nm - np.arange(400, 1001, 25)[:, None]) / 25) ** 2))
    spectra = random.uniform(0.03, 0.3, (80, len(bumps))) @ bumps
    target = made(spectra[:, 233], spectra[:, 101])
    features = build_features(best_pair(spectra, target, bands), bands)
    assert features.needed().tolist() == [101, 233]
    assert features.names[0].startswith(expected)
    assert abs(np.corrcoef(features(spectra)[:, 0], target)[0, 1]) > 0.999999
