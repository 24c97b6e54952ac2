"""The dock's band matching: which bands a model will use, and the error to expect on them."""

from dataclasses import replace

from ...core.errors import LeafcubeError
from ...core.jobs.requests.mapping import MatchRequest, MatchResult
from ...core.jobs.wording import describe_error
from ..engine.service import Engine
from ..qt import QtCore, QtWidgets, Signal, tr
from ..widgets.band_plot import BandPlot
from ..widgets.labels import Message, button
from ..widgets.layouts import stack
from ..widgets.runner import Question, Runner

# Long enough for the next band to be ticked off before the model is refitted.
_PAUSE_MS = 700


class Matching(QtWidgets.QWidget):
    """Draws the bands at once, and then adapts the model if that has not been done."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.match: MatchResult | None = None
        self._request: MatchRequest | None = None
        self._asking = Question(engine, self._show, self._fail)
        self.plot = BandPlot()
        self.expected = Message()
        self.runner = Runner(engine)
        self._adapt_button = button(tr("Adapt the model to this cube"), self._adapt)
        self._adapt_button.hide()
        self.runner.cancelled.connect(self._adapt_button.show)
        self._pause = QtCore.QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.timeout.connect(self._adapt)
        layout = stack(self.plot, self.expected, self.runner, self._adapt_button, owner=self)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setStretch(0, 1)

    @property
    def adapted(self) -> bool:
        return self.match is not None and self.match.card is not None

    def start(self, request: MatchRequest | None, keep_plot: bool = False) -> None:
        """Forget the last match, and find that of `request` if there is one."""
        self._asking.withdraw()
        self._pause.stop()
        self.runner.stop()
        self._request, self.match = request, None
        self._adapt_button.hide()
        self.expected.say()
        if not keep_plot:
            self.plot.show_match(None)
        self._pause.setInterval(_PAUSE_MS if keep_plot else 0)
        self.changed.emit()
        if request is not None:
            self._asking.ask(replace(request, adapt=False))

    def resume(self) -> None:
        """Take up an adaptation that was cancelled, now that a map has done the work."""
        if not self._adapt_button.isHidden():
            self._adapt()

    def _adapt(self) -> None:
        self._adapt_button.hide()
        if self._request is not None:
            self.runner.start(replace(self._request, adapt=True), self._show, self._fail)

    def _show(self, match: MatchResult) -> None:
        first, self.match = self.match is None, match
        self.plot.show_match(match)
        if match.card is not None:
            error = describe_error(match.card)
            self.expected.say(tr("Error to expect on this sensor:\n{error}").format(error=error))
        elif first:
            self._pause.start()
        self.changed.emit()

    def _fail(self, error: LeafcubeError) -> None:
        self.failed.emit(error)
        self._adapt_button.setVisible(self.match is not None)
