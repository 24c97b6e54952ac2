"""How right the default maps are: on simulated canopies of held-out leaves, and on real cubes.

Run `python benchmarks/canopy.py [--quick] [--split SEED]`. It needs the real data.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from leafcube.core.bands import Bands
from leafcube.core.canopy.conditions import Conditions
from leafcube.core.cubes.blocks import to_pixels
from leafcube.core.cubes.grid import Window
from leafcube.core.cubes.opening import open_cube
from leafcube.core.mapping.painter import Rules, painters_for
from leafcube.core.mapping.scene import scene_of
from leafcube.core.models.adapting import Sight, adapt
from leafcube.core.models.binding import check_reach
from leafcube.core.models.fitting import Goal, fit_model
from leafcube.core.models.model import Model
from leafcube.core.models.opening import open_model
from leafcube.core.spectra.columns import column_numbers
from leafcube.core.spectra.reading import read_spectra
from leafcube.core.spectra.samples import Samples, take
from leafcube.core.training.recipe import load_recipe
from real_data import private_cache, real_data
from simulators import canopies, raytracer

CHLOROPHYLL, WATER = "chl_ab_ug_cm2", "ewt_g_m2"
CAMERA = Bands(np.arange(455.0, 896, 5), np.full(89, 7.0))
_WIDE_NM = np.r_[
    np.arange(420.0, 1340, 10), np.arange(1470.0, 1790, 10), np.arange(1980.0, 2401, 10)
]
SATELLITE = Bands(_WIDE_NM, np.full(len(_WIDE_NM), 10.0))
SIMULATORS = {
    "4SAIL": canopies.four_sail,
    "ray tracer": canopies.ray_traced,
    "recollision": canopies.recollision,
}
CUBES = {
    "EnMAP": "enmap_potsdam/*.tif",
    "NEON": "neon_sjer/*.h5",
    "Cubert": "cubert_hydresgeo/*.hdr",
}
EACH = 8


@dataclass(frozen=True)
class Angers:
    """200 leaves to train on, and the other 108 with their optics from 400 to 2500 nm."""

    training: Samples
    test: Samples
    reflectance: np.ndarray
    transmittance: np.ndarray


def split_angers(data: Path, seed: int = canopies.SPLIT_SEED) -> Angers:
    leaves, through = (
        read_spectra([data / "leaves" / name])
        for name in ("angers.csv", "angers_transmittance.csv")
    )
    order = np.random.default_rng(seed).permutation(len(leaves))
    reflectance, transmittance = (
        np.pad(each.reflectance[order[200:]], ((0, 0), (0, 50)), "edge").clip(1e-4, 1).astype(float)
        for each in (leaves, through)
    )
    transmittance = np.minimum(transmittance, 0.9999 - reflectance)
    return Angers(take(leaves, order[:200]), take(leaves, order[200:]), reflectance, transmittance)


def trained(samples: Samples, target: str, learner: str | None = None) -> Model:
    return fit_model(samples, Goal(target, load_recipe("auto", learner), pinned=bool(learner)))[0]


def painted(model: Model, sight: Sight, pixels: np.ndarray, mask: bool = False) -> np.ndarray:
    """Value, half-width and status of each pixel, as a map would have them."""
    fitted = adapt(model, sight)
    check_reach(fitted, sight.bands, "the cube")
    columns, (painter,) = painters_for([fitted], sight.bands, Rules(mask=mask))
    return painter.paint(
        np.asfortranarray(pixels[:, columns], np.float32), np.ones(len(pixels), bool)
    )


def seen_by(bands: Bands, spectra: np.ndarray) -> np.ndarray:
    return canopies.as_seen(spectra, bands.centres_nm, bands.widths_nm)


def scores(model: Model, sight: Sight, pixels: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Errors over all the pixels, masked or not, and how many the mask keeps."""
    value, half_width, status = painted(model, sight, pixels)
    low, high = np.quantile(truth, (0.1, 0.9))
    return {
        "RMSE": np.sqrt(np.mean((value - truth) ** 2)),
        "bias": np.mean(value - truth),
        "covered %": 100 * np.mean(np.abs(value - truth) <= half_width),
        "lowest tenth kept %": 100 * np.mean(status[truth <= low] == 0),
        "highest tenth kept %": 100 * np.mean(status[truth >= high] == 0),
    }


