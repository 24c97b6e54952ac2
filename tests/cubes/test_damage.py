"""However a file is damaged, it opens or gets a message: no traceback, warning or hang."""

import contextlib

import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM, field, read_all, write_envi, write_geotiff
from hypothesis import example, given, settings
from hypothesis import strategies as st
from leafcube.core.cubes.opening import cube_from_array, open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.errors import LeafcubeError

# rasterio's own logger fails on a message from GDAL that quotes bytes which are not UTF-8.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*rasterio._env.log_error")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

NM = WAVELENGTHS_NM[::10]
VALUES = (field(3, 4, NM) * 10000).astype("i2")
KEYS = (
    *("samples", "lines", "bands", "header_offset", "data_type", "byte_order", "map_info"),
    *("wavelength", "wavelength_units", "fwhm", "bbl", "band_names", "data_gain_values"),
    *("data_offset_values", "scale_factor", "reflectance_scale_factor", "data_ignore_value"),
    *("file_compression", "sun_elevation", "coordinate_system_string", "projection_info"),
)
WORDS = st.sampled_from(
    [
        *("0", "1", "-1", "2", "4", "500", "0.5", "1e308", "1e-320", "1e29", "nan", "inf", "-inf"),
        *("", "{", "}", "UTM", "South", "WGS-84", "rotation=x", "wavenumber", "9" * 30, "٣", "\0"),
    ]
)
LISTS = st.sampled_from([1, 7, 7, 10]).flatmap(lambda n: st.lists(WORDS, min_size=n, max_size=n))
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 20), st.binary(max_size=6)), max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


def survives(path, **overrides):
    with contextlib.suppress(LeafcubeError):
        cube = open_cube(path, Overrides(**overrides))
        assert cube.good.any() and np.isfinite([cube.gain, cube.offset, cube.bands.widths_nm]).all()
        assert read_all(cube).shape == (cube.grid.height, cube.grid.width, len(cube.bands))


def damage(path, edits):
    content = path.read_bytes()
    for share, removed, added in edits:
        place = int(share * len(content))
        content = content[:place] + added + content[place + removed :]
    path.write_bytes(content)
    return path


@seeded
@given(st.dictionaries(st.sampled_from(KEYS), st.none() | WORDS | LISTS, max_size=2))
@example({"data_gain_values": ["1e-320"] * 7})
@example({"scale_factor": "1e-320"})
@example({"data_gain_values": "1e29", "data_ignore_value": "1e308"})
def test_wrong_values_in_a_header(folder, keys):
    for name in ("file_compression", "header_offset"):  # which the builder itself acts on
        keys[f" {name}"] = keys.pop(name, None)
    survives(write_envi(folder / "keys.img", VALUES, NM, **keys))


@seeded
@given(EDITS)
def test_damaged_bytes_in_a_header(folder, edits):
    survives(damage(write_envi(folder / "bytes.img", VALUES, NM, fwhm=[9] * 7), edits))


@settings(seeded, max_examples=60)
@given(EDITS)
def test_damaged_bytes_in_a_geotiff(folder, edits):
    (folder / "tiff.tif").unlink(missing_ok=True)
    same_length = [(share, len(added), added) for share, _, added in edits]
    survives(damage(write_geotiff(folder / "tiff.tif", VALUES, NM), same_length))


@seeded
@given(EDITS)
def test_a_damaged_table_of_wavelengths(folder, edits):
    table = folder / "table.csv"
    table.write_text("band,nm,fwhm\n" + "".join(f"{i},{nm},9\n" for i, nm in enumerate(NM)))
    survives(write_envi(folder / "bare.img", VALUES, None), wavelengths=str(damage(table, edits)))


@seeded
@given(st.integers(0, 2**32 - 1), st.sampled_from(["f4", "f8", "i2", "u1", "i8"]), st.floats(0, 1))
def test_any_bytes_as_pixels(seed, kind, zeros):
    random = np.random.default_rng(seed)
    nm = np.linspace(400, 2500, random.choice([1, 2, 5, 210]))
    shape = (random.integers(1, 7), 5, len(nm))
    values = np.frombuffer(random.bytes(8 * np.prod(shape)), kind)[: np.prod(shape)].reshape(shape)
    with contextlib.suppress(LeafcubeError):
        cube = cube_from_array(np.where(random.random(shape) < zeros, 0, values), nm)
        assert cube.good.any() and np.isfinite(cube.gain).all()
