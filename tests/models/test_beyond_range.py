"""Models that were trained on part of a trait's range, where the scene holds all of it."""

import leafcube
import numpy as np
import pytest
from builders import farm
from leafcube.core.bands import Bands
from leafcube.core.canopy.leaves import GRID, leaves_of
from leafcube.core.training.data import TrainingSet


def healthy_leaves(trait=lambda chlorophyll: chlorophyll):
    chlorophyll, reflectance, _ = farm.leaves(160)
    kept = (chlorophyll > 35) & (chlorophyll < 55)
    return reflectance[kept, :601:2], farm.FINE_NM[:601:2], trait(chlorophyll[kept])


@pytest.fixture(scope="module")
def healthy():
    reflectance, nm, chlorophyll = healthy_leaves()
    return leafcube.train(leafcube.make_spectra(reflectance, nm, {"chl": chlorophyll}), "chl")


def test_healthy_leaves_map_pale_and_dark_canopies(healthy):
    truth, values = farm.scene()
    found = leafcube.map_cube(healthy, leafcube.open_cube(values, farm.CAMERA_NM))
    errors = found.value - truth
    assert np.all(found.status == 0) and "less or more chlorophyll" in found.notes[-1]
    for part in (truth < 22, truth > 68):
        assert abs(errors[part].mean()) < 0.4 * abs(truth[part].mean() - 45)
        assert np.mean(np.abs(errors[part]) < found.uncertainty[part]) > 0.9


@pytest.mark.parametrize("level", ["leaf", "canopy"])
@pytest.mark.parametrize("learner", ["rf", "svr"])
def test_a_learner_that_levels_off_gives_no_confident_value_past_its_range(level, learner):
    if level == "leaf":
        (truth, spectra, _), nm = farm.leaves(160), farm.FINE_NM[:601:4]
        spectra = spectra[:, :601:4]
    else:
        (truth, spectra), nm = farm.canopies(), farm.CAMERA_NM
    inside = np.flatnonzero((truth > 35) & (truth < 60))
    samples = leafcube.make_spectra(spectra[inside[::2]], nm, {"chl": truth[inside[::2]]})
    model = leafcube.train(samples, "chl", learner=learner, features="bands", level=level)
    found = leafcube.predict(model, leafcube.make_spectra(spectra, nm))
    honest = (found.status == 3) | (np.abs(found.value - truth) < found.uncertainty)
    assert honest[truth < 22].all() and np.all(found.status[inside[1::2]] == 0)


def new_values(target):
    reflectance, nm, target = healthy_leaves(target)
    found = leaves_of(TrainingSet(Bands(nm), reflectance, target, np.arange(len(target))), GRID)
    return np.sort(found.target[found.sampled :])


def test_only_a_trait_that_follows_chlorophyll_is_carried_with_it():
    assert not len(new_values(np.random.default_rng(0).permutation))
    falling = new_values(lambda chlorophyll: -chlorophyll)
    assert falling[0] < -65 and falling[-1] > -10
    own = new_values(lambda chlorophyll: chlorophyll)
    assert own[0] < 10 and own[-1] > 65
    np.testing.assert_allclose(new_values(lambda chlorophyll: 10 * chlorophyll), 10 * own, 1e-6)
