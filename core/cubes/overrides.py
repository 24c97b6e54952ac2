"""What users may say about a cube, where its header is silent or wrong."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Overrides:
    """`wavelengths` is a table, a header or a sensor's name. Stored values ÷ `scale` are
    reflectance. `bad_bands` lists band numbers from 1 and spans in nm: "1-7, 58, 1340-1460nm".
    """

    wavelengths: str | None = None
    scale: float | None = None
    nodata: float | None = None
    bad_bands: str | None = None
