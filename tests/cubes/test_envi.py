import os
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from builders.cubes import MAP_INFO, TRANSFORM, WAVELENGTHS_NM, field, read_all, write_envi
from leafcube.core.cubes.opening import is_cube_file, open_cube
from leafcube.core.errors import LeafcubeError

TRUTH = field()
COUNTS = np.rint(TRUTH * 10000).astype("i2")


@pytest.mark.parametrize("interleave", ["bsq", "Bil", "BIP"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["i2", "i4", "i8", "u2", "u4", "u8", "f4", "f8"])
def test_every_layout_and_type_gives_the_same_cube(tmp_path, interleave, order, kind):
    values = COUNTS.astype(order + kind)
    cube = open_cube(write_envi(tmp_path / "x.img", values, interleave=interleave, header_offset=7))
    np.testing.assert_allclose(read_all(cube), COUNTS / 10000, rtol=1e-6)
    assert cube.grid.transform == TRANSFORM
    assert rasterio.CRS.from_wkt(cube.grid.crs) == rasterio.CRS.from_epsg(32633)


@pytest.mark.parametrize(
    ("stored", "keys"),
    [
        (TRUTH * 100, {}),
        (np.rint(TRUTH * 100).astype("u1"), {}),
        (np.rint(TRUTH * 255).astype("u1"), {}),
        (np.rint(TRUTH * 1000).astype("i2"), {}),
        (TRUTH * 4000, {"reflectance_scale_factor": 4000}),
        (COUNTS, {"reflectance_scale_factor": 0}),
        (COUNTS, {"reflectance_scale_factor": 1}),
        (TRUTH, {"reflectance_scale_factor": 10000}),
        (TRUTH * 4000, {"scale_factor": 4000}),
        (TRUTH * 4000, {"scale_factor": [0.00025] * 61}),
        (TRUTH * 2000 + 200, {"data_gain_values": [5e-4] * 61, "data_offset_values": [-0.1] * 61}),
        (COUNTS, {"data_gain_values": [1e-4] * 61, "reflectance_scale_factor": 10000}),
        (COUNTS, {"file_compression": 1}),
        (COUNTS, {"byte_order": None}),
    ],
)
def test_values_come_out_as_reflectance(tmp_path, stored, keys):
    cube = open_cube(write_envi(tmp_path / "x.img", stored, **keys))
    np.testing.assert_allclose(read_all(cube), TRUTH, atol=0.0051)


@pytest.mark.parametrize("name", ["x", "x.dat", "x.raw", "x.cue", "x.BIL", "x.rfl"])
@pytest.mark.parametrize("whole_name", [False, True])
def test_either_file_may_be_given(tmp_path, name, whole_name):
    header = write_envi(tmp_path / name, COUNTS)
    if whole_name:
        header = header.rename(tmp_path / f"{name}.hdr")
    for sidecar in ("x.png", "x.sta", "x.tif", f"{name}.aux.xml"):
        (tmp_path / sidecar).write_text("<PAMDataset>stale</PAMDataset>")
    for given in (header, tmp_path / name):
        assert is_cube_file(given)
        assert open_cube(given).files == (tmp_path / name, header)
    assert not is_cube_file(tmp_path / "x.png")


@pytest.mark.parametrize(
    "map_info",
    [
        "UTM, 1.5, 2.5, 500000, 4000000, 2, 3, 33, North, WGS-84",
        "UTM, 1, 1, 500000, 6000000, 2, 2, 55, South, WGS-84, units=Meters, rotation=-27.5",
        "UTM, 1, 1, 500000, 4000000, 2, 4, 33, North, WGS-84, rotation=30",
        "UTM, 1, 1, 500000, 4000000, 2, 2, 33, North, WGS-84, rotation=180",
        "UTM, 1, 1, 440720, 3751320, 60, 60, 11, North, North America 1983",
        "Geographic Lat/Lon, 1, 1, -89.38, 43.29, 3e-7, 2e-7, WGS-84, units=Degrees",
    ],
)
def test_the_grid_is_the_one_that_gdal_draws(tmp_path, map_info):
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS, map_info=f"{{{map_info}}}"))
    with rasterio.open(tmp_path / "x.img") as raster:
        np.testing.assert_allclose(cube.grid.transform, raster.transform[:6], rtol=1e-12)
        assert rasterio.CRS.from_wkt(cube.grid.crs).to_epsg() == raster.crs.to_epsg()
    assert not any("QGIS" in note for note in cube.notes)


@pytest.mark.parametrize("code", [25832, 27700, 32733, 2263])
def test_the_coordinate_system_string_comes_first(tmp_path, code):
    wkt = rasterio.CRS.from_epsg(code).to_wkt(version="WKT1_ESRI")
    keys = {"map_info": MAP_INFO.replace(", units=Meters", ""), "coordinate_system_string": [wkt]}
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS, **keys))
    assert rasterio.CRS.from_wkt(cube.grid.crs).to_epsg() == code


