"""A job as a Processing algorithm."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
)

from ...core.errors import LeafcubeError
from ...core.jobs.catalogue import Job
from ...core.jobs.requests.fields import FieldsResult
from ...core.jobs.requests.inputs import Input, inputs_of
from ...core.progress import Step
from ..qt import QtGui, icon, tr
from ..wording import help_page, in_words, left_undone, with_labels
from .parameters import parameter_for, value_of

SUMMARY = "SUMMARY"


class JobAlgorithm(QgsProcessingAlgorithm):
    """Its outputs are the files that it writes, the result's numbers, and the result in words."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def createInstance(self) -> "JobAlgorithm":
        return JobAlgorithm(self._job)

    def name(self) -> str:
        return self._job.name.replace("-", "")

    def displayName(self) -> str:
        return tr(self._job.title)

    def icon(self) -> QtGui.QIcon:
        return icon()

    def tags(self) -> list[str]:
        return ["hyperspectral", "spectra", "chlorophyll", "vegetation", "leaf"]

    def shortDescription(self) -> str:
        return tr(self._job.help)

    def shortHelpString(self) -> str:
        return help_page(self._job.help, self._inputs())

    def initAlgorithm(self, configuration: Any = None) -> None:
        for field in self._inputs():
            self.addParameter(parameter_for(field))
        self.addOutput(QgsProcessingOutputString(SUMMARY, tr("Summary")))
        for name in self._numbers():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), name.replace("_", " ")))

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> bool:
        from .open_layers import OpenLayers

        self._open_layers = OpenLayers()
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        from ..engine.waiting import run_and_wait
        from .layers import profile_folder

        stage, inputs = "", self._inputs()

        def report(step: Step) -> None:
            nonlocal stage
            feedback.setProgress(100 * step.fraction)
            if step.stage != stage:
                feedback.setProgressText(stage := step.stage)

        try:
            values = {
                field.name: value
                for field in inputs
                if (value := value_of(field, self, parameters, context, feedback)) is not None
            }
            for field in inputs:
                if field.required and field.name not in values:
                    raise LeafcubeError(tr("This is needed."), field.name)
            destination = str(values.get("output"))
            if self._job.name == "map" and len(values["cubes"] + values.get("also", ())) > 1:
                # Processing asks for a raster, but several maps need a folder: it takes that name.
                values["output"] = Path(destination.removesuffix(".tif"))
            request = self._job.request(**values)
            result = run_and_wait(
                profile_folder(), request, self._open_layers, report, feedback.isCanceled
            )
        except LeafcubeError as error:
            place = "".join(f"{tr(each.label)}: " for each in inputs if each.name == error.field)
            raise QgsProcessingException(place + with_labels(str(error), inputs)) from None
        if result is None:
            raise QgsProcessingException(tr("Cancelled."))

        summary = with_labels(in_words(result), inputs)
        feedback.pushInfo(summary)
        if shortfall := left_undone(result):
            feedback.pushWarning(shortfall)
        written = [each.name for each in inputs if each.role == "output" and each.name in values]
        outputs: dict[str, Any] = {name.upper(): str(values[name]) for name in written}
        outputs |= {name.upper(): getattr(result, name, None) for name in self._numbers()}
        if mosaics := getattr(result, "mosaics", ()):
            outputs["OUTPUT"] = str(mosaics[0])
        _load_styled(result, destination, context)
        return outputs | {SUMMARY: summary}

    def _inputs(self) -> list[Input]:
        inputs = inputs_of(self._job.request)
        return sorted(
            inputs, key=lambda each: (each.advanced, each.name == "overwrite", not each.required)
        )

    def _numbers(self) -> list[str]:
        taken = {field.name for field in self._inputs()}
        names = (
            field.name
            for kind in self._job.results
            for field in fields(kind)
            if field.type in (int, float) and field.name not in taken
        )
        return list(dict.fromkeys(names))


class _Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS does not keep the Python object alive, so each waits here until it has been used.
    waiting: "set[_Styler]" = set()  # noqa: RUF012

    def __init__(self, style: Callable[[Any], None]) -> None:
        super().__init__()
        self._style = style
        self.waiting.add(self)

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        self._style(layer)
        self.waiting.discard(self)


def _load_styled(result: Any, output: str, context: QgsProcessingContext) -> None:
    """Where Processing is to open a job's output, have it open the job's layers, styled."""
    from ..styles import shown_maps, styles_of
    from .layers import apply_style
    from .shapes import style_fields, style_zones

    styles: dict[Path, Callable[[Any], None]] = {
        each.path: partial(apply_style, style=styles_of(each)[0]) for each in shown_maps(result)
    }
    if isinstance(result, FieldsResult):
        styles = {result.zones: style_zones} if result.zones else {}
        styles[result.output] = partial(style_fields, result=result)
    layers = context.layersToLoadOnCompletion()
    if keys := [key for key in layers if styles and Path(key).absolute() == Path(output)]:
        details = layers[keys[0]]
        others = {key: layers[key] for key in layers if Path(key).absolute() not in styles}
        others.pop(keys[0], None)
        context.setLayersToLoadOnCompletion(others)
        for path, style in styles.items():
            context.addLayerToLoadOnCompletion(str(path), details)
            context.layerToLoadOnCompletionDetails(str(path)).setPostProcessor(_Styler(style))
