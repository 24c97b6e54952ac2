"""The list of jobs. A job is its request, its result, and `run` in the module of its name."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, cast

from ..errors import LeafcubeError
from ..progress import SILENT, Progress


@dataclass(frozen=True)
class Job:
    """A job without `help` serves the dialogs alone: it has no command and no algorithm.

    Its types are named within `requests`, and load only when it is used.
    """

    name: str
    title: str
    request_name: str
    result_names: tuple[str, ...]
    help: str = ""

    @property
    def request(self) -> type:
        return _type_named(self.request_name)

    @property
    def results(self) -> tuple[type, ...]:
        return tuple(map(_type_named, self.result_names))


def _type_named(name: str) -> type:
    module, _, kind = name.partition(".")
    return cast(type, getattr(import_module(f".requests.{module}", __package__), kind))


JOBS = (
    Job(
        "demo",
        "Try with sample data",
        "demo.DemoRequest",
        ("demo.DemoResult",),
        "Simulate leaves and a field, then map chlorophyll, water demand and dust.",
    ),
    Job(
        "info",
        "Check a file",
        "info.InfoRequest",
        ("info.CubeInfo", "info.SpectraInfo", "info.ModelInfo", "info.MapInfo"),
        "Say what a cube, a file of spectra, a model or a map is, and what is doubtful about it.",
    ),
    Job(
        "spectra",
        "Gather spectra",
        "spectra.SpectraRequest",
        ("info.SpectraInfo",),
        "Gather spectrometer files, or a cube's spectra at plots, into one table.",
    ),
    Job(
        "train",
        "Train a model",
        "training.TrainRequest",
        ("training.TrainResult",),
        "Find the best model of a trait from spectra, and measure its error on held-out samples.",
    ),
    Job(
        "predict",
        "Predict from spectra",
        "training.PredictRequest",
        ("training.PredictResult",),
        "Apply a model to spectra, giving each a value and a 90% interval.",
    ),
    Job(
        "map",
        "Map a trait",
        "mapping.MapRequest",
        ("mapping.MapResult",),
        "Adapt a model to a cube's bands, and map its value, uncertainty and status.",
    ),
    Job(
        "calibrate",
        "Calibrate on plots",
        "training.CalibrateRequest",
        ("training.CalibrateResult",),
        "Correct a model's offset, slope and units from a few plots with readings.",
    ),
    Job(
        "reflectance",
        "Convert to reflectance",
        "reflectance.ReflectanceRequest",
        ("reflectance.ReflectanceResult",),
        "Convert a Hyperion scene, or a camera's radiance or counts, to reflectance.",
    ),
    Job(
        "water-demand",
        "Map water demand",
        "fields.WaterDemandRequest",
        ("mapping.MapResult",),
        "Map the crop's water requirement from NDVI and reference evapotranspiration.",
    ),
    Job(
        "fields",
        "Summarise by field",
        "fields.FieldsRequest",
        ("fields.FieldsResult",),
        "Give a map's statistics for each polygon, and divide fields into management zones.",
    ),
    Job("match", "Match bands", "mapping.MatchRequest", ("mapping.MatchResult",)),
    Job("probe", "Probe a pixel", "mapping.ProbeRequest", ("mapping.ProbeResult",)),
    Job("view", "Draw a cube", "mapping.ViewRequest", ("mapping.ViewResult",)),
    Job("preview", "Preview a map", "mapping.PreviewRequest", ("mapping.ViewResult",)),
)


def job_named(name: str) -> Job:
    return next(job for job in JOBS if job.name == name)


def job_of(request: object) -> Job:
    """The job that takes `request`."""
    return next(job for job in JOBS if job.request_name.endswith(f".{type(request).__name__}"))


def run(request: object, progress: Progress = SILENT) -> Any:
    """Do a job, and give its result. The job's module, and its libraries, load only now."""
    module = import_module("." + job_of(request).name.replace("-", "_"), __package__)
    try:
        return module.run(request, progress)
    except OSError as error:
        raise LeafcubeError(
            f"Could not use {error.filename or 'a file'}: {error.strerror or error}. "
            "Check that it is there, is whole and can be read."
        ) from error
