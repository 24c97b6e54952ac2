"""How well a dust map recovers a gradient. The dust is simulated, on real ANGERS leaves.

Run `python benchmarks/dust.py [--quick]`. In a field, soil, sun and leaf angle are the same
throughout, while each pixel has its own leaf and leaf area. In the harder test that follows, each
pixel has its own soil, sun and leaf angle too.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import progeosail
from canopy import (
    CAMERA,
    CHLOROPHYLL,
    SATELLITE,
    SIMULATORS,
    Angers,
    painted,
    seen_by,
    show,
    split_angers,
    trained,
)
from leafcube.core.canopy.dust import COVER_PER_G_M2, add_dust
from leafcube.core.models.adapting import Sight
from leafcube.core.models.fitting import Goal, fit_model
from leafcube.core.models.model import Model
from leafcube.core.spectra.columns import column_numbers
from leafcube.core.spectra.samples import Samples
from leafcube.core.training.recipe import load_recipe
from real_data import private_cache, real_data
from simulators.canopies import CANOPY_SEED, WAVELENGTHS_NM, in_flower, in_rows, soil_of

MOST_G_M2, EACH = 6.0, 6
Dusting = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def dust_layer(reflected: float, passed: float) -> Dusting:
    """Grains that reflect and pass these shares of light, as a layer above the leaf.

    Reflected light crosses the layer twice. In `add_dust`, grains lie on the leaf and it does not.
    """

    def dusting(
        centres_nm: np.ndarray, reflectance: np.ndarray, transmittance: np.ndarray, dust: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        cover = -np.expm1(-COVER_PER_G_M2 * dust)[:, None]
        back = cover * reflected * np.interp(centres_nm, (400, 600, 800), (0.7, 0.92, 1))
        through = 1 - cover * (1 - passed)
        entering = through / (1 - back * reflectance)
        return back + entering * reflectance * through, entering * transmittance

    return dusting


OTHER_DUSTS = {
    "grey": dust_layer(0.27, 0),
    "chalk": dust_layer(0.55, 0),
    "translucent": dust_layer(0.4, 0.5),
    "coal": dust_layer(0.05, 0),
}


def dusted(leaves: Samples, dusting: Dusting = add_dust) -> Samples:
    dust = np.random.default_rng(0).uniform(0, MOST_G_M2, len(leaves))
    dusty, _ = dusting(leaves.bands.centres_nm, leaves.reflectance, leaves.reflectance, dust)
    columns = {**leaves.columns, "dust": tuple(map(str, dust))}
    return replace(leaves, reflectance=dusty, columns=columns)


def dust_model(angers: Angers, dusting: Dusting = add_dust) -> Model:
    return fit_model(dusted(angers.training, dusting), Goal("dust", load_recipe("dust")))[0]


def dusty_leaves(
    angers: Angers, dusting: Dusting = add_dust
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A gradient of dust, and the optics of held-out leaves under it."""
    rows = np.tile(np.arange(len(angers.test)), EACH)
    dust = np.linspace(0, MOST_G_M2, len(rows))
    return dust, *dusting(
        WAVELENGTHS_NM, angers.reflectance[rows], angers.transmittance[rows], dust
    )


def field(reflectance: np.ndarray, transmittance: np.ndarray, number: int) -> np.ndarray:
    """A 4SAIL field with a leaf area index from 1.5 to 6, and its own soil, sun and leaf angle."""
    random = np.random.default_rng([CANOPY_SEED, number])
    soil, angle, sun = soil_of(random), random.uniform(30, 70), random.uniform(20, 55)
    areas = random.uniform(1.5, 6, len(reflectance))
    return np.array(
        [
            progeosail.run_sail(*optics, area, angle, 0.1, sun, 0, 0, rsoil0=soil)
            for *optics, area in zip(reflectance, transmittance, areas, strict=True)
        ]
    )


def recovered(
    model: Model, sight: Sight, spectra: np.ndarray, truth: np.ndarray
) -> dict[str, float]:
    value, half_width, _ = painted(model, sight, seen_by(sight.bands, spectra), mask=True)
    mapped = np.isfinite(value)
    errors = (value - truth)[mapped]
    return {
        "R²": 1 - np.mean(errors**2) / truth[mapped].var(),
        "RMSE": np.sqrt(np.mean(errors**2)),
        "bias": errors.mean(),
        "covered %": 100 * np.mean(np.abs(errors) <= half_width[mapped]),
        "mapped %": 100 * mapped.mean(),
    }


def main() -> None:
    most = 1 if "--quick" in sys.argv else None
    angers = split_angers(real_data())
    dust, *optics = dusty_leaves(angers)
    scenes = {f"field {number}": field(*optics, number) for number in range(1, 6)[:most]}
    scenes["field 1, a fifth bare"] = in_rows(scenes["field 1"], 0.2)
    scenes["field 1, white flowers"] = in_flower(scenes["field 1"], "white")
    for name in ("4SAIL", "ray tracer")[:most]:
        scenes[f"all different, {name}"] = SIMULATORS[name](*optics, 1)
    model = dust_model(angers)
    for bands in (CAMERA, SATELLITE)[:most]:
        print(f"Simulated dust (g/m²) by the dust recipe, {bands}")
        show("single leaves", recovered(model, Sight(bands, "leaf"), optics[0], dust))
        for name, spectra in scenes.items():
            show(name, recovered(model, Sight(bands, "canopy"), spectra, dust))

    print(f"Other dusts on field 1, {CAMERA}")
    for name, dusting in list(OTHER_DUSTS.items())[:most]:
        spectra = field(*dusty_leaves(angers, dusting)[1:], 1)
        show(name, recovered(dust_model(angers, dusting), Sight(CAMERA, "canopy"), spectra, dust))

    print(f"Chlorophyll (µg/cm²) of the dusty field 1, {CAMERA}")
    truth = np.tile(column_numbers(angers.test.columns, CHLOROPHYLL), EACH)
    for name, leaves in (("dusty", dusted(angers.training)), ("clean", angers.training))[:most]:
        found = trained(leaves, CHLOROPHYLL), Sight(CAMERA, "canopy"), scenes["field 1"], truth
        show(f"trained on {name} leaves", recovered(*found))


if __name__ == "__main__":
    with private_cache():
        main()
