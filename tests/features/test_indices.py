import numpy as np
import pytest
from builders.regression import leaf_like
from leafcube.core.bands import Bands
from leafcube.core.features.kinds import build_features
from leafcube.core.features.pairs import best_pair

NM = np.arange(400.0, 1301)
# Rough, so that a wavelength that is one nanometre out gives another value.
SPECTRUM = leaf_like(NM, 1)[0] * np.random.default_rng(0).uniform(0.8, 1.2, len(NM))


def r(nm):
    return SPECTRUM[0, nm - 400]


def w(nm):
    return np.mean([r(each) for each in range(nm - 2, nm + 3)])


def d(nm):
    return (w(nm + 10) - w(nm - 10)) / 20


def nd(a, b):
    return (a - b) / (a + b)


def absorption(top, red, green):
    return (top - red) - (top - green) / 5


def triangle(*corners_nm):
    """Its area under the spectrum's points, by the shoelace formula."""
    (x0, y0), (x1, y1), (x2, y2) = ((nm, r(nm)) for nm in corners_nm)
    return ((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) / 2


# Each paper's Table 1, in other algebra than the table of formulas where there is any.
SORGHUM = {
    "ARI1": (r(700) - r(550)) / (r(550) * r(700)),
    "ARI2": r(800) / r(550) - r(800) / r(700),
    "Cart1": r(695) / r(420),
    "Cart2": r(695) / r(760),
    "Cart3": r(605) / r(760),
    "Cart4": r(710) / r(760),
    "Cart5": r(695) / r(670),
    "CCI": r(777) / r(673) - r(747) / r(673),
    "Datt1": 1 - (r(710) - r(680)) / (r(850) - r(680)),
    "Datt2": r(850) / r(710),
    "Datt3": r(754) / r(704),
    "EVI": 5 * (r(800) - r(670)) / (2 * r(800) + 12 * r(670) - 15 * r(475) + 2),
    "GNDVI1": nd(r(750), r(550)),
    "GNDVI2": nd(r(800), r(550)),
    "MCARI1": absorption(r(700), r(670), r(550)) * r(700) / r(670),
    "MCARI2": 1.44 * r(800) - 3 * r(670) + 1.56 * r(550),
    "mNDVI": nd(r(750) - r(445), r(705) - r(445)),
    "mSR": 1 + (r(750) - r(705)) / (r(705) - r(445)),
    "MTCI": (r(754) - r(681)) / (r(709) - r(681)) - 1,
    "MTVI1": 1.44 * r(800) - 3 * r(670) + 1.56 * r(550),
    "NDCI": nd(r(762), r(527)),
    "NDVI": nd(r(750), r(705)),
    "PRI": nd(r(531), r(570)),
    "PSRI": r(678) / r(750) - r(500) / r(750),
    "REP": 700 + 20 * (r(670) + r(780) - 2 * r(700)) / (r(740) - r(700)),
    "RIdb": r(735) / r(720),
    "SIPI": 1 + (r(680) - r(445)) / (r(800) - r(680)),
    "SPVI1": 1.48 * (r(800) - r(670)) - 1.2 * abs(r(670) - r(530)),
    "SPVI2": 1.48 * (r(800) - r(670)) - 1.2 * abs(r(670) - r(550)),
    **{f"SR750/{nm}": r(750) / r(nm) for nm in (550, 700, 710)},
    **{f"SR{a}/{b}": r(a) / r(b) for a, b in ((440, 690), (700, 670), (752, 690), (800, 680))},
    "SRPI": r(430) / r(680),
    "TCARI": 3 * r(700) - 3 * r(670) - 0.6 * r(700) * (r(700) - r(550)) / r(670),
    "TCARI2": 3 * r(750) - 3 * r(705) - 0.6 * r(750) * (r(750) - r(550)) / r(705),
    "TVI": triangle(550, 670, 750),
    "VOG1": r(740) / r(720),
    "VOG2": (r(734) - r(747)) / (r(715) + r(726)),
    "VOG3": (r(734) - r(747)) / (r(715) + r(720)),
}
SOIL_FREE = (1.8 * w(803) - 3.75 * w(671) + 1.95 * w(549)) / np.sqrt(
    4 * w(803) ** 2 - 2 * w(803) + 5 * np.sqrt(w(671)) + 0.5
)
STEEPEST = max(map(d, (651, 661, 671, 691, 702, 712, 722, 732, 742, 752)))
SLOPE_PAIRS = zip(
    (742, 722, 742, 722, 742, 722, 742, 742), (529, 529, 549, 549, 671, 651, 702, 691), strict=True
)
WHEAT = {
    "ARI2": w(803) / w(549) - w(803) / w(702),
    "ARVI": nd(w(872), 2 * w(661) - w(488)),
    "CRI1": (w(549) - w(508)) / (w(508) * w(549)),
    "CRI2": (w(702) - w(508)) / (w(508) * w(702)),
    "EVI": 5 * (w(872) - w(661)) / (2 * w(872) + 12 * w(661) - 15 * w(488) + 2),
    "GARI": nd(w(872), w(559) + w(661) - w(488)),
    "GNDVI": nd(w(872), w(559)),
    "GRVI": w(872) / w(559),
    "MCARI": absorption(w(702), w(671), w(549)) * w(702) / w(671),
    "MCARI2": SOIL_FREE,
    "PSRI": w(680) / w(750) - w(500) / w(750),
    "MTCI": (w(742) + w(661)) / (w(702) + w(661)) - 1,
    "MTCI2": (w(742) + w(661)) / (w(712) + w(661)) - 1,
    "MTVI2": SOIL_FREE,
    "NDRSR": nd(w(872), w(712)),
    "NDVI": nd(w(872), w(661)),
    "NDWI": nd(w(872), w(1245)),
    "NLI": nd(w(872) ** 2, w(661)),
    "PRI": nd(w(529), w(569)),
    "PRI4": nd(w(529), w(671)),
    "MRENDVI": nd(w(752), w(702)),
    "RGRI": sum(map(r, range(600, 692))) / sum(map(r, range(498, 600))),
    "RNDVI": nd(w(872), w(661)) * np.sqrt(w(872) + w(661)),
    "RSR": w(872) / w(712),
    "SAVI": 1.5 * nd(w(872) + 0.25, w(661) + 0.25),
    "SIPI": 1 + (w(681) - w(447)) / (w(803) - w(681)),
    "SR": w(872) / w(661),
    "VARI": (w(559) - w(661)) / (w(559) + w(661) - w(488)),
    "VREI1": w(742) / w(722),
    "VREI2": (w(732) - w(752)) / (w(712) + w(722)),
    "D02": d(702) / d(722),
    "D32": d(732) / d(702),
    "D12": d(712) / d(702),
    "DMAX": STEEPEST,
    **{f"DMAX{nm - 700}": STEEPEST / d(nm) for nm in (712, 722, 742)},
    **{f"DND{number}": nd(d(a), d(b)) for number, (a, b) in enumerate(SLOPE_PAIRS, 1)},
}
WORKED_OUT = {f"{name} (sorghum)": value for name, value in SORGHUM.items()} | {
    f"{name} (wheat)": value for name, value in WHEAT.items()
}


def test_both_tables_are_whole():
    counts = [len(build_features(name, Bands(NM))) for name in ("sorghum-indices", "wheat-indices")]
    both = build_features("indices", Bands(NM))
    assert counts == [43, 45]
    assert len(set(both.names)) == 88
    assert both.left_out == ()
    assert np.isnan(both.wavelengths_nm).all()


def test_every_published_index_has_its_papers_value():
    features = build_features("indices", Bands(NM))
    found = dict(zip(features.names, features(SPECTRUM)[0].tolist(), strict=True))
    assert found == pytest.approx(WORKED_OUT, rel=1e-4)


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
