"""The demo's simulated inputs, written as users' own files would be."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from rasterio.crs import CRS

from ..bands import Bands
from ..canopy import farm
from ..cubes.grid import Grid
from ..cubes.opening import cube_from_array
from ..cubes.projection import from_pixel_space
from ..cubes.saving import save_cube
from ..fields.layers import write_features
from ..outputs import whole_file
from ..progress import SILENT
from ..spectra.samples import Samples
from ..spectra.writing import write_spectra, write_table

INPUTS = {
    "leaves.csv": "spectra of 160 leaves",
    "lab.csv": "their species, chlorophyll (µg/cm²), clean and dusty weights (g), and area (m²)",
    "field.hdr": "an ENVI cube of four fields beside a road, with its data in field.img",
    "fields.gpkg": "the fields' outlines",
    "plots.gpkg": "48 plots",
    "spad.csv": "meter readings for half of the plots",
    "weather.csv": "a week of weather",
}
_LEAVES = 160


def write_inputs(folder: Path) -> None:
    """Write all of `INPUTS`, and a note that they are simulated."""
    generator = np.random.default_rng(0)
    scene = farm.simulate_farm(generator)
    grid = Grid(
        farm.COLUMNS, farm.ROWS, (1, 0, 640_000, 0, -1, 4_310_000), CRS.from_epsg(32630).to_wkt()
    )
    cube = cube_from_array(scene.reflectance, farm.CAMERA.centres_nm, farm.CAMERA.fwhm_nm)
    cube = replace(cube, grid=grid, sun_zenith_deg=farm.SUN_ZENITH_DEG)
    save_cube(cube, folder / "field.hdr", SILENT, sparse=False, all_bands=True)
    _write_leaves(folder, generator)
    _write_outlines(folder, grid, scene, generator)
    _write_weather(folder / "weather.csv", generator)
    listed = "".join(f"{name}: {what}\n" for name, what in INPUTS.items())
    with whole_file(folder / "SIMULATED.txt") as draft:
        draft.write_text(
            f"Everything in this folder is simulated. Nothing was measured.\n\n{listed}", "utf-8"
        )


def _write_leaves(folder: Path, generator: np.random.Generator) -> None:
    bands = Bands(np.arange(400.0, 1001, 2))
    chlorophyll, dust = generator.uniform((10, 0), (90, 6), (_LEAVES, 2)).T
    reflectance, _ = farm.simulate_leaves_of_farm(bands, chlorophyll, dust, generator)
    ids = tuple(f"leaf{number:03}" for number in range(1, _LEAVES + 1))
    noise = generator.normal(0, 0.001, reflectance.shape)
    write_spectra(folder / "leaves.csv", Samples(ids, bands, reflectance + noise))
    area = generator.uniform(0.004, 0.012, _LEAVES)
    clean = 180 * area
    dusty = clean + dust * area + generator.normal(0, 0.0003, _LEAVES)
    species = np.resize(("maize", "soybean"), _LEAVES).tolist()
    numbers = np.round([chlorophyll.round(1), clean, dusty, area], 5).tolist()
    header = ("id", "species", "chlorophyll", "W1", "W2", "area")
    write_table(folder / "lab.csv", header, zip(ids, species, *numbers, strict=True))


def _write_outlines(
    folder: Path, grid: Grid, scene: farm.Farm, generator: np.random.Generator
) -> None:
    def write(file: str, parts: list[tuple[slice, slice]], **columns: list[str]) -> None:
        boxes = np.array([shapely.box(x.start, y.start, x.stop, y.stop) for y, x in parts])
        texts = {key: np.array(values, object) for key, values in columns.items()}
        write_features(folder / file, from_pixel_space(boxes, grid), grid.crs, texts)

    write(
        "fields.gpkg",
        [(field.rows, field.columns) for field in farm.FIELDS],
        name=[field.name for field in farm.FIELDS],
        species=[field.species for field in farm.FIELDS],
    )
    plots = [
        (slice(row, row + 6), slice(column, column + 6))
        for field in farm.FIELDS
        for row in range(field.rows.start + 10, field.rows.stop - 6, 22)
        for column in range(field.columns.start + 10, field.columns.stop - 6, 23)
    ]
    names = [f"P{number:02}" for number in range(1, len(plots) + 1)]
    write("plots.gpkg", plots, plot=names)
    means = np.array([scene.chlorophyll_ug_cm2[plot].mean() for plot in plots[::2]])
    readings = np.round(14 + 0.6 * means + generator.normal(0, 1, len(means)), 1).tolist()
    write_table(folder / "spad.csv", ("plot", "spad"), zip(names[::2], readings, strict=True))


def _write_weather(path: Path, generator: np.random.Generator) -> None:
    header = (
        "date",
        "tmin (°C)",
        "tmax (°C)",
        "rh (%)",
        "wind (m/s)",
        "radiation (MJ/m²)",
        "rain (mm)",
    )
    days = generator.normal((16, 31, 45, 2.2, 27, 0), (1.2, 2, 6, 0.4, 1.5, 0), (7, 6)).round(1)
    write_table(
        path, header, ([f"2024-07-{8 + i:02}", *day] for i, day in enumerate(days.tolist()))
    )
