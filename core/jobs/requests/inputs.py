"""How a request describes its fields, so that the command line, Processing and forms agree."""

import dataclasses
import types
import typing
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any, Literal

from ...codec import field_types
from ...cubes.overrides import Overrides

Role = Literal["cube", "raster", "vector", "table", "spectra", "model", "file", "output", ""]


@dataclass(frozen=True)
class Input:
    """One field of a request.

    `kind` is the type of one value: str, Path, int, float or bool. `many` fields take a tuple of
    them, and `pair` fields a (low, high). `role` says what a path is, and `suffixes` what an output
    may end in, the default first. The command line takes `positional` fields without a flag.
    """

    name: str
    label: str
    help: str
    kind: type
    default: Any
    required: bool
    many: bool
    pair: bool
    choices: tuple[str, ...]
    role: Role = ""
    suffixes: tuple[str, ...] = ()
    positional: bool = False
    advanced: bool = False


def ask(label: str, help: str, default: Any = MISSING, **details: Any) -> Any:
    """A request's field. `details` are `Input`'s `role`, `suffixes`, `positional`, `advanced`."""
    return dataclasses.field(default=default, metadata={"label": label, "help": help, **details})


def inputs_of(request_type: type) -> list[Input]:
    """A request's fields: the positional ones first, and the advanced ones last."""
    inputs = []
    for field in dataclasses.fields(request_type):
        kind = field_types(request_type)[field.name]
        if typing.get_origin(kind) in (typing.Union, types.UnionType):
            kind = typing.get_args(kind)[0]
        members = typing.get_args(kind) if typing.get_origin(kind) is tuple else ()
        kind = members[0] if members else kind
        choices = typing.get_args(kind)
        required = field.default is MISSING
        inputs.append(
            Input(
                name=field.name,
                kind=str if choices else kind,
                default=None if required else field.default,
                required=required,
                many=Ellipsis in members,
                pair=bool(members) and Ellipsis not in members,
                choices=choices,
                **field.metadata,
            )
        )
    return sorted(inputs, key=lambda each: (not each.positional, each.advanced))


def detail() -> Any:
    """A result's field that only dialogs need, and that `--json` leaves out."""
    return dataclasses.field(default=None, metadata={"detail": True})


@dataclass(frozen=True, kw_only=True)
class Result:
    """What every job gives: `text` is its outcome in plain words, `notes` what it assumed."""

    text: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Writes:
    """The field of every job that writes a file."""

    overwrite: bool = ask("Overwrite", "Replace an output that already exists.", False)


@dataclass(frozen=True, kw_only=True)
class ReadsCubes:
    """The fields of every job that reads a cube."""

    wavelengths: str | None = ask(
        "Wavelengths",
        "The cube's wavelengths: a table, an ENVI header or a sensor's name.",
        None,
        advanced=True,
    )
    scale: float | None = ask(
        "Scale", "The stored value that means a reflectance of 1, as 10000.", None, advanced=True
    )
    nodata: float | None = ask(
        "No data", "The stored value that marks missing pixels.", None, advanced=True
    )
    bad_bands: str | None = ask(
        "Bad bands",
        'More bands to leave out, by number or wavelength, as "1-7, 58, 900-1000nm".',
        None,
        advanced=True,
    )

    @property
    def overrides(self) -> Overrides:
        return Overrides(self.wavelengths, self.scale, self.nodata, self.bad_bands)


@dataclass(frozen=True, kw_only=True)
class FindsVegetation(ReadsCubes):
    """The fields of every job that tells vegetation from the rest."""

    min_ndvi: float | None = ask(
        "Vegetation threshold",
        "The lowest NDVI that counts as vegetation.",
        None,
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class ReadsPlots(FindsVegetation):
    """The fields of every job that takes spectra from cubes at plots."""

    traits: Path | None = ask(
        "Lab sheet", "A table of measurements, joined by id or file name.", None, role="table"
    )
    at: Path | None = ask(
        "Plots", "Points or polygons at which to take spectra from cubes.", None, role="vector"
    )
    buffer: float | None = ask(
        "Buffer (m)", "Grow each plot by this many metres; a negative number shrinks it.", None
    )


@dataclass(frozen=True, kw_only=True)
class GathersSamples(ReadsPlots):
    """The fields of every job that takes spectra from files, or from cubes."""

    reference: Path | None = ask(
        "Reference raster",
        "Take a cube's pixels as samples, with this raster's values in the column \"reference\".",
        None,
        role="raster",
        advanced=True,
    )
