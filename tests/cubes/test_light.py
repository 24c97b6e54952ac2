import numpy as np
import pytest
from builders import farm, hyperion
from builders.cubes import field, soil, sunlight, write_envi
from leafcube.core.bands import Bands
from leafcube.core.cubes.opening import cube_from_array, open_cube
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.reading import read_spectra
from simulators import canopies

RANGES = [(400, 1000, 4), (400, 900, 2), (450, 950, 8), (400, 2450, 10)]
NOISE = np.random.default_rng(0).uniform(0.9, 1.1, (12, 16, 1))


def detector(nm):
    return np.interp(nm, [350, 600, 750, 900, 1000], [0.2, 1, 0.8, 0.3, 0.04])


@pytest.mark.parametrize("span", [*RANGES, (950, 2500, 6), (400, 1000, 20)])
@pytest.mark.parametrize("cover", [(0, 0.1), (0.8, 1)])
@pytest.mark.parametrize("size", [1, 100, 9000])
def test_sunlight_is_found_at_any_size(span, cover, size):
    nm = np.arange(*span, dtype=float)
    cube = cube_from_array(field(wavelengths_nm=nm, cover=cover) * sunlight(nm) * size, nm)
    assert cube.quantity == "radiance"
    with pytest.raises(LeafcubeError, match=r"not reflectance.*leafcube reflectance.*--scale"):
        as_reflectance(cube)


@pytest.mark.parametrize("span", RANGES[:3])
@pytest.mark.parametrize("cover", [(0, 0.1), (0.8, 1)])
def test_counts_under_a_lamp_are_found(span, cover):
    nm = np.arange(*span, dtype=float)
    lamp = np.interp(nm, [400, 900], [0.08, 1])
    counts = 100 + 6000 * field(wavelengths_nm=nm, cover=cover) * lamp * detector(nm)
    assert cube_from_array(counts.astype("u2"), nm).quantity == "counts"


@pytest.mark.parametrize("span", RANGES)
@pytest.mark.parametrize(
    "scene", ["crop", "shade", "bright", "bare", "white", "water", "snow", "residuals", "shifted"]
)
@pytest.mark.parametrize("scale", [1, 10000])
def test_reflectance_passes_at_its_scale(span, scene, scale):
    nm = np.arange(*span, dtype=float)
    crop = field(wavelengths_nm=nm)
    left_over = sunlight(nm + 1.5) / sunlight(nm)
    truth = {
        "crop": crop,
        "shade": crop * 0.25,
        "bright": crop * 2,
        "bare": soil(nm) * NOISE,
        "white": np.full(len(nm), 0.98) * NOISE,
        "water": np.interp(nm, [400, 570, 720, 900], [0.03, 0.06, 0.01, 0.003]) * NOISE,
        "snow": np.interp(nm, [400, 800, 1030, 1500], [0.95, 0.88, 0.65, 0.05]) * NOISE,
        "residuals": crop * (1 - 0.2 * (abs(nm - 762) < 5)) * (1 - 0.15 * (abs(nm - 940) < 15)),
        "shifted": crop * np.clip(left_over, 0.7, 1.3),
    }[scene]
    cube = cube_from_array(truth if scale == 1 else np.rint(truth * scale).astype("i2"), nm)
    assert (cube.quantity, cube.gain[0]) == ("reflectance", 1 / scale)


def lamp(nm, kelvin):
    return (1000 / nm) ** 5 / np.expm1(1.4388e7 / nm / kelvin) * np.expm1(1.4388e4 / kelvin)


def daylight(nm, air):
    """The USGS irradiance through about half of a 6S atmosphere's two-way path."""
    order = np.flatnonzero(hyperion.CALIBRATED)
    order = order[np.argsort(hyperion.CENTRES_NM[order])]
    ground = hyperion.IRRADIANCE * hyperion.atmosphere(air)[1] ** 0.55 / 1000
    return np.interp(nm, hyperion.CENTRES_NM[order], ground[order])


