"""Leafcube: maps of leaf traits from leaf spectra and hyperspectral cubes."""

from typing import Any

from .core.version import VERSION as __version__  # noqa: F401


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls."""
    from .plugin.entry import load

    return load(iface)
