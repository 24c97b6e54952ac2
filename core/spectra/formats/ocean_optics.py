"""Text files of Ocean Optics' SpectraSuite, OceanView, OOIBase32 and Jaz, in any language.

Only the arrows around ">>>>>Begin Spectral Data<<<<<" are the same in every language. The last
column is the processed spectrum, in percent.
"""

import re
from pathlib import Path

import numpy as np

from ...errors import LeafcubeError
from ..conversion import one_spectrum
from ..samples import Samples
from .listing import check_count, mentions, read_listing, setting

_MARKER = r">>>>>[^<>\n]{1,80}<<<<<"
_MOST_PERCENT = 160
# "Number of Pixels in Processed Spectrum: 2048", and its translations.
_PIXEL_COUNT = re.compile(r"p[ií]xel[^:\n]{0,60}: *([0-9]+)\s*$", re.IGNORECASE | re.MULTILINE)


def recognises(path: Path, start: bytes) -> bool:
    return mentions(start, _MARKER.encode())


def read(path: Path) -> Samples:
    top, numbers = read_listing(path, _MARKER)
    for count in _PIXEL_COUNT.findall(top)[-1:]:
        check_count(path, numbers, count)
    axis = setting(top, "XAxis mode")
    if re.search("pixel|raman|wavenumber|hertz", axis, re.IGNORECASE):
        raise LeafcubeError(f'{path} is listed by "{axis[:40]}". Export it by wavelength.')
    values = numbers[:, -1]
    unreferenced = setting(top, "Reference Spectrum Present").lower() in ("no", "false")
    if unreferenced or np.mean(values > _MOST_PERCENT) > 0.4:
        raise LeafcubeError(
            f"{path} holds counts, not reflectance. Store a white reference and save the "
            "spectrum in reflectance mode."
        )
    return one_spectrum(path, numbers[:, 0], values, 100)
