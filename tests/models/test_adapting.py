import os
from dataclasses import replace
from pathlib import Path

import leafcube
import numpy as np
import pytest
from builders import farm
from leafcube.core.models import refitting
from sklearn.cross_decomposition import PLSRegression

PLAIN = {"learner": "plsr", "features": "bands", "set": {"n_components": 4}}


@pytest.fixture(scope="module")
def model():
    return leafcube.train(farm.leaf_samples(), "chlorophyll")


@pytest.fixture
def refits(monkeypatch):
    """The sights that models are fitted again for."""
    seen, refit = [], refitting.refit
    monkeypatch.setattr(refitting, "refit", lambda *given: seen.append(given[1]) or refit(*given))
    return seen


def cube_of(values, **changes):
    return replace(
        leafcube.open_cube(values, farm.CAMERA_NM, np.full(len(farm.CAMERA_NM), 10)), **changes
    )


def test_the_lift_mends_what_the_leaf_model_gets_wrong_on_canopies(model):
    truth, values = farm.scene()
    lifted = leafcube.map_cube(model, cube_of(values))
    unlifted = leafcube.map_cube(model, cube_of(values), mask=False, scene="leaf")
    assert lifted.card.lifted and not unlifted.card.lifted
    assert np.sqrt(np.mean((lifted.value - truth) ** 2)) < 5
    assert np.sqrt(np.mean((unlifted.value - truth) ** 2)) > 10
    assert np.mean(np.abs(lifted.value - truth) <= lifted.uncertainty) > 0.85


def test_band_matching_is_a_refit_on_convolved_spectra():
    chlorophyll, spectra, _ = farm.leaves()
    samples = leafcube.make_spectra(spectra, farm.FINE_NM, {"chlorophyll": chlorophyll})
    centres_nm = np.random.default_rng(0).permutation(np.arange(450.0, 900, 9))
    pixels = farm.through_bands(farm.leaves(20, seed=5)[1], centres_nm, 14)
    cube = leafcube.open_cube(pixels[None], centres_nm, np.full(len(centres_nm), 14))
    found = leafcube.map_cube(
        leafcube.train(samples, "chlorophyll", **PLAIN), cube, False, scene="leaf"
    )
    twin = PLSRegression(4).fit(farm.through_bands(spectra, centres_nm, 14), chlorophyll)
    np.testing.assert_allclose(found.value[0], twin.predict(pixels), atol=0.02)


def test_a_sensor_s_second_cube_reuses_the_model_and_a_damaged_cache_is_rebuilt(model, refits):
    values = farm.scene()[1]
    first = leafcube.map_cube(model, cube_of(values, sun_zenith_deg=31.0))
    leafcube.map_cube(model, cube_of(values[::-1], sun_zenith_deg=36.0))
    assert [sight.conditions.sun_zenith_deg for sight in refits] == [(25, 45)]
    for entry in Path(os.environ["LEAFCUBE_CACHE"], "adapted").iterdir():
        entry.write_bytes(entry.read_bytes()[:1000])
    again = leafcube.map_cube(model, cube_of(values, sun_zenith_deg=31.0))
    assert len(refits) == 2
    np.testing.assert_array_equal(again.value, first.value)


def test_a_model_at_the_cube_s_bands_maps_at_once_and_refits_if_it_loses_some(refits):
    truth, values = farm.scene()
    model = farm.canopy_model()
    leafcube.map_cube(model, cube_of(values))
    assert not refits
    found = leafcube.map_cube(model, cube_of(values, good=np.abs(farm.CAMERA_NM - 560) > 15), False)
    assert len(refits) == 1
    assert np.corrcoef(found.value.ravel(), truth.ravel())[0, 1] > 0.95


def test_soil_is_taken_from_bare_pixels(model, refits):
    values = farm.scene()[1].copy()
    with pytest.raises(leafcube.LeafcubeError, match="no bare soil"):
        leafcube.map_cube(model, cube_of(values), soil="cube")
    values[:2] = soil = np.round(np.interp(farm.CAMERA_NM, (420, 950), (900, 3000)))
    leafcube.map_cube(model, cube_of(values), soil="cube")
    np.testing.assert_allclose(refits[0].conditions.bare_soil.reflectance[0], soil / 1e4, rtol=1e-6)


def test_a_model_without_skill_is_refused_with_its_figure():
    noise = np.random.default_rng(7).random(80)
    model = leafcube.train(farm.leaf_samples(noise=noise), "noise", **PLAIN)
    with pytest.raises(leafcube.LeafcubeError, match=r"cannot tell noise .*R² -?0\.\d\d"):
        leafcube.map_cube(model, cube_of(farm.scene()[1]))


def test_a_failed_check_stops_only_the_lift(tmp_path):
    chlorophyll, spectra, through = farm.leaves()
    backed = (spectra + through**2 / (1 - spectra))[:, :601:4]
    table = farm.write_csv(tmp_path / "white.csv", backed, farm.FINE_NM[:601:4], chl=chlorophyll)
    cube = farm.write_scene(
        tmp_path / "leaves.img",
        np.round(1e4 * farm.through_bands(spectra + through**2 / (1 - spectra)))[None].astype(
            "<i2"
        ),
    )
    trained = leafcube.run(
        "train", spectra=table, target="chl", for_cube=cube, output=tmp_path / "m.leafcube", **PLAIN
    )
    assert any("white backing" in note for note in trained.notes)
    with pytest.raises(leafcube.LeafcubeError, match="white backing"):
        leafcube.map_cube(trained.output, cube)
    assert (
        np.corrcoef(leafcube.map_cube(trained.output, cube, scene="leaf").value, chlorophyll)[0, 1]
        > 0.95
    )


