"""Qt, from QGIS where it runs, and otherwise from PyQt5 or PyQt6; and translation."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

from ..core.folders import RESOURCES

if "qgis.core" in sys.modules:
    from qgis.PyQt import QtCore, QtGui, QtWidgets
else:
    _prefer_6 = os.environ.get("QT_API", "").lower() == "pyqt6" or not find_spec("PyQt5")
    _binding = "PyQt6" if _prefer_6 and find_spec("PyQt6") else "PyQt5"
    QtCore, QtGui, QtWidgets = (
        import_module(f"{_binding}.{name}") for name in ("QtCore", "QtGui", "QtWidgets")
    )

Qt = QtCore.Qt
Signal = QtCore.pyqtSignal

CONTEXT = "Leafcube"


def tr(text: str) -> str:
    """`text` in the user's language. `scripts/list_strings.py` gathers these for translators."""
    return QtCore.QCoreApplication.translate(CONTEXT, text.encode())


def install_translation(locale: QtCore.QLocale) -> QtCore.QTranslator:
    """Use resources/i18n/leafcube_LANGUAGE.qm, if there is one, while the result is kept."""
    translator = QtCore.QTranslator()
    if translator.load(locale, "leafcube", "_", str(RESOURCES / "i18n")):
        QtCore.QCoreApplication.installTranslator(translator)
    return translator


def icon(name: str = "leafcube") -> QtGui.QIcon:
    """One of the icons in resources/icons."""
    return QtGui.QIcon(str(RESOURCES / "icons" / f"{name}.svg"))