def dense_vegetation(data: Path, name: str) -> tuple[Sight, np.ndarray]:
    """A real cube's pixels with an NDVI above 0.7. Water whose red is below 0 is not among them."""
    scene = scene_of(
        [open_cube(path) for path in sorted(data.glob(f"cubes/{CUBES[name]}"))],
        "canopy",
        Conditions(),
    )
    parts = []
    for cube, indexes in zip(scene.cubes, scene.indexes, strict=True):
        with cube.source.open() as read:
            whole = Window(0, 0, cube.grid.height, cube.grid.width)
            pixels, valid = to_pixels(cube, indexes, read(whole, indexes))
        parts.append(pixels[valid])
    pixels, centres_nm = np.concatenate(parts), scene.sight.bands.centres_nm
    red, infrared = (pixels[:, np.argmin(np.abs(centres_nm - nm))] for nm in (670, 800))
    return scene.sight, pixels[(infrared - red > 0.7 * (infrared + red)) & (red > 0)]


def on_real_cube(data: Path, name: str, model: Model) -> dict[str, float]:
    sight, pixels = dense_vegetation(data, name)
    value = painted(model, sight, pixels, mask=True)[0]
    mapped = np.isfinite(value)
    row = {"pixels": len(pixels), "mapped %": 100 * mapped.mean(), "median": np.nanmedian(value)}
    for maker in ("sister", "enspec") if name != "Cubert" else ():
        theirs = painted(open_model(data / "models" / f"{maker}_chlorophyll.json"), sight, pixels)[
            0
        ]
        row[f"{maker} median"] = np.median(theirs)
        row[f"r with {maker}"] = np.corrcoef(value[mapped], theirs[mapped])[0, 1]
    return row


def in_other_light(data: Path, model: Model) -> dict[str, float]:
    """How far EnMAP's mean moves when its reflectance is off, as between flight lines."""
    sight, pixels = dense_vegetation(data, "EnMAP")
    gains = {"× 0.8": 0.8, "× 1.2": 1.2, "tilted": 1 + (sight.bands.centres_nm - 700) / 5000}
    usual = painted(model, sight, pixels)[0]
    return {
        name: np.mean(painted(model, sight, pixels * gain)[0] - usual)
        for name, gain in gains.items()
    }


