"""The job that converts radiance or counts to reflectance."""

from dataclasses import replace
from pathlib import Path

from ..arrays import Floats
from ..cubes.conversion.references import against_references
from ..cubes.cube import Cube
from ..cubes.opening import read_stored
from ..cubes.radiometry import BRIGHTEST, brightness, find_plants
from ..cubes.reflectance import as_reflectance
from ..cubes.sampling import affordable_patches, sample_with_share
from ..cubes.saving import files_of, save_cube
from ..cubes.scale import USUAL_INFRARED
from ..cubes.sensors import hyperion_numbers
from ..cubes.settling import settle
from ..cubes.stored import Stored, zenith_from
from ..errors import LeafcubeError, blame
from ..outputs import check_output
from ..progress import Progress
from .requests.reflectance import ReflectanceRequest, ReflectanceResult


def run(request: ReflectanceRequest, progress: Progress) -> ReflectanceResult:
    """Convert by the references or panels that are given, or else from the image alone."""
    _check(request)
    progress("Reading the cube", 0)
    with blame("cube"):
        stored = read_stored(request.cube)
    _check_outputs(request, stored.files)
    if request.sun_elevation is not None:
        labels = replace(stored.labels, sun_zenith_deg=zenith_from(request.sun_elevation))
        stored = replace(stored, labels=labels)
    convert = _by_references if request.white or request.panels else _from_image
    with blame("cube"):
        cube, method = convert(stored, request)
    _check_outputs(request, cube.files)

    pixels, data_share = sample_with_share(
        cube, 2000, affordable_patches(cube.source, len(cube.bands))
    )
    if not len(pixels):
        raise LeafcubeError(
            f"{request.cube} is empty: every pixel is fill. Check the file.", "cube"
        )
    _check_brightness(cube, pixels, request)
    # Over half of Hyperion's bands are bad, and would add a gigabyte of nothing.
    sparse, all_bands = data_share < 0.7, not cube.approximate
    save_cube(cube, request.output, progress.part(0.1, 1), sparse, all_bands)
    text = (
        f"Wrote {request.output}\n  Reflectance by {method}: {cube.good.sum()} good bands, "
        f"{cube.bands.take(cube.good)}."
    )
    return ReflectanceResult(output=request.output, method=method, text=text, notes=cube.notes)


def _by_references(stored: Stored, request: ReflectanceRequest) -> tuple[Cube, str]:
    # The references say what the values mean, so nothing about them is guessed.
    unconverted = replace(stored, labels=replace(stored.labels, quantity="radiance"))
    cube, methods = settle(unconverted, replace(request.overrides, scale=None)), []
    if request.white or request.dark:
        cube = against_references(
            cube, stored, request.white, request.dark, request.white_reflectance
        )
    if request.white:
        methods.append("white and dark references" if request.dark else "a white reference")
    if request.panels:
        from ..cubes.conversion.panels import against_panels

        cube = against_panels(cube, request.panels, request.panel_reflectance)
        methods.append("the empirical line")
    return replace(cube, approximate=False), ", then ".join(methods)


def _from_image(stored: Stored, request: ReflectanceRequest) -> tuple[Cube, str]:
    cube = settle(stored, request.overrides)
    if not cube.empty and cube.quantity == "reflectance":
        raise LeafcubeError(
            f"{request.cube} is reflectance already: map it as it is. If it is not, give --white "
            "or --panels."
        )
    if not cube.empty and hyperion_numbers(cube.bands) is None:
        raise LeafcubeError(
            f"{request.cube} was taken under unknown light. Give --white (and --dark) reference "
            "cubes, or --panels: polygons over surfaces of known reflectance."
        )
    if request.top_of_atmosphere:
        return as_reflectance(cube, surface=False), "the sun's irradiance alone"
    return as_reflectance(cube), "image-based correction of haze and gases"


def _check(request: ReflectanceRequest) -> None:
    if request.sun_elevation is not None and zenith_from(request.sun_elevation) is None:
        raise LeafcubeError("Give --sun-elevation in degrees, from 0 to 90.", "sun_elevation")
    needs = (
        ("dark", request.white or request.panels, "--white or --panels as well"),
        ("white_reflectance", request.white, "--white as well"),
        ("panel_reflectance", request.panels, "--panels as well"),
        ("top_of_atmosphere", not (request.white or request.panels), "no --white or --panels"),
    )
    for field, met, what in needs:
        if getattr(request, field) and not met:
            raise LeafcubeError(f"With --{field.replace('_', '-')}, give {what}.", field)


def _check_brightness(cube: Cube, pixels: Floats, request: ReflectanceRequest) -> None:
    if (level := brightness(pixels)) > 2 * BRIGHTEST:
        raise LeafcubeError(
            f"{request.cube} would have a reflectance of {level:,.1f}. Check that the references "
            "or panels are the right ones, and had the scene's light and exposure."
        )
    if request.white and not (request.white_reflectance or request.panels):
        infrared = find_plants(cube.bands.take(cube.usable), pixels).infrared
        if infrared > USUAL_INFRARED[1]:
            raise LeafcubeError(
                f"The plants in {request.cube} would reflect {infrared:.0%} of the near infrared, "
                "so the white may be a grey panel. Give --white-reflectance, as 0.5, or as 1 if it "
                "is white and had the scene's light and exposure.",
                "white_reflectance",
            )


def _check_outputs(request: ReflectanceRequest, inputs: tuple[Path, ...]) -> None:
    for file in files_of(request.output):
        check_output(file, inputs, request.overwrite)
