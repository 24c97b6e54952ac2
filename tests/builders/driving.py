"""Driving the screens as a user would. It needs no pytest, so it also runs inside QGIS."""

import time
from importlib import import_module
from pathlib import Path

from leafcube.plugin.qt import Qt, QtCore, QtGui, QtWidgets

QTest = import_module(QtCore.QObject.__module__.replace("QtCore", "QtTest")).QTest


def pause(seconds):
    loop = QtCore.QEventLoop()
    QtCore.QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition, seconds=60):
    """Run the event loop until `condition()` is true, and give its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"After {seconds} s the screens said: {everything_said()}")
        pause(0.02)
    return value


def everything_said():
    from leafcube.plugin.widgets.labels import Message

    widgets = QtWidgets.QApplication.allWidgets()
    return [each.text() for each in widgets if isinstance(each, Message) and each.isVisible()]


def press(button):
    assert button.isVisible(), f"{button.text()} is hidden"
    assert button.isEnabled(), f"{button.text()} is disabled: {everything_said()}"
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def click_at(widget, x, y):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QtCore.QPoint(round(x), round(y)))


def type_into(editor, text):
    """Replace what an editor holds, by keyboard."""
    line = editor.findChild(QtWidgets.QLineEdit)
    line.selectAll()
    QTest.keyClick(line, Qt.Key.Key_Delete)
    line.insert(str(text))
    QTest.keyClick(line, Qt.Key.Key_Return)


def choose(editor, name):
    """Pick the entry of this name from an editor's list."""
    place = editor.box.findText(name)
    assert place >= 0, [editor.box.itemText(each) for each in range(editor.box.count())]
    editor.box.setCurrentIndex(place)
    editor.box.activated.emit(place)


def drop(widget, *paths):
    data = QtCore.QMimeData()
    data.setUrls([QtCore.QUrl.fromLocalFile(str(path)) for path in paths])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QtWidgets.QApplication.sendEvent(widget, QtGui.QDragEnterEvent(QtCore.QPoint(5, 5), *how))
    QtWidgets.QApplication.sendEvent(widget, QtGui.QDropEvent(QtCore.QPointF(5, 5), *how))


def finish(screen):
    """Wait for a screen's long job to end."""
    wait_until(lambda: not screen.runner.running, 300)


def adapt(panel):
    """Wait until the dock's model is adapted to its cube, or an error shows."""
    assert panel.form["cube"].state(), everything_said()
    errors = [row.error for row in panel.form.rows.values()] + [panel.matching.expected]
    wait_until(lambda: any(each.text() for each in errors), 300)
    assert panel.matching.adapted, everything_said()


class StallWatch:
    """The longest gap between a fast timer's ticks.

    `longest_s` leaves out the time for which other processes held every core, where Linux says
    how long that was. `by_the_clock_s` includes it.
    """

    def __enter__(self):
        self.longest_s = self.by_the_clock_s = 0.0
        self._last = time.perf_counter(), _queued_s()
        self._timer = QtCore.QTimer()
        self._timer.timeout.connect(self._tick)
        self._timer.start(5)
        return self

    def __exit__(self, *fault):
        self._tick()
        self._timer.stop()

    def _tick(self):
        now = time.perf_counter(), _queued_s()
        gap, queued = (after - before for after, before in zip(now, self._last, strict=True))
        self.by_the_clock_s = max(self.by_the_clock_s, gap)
        self.longest_s = max(self.longest_s, gap - queued)
        self._last = now


def _queued_s():
    counters = Path("/proc/thread-self/schedstat")
    return int(counters.read_text().split()[1]) / 1e9 if counters.exists() else 0.0
