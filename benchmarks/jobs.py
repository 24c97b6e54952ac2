"""Every job through the shell, as a whole process, on a small and a large simulated input.

Run `python benchmarks/jobs.py [--quick] [WORD...]` with nothing else running. Words choose the rows
whose names hold them. It needs 5 GB of disk.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import leafcube
import numpy as np
import shapely
from leafcube.core.bands import Bands
from leafcube.core.canopy.simulated import simulate_leaves
from pyogrio import raw
from rasterio import warp
from real_data import private_cache
from timing import BANDS, LEAFCUBE, canopies, timed, write_cube, write_samples

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from builders import cubes, hyperion, spectra

LEAF_NM = np.arange(400.0, 2400.0)
COLUMNS, PLOT_PIXELS = 1000, 10
TARGET = ("--target", "chlorophyll")
MAPPED = (("plsr", "fractional(1.2)"), ("rf", "indices"), ("svr", "derivative"))
# These spend their time compiling or simulating, however small the input.
NOT_QUICK = ("empty cache", "adapt to", "wheat", "dust", "rf on", "svr on")
IN_PYTHON = "import leafcube; leafcube.map_cube({!r}, {!r})"


@dataclass(frozen=True)
class Size:
    """`lines` of a cube of 1,000 × 270, and `swath` of Hyperion's, which is 256 pixels wide."""

    lines: int
    swath: int
    files: int
    leaves: int
    samples: int
    plots: int


QUICK = Size(lines=10, swath=40, files=5, leaves=40, samples=60, plots=5)
SMALL = Size(lines=20, swath=100, files=20, leaves=40, samples=300, plots=100)
LARGE = Size(lines=1000, swath=3400, files=1000, leaves=300, samples=5000, plots=10_000)

# A row's name, and what makes its inputs and gives its command.
Row = tuple[str, Callable[[], tuple[object, ...]]]


