"""Looking at a file, and at how a model meets a cube, before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from ...arrays import Flags, Floats
from ...mapping.summary import MapSummary
from ...models.card import ModelCard
from ...spectra.samples import Samples
from .inputs import FindsVegetation, Result, ask, detail


@dataclass(frozen=True, kw_only=True)
class InfoRequest(FindsVegetation):
    file: Path = ask("File", "A cube, spectra, a model or a map.", role="file", positional=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class CubeInfo(Result):
    """A cube's health check. Lists are in file order, and `scale` is the stored value that means 1.

    `doubts` are the findings that users should act on. `display_path` is what GDAL can draw, if
    anything, and `true_colour` and `false_colour` are band numbers from 1 for red, green and blue.
    """

    kind: str = "cube"
    format: str
    width: int
    height: int
    wavelengths_nm: Floats
    fwhm_nm: Floats
    good_bands: Flags
    crs: str | None
    transform: tuple[float, ...] | None
    scale: float
    nodata: float | None
    quantity: str
    sun_zenith_deg: float | None
    data_share: float
    vegetation_share: float | None
    doubts: tuple[str, ...]
    display_path: str | None
    true_colour: tuple[int, int, int]
    false_colour: tuple[int, int, int]


@dataclass(frozen=True, kw_only=True, eq=False)
class SpectraInfo(Result):
    """`table` holds the samples themselves, at no more than about 300 bands, for drawing."""

    kind: str = "spectra"
    samples: int
    bands: int
    range_nm: tuple[float, float]
    level: str | None
    columns: tuple[str, ...]
    numeric_columns: tuple[str, ...]
    output: Path | None = None
    table: Samples | None = detail()


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelInfo(Result):
    """A model and its held-out error. `card` has the rest."""

    kind: str = "model"
    trait: str
    units: str
    level: str
    recipe: str
    method: str
    rmse: float
    mae: float
    bias: float
    r2: float
    rpd: float
    samples: int
    card: ModelCard | None = detail()


@dataclass(frozen=True, kw_only=True)
class MapInfo(Result):
    kind: str = "map"
    summary: MapSummary
    tags: dict[str, str]
