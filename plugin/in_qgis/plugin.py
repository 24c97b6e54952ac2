"""The plugin object. At QGIS's start it adds only a menu, two buttons and the algorithms."""

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication

from .. import settings
from ..menu import fill_menu
from ..qt import Qt, QtCore, QtWidgets, install_translation
from .provider import Provider

if TYPE_CHECKING:
    from ..screens.workbench import Workbench


class LeafcubePlugin:
    """The screens and the engine's workers start when one of them is first opened."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._translator = install_translation(QtCore.QLocale(QgsApplication.locale()))
        self._provider: Provider | None = None
        self._added: list[QtCore.QObject] = []
        self.workbench: Workbench | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        self.menu = QtWidgets.QMenu("Leafcube", self._iface.mainWindow())
        fill_menu(self.menu, self.open)
        self.menu.setIcon(self.menu.actions()[0].icon())
        self._iface.rasterMenu().addMenu(self.menu)
        for action in self.menu.actions()[:2]:
            self._iface.addToolBarIcon(action)
        self._added = [self.menu]
        if not settings.recall("welcomed"):
            settings.remember("welcomed", True)
            welcome = QtCore.QTimer(self.menu)
            welcome.setSingleShot(True)
            welcome.timeout.connect(lambda: self.open("panel"))
            welcome.start(0)

    def open(self, name: str) -> Any:
        """Bring up a screen, as `Workbench.open` does."""
        if self.workbench is None:
            from ..screens.workbench import Workbench
            from .host import QgisHost

            dock = QtWidgets.QDockWidget("Leafcube", self._iface.mainWindow())
            dock.setObjectName("LeafcubeDock")
            self.workbench = Workbench(QgisHost(self._iface), dock)
            self._iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock, [], True)
            dock.setVisible(name == "panel")
        return self.workbench.open(name)

    def unload(self) -> None:
        if self.workbench is not None:
            self.workbench.close()
            self._iface.removeDockWidget(self.workbench.dock)
            self._added += [self.workbench.dock, self.workbench.host]
            self.workbench = None
        for each in self._added:
            each.setObjectName("")
            each.deleteLater()
        self._added = []
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
        QtCore.QCoreApplication.removeTranslator(self._translator)
