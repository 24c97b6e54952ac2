"""Spectra Vista (SVC and GER) `.sig` files: wavelength, reference, target, percent."""

import re
from pathlib import Path

from ..conversion import one_spectrum
from ..samples import Samples
from .listing import cut_short, mentions, read_listing, setting

# A file does not state its length, but its instrument's model says how far it must reach.
_REACH_NM = {r"HR-(1024|768|640)i?\b": 2480, "HR-768si": 1850, "HR-512|GER ?1500": 1000}


def recognises(path: Path, start: bytes) -> bool:
    return path.suffix.lower() == ".sig" or mentions(start[:100], rb"Spectra Vista SIG")


def read(path: Path) -> Samples:
    top, numbers = read_listing(path, r"^[ \t]*data[ \t]*=")
    instrument = setting(top, "instrument")
    reach_nm = next((nm for model, nm in _REACH_NM.items() if re.search(model, instrument)), 0)
    if numbers.shape[1] < 4 or numbers[-1, 0] < reach_nm:
        raise cut_short(path)
    return one_spectrum(path, numbers[:, 0], numbers[:, 3], 100)
