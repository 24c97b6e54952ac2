import numpy as np
import pytest
from builders.training import NM, leaves, samples_of
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.reading import read_spectra
from leafcube.core.training.prepare import clean_spectra, prepare
from leafcube.core.training.recipe import load_recipe

AUTO = load_recipe("auto")
SPECTRA, PIGMENT = leaves(40)


def prepared(samples, target="chl", group=None, recipe=AUTO):
    data, notes = prepare(samples, target, group, recipe)
    return data, " ".join(notes)


def repeated(noise, values=PIGMENT, seed=0):
    random = np.random.default_rng(seed)
    spectra = SPECTRA.repeat(5, axis=0) * random.normal(1, 2 * noise, (200, 1))
    return samples_of(spectra + random.normal(0, noise, spectra.shape), chl=values.repeat(5))


def test_a_formula_is_worked_out_and_a_column_that_looks_like_one_is_not():
    columns = {"W1": PIGMENT, "W2": 3 * PIGMENT, "leaf area": [4] * 40, "Chl a+b (ug/cm2)": PIGMENT}
    samples = samples_of(SPECTRA, **columns, W1W2=PIGMENT)
    assert prepared(samples, "(W2 - W1) / [leaf area]")[0].target == pytest.approx(PIGMENT / 2)
    assert prepared(samples, "W1+W2")[0].target == pytest.approx(4 * PIGMENT)
    assert prepared(samples, "chl a+b")[0].target == pytest.approx(PIGMENT)


def test_rows_without_a_number_are_counted():
    cells = ["", "lost", "-9999", *PIGMENT[3:]]
    data, notes = prepared(samples_of(SPECTRA, chl=cells))
    assert data.target == pytest.approx(PIGMENT[3:]) and data.ids[0] == "scan3"
    assert "Left out 3 of 40" in notes and '"lost"' in notes and "-9999" in notes


@pytest.mark.parametrize(
    ("columns", "target", "group", "message"),
    [
        ({"chl": [5] * 40}, "chl", None, "is constant"),
        ({"chl": ["high", "low"] * 20}, "chl", None, 'holds text, such as "high", "low"'),
        ({"chl": [*PIGMENT[:6], *[""] * 34]}, "chl", None, "Too few samples: there are 6"),
        ({"chl": PIGMENT}, "chll", None, 'Did you mean "chl"'),
        ({"chl": PIGMENT}, "chl / area", None, 'no column "area"'),
        ({"chl": PIGMENT}, "2 + 2", None, "uses no column"),
        ({"chl": PIGMENT}, "chl / 0", None, "Too few samples"),
        ({"chl": PIGMENT}, "chl", "plant", 'no column "plant"'),
        ({"chl": PIGMENT, "site": ["a", "b"] * 20}, "chl", "site", "Too few groups"),
    ],
)
def test_a_hopeless_table_gets_a_message(columns, target, group, message):
    with pytest.raises(LeafcubeError, match=message):
        prepared(samples_of(SPECTRA, **columns), target, group)


def test_gaps_cost_the_fewest_samples_and_bands():
    nm = np.arange(400.0, 1000, 2)
    clean, pigment = leaves(40, nm, noise=0)
    spectra = clean.copy()
    spectra[:, -10:] = np.nan
    spectra[0, 50] = np.nan
    spectra[1, 70] = 65535
    spectra[2, 100:200] = np.nan
    spectra[3] = 0
    data, notes = prepared(samples_of(spectra, nm, chl=pigment))
    assert data.reflectance == pytest.approx(np.delete(clean, [2, 3], axis=0)[:, :-10], abs=1e-3)
    assert "Filled 2 " in notes and "scan2, scan3" in notes and "980–998 nm" in notes


def test_spectra_that_are_all_junk_get_a_message():
    with pytest.raises(LeafcubeError, match="0 samples with a usable spectrum"):
        prepared(samples_of(SPECTRA * 5000, chl=PIGMENT))


