"""The wavelengths that a file's labels hold, in a list of their own or in the bands' names."""

import re

import numpy as np

from ..arrays import Floats
from .stored import Labels

_NUMBER = r"(?<![\w.])(\d{1,6}(?:\.\d{1,20})?)"
# In order of trust: "418.2 Nanometers", "Resize (Band 1:x) (426.82)", "Wavelength=418", "X418.2".
_IN_NAMES = (
    r"(?<![\d.])(\d{1,6}(?:\.\d{1,20})?)[\s_]?(?:nm|nanomet|[µμu]m|micro)",
    rf"\({_NUMBER}\)$",
    rf"(?:wavelength|wave|wl)[\s_=:]{{1,3}}{_NUMBER}",
    r"^(?:[xr]|wl|wave)?_?(\d{1,6}(?:\.\d{1,20})?)$",
)


def declared_centres(labels: Labels) -> Floats | None:
    """The first list that is not just the bands' numbers, in the file's own units."""
    names = [name.strip()[-200:] for name in labels.names or ()]
    lists = [labels.centres]
    for pattern in _IN_NAMES if names else ():
        if all(found := [re.search(pattern, name, re.IGNORECASE) for name in names]):
            lists.append(np.array([float(each[1]) for each in found if each]))
    for values in lists:
        if values is None or not np.isfinite(values).all() or not (values > 0).any():
            continue
        if not (np.all(values % 1 == 0) and values[values > 0].min() < 250):
            return values
    return None
