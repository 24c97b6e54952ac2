"""How right the default maps are where a pixel holds more than leaves: flowers, soil and stems.

Run `python benchmarks/stands.py [--quick]`. It needs the real data.
"""

import sys
from pathlib import Path

import numpy as np
from canopy import (
    CAMERA,
    CHLOROPHYLL,
    EACH,
    Angers,
    dense_vegetation,
    painted,
    seen_by,
    show,
    split_angers,
    trained,
)
from leafcube.core.canopy.conditions import Conditions
from leafcube.core.mapping.spectra import predict_samples
from leafcube.core.models.adapting import Sight
from leafcube.core.models.model import Model
from leafcube.core.models.opening import open_model
from leafcube.core.spectra.columns import column_numbers
from leafcube.core.spectra.reading import read_spectra
from leafcube.core.spectra.samples import Samples, take
from real_data import private_cache, real_data
from simulators import canopies

MASS = "lma_g_m2"


def stands(angers: Angers) -> dict[str, np.ndarray]:
    """Simulated stands of the held-out leaves."""
    optics = angers.reflectance, angers.transmittance, EACH
    closed = canopies.four_sail(*optics)
    return {
        **{f"{colour} flowers": canopies.in_flower(closed, colour) for colour in canopies.PETALS},
        **{f"rows, {ground:.0%} bare": canopies.in_rows(closed, ground) for ground in (0.2, 0.5)},
        **{f"leaf area {area:g}": canopies.sparse(*optics, area) for area in (1, 0.5, 0.35)},
    }


def on_stand(
    model: Model, angers: Angers, spectra: np.ndarray, conditions: Conditions | None = None
) -> dict[str, float]:
    """The errors of the mapped pixels, and how far the mask alone moves the true mean."""
    truth = np.repeat(column_numbers(angers.test.columns, CHLOROPHYLL), EACH)
    sight = Sight(CAMERA, "canopy", conditions or Conditions())
    value, half_width, status = painted(model, sight, seen_by(CAMERA, spectra))
    row = _errors(value, half_width, status, truth)
    return row | {"mask's shift": truth[status == 0].mean() - truth.mean()}


def on_field_spectra(model: Model, plots: Samples, column: str) -> dict[str, float]:
    """The errors on real canopies, whose leaves were measured."""
    found = predict_samples(model, plots, "canopy")
    truth = column_numbers(plots.columns, column)
    row = _errors(found.value, found.uncertainty, found.status, truth)
    return row | {"true mean": truth.mean(), "SD": truth.std()}


def _errors(
    value: np.ndarray, half_width: np.ndarray, status: np.ndarray, truth: np.ndarray
) -> dict[str, float]:
    mapped = status == 0
    errors = (value - truth)[mapped]
    return {
        "mapped %": 100 * mapped.mean(),
        "RMSE": np.sqrt(np.mean(errors**2)),
        "bias": errors.mean(),
        "covered %": 100 * np.mean(np.abs(errors) <= half_width[mapped]),
        "r": np.corrcoef(value[mapped], truth[mapped])[0, 1],
    }


def tundra(data: Path, part: str) -> Samples:
    """The canopies of the authors' "cal" or "val" part."""
    plots = read_spectra([data / "canopies" / "arctic.csv"])
    return take(plots, np.array(plots.columns["authors_split"]) == part)


def main() -> None:
    data = real_data()
    angers = split_angers(data)
    model, simulated = trained(angers.training, CHLOROPHYLL), stands(angers)
    print(f"Chlorophyll (µg/cm²) of simulated stands, {CAMERA}")
    for name, spectra in simulated.items():
        show(name, on_stand(model, angers, spectra))
    if "--quick" in sys.argv:
        return
    for name, span in (("rows, 50% bare", (1.0, 6.0)), ("leaf area 0.5", (0.3, 1.0))):
        told = on_stand(model, angers, simulated[name], Conditions(leaf_area=span))
        show(f"{name}, told {span[0]:g} to {span[1]:g}", told)

    print("Real canopies under a field spectrometer")
    grass = read_spectra([data / "canopies" / "grassland.csv"])
    show("chlorophyll, grassland", on_field_spectra(model, grass, "chl_hsdar_unit_unstated"))
    mass = trained(angers.training, MASS)
    for part in ("cal", "val"):
        show(f"leaf mass (g/m²), tundra, {part}", on_field_spectra(mass, tundra(data, part), MASS))

    print("Median leaf mass (g/m²) of dense vegetation in EnMAP")
    sight, pixels = dense_vegetation(data, "EnMAP")
    models = {"ANGERS": mass}
    models |= {name: open_model(data / f"models/{name}_lma.json") for name in ("sister", "enspec")}
    for name, each in models.items():
        value, half_width, _ = painted(each, sight, pixels)
        show(name, {"median": np.median(value), "half-width": np.median(half_width)})


if __name__ == "__main__":
    with private_cache():
        main()
