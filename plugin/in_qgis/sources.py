"""The project's layers, as files that the engine can read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProject, QgsVectorFileWriter, QgsVectorLayer

from ...core.errors import LeafcubeError
from ..host import Source
from ..qt import tr
from .layers import PART, file_of, input_of

_FEWEST_CUBE_BANDS = 5
_READ_AS_THEY_ARE = (".gpkg", ".shp", ".geojson")


def sources_for(role: str, scratch: Callable[[str], Path]) -> list[Source]:
    """The layers that could fill a field of `role`, in the order of the layer panel."""
    nodes = QgsProject.instance().layerTreeRoot().findLayers()
    sources = []
    for layer in (node.layer() for node in nodes):
        if layer is None or not layer.isValid() or role not in _roles(layer):
            continue
        if isinstance(layer, QgsVectorLayer):
            sources.append(Source(layer.name(), layer.id(), partial(_vector_file, layer, scratch)))
        elif path := input_of(layer):
            name = path.name if layer.customProperty(PART) == "value" else layer.name()
            sources.append(Source(name, layer.id(), partial(Path, path)))
    return sources


def _roles(layer: QgsMapLayer) -> tuple[str, ...]:
    if isinstance(layer, QgsVectorLayer):
        return ("vector", "file") if layer.isSpatial() else ("table",)
    if layer.providerType() != "gdal" or layer.customProperty(PART) in ("companion", "preview"):
        return ()
    if layer.customProperty(PART) == "picture" or layer.bandCount() >= _FEWEST_CUBE_BANDS:
        return ("cube", "spectra", "file")
    return ("raster", "file")


def _vector_file(layer: QgsVectorLayer, scratch: Callable[[str], Path]) -> Path:
    """The layer's own file, unless QGIS shows something else: edits, a filter, a join, a CRS."""
    path, provider = file_of(layer), layer.dataProvider()
    as_stored = (
        layer.providerType() == "ogr"
        and not (layer.isModified() or layer.subsetString() or "layerid=" in layer.source())
        and layer.fields().count() == provider.fields().count()
        and layer.crs() == provider.crs()
    )
    if path and as_stored and path.suffix.lower() in _READ_AS_THEY_ARE:
        return Path(layer.source())
    copy = scratch(".gpkg" if layer.isSpatial() else ".csv")
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.fileEncoding = copy.suffix[1:].upper(), "UTF-8"
    context = QgsProject.instance().transformContext()
    failure, reason, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(copy), context, options
    )
    if failure != QgsVectorFileWriter.WriterError.NoError:
        problem = tr("The layer {name} could not be copied ({reason}). Save it as a GeoPackage.")
        raise LeafcubeError(problem.format(name=layer.name(), reason=reason))
    return copy
