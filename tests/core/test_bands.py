import numpy as np
import pytest
from leafcube.core.bands import Bands

FINE = Bands(np.arange(400.0, 1101.0))
SIGMAS = 2 * np.sqrt(2 * np.log(2))


def peak(nm, sigma_nm=12.0):
    return np.exp(-0.5 * ((nm - 700) / sigma_nm) ** 2)


@pytest.mark.parametrize("fwhm_nm", [3.0, 10.0, 35.0])
def test_a_gaussian_peak_widens_as_the_closed_form_says(fwhm_nm):
    centres_nm = np.array([735.2, 690.0, 700.0, 701.5, 660.3])
    seen = peak(FINE.centres_nm) @ FINE.weights(Bands(centres_nm, np.full(5, fwhm_nm)))
    sigma_nm = np.hypot(12, fwhm_nm / SIGMAS)
    np.testing.assert_allclose(seen, 12 / sigma_nm * peak(centres_nm, sigma_nm), atol=3e-4)


def test_bands_without_widths_take_their_spacing_and_a_gap_widens_none():
    centres_nm = np.r_[np.arange(400.0, 700, 10), np.arange(900.0, 1000, 10)]
    np.testing.assert_allclose(Bands(centres_nm).widths_nm, 10)
    assert [run.stop for run in Bands(centres_nm).runs()] == [30, 40]


def test_overlapping_detectors_keep_their_own_spacing():
    centres_nm = np.r_[np.arange(400.0, 1060, 10), np.arange(853.0, 1500, 10)]
    np.testing.assert_allclose(Bands(centres_nm).widths_nm, 10)


def test_shuffled_bands_give_the_same_spectrum():
    order = np.random.default_rng(0).permutation(len(FINE))
    wanted = Bands(np.arange(650.0, 750, 8))
    shuffled = peak(FINE.centres_nm[order]) @ Bands(FINE.centres_nm[order]).weights(wanted)
    np.testing.assert_allclose(shuffled, peak(FINE.centres_nm) @ FINE.weights(wanted))


def test_wide_bands_are_not_blurred_twice():
    coarse = Bands(np.arange(400.0, 1001, 10), np.full(61, 10.0))
    np.testing.assert_allclose(coarse.weights(coarse), np.eye(61), atol=1e-12)
    between = peak(coarse.centres_nm) @ coarse.weights(Bands(np.array([705.0]), np.array([4.0])))
    assert between[0] == pytest.approx((peak(700) + peak(710)) / 2)


def test_a_band_that_hangs_over_the_end_is_not_covered():
    wanted = Bands(np.array([395.0, 402, 410, 1099]), np.full(4, 10.0))
    assert FINE.covers(wanted).tolist() == [False, False, True, False]
    assert FINE.distance_nm(wanted.centres_nm).tolist() == [5, 0, 0, 0]


def test_some_bands_in_words():
    bands = Bands(np.arange(400.0, 700, 10))
    assert bands.describe(bands.between((420, 450), (600, 600))) == "5 bands (420–450, 600 nm)"
    assert bands.describe(np.arange(30) % 4 == 0).endswith("560, 600, … nm)")
