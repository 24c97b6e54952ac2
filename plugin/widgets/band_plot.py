"""A cube's bands over a model's training spectra, where bad bands can be ticked off."""

import numpy as np

from ...core.jobs.requests.mapping import MatchResult
from ..qt import Qt, QtCore, QtGui, Signal, tr
from .labels import tip
from .plot import BLUE, GREEN, GREY, ORANGE, SpectrumPlot, tint


def band_list(numbers: set[int]) -> str:
    """Band numbers as the engine reads them: "1-7, 58"."""
    firsts = sorted(each for each in numbers if each - 1 not in numbers)
    lasts = sorted(each for each in numbers if each + 1 not in numbers)
    return ", ".join(f"{a}-{b}" if b > a else str(a) for a, b in zip(firsts, lasts, strict=True))


class BandPlot(SpectrumPlot):
    """`ticked` holds the numbers, from 1, of the bands that the user has ticked off."""

    ticked_changed = Signal()

    def __init__(self) -> None:
        super().__init__(tr("Band matching"), tr("Choose a cube and a model to match their bands."))
        self.match: MatchResult | None = None
        self.ticked: set[int] = set()
        # Places in order of wavelength: the one pointed at, and where a drag or Shift began.
        self._place: int | None = None
        self._anchor: int | None = None
        self._order = np.zeros(0, int)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        help = tr(
            "Click a band, or drag across several, to leave them out or take them back. "
            "By keyboard: the arrows, Shift for several, and Space."
        )
        self.setToolTip(tip(help))
        self.setAccessibleDescription(help)

    def show_match(self, match: MatchResult | None) -> None:
        self.match = match
        if match is None or len(match.centres_nm) != len(self._order):
            self._place = self._anchor = None
        if match is None:
            self.set_axes(None)
            return
        self._order = np.argsort(match.centres_nm, kind="stable")
        highest = np.nanmax(match.training.high) if match.training else 1
        self.set_axes(match.centres_nm, float(highest))
        self._label()

    def toggle(self, first: int, last: int) -> None:
        """Tick off the bands between two places; or take them back, if any is ticked off."""
        if self.match is not None:
            chosen = self._order[min(first, last) : max(first, last) + 1]
            numbers = set((chosen + 1).tolist())
            good = set((chosen[self.match.good[chosen]] + 1).tolist())
            if changed := (numbers & self.ticked) or good:
                self.ticked = self.ticked ^ changed
                self._label()
                self.ticked_changed.emit()

    def draw(self, painter: QtGui.QPainter) -> None:
        match, frame = self.match, self.frame
        if match is None:
            return
        lefts = self.x_of(match.centres_nm - 0.4 * match.fwhm_nm).tolist()
        rights = self.x_of(match.centres_nm + 0.4 * match.fwhm_nm).tolist()
        ticked = np.isin(np.arange(1, len(lefts) + 1), list(self.ticked))
        kinds = (BLUE, match.used & ~ticked), (GREY, ~match.good & ~ticked), (ORANGE, ticked)
        rug = 0.5 * self.fontMetrics().height()
        for colour, which in kinds:
            # One region for all of a kind, so that overlapping bands are no darker than the rest.
            region = QtGui.QRegion()
            for band in np.flatnonzero(which).tolist():
                width = max(round(rights[band] - lefts[band]), 1)
                region += QtCore.QRect(round(lefts[band]), 0, width, self.height())
            painter.save()
            painter.setClipRegion(region, Qt.ClipOperation.IntersectClip)
            painter.fillRect(frame, tint(colour, 0.16 if colour == BLUE else 0.35))
            painter.fillRect(frame.adjusted(0, frame.height() - rug, 0, 0), tint(colour))
            painter.restore()
        if match.training is not None:
            self.draw_envelope(painter, match.training)
        if self._place is not None and (self.underMouse() or self.hasFocus()):
            band = self._order[self._place]
            other = band if self._anchor is None else self._order[self._anchor]
            left, right = min(lefts[band], lefts[other]), max(rights[band], rights[other])
            painter.setPen(self.ink)
            painter.setBrush(tint(self.ink, 0.15))
            painter.drawRect(QtCore.QRectF(left, frame.top(), right - left, frame.height()))
            text = tr("Band {number}, {centre:.0f} nm")
            text = text.format(number=band + 1, centre=match.centres_nm[band])
            side = Qt.AlignmentFlag.AlignLeft
            if lefts[band] < frame.center().x():
                side = Qt.AlignmentFlag.AlignRight
            painter.drawText(frame.adjusted(4, 2, -4, 0), int(side), text)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        if self.match is not None:
            away = np.abs(self.x_of(self.match.centres_nm[self._order]) - event.pos().x())
            self._place = int(away.argmin())
            self.update()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._anchor = self._place

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._anchor is not None:
            self._toggle_chosen()

    def leaveEvent(self, event: QtCore.QEvent) -> None:
        self.update()

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        moves = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        moves |= {Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}
        if self.match is not None and event.key() in moves:
            place = self._place or 0
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._anchor = None
            elif self._anchor is None:
                self._anchor = place
            self._place = min(max(place + moves[event.key()], 0), len(self._order) - 1)
            self.update()
        elif event.key() == Qt.Key.Key_Space:
            self._toggle_chosen()
        else:
            super().keyPressEvent(event)

    def _toggle_chosen(self) -> None:
        anchor, self._anchor = self._anchor, None
        if self._place is not None:
            self.toggle(self._place if anchor is None else anchor, self._place)

    def _label(self) -> None:
        if self.match is not None:
            used = int(self.match.used.sum())
            bad = set((np.flatnonzero(~self.match.good) + 1).tolist()) - self.ticked
            entries = [
                (GREEN, tr("training"), self.match.training is not None),
                (BLUE, tr("{count} used").format(count=used), used),
                (GREY, tr("{count} bad").format(count=len(bad)), bad),
                (ORANGE, tr("{count} off").format(count=len(self.ticked)), self.ticked),
            ]
            self.legend = [(colour, text) for colour, text, shown in entries if shown]
        self.update()
