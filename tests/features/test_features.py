from dataclasses import replace

import numpy as np
import pytest
from builders.regression import leaf_like, saved_and_opened
from leafcube.core.bands import Bands
from leafcube.core.features.features import Chain
from leafcube.core.features.kinds import build_features
from leafcube.core.features.steps import Continuum, Index, Indices, Logarithm, Mix, Take

BANDS = Bands(np.arange(400.0, 1001, 4))
SPECTRA = leaf_like(BANDS.centres_nm, 150)[0]
PIXELS = np.asfortranarray(SPECTRA, np.float32)
NAMES = [
    "bands",
    "log+range(500,800)",
    "snv+derivative",
    "range(450,900)+continuum",
    "smooth(5)+fractional(0.6)+sorghum-indices",
    "log+centre|bin(20)+normalised|indices",
    "centre+derivative|bin(12)",
]


@pytest.fixture(params=NAMES)
def features(request):
    return build_features(request.param, BANDS)


def test_selected_features_are_the_same_from_only_the_needed_bands(features):
    chosen = np.r_[np.random.default_rng(1).permutation(len(features))[:9], 0, 0]
    some = features.select(chosen)
    assert some.names == tuple(features.names[each] for each in chosen)
    bands = np.union1d(some.needed(), [3])
    found = some.narrowed(bands)(SPECTRA[:, bands])
    np.testing.assert_allclose(found, features(SPECTRA)[:, chosen], rtol=1e-3, atol=1e-6)
    np.testing.assert_array_equal(some.select([2])(SPECTRA).shape, (150, 1))


def test_only_what_is_kept_is_read():
    assert build_features("log+derivative", BANDS).select([10]).needed().tolist() == [9, 11]
    with pytest.raises(ValueError, match="dropped"):
        build_features("bands", BANDS).narrowed(np.arange(5))


def test_a_pixel_does_not_depend_on_its_tile_or_layout(features):
    whole = features(SPECTRA)
    assert whole.dtype == np.float32
    for tile in (slice(0, 150), slice(7, 8), slice(3, 90), slice(0, 0)):
        np.testing.assert_array_equal(features(PIXELS[tile]), whole[tile])
    np.testing.assert_array_equal(PIXELS, np.float32(SPECTRA))


def test_pixels_keep_their_order_and_plain_bands_are_not_copied(features):
    assert features(PIXELS).strides[0] == 4
    assert np.shares_memory(build_features("range(500,900)", BANDS)(PIXELS), PIXELS)


def test_saving(features):
    np.testing.assert_array_equal(saved_and_opened(features)(PIXELS), features(PIXELS))


def test_factors_multiply_back(features):
    plainer, matrix = features.factored()
    np.testing.assert_allclose(plainer(SPECTRA) @ matrix, features(SPECTRA), atol=2e-6)


def test_only_linear_features_have_a_matrix():
    linear = build_features(NAMES[-1], BANDS)
    np.testing.assert_allclose(SPECTRA @ linear.matrix, linear(SPECTRA), atol=1e-6)
    assert build_features("bands|log", BANDS).matrix is None


ALL = Take(np.arange(len(BANDS)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda: {"inputs": 3},
        lambda: {"inputs": 10**12},
        lambda: {"chains": ()},
        lambda: {"names": ("one",)},
        lambda: {"order": Take(ALL.columns + 1)},
        lambda: {"order": Take(ALL.columns - 1)},
        lambda: {"order": Take(ALL.columns * 1.0)},
        lambda: {"chains": (Chain(ALL, (Logarithm(),) * 1000),)},
        lambda: {"chains": (Chain(ALL, (Mix(np.ones((151, 5), np.float32)),)),)},
        lambda: {"chains": (Chain(ALL, (Mix(np.full((151, 151), np.nan, np.float32)),)),)},
        lambda: {"chains": (Chain(ALL, (Continuum(np.arange(5.0)),)),)},
        lambda: {"chains": (Chain(ALL, (Indices((Index("R1", (151,)),) * 151),)),)},
        lambda: {"chains": (Chain(ALL, (Indices((Index("R1/R2", (0,)),) * 151),)),)},
        lambda: {"chains": (Chain(ALL, (Indices((Index("open(R1)", (0,)),) * 151),)),)},
    ],
)
def test_inconsistent_features_are_refused(damage):
    with pytest.raises(ValueError):
        replace(build_features("bands", BANDS), **damage())
