"""One offscreen desktop window with real workers. `QT_API=pyqt6` runs it all on PyQt6."""

import os
import sys
import traceback

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    from leafcube.plugin.qt import QtCore, QtWidgets

    if os.environ.get("QT_API", "").lower() == "pyqt6":
        assert QtCore.QT_VERSION_STR.startswith("6"), "QT_API asks for PyQt6, which is absent"
    made = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    made.setOrganizationName("LeafcubeTests")
    QtCore.QStandardPaths.setTestModeEnabled(True)
    store = QtCore.QSettings
    store.setDefaultFormat(store.Format.IniFormat)
    folder = tmp_path_factory.mktemp("settings")
    store.setPath(store.Format.IniFormat, store.Scope.UserScope, str(folder))
    return made


@pytest.fixture(autouse=True)
def results(application, tmp_path, monkeypatch):
    """Fresh settings and results folder. An exception in a slot fails the test."""
    from leafcube.plugin import settings
    from leafcube.plugin.qt import QtCore

    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda *e: faults.extend(traceback.format_exception(*e)))
    monkeypatch.delenv("LEAFCUBE_PYTHON", raising=False)
    QtCore.QSettings().clear()
    settings.remember("results", str(tmp_path / "results"))
    yield tmp_path / "results"
    assert not faults, "".join(faults)


@pytest.fixture(scope="session")
def window(application):
    from builders.driving import wait_until
    from leafcube.plugin.window.main_window import MainWindow

    made = MainWindow()
    made.resize(1366, 730)
    made.show()
    assert wait_until(lambda: made.host.engine.finding).runtime
    yield made
    made.workbench.close()


@pytest.fixture
def workbench(window, results):
    """New screens on an empty map, with the same warm workers."""
    from leafcube.plugin.qt import QtCore
    from leafcube.plugin.screens.workbench import Workbench

    window.workbench.panel.deleteLater()
    QtCore.QCoreApplication.sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete)
    window.host.list.clear()
    window.host.view.layers = []
    window.workbench = made = Workbench(window.host, window.workbench.dock)
    made.panel.show()
    yield made
    made.panel.form["cube"].enter(None)
    for screen in (made.panel, *made.dialogs.values()):
        screen.runner.stop()
    for dialog in made.dialogs.values():
        dialog.hide()


@pytest.fixture(scope="session")
def cover_model(tmp_path_factory):
    from builders.plots import write_plots
    from leafcube.core.jobs.catalogue import run
    from leafcube.core.jobs.requests.training import TrainRequest

    folder = tmp_path_factory.mktemp("model")
    request = TrainRequest(
        spectra=(write_plots(folder / "plots.csv"),),
        target="cover",
        units="%",
        level="canopy",
        learner="plsr",
        features="bands",
        output=folder / "cover.leafcube",
    )
    return run(request).output


@pytest.fixture
def field(tmp_path):
    from builders.plots import write_field

    return write_field(tmp_path / "field.bil")


@pytest.fixture
def panel(workbench, field, cover_model):
    """The dock, with a cube on the map and a model adapted to it."""
    from builders.driving import adapt, drop, wait_until

    drop(workbench.panel, cover_model)
    drop(workbench.panel, field)
    adapt(workbench.panel)
    wait_until(lambda: workbench.host.view.layers)
    return workbench.panel
