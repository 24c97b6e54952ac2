import leafcube
import numpy as np
import progeosail
import pytest
from builders.farm import CAMERA_NM, FINE_NM, canopies, leaves
from leafcube.core.bands import Bands
from leafcube.core.canopy.checks import NotLeavesError
from leafcube.core.canopy.coating import coating_of
from leafcube.core.canopy.conditions import Conditions
from leafcube.core.canopy.constants import FINE, constants_at
from leafcube.core.canopy.dust import add_dust
from leafcube.core.canopy.leaves import GRID, leaves_of
from leafcube.core.canopy.lift import lift
from leafcube.core.canopy.prospect import Prospect
from leafcube.core.training.data import TrainingSet


def as_data(centres_nm, spectra, target=None):
    target = np.random.default_rng(7).random(len(spectra)) if target is None else target
    return TrainingSet(Bands(centres_nm), spectra, target, np.arange(len(spectra)))


def real(data, name):
    samples = leafcube.read_spectra(data / name)
    kept = samples.bands.between((400, 1300))
    return as_data(samples.bands.centres_nm[kept], np.nan_to_num(samples.reflectance[:, kept]))


@pytest.mark.parametrize("name", ["angers", "qian_cotton", "ely_crops", "burnett_drought"])
def test_real_leaves_pass(data, name):
    given = real(data, f"leaves/{name}.csv")
    found = leaves_of(given, GRID)
    assert len(found.rows) == len(given)
    assert not found.trait_coats


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("leaves/sexton_tobacco.csv", "white backing"),
        ("canopies/grassland.csv", "--level canopy"),
        ("canopies/arctic.csv", "--level canopy"),
    ],
)
def test_real_spectra_that_are_not_leaves_are_named(data, name, message):
    with pytest.raises(NotLeavesError, match=message):
        leaves_of(real(data, name), GRID)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        pytest.param((1.2, 10, 3, 15, 0, 0.008, 0.003), (2, 50, 12, 50, 0, 0.02, 0.008), id="red"),
        pytest.param((2.2, 30, 8, 0, 0, 0.04, 0.01), (3.3, 90, 18, 2, 0, 0.15, 0.03), id="thick"),
        pytest.param(
            (1.3, 0, 2, 0, 0.1, 0.001, 0.003), (2.4, 25, 12, 5, 1.5, 0.012, 0.009), id="senescent"
        ),
    ],
)
def test_unusual_leaves_pass(low, high):
    drawn = np.random.default_rng(0).uniform(low, high, (40, 7))
    spectra, _ = Prospect(constants_at(FINE))(drawn[:, 0], drawn[:, 1:])
    assert len(leaves_of(as_data(FINE_NM, spectra), GRID).rows) == 40


def test_dusty_leaves_pass_and_dust_is_seen_to_be_a_coating():
    chlorophyll, *optics = leaves()
    dust = np.linspace(0, 8, len(chlorophyll))
    spectra, _ = add_dust(FINE_NM, *optics, dust)
    found = leaves_of(as_data(FINE_NM, spectra, dust), GRID)
    assert (found.sampled, found.trait_coats) == (len(dust), True)
    assert not leaves_of(as_data(FINE_NM, spectra, chlorophyll), GRID).trait_coats
    assert not leaves_of(as_data(FINE_NM, optics[0], 100 - chlorophyll), GRID).trait_coats


@pytest.mark.parametrize(("trait", "most"), [("dust", 0.02), ("chlorophyll", 0.05)])
def test_the_transmittance_of_dusty_leaves_is_recovered(trait, most):
    chlorophyll, *optics = leaves()
    dust = np.linspace(0, 6, len(chlorophyll))
    spectra, through = add_dust(FINE_NM, *optics, dust)
    data = as_data(FINE_NM, spectra, dust if trait == "dust" else chlorophyll)
    found = leaves_of(data, Bands(CAMERA_NM))
    errors = found.transmittance[: found.sampled] - through @ data.bands.weights(
        found.constants.bands
    )
    assert np.abs(errors).mean() < most


@pytest.mark.parametrize(
    ("shift_nm", "message"), [(20, "20 nm too long"), (-40, "40 nm too short")]
)
def test_a_shifted_axis_is_measured(shift_nm, message):
    with pytest.raises(NotLeavesError, match=message):
        leaves_of(as_data(FINE_NM + shift_nm, leaves()[1]), GRID)


def test_simulated_canopies_are_not_taken_for_leaves():
    with pytest.raises(NotLeavesError, match="look like canopies"):
        leaves_of(as_data(CAMERA_NM, canopies()[1]), GRID)


@pytest.mark.parametrize(("leaf_area", "leaf_angle"), [(3, 30), (5, 50), (6, 65)])
def test_a_dense_even_crop_measured_only_to_900_nm_is_not_taken_for_leaves(leaf_area, leaf_angle):
    chlorophyll, reflectance, transmittance = leaves()
    soil, kept = constants_at(FINE).soils[1], FINE_NM <= 900
    spectra = [
        progeosail.run_sail(*optics, leaf_area, leaf_angle, 0.1, 30, 0, 0, rsoil0=soil)[kept]
        for *optics, green in zip(reflectance, transmittance, chlorophyll > 35, strict=True)
        if green
    ]
    with pytest.raises(NotLeavesError, match="look like canopies"):
        leaves_of(as_data(FINE_NM[kept], np.array(spectra)), GRID)


def test_the_darkest_real_leaves_pass(data):
    given = real(data, "leaves/angers.csv")
    darkest = np.argsort(given.reflectance[:, given.bands.centres_nm == 710][:, 0])[:20]
    assert len(leaves_of(given.take(darkest), GRID).rows) == 20


def test_a_stray_spectrum_is_left_out_and_every_canopy_stays_with_its_leaf():
    chlorophyll, spectra, _ = leaves()
    spectra = np.vstack([np.full((1, len(FINE_NM)), 0.95), spectra[1:]])
    lifted = lift(as_data(FINE_NM, spectra, chlorophyll), Bands(CAMERA_NM), Conditions())
    assert "left out 1 spectra" in lifted.notes[0]
    assert set(lifted.data.groups) == set(range(1, len(spectra)))
    np.testing.assert_array_equal(lifted.data.target, chlorophyll[lifted.data.groups])


def test_narrower_conditions_reach_the_canopies():
    def infrared(**conditions):
        lifted = lift(as_data(FINE_NM, leaves()[1]), Bands(CAMERA_NM), Conditions(**conditions))
        return np.median(lifted.data.reflectance[:, CAMERA_NM == 800])

    sparse = infrared(leaf_area=(1, 1.5), soil="dark")
    assert sparse < 0.8 * infrared(leaf_area=(1, 1.5), soil="bright")
    assert sparse < 0.7 * infrared(leaf_area=(5, 6), soil="dark")
    assert infrared(leaf_angle_deg=(70, 80)) < 0.8 * infrared(leaf_angle_deg=(20, 30))


@pytest.mark.parametrize("trait", ["ewt_g_m2", "lma_g_m2"])
def test_thick_waxy_leaves_are_not_taken_for_dusty_ones(data, trait):
    samples = leafcube.read_spectra(data / "leaves/angers.csv")
    target, random = np.array(samples.columns[trait], float), np.random.default_rng(0)
    green = np.flatnonzero(np.array(samples.columns["chl_ab_ug_cm2"], float) > 20)
    for rows in (random.choice(green, 40, replace=False) for _ in range(60)):
        assert coating_of(samples.bands, samples.reflectance[rows], target[rows]) is None
