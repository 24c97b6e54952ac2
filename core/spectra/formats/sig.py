"""Spectra Vista (SVC and GER) `.sig` files: wavelength, reference, target, percent."""

from pathlib import Path

from ..conversion import one_spectrum
from ..samples import Samples
from .listing import cut_short, mentions, read_listing


def recognises(path: Path, start: bytes) -> bool:
    return path.suffix.lower() == ".sig" or mentions(start[:100], rb"Spectra Vista SIG")


def read(path: Path) -> Samples:
    _, numbers = read_listing(path, r"^[ \t]*data[ \t]*=")
    if numbers.shape[1] < 4:
        raise cut_short(path)
    return one_spectrum(path, numbers[:, 0], numbers[:, 3], 100)
