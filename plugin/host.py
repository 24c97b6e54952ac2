"""What the screens need from the program around them: QGIS, or the desktop window."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any

from ..core.jobs.requests.fields import FieldsResult
from ..core.jobs.requests.info import CubeInfo
from ..core.mapping.summary import MapSummary
from .background import Background
from .engine.service import Engine
from .geometry import Point
from .qt import QtCore, QtGui, QtWidgets, Signal, tr


@dataclass(frozen=True)
class Source:
    """An open layer. `locate` gives its file, writing one first if it has none of its own."""

    name: str
    key: str
    locate: Callable[[], Path]


def open_outside(path: Path) -> None:
    """Open a file or a folder in the system's own program for it."""
    QtGui.QDesktopServices.openUrl(QtCore.QUrl.fromLocalFile(str(path)))


class Host(QtCore.QObject):
    """Owns the engine and the temporary files. Points are in the CRS of the cube in question."""

    sources_changed = Signal()
    clicked = Signal(float, float)
    probe_ended = Signal()

    has_selections = False

    def __init__(self, window: QtWidgets.QWidget, profile: Path) -> None:
        super().__init__(window)
        self.window = window
        self.profile = profile
        self.newest_map: Path | None = None
        self.engine = Engine(profile, self)
        self._scratch = Path(mkdtemp(prefix="leafcube-"))
        self._numbers = count(1)
        self._loading = Background(self)
        self._to_load: deque[tuple[Callable, Callable]] = deque()

    def in_turn(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """As `Background.run`, but after all earlier work, so that layers arrive in order."""

        def finish(outcome: Any) -> None:
            if self._to_load:
                self.in_turn(*self._to_load.popleft())
            done(outcome)

        if self._loading.isActive():
            self._to_load.append((work, done))
        else:
            self._loading.run(work, finish)

    def scratch(self, suffix: str) -> Path:
        """A new path that lasts until the host closes."""
        return self._scratch / f"{next(self._numbers)}{suffix}"

    def picture_file(self) -> Path:
        """A new path for a preview, or for a picture of a cube."""
        return self.scratch(".tif")

    def may_close(self) -> bool:
        """Whether no job would be lost, or the user agrees to lose it."""
        if not self.engine.long.writing:
            return True
        question = tr("A Leafcube job is still running. Stop it and quit?")
        answer = QtWidgets.QMessageBox.question(self.window, "Leafcube", question)
        return answer == QtWidgets.QMessageBox.StandardButton.Yes

    def close(self) -> None:
        self._loading.cancel()
        self.engine.stop()
        rmtree(self._scratch, ignore_errors=True)

    def proxy(self) -> str:
        """The address of the host's web proxy, if it has one."""
        return ""

    def sources(self, role: str) -> list[Source]:
        """The open layers that could fill a field of this role."""
        return []

    def selected_shapes(self, cube: CubeInfo) -> list[dict]:
        """The selected polygons, as GeoJSON geometries."""
        return []

    def view_corners(self, cube: CubeInfo) -> list[Point]:
        """The outline of what the map shows."""
        raise NotImplementedError

    def draw_cube(
        self, path: Path, cube: CubeInfo, false_colour: bool, otherwise: Callable[[], None]
    ) -> None:
        """Show a cube from its own file, or call `otherwise` to ask for a picture of it."""
        otherwise()

    def show_picture(self, path: Path, picture: Path) -> None:
        """Show an RGBA GeoTIFF of the cube at `path`, in place of any earlier one."""
        raise NotImplementedError

    def show_map(self, summary: MapSummary, preview: bool = False) -> None:
        """Add a map's styled layers, in place of the last preview."""
        raise NotImplementedError

    def show_fields(self, result: FieldsResult) -> None:
        """Add the fields and zones that a job wrote, if the host can show polygons."""

    def open_table(self, path: Path) -> None:
        """Show the rows of a CSV file or a GeoPackage."""
        open_outside(path)

    def set_probing(self, cube: CubeInfo | None) -> None:
        """Report clicks on the map through `clicked`, or with None stop doing so."""
        raise NotImplementedError
