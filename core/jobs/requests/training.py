"""Training a model, trying it on spectra, and calibrating it on plots."""

from dataclasses import dataclass
from pathlib import Path

from ...spectra.samples import Level
from ...training.evidence import Contender, Diagnostics
from .info import ModelInfo
from .inputs import GathersSamples, ReadsPlots, Result, Writes, ask, detail
from .mapping import Adapts


@dataclass(frozen=True, kw_only=True)
class TrainRequest(GathersSamples, Writes):
    spectra: tuple[Path, ...] = ask(
        "Spectra",
        "Tables, spectrometer files or folders; with plots or a reference raster, cubes.",
        role="spectra",
        positional=True,
    )
    target: str = ask("Target", 'A column, or a formula over columns, as "(W2 - W1) / area".')
    output: Path = ask("Model", "The model file to write.", role="output", suffixes=(".leafcube",))
    units: str = ask("Units", "The target's units. Columns headed in others are converted.", "")
    name: str = ask("Name", "What to call the target in legends. By default, as it is written.", "")
    group: str | None = ask(
        "Group", "A column whose equal values stay together in validation, such as a plant.", None
    )
    per: str | None = ask(
        "One model per", "A column, such as a species, with one model for each value.", None
    )
    level: Level | None = ask(
        "Level", "What the spectra are. Leaf, unless the table records otherwise.", None
    )
    for_cube: Path | None = ask(
        "For cube", "Adapt the model to this cube's bands now.", None, role="cube"
    )
    recipe: str = ask("Recipe", "A recipe's name, or a recipe file.", "auto")
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )
    learner: str | None = ask("Learner", "Use this learner alone.", None, advanced=True)
    features: str | None = ask("Features", "Use these features alone.", None, advanced=True)
    set: tuple[str, ...] = ask(
        "Fixed parameters",
        "NAME=VALUE fixes a learner's parameter, under its scikit-learn name.",
        (),
        advanced=True,
    )
    leave_out: tuple[str, ...] = ask("Leave out", "The id of a bad sample.", (), advanced=True)
    seed: int = ask("Seed", "The same seed gives the same model.", 0, advanced=True)
    figures: bool = ask(
        "Figures", "Work out the report's figures even without a report.", False, advanced=True
    )
    strip: bool = ask(
        "Leave the spectra out",
        "Save no training spectra, for sharing. The model can then not be refitted for a cube.",
        False,
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainResult(ModelInfo):
    output: Path
    report: Path | None
    leaderboard: tuple[Contender, ...]
    diagnostics: Diagnostics | None = detail()


@dataclass(frozen=True, kw_only=True)
class PredictRequest(Writes):
    model: str = ask(
        "Model", "A model file, or a starter model's name.", role="model", positional=True
    )
    spectra: tuple[Path, ...] = ask(
        "Spectra", "Tables, spectrometer files or folders.", role="spectra", positional=True
    )
    output: Path = ask("Table", "The table to write.", role="output", suffixes=(".csv",))
    level: Level | None = ask(
        "Level", "What the spectra are. By default, what the model was trained on.", None
    )


@dataclass(frozen=True, kw_only=True)
class PredictResult(Result):
    output: Path
    samples: int
    shares: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class CalibrateRequest(Adapts, ReadsPlots, Writes):
    cubes: tuple[Path, ...] = ask(
        "Cubes", "The cubes that hold the plots.", role="cube", positional=True
    )
    at: Path = ask("Plots", "Points or polygons with readings.", role="vector")
    target: str = ask("Target", "The column of readings, or a formula over columns.")
    units: str = ask("Units", "The readings' units. Others in a heading are converted.", "")
    output: Path = ask(
        "Calibrated model", "The model file to write.", role="output", suffixes=(".leafcube",)
    )


@dataclass(frozen=True, kw_only=True)
class CalibrateResult(Result):
    """Reading = offset + slope × the model's value. `rmse_after` is leave-one-out."""

    output: Path
    plots: int
    offset: float
    slope: float
    rmse_before: float
    rmse_after: float
    r2: float