def across_scales(
    model: Model, angers: Angers, rays: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """A ray-traced plot of 2 m, mapped at 3 cm and after averaging its pixels to 1 m."""
    truth = column_numbers(angers.test.columns, CHLOROPHYLL)
    soil, sight = canopies.soil_of(np.random.default_rng(0)), Sight(CAMERA, "canopy")
    for area, layout in ((2.0, raytracer.ROWS), (3.5, raytracer.EVEN)):
        terms = raytracer.trace(raytracer.Stand(area, 50, 35, layout), 66, rays, seed=1)
        for wanted in (20, 45, 70):
            leaf = np.argmin(np.abs(truth - wanted))
            optics = angers.reflectance[leaf], angers.transmittance[leaf]
            fine = seen_by(CAMERA, terms @ raytracer.powers(*optics, soil))
            coarse = fine.reshape(2, 33, 2, 33, -1).mean(axis=(1, 3)).reshape(4, -1)
            small, large = (
                np.nanmean(painted(model, sight, each, True)[0]) for each in (fine, coarse)
            )
            row = {"true": truth[leaf], "3 cm": small, "1 m": large, "ratio": small / large}
            yield f"leaf area {area:g}, leaves near {wanted}", row


def show(name: str, row: dict[str, float]) -> None:
    print(
        f"  {name:<34}", "  ".join(f"{key} {value:.3g}" for key, value in row.items()), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--split", type=int, default=canopies.SPLIT_SEED)
    options = parser.parse_args()
    data = real_data()
    angers = split_angers(data, options.split)
    models = {"ANGERS": trained(angers.training, CHLOROPHYLL), "starter": open_model("chlorophyll")}
    simulators = list(SIMULATORS.items())[: 1 if options.quick else None]
    simulated = {
        name: each(angers.reflectance, angers.transmittance, EACH) for name, each in simulators
    }
    truth = np.repeat(column_numbers(angers.test.columns, CHLOROPHYLL), EACH)

    print(f"Chlorophyll (µg/cm²) of simulated canopies, {CAMERA}; SD {truth.std():.1f}")
    for name, spectra in simulated.items():
        for label, model in models.items():
            show(
                f"{label}, {name}",
                scores(model, Sight(CAMERA, "canopy"), seen_by(CAMERA, spectra), truth),
            )
    show(
        "ANGERS unlifted, 4SAIL",
        scores(models["ANGERS"], Sight(CAMERA, "leaf"), seen_by(CAMERA, simulated["4SAIL"]), truth),
    )

    print("Chlorophyll (µg/cm²) of dense vegetation in real cubes")
    for name in list(CUBES)[: 1 if options.quick else None]:
        for label, model in models.items():
            show(f"{label}, {name}", on_real_cube(data, name, model))
    if options.quick:
        return
    show("ANGERS, EnMAP in other light", in_other_light(data, models["ANGERS"]))
    measured = column_numbers(angers.training.columns, CHLOROPHYLL)
    healthy = trained(take(angers.training, (measured > 35) & (measured < 65)), CHLOROPHYLL)
    pixels = seen_by(CAMERA, simulated["4SAIL"])
    for low, high in ((0, 20), (20, 35), (35, 65), (65, 110)):
        part = (truth >= low) & (truth < high)
        row = scores(healthy, Sight(CAMERA, "canopy"), pixels[part], truth[part])
        show(f"leaves of 35 to 65, on {low} to {high}", row)
    for learner in ("plsr", "rf", "svr"):
        model = trained(angers.training, CHLOROPHYLL, learner)
        show(f"--learner {learner}, 4SAIL", scores(model, Sight(CAMERA, "canopy"), pixels, truth))
        for name in CUBES:
            show(f"--learner {learner}, {name}", on_real_cube(data, name, model))

    print("Mean chlorophyll (µg/cm²) of a simulated plot of sunlit leaves, shaded leaves and soil")
    for name, row in across_scales(models["ANGERS"], angers, rays=48):
        show(name, row)

    truth = np.repeat(column_numbers(angers.test.columns, WATER), EACH)
    print(f"Leaf water (g/m²) of simulated canopies, {SATELLITE}; SD {truth.std():.1f}")
    water = trained(angers.training, WATER)
    for name, spectra in simulated.items():
        pixels = seen_by(SATELLITE, spectra)
        show(f"ANGERS, {name}", scores(water, Sight(SATELLITE, "canopy"), pixels, truth))
        show(
            f"starter, {name}",
            scores(open_model("leaf-water"), Sight(SATELLITE, "canopy"), pixels, truth),
        )
        show(f"ANGERS unlifted, {name}", scores(water, Sight(SATELLITE, "leaf"), pixels, truth))
    show(
        f"ANGERS at {CAMERA}",
        {"held-out R²": adapt(water, Sight(CAMERA, "canopy")).card.metrics.r2},
    )

    print("Seconds for all 308 leaves")
    leaves, sight = (
        read_spectra([data / "leaves" / "angers.csv"]),
        dense_vegetation(data, "EnMAP")[0],
    )
    start = time.perf_counter()
    model = trained(leaves, CHLOROPHYLL)
    seconds = {"training": time.perf_counter() - start}
    for name in ("adapting to EnMAP", "and again"):
        start = time.perf_counter()
        adapt(model, sight)
        seconds[name] = time.perf_counter() - start
    show("auto", seconds)


if __name__ == "__main__":
    with private_cache():
        main()
