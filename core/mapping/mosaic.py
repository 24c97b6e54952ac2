"""A VRT that shows many maps as one."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..cubes.readers.geotiff import open_raster
from ..outputs import whole_file
from .status import BAND_NAMES, Status


@dataclass(frozen=True)
class _Piece:
    """A north-up raster: its size, and its (left, bottom, right, top)."""

    path: Path
    width: int
    height: int
    bounds: tuple[float, float, float, float]


def write_mosaic(path: Path, maps: Sequence[Path], masked: bool) -> None:
    """Mosaic georeferenced maps in the first one's CRS, at the finest of their pixel sizes.

    Where maps overlap, the last one with a value gives all three bands. `masked` says that only
    pixels of status 0 have values.
    """
    with open_raster(maps[0]) as first:
        crs, count, tags = first.crs, first.count, first.tags()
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
    kept = {key: value for key, value in tags.items() if key not in ("cube", "job")}
    lines = [
        f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}">',
        f"<SRS>{escape(crs.to_wkt() if crs else '')}</SRS>",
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


def _north_up(path: Path, crs: Any) -> _Piece:
    """The map or, if it is rotated or in another CRS, a warped view in the folder north-up."""
    import rasterio.shutil
    from rasterio.vrt import WarpedVRT

    with open_raster(path.absolute()) as raster:
        a, b, _, d, e, _ = raster.transform[:6]
        if raster.crs == crs and b == d == 0 and a > 0 > e:
            return _Piece(path, raster.width, raster.height, tuple(raster.bounds))
        with WarpedVRT(raster, crs=crs) as warped, rasterio.MemoryFile(ext=".vrt") as copy:
            rasterio.shutil.copy(warped, copy.name, driver="VRT")
            view = path.parent / "north-up" / f"{path.stem}.vrt"
            piece, text = (
                _Piece(view, warped.width, warped.height, tuple(warped.bounds)),
                copy.read().decode(),
            )
    # A relative path lets users move the folder.
    source = f'<SourceDataset relativeToVRT="1">../{escape(path.name)}</SourceDataset>'
    with whole_file(view) as draft:
        draft.write_text(
            re.sub("<SourceDataset.*</SourceDataset>", lambda _: source, text), "utf-8"
        )
    return piece
