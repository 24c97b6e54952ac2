"""A VRT that shows many maps as one."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from ..cubes.readers.geotiff import open_raster
from ..errors import LeafcubeError
from ..outputs import whole_file
from .saved import DATE_TAG, JOB_TAG, SavedMap
from .status import BAND_NAMES, Status


@dataclass(frozen=True)
class _Piece:
    """A north-up raster: its size, and its (left, bottom, right, top)."""

    path: Path
    width: int
    height: int
    bounds: tuple[float, float, float, float]


def write_mosaic(path: Path, maps: Sequence[SavedMap], masked: bool) -> None:
    """Mosaic georeferenced maps in the first one's CRS, at the finest of their pixel sizes.

    Where maps overlap, the last one with a value gives all three bands. `masked` says that only
    pixels of status 0 have values.
    """
    crs, count, tags = maps[0].grid.crs, maps[0].layers, maps[0].tags
    pieces = [_north_up(each, crs) for each in maps]
    lefts, bottoms, rights, tops = np.array([piece.bounds for piece in pieces]).T
    across = np.min((rights - lefts) / [piece.width for piece in pieces])
    down = np.min((tops - bottoms) / [piece.height for piece in pieces])
    left, top = lefts.min(), tops.max()

    def source(piece: _Piece, band: int, nodata: object, extra: str = "") -> str:
        west, south, east, north = piece.bounds
        place = ((west - left) / across, (top - north) / down)
        size = ((east - west) / across, (north - south) / down)
        x, y, width, height = (round(each, 4) for each in (*place, *size))
        name = escape(Path(os.path.relpath(piece.path, path.parent)).as_posix())
        return (
            f'<ComplexSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
            f"<SourceBand>{band}</SourceBand>"
            f'<SrcRect xOff="0" yOff="0" xSize="{piece.width}" ySize="{piece.height}"/>'
            f'<DstRect xOff="{x}" yOff="{y}" xSize="{width}" ySize="{height}"/>'
            f"{extra}<NODATA>{nodata}</NODATA></ComplexSource>"
        )

    width, height = round((rights.max() - left) / across), round((top - bottoms.min()) / down)
    kept = {key: value for key, value in tags.items() if key not in ("cube", DATE_TAG, JOB_TAG)}
    lines = [
        f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}">',
        f"<SRS>{escape(crs or '')}</SRS>",
        f"<GeoTransform>{left}, {across}, 0, {top}, 0, {-down}</GeoTransform>",
        "<Metadata>",
        *(f'<MDI key="{escape(key)}">{escape(value)}</MDI>' for key, value in kept.items()),
        "</Metadata>",
    ]
    for band, name in enumerate(BAND_NAMES[:count], 1):
        nodata = int(Status.NO_DATA) if name == "status" else "nan"
        lines += [
            f'<VRTRasterBand dataType="Float32" band="{band}"><Description>{name}</Description>',
            f"<NoDataValue>{nodata}</NoDataValue>",
            *(source(piece, band, nodata) for piece in pieces),
        ]
        if name == "status" and masked:
            # A value that shows through a later map's gap must keep its status of 0.
            zero = "<ScaleOffset>0</ScaleOffset><ScaleRatio>0</ScaleRatio>"
            lines += [source(piece, 1, "nan", zero) for piece in pieces]
        lines.append("</VRTRasterBand>")
    with whole_file(path) as draft:
        draft.write_text("\n".join([*lines, "</VRTDataset>\n"]), encoding="utf-8")


def shown_in(mosaic: Path, maps: Sequence[SavedMap]) -> list[SavedMap]:
    """Those of the maps that an existing mosaic shows, directly or through their views."""
    with suppress(LeafcubeError), open_raster(mosaic) as raster:
        stems = {Path(file).stem for file in raster.files[1:]}
        return [each for each in maps if each.path.stem in stems]
    return []


def _north_up(saved: SavedMap, crs: str | None) -> _Piece:
    """The map or, if it is rotated or in another CRS, a warped view in the folder north-up."""
    import rasterio.shutil
    from rasterio.crs import CRS
    from rasterio.vrt import WarpedVRT

    path, grid = saved.path, saved.grid
    a, b, left, d, e, top = grid.as_drawn
    if CRS.from_wkt(grid.crs) == CRS.from_wkt(crs) and b == d == 0 and a > 0 > e:
        bounds = (left, top + e * grid.height, left + a * grid.width, top)
        return _Piece(path, grid.width, grid.height, bounds)
    view = path.parent / "north-up" / f"{path.stem}.vrt"
    with (
        open_raster(path.absolute()) as raster,
        WarpedVRT(raster, crs=crs) as warped,
        rasterio.MemoryFile(ext=".vrt") as copy,
    ):
        rasterio.shutil.copy(warped, copy.name, driver="VRT")
        piece = _Piece(view, warped.width, warped.height, tuple(warped.bounds))
        text = copy.read().decode()
    # A relative path lets users move the folder.
    source = f'<SourceDataset relativeToVRT="1">../{escape(path.name)}</SourceDataset>'
    with whole_file(view) as draft:
        draft.write_text(
            re.sub("<SourceDataset.*</SourceDataset>", lambda _: source, text), "utf-8"
        )
    return piece
