import leafcube
import numpy as np
from leafcube.core.training.replicates import twins


def test_scans_of_one_leaf_are_twins_whatever_their_readings_and_other_leaves_are_not(data):
    leaves = leafcube.read_spectra(data / "leaves/angers.csv").reflectance[:, :600]
    random, which = np.random.default_rng(0), np.repeat(np.arange(0, 300, 15), 5)
    scans = leaves[which] * random.normal(1, 0.02, (100, 1)) + random.normal(0, 0.001, (100, 600))
    np.testing.assert_array_equal(twins(scans), which // 15)
    np.testing.assert_array_equal(twins(leaves), np.arange(len(leaves)))
