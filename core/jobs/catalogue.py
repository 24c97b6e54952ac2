"""The list of jobs. A job is its request, its result, and `run` in the module of its name."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..errors import LeafcubeError
from ..progress import SILENT, Progress
from .requests.demo import DemoRequest, DemoResult
from .requests.fields import FieldsRequest, FieldsResult, WaterDemandRequest
from .requests.info import CubeInfo, InfoRequest, MapInfo, ModelInfo, SpectraInfo
from .requests.inputs import Result
from .requests.mapping import (
    MapRequest,
    MapResult,
    MatchRequest,
    MatchResult,
    PreviewRequest,
    ProbeRequest,
    ProbeResult,
    ViewRequest,
    ViewResult,
)
from .requests.reflectance import ReflectanceRequest, ReflectanceResult
from .requests.spectra import SpectraRequest
from .requests.training import (
    CalibrateRequest,
    CalibrateResult,
    PredictRequest,
    PredictResult,
    TrainRequest,
    TrainResult,
)


@dataclass(frozen=True)
class Job:
    """A job without `help` serves the dialogs alone: it has no command and no algorithm."""

    name: str
    title: str
    request: type
    results: tuple[type[Result], ...]
    help: str = ""


JOBS = (
    Job(
        "demo",
        "Try with sample data",
        DemoRequest,
        (DemoResult,),
        "Simulate leaves and a field, then map chlorophyll, water demand and dust.",
    ),
    Job(
        "info",
        "Check a file",
        InfoRequest,
        (CubeInfo, SpectraInfo, ModelInfo, MapInfo),
        "Say what a cube, a file of spectra, a model or a map is, and what is doubtful about it.",
    ),
    Job(
        "spectra",
        "Gather spectra",
        SpectraRequest,
        (SpectraInfo,),
        "Gather spectrometer files, or a cube's spectra at plots, into one table.",
    ),
    Job(
        "train",
        "Train a model",
        TrainRequest,
        (TrainResult,),
        "Find the best model of a trait from spectra, and measure its error on held-out samples.",
    ),
    Job(
        "predict",
        "Predict from spectra",
        PredictRequest,
        (PredictResult,),
        "Apply a model to spectra, giving each a value and a 90% interval.",
    ),
    Job(
        "map",
        "Map a trait",
        MapRequest,
        (MapResult,),
        "Adapt a model to a cube's bands, and map its value, uncertainty and status.",
    ),
    Job(
        "calibrate",
        "Calibrate on plots",
        CalibrateRequest,
        (CalibrateResult,),
        "Correct a model's offset, slope and units from a few plots with readings.",
    ),
    Job(
        "reflectance",
        "Convert to reflectance",
        ReflectanceRequest,
        (ReflectanceResult,),
        "Convert a Hyperion scene, or a camera's radiance or counts, to reflectance.",
    ),
    Job(
        "water-demand",
        "Map water demand",
        WaterDemandRequest,
        (MapResult,),
        "Map the crop's water requirement from NDVI and reference evapotranspiration.",
    ),
    Job(
        "fields",
        "Summarise by field",
        FieldsRequest,
        (FieldsResult,),
        "Give a map's statistics for each polygon, and divide fields into management zones.",
    ),
    Job("match", "Match bands", MatchRequest, (MatchResult,)),
    Job("probe", "Probe a pixel", ProbeRequest, (ProbeResult,)),
    Job("view", "Draw a cube", ViewRequest, (ViewResult,)),
    Job("preview", "Preview a map", PreviewRequest, (ViewResult,)),
)


def job_of(request: object) -> Job:
    """The job that takes `request`."""
    return next(job for job in JOBS if job.request is type(request))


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
