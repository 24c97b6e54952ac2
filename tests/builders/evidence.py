"""Made-up model cards, diagnostics and maps for the reports and their figures."""

from dataclasses import replace

import numpy as np
from leafcube.core.cubes.grid import Grid, Window
from leafcube.core.cubes.writer import Layer, write_raster
from leafcube.core.mapping.status import BAND_NAMES
from leafcube.core.mapping.tally import Tally
from leafcube.core.models.card import ModelCard
from leafcube.core.training.evidence import Curve, Diagnostics, ResultTable, Validation
from leafcube.core.training.metrics import contender, metrics_of


def card(count=200, noise=5.0, **changes):
    random = np.random.default_rng(0)
    measured = random.uniform(5, 80, count)
    predicted = measured + random.normal(0, noise, count)
    metrics = metrics_of(measured, predicted)
    rivals = [
        contender(f"{name} on bands", measured, predicted + random.normal(0, spread, count))
        for name, spread in (("PLSR", 4), ("Random forest", 8), ("Regression tree", 15))
    ]
    made = ModelCard(
        trait="chlorophyll",
        units="µg/cm²",
        level="leaf",
        recipe="auto",
        method="SVR on log reflectance",
        band_count=400,
        range_nm=(400, 2400),
        metrics=metrics,
        validation=Validation("5-fold", np.arange(count), measured, predicted, metrics),
        leaderboard=(contender("SVR on log reflectance", measured, predicted, True), *rivals),
        tables=(ResultTable("By learner", ("Learner", "RMSE"), (("SVR", 4.25), ("PLSR", np.nan))),),
    )
    return replace(made, **changes)


def diagnostics(name="bands"):
    random = np.random.default_rng(1)
    nm = np.r_[400:1340:5.0, 1460:1790:5.0]
    leaf = 0.08 + 0.4 / (1 + np.exp((715 - nm) / 15))
    green = np.exp(-(((nm - 560) / 50) ** 2))
    orders, components = np.linspace(0, 2, 11), np.arange(1.0, 16)
    return Diagnostics(
        spectra=tuple(
            Curve(f"{15 * i} to {15 * i + 15}", nm, leaf + green / (6 + 4 * i)) for i in range(5)
        ),
        correlation=(Curve(name, nm, -0.8 * green), Curve("derivative", nm, np.sin(nm / 60) / 2)),
        significant_r=0.18,
        importance=(
            Curve("VIP", nm, 2 * green + 0.4),
            Curve(name, nm, random.random(len(nm)) * green),
        ),
        sensitivity=Curve("share", nm[::10], green[::10] + 0.05),
        by_order=tuple(
            Curve(each, orders, 5 + len(each) * (orders - 0.8) ** 2) for each in ("PLSR", name)
        ),
        by_components=Curve("PLSR", components, 4 + 12 / components + components / 6),
        scores=random.normal(size=(200, 3)),
    )


def saved_map(path, values, transform=None, crs=None, status=None, trait="chlorophyll"):
    """Write a three-band map of `values`, and give its summary."""
    status = np.where(np.isnan(values), 1, 0) if status is None else status
    values = np.where(status == 0, values, np.nan)
    bands = np.stack([values, 0 * values + 4, status]).astype(np.float32)
    height, width = values.shape
    layers = [Layer(name) for name in BAND_NAMES]
    with write_raster(path, Grid(width, height, transform, crs), layers, {}) as write:
        write(Window(0, 0, height, width), bands)
    tally = Tally(values.size)
    tally.add(bands)
    return tally.summary(path, path.with_name("cube.hdr"), trait, "µg/cm²")
