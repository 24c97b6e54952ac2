import numpy as np
import pytest
from builders.regression import leaf_like
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.features.kinds import KINDS, build_features
from scipy.signal import savgol_filter
from scipy.spatial import ConvexHull
from scipy.special import binom

pytestmark = pytest.mark.filterwarnings("error")

EVEN = np.arange(400.0, 1001, 2)
UNEVEN = 400 + np.cumsum(np.random.default_rng(0).uniform(4, 6, 120))
GAPPED = np.r_[np.arange(1000.0, 1340, 10), np.arange(1470.0, 1780, 10)]
SPECTRA = leaf_like(EVEN, 5)[0]


def computed(name, centres_nm, spectra):
    return build_features(name, Bands(centres_nm))(np.atleast_2d(spectra))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bands", SPECTRA),
        ("log", np.log(SPECTRA)),
        ("Normalized", SPECTRA / np.linalg.norm(SPECTRA, axis=1, keepdims=True)),
        ("centre", SPECTRA - SPECTRA.mean(axis=1, keepdims=True)),
        ("snv", ((SPECTRA.T - SPECTRA.mean(axis=1)) / SPECTRA.std(axis=1, ddof=1)).T),
        ("derivative", np.gradient(SPECTRA, EVEN, axis=1)),
        ("smooth(11)", savgol_filter(SPECTRA, 11, 2)),
        ("smooth(7, 3)", savgol_filter(SPECTRA, 7, 3)),
        ("range(500, 600)", SPECTRA[:, 50:101]),
        ("range(400,998)+bin(10)", SPECTRA[:, :300].reshape(5, 60, 5).mean(axis=2)),
        ("fractional(0)", SPECTRA),
        ("fractional(1)", np.diff(SPECTRA, prepend=0) / 2),
        ("log + derivative | bands", np.c_[np.gradient(np.log(SPECTRA), EVEN, axis=1), SPECTRA]),
    ],
)
def test_values(name, expected):
    np.testing.assert_allclose(computed(name, EVEN, SPECTRA), expected, rtol=2e-5, atol=1e-6)


@pytest.mark.parametrize("order", [0.2, 0.6, 1.2, 2])
def test_fractional_weights_are_binomial(order):
    terms = np.arange(len(EVEN))
    weights = (-1.0) ** terms * binom(order, terms) / 2**order
    expected = [np.convolve(spectrum, weights)[: len(EVEN)] for spectrum in SPECTRA]
    np.testing.assert_allclose(computed(f"fractional({order})", EVEN, SPECTRA), expected, atol=1e-6)


def test_uneven_bands():
    line = (UNEVEN - UNEVEN[0]) / 1000
    np.testing.assert_allclose(computed("derivative", UNEVEN, line), 1e-3, rtol=1e-4)
    np.testing.assert_allclose(computed("fractional(1)", UNEVEN, line)[0, 1:], 1e-3, rtol=1e-4)
    np.testing.assert_allclose(computed("smooth(9)", UNEVEN, line**2)[0], line**2, atol=1e-6)
    # The half derivative of t is 2 sqrt(t / pi).
    half = 2 * np.sqrt((UNEVEN - UNEVEN[0]) / np.pi) / 1000
    np.testing.assert_allclose(
        computed("fractional(0.5)", UNEVEN, line)[0, 20:], half[20:], rtol=0.02
    )


def test_continuum_is_the_convex_hull():
    for spectrum, removed in zip(SPECTRA, computed("continuum", EVEN, SPECTRA), strict=True):
        closed = np.c_[np.r_[EVEN, EVEN[0], EVEN[-1]], np.r_[spectrum, -1, -1]]
        corners = np.sort(ConvexHull(closed).vertices)[:-2]
        hull = np.interp(EVEN, EVEN[corners], spectrum[corners])
        np.testing.assert_allclose(removed, spectrum / hull, rtol=1e-5)


@pytest.mark.parametrize("name", ["derivative", "fractional(0.6)", "smooth(11)", "bin(300)"])
@pytest.mark.parametrize(
    ("start", "centres_nm"),
    [("", GAPPED), ("dry+", np.arange(1000.0, 1780, 10)), ("bin(200)+", GAPPED)],
)
def test_nothing_reaches_across_a_gap(start, name, centres_nm):
    features = build_features(start + name, Bands(centres_nm))
    reads_below, reads_above = (
        features.matrix[side].any(axis=0) for side in (centres_nm < 1400, centres_nm > 1400)
    )
    assert reads_below.any() and reads_above.any()
    assert not (reads_below & reads_above).any()


def test_log_and_centre_ignore_brightness():
    bright, dim = (computed("log+centre", EVEN, SPECTRA * factor) for factor in (1, 0.3))
    np.testing.assert_allclose(bright, dim, atol=1e-5)


@pytest.mark.parametrize("most", [1, 7, 100, 200, 5000])
def test_at_most(most):
    count = len(build_features(f"at-most({most})", Bands(np.arange(350.0, 2501))))
    assert 0.95 * min(most, 2151) <= count <= most


def test_bands_in_any_order_give_the_same_features():
    order = np.random.default_rng(0).permutation(len(EVEN))
    name = "smooth(5)+derivative|continuum|indices"
    shuffled = computed(name, EVEN[order], SPECTRA[:, order])
    np.testing.assert_array_equal(shuffled, computed(name, EVEN, SPECTRA))


@pytest.mark.parametrize("name", [kind.example for kind in KINDS.values()])
def test_dead_pixels_and_repeated_bands_give_finite_features(name):
    centres_nm = np.sort(np.r_[EVEN, 700, 700.01])
    spectra = np.array([0, -0.05, 0.3, 1e-30, 16])[:, None] * np.ones(len(centres_nm))
    assert np.isfinite(computed(name, centres_nm, spectra)).all()


def test_a_flat_spectrum_has_no_shape():
    assert not computed("snv", EVEN, np.full(len(EVEN), 0.3)).any()


def test_linear_steps_are_fused_and_identities_skipped():
    [chain] = build_features("smooth(5)+range(500,900)+bin(10)+derivative", Bands(EVEN)).chains
    assert len(chain.steps) == 1
    assert (
        build_features("dry+bin(1)+at-most(900)+fractional(0)", Bands(EVEN)).chains[0].steps == ()
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "no features called"),
        ("logs", "Choose from bands"),
        ("log+", "no features called"),
        ("bin", r"as in bin\(10\)"),
        ("bin(ten)", "a number from"),
        ("bin(nan)", "a number from"),
        ("log(2)", "no number"),
        ("smooth(10)", "odd number"),
        ("range(1,2)", "leaves none"),
        ("range(400,500", "do not pair"),
        ("indices+log", "cannot follow"),
        ("index()", "needs a formula"),
        ("index(x=NIR/R670)", "'NIR'"),
        ("index(x=3)", "uses no band"),
        ("index(R1500/R800)", "lack R1500"),
        ("log+" * 40 + "log", "at most"),
    ],
)
def test_bad_text(name, message):
    with pytest.raises(LeafcubeError, match=message):
        build_features(name, Bands(EVEN))
