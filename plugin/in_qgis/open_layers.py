"""Closing the layers of a file while the engine replaces it, and opening them again."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsDataProvider, QgsMapLayer, QgsProject

from ..engine.open_files import OpenFiles
from ..qt import QtCore, Signal, tr
from .layers import file_of


class _GuiThread(QtCore.QObject):
    """Calls what any thread sends it. Processing's algorithms have threads of their own."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.moveToThread(QgsApplication.instance().thread())
        self.sent.connect(self._call)

    def _call(self, work: Callable[[], None]) -> None:
        work()


_GUI_THREAD = _GuiThread()


class OpenLayers(OpenFiles):
    """The layers keep their place, style and id, and show the new file afterwards."""

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}

    def close(self, files: list[Path]) -> Future[str]:
        closed: Future[str] = Future()
        _GUI_THREAD.sent.emit(lambda: self._close({each.resolve() for each in files}, closed))
        return closed

    def reopen(self) -> None:
        _GUI_THREAD.sent.emit(self._reopen)

    def _close(self, files: set[Path], closed: Future[str]) -> None:
        if closed.cancelled():
            return
        layers = [
            each for each in QgsProject.instance().mapLayers().values() if _reads(each, files)
        ]
        edited = [layer.name() for layer in layers if layer.isEditable()]
        if edited:
            problem = tr("The layer {name} is being edited. Stop editing, or choose another name.")
            closed.set_result(problem.format(name=edited[0]))
        elif layers and utils.iface and utils.iface.mapCanvas().isDrawing():
            # Drawing has handles of its own on the files.
            QtCore.QTimer.singleShot(50, lambda: self._close(files, closed))
        elif closed.set_running_or_notify_cancel():
            for layer in layers:
                self._sources[layer.id()] = layer.source()
                _set_source(layer, "")
            closed.set_result("")

    def _reopen(self) -> None:
        while self._sources:
            key, source = self._sources.popitem()
            if (layer := QgsProject.instance().mapLayer(key)) is not None:
                _set_source(layer, source)
                layer.triggerRepaint()


def _reads(layer: QgsMapLayer, files: set[Path]) -> bool:
    """Whether the layer is one of the files, or a mosaic in their folder."""
    if (path := file_of(layer)) is None:
        return False
    path = path.resolve()
    return path in files or (path.suffix == ".vrt" and path.parent in {f.parent for f in files})


def _set_source(layer: QgsMapLayer, source: str) -> None:
    options = QgsDataProvider.ProviderOptions()
    layer.setDataSource(source, layer.name(), layer.providerType(), options)
