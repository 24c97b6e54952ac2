import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from builders.driving import QTest
from leafcube.core.jobs.requests.inputs import inputs_of
from leafcube.core.jobs.requests.mapping import MapRequest
from leafcube.plugin.qt import Qt, QtCore, QtGui
from leafcube.plugin.wording import with_labels


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_command_opens_a_window_with_workers_and_ends_them_when_it_closes(tmp_path):
    places = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    command = [sys.executable, "-m", "leafcube", "gui"]
    with subprocess.Popen(command, env=os.environ | places, stderr=subprocess.PIPE) as program:
        try:
            deadline = time.monotonic() + 60
            while len(workers := workers_of(program.pid)) < 2 and program.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            program.send_signal(signal.SIGINT)
            assert b"Traceback" not in program.communicate(timeout=30)[1]
        finally:
            program.kill()
    assert program.returncode == 0 and len(workers) == 2
    assert not any(worker.exists() for worker in workers)


def workers_of(process_id):
    children = Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()
    return [Path("/proc", child) for child in children]


def test_the_wheel_zooms_about_the_pointer_and_keys_pan(panel, window):
    view, pointer = window.host.view, QtCore.QPointF(100, 200)
    under, (left, _) = view.place_of(pointer), view.corners()[0]
    idle = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    turn = QtCore.QPoint(0, 240)
    view.wheelEvent(QtGui.QWheelEvent(pointer, pointer, turn, turn, *idle, False))
    assert (view.place_of(pointer) - under).manhattanLength() < 1e-6
    assert under.x() - view.corners()[0][0] == pytest.approx((under.x() - left) / 1.3**2)
    QTest.keyClick(view, Qt.Key.Key_Right)
    assert view.place_of(pointer).x() > under.x()
    QTest.keyClick(view, Qt.Key.Key_Home)
    assert view.corners()[0][0] == pytest.approx(left, abs=1e-6)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Lower it (--min-ndvi).", "Lower it (“Vegetation threshold”)."),
        ("Run `leafcube reflectance --panels`.", "Run “Convert to reflectance” (“Panels”)."),
        ("a--scale.tif and my.leafcube map", "a--scale.tif and my.leafcube map"),
    ],
)
def test_commands_and_options_are_put_in_the_dialogs_words(said, shown):
    assert with_labels(said, inputs_of(MapRequest)) == shown
