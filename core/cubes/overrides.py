"""What users may say about a cube, where its header is silent or wrong."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags
from ..bands import Bands
from ..errors import LeafcubeError

_SPAN = r"(\d{1,9}(?:\.\d{1,9})?)(nm)?(?:-(\d{1,9}(?:\.\d{1,9})?)(nm)?)?"


@dataclass(frozen=True)
class Overrides:
    """`wavelengths` is a table, a header or a sensor's name. Stored values ÷ `scale` are
    reflectance. `bad_bands` lists band numbers from 1 and spans in nm: "1-7, 58, 1340-1460nm".
    """

    wavelengths: str | None = None
    scale: float | None = None
    nodata: float | None = None
    bad_bands: str | None = None


def listed_bands(text: str, bands: Bands) -> Flags:
    """The bands in a list of numbers from 1 and spans in nm, as "1-7, 58, 1340-1460nm"."""
    tidy = re.sub(r"\s*(?:-|–|—|\bto\b|:)\s*", "-", " ".join(text.lower().split()))
    listed = np.zeros(len(bands), bool)
    for item in filter(None, re.split(r"[,;\s]+", tidy.replace(" nm", "nm"))):
        span = re.fullmatch(_SPAN, item)
        low, high = sorted((float(span[1]), float(span[3] or span[1]))) if span else (0, 0)
        if span and (span[2] or span[4]):
            listed |= bands.between((low, high))
            if low == high:
                apart_nm = np.abs(bands.centres_nm - low)
                listed |= (apart_nm == apart_nm.min()) & (apart_nm <= bands.widths_nm)
        elif 1 <= low <= high <= len(bands) and low % 1 == high % 1 == 0:
            listed[int(low) - 1 : int(high)] = True
        else:
            raise LeafcubeError(
                f'--bad-bands cannot use "{item[:40]}". List band numbers from 1 to {len(bands)}, '
                'or wavelengths with "nm", as "1-7, 58, 1340-1460nm".',
                "bad_bands",
            )
    return listed
