"""Simulated leaves and canopies that come from the progeosail package, and not from Leafcube."""

from functools import cache

import leafcube
import numpy as np

FINE_NM = np.arange(400.0, 2501.0)
CAMERA_NM = np.arange(420.0, 951.0, 10.0)


@cache
def leaves(count=80, seed=0):
    """Chlorophyll, and (leaves, 2101) reflectance and transmittance."""
    import progeosail

    random = np.random.default_rng(seed)
    chlorophyll = random.uniform(10, 80, count)
    optics = [
        progeosail.run_prospect(
            random.uniform(1.3, 1.8), each, each / 5, 0, random.uniform(0.008, 0.02), 0.005
        )[1:]
        for each in chlorophyll
    ]
    return chlorophyll, *np.array(optics).transpose(1, 0, 2)


def through_bands(spectra, centres_nm=CAMERA_NM, fwhm_nm=10.0):
    response = np.exp(-4 * np.log(2) * ((FINE_NM[:, None] - centres_nm) / fwhm_nm) ** 2)
    return spectra @ (response / response.sum(axis=0))


@cache
def canopies(count=120, seed=1):
    """Chlorophyll, and (canopies, bands) reflectance at `CAMERA_NM`, rounded as a file has it."""
    import progeosail

    chlorophyll, reflectance, transmittance = leaves(count, seed)
    random = np.random.default_rng(seed)
    spectra = [
        progeosail.run_sail(*optics, random.uniform(2, 5), 50, 0.1, 35, 0, 0, rsoil=1, psoil=0.4)
        for optics in zip(reflectance, transmittance, strict=True)
    ]
    seen = through_bands(np.array(spectra))
    return chlorophyll, np.round(seen + random.normal(0, 0.001, seen.shape), 4)


def leaf_samples(count=80, **columns):
    chlorophyll, reflectance, _ = leaves(count)
    columns = {"chlorophyll": chlorophyll, **columns}
    return leafcube.make_spectra(reflectance[:, :601:2], FINE_NM[:601:2], columns)


def canopy_model(seed=1, **options):
    """A quick model at the camera's own bands, which needs no adapting."""
    chlorophyll, spectra = canopies(seed=seed)
    samples = leafcube.make_spectra(spectra, CAMERA_NM, {"chlorophyll": chlorophyll})
    options = {"learner": "plsr", "features": "log", "level": "canopy"} | options
    return leafcube.train(samples, "chlorophyll", **options)


def scene(rows=10, columns=12):
    """True chlorophyll and reflectance × 10000 of a field, as (rows, columns) and with bands."""
    chlorophyll, spectra = canopies(seed=2)
    chosen = np.arange(rows * columns).reshape(rows, columns) % len(spectra)
    return chlorophyll[chosen], np.round(1e4 * spectra[chosen]).astype("<i2")


def write_scene(path, values=None, **keys):
    from .cubes import write_envi

    values = scene()[1] if values is None else values
    keys = {"reflectance_scale_factor": 10000, "fwhm": [10] * len(CAMERA_NM)} | keys
    return write_envi(path, values, CAMERA_NM, **keys)


def write_csv(path, spectra, centres_nm=CAMERA_NM, **columns):
    header = ",".join([*columns, *map(str, centres_nm)])
    np.savetxt(
        path, np.column_stack([*columns.values(), spectra]), "%.8g", ",", header=header, comments=""
    )
    return path


def read_map(path):
    import rasterio

    with rasterio.open(path) as raster:
        return raster.read()
