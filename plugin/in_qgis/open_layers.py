"""Closing the layers of a file while the engine replaces it, and opening them again."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Lock, Timer

from qgis import utils
from qgis.core import QgsApplication, QgsDataProvider, QgsMapLayer, QgsProject

from ..engine.open_files import OpenFiles
from ..qt import QtCore, Signal, tr
from .layers import file_of

# How long a task waits for the GUI thread, with and without a layer to close.
_PATIENCE_S, _COURTESY_S = 20.0, 2.0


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
    """The layers keep their place, style and id, and show the new file afterwards.

    Make it on the GUI thread. Any thread may use it.
    """

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}
        self._open_at_first = list(map(file_of, QgsProject.instance().mapLayers().values()))

    def close(self, files: list[Path]) -> Future[str]:
        """The GUI thread may itself be waiting for this task, so a timer can answer for it."""
        closed: Future[str] = Future()
        wanted, first = {each.resolve() for each in files}, Lock()
        was_open = any(_reads(path, wanted) for path in self._open_at_first)
        busy = tr("QGIS was too busy to close the layer of {name}. Remove it, or try again.")

        def give_up() -> None:
            if first.acquire(blocking=False) and closed.set_running_or_notify_cancel():
                closed.set_result(busy.format(name=files[-1].name) if was_open else "")

        def answer() -> None:
            timer.cancel()
            if first.acquire(blocking=False):
                self._close(wanted, closed)

        timer = Timer(_PATIENCE_S if was_open else _COURTESY_S, give_up)
        timer.start()
        _GUI_THREAD.sent.emit(answer)
        return closed

    def reopen(self) -> None:
        _GUI_THREAD.sent.emit(self._reopen)

    def _close(self, files: set[Path], closed: Future[str]) -> None:
        if closed.cancelled():
            return
        everything = QgsProject.instance().mapLayers().values()
        layers = [each for each in everything if _reads(file_of(each), files)]
        if edited := [layer.name() for layer in layers if layer.isEditable()]:
            problem = tr("The layer {name} is being edited. Stop editing, or choose another name.")
            if closed.set_running_or_notify_cancel():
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


def _reads(path: Path | None, files: set[Path]) -> bool:
    """Whether a layer's file is one of `files`, or a mosaic in their folder."""
    if path is None:
        return False
    path = path.resolve()
    return path in files or (path.suffix == ".vrt" and path.parent in {f.parent for f in files})


def _set_source(layer: QgsMapLayer, source: str) -> None:
    options = QgsDataProvider.ProviderOptions()
    layer.setDataSource(source, layer.name(), layer.providerType(), options)
