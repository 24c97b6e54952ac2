import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM, field, sunlight, write_envi
from leafcube.core.jobs.cube_info import describe_cube
from leafcube.core.jobs.requests.inputs import FindsVegetation


def test_a_sound_cube(tmp_path):
    values = field(16, 16, cover=(0.9, 1))
    values[:4], values[4:7] = 0, field(3, 16, cover=(0, 0.01))
    bbl = (WAVELENGTHS_NM < 900) | (WAVELENGTHS_NM > 950)
    header = write_envi(tmp_path / "x.img", (values * 10000).astype("u2"), bbl=bbl.astype(int))
    info = describe_cube(header, FindsVegetation())
    assert (info.data_share, info.vegetation_share, info.doubts) == (0.75, 0.75, ())
    assert (info.crs, info.scale, info.true_colour[1]) == ("EPSG:32633", 10000, 16)
    assert info.display_path == str(tmp_path / "x.img")
    np.testing.assert_array_equal(info.good_bands, bbl)
    assert all(words in info.text for words in ("890–960 nm", "× 10000", "ready to map"))


@pytest.mark.parametrize(
    ("values", "options", "doubt"),
    [
        (field() * sunlight(WAVELENGTHS_NM), {}, "not reflectance"),
        (field(cover=(0, 0.01)), {}, "No vegetation"),
        (field() * 0, {}, "empty"),
        (field(), {"scale": 100}, "Check --scale"),
        (field() - 0.08, {}, "below 0"),
    ],
)
def test_doubts(tmp_path, values, options, doubt):
    info = describe_cube(write_envi(tmp_path / "x.img", values), FindsVegetation(**options))
    assert doubt in " ".join(info.doubts) and doubt in info.text


def test_the_real_desert_has_no_vegetation(data):
    path = data / "cubes/hyperion_gamsberg/cubus_gamsberg_subset"
    assert describe_cube(path, FindsVegetation()).vegetation_share == 0
