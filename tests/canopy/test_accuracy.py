"""The figures that the accuracy benchmarks print, held to their targets."""

import canopy
import dust
import leafcube
import numpy as np
import plots
import pytest
import stands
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


@pytest.mark.parametrize("bad_bands", [None, "900-1000nm"])
def test_leaf_water_is_refused_for_a_camera_that_ends_by_1000_nm(data, angers, bad_bands):
    cube = leafcube.open_cube(data / "cubes/cubert_hydresgeo/Auto017.hdr", bad_bands=bad_bands)
    with pytest.raises(leafcube.LeafcubeError, match=r"cannot tell ewt_g_m2 .*R² -?0\.[01]"):
        leafcube.map_cube(canopy.trained(angers.training, canopy.WATER), cube)


@pytest.fixture(scope="module")
def simulated_stands(angers):
    return stands.stands(angers)


@pytest.mark.parametrize(
    "name", ["white flowers", "yellow flowers", "purple flowers", "red flowers", "rows, 20% bare"]
)
def test_flowers_and_bare_rows_are_not_taken_for_chlorophyll(angers, model, simulated_stands, name):
    found = stands.on_stand(model, angers, simulated_stands[name])
    assert abs(found["bias"]) <= 5.5
    assert found["covered %"] >= 85
    assert found["mapped %"] >= 95


@pytest.mark.parametrize("name", ["leaf area 1", "leaf area 0.5", "rows, 50% bare"])
def test_the_mask_keeps_a_fair_sample_of_a_sparse_field(angers, model, simulated_stands, name):
    found = stands.on_stand(model, angers, simulated_stands[name])
    assert abs(found["mask's shift"]) <= 4
    assert found["covered %"] >= 80


def test_the_pale_plants_of_a_field_too_sparse_to_map_are_masked_too(
    angers, model, simulated_stands
):
    assert stands.on_stand(model, angers, simulated_stands["leaf area 0.35"])["mapped %"] < 5


def test_leaf_mass_of_real_tundra_canopies(data, angers):
    model = canopy.trained(angers.training, stands.MASS)
    found = stands.on_field_spectra(model, stands.tundra(data, "val"), stands.MASS)
    assert abs(found["bias"]) <= 0.5 * found["true mean"]
    assert found["covered %"] >= 80
    assert found["r"] >= 0.4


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
    rows = canopy.canopies.in_rows(dust.field(*optics, 1), 0.2)
    assert dust.recovered(model, CAMERA, rows, truth)["covered %"] >= 80


@pytest.mark.parametrize("name", ["chalk", "translucent", "coal"])
def test_other_dusts_are_recovered_within_their_intervals(angers, name):
    truth, *optics = dust.dusty_leaves(angers, dust.OTHER_DUSTS[name])
    model = dust.dust_model(angers, dust.OTHER_DUSTS[name])
    found = dust.recovered(model, CAMERA, dust.field(*optics, 1), truth)
    assert found["R²"] >= 0.7
    assert found["covered %"] >= 85


def test_maps_from_readings_on_plots_hold_on_centimetre_pixels(angers, tmp_path):
    for _, found in plots.routes(tmp_path, angers):
        assert found["RMSE of plots"] <= 6.5
        assert 85 <= found["covered %"] <= 95
        assert found["vegetation mapped %"] >= 95
