"""Where QGIS enters. This file must run on any Python 3, to say when that Python is too old."""

import platform
import sys
from typing import Any

OLDEST_PYTHON = (3, 11)


class TooOld:
    """Stands in for the plugin, so that QGIS shows one sentence in place of a traceback."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface

    def initGui(self) -> None:
        version = platform.python_version()
        self._iface.messageBar().pushWarning(
            "Leafcube",
            "Leafcube needs a QGIS with Python 3.11 or newer, and this one has " + version + ".",
        )

    def initProcessing(self) -> None:
        """There are no algorithms to offer."""

    def unload(self) -> None:
        """Nothing was added."""


def load(iface: Any) -> Any:
    """The plugin object. `iface` is None under `qgis_process`."""
    if sys.version_info[:2] < OLDEST_PYTHON:
        return TooOld(iface)
    from .in_qgis.plugin import LeafcubePlugin

    return LeafcubePlugin(iface)
