"""Gathering spectra into one table."""

from dataclasses import dataclass
from pathlib import Path

from .inputs import GathersSamples, Writes, ask


@dataclass(frozen=True, kw_only=True)
class SpectraRequest(GathersSamples, Writes):
    """Without an output it only looks, as the training dialog does."""

    spectra: tuple[Path, ...] = ask(
        "Spectra",
        "Tables, spectrometer files or folders; with plots, cubes.",
        role="spectra",
        positional=True,
    )
    output: Path | None = ask(
        "Table", "The table to write.", None, role="output", suffixes=(".csv",)
    )
