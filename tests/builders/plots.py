"""A small field whose trait is known exactly, and canopy spectra to learn that trait from."""

import numpy as np
from builders.cubes import TRANSFORM, WAVELENGTHS_NM, green, soil, write_envi

ROWS, COLUMNS = 20, 30
# The trait, plant cover in percent, rises from west to east. The first row is bare soil.
COVER = np.tile(np.linspace(65, 95, COLUMNS), (ROWS, 1))
COVER[0] = 0


def centre_of(row, column):
    """A pixel's easting and northing."""
    size, _, west, _, _, north = TRANSFORM
    return west + size * (column + 0.5), north - size * (row + 0.5)


def reflectance_of(cover, seed=0):
    share = cover[..., None] / 100
    mixed = share * green(WAVELENGTHS_NM) + (1 - share) * soil(WAVELENGTHS_NM)
    return mixed + np.random.default_rng(seed).normal(0, 0.001, mixed.shape)


def write_field(path, **keys):
    return write_envi(path, reflectance_of(COVER).astype("float32"), **keys)


def write_plots(path, with_cover=True):
    """60 spectra, named p0 to p59, with a cover from 50 to 100."""
    cover = np.linspace(50, 100, 60)
    rows = [["id", *["cover"] * with_cover, *WAVELENGTHS_NM]]
    for number, spectrum in enumerate(reflectance_of(cover, seed=1).round(5)):
        rows.append([f"p{number}", *[cover[number]] * with_cover, *spectrum])
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


def write_gigabyte(path):
    """2000 × 1000 pixels of 270 bands, as 1.08 GB of uint16 BIL. Its 50 noisy rows repeat."""
    centres_nm = np.linspace(WAVELENGTHS_NM[1], WAVELENGTHS_NM[-2], 270).round(2)
    random = np.random.default_rng(0)
    share = random.uniform(0.6, 0.95, (50, 1000, 1))
    mixed = share * green(centres_nm) + (1 - share) * soil(centres_nm)
    stored = (1e4 * mixed + random.normal(0, 10, mixed.shape)).clip(1).astype("uint16")
    header = write_envi(path, stored, centres_nm, lines=2000, reflectance_scale_factor=10000)
    rows = path.read_bytes()
    with path.open("ab") as file:
        file.writelines([rows] * 39)
    return header
