from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM, field, green, write_envi, write_geotiff
from leafcube.core.cubes.grid import Grid
from leafcube.core.cubes.opening import cube_from_array, open_cube
from leafcube.core.cubes.sampling import sample_pixels, sample_with_share

NM = WAVELENGTHS_NM[::6]


def test_every_format_gives_the_same_sample(tmp_path):
    values = field(150, 600, NM)
    paths = [write_envi(tmp_path / each, values, NM, each) for each in ("bsq", "bip")]
    paths.append(write_geotiff(tmp_path / "x.tif", values, NM, tiled=True, compress="lzw"))
    first, *others = (sample_pixels(open_cube(path), 500) for path in paths)
    assert first.shape == (500, len(NM))
    assert all(np.array_equal(first, other) for other in others)


def test_the_sample_is_spread_and_in_order_of_wavelength():
    values = np.ones((700, 1100, 3), "f4")
    values[..., 0], values[..., 1] = np.mgrid[1:701, 1:1101] / 2000
    sample = sample_pixels(cube_from_array(values, [600, 500, 700]), 2000) * 2000
    counts = np.histogram2d(sample[:, 1], sample[:, 0], 2, [(0, 700), (0, 1100)])[0]
    assert counts.min() > 250


@pytest.mark.parametrize("area", [np.s_[333:334, 700:703], np.s_[:40, :30]])
def test_a_speck_of_data_in_fill_is_found(area):
    values = np.zeros((600, 900, len(NM)), "u2")
    values[area] = green(NM) * 10000
    cube = cube_from_array(values, NM)
    assert (cube.empty, cube.gain[0]) == (False, 1e-4)
    assert sample_pixels(cube, 100)[0] == pytest.approx(green(NM), abs=1e-4)


def test_the_cost_does_not_grow_with_the_cube():
    asked = []

    def read(window, indexes):
        asked.append(window.height * window.width)
        return np.ones((len(indexes), window.height, window.width), "f4")

    source = SimpleNamespace(chunk=(1, 1), open=lambda: nullcontext(read))
    cube = replace(cube_from_array(field(), WAVELENGTHS_NM), grid=Grid(10**5, 10**6), source=source)
    pixels, share = sample_with_share(cube, 1000)
    assert (len(pixels), share) == (1000, 1)
    assert sum(asked) < 10_000