@pytest.mark.parametrize(
    ("map_info", "tie", "code"),
    [
        ("1, 1, 500000, 4000000, 2, 2, 15, T, WGS-84, units meters, rotation 30.000", 0, 32615),
        ("1, 1, 500000, 4000000, 2, 2, 15, S, WGS-84, units meters, rotation 30", 0, 32615),
        ("1, 1, 500000, 4000000, 2, 2, 55, H, WGS-84, units meters, rotation=30", 0, 32755),
        ("11, 11, 500000, 4000000, 2, 2, 33, North, WGS-84, rotation=30", 10, 32633),
    ],
)
def test_a_cube_that_gdal_misplaces_is_placed_rightly_with_a_note(tmp_path, map_info, tie, code):
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS, map_info=f"{{UTM, {map_info}}}"))
    transform = np.reshape(cube.grid.transform, (2, 3))
    assert transform @ (tie, tie, 1) == pytest.approx((500000, 4000000), abs=1e-6)
    assert transform @ (tie + 1, tie, 1) == pytest.approx((500000 + 3**0.5, 4000001), abs=1e-6)
    assert rasterio.CRS.from_wkt(cube.grid.crs).to_epsg() == code
    assert any("will differ" in note for note in cube.notes)


def test_a_header_may_stop_short_of_the_last_lines(tmp_path):
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS, lines=10))
    np.testing.assert_allclose(read_all(cube), COUNTS[:10] / 10000, rtol=1e-6)
    assert "longer" in cube.notes[0]


@pytest.mark.parametrize(
    ("name", "declared", "day"),
    [
        ("specim", "DATE(yyyy-mm-dd): 2019-01-29", "2019-01-29"),
        ("ang20140912t192359_corr", None, "2014-09-12"),
        ("ang20140912t192359_corr", "2014-09-13", "2014-09-13"),
        ("emit20250324t221005_rfl", None, "2025-03-24"),
        ("NEON_D17_SJER_DP1_20210331_200812_reflectance", None, "2021-03-31"),
        ("NEON_D01_HARV_DP1_L004-1_20220623_directional_reflectance", None, "2022-06-23"),
        ("export_20240101t120000", None, "None"),
    ],
)
def test_the_date_comes_from_the_header_or_a_products_name(tmp_path, name, declared, day):
    cube = open_cube(write_envi(tmp_path / f"{name}.img", COUNTS, acquisition_date=declared))
    assert str(cube.acquired) == day


def test_sun_and_date_are_read(tmp_path):
    keys = {"sun_elevation": 55, "acquisition_time": "2021-02-03T10:00:00Z", "map_info": None}
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS, **keys))
    assert (cube.sun_zenith_deg, str(cube.acquired), cube.grid.transform) == (
        35,
        "2021-02-03",
        None,
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lines": 13}, "truncated"),
        ({"lines": 13, "file_compression": 1}, "truncated"),
        ({"data_type": 1}, "does not fit its header"),
        ({"samples": 15}, "does not fit its header"),
        ({"data_type": 6}, "real type"),
        ({"interleave": "bil", "byte_order": 2}, "0 or 1"),
        ({"samples": 0}, "1 or more"),
        ({"bands": 10**6}, "up to"),
        ({"samples": 10**9}, "up to"),
        ({"wavelength": None}, "no wavelengths.*--wavelengths"),
        ({"wavelength": WAVELENGTHS_NM[1:]}, "lists 60 wavelengths"),
        ({"bbl": [1, 0]}, "bbl list"),
        ({"bbl": [0] * 61}, "no good band"),
        ({"map_info": "{UTM, 1, 1}"}, "map info"),
        ({"major_frame_offsets": [4, 4]}, "padded"),
    ],
)
def test_a_wrong_header_gets_a_message(tmp_path, keys, message):
    with pytest.raises(LeafcubeError, match=message):
        open_cube(write_envi(tmp_path / "x.img", COUNTS, **keys))


@pytest.mark.parametrize("values", [COUNTS.astype(">i2"), TRUTH.astype(">f4")])
@pytest.mark.parametrize("order", [0, None])
def test_a_wrong_byte_order_is_named(tmp_path, values, order):
    with pytest.raises(LeafcubeError, match="byte order"):
        open_cube(write_envi(tmp_path / "x.img", values, byte_order=order))


def test_missing_files_get_a_message(tmp_path):
    header = write_envi(tmp_path / "x.img", COUNTS)
    (tmp_path / "x.img").rename(tmp_path / "y.img")
    for path, message in ((header, "data file"), ("y.img", r"\.hdr beside"), ("z", "not exist")):
        with pytest.raises(LeafcubeError, match=message):
            open_cube(tmp_path / path)


def test_an_odd_read_only_folder_is_read_and_left_alone(tmp_path):
    folder = tmp_path / "поле 田 [1] & #2%"
    folder.mkdir()
    header = write_envi(folder / "été 1.img", COUNTS, file_compression=1)
    before = sorted(folder.iterdir())
    folder.chmod(0o555)
    try:
        assert np.isfinite(read_all(open_cube(header))).all()
        assert sorted(folder.iterdir()) == before
    finally:
        folder.chmod(0o755)


def test_a_cube_that_shrinks_or_vanishes_gets_a_message(tmp_path):
    cube = open_cube(write_envi(tmp_path / "x.img", COUNTS))
    os.truncate(tmp_path / "x.img", COUNTS.nbytes - 1)
    with pytest.raises(LeafcubeError, match="became shorter"):
        read_all(cube)
    (tmp_path / "x.img").unlink()
    with pytest.raises(LeafcubeError, match="Could not read"):
        read_all(cube)


def test_opening_loads_no_gdal(tmp_path):
    script = (
        "import sys; from leafcube.core.cubes.opening import open_cube; "
        "assert open_cube(sys.argv[1]).grid.crs; assert 'rasterio' not in sys.modules"
    )
    header = write_envi(tmp_path / "x.img", COUNTS)
    subprocess.run([sys.executable, "-c", script, header], check=True)
