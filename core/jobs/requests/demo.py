"""A worked example on simulated data."""

from dataclasses import dataclass
from pathlib import Path

from ...mapping.summary import MapSummary
from .inputs import Result, Writes, ask


@dataclass(frozen=True, kw_only=True)
class DemoRequest(Writes):
    folder: Path = ask("Folder", "The folder to fill.", role="output", positional=True)


@dataclass(frozen=True, kw_only=True)
class DemoResult(Result):
    leaves: Path
    cube: Path
    model: Path
    polygons: Path
    maps: tuple[MapSummary, ...]
    picture: Path
