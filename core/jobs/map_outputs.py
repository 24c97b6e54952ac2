"""What a map job's files are called, and which of them it may replace."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..cubes.cube import Cube
from ..errors import LeafcubeError
from ..mapping.saved import SavedMap, maps_like, read_saved
from ..mapping.summary import MapSummary
from ..outputs import check_output
from .dates import revisit_among
from .requests.mapping import MapRequest

_GEOTIFF = (".tif", ".tiff")


def map_paths(
    request: MapRequest, cubes: Sequence[Cube], traits: Sequence[str]
) -> dict[Path, tuple[Path, ...]]:
    """Where each cube's map of each trait goes."""
    output = request.output
    is_file = output.suffix.lower() in _GEOTIFF and not output.is_dir()
    if is_file and len(cubes) <= 1 == len(traits):
        return {cube.path: (output,) for cube in cubes}
    if is_file or output.is_file() or (output.suffix[1:].isalpha() and not output.is_dir()):
        need = "a folder, for its several maps" if is_file else "a .tif file or a folder"
        raise LeafcubeError(f"The output must be {need}, and {output} is not.", "output")
    # Cubes that did not open count too, so that no name changes when one of them is mended.
    opened = {file for cube in cubes for file in (cube.path, *cube.files)}
    paths = [
        *(cube.path for cube in cubes),
        *(each for each in request.cubes if each not in opened),
    ]
    folded = [path.stem.casefold() for path in paths]
    stems = _distinct(
        [
            f"{path.absolute().parent.name}_{path.stem}" if folded.count(key) > 1 else path.stem
            for path, key in zip(paths, folded, strict=True)
        ]
    )
    return {
        cube.path: tuple(output / f"{stem}_{trait}.tif" for trait in _file_names(traits))
        for cube, stem in zip(cubes, stems, strict=False)
    }


def check_report(request: MapRequest, inputs: Sequence[Path]) -> None:
    """Refuse a report that may not be written. A resumed campaign renews its own."""
    path = request.report
    if path is None:
        return
    if path.suffix.lower() not in (".html", ".htm"):
        raise LeafcubeError(f"{path} must end in .html.", "report")
    renewed = (
        len(request.cubes) > 1 and path.is_file() and b"Made with Leafcube" in path.read_bytes()
    )
    check_output(path, inputs, request.overwrite or renewed, "report")


def write_mosaics(
    request: MapRequest, placed: Sequence[tuple[MapSummary, ...]], kept: Mapping[Path, SavedMap]
) -> tuple[tuple[Path, ...], list[str]]:
    """A mosaic for each model, of these maps and those that it made in the folder before.

    There is a note in its place over a revisit, where the earlier date would show through the
    later one's mask. `kept` are the maps that have been read already.
    """
    if not placed or not request.output.is_dir():
        return (), []
    from ..mapping.mosaic import shown_in, write_mosaic

    written, notes = [], []
    for number, name in enumerate(_file_names([summary.trait for summary in placed[0]])):
        paths = [maps[number].path for maps in placed]
        new = [kept.get(path) or read_saved(path) for path in paths]
        others = sorted(set(request.output.glob(f"*_{name}.tif")) - set(paths))
        maps, mosaic = [*maps_like(new[0], others), *new], request.output / f"mosaic_{name}.vrt"
        if named := revisit_among(maps):
            notes.append(
                f"No mosaic was made, since {named} show the same ground. For one of each date, "
                "map each date's cubes into a folder of their own."
            )
            # A mosaic only points at its maps, and this run may have replaced some of them.
            if revisit_among(shown_in(mosaic, maps)):
                mosaic.unlink()
                notes.append(f"{mosaic} was removed, since it would now show both dates.")
        elif len(maps) > 1:
            write_mosaic(mosaic, maps, masked=not request.no_mask)
            written.append(mosaic)
    return tuple(written), notes


def _file_names(traits: Sequence[str]) -> list[str]:
    return _distinct([re.sub(r"\W+", "_", trait).strip("_")[:40] or "map" for trait in traits])


def _distinct(names: list[str]) -> list[str]:
    """The names, with a number on each that repeats an earlier one."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.casefold() in taken:
            number += 1
            free = f"{name}_{number}"
        taken[free.casefold()] = free
    return list(taken.values())
