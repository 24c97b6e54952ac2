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
    panel_reflectance: str | None = ask(
        "Panel reflectance",
        'An attribute of the panels, a list as "0.05,0.5", or a file of spectra. By default, the '
        'attribute "reflectance".',
        None,
    )
    white_reflectance: str | None = ask(
        "White's reflectance", "A number as 0.95, or a spectrum's file. By default, 1.", None
    )
    sun_elevation: float | None = ask(
        "Sun elevation (°)", "For a cube that does not give it.", None, advanced=True
    )
    top_of_atmosphere: bool = ask(
        "Top of atmosphere", "Leave haze and gases in a Hyperion scene.", False, advanced=True
    )


@dataclass(frozen=True, kw_only=True)
class ReflectanceResult(Result):
    output: Path
    method: str
