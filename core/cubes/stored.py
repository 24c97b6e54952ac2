"""What a reader finds in a file, before anything is assumed."""

import re
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import Path

import numpy as np

from ..arrays import Flags, Floats
from ..bands import MAX_BANDS
from ..errors import LeafcubeError
from .cube import Quantity, Source
from .grid import Grid

MAX_SIDE = 2_000_000
MAX_PIXELS = 100_000_000_000

# As ang20140912t192359, and NEON_D17_SJER_DP1_20210331_200812 or ..._DP1_L004-1_20220623.
_DATED_NAME = re.compile(r"(?:ang|emit|NEON_\w+_DP1_(?:L[\d-]+_)?)(\d{8})[t_]")


@dataclass(frozen=True, eq=False)
class Labels:
    """What a file declares about its bands and values; None where it is silent.

    `centres` and `fwhm` are in the file's own `units`. Reflectance is (stored × `gain` + `offset`)
    ÷ `scale`. Only a product that can hold nothing else has a `quantity`; `named_radiance` is a
    header's word, which may be left from an earlier step. `exposure` is that of raw counts, in any
    units.
    """

    centres: Floats | None = None
    fwhm: Floats | None = None
    units: str | None = None
    names: tuple[str, ...] | None = None
    good: Flags | None = None
    gain: Floats | None = None
    offset: Floats | None = None
    scale: float | None = None
    nodata: float | None = None
    sun_zenith_deg: float | None = None
    acquired: date | None = None
    exposure: Floats | None = None
    quantity: Quantity | None = None
    named_radiance: bool | None = None
    approximate: bool | None = None

    def over(self, other: "Labels") -> "Labels":
        """These labels, and the other's where these are silent."""
        known = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(other, **{name: value for name, value in known.items() if value is not None})


@dataclass(frozen=True, eq=False)
class Stored:
    """A raster of `count` bands, as its reader found it."""

    path: Path
    format: str
    grid: Grid
    count: int
    source: Source
    labels: Labels
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def per_band(self, values: np.ndarray | None, default: float, name: str) -> Floats:
        """One of the file's lists, its one value or the default, for each band."""
        if values is None:
            return np.full(self.count, float(default))
        if len(values) not in (1, self.count) or not np.all(np.abs(values) < 1e30):
            raise LeafcubeError(
                f"{self.path} has {self.count} bands, so its {name} list must hold {self.count} "
                f"ordinary numbers; it has {len(values)} entries. Correct or remove it in the "
                "header."
            )
        return np.broadcast_to(values, self.count).astype(float)

    @property
    def gain(self) -> Floats:
        return self.per_band(self.labels.gain, 1, "gain")

    @property
    def offset(self) -> Floats:
        return self.per_band(self.labels.offset, 0, "offset")


def check_size(path: Path, width: int, height: int, count: int) -> None:
    """Refuse a size that only a damaged file declares."""
    if not 0 < count <= MAX_BANDS or max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise LeafcubeError(
            f"{path} declares {width:,} × {height:,} pixels in {count:,} bands. Leafcube reads up "
            f"to {MAX_SIDE:,} pixels a side, {MAX_PIXELS:,} pixels and {MAX_BANDS:,} bands. "
            "Check that the file is not damaged, or split it."
        )


def unreadable(path: Path, cause: object) -> LeafcubeError:
    """The error for a file whose bytes cannot be had or decoded."""
    reason = " ".join(str(getattr(cause, "strerror", None) or cause).split())[:200].rstrip(".")
    return LeafcubeError(
        f"Could not read {path}: {reason}. Check that the file is complete and that no other "
        "program is changing it, or copy it again."
    )


def zenith_from(elevation_deg: float | None) -> float | None:
    """The sun's zenith angle, where its elevation is one that it can have by day."""
    return 90 - elevation_deg if elevation_deg is not None and 0 < elevation_deg <= 90 else None


def date_in_name(path: Path) -> date | None:
    """The day in the name of an AVIRIS-NG, EMIT or NEON flight line, whose header gives none.

    In any other name, a date may be that of the processing.
    """
    found = _DATED_NAME.match(path.name)
    return date_of(found[1]) if found else None


def date_of(text: str) -> date | None:
    """The first day in a text that is written as 2003-06-22 is. Specim puts words before it."""
    found = re.search(r"\d{4}-\d\d-\d\d", text)
    try:
        return date.fromisoformat(found[0] if found else text[:10])
    except ValueError:
        return None
