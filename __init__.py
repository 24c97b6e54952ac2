"""Leafcube: maps of leaf traits from leaf spectra and hyperspectral cubes.

The API's names load on first use, so that QGIS and the command line start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.version import VERSION

if TYPE_CHECKING:
    from .core.errors import LeafcubeError
    from .core.jobs.api import (
        make_spectra,
        map_cube,
        open_cube,
        open_model,
        plot,
        predict,
        read_spectra,
        run,
        save_model,
        train,
    )

__version__ = VERSION
__all__ = [
    "LeafcubeError",
    "make_spectra",
    "map_cube",
    "open_cube",
    "open_model",
    "plot",
    "predict",
    "read_spectra",
    "run",
    "save_model",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".core.jobs.api", __name__), name)


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls."""
    from .plugin.entry import load

    return load(iface)
