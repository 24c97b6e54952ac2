import subprocess
import sys

import numpy as np
import pytest
import rasterio
from builders import hyperion
from builders.cubes import read_all, soil, write_envi
from builders.hyperion import CENTRES_NM, DIVISORS, FWHM_NM, IRRADIANCE, SUN_ZENITH_DEG
from leafcube.core.bands import Bands
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.reflectance import as_reflectance


@pytest.fixture(scope="module")
def ground():
    """PROSAIL canopies with some bare soil, as (32, 16, bands), and their chlorophyll."""
    import progeosail

    random = np.random.default_rng(0)
    chlorophyll, area = random.uniform(15, 70, 128), random.uniform(1.5, 6, 128)
    spectra = [
        progeosail.run_prosail(
            1.5,
            cab,
            cab / 5,
            0,
            0.012,
            0.005,
            lai,
            55,
            0.05,
            35,
            0,
            0,
            prospect_version="D",
            rsoil=1,
            psoil=0.5,
        )
        for cab, lai in zip(chlorophyll, area, strict=True)
    ]
    spectra = np.array(spectra) @ Bands(np.arange(400.0, 2501)).weights(Bands(CENTRES_NM, FWHM_NM))
    spectra[:12], chlorophyll[:12] = soil(CENTRES_NM), np.nan
    places = random.integers(128, size=(32, 16))
    return spectra[places], chlorophyll[places]


def stack(folder, reflectance, air, noisy=True):
    keys = {"sun_elevation": 90 - SUN_ZENITH_DEG[air], "acquisition_time": "2003-06-22"}
    numbers = hyperion.digital_numbers(reflectance, air, noisy)
    return open_cube(write_envi(folder / "x.img", numbers, CENTRES_NM, **keys)), numbers


def test_top_of_atmosphere_is_the_formula(tmp_path, ground):
    cube, numbers = stack(tmp_path, ground[0], "low sun")
    top = as_reflectance(cube, surface=False)
    expected = (
        np.pi * (numbers / DIVISORS)[..., top.good] * 1.0163**2 / (IRRADIANCE[top.good] * 0.5)
    )
    np.testing.assert_allclose(read_all(top)[..., top.good], expected, rtol=5e-4)


@pytest.mark.parametrize("air", SUN_ZENITH_DEG)
def test_haze_and_gases_are_taken_out(tmp_path, ground, air):
    cube = as_reflectance(stack(tmp_path, ground[0], air, noisy=False)[0])
    misses = np.abs(np.mean(read_all(cube) - ground[0], axis=(0, 1)))
    assert cube.approximate and cube.good.sum() == 113
    # The drawn air has no ozone, which the correction takes for granted.
    assert np.nanmax(misses[CENTRES_NM < 690]) < (0.02 if air == "drawn" else 0.015)
    assert np.nanmean(misses) < 0.015


def test_bright_bare_ground_is_not_taken_for_haze(tmp_path):
    desert = soil(CENTRES_NM) * np.random.default_rng(0).uniform(1.3, 1.6, (20, 16, 1))
    cube = as_reflectance(stack(tmp_path, desert, "clear")[0])
    assert "assumed" in cube.notes[-1]
    assert np.nanmean(np.abs(read_all(cube) - desert)) < 0.02


def test_a_download_becomes_a_chlorophyll_map_in_one_command(tmp_path, ground):
    reflectance, chlorophyll = ground
    numbers = hyperion.slanted(hyperion.digital_numbers(reflectance, "hazy"))
    download, output = hyperion.write_scene(tmp_path / "scene.zip", numbers), tmp_path / "map.tif"
    command = [sys.executable, "-m", "leafcube", "map", "chlorophyll", download, "-o", output]
    done = subprocess.run(command, check=True, capture_output=True, encoding="utf-8")
    assert "approximate reflectance" in done.stdout + done.stderr
    with rasterio.open(output) as raster:
        value, uncertainty, status = raster.read()
        assert raster.transform[:6] == hyperion.TRANSFORM
    truth = hyperion.slanted(chlorophyll, fill=np.nan)
    np.testing.assert_array_equal(status == 1, ~numbers.any(axis=2))
    mapped = status == 0
    assert mapped.sum() > 0.95 * np.isfinite(truth).sum()
    misses = (value - truth)[mapped]
    assert np.sqrt(np.mean(misses**2)) < 0.7 * np.nanstd(truth)
    assert np.mean(np.abs(misses) <= uncertainty[mapped]) > 0.9
