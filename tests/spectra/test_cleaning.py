import numpy as np
from builders.spectra import leaves
from leafcube.core.bands import Bands
from leafcube.core.spectra.cleaning import average_replicates, correct_splices, deviant_replicates

NM = np.arange(350.0, 2501)


def test_steps_go_and_slopes_stay():
    line = 0.3 + NM / 10_000
    stepped = line + 0.02 * (NM <= 1000) - 0.01 * (NM > 1800)
    corrected = correct_splices(Bands(NM), np.array([line, stepped]))
    np.testing.assert_allclose(corrected[0], line)
    np.testing.assert_allclose(np.diff(corrected[1]), 1e-4, atol=2e-4)
    untouched = (NM < 725) | ((NM > 1000) & (NM <= 1800)) | (NM > 1951)
    np.testing.assert_array_equal(corrected[1, untouched], stepped[untouched])


def test_coarse_or_short_spectra_have_no_splices():
    for nm in (NM[::10], NM[:600]):
        np.testing.assert_array_equal(correct_splices(Bands(nm), leaves(2, nm)), leaves(2, nm))


def test_real_steps_shrink(data):
    from leafcube.core.spectra.reading import read_spectra

    samples = read_spectra([data / "instruments" / "asd" / "soil.asd"])
    corrected = correct_splices(samples.bands, samples.reflectance)
    before, after = (np.abs(np.diff(each[0, 630:672])) for each in (samples.reflectance, corrected))
    largest_nearby = np.delete(before, 20).max()
    assert after[20] <= largest_nearby < before[20] / 2


def test_only_the_slipped_replicate_is_deviant():
    random = np.random.default_rng(0)
    groups = random.permutation(np.r_[np.repeat(np.arange(40), 5), np.repeat(np.arange(40, 80), 3)])
    spectra = leaves(80)[groups] * random.normal(1, 0.02, (len(groups), 1))
    assert not deviant_replicates(spectra, groups).any()
    spectra[7] *= 0.5
    assert np.flatnonzero(deviant_replicates(spectra, groups)).tolist() == [7]
    assert not deviant_replicates(spectra, np.arange(len(groups)) // 2).any()


def test_averages_follow_the_groups_order_and_skip_gaps():
    values, groups = np.array([[1, 2], [10, np.nan], [3, np.nan]]), np.array([7, 2, 7])
    np.testing.assert_array_equal(average_replicates(values, groups), [[10, np.nan], [2, 2]])
    assert average_replicates(np.array([1, 10, 4]), groups).tolist() == [10, 2.5]
