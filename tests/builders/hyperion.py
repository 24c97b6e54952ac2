"""Hyperion scenes as USGS delivers them, simulated from known reflectance.

The atmospheres are 6S's, and one that is drawn by hand. Leafcube's correction uses neither.
"""

import warnings
import zipfile
from pathlib import Path

import numpy as np
from leafcube.core.cubes.sensors import sensor_figures

SCENE = "EO1H0380352003173110PF"
CENTRES_NM, FWHM_NM, IRRADIANCE = (
    sensor_figures("hyperion")[name] for name in ("centres_nm", "fwhm_nm", "solar_irradiance")
)
NUMBERS = np.arange(1, 243)
CALIBRATED = ((NUMBERS >= 8) & (NUMBERS <= 57)) | ((NUMBERS >= 77) & (NUMBERS <= 224))
DIVISORS = np.where(NUMBERS <= 70, 40, 80)
TRANSFORM = (30.0, 0.0, 214785.0, 0.0, -30.0, 4069815.0)
SUN_ZENITH_DEG = {
    "clear": 30,
    "hazy": 35,
    "humid": 25,
    "dry highland": 40,
    "smoke": 45,
    "low sun": 60,
    "drawn": 35,
}
_SUN_DISTANCE_AU = 1.0163  # on 22 June


def atmosphere(name):
    """Each band's path reflectance, two-way transmittance and spherical albedo."""
    if name == "drawn":
        um = CENTRES_NM / 1000
        lines = ((762, 6, 0.35), (940, 22, 0.8), (1135, 25, 0.9), (1390, 35, 6), (1880, 45, 7))
        gas = sum(deep * np.exp(-0.5 * ((CENTRES_NM - at) / wide) ** 2) for at, wide, deep in lines)
        return 0.05 * (um / 0.5) ** -3, np.exp(-gas - 0.15 * (um / 0.5) ** -2), 0 * um
    lines = Path(__file__).with_name("atmospheres.csv").read_text(encoding="utf-8").splitlines()
    header, *rows = [line.split(",") for line in lines if not line.startswith("#")]
    start = header.index(f"{name} path")
    terms = np.zeros((3, 242))
    terms[:, CALIBRATED] = np.array(rows, float)[:, start : start + 3].T
    return terms


def digital_numbers(reflectance, air="hazy", noisy=True, seed=0):
    """Int16 (rows, columns, 242) from reflectance at Hyperion's bands.

    The noise gives ground of 30% a signal-to-noise ratio near 150 at 650 nm and 40 at 2100 nm.
    """
    path, through, albedo = atmosphere(air)
    top = path + through * reflectance / (1 - albedo * reflectance)
    sun = IRRADIANCE * np.cos(np.radians(SUN_ZENITH_DEG[air])) / _SUN_DISTANCE_AU**2
    radiance = top * sun / np.pi
    if noisy:
        spread = np.interp(CENTRES_NM, [650, 1000, 1600, 2100], [0.7, 0.6, 0.25, 0.15])
        radiance += spread * np.random.default_rng(seed).standard_normal(radiance.shape)
    return np.rint(radiance * DIVISORS * CALIBRATED).astype(np.int16)


def slanted(values, slope=0.2, margin=3, fill=0):
    """The swath as it lies on a north-up grid, with fill on either side."""
    rows, columns = values.shape[:2]
    lefts = margin + np.rint(slope * np.arange(rows)[::-1]).astype(int)
    shape = (rows, columns + lefts[0] + margin, *values.shape[2:])
    placed = np.full(shape, fill, values.dtype)
    for row, left in enumerate(lefts):
        placed[row, left : left + columns] = values[row]
    return placed


def mtl_text(air="hazy", product="L1T"):
    return f"""GROUP = L1_METADATA_FILE
  GROUP = PRODUCT_METADATA
    PRODUCT_TYPE = "{product}"
    SENSOR_ID = "HYPERION"
    ACQUISITION_DATE = 2003-06-22
  END_GROUP = PRODUCT_METADATA
  GROUP = RADIANCE_SCALING
    SCALING_FACTOR_VNIR = 40
    SCALING_FACTOR_SWIR = 80
  END_GROUP = RADIANCE_SCALING
  GROUP = PRODUCT_PARAMETERS
    SUN_ELEVATION = {90 - SUN_ZENITH_DEG[air]}
  END_GROUP = PRODUCT_PARAMETERS
END_GROUP = L1_METADATA_FILE
END
"""


def write_scene(path, numbers, air="hazy", product="L1T", inside=""):
    """Write a ZIP of the (rows, columns, 242) numbers, with its files in the folder `inside`."""
    import rasterio

    rows, columns, _ = numbers.shape
    place = {"crs": rasterio.CRS.from_epsg(32612), "transform": rasterio.Affine(*TRANSFORM)}
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        warnings.catch_warnings(action="ignore"),
        rasterio.Env(),
    ):
        archive.writestr(f"{inside}{SCENE}_MTL_{product}.TXT", mtl_text(air, product))
        for number in NUMBERS:
            with rasterio.MemoryFile() as file:
                with file.open("GTiff", columns, rows, 1, dtype="int16", **place) as raster:
                    raster.write(numbers[..., number - 1], 1)
                archive.writestr(f"{inside}{SCENE}_B{number:03d}_{product}.TIF", file.read())
    return path