def leaves(count: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    made = simulate_leaves(Bands(LEAF_NM), count, random)
    return made.reflectance + random.normal(0, 5e-4, made.reflectance.shape), made.contents[:, 0]


@cache
def asd_files(count: int) -> str:
    for number, values in enumerate(leaves(count)[0]):
        spectra.save(Path(f"asd{count}/leaf{number:05d}.asd"), spectra.asd(values, nm=LEAF_NM))
    return f"asd{count}"


@cache
def leaf_table(count: int) -> str:
    reflectance, chlorophyll = leaves(count)
    rows = [["chlorophyll", *LEAF_NM], *np.column_stack([chlorophyll, reflectance]).round(5)]
    return str(spectra.save(Path(f"leaves{count}.csv"), spectra.as_text(rows)))


@cache
def canopy_table(count: int) -> str:
    write_samples(Path(f"canopies{count}.csv"), count)
    return f"canopies{count}.csv"


@cache
def bil(lines: int) -> str:
    return str(write_cube(Path(f"bil{lines}.img"), lines, COLUMNS))


def stored_in(lines: int) -> np.ndarray:
    """The (rows, columns, bands) of `bil`."""
    return np.memmap(bil(lines), "u2", "r", shape=(lines, len(BANDS), COLUMNS)).transpose(0, 2, 1)


@cache
def envi(lines: int, interleave: str, as_float: bool = False) -> str:
    values = stored_in(lines) / np.float32(1e4) if as_float else stored_in(lines)
    path = Path(f"{interleave}{lines}{values.dtype}.img")
    return str(cubes.write_envi(path, values, BANDS.centres_nm, interleave, fwhm=BANDS.widths_nm))


@cache
def geotiff(lines: int) -> str:
    options = {"compress": "deflate", "zlevel": 1, "tiled": True, "num_threads": "all_cpus"}
    path = Path(f"{lines}.tif")
    return str(cubes.write_geotiff(path, stored_in(lines), BANDS.centres_nm, 1e-4, **options))


@cache
def white() -> str:
    values = np.full((20, COLUMNS, len(BANDS)), 9000, np.uint16)
    return str(cubes.write_envi(Path("white.img"), values, BANDS.centres_nm))


@cache
def download(swath: int) -> str:
    piece = hyperion.digital_numbers(cubes.field(min(swath, 200), 256, hyperion.CENTRES_NM))
    numbers = hyperion.slanted(np.resize(piece, (swath, *piece.shape[1:])))
    return str(hyperion.write_scene(Path(f"hyperion{swath}.zip"), numbers))


@cache
def plots(count: int) -> str:
    """Squares from the cubes' top left corner, in degrees."""
    rows, columns = np.divmod(np.arange(count), COLUMNS // PLOT_PIXELS)
    x, y = 500_000 + columns * PLOT_PIXELS / 2, 4_000_000 - rows * PLOT_PIXELS / 2
    squares = shapely.transform(
        shapely.box(x + 0.3, y - 4.7, x + 4.7, y - 0.3),
        lambda xy: np.column_stack(warp.transform("EPSG:32633", "EPSG:4326", *xy.T)),
    )
    path, fields = f"plots{count}.gpkg", ([np.arange(count)], ["plot"])
    raw.write(path, shapely.to_wkb(squares), *fields, geometry_type="Polygon", crs="EPSG:4326")
    return path


@cache
def leaf_model(count: int, cube: str | None = None) -> str:
    path = f"leaves{count}{cube or ''}.leafcube"
    options = {"target": "chlorophyll", "for_cube": cube}
    leafcube.run("train", spectra=leaf_table(count), output=path, **options)
    return path


@cache
def canopy_model(learner: str | None = None, features: str | None = None) -> str:
    stored, chlorophyll = canopies(300, seed=0)
    columns = {"chlorophyll": chlorophyll}
    samples = leafcube.make_spectra(stored / 1e4, BANDS.centres_nm, columns)
    model = leafcube.train(
        samples, "chlorophyll", learner=learner, features=features, level="canopy"
    )
    leafcube.save_model(model, path := f"{learner} {features}.leafcube")
    return path


def plsr() -> str:
    """A model so quick that reading and writing are what is timed."""
    return canopy_model("plsr", "log")


@cache
def made_map(lines: int) -> str:
    leafcube.run("map", model=plsr(), cubes=bil(lines), output=f"map{lines}.tif")
    return f"map{lines}.tif"


def job(name: str, output: str, *arguments: object) -> tuple[object, ...]:
    return (*LEAFCUBE, name, *arguments, "-o", output, "--overwrite")


def with_empty_cache(command: tuple[object, ...]) -> tuple[object, ...]:
    """The command with a new cache folder each time that it runs."""
    return (
        "sh",
        "-c",
        'LEAFCUBE_CACHE=$(mktemp -d "$0/XXXXXX") exec "$@"',
        mkdtemp(dir="."),
        *command,
    )


def rows_at(size: Size) -> Iterator[Row]:
    train, mapping = partial(job, "train", "out.leafcube"), partial(job, "map", "out.tif")
    cube, tiles = partial(bil, size.lines), partial(geotiff, size.lines)
    other = partial(envi, size.lines)
    table, many = partial(leaf_table, size.leaves), partial(canopy_table, size.samples)

    def fields(count: int, *options: object) -> tuple[object, ...]:
        return job("fields", "out.gpkg", made_map(size.lines), plots(count), *options)

    yield "info, cube", lambda: (*LEAFCUBE, "info", cube())
    yield "spectra, ASD files", lambda: job("spectra", "out.csv", asd_files(size.files))
    yield (
        "spectra, cube at plots",
        lambda: job("spectra", "out.csv", cube(), "--at", plots(size.plots)),
    )
    yield "train auto, leaves", lambda: train(table(), *TARGET)
    for recipe in ("wheat", "dust", "water-demand"):
        yield f"train {recipe}, leaves", lambda r=recipe: train(table(), *TARGET, "--recipe", r)
    yield (
        "train water-demand, with report",
        lambda: train(table(), *TARGET, "--recipe", "water-demand", "--report", "out.html"),
    )
    yield "train auto, samples", lambda: train(many(), *TARGET, "--level", "canopy")
    yield "predict, samples", lambda: job("predict", "out.csv", canopy_model(), many())
    yield "adapt to a new sensor, and map", lambda: mapping(leaf_model(size.leaves), cube())
    yield "map plsr, BIL", lambda: mapping(plsr(), cube())
    yield "map plsr, BSQ", lambda: mapping(plsr(), other("bsq"))
    yield "map plsr, BIP", lambda: mapping(plsr(), other("bip"))
    yield "map plsr, float32", lambda: mapping(plsr(), other("bil", as_float=True))
    yield "map plsr, compressed GeoTIFF", lambda: mapping(plsr(), tiles())
    yield "map plsr, with report", lambda: mapping(plsr(), cube(), "--report", "out.html")
    yield (
        "map plsr, Python API",
        lambda: (sys.executable, "-c", IN_PYTHON.format(plsr(), cube())),
    )
    yield "map auto", lambda: mapping(canopy_model(), cube())
    for pair in MAPPED:
        yield f"map {' on '.join(pair)}", lambda p=pair: mapping(canopy_model(*p), cube())
    yield (
        "map adapted, Hyperion ZIP",
        lambda: mapping(leaf_model(SMALL.leaves, download(QUICK.swath)), download(size.swath)),
    )
    yield (
        "reflectance, white reference",
        lambda: job("reflectance", "out.tif", cube(), "--white", white()),
    )
    yield (
        "reflectance, compressed GeoTIFF",
        lambda: job("reflectance", "out.tif", tiles(), "--white", white()),
    )
    yield "water-demand", lambda: job("water-demand", "out.tif", cube(), "--eto", 5)
    yield "fields", lambda: fields(size.plots)
    yield "fields, 3 zones in a tenth of them", lambda: fields(-(-size.plots // 10), "--zones", 3)


def single_rows(size: Size) -> Iterator[Row]:
    def starter() -> tuple[object, ...]:
        return job("map", "out.tif", "chlorophyll", bil(size.lines))

    yield "import numpy, rasterio", lambda: (sys.executable, "-c", "import numpy, rasterio")
    yield "leafcube --help", lambda: (*LEAFCUBE, "--help")
    yield "map starter, empty cache", lambda: with_empty_cache(starter())


def show(rows: list[tuple[Row, ...]], words: list[str], quick: bool) -> None:
    for sizes in rows:
        name = sizes[0][0]
        if quick and any(word in name for word in NOT_QUICK):
            continue
        if not words or any(word in name for word in words):
            # Adapting is cached, so only its first run counts.
            runs = 1 if quick or name.startswith("adapt to") else 2
            timings = [timed(*command(), repeats=runs, patience_s=1) for _, command in sizes]
            print(f"| {name:<34} | {' | '.join(map(str, timings))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("words", nargs="*")
    given = parser.parse_args()
    sizes = (QUICK,) if given.quick else (SMALL, LARGE)
    with private_cache(), TemporaryDirectory() as scratch, chdir(scratch):
        print("\n".join(map(str, sizes)))
        show(list(zip(single_rows(sizes[0]))), given.words, given.quick)
        show(list(zip(*map(rows_at, sizes), strict=True)), given.words, given.quick)


if __name__ == "__main__":
    main()
