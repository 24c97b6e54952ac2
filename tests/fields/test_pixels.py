import numpy as np
import pytest
from builders.ground import UTM, canopy, grid_in, utm_grid, write_cube, write_raster
from leafcube.core.cubes import blocks
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.errors import LeafcubeError
from leafcube.core.fields.pixels import pixel_samples

SCENE = canopy(np.random.default_rng(0).uniform(0, 0.9, (60, 80)))
SCENE[:5], SCENE[5:10] = 0, SCENE[5:10] / 100


@pytest.fixture
def cube(tmp_path):
    return open_cube(write_cube(tmp_path / "a.img", utm_grid(80, 60), SCENE), Overrides())


def test_an_even_sample_against_a_finer_raster(tmp_path, cube, monkeypatch):
    fine = np.random.default_rng(1).random((120, 120))
    reference = write_raster(tmp_path / "r.tif", utm_grid(120, 120, 5), fine)
    samples = pixel_samples([cube], reference, most=600)
    rows, columns = np.array([name[1:].split("c") for name in samples.ids], int).T
    means = fine.reshape(60, 2, 60, 2).mean(axis=(1, 3))
    assert samples.reflectance == pytest.approx(SCENE[rows, columns])
    assert np.array(samples.columns["reference"], float) == pytest.approx(means[rows, columns])
    counts = np.histogram2d(rows, columns, (5, 6), ((10, 60), (0, 60)))[0]
    assert counts.sum() == 600 and counts.min() >= 16 and counts.max() <= 24

    numbers = np.array(samples.columns["block"], int)
    assert 25 <= numbers.max() <= 36
    assert all(np.ptp(rows[numbers == each]) <= 12 for each in set(numbers))
    assert all(np.ptp(columns[numbers == each]) <= 12 for each in set(numbers))
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 5000)
    assert pixel_samples([cube], reference, most=600).ids == samples.ids


def test_a_reference_somewhere_else(tmp_path, cube):
    far = write_raster(tmp_path / "r.tif", grid_in(UTM, 300_000, 5e6, 10), np.ones((30, 40)))
    with pytest.raises(LeafcubeError, match="has no values where"):
        pixel_samples([cube], far)
