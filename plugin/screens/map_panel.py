"""The map dock: choose a cube and a model, see how they match, preview, probe and map."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.errors import LeafcubeError
from ...core.jobs.requests.demo import DemoRequest, DemoResult
from ...core.jobs.requests.info import InfoRequest
from ...core.jobs.requests.inputs import inputs_of
from ...core.jobs.requests.mapping import (
    Adapts,
    MapRequest,
    MapResult,
    MatchRequest,
    PreviewRequest,
    ViewResult,
)
from ...core.reports.trust import trust_paragraph
from .. import settings
from ..host import Host
from ..qt import QtCore, QtGui, QtWidgets, Signal, icon, tr
from ..widgets.labels import Message, Notes, button, embolden
from ..widgets.layouts import page, scrolling, stack
from ..widgets.paths import dropped_paths
from ..widgets.runner import Question, Runner
from ..wording import in_brief, in_words
from .cube_check import CubeCheck
from .map_form import MapForm
from .matching import Matching
from .outcome import NextSteps, add_layers
from .probe import Probe
from .setup import EngineSetup

_CHECKED = {field.name for field in inputs_of(InfoRequest)}
_MATCHED = {field.name for field in inputs_of(MatchRequest)}
_WATER = ("eto", "weather", "days", "rain")


class MapPanel(QtWidgets.QWidget):
    """`result` is that of the last map. `screen_wanted` is as that of `NextSteps`."""

    screen_wanted = Signal(str, object)

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._host = host
        self.result: MapResult | None = None
        self._map_when_checked = False
        self.form = MapForm(self, host)
        self.cube = CubeCheck(host, self.form)
        self.matching = Matching(host.engine)
        self.probe = Probe(host, self.form)
        self.details = Notes(tr("What was found, and what was assumed, will be listed here."))
        self.runner = Runner(host.engine)
        self.outcome, self.demo_note = Message(), Message()
        self.next_steps = NextSteps(host)
        self._previewing = Question(host.engine, self._show_preview, self._fail)
        self._lay_out()
        self._connect()
        self._take_cube(show=False)

    def _lay_out(self) -> None:
        form = self.form
        self.demo_button = button(
            tr("Try with sample data"),
            self.try_demo,
            tr("Map a simulated field, to see the steps."),
        )
        self.preview_button = button(
            tr("Preview"), self.preview, tr("Map the current view, roughly.")
        )
        self.map_button = button(tr("Map"), self.map, tr("Write the map, and add its layers."))
        embolden(self.map_button)
        train = QtWidgets.QToolButton()
        train.setIcon(icon("train"))
        train.setToolTip(tr("Train a model"))
        train.setAccessibleName(train.toolTip())
        train.clicked.connect(lambda: self.screen_wanted.emit("train", {}))
        fields = form.section(
            "cube", "model", *_WATER, "classes", "scene", "area", "output", "overwrite"
        )
        fields.insertWidget(1, self.cube)
        form.row("model").line.addWidget(train)
        self.tabs = QtWidgets.QTabWidget()
        self.tabs.addTab(self.matching, tr("Bands"))
        self.tabs.addTab(self.probe, tr("Pixel"))
        self.tabs.addTab(self.details, tr("Details"))
        advanced = form.fold_the_rest("cubes", "also")
        content = page(self.demo_button, self.demo_note, fields, self.tabs, advanced)
        content.layout().setStretchFactor(self.tabs, 1)
        self.setup = EngineSetup(self._host)
        self.setup.attach(content.layout())
        buttons = stack(self.preview_button, self.probe.button, self.map_button, across=True)
        footer = page(self.outcome, self.next_steps, self.runner, buttons)
        footer.layout().setContentsMargins(6, 0, 6, 6)
        stack(scrolling(content), footer, owner=self).setStretch(0, 1)

    def _connect(self) -> None:
        self.form.edited.connect(self._edited)
        self.cube.checked.connect(self._match)
        self.matching.changed.connect(self._refresh)
        self.matching.failed.connect(self._fail_to_match)
        self.matching.plot.ticked_changed.connect(self._tick)
        self.probe.used.connect(lambda: self.tabs.setCurrentWidget(self.probe))
        self.next_steps.screen_wanted.connect(self.screen_wanted)
        self.form["cube"].several_dropped.connect(self._take_several)
        self.runner.running_changed.connect(self._enable)
        self.runner.cancelled.connect(lambda: self.outcome.say(tr("Cancelled.")))
        self._host.engine.became_usable.connect(self.cube.check)

    def sizeHint(self) -> QtCore.QSize:
        font = self.fontMetrics()
        return QtCore.QSize(54 * font.horizontalAdvance("x"), 34 * font.height())

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        self.form["cube"].dragEnterEvent(event)

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        is_model = dropped_paths(event)[0].lower().endswith((".leafcube", ".json"))
        self.form["model" if is_model else "cube"].dropEvent(event)

    def map(self) -> None:
        def start() -> None:
            if self.cube.info is None:
                raise LeafcubeError(tr("Choose a cube first."), "cube")
            request = self.form.map_request(self.cube.info)
            self.runner.start(request, lambda result: self._finish(request, result), self._fail)

        if self.cube.info is None and self.form["cube"].state():
            # The check is still under way, or it failed and the file may since have been mended.
            self.cube.check()
            self._map_when_checked = True
        else:
            self.form.clear_errors()
            self._attempt(start)

    def preview(self) -> None:
        def ask() -> None:
            if self.cube.info is not None:
                window, output = self.form.view_window(self.cube.info), self._host.picture_file()
                self.outcome.say(tr("Previewing…"))
                self._previewing.ask(
                    self.form.request(PreviewRequest, window=window, output=output)
                )

        self._attempt(ask)

    def try_demo(self) -> None:
        request = DemoRequest(folder=settings.free_result("sample-data", ""))
        self._attempt(lambda: self.runner.start(request, self._load_demo, self._fail))

    def _attempt(self, start: Callable[[], None]) -> None:
        self.outcome.say()
        self.next_steps.offer(None)
        try:
            start()
        except LeafcubeError as error:
            self._fail(error)

    def _fail(self, error: LeafcubeError) -> None:
        self.outcome.say()
        error.field = "cube" if error.field == "cubes" else error.field
        self.form.explain(error, self.outcome)

    def _fail_to_match(self, error: LeafcubeError) -> None:
        if not (self.cube.info and str(error) in self.cube.info.doubts):
            self.form.explain(error, self.matching.expected)

    def _edited(self, name: str) -> None:
        if name == "cube":
            self._take_cube(show=not self.form["cube"].holds_layer)
        elif name in _CHECKED:
            self.form.remember_cube()
            self.cube.check()
        elif name in _MATCHED:
            self.form.remember_cube()
            self._match()

    def _take_cube(self, show: bool) -> None:
        self.form.recall_cube()
        self.matching.plot.ticked = self.form.ticked
        self.demo_note.say()
        self.demo_button.setVisible(not self.form["cube"].state())
        self.cube.check(show)

    def _take_several(self, files: list[str]) -> None:
        """A header and its data are one cube."""
        if len({Path(file).with_suffix("") for file in files}) > 1 and self.form.kind is MapRequest:
            self.screen_wanted.emit("map", self.form.states(Adapts) | {"cubes": files})

    def _tick(self) -> None:
        self.form.ticked = self.matching.plot.ticked
        self.form.remember_cube()
        self._match(keep_plot=True)

    def _match(self, keep_plot: bool = False) -> None:
        request = None
        self.result = None
        self.form.clear_errors()
        if self.cube.info and self.form.kind is MapRequest and self.form["model"].state():
            try:
                request = self.form.request(MatchRequest)
            except LeafcubeError as error:
                self._fail_to_match(error)
        self.matching.start(request, keep_plot)
        wanted, self._map_when_checked = self._map_when_checked, False
        if wanted and self.cube.info is not None:
            self.map()

    def _refresh(self) -> None:
        """Follow a change of cube, model or match."""
        self._previewing.withdraw()
        if not self.runner.running:
            self.outcome.say()
            self.next_steps.offer(self.result)
        self.probe.clear(self.cube.info if self.matching.adapted else None)
        match = self.matching.match
        self.form.show_fields(classes=bool(match and match.card and match.card.classes))
        has_model = self.form.kind is MapRequest
        if self.tabs.isTabVisible(0) != has_model:
            for tab in (self.matching, self.probe):
                self.tabs.setTabVisible(self.tabs.indexOf(tab), has_model)
            self.tabs.setCurrentWidget(self.matching if has_model else self.details)
        self._enable()
        self._list_details()

    def _enable(self) -> None:
        self.map_button.setEnabled(not self.runner.running)
        self.demo_button.setEnabled(not self.runner.running)
        self.preview_button.setEnabled(self.matching.adapted)

    def _list_details(self) -> None:
        match = self.matching.match
        trust = trust_paragraph(match.card) if match and match.card else ""
        parts = (trust, in_words(self.result or match), in_words(self.cube.info))
        self.details.say(self.form.worded("\n\n".join(filter(None, parts))))

    def _finish(self, request: Any, result: MapResult) -> None:
        self.result = result
        self.form.succeeded(request)
        add_layers(self._host, result)
        self.next_steps.offer(result)
        self._list_details()
        self.outcome.say(in_brief(tr("Done"), result.maps[0]))
        self.matching.resume()

    def _show_preview(self, view: ViewResult) -> None:
        if view.summary is not None:
            self._host.show_map(view.summary, preview=True)
            self.outcome.say(in_brief(tr("Preview"), view.summary))

    def _load_demo(self, demo: DemoResult) -> None:
        settings.note_recent("vector", demo.polygons)
        self.form["model"].enter(str(demo.model))
        self.form["cube"].enter(str(demo.cube))
        self.demo_note.say(tr("Simulated data: nothing here was measured."), "warning")
        for summary in reversed(demo.maps):
            self._host.show_map(summary)