def test_water_vapour_noise_goes_and_every_real_plot_stays(data):
    samples = read_spectra([data / "canopies" / "grassland.csv"])
    found, notes = prepared(samples, "chl_hsdar_unit_unstated")
    assert len(found) == 45 and found.reflectance.max() < 1.5 and "bands" in notes
    assert not found.bands.between((1350, 1420)).any()


def test_ids_sheet_rows_copies_and_the_group_column_merge():
    spectra, ids, plants = SPECTRA.copy(), [f"s{row}" for row in range(40)], [""] * 40
    ids[1] = ids[0]
    spectra[5] = spectra[4]
    plants[1], plants[9] = "Plant 1", "plant 1 "
    sheet_rows = (-1, -1, 7, 7, *[-1] * 36)
    samples = samples_of(spectra, ids=ids, sheet_rows=sheet_rows, chl=PIGMENT, plant=plants)
    groups = prepared(samples, group="plant")[0].groups
    assert groups[:11].tolist() == [0, 0, 1, 1, 2, 2, 3, 4, 5, 0, 6]


def test_a_count_that_starts_again_names_no_replicates_but_a_plants_number_does():
    ids = [str(row % 20 + 1) for row in range(40)]
    assert prepared(samples_of(SPECTRA, ids=ids, chl=PIGMENT))[0].groups.max() == 39
    a_week_on = np.r_[PIGMENT[:20], PIGMENT[:20] + 3]
    assert prepared(samples_of(SPECTRA, ids=ids, chl=a_week_on))[0].groups.max() == 19


@pytest.mark.parametrize("noise", [0.001, 0.01, 0.03])
@pytest.mark.parametrize("decimals", [6, 1])
def test_noisy_repeats_under_different_names_stay_together(noise, decimals):
    groups = prepared(repeated(noise, PIGMENT.round(decimals)))[0].groups.reshape(40, 5)
    assert (groups == groups[:, :1]).all() and len(np.unique(groups)) >= 35


def test_a_few_repeats_among_single_leaves_are_found():
    spectra, pigment = leaves(40, noise=0.01)
    again = np.vstack([spectra, spectra[:3] * 1.02])
    groups = prepared(samples_of(again, chl=[*pigment, *pigment[:3]]))[0].groups
    assert groups.tolist() == [*range(40), 0, 1, 2]


@pytest.mark.parametrize("step", [1, 20])
def test_leaves_that_share_a_rounded_value_are_not_replicates(step):
    spectra, pigment = leaves(200, noise=0.005)
    assert len(np.unique(prepared(samples_of(spectra, chl=pigment // step))[0].groups)) > 190


def test_only_pixels_are_grouped_by_block():
    columns = {"chl": PIGMENT, "block": np.arange(40) // 8}
    pixels, notes = prepared(samples_of(SPECTRA, level="canopy", **columns))
    assert pixels.groups.tolist() == columns["block"].tolist() and "5 spatial blocks" in notes
    assert prepared(samples_of(SPECTRA, **columns))[0].groups.max() == 39


def test_the_dust_recipe_drops_a_deviant_repeat_and_averages_the_rest():
    samples = repeated(0.001)
    samples.reflectance[7] += 0.2
    data, notes = prepared(samples, recipe=load_recipe("dust"))
    assert len(data) == 40 and "scan7" in notes
    assert data.reflectance[1] == pytest.approx(samples.reflectance[[5, 6, 8, 9]].mean(axis=0))


def test_new_spectra_get_the_splice_correction_that_training_had():
    nm, tea = np.arange(900.0, 1100), load_recipe("tea")
    spectra, pigment = leaves(20, nm, noise=0)
    samples = samples_of(spectra + 0.05 * (nm > 1000), nm, chl=pigment)
    data = prepared(samples, recipe=tea)[0]
    assert np.abs(np.diff(data.reflectance)).max() < 0.005
    assert clean_spectra(samples.bands, samples.reflectance, tea) == pytest.approx(data.reflectance)
    assert len(NM) == len(prepared(samples_of(SPECTRA, chl=PIGMENT), recipe=tea)[0].bands)
