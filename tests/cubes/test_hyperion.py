import zipfile

import numpy as np
import pytest
import rasterio
from builders import hyperion
from builders.cubes import field, read_all, write_envi
from builders.hyperion import CALIBRATED, CENTRES_NM, DIVISORS, NUMBERS, SCENE
from leafcube.core.cubes.opening import cube_from_array, is_cube_file, open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError

USUAL = CALIBRATED & ~np.isin(NUMBERS, (77, 78))
TRUTH = field(24, 20, CENTRES_NM, cover=(0.5, 1)) - 0.01
SWATH = hyperion.digital_numbers(TRUTH)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    numbers = hyperion.slanted(SWATH)
    numbers[0, 7, :70] = SWATH[0, 0, :70]  # seen by the first detector only
    path = tmp_path_factory.mktemp("сцена 1") / f"{SCENE}_1T.ZIP"
    return hyperion.write_scene(path, numbers, inside="scene/")


@pytest.fixture
def folder(archive, tmp_path):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path)
    return tmp_path / "scene"


def test_zip_folder_and_mtl_are_one_cube_of_radiance(archive, folder):
    expected = hyperion.slanted(np.where(USUAL, SWATH / DIVISORS, np.nan), fill=np.nan)
    for path in (archive, folder, folder / f"{SCENE}_MTL_L1T.TXT"):
        assert is_cube_file(path)
        cube = open_cube(path)
        assert (cube.quantity, cube.sun_zenith_deg, str(cube.acquired)) == (
            "radiance",
            35,
            "2003-06-22",
        )
        assert cube.grid.transform == hyperion.TRANSFORM
        assert rasterio.CRS.from_wkt(cube.grid.crs).to_epsg() == 32612
        np.testing.assert_allclose(read_all(cube), expected, rtol=1e-6)
    assert list(archive.parent.iterdir()) == [archive]


def test_a_missing_band_is_left_out(folder):
    (folder / f"{SCENE}_B030_L1T.TIF").unlink()
    cube = open_cube(folder)
    assert cube.good.sum() == 195 and "from 30" in cube.notes[0]


def test_broken_deliveries_get_a_message(archive, folder):
    def refused(path, message):
        with pytest.raises(LeafcubeError, match=message):
            read_all(open_cube(path))

    cut = folder.parent / archive.name
    cut.write_bytes(archive.read_bytes()[:-3000])
    refused(cut, "Could not read")
    refused(folder / f"{SCENE}_B030_L1T.TIF", "one band")
    (folder / f"{SCENE}_B030_L1T.TIF").write_text("no TIFF")
    refused(folder, "B030")
    mtl = folder / f"{SCENE}_MTL_L1T.TXT"
    mtl.write_text(hyperion.mtl_text().replace("HYPERION", "ALI"))
    refused(mtl, "from ALI")
    mtl.unlink()
    refused(folder, "_MTL")
    (folder.parent / f"{SCENE}.L1R").touch()
    refused(folder.parent / f"{SCENE}.L1R", "HDF4.*L1T.*ENVI")


@pytest.mark.parametrize(
    ("which", "centres", "given"),
    [
        (NUMBERS > 0, CENTRES_NM.round(), None),
        (NUMBERS > 0, None, None),
        (CALIBRATED, CENTRES_NM[CALIBRATED] / 1000, None),
        (USUAL, None, "hyperion"),
        (USUAL & (NUMBERS < 120), CENTRES_NM[USUAL & (NUMBERS < 120)], None),
    ],
)
def test_stacks_get_hyperions_bands_and_divisors(tmp_path, which, centres, given):
    header = write_envi(tmp_path / "x.img", SWATH[..., which], centres, sun_elevation=55)
    cube = open_cube(header, Overrides(wavelengths=given))
    np.testing.assert_array_equal(cube.good, USUAL[which])
    np.testing.assert_allclose(1 / cube.gain, DIVISORS[which])
    assert np.nanmean(np.abs(read_all(as_reflectance(cube)) - TRUTH[..., which])) < 0.025


def test_a_stacks_units_are_recognised_or_refused(tmp_path):
    def corrected(values, **keys):
        header = write_envi(tmp_path / "x.img", values.astype("f4"), CENTRES_NM, **keys)
        return read_all(as_reflectance(open_cube(header)))

    watts = corrected(SWATH / DIVISORS, sun_elevation=55)
    np.testing.assert_allclose(corrected(SWATH / DIVISORS / 10, sun_elevation=55), watts, atol=1e-5)
    with pytest.raises(LeafcubeError, match="--sun-elevation"):
        corrected(SWATH)
    top = np.rint(1e4 * np.pi * SWATH / DIVISORS / np.maximum(hyperion.IRRADIANCE, 1) / 0.82)
    for values in (SWATH / 8000, SWATH / 40.1, top):
        with pytest.raises(LeafcubeError, match="units are unknown"):
            corrected(values, sun_elevation=55)


def test_a_stack_of_reflectance_is_left_as_it_is():
    cube = cube_from_array(np.rint(TRUTH * 10000 * CALIBRATED), CENTRES_NM)
    assert as_reflectance(cube) is cube and cube.gain[20] == 1e-4
