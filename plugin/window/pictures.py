"""GeoTIFFs as images for the map view. This reads them with rasterio, so QGIS must not."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.cubes.grid import UNPLACED
from ..qt import QtCore, QtGui
from ..styles import Style

_LONGEST_SIDE = 4096


@dataclass(eq=False)
class Layer:
    """An image, and the transform from its pixels to the coordinates of `crs` (WKT, or "").

    A new layer replaces those that have its `key`.
    """

    name: str
    key: object
    image: QtGui.QImage
    placement: QtGui.QTransform
    crs: str
    style: Style | None
    visible: bool = True

    @property
    def extent(self) -> QtCore.QRectF:
        return self.placement.mapRect(QtCore.QRectF(self.image.rect()))


def same_crs(one: str | None, other: str | None) -> bool:
    if one == other or not (one and other):
        return (one or "") == (other or "")
    from rasterio.crs import CRS

    return CRS.from_user_input(one) == CRS.from_user_input(other)


def read_layer(path: Path, name: str, key: object, style: Style | None = None) -> Layer:
    """One band of a map in its style, or with no style an RGBA picture."""
    import rasterio

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        raster = rasterio.open(path)
    with raster:
        step = -(-max(raster.shape) // _LONGEST_SIDE)
        height, width = (-(-side // step) for side in raster.shape)
        if style is None:
            pixels = np.moveaxis(raster.read(out_shape=(4, height, width)), 0, -1)
        else:
            pixels = coloured(raster.read(style.band, out_shape=(height, width)), style)
        a, b, c, d, e, f = UNPLACED if raster.transform.is_identity else raster.transform[:6]
        placement = QtGui.QTransform(a, d, b, e, c, f)
        placement.scale(raster.width / width, raster.height / height)
        crs = raster.crs.to_wkt() if raster.crs else ""
    image = QtGui.QImage(pixels.tobytes(), width, height, QtGui.QImage.Format.Format_RGBA8888)
    image = image.convertToFormat(QtGui.QImage.Format.Format_ARGB32_Premultiplied)
    return Layer(name, key, image, placement, crs, style)


def coloured(values: Any, style: Style) -> np.ndarray:
    """(rows, columns, 4) bytes of red, green, blue and opacity. NaN is transparent."""
    at = [stop.value for stop in style.stops]
    colours = np.array([QtGui.QColor(stop.colour).getRgb() for stop in style.stops])
    # 253 steps fall exactly on four classes and on five stops.
    levels = np.linspace(at[0], at[-1], 253)
    table = np.zeros((254, 4), np.uint8)
    table[:253] = np.column_stack([np.interp(levels, at, channel) for channel in colours.T]).round()
    places = np.clip((values - at[0]) * (252 / (at[-1] - at[0])), 0, 252).round()
    return table[np.nan_to_num(places, nan=253).astype(np.uint8)]
