"""A cube's health check."""

import math
import re
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..cubes import radiometry
from ..cubes.cube import Cube
from ..cubes.display import display_bands
from ..cubes.grid import Grid
from ..cubes.opening import open_cube
from ..cubes.reflectance import as_reflectance
from ..cubes.sampling import affordable_patches, sample_with_share
from ..cubes.vegetation import vegetation_test
from ..errors import LeafcubeError
from ..reports.wording import percentage
from .requests.info import CubeInfo
from .requests.inputs import FindsVegetation

_SAMPLE_PIXELS = 8000


def describe_cube(path: Path, request: FindsVegetation) -> CubeInfo:
    """What the cube is and holds, and what is doubtful about it, from a sample of its pixels."""
    cube = open_cube(path, request.overrides)
    doubts = [note for note in cube.notes if note.startswith("QGIS")]
    try:
        mapped = as_reflectance(cube)
    except LeafcubeError as error:
        mapped = cube
        doubts.append(str(error))
    patches = affordable_patches(cube.source, len(cube.bands), 64)
    pixels, data_share = sample_with_share(mapped, _SAMPLE_PIXELS, patches)
    vegetation_share = None
    if mapped.quantity == "reflectance" and len(pixels):
        try:
            test = vegetation_test(mapped.bands.take(mapped.usable), request.min_ndvi)
            vegetation_share = float(test(pixels).mean())
        except LeafcubeError as error:
            doubts.append(str(error))
        doubts += _value_doubts(pixels, vegetation_share)
    if cube.grid.transform is None:
        doubts.append("It has no georeferencing, so its maps will have none.")
    elif cube.grid.crs is None:
        doubts.append("It has no CRS, so its maps will have none. Assign one in QGIS.")

    scale = float(f"{1 / np.median(cube.gain[cube.good]):.10g}")
    rows = {
        "Size": f"{cube.grid.width:,} × {cube.grid.height:,} pixels",
        "Place": _describe_place(cube.grid),
        "Bands": _describe_bands(cube, mapped),
        "Gaps": _describe_gaps(mapped),
        "Values": _describe_values(cube, mapped, scale),
        "Sun": "" if cube.sun_zenith_deg is None else f"{90 - cube.sun_zenith_deg:.0f}° high",
        "Data": f"{percentage(data_share)} of the pixels",
        "Vegetation": ""
        if vegetation_share is None
        else f"{percentage(vegetation_share)} of the data",
    }
    lines = [f"{path}: {cube.format} cube"]
    lines += [f"  {name:<12}{value}" for name, value in rows.items() if value]
    lines += [f"Check: {doubt}" for doubt in doubts] or ["Nothing doubtful: it is ready to map."]
    return CubeInfo(
        text="\n".join(lines),
        notes=tuple(note for note in mapped.notes if note not in doubts),
        format=cube.format,
        width=cube.grid.width,
        height=cube.grid.height,
        wavelengths_nm=cube.bands.centres_nm,
        fwhm_nm=cube.bands.widths_nm,
        good_bands=cube.good,
        crs=_crs_code(cube.grid.crs) or cube.grid.crs,
        transform=cube.grid.transform,
        scale=scale,
        nodata=cube.nodata,
        quantity=cube.quantity,
        sun_zenith_deg=cube.sun_zenith_deg,
        data_share=data_share,
        vegetation_share=vegetation_share,
        doubts=tuple(doubts),
        display_path=None if cube.format.startswith(("NEON", "Hyperion")) else str(cube.files[0]),
        true_colour=display_bands(cube, false_colour=False),
        false_colour=display_bands(cube, false_colour=True),
    )


def _value_doubts(pixels: Floats, vegetation_share: float | None) -> list[str]:
    doubts, level = [], radiometry.brightness(pixels)
    if vegetation_share == 0:
        doubts.append("No vegetation was found, so a map of it would be empty.")
    if not 0.05 < level < 1.2:
        doubts.append(f"Its bright pixels reflect {level:.2g}, which is unusual. Check --scale.")
    if (negative := float(np.mean(pixels < -0.01))) > 0.05:
        doubts.append(
            f"{percentage(negative)} of its values are below 0. Check its correction, or leave "
            "those bands out with --bad-bands."
        )
    return doubts


def _crs_code(wkt: str | None) -> str | None:
    found = re.search(r'(?:AUTHORITY|ID)\["(\w+)",\s*"?(\d+)"?\]\]$', wkt or "")
    return found and f"{found[1]}:{found[2]}"


def _describe_place(grid: Grid) -> str:
    if grid.transform is None:
        return "not georeferenced"
    a, b, _, d, e, _ = grid.transform
    name = grid.crs.split('"')[1] if grid.crs and '"' in grid.crs else "no CRS"
    code, turn_deg = _crs_code(grid.crs), math.degrees(math.atan2(d, a))
    return (
        name
        + f" ({code})" * bool(code)
        + f", pixels of {math.hypot(a, d):.4g} × {math.hypot(b, e):.4g}"
        + f", rotated {turn_deg:.4g}°" * bool(d)
    )


def _describe_bands(cube: Cube, mapped: Cube) -> str:
    good = cube.bands.take(cube.good)
    wide = "apart (no widths are given)" if cube.bands.fwhm_nm is None else "wide"
    left = f"; {mapped.good.sum()} once it is corrected" * (mapped.quantity != cube.quantity)
    width_nm = np.median(good.widths_nm)
    return f"{len(good)} good of {len(cube.bands)}, {good}, {width_nm:.3g} nm {wide}{left}"


def _describe_gaps(cube: Cube) -> str:
    good = cube.bands.take(cube.usable)
    gaps = [good.centres_nm[run.start - 1 : run.start + 1] for run in good.runs()[1:]]
    spans = [f"{low:.0f}–{high:.0f} nm" for low, high in gaps[:8]] + ["…"] * (len(gaps) > 8)
    return ", ".join(spans) or "none"


def _describe_values(cube: Cube, mapped: Cube, scale: float) -> str:
    what = "approximate " * cube.approximate + cube.quantity
    if cube.quantity != mapped.quantity:
        what += ", converted to approximate reflectance when it is mapped"
    elif cube.quantity not in ("reflectance", "unknown"):
        what += ", not reflectance"
    elif cube.quantity == "reflectance" and scale != 1:
        what += f" × {scale:g}"
    return what + ("" if cube.nodata is None else f"; {cube.nodata:g} is no data")
