"""The figures that `benchmarks/canopy.py` and `benchmarks/dust.py` print, held to their targets."""

import canopy
import dust
import leafcube
import numpy as np
import plots
import pytest
from leafcube.core.models.adapting import Sight
from leafcube.core.spectra.columns import column_numbers

CAMERA = Sight(canopy.CAMERA, "canopy")


@pytest.fixture(scope="module")
def angers(data):
    return canopy.split_angers(data)


@pytest.fixture(scope="module")
def model(angers):
    return canopy.trained(angers.training, canopy.CHLOROPHYLL)


@pytest.mark.parametrize(("simulator", "most"), [("4SAIL", 5.5), ("ray tracer", 6.5)])
def test_chlorophyll_of_simulated_canopies(angers, model, simulator, most):
    spectra = canopy.SIMULATORS[simulator](angers.reflectance, angers.transmittance, canopy.EACH)
    truth = np.repeat(column_numbers(angers.test.columns, canopy.CHLOROPHYLL), canopy.EACH)
    found = canopy.scores(model, CAMERA, canopy.seen_by(canopy.CAMERA, spectra), truth)
    assert found["RMSE"] <= most
    assert 85 <= found["covered %"] <= 95
    assert min(found["lowest tenth kept %"], found["highest tenth kept %"]) >= 90


@pytest.mark.parametrize("name", canopy.CUBES)
@pytest.mark.parametrize("learner", [None, "svr"])
def test_chlorophyll_of_real_cubes(data, angers, model, name, learner):
    if learner:
        model = canopy.trained(angers.training, canopy.CHLOROPHYLL, learner)
    found = canopy.on_real_cube(data, name, model)
    low, high = 35, 65
    if name != "Cubert":
        published = found["sister median"], found["enspec median"]
        low, high = min(published) - 6, max(published) + 6
    assert found["mapped %"] >= 85
    assert low <= found["median"] <= high
    assert name != "EnMAP" or found["r with sister"] >= 0.8


def test_leaf_water_is_refused_for_a_camera_that_ends_at_900_nm(data, angers):
    cube = leafcube.open_cube(data / "cubes/cubert_hydresgeo/Auto017.hdr", bad_bands="900-1000nm")
    with pytest.raises(leafcube.LeafcubeError, match=r"cannot tell ewt_g_m2 .*R² -?0\.[01]"):
        leafcube.map_cube(canopy.trained(angers.training, canopy.WATER), cube)


def test_a_map_that_is_nearly_all_unlike_its_lifted_model_is_refused(data, tmp_path):
    leaves = leafcube.read_spectra(data / "leaves/angers.csv")
    leafcube.save_model(canopy.trained(leaves, canopy.WATER), tmp_path / "water.leafcube")
    given = {"model": tmp_path / "water.leafcube", "output": tmp_path / "map.tif"}
    with pytest.raises(leafcube.LeafcubeError, match="nearly all the vegetation"):
        leafcube.run("map", cubes=data / "cubes/cubert_hydresgeo/Auto017.hdr", **given)
    assert not given["output"].exists()


def test_leaves_on_a_white_backing_are_unlike_those_on_black(data, angers, model):
    backed = leafcube.predict(model, leafcube.read_spectra(data / "leaves/sexton_tobacco.csv"))
    # The five others reflect 0.58 to 0.66 of the near infrared, as a thick leaf can.
    assert np.sum(backed.status == 3) == 60 and "white backing" in backed.notes[-1]
    assert np.mean(leafcube.predict(model, angers.test).status == 3) < 0.03


def test_a_dust_gradient_is_recovered_in_every_field(angers):
    (truth, *optics), model = dust.dusty_leaves(angers), dust.dust_model(angers)
    for number in range(1, 6):
        found = dust.recovered(model, CAMERA, dust.field(*optics, number), truth)
        assert found["R²"] >= 0.8
        assert found["mapped %"] >= 90


def test_maps_from_readings_on_plots_hold_on_centimetre_pixels(angers, tmp_path):
    for _, found in plots.routes(tmp_path, angers):
        assert found["RMSE of plots"] <= 6.5
        assert 85 <= found["covered %"] <= 95
        assert found["vegetation mapped %"] >= 95