def test_a_stripped_model_needs_its_bands_and_its_level(model):
    stripped, values = replace(farm.canopy_model(), sources=()), farm.scene()[1]
    short = leafcube.map_cube(stripped, cube_of(values, good=farm.CAMERA_NM < 945), False)
    assert any("nearest stands in" in note for note in short.notes)
    with pytest.raises(leafcube.LeafcubeError, match="needs 950 nm, 50 nm from the nearest"):
        leafcube.map_cube(stripped, cube_of(values, good=farm.CAMERA_NM <= 900))
    with pytest.raises(leafcube.LeafcubeError, match="--for CUBE"):
        leafcube.map_cube(replace(model, sources=()), cube_of(values))


def test_the_starter_says_that_it_is_simulated_and_follows_the_truth():
    truth, values = farm.scene()
    found = leafcube.map_cube("chlorophyll", cube_of(values))
    assert found.card.simulated and any("simulated leaves" in note for note in found.notes)
    assert np.corrcoef(found.value.ravel(), truth.ravel())[0, 1] > 0.95
    assert np.mean(np.abs(found.value - truth) <= found.uncertainty) > 0.85


def test_sharp_spectra_are_convolved_to_a_stripped_model_s_wide_bands():
    chlorophyll, spectra, _ = farm.leaves()
    centres_nm = np.array([480.0, 560, 665, 715, 840])
    wide = leafcube.make_spectra(
        farm.through_bands(spectra, centres_nm, 40), centres_nm, {"chl": chlorophyll}, 40
    )
    model = replace(leafcube.train(wide, "chl", **PLAIN), sources=())
    sharp = leafcube.predict(model, leafcube.make_spectra(spectra, farm.FINE_NM))
    np.testing.assert_allclose(sharp.value, leafcube.predict(model, wide).value, atol=0.1)


def test_a_model_of_bare_ground_too_maps_it_unless_a_threshold_is_given():
    chlorophyll, spectra = farm.canopies()
    bare = np.interp(farm.CAMERA_NM, (420, 950), (0.09, 0.3)) * np.linspace(0.7, 1.3, 30)[:, None]
    columns = {"chl": np.r_[chlorophyll, np.zeros(30)]}
    samples = leafcube.make_spectra(np.vstack([spectra, bare]), farm.CAMERA_NM, columns)
    model = leafcube.train(samples, "chl", level="canopy", **PLAIN)
    cube = cube_of(samples.reflectance.reshape(5, 30, -1))
    assert np.all(leafcube.map_cube(model, cube).status[-1] == 0)
    assert np.all(leafcube.map_cube(model, cube, min_ndvi=0.4).status[-1] == 2)


def test_units_come_from_the_heading_unless_they_are_given():
    samples = farm.leaf_samples(**{"Chl a+b (mg/m²)": 10 * farm.leaves()[0]})
    model = leafcube.train(samples, "chl a+b", **PLAIN)
    assert (model.trait, model.units, model.card.units) == ("Chl a+b", "mg/m²", "mg/m²")
    assert leafcube.train(samples, "chl a+b", units="mg m-2", **PLAIN).units == "mg m-2"


def test_spectra_resampled_to_the_camera_learn_its_noise_and_only_then(refits):
    truth, reflectance, _ = farm.leaves(160)
    smooth, widths = farm.through_bands(reflectance), np.full(len(farm.CAMERA_NM), 10)
    samples = leafcube.make_spectra(smooth[:100], farm.CAMERA_NM, {"chl": truth[:100]}, widths)
    model = leafcube.train(samples, "chl")
    leafcube.map_cube(model, cube_of(smooth[None, 100:].round(4)), scene="leaf")
    assert not refits
    noisy = smooth[100:] + np.random.default_rng(0).normal(0, 0.003, smooth[100:].shape)
    found = leafcube.map_cube(model, cube_of(noisy[None]), scene="leaf")
    assert np.mean(np.abs(found.value[0] - truth[100:]) < found.uncertainty[0]) > 0.8
    table = leafcube.predict(model, leafcube.make_spectra(noisy, farm.CAMERA_NM, fwhm_nm=widths))
    np.testing.assert_allclose(table.value, found.value[0], rtol=1e-5)


def test_a_model_without_spectra_is_not_spread_over_five_bands():
    stripped = replace(farm.canopy_model(features="range(480,830)"), sources=())
    places = [5, 14, 25, 30, 42]
    cube = leafcube.open_cube(farm.scene()[1][..., places] / 1e4, farm.CAMERA_NM[places])
    with pytest.raises(leafcube.LeafcubeError, match="needs 780 nm, 60 nm from the nearest"):
        leafcube.map_cube(stripped, cube)
