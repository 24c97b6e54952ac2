"""The real cubes and headers, against what their sources say of them."""

import re

import numpy as np
import pytest
import rasterio
from builders.cubes import read_all
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.envi_header import read_header

pytestmark = pytest.mark.filterwarnings("error", "ignore:Dataset has no geotransform")


@pytest.mark.parametrize(
    ("pattern", "scale"),
    [
        ("enmap_potsdam/*_96.tif", 10000),
        ("cubert_hydresgeo/*.cue", 10000),
        ("emit_l2a/*_ex", 1),
        ("avirisng_rotated/*550.img", 1),
        ("hyperion_gamsberg/*subset", 10000),
    ],
)
def test_reflectance_is_what_gdal_reads(data, pattern, scale):
    paths = sorted((data / "cubes").glob(pattern))
    assert paths
    for path in paths:
        cube = as_reflectance(open_cube(path))
        with rasterio.open(path) as raster:
            expected = raster.read().transpose(1, 2, 0)[..., cube.good] / scale
            np.testing.assert_allclose(
                cube.grid.transform or (1, 0, 0, 0, 1, 0), raster.transform[:6]
            )
            assert raster.crs == (cube.grid.crs and rasterio.CRS.from_wkt(cube.grid.crs))
        values = read_all(cube)[..., cube.good]
        has_data = np.isfinite(values).all(axis=2)
        np.testing.assert_allclose(values[has_data], expected[has_data], atol=1e-6)
        assert has_data.mean() > 0.95 and cube.good.mean() > 0.8
        assert not cube.good[cube.bands.between((1350, 1450), (1800, 1950))].any()


def test_tiles_of_one_scene_keep_the_same_bands(data):
    tiles = (data / "cubes/enmap_potsdam").glob("*.tif")
    assert len({open_cube(path).good.tobytes() for path in tiles}) == 1


def test_neon(data):
    cube = as_reflectance(open_cube(data / "cubes/neon_sjer/ex.h5"))
    assert (cube.grid.width, len(cube.bands), cube.gain[0], cube.nodata) == (30, 426, 1e-4, -9999)
    assert cube.grid.transform == (1, 0, 257000, 0, -1, 4112000)
    assert 0.2 < np.median(read_all(cube)[..., cube.bands.between((850, 870))]) < 0.35


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("avirisng_rotated/*10-20.hdr", "empty"),
        ("hyperion_paris/*.hdr", "not reflectance.*rescaled"),
        ("hyperion_cerrado/*.tif", "no wavelengths.*--wavelengths"),
        ("corn_kernel_lab/*.hdr", "not reflectance.*--white"),
        ("hyperion_l1t_metadata/*.TXT", "band files"),
    ],
)
def test_the_others_get_their_message(data, pattern, message):
    with pytest.raises(LeafcubeError, match=message):
        as_reflectance(open_cube(next((data / "cubes").glob(pattern))))


def with_data(source, folder):
    """The header cut to two by two pixels, beside data of that size."""
    header = folder / source.name
    header.write_bytes(re.sub(rb"(?im)^(samples|lines)\s*=.*", rb"\1 = 2", source.read_bytes()))
    fields = read_header(header)
    count = fields.integer("bands")
    values = np.linspace(20, 90, 4 * count).astype(fields.dtype)
    header.with_suffix(".img").write_bytes(
        bytes(fields.integer("header offset", 0)) + values.tobytes()
    )
    return header


def test_real_headers(data, tmp_path):
    opened = {}
    for source in (data / "headers").glob("*.hdr"):
        if source.name.startswith("gdal_"):
            with pytest.raises(LeafcubeError, match="no wavelengths"):
                open_cube(with_data(source, tmp_path))
            continue
        cube = opened[source.stem] = open_cube(with_data(source, tmp_path))
        assert (
            340 < cube.bands.centres_nm.min() < 1000 and 0.5 < np.median(cube.bands.widths_nm) < 101
        )
        assert (cube.grid.crs is not None) == (b"map info" in source.read_bytes())
    firsts = {"aviris3_rdn": 389.75, "avirisng_isofit_rdn": 376.44, "qps_implicit_um": 400}
    assert {name: opened[name].bands.centres_nm[0] for name in firsts} == firsts
    assert opened["cubert_uhd285_highres"].bands.centres_nm[1] == 450
    assert opened["enmapbox_berlin"].bands.fwhm_nm[0] == 5.8
    assert not opened["hyperbrick_obory"].good[:2].any()


def test_made_up_headers(data, tmp_path):
    cubes = {
        source.stem: open_cube(with_data(source, tmp_path))
        for source in (data / "headers/made_up").glob("*.hdr")
    }
    long_line = cubes.pop("long_line")
    assert (len(long_line.bands), long_line.nodata, long_line.grid.transform[0]) == (600, -9999, 2)
    for cube in cubes.values():
        assert cube.bands.centres_nm.tolist() == [550.4, 670.5, 800.6]
        assert cube.bands.fwhm_nm.tolist() == [1.4, 2.5, 3.6]
    assert cubes["bbl_float"].good.tolist() == [True, False, True]
    for name in ("rot30_spaces", "resonon_style_rot30"):
        assert cubes[name].grid.transform == cubes["rot30"].grid.transform
    assert "55S" in cubes["resonon_style_south"].grid.crs
