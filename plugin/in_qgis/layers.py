"""QGIS layers for cubes and maps. Opening one reads pixels, so do that off the GUI thread."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from qgis.core import (
    QgsApplication,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsContrastEnhancement,
    QgsDataProvider,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsMapLayer,
    QgsMultiBandColorRenderer,
    QgsPalettedRasterRenderer,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRasterShader,
    QgsSingleBandGrayRenderer,
    QgsSingleBandPseudoColorRenderer,
)

from ...core.jobs.requests.info import CubeInfo
from ..qt import QtGui
from ..styles import Style

# A layer's property: which of our layers it is.
PART = "leafcube/part"
# The cube that a layer stands for, and the name of the file that the layer had then.
_CUBE, _DRAWN_FROM = "leafcube/cube", "leafcube/drawn_from"

# Vegetation is dark in visible light. The engine's pictures are brightened as much.
_CUBE_GAMMA = 1.4
_SAMPLED_SIDE = 100


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "leafcube"


def file_of(layer: QgsMapLayer) -> Path | None:
    """The local file behind a layer."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts["path"]) if parts.get("path") and not parts.get("vsiPrefix") else None


def stand_for(layer: QgsMapLayer, cube: Path) -> None:
    """Note that a layer shows `cube`, which may be a header or an archive that QGIS cannot open."""
    layer.setCustomProperty(_CUBE, str(cube))
    layer.setCustomProperty(_DRAWN_FROM, Path(layer.source()).name)


def input_of(layer: QgsMapLayer) -> Path | None:
    """The cube that a layer stands for, or else its own file.

    The cube no longer counts once the layer has been pointed elsewhere, or has moved.
    """
    own, cube = file_of(layer), Path(layer.customProperty(_CUBE) or "")
    if own is None or own.name != layer.customProperty(_DRAWN_FROM):
        return own
    is_picture = layer.customProperty(PART) == "picture"
    return cube if is_picture or own.is_relative_to(cube.parent) else own


def open_raster(path: Path | str, name: str, default_style: bool = False) -> QgsRasterLayer:
    """A layer that belongs to the GUI thread, whichever thread opens it.

    For its default style QGIS computes statistics, which takes time and leaves an .aux.xml file
    beside the raster. A layer that has a renderer before it has a file skips that.
    """
    options = QgsRasterLayer.LayerOptions(False)
    options.skipCrsValidation = True
    layer = QgsRasterLayer(str(path) if default_style else "", name, "gdal", options)
    _keep_python_out_of_its_locks(layer)
    if not default_style:
        layer.setRenderer(QgsSingleBandGrayRenderer(None, 1))
        layer.setDataSource(str(path), name, "gdal", QgsDataProvider.ProviderOptions())
    layer.moveToThread(QgsApplication.instance().thread())
    return layer


def _keep_python_out_of_its_locks(layer: QgsMapLayer) -> None:
    """At a layer's first disconnection, sip takes the GIL to look for a `disconnectNotify`.

    Deleting its legend, as `setDataSource` does, disconnects under a lock that all of Qt shares,
    which another thread may be waiting for with the GIL held. This one holds no lock.
    """
    layer.objectNameChanged.connect(layer.nameChanged)
    layer.objectNameChanged.disconnect(layer.nameChanged)


def map_layer(path: Path, style: Style) -> QgsRasterLayer:
    layer = open_raster(path, style.name)
    if layer.isValid():
        apply_style(layer, style)
    return layer


def cube_layer(name: str, cube: CubeInfo, false_colour: bool) -> QgsRasterLayer:
    """The cube from its own file, in colour. The layer is not valid if GDAL cannot read that."""
    layer = open_raster(cube.display_path or "", name)
    if layer.isValid():
        # QGIS sets a rotated cube upright, and fills the corners with 0.
        rotated = cube.transform is not None and cube.transform[1] != 0
        empty = [each for each in (cube.nodata, 0.0 if rotated else None) if each is not None]
        bands = cube.false_colour if false_colour else cube.true_colour
        layer.setRenderer(_colour_renderer(layer, bands, empty))
        layer.brightnessFilter().setGamma(_CUBE_GAMMA)
    return layer


def gradient_of(names: Sequence[str]) -> QgsGradientColorRamp:
    """A ramp through some colours, in even steps."""
    first, *inner, last = map(QtGui.QColor, names)
    stops = [QgsGradientStop(place / (len(names) - 1), each) for place, each in enumerate(inner, 1)]
    return QgsGradientColorRamp(first, last, False, stops)


def apply_style(layer: QgsRasterLayer, style: Style) -> None:
    entry = QgsPalettedRasterRenderer.Class if style.classes else QgsColorRampShader.ColorRampItem
    entries = [entry(stop.value, QtGui.QColor(stop.colour), stop.label) for stop in style.stops]
    layer.setName(style.name)
    layer.setCustomProperty(PART, "value" if style.band == 1 else "companion")
    if style.classes:
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), style.band, entries))
        return
    low, high = style.stops[0], style.stops[-1]
    gradient = gradient_of([stop.colour for stop in style.stops])
    ramp = QgsColorRampShader(low.value, high.value, gradient)
    ramp.setColorRampItemList(entries)
    legend = QgsColorRampLegendNodeSettings()
    legend.setMinimumLabel(low.label)
    legend.setMaximumLabel(high.label)
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader(low.value, high.value)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), style.band, shader)
    renderer.setClassificationMin(low.value)
    renderer.setClassificationMax(high.value)
    layer.setRenderer(renderer)


def _colour_renderer(
    layer: QgsRasterLayer, bands: Sequence[int], empty: Sequence[float]
) -> QgsMultiBandColorRenderer:
    """Three bands as red, green and blue, each stretched from its 2nd to its 98th percentile."""
    provider = layer.dataProvider()
    renderer = QgsMultiBandColorRenderer(provider, *bands)
    setters = (
        renderer.setRedContrastEnhancement,
        renderer.setGreenContrastEnhancement,
        renderer.setBlueContrastEnhancement,
    )
    for band, set_stretch in zip(bands, setters, strict=True):
        if not provider.sourceHasNoDataValue(band):
            provider.setUserNoDataValue(band, [QgsRasterRange(each, each) for each in empty])
        # QGIS's own percentiles rest on the statistics in the file, which are often wrong.
        sample = provider.block(band, layer.extent(), _SAMPLED_SIDE, _SAMPLED_SIDE)
        values = [
            sample.value(each) for each in range(_SAMPLED_SIDE**2) if not sample.isNoData(each)
        ]
        low, high = np.percentile(values or [0, 1], (2, 98)).tolist()
        stretch = QgsContrastEnhancement(provider.dataType(band))
        stretch.setContrastEnhancementAlgorithm(
            QgsContrastEnhancement.ContrastEnhancementAlgorithm.StretchToMinimumMaximum
        )
        stretch.setMinimumValue(low)
        stretch.setMaximumValue(high)
        set_stretch(stretch)
    return renderer
