import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM as NM
from builders.cubes import field, read_all, sunlight, write_envi
from leafcube.core.cubes.opening import cube_from_array, open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CAMERA_NM = np.array([475.0, 560, 668, 717, 842])
SKYLIGHT = (NM / 670) ** -1.2


@pytest.mark.parametrize(
    "pattern",
    [
        "enmap_potsdam/*.tif",
        "neon_sjer/ex.h5",
        "cubert_hydresgeo/*.cue",
        "emit_l2a/*_ex",
        "avirisng_rotated/*550.img",
        "hyperion_gamsberg/*subset",
    ],
)
def test_cuttings_of_real_cubes_keep_their_scale(data, pattern):
    """Around the darkest pixels above all: water, shores and shade."""
    for path in sorted((data / "cubes").glob(pattern)):
        cube = open_cube(path)
        nm, values = cube.bands.centres_nm[cube.good], read_all(cube)[..., cube.good]
        infrared = np.nan_to_num(values[..., (nm > 775) & (nm < 880)].mean(axis=2), nan=1)
        places = np.argsort(infrared, axis=None)
        places = places[(np.array([0, 0.003, 0.03, 0.2, 0.99]) * len(places)).astype(int)]
        for place, reach in zip(np.repeat(places, 3), [0, 1, 5] * 5, strict=True):
            area = tuple(
                slice(max(each - reach, 0), each + reach + 1)
                for each in np.unravel_index(place, infrared.shape)
            )
            whole = np.rint(np.nan_to_num(values[area]) * 10_000).astype("i2")
            for scale, stored in ((1, values[area]), (100, values[area] * 100), (10_000, whole)):
                cutting = cube_from_array(stored, nm)
                assert cutting.quantity == "reflectance"
                assert cutting.empty or cutting.gain[0] == 1 / scale, (path.name, area, scale)


def test_a_few_pixels_of_shade_are_not_taken_for_sunlit_ones_at_a_smaller_scale():
    shade = np.rint(field(cover=(0.95, 1)) * SKYLIGHT * 1500).astype("i2")
    assert cube_from_array(shade[:3, :3], NM).gain[0] == 1e-4
    with pytest.raises(LeafcubeError, match=r"× 1000 and shade × 10000.*--scale"):
        as_reflectance(cube_from_array(shade, NM))


@pytest.mark.parametrize("scale", [1, 100, 10_000])
def test_a_lake_takes_its_scale_from_its_shore(scale):
    values = np.random.default_rng(0).normal(0.002, 0.002, (20, 20, len(NM)))
    values[0, :10] = field()[0, :10]
    assert cube_from_array(values * scale, NM).gain[0] == 1 / scale


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (field() * 65535, "no usual scale"),
        ((field() * 0.6 * 32768).astype("u2"), "no usual scale"),
        ((field() * 0.7 * 255).astype("u1"), "percent and reflectance × 255"),
        ((field() * 0.2 * 1000).astype("i2"), "percent and shade"),
    ],
)
def test_values_that_fit_no_scale_or_two_need_one(stored, message):
    with pytest.raises(LeafcubeError, match=f"{message}.*--scale") as caught:
        as_reflectance(cube_from_array(stored, NM))
    assert caught.value.field == "scale"


def test_a_given_scale_overrules():
    for values in (field(), field() * sunlight(NM)):
        cube = cube_from_array(values * 65535, NM, overrides=Overrides(scale=65535))
        np.testing.assert_allclose(read_all(as_reflectance(cube)), values, rtol=1e-5)
    with pytest.raises(LeafcubeError, match="--scale cannot be 0"):
        cube_from_array(field(), NM, overrides=Overrides(scale=0))


@pytest.mark.parametrize(
    ("size", "keys"),
    [
        (100, {"reflectance_scale_factor": 10_000}),
        (1, {"data_gain_values": [1e-4] * len(NM)}),
        (1, {"data_gain_values": [1e-4] * len(NM), "reflectance_scale_factor": 10_000}),
    ],
)
def test_a_scale_left_from_an_earlier_step_is_ignored(tmp_path, size, keys):
    cube = open_cube(write_envi(tmp_path / "x", field() * size, **keys))
    np.testing.assert_allclose(read_all(cube), field(), rtol=1e-5)


def test_a_multispectral_mosaic_is_reflectance_only_where_it_cannot_be_light(tmp_path):
    truth = field(wavelengths_nm=CAMERA_NM)
    counts = (truth * 10_000).astype("u2")
    declared = write_envi(tmp_path / "x", counts, CAMERA_NM, reflectance_scale_factor=10_000)
    for cube in (
        open_cube(declared),
        cube_from_array(truth, CAMERA_NM),
        cube_from_array(counts.astype("i2"), CAMERA_NM),
    ):
        assert set(cube.bands.widths_nm) == {20}
        np.testing.assert_allclose(read_all(as_reflectance(cube)), truth, atol=2e-4)
    # In W/(m² sr nm), then in µW/(cm² sr nm), W/(m² sr µm) and microflicks.
    radiance = truth * sunlight(CAMERA_NM) * 1.5 / np.pi
    for values in (
        *(radiance * unit for unit in (1, 100, 1000, 100_000)),
        counts,
        (truth * 32_768).astype("u2"),
        (truth * 110).astype("u1"),
    ):
        with pytest.raises(LeafcubeError, match="--scale"):
            as_reflectance(cube_from_array(values, CAMERA_NM))