@pytest.mark.parametrize(
    "name", ["leaves/angers", "leaves/burnett_drought", "canopies/grassland", "canopies/arctic"]
)
def test_measured_plants_give_their_light_away_in_narrow_and_wide_bands(data, name):
    samples = read_spectra([data / f"{name}.csv"])
    nm = samples.bands.centres_nm
    spectra = np.nan_to_num(samples.reflectance[:45])
    lights = [daylight(nm, "dry highland"), daylight(nm, "low sun"), lamp(nm, 2900)]
    for last, step in ((1000, 4), (900, 14), (900, 22), (1000, 30), (1000, 50)):
        centres_nm = np.arange(450.0, last, step)
        bands = Bands(centres_nm, np.full(len(centres_nm), float(step)))
        weights = samples.bands.weights(bands)
        for size in (1, 100, 10_000):
            plain, *lit = (
                cube_from_array([spectra * light * size @ weights], centres_nm, bands.fwhm_nm)
                for light in (1, *lights)
            )
            assert (plain.quantity, plain.gain[0]) == ("reflectance", 1 / size)
            assert [cube.quantity for cube in lit] == ["radiance"] * 3, (step, size)


@pytest.mark.parametrize("size", [0.3, 30, 3000])
def test_lamp_light_that_was_calibrated_to_radiance_is_found_indoors(tmp_path, size):
    nm = np.arange(400.0, 1000, 5)
    values = (field(wavelengths_nm=nm, cover=(0.9, 1)) * lamp(nm, 3000) * size).astype("f4")
    with pytest.raises(LeafcubeError, match=r"not reflectance.*lamp.*--white"):
        as_reflectance(open_cube(write_envi(tmp_path / "x", values, nm, map_info=None)))


def stand(colour=None, layers=0):
    spectra = canopies.four_sail(*farm.leaves(40)[1:], each=1)
    for _ in range(layers):
        spectra = canopies.in_flower(spectra, colour)
    return spectra


def seen_in(spectra, span):
    nm = np.arange(*span, dtype=float)
    return canopies.as_seen(spectra, nm, np.full(len(nm), span[2]))[None], nm


@pytest.mark.parametrize("span", [*RANGES, (450, 900, 22)])
@pytest.mark.parametrize("colour", canopies.PETALS)
@pytest.mark.parametrize("layers", [1, 3])
def test_flowers_are_not_taken_for_lamp_light(span, colour, layers):
    values, nm = seen_in(stand(colour, layers), span)
    for scale in (1, 10_000):
        cube = cube_from_array(values * scale, nm)
        assert (cube.quantity, cube.gain[0]) == ("reflectance", 1 / scale)


@pytest.mark.parametrize("span", [*RANGES, (450, 900, 22)])
@pytest.mark.parametrize("kelvin", [2700, 3400])
def test_leaves_under_a_warm_or_a_cool_lamp_are_not_taken_for_flowers(span, kelvin):
    values, nm = seen_in(stand() * lamp(canopies.WAVELENGTHS_NM, kelvin), span)
    assert cube_from_array(values, nm).quantity == "radiance"


def test_bands_too_wide_to_tell_flowers_from_a_lamp_are_refused_with_both_causes():
    cube = cube_from_array(*seen_in(stand("yellow", 2), (450, 1000, 50)))
    with pytest.raises(LeafcubeError, match=r"lamp light, or else in full flower.*--scale"):
        as_reflectance(cube)


def test_a_headers_word_counts_only_where_the_spectra_cannot_clear_the_cube(tmp_path):
    def quantity(nm, history):
        values = field(wavelengths_nm=nm)
        header = write_envi(tmp_path / "x", values, nm, map_info=None, history=history)
        return open_cube(header).quantity

    short_wave, silicon = np.arange(1000.0, 2400, 10), np.arange(400.0, 1000, 5)
    assert quantity(short_wave, "Radiance Conversion") == "radiance"
    assert quantity(short_wave, "Radiance Conversion -> Reflectance from Panel") == "reflectance"
    assert quantity(silicon, "Radiance Conversion") == "reflectance"


@pytest.mark.parametrize("step", [5, 10, 25])
def test_noise_is_not_taken_for_a_light(step):
    nm = np.arange(400.0, 1000, step)
    for seed in range(5):
        values = np.random.default_rng(seed).uniform(0.01, 0.6, (20, 20, len(nm)))
        assert cube_from_array(values, nm).quantity == "reflectance"
