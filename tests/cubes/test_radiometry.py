import numpy as np
import pytest
from builders.cubes import field, read_all, soil, sunlight
from leafcube.core.cubes.opening import cube_from_array
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError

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


def test_values_that_fit_no_scale_need_one_and_scale_overrules():
    nm = np.arange(400.0, 1000, 10)
    truth = field(wavelengths_nm=nm)
    with pytest.raises(LeafcubeError, match=r"no usual scale.*--scale"):
        as_reflectance(cube_from_array(truth * 65535, nm))
    for values in (truth, truth * sunlight(nm)):
        cube = cube_from_array(values * 65535, nm, overrides=Overrides(scale=65535))
        np.testing.assert_allclose(read_all(as_reflectance(cube)), values, rtol=1e-5)
    with pytest.raises(LeafcubeError, match="--scale cannot be 0"):
        cube_from_array(truth, nm, overrides=Overrides(scale=0))


def test_a_multispectral_mosaic_has_narrow_bands_and_no_guessed_scale_of_32768():
    nm = np.array([475.0, 560, 668, 717, 842])
    truth = field(wavelengths_nm=nm)
    cube = as_reflectance(cube_from_array((truth * 10_000).astype("u2"), nm))
    assert set(cube.bands.widths_nm) == {20}
    np.testing.assert_allclose(read_all(cube), truth, atol=2e-4)
    with pytest.raises(LeafcubeError, match=r"32768.*--scale"):
        as_reflectance(cube_from_array((truth * 32_768).astype("u2"), nm))
