"""Radiance or counts to reflectance."""

from dataclasses import dataclass
from pathlib import Path

from .inputs import ReadsCubes, Result, Writes, ask


@dataclass(frozen=True, kw_only=True)
class ReflectanceRequest(ReadsCubes, Writes):
    cube: Path = ask("Cube", "A cube of radiance or counts.", role="cube", positional=True)
    output: Path = ask(
        "Reflectance", "The cube to write.", role="output", suffixes=(".tif", ".hdr")
    )
    white: Path | None = ask("White reference", "A cube of a white panel.", None, role="cube")
    dark: Path | None = ask("Dark reference", "A cube taken with the cap on.", None, role="cube")
    panels: Path | None = ask(
        "Panels", "Polygons over panels of known reflectance.", None, role="vector"
    )


@dataclass(frozen=True, kw_only=True)
class ReflectanceResult(Result):
    output: Path
    method: str
