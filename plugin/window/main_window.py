"""The desktop program's window: layers on the left, the map, and the map dock on the right."""

from pathlib import Path

from ..menu import fill_menu
from ..qt import Qt, QtCore, QtGui, QtWidgets, icon, tr
from ..screens.workbench import Workbench
from ..widgets.labels import button
from ..widgets.layouts import fit_screen, page, stack
from .host import DesktopHost


class MainWindow(QtWidgets.QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Leafcube")
        self.setWindowIcon(icon())
        places = QtCore.QStandardPaths
        profile = places.writableLocation(places.StandardLocation.AppLocalDataLocation)
        self.host = host = DesktopHost(self, Path(profile))
        self.setCentralWidget(host.view)

        zooming = button(tr("Zoom to"), host.zoom_to_chosen)
        buttons = stack(zooming, button(tr("Remove"), host.remove_chosen), across=True)
        layers = self._add_dock(tr("Layers"), Qt.DockWidgetArea.LeftDockWidgetArea)
        layers.setWidget(page(host.list, buttons))
        dock = self._add_dock(tr("Map a trait"), Qt.DockWidgetArea.RightDockWidgetArea)
        self.workbench = Workbench(host, dock)

        menu = self.menuBar().addMenu("&Leafcube")
        fill_menu(menu, self.workbench.open)
        menu.addSeparator()
        menu.addAction(tr("Quit"), self.close).setShortcut(QtGui.QKeySequence.StandardKey.Quit)
        menu = self.menuBar().addMenu(tr("&View"))
        keys = QtGui.QKeySequence.StandardKey
        menu.addAction(tr("Zoom in"), lambda: host.view.zoom(2)).setShortcut(keys.ZoomIn)
        menu.addAction(tr("Zoom out"), lambda: host.view.zoom(0.5)).setShortcut(keys.ZoomOut)
        menu.addAction(tr("Zoom to layer"), host.zoom_to_chosen).setShortcut("Ctrl+0")
        menu.addActions([layers.toggleViewAction(), dock.toggleViewAction()])

        fit_screen(self, 200, 52)
        width = 30 * self.fontMetrics().horizontalAdvance("x")
        self.resizeDocks([layers], [width], Qt.Orientation.Horizontal)
        if placed := QtCore.QSettings().value("leafcube/window"):
            self.restoreGeometry(placed)

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        if not self.host.may_close():
            event.ignore()
            return
        QtCore.QSettings().setValue("leafcube/window", self.saveGeometry())
        self.workbench.close()

    def _add_dock(self, title: str, area: Qt.DockWidgetArea) -> QtWidgets.QDockWidget:
        dock = QtWidgets.QDockWidget(title, self)
        self.addDockWidget(area, dock)
        return dock
