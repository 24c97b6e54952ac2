"""The dock's fields, and the requests that they make."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...core.cubes.grid import Window
from ...core.errors import LeafcubeError
from ...core.jobs.requests.fields import WaterDemandRequest
from ...core.jobs.requests.info import CubeInfo
from ...core.jobs.requests.inputs import ReadsCubes, inputs_of
from ...core.jobs.requests.mapping import MapRequest
from ...core.models.starters import STARTERS
from .. import settings
from ..geometry import polygon, window_around, write_area
from ..host import Host
from ..qt import QtWidgets, tr
from ..widgets.band_plot import band_list
from ..widgets.form import Form
from ..widgets.pickers import FilePicker

Request = TypeVar("Request")

WATER_DEMAND, VIEW, SELECTION = ":water-demand", ":view", ":selection"

_OF_THE_CUBE = [field.name for field in inputs_of(ReadsCubes)] + ["sun_zenith"]
_CUBES_REMEMBERED = 50


class MapForm(Form):
    """One cube, with a model or water demand."""

    def __init__(self, owner: QtWidgets.QWidget, host: Host) -> None:
        fields = {field.name: field for field in inputs_of(MapRequest)}
        model = FilePicker(fields["model"], host, {WATER_DEMAND: tr("water demand")})
        areas = {"": tr("whole cube"), VIEW: tr("current view")}
        if host.has_selections:
            areas[SELECTION] = tr("selected polygons")
        help = tr("Map the whole cube, what the map now shows, or only inside polygons.")
        area = FilePicker(replace(fields["area"], help=help), host, areas)
        super().__init__(owner, host, "dock", [WaterDemandRequest, MapRequest], [model, area])
        self.ticked: set[int] = set()
        self.edited.connect(self._keep_one_source_of_eto)
        if not self["model"].state():
            self["model"].restore(next(iter(STARTERS)))

    @property
    def kind(self) -> type:
        return WaterDemandRequest if self["model"].state() == WATER_DEMAND else MapRequest

    def show_fields(self, classes: bool) -> None:
        """Hide what does not bear on this kind of map, or on a model that has no `classes`."""
        names = {"cube", "model", *(field.name for field in inputs_of(self.kind))}
        self.show_only(names if classes else names - {"classes", "class_field"})

    def request(self, kind: type[Request], stem: str = "", /, **given: Any) -> Request:
        """As a form's request, with the bands that are ticked off in the plot as bad bands."""
        spans = (self["bad_bands"].value(), band_list(self.ticked))
        if "file" not in given:
            given["bad_bands"] = ", ".join(filter(None, spans)) or None
        return super().request(kind, stem, **given)

    def worded(self, text: str) -> str:
        """As a form's wording, with the cube under its bare name, since the dock is narrow."""
        cube = self["cube"].value_if_open()
        return super().worded(text.replace(str(cube), cube.name) if cube else text)

    def map_request(self, cube: CubeInfo) -> Any:
        path = self["cube"].value()
        stem = f"{path.stem}_{Path(self['model'].value() or '').stem.lstrip(':')}"
        return self.request(self.kind, stem, cubes=(path,), area=self._area(cube))

    def view_window(self, cube: CubeInfo) -> Window:
        corners = self._host.view_corners(cube)
        window = window_around(cube, corners) if corners else None
        if window is None:
            problem = tr("The cube is not in view. Press Show, or move the map to it.")
            raise LeafcubeError(problem)
        return window

    def remember_cube(self) -> None:
        """What the user said of a cube belongs to that cube, and comes back with it."""
        said = {name: self[name].state() for name in _OF_THE_CUBE}
        cubes = settings.recall("cubes", {})
        cubes.pop(self._cube_key(), None)
        cubes[self._cube_key()] = said | {"ticked": sorted(self.ticked)}
        settings.remember("cubes", dict(list(cubes.items())[-_CUBES_REMEMBERED:]))

    def recall_cube(self) -> None:
        said = settings.recall("cubes", {}).get(self._cube_key(), {})
        for name in _OF_THE_CUBE:
            self[name].restore(said.get(name))
        self.ticked = set(said.get("ticked", ()))
        self.count_advanced()

    def _cube_key(self) -> str:
        return str(self["cube"].value_if_open())

    def _keep_one_source_of_eto(self, name: str) -> None:
        """What is entered last counts, since the other may be left from an earlier day."""
        other = {"eto": "weather", "weather": "eto"}.get(name)
        if other and self[name].state() and self[other].state():
            self[other].enter(None)

    def _area(self, cube: CubeInfo) -> Path | None:
        choice = self["area"].state()
        if choice == VIEW:
            self.view_window(cube)
            shapes = [polygon(self._host.view_corners(cube))]
        elif choice == SELECTION:
            shapes = self._host.selected_shapes(cube)
            if not shapes:
                problem = tr("No polygons are selected. Select some on the map first.")
                raise LeafcubeError(problem, "area")
        else:
            return self["area"].value() or None
        return write_area(self._host.scratch(".geojson"), shapes, cube.crs)
