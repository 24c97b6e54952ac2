import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM, field, green, read_all, write_envi
from leafcube.core.cubes.opening import cube_from_array, open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError

FULL_NM = np.arange(400.0, 2441.0, 10.0)
WET = ((FULL_NM >= 1340) & (FULL_NM <= 1460)) | ((FULL_NM >= 1790) & (FULL_NM <= 1970))


def bad(values, centres=WAVELENGTHS_NM, **overrides):
    cube = cube_from_array(values, centres, overrides=Overrides(**overrides))
    return np.flatnonzero(~cube.good).tolist()


@pytest.mark.parametrize("constant", [0, -0.01, -9999, np.nan, 1.0])
def test_constant_bands_are_bad(constant):
    values = field()
    values[..., [0, 20, 21]] = constant
    assert bad(values) == [0, 20, 21]


def test_uniform_and_noiseless_scenes_keep_their_bands():
    uniform = np.tile(green(WAVELENGTHS_NM), (6, 6, 1))
    assert bad(uniform) == bad(uniform[:1, :1]) == []
    uniform[..., :36] *= np.random.default_rng(0).uniform(0.9, 1.1, (6, 6, 1))
    assert bad(uniform) == []


def test_ends_of_noise_are_bad():
    values = field()
    values[..., -4:] += np.random.default_rng(0).normal(0, 0.2, (12, 16, 4))
    values[..., :2] -= 0.2
    assert {0, 1, 57, 58, 59, 60} <= set(bad(values)) <= {0, 1, 56, 57, 58, 59, 60}


def test_water_vapour_bands_are_kept_only_under_a_lamp(tmp_path):
    values = field(wavelengths_nm=FULL_NM)
    assert bad(values, FULL_NM) == []
    assert (open_cube(write_envi(tmp_path / "x", values, FULL_NM)).good == ~WET).all()
    values[..., WET] += np.random.default_rng(0).normal(0, 0.05, (12, 16, WET.sum()))
    assert bad(values, FULL_NM) == np.flatnonzero(WET).tolist()


@pytest.mark.parametrize(
    ("kind", "fill"),
    [
        *(("f4", fill) for fill in (0, -50, np.nan, -3.4e38, 9.96921e36)),
        *(("i2", -9999), ("i2", 15000), ("u2", 65535)),
    ],
)
def test_undeclared_fill_has_no_data(kind, fill):
    values = (field() * 10000).astype(kind)
    values[:9] = fill
    read = read_all(cube_from_array(values, WAVELENGTHS_NM))
    assert np.isnan(read[:9]).all()
    np.testing.assert_allclose(read[9:], field()[9:], atol=1e-4)
    with pytest.raises(LeafcubeError, match="empty"):
        as_reflectance(cube_from_array(values[:9], WAVELENGTHS_NM))


def test_dark_pixels_that_touch_a_nodata_of_zero_are_kept(tmp_path):
    values = (field() * 10000).astype("u2")
    values[::4, :, 1] = values[1, 1] = 0
    header = write_envi(tmp_path / "x", values, data_ignore_value=0)
    assert np.isnan(read_all(open_cube(header))).any(axis=2).sum() == 1
    assert np.isnan(read_all(open_cube(header, Overrides(nodata=0)))).any(axis=2).sum() == 49


def test_listed_bands():
    assert bad(field(), bad_bands="1 - 3; 58, 500 to 520 nm 703nm") == [0, 1, 2, 10, 11, 12, 30, 57]
    for text in ("0", "900-1000", "blue", "1.5"):
        with pytest.raises(LeafcubeError, match="--bad-bands"):
            bad(field(), bad_bands=text)
