"""A request's fields as Processing parameters, and their values back again."""

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
    QgsProcessingUtils,
    QgsProperty,
)

from ...core.errors import LeafcubeError
from ...core.jobs.requests.inputs import Input
from ..qt import tr
from .layers import input_of


def _is_on_disk(value: Any) -> bool:
    """Whether `value` is the name of a file, or of a folder such as a Hyperion scene's."""
    return isinstance(value, str) and bool(value) and Path(value).exists()


class CubeParameter(QgsProcessingParameterRasterLayer):
    """A raster layer, or any file: the engine reads cubes and headers that GDAL does not."""

    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        return _is_on_disk(value) or super().checkValueIsAcceptable(value, context)


class CubesParameter(QgsProcessingParameterMultipleLayers):
    """Several of `CubeParameter`."""

    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        entries = value if isinstance(value, list) else [value]
        others = [entry for entry in entries if not _is_on_disk(entry)]
        if len(others) == len(entries):
            return super().checkValueIsAcceptable(value, context)
        return not others or super().checkValueIsAcceptable(others, context)


def parameter_for(field: Input) -> QgsProcessingParameterDefinition:
    """The parameter has the field's name in capitals."""
    parameter = _plain_parameter(field, field.name.upper(), tr(field.label))
    parameter.setHelp(tr(field.help))
    flags, kinds = parameter.flags(), QgsProcessingParameterDefinition.Flag
    if not field.required and field.default in (None, (), ""):
        flags |= kinds.FlagOptional
    if field.advanced:
        flags |= kinds.FlagAdvanced
    parameter.setFlags(flags)
    return parameter


def _plain_parameter(field: Input, name: str, label: str) -> QgsProcessingParameterDefinition:
    sources = QgsProcessing.SourceType
    if field.role == "output":
        return _destination(field, name, label)
    if field.role in ("cube", "raster"):
        many = CubesParameter(name, label, sources.TypeRaster)
        return many if field.many else CubeParameter(name, label)
    if field.role == "vector":
        return QgsProcessingParameterFeatureSource(name, label, [sources.TypeVector])
    if field.role and field.many:
        return QgsProcessingParameterMultipleLayers(name, label, sources.TypeFile)
    if field.role:
        # The default filter, *.*, refuses a starter's name and an ENVI file with no suffix.
        return QgsProcessingParameterFile(name, label, fileFilter=tr("All files") + " (*)")
    if field.kind is bool:
        return QgsProcessingParameterBoolean(name, label, field.default)
    if field.choices:
        return QgsProcessingParameterEnum(
            name, label, list(field.choices), defaultValue=field.default, usesStaticStrings=True
        )
    if field.pair:
        return QgsProcessingParameterString(name, label + " " + tr("(lowest, highest)"))
    if field.many:
        return QgsProcessingParameterString(name, label + " " + tr("(one a line)"), multiLine=True)
    if field.kind in (int, float):
        numbers = QgsProcessingParameterNumber.Type
        kind = numbers.Integer if field.kind is int else numbers.Double
        return QgsProcessingParameterNumber(name, label, kind, field.default)
    return QgsProcessingParameterString(name, label, field.default or None)


def _destination(field: Input, name: str, label: str) -> QgsProcessingParameterDefinition:
    if not field.suffixes:
        return QgsProcessingParameterFolderDestination(name, label)
    wanted = {"createByDefault": field.required or field.name == "output"}
    if field.suffixes[0] == ".tif":
        return QgsProcessingParameterRasterDestination(name, label, **wanted)
    if field.suffixes[0] == ".gpkg":
        return QgsProcessingParameterVectorDestination(name, label, **wanted)
    kinds = ";;".join(f"{suffix[1:].upper()} files (*{suffix})" for suffix in field.suffixes)
    return QgsProcessingParameterFileDestination(name, label, kinds, **wanted)


def value_of(
    field: Input,
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
) -> Any:
    """The field's value for the request, or None where it was left empty."""
    name = field.name.upper()
    asked, given = (parameters, name, context), parameters.get(name)
    if isinstance(given, QgsProperty) and field.role != "output":
        given = given.value(context.expressionContext())[0]
    if not given and given not in (0, False):
        return None
    if field.role == "output":
        is_layer = field.suffixes[:1] in ((".tif",), (".gpkg",))
        read = algorithm.parameterAsOutputLayer if is_layer else algorithm.parameterAsFileOutput
        return Path(read(*asked)).absolute()
    if field.role == "vector":
        if _is_on_disk(given):
            return Path(given).absolute()
        return Path(
            algorithm.parameterAsCompatibleSourceLayerPath(*asked, ["shp"], "gpkg", feedback)
        )
    if field.role:
        entries = given if isinstance(given, list) else [given]
        paths = tuple(field.kind(_path_of(each, field, context)) for each in entries)
        return paths if field.many else paths[0]
    if field.kind is bool:
        return algorithm.parameterAsBoolean(*asked)
    if field.pair or field.many:
        return _several(field, given)
    readers = {int: algorithm.parameterAsInt, float: algorithm.parameterAsDouble}
    return readers.get(field.kind, algorithm.parameterAsString)(*asked)


def _path_of(entry: Any, field: Input, context: QgsProcessingContext) -> Path:
    """The file of a layer, or of a layer's id or name; anything else is a path as it stands."""
    if isinstance(entry, str) and field.role != "model" and not Path(entry).exists():
        entry = QgsProcessingUtils.mapLayerFromString(entry, context, True) or entry
    if not isinstance(entry, QgsMapLayer):
        return Path(entry)
    if path := input_of(entry):
        return path
    problem = tr("The layer {name} is not a file on this computer. Save it as one first.")
    raise LeafcubeError(problem.format(name=entry.name()), field.name)


def _several(field: Input, given: Any) -> tuple:
    texts = given if isinstance(given, list) else str(given).split("," if field.pair else "\n")
    try:
        values = tuple(field.kind(text) for each in texts if (text := str(each).strip()))
    except ValueError:
        values = ()
    if field.pair and len(values) != 2:
        raise LeafcubeError(tr("Give two numbers with a comma between them."), field.name)
    return values
