"""How right a map from readings on plots is, where pixels are single sunlit and shaded leaves.

Run `python benchmarks/plots.py`. The cube is simulated: 80 ray-traced plots of 30 × 30 pixels of
5 cm, each of one ANGERS leaf in one of four stands. Half of them have a reading, with an error of
1.5 µg/cm², and the others are the test.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import leafcube
import numpy as np
import shapely
from canopy import CAMERA, CHLOROPHYLL, Angers, show, split_angers
from leafcube.core.cubes.grid import Grid
from leafcube.core.cubes.projection import from_pixel_space
from leafcube.core.cubes.saving import save_cube
from leafcube.core.fields.layers import write_features
from leafcube.core.progress import SILENT
from leafcube.core.spectra.columns import column_numbers
from rasterio.crs import CRS
from real_data import private_cache, real_data
from simulators import canopies, raytracer

PLOTS, SIDE = 80, 30
STANDS = ((2, 50, "ROWS"), (3, 40, "ROWS"), (4, 60, "ROWS"), (3, 55, "CLUMPS"))


def write_survey(folder: Path, angers: Angers) -> np.ndarray:
    """Write cube.hdr, a strip of plots, and plots.gpkg. Gives each plot's true chlorophyll."""
    random, truth = np.random.default_rng(3), column_numbers(angers.test.columns, CHLOROPHYLL)
    leaves = random.choice(np.flatnonzero((truth > 15) & (truth < 75)), PLOTS)
    soil = canopies.soil_of(random)
    stands = [
        raytracer.trace(raytracer.Stand(area, angle, 35, getattr(raytracer, layout)), SIDE, 24, 1)
        for area, angle, layout in STANDS
    ]
    response = canopies.response_of(CAMERA.centres_nm, CAMERA.widths_nm)
    pixels = [
        stands[random.integers(len(stands))]
        @ (raytracer.powers(angers.reflectance[leaf], angers.transmittance[leaf], soil) @ response)
        for leaf in leaves
    ]
    image = canopies.with_noise(np.concatenate(pixels)).reshape(PLOTS * SIDE, SIDE, -1)
    place = (0.05, 0, 500_000, 0, -0.05, 4_000_000), CRS.from_epsg(32630).to_wkt()
    grid = Grid(SIDE, PLOTS * SIDE, *place)
    cube = leafcube.open_cube(image.astype(np.float32), CAMERA.centres_nm, CAMERA.fwhm_nm)
    save_cube(replace(cube, grid=grid), folder / "cube.hdr", SILENT, sparse=False, all_bands=True)
    tops = SIDE * np.arange(0, PLOTS, 2)
    outlines = from_pixel_space(shapely.box(0, tops, SIDE, tops + SIDE), grid)
    readings = truth[leaves][::2] + random.normal(0, 1.5, len(tops))
    write_features(folder / "plots.gpkg", outlines, grid.crs, {"reading": readings})
    return truth[leaves]


def routes(folder: Path, angers: Angers) -> Iterator[tuple[str, dict[str, float]]]:
    """The errors on the plots without a reading, by each way to use the readings."""
    truth = write_survey(folder, angers)[1::2, None]
    cube, at, table = (folder / name for name in ("cube.hdr", "plots.gpkg", "spectra.csv"))
    models = {name: folder / f"{name}.leafcube" for name in ("calibrated", "trained")}
    options = {"target": "reading", "output": models["calibrated"]}
    leafcube.run("calibrate", model="chlorophyll", cubes=cube, at=at, **options)
    leafcube.run("spectra", spectra=cube, at=at, output=table)
    leafcube.run("train", spectra=table, target="reading", output=models["trained"])
    for name, model in models.items():
        found = leafcube.map_cube(model, cube)
        value, half_width, status = (
            band.reshape(PLOTS, -1)[1::2] for band in (found.value, found.uncertainty, found.status)
        )
        errors, mapped = value - truth, status == 0
        row = {
            "RMSE of plots": np.sqrt(np.mean(np.nanmean(errors, axis=1) ** 2)),
            "RMSE of pixels": np.sqrt(np.nanmean(errors**2)),
            "covered %": 100 * np.mean((np.abs(errors) <= half_width)[mapped]),
            "vegetation mapped %": 100 * mapped[status != 2].mean(),
        }
        yield name, row


def main() -> None:
    angers = split_angers(real_data())
    print("Chlorophyll (µg/cm²) of simulated plots at 5 cm, from readings on 40 others")
    with TemporaryDirectory() as folder:
        for name, row in routes(Path(folder), angers):
            show(name, row)


if __name__ == "__main__":
    with private_cache():
        main()
