"""Small made-up cubes, written without Leafcube's own code. Arrays are (rows, columns, bands)."""

import gzip
import warnings

import numpy as np

WAVELENGTHS_NM = np.arange(400.0, 1001.0, 10.0)
MAP_INFO = "{UTM, 1, 1, 500000, 4000000, 2, 2, 33, North, WGS-84, units=Meters}"
TRANSFORM = (2.0, 0.0, 500000.0, 0.0, -2.0, 4000000.0)

_CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
_ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}


def _bell(nm, centre, width):
    return np.exp(-0.5 * ((nm - centre) / width) ** 2)


def green(nm):
    """A drawn, not physical, canopy: green peak, red edge and water absorptions."""
    water = 0.08 * _bell(nm, 975, 30) + 0.6 * _bell(nm, 1450, 55) + 0.85 * _bell(nm, 1940, 70)
    plateau = (
        0.42 / (1 + np.exp((718 - nm) / 11)) * np.interp(nm, [1150, 1650, 2500], [1, 0.6, 0.1])
    )
    return 0.035 + 0.05 * _bell(nm, 552, 28) + plateau * (1 - water)


def soil(nm):
    return np.interp(nm, [350, 600, 900, 1650, 2500], [0.05, 0.17, 0.26, 0.36, 0.27])


def field(rows=12, columns=16, wavelengths_nm=WAVELENGTHS_NM, cover=(0.6, 1.0), seed=0):
    """Reflectance of pixels with a random plant `cover` and brightness, and a little noise."""
    random = np.random.default_rng(seed)
    share = random.uniform(*cover, (rows, columns, 1))
    mixed = share * green(wavelengths_nm) + (1 - share) * soil(wavelengths_nm)
    values = mixed * random.uniform(0.8, 1.2, (rows, columns, 1))
    return (values + random.normal(0, 0.001, values.shape)).astype(np.float32)


def sunlight(nm):
    """A drawn daylight spectrum near 1 at its peak, with the air's absorptions at 10 nm."""
    planck = (500 / nm) ** 5 * np.expm1(2490 / 500) / np.expm1(2490 / nm)
    lines = (
        *((762, 5, 0.45), (820, 9, 0.15), (940, 20, 0.9), (1130, 22, 1.1)),
        *((1385, 32, 6), (1875, 42, 7)),
    )
    return planck * np.exp(-sum(depth * _bell(nm, at, width) for at, width, depth in lines))


def write_envi(path, values, wavelengths_nm=WAVELENGTHS_NM, interleave="bil", **keys):
    """Write the data at `path` and a header beside it, and return the header's path.

    `keys` are header keys with underscores for spaces. None leaves a key out.
    """
    rows, columns, count = values.shape
    fields = {
        "samples": columns,
        "lines": rows,
        "bands": count,
        "header_offset": 0,
        "file_type": "ENVI Standard",
        "data_type": _CODES[values.dtype.str[1:]],
        "interleave": interleave,
        "byte_order": int(values.dtype.str[0] == ">"),
        "map_info": MAP_INFO,
        "wavelength_units": "Nanometers",
        "wavelength": wavelengths_nm,
    } | keys
    lines = ["ENVI"]
    for key, value in fields.items():
        if value is not None:
            text = "{" + ", ".join(map(str, value)) + "}" if np.ndim(value) else value
            lines.append(f"{key.replace('_', ' ')} = {text}")
    data = bytes(fields["header_offset"] or 0)
    data += values.transpose(_ORDERS[interleave.lower()]).tobytes()
    path.write_bytes(gzip.compress(data) if fields.get("file_compression") else data)
    header = path.with_suffix(".hdr")
    header.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return header


def write_geotiff(path, values, wavelengths_nm=WAVELENGTHS_NM, scale=None, **profile):
    """Write a GeoTIFF with each band's wavelength in its tags, and return its path."""
    import rasterio

    rows, columns, count = values.shape
    profile = {"crs": "EPSG:32633", "transform": rasterio.Affine(*TRANSFORM)} | profile
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(
            path, "w", "GTiff", columns, rows, count, dtype=values.dtype.name, **profile
        ) as raster:
            raster.write(values.transpose(2, 0, 1).astype(values.dtype.name))
            if scale is not None:
                raster.scales = [scale] * count
            for number, nm in enumerate([] if wavelengths_nm is None else wavelengths_nm, 1):
                raster.update_tags(number, wavelength=str(nm), wavelength_units="Nanometers")
    return path


def read_all(cube):
    """A cube's scaled (rows, columns, bands) through the block loop: NaN where bad or missing."""
    from leafcube.core.cubes.blocks import plan_windows, stream, to_pixels

    values = np.full((cube.grid.height, cube.grid.width, len(cube.bands)), np.nan, np.float32)

    def work(window, stored):
        pixels, valid = to_pixels(cube, cube.usable, stored)
        pixels[~valid] = np.nan
        rows = values[window.row : window.row + window.height]
        block = rows[:, window.column : window.column + window.width]
        block[..., cube.usable] = pixels.reshape(window.height, window.width, -1)

    list(stream(cube, cube.usable, work, plan_windows(cube)))
    return values
