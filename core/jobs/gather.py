"""Samples for a job: from files of spectra or from cubes, joined to a lab sheet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import LeafcubeError, blame
from ..progress import SILENT, Progress
from ..spectra.reading import is_spectra_file, read_spectra
from ..spectra.samples import Samples
from ..spectra.sheets import join_sheet
from .requests.inputs import GathersSamples


def gather_samples(
    paths: Sequence[Path], request: GathersSamples, progress: Progress = SILENT
) -> Samples:
    """The spectra in `paths`: files and folders, or cubes where there are plots or a reference."""
    if request.at and request.reference:
        raise LeafcubeError("Give plots (--at) or a reference raster, not both.", "reference")
    if request.buffer and not request.at:
        raise LeafcubeError("A buffer goes around plots. Give them with --at.", "buffer")
    with blame("spectra"):
        if request.at or request.reference:
            samples = _from_cubes(paths, request, progress)
        else:
            progress("Reading spectra", 0)
            _refuse_cubes(paths)
            samples = read_spectra(paths)
    with blame("traits"):
        return join_sheet(samples, request.traits) if request.traits else samples


def _refuse_cubes(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.is_file() and not is_spectra_file(path):
            from ..cubes.opening import is_cube_file

            if is_cube_file(path):
                raise LeafcubeError(
                    f"{path} is a cube. Say where to take its spectra: at points or polygons with "
                    "--at, or against a raster with --reference.",
                    "at",
                )


def _from_cubes(paths: Sequence[Path], request: GathersSamples, progress: Progress) -> Samples:
    from ..fields.pixels import pixel_samples
    from ..fields.plots import plot_spectra
    from .dates import check_plot_dates
    from .scenes import reflectance_cubes

    cubes = reflectance_cubes(paths, request, "spectra")
    if request.reference:
        with blame("reference"):
            samples = pixel_samples(cubes, request.reference, progress)
    elif request.at:
        with blame("at"):
            samples = plot_spectra(cubes, request.at, request.buffer, request.min_ndvi, progress)
        check_plot_dates(cubes, request, samples.ids)
    assumed = dict.fromkeys(note for cube in cubes for note in cube.notes)
    return replace(samples, notes=(*assumed, *samples.notes))
