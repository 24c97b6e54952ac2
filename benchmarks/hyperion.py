"""What the image-based correction costs a chlorophyll map, on simulated Hyperion downloads.

Run `python benchmarks/hyperion.py [--quick]`. It needs the real data. Each scene is mapped twice
with a model of other leaves: from its true reflectance, and from a ZIP of its radiance.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from canopy import CHLOROPHYLL, EACH, Angers, split_angers, trained
from leafcube.core.bands import Bands
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.mapping.task import APPROXIMATE_WIDENING
from leafcube.core.models.archive import write_archive
from leafcube.core.spectra.columns import column_numbers
from real_data import private_cache, real_data
from simulators import canopies

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from builders import hyperion
from builders.cubes import read_all, write_envi

HYPERION = Bands(hyperion.CENTRES_NM, hyperion.FWHM_NM)
WIDTH = 32
MODEL = "chlorophyll.leafcube"


def simulated_field(angers: Angers) -> tuple[np.ndarray, np.ndarray]:
    """4SAIL canopies of measured leaves among bare soil, and each pixel's chlorophyll."""
    random = np.random.default_rng(0)
    plants = canopies.four_sail(angers.reflectance, angers.transmittance, EACH)
    soils = [canopies.soil_of(random) for _ in range(5 * WIDTH)]
    spectra = np.vstack([plants, soils]) @ Bands(canopies.WAVELENGTHS_NM * 1.0).weights(HYPERION)
    chlorophyll = np.repeat(column_numbers(angers.test.columns, CHLOROPHYLL), EACH)
    chlorophyll = np.concatenate([chlorophyll, np.full(len(soils), np.nan)])
    order = random.permutation(len(spectra)).reshape(-1, WIDTH)
    return spectra[order], chlorophyll[order]


def real_ground(data: Path) -> np.ndarray:
    """Four EnMAP tiles of Potsdam's surface reflectance, at Hyperion's bands."""
    tiles = []
    for path in sorted((data / "cubes" / "enmap_potsdam").glob("*.tif"))[::2][:4]:
        cube = open_cube(path)
        tiles.append(
            read_all(cube)[..., cube.usable] @ cube.bands.take(cube.usable).weights(HYPERION)
        )
    return np.vstack(tiles)


def mapped(cube: Path) -> np.ndarray:
    """The value and uncertainty that one command gives."""
    output = cube.with_suffix(".tif")
    command = [sys.executable, "-m", "leafcube", "map", cube.with_name(MODEL), cube, "-o", output]
    subprocess.run([*command, "--overwrite"], check=True, stdout=subprocess.DEVNULL)
    with rasterio.open(output) as raster:
        return raster.read((1, 2))


def both_ways(ground: np.ndarray, air: str, folder: Path) -> tuple[np.ndarray, np.ndarray, float]:
    """The maps from true reflectance and from a download, and the RMSE of its reflectance."""
    keys = {"fwhm": hyperion.FWHM_NM, "sun_elevation": 90 - hyperion.SUN_ZENITH_DEG[air]}
    true = write_envi(folder / "true.img", ground.astype("f4"), hyperion.CENTRES_NM, **keys)
    download = hyperion.write_scene(
        folder / "scene.zip", hyperion.digital_numbers(ground, air), air
    )
    error = rms(read_all(as_reflectance(open_cube(download))) - ground)
    return mapped(true), mapped(download), error


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(np.square(values))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one atmosphere only")
    airs = ["hazy"] if parser.parse_args().quick else list(hyperion.SUN_ZENITH_DEG)
    data = real_data()
    angers = split_angers(data)
    (field, chlorophyll), potsdam = simulated_field(angers), real_ground(data)
    print(
        "| Atmosphere | Reflectance RMSE | RMSE, true reflectance | RMSE, download | Bias | "
        "Mapped | In interval | Widening for 90% | Potsdam: RMS change | Potsdam: mapped |\n"
        + "|---" * 10
        + "|"
    )
    with private_cache(), TemporaryDirectory() as folder:
        write_archive(Path(folder, MODEL), trained(angers.training, CHLOROPHYLL))
        for air in airs:
            true, (value, uncertainty), error = both_ways(field, air, Path(folder))
            misses = value - chlorophyll
            inside = np.mean((np.abs(misses) <= uncertainty)[np.isfinite(misses)])
            needed = np.nanquantile(np.abs(misses) / uncertainty, 0.9) * APPROXIMATE_WIDENING
            kept = np.isfinite(misses).sum() / np.isfinite(true[0] - chlorophyll).sum()
            before, after, _ = both_ways(potsdam, air, Path(folder))
            print(
                f"| {air} | {error:.3f} | {rms(true[0] - chlorophyll):.1f} | {rms(misses):.1f} | "
                f"{np.nanmean(misses):+.1f} | {kept:.0%} | {inside:.0%} | {needed:.2f} | "
                f"{rms(after[0] - before[0]):.1f} | "
                f"{np.isfinite(after[0]).sum() / np.isfinite(before[0]).sum():.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
