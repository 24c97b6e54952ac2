"""Installing the ZIP. Only after this can a script import the plugin."""

import sys

from qgis import core
from qgis.PyQt import QtCore
from qgis.utils import iface


def install_the_zip(session):
    session.install_zip()
    assert session.workbench.dock.isVisible()
    assert iface.mainWindow().findChild(QtCore.QObject, "leafcube_train")
    return {"qgis": core.Qgis.version(), "qt": QtCore.QT_VERSION_STR, "python": sys.version[:4]}


STEPS = (install_the_zip,)
