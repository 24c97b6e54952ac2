"""A model over a cube: the map, and the quick looks that come before it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...arrays import Flags, Floats
from ...mapping.summary import MapSummary
from ...models.card import ModelCard
from ...spectra.samples import Level
from .inputs import FindsVegetation, Result, Writes, ask, detail


@dataclass(frozen=True, kw_only=True)
class Adapts(FindsVegetation):
    """The fields of every job that adapts a model to a cube."""

    model: str = ask(
        "Model",
        "A model file, a HyTools JSON file, or a starter model: chlorophyll or leaf-water.",
        role="model",
        positional=True,
    )
    scene: Level = ask(
        "Scene", "What the pixels are: a canopy, or single leaves at close range.", "canopy"
    )
    leaf_area: tuple[float, float] | None = ask(
        "Leaf area index", "The lowest and highest leaf area index.", None, advanced=True
    )
    leaf_angle: tuple[float, float] | None = ask(
        "Leaf angle (°)", "The lowest and highest mean leaf angle.", None, advanced=True
    )
    soil: Literal["any", "dark", "bright", "cube"] = ask(
        "Soil", "The soil under the canopy; cube takes it from bare pixels.", "any", advanced=True
    )
    sun_zenith: float | None = ask(
        "Sun zenith (°)",
        "The sun's angle from overhead, if the cube omits it.",
        None,
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class Paints(Adapts):
    """The fields of every job that gives a cube's pixels values."""

    classes: Path | None = ask(
        "Classes",
        "For a model with one fit for each class: a class raster, or polygons.",
        None,
        role="file",
        advanced=True,
    )
    class_field: str | None = ask(
        "Class attribute", "The polygons' attribute that holds the class.", None, advanced=True
    )


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The fields of every job that can map part of a cube."""

    area: Path | None = ask("Area", "Map only inside these polygons.", None, role="vector")
    mask: Path | None = ask(
        "Mask",
        "Leave out these polygons, or the pixels where this raster is not 0.",
        None,
        role="file",
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class MapRequest(Paints, Limits, Writes):
    cubes: tuple[Path, ...] = ask("Cubes", "One cube or many.", role="cube", positional=True)
    output: Path = ask(
        "Map",
        "The GeoTIFF to write; for several maps, a folder.",
        role="output",
        suffixes=(".tif",),
    )
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )
    no_mask: bool = ask(
        "Map everything",
        "Give a value also to pixels that are not vegetation or are unlike the training data.",
        False,
        advanced=True,
    )
    value_only: bool = ask("Value only", "Write the value band alone.", False, advanced=True)
    also: tuple[str, ...] = ask(
        "More models", "Another model to map in the same pass.", (), role="model", advanced=True
    )
    scheduler: str | None = ask(
        "Dask scheduler", "The address of a cluster with shared storage.", None, advanced=True
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class MapResult(Result):
    """`failed` gives the reason for each cube that was not mapped."""

    maps: tuple[MapSummary, ...]
    mosaics: tuple[Path, ...] = ()
    failed: dict[str, str]
    report: Path | None = None
    card: ModelCard | None = detail()


@dataclass(frozen=True, kw_only=True)
class MatchRequest(Adapts):
    """With `adapt` off, it answers at once, with a card only if the model is adapted already."""

    cube: Path = ask("Cube", "The cube to adapt the model to.", role="cube", positional=True)
    adapt: bool = ask("Adapt", "Adapt the model if that has not been done.", True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Envelope:
    """The 5th, 50th and 95th percentiles of a model's training spectra."""

    centres_nm: Floats
    low: Floats
    middle: Floats
    high: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class MatchResult(Result):
    """The cube's bands in file order, and `card` with the error to expect on them."""

    centres_nm: Floats
    fwhm_nm: Floats
    good: Flags
    used: Flags
    training: Envelope | None
    card: ModelCard | None


@dataclass(frozen=True, kw_only=True)
class ProbeRequest(Paints):
    cube: Path = ask("Cube", "The cube.", role="cube", positional=True)
    row: int = ask("Row", "The pixel's row, from 0.")
    column: int = ask("Column", "The pixel's column, from 0.")


@dataclass(frozen=True, kw_only=True, eq=False)
class ProbeResult(Result):
    """A pixel at the cube's good bands. Without a value, `value` and `uncertainty` are NaN."""

    centres_nm: Floats
    reflectance: Floats
    training: Envelope | None
    trait: str
    units: str
    value: float
    uncertainty: float
    status: int


@dataclass(frozen=True, kw_only=True)
class ViewRequest(FindsVegetation, Writes):
    """A small RGBA GeoTIFF of part of a cube, from every nth pixel, for showing on a screen."""

    cube: Path = ask("Cube", "The cube.", role="cube", positional=True)
    output: Path = ask("Picture", "The GeoTIFF to write.", role="output", suffixes=(".tif",))
    window: tuple[int, ...] = ask("Window", "Row, column, height and width; all by default.", ())
    size: int = ask("Size", "The most pixels along a side.", 600)
    false_colour: bool = ask("False colour", "Show the near infrared as red.", False)


@dataclass(frozen=True, kw_only=True)
class PreviewRequest(Paints, ViewRequest):
    """The same part of a model's map, with its three bands."""


@dataclass(frozen=True, kw_only=True)
class ViewResult(Result):
    output: Path
    summary: MapSummary | None = None
