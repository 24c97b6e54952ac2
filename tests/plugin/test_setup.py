"""The install button, with real pip and a tiny wheel in place of the engine's libraries."""

import sys
import zipfile

import pytest
from builders.driving import press, type_into, wait_until
from leafcube.plugin import settings
from leafcube.plugin.engine import installer, runtime
from leafcube.plugin.host import Host
from leafcube.plugin.qt import QtCore, QtWidgets
from leafcube.plugin.screens.setup import EngineSetup, SettingsDialog


def write_wheel(folder):
    with zipfile.ZipFile(folder / "leafcube_sprout-2.10-py3-none-any.whl", "w") as wheel:
        wheel.writestr("leafcube_sprout.py", "")
        about = "leafcube_sprout-2.10.dist-info/"
        wheel.writestr(
            about + "METADATA", "Metadata-Version: 2.1\nName: leafcube-sprout\nVersion: 2.10"
        )
        wheel.writestr(
            about + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(about + "RECORD", "")


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A host whose Python lacks the one library that is required, and its set-up panel."""
    requirements = tmp_path / "requirements.txt"
    requirements.write_text("leafcube-sprout>=2.9\n")
    for module in (installer, runtime):
        monkeypatch.setattr(module, "REQUIREMENTS", requirements)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    window = QtWidgets.QWidget()
    host = Host(window, tmp_path / "profile")
    setup = EngineSetup(host)
    setup.attach(QtWidgets.QVBoxLayout(window))
    window.show()
    wait_until(setup.isVisible)
    yield host, setup
    host.close()
    window.hide()


def test_cancel_and_failure_leave_nothing_and_a_retry_installs(bare, tmp_path, monkeypatch):
    host, setup = bare
    press(setup.install_button)
    press(setup.cancel_button)
    wait_until(setup.install_button.isVisible)
    assert "cancelled" in setup.stage.text() and not any(host.profile.iterdir())

    press(setup.install_button)
    wait_until(setup.install_button.isVisible)
    assert "could not be installed" in setup.stage.text() and not any(host.profile.iterdir())
    assert "leafcube-sprout" in setup.log.toPlainText()

    write_wheel(tmp_path)
    press(setup.install_button)
    wait_until(lambda: host.engine.ready)
    assert not setup.isVisible()
    assert list(host.profile.iterdir()) == [runtime.private_folder(host.profile)]

    monkeypatch.setenv("PROJ_LIB", "of QGIS")
    monkeypatch.setenv("GDAL_DRIVER_PATH", "of QGIS")
    process = QtCore.QProcess()
    script = (
        "import leafcube_sprout, os, importlib.util as u;"
        "print(u.find_spec('numpy'), 'of QGIS' in os.environ.values())"
    )
    host.engine.finding.runtime.start(process, "-c", script)
    process.waitForFinished()
    assert bytes(process.readAllStandardOutput()).split() == [b"None", b"False"]


@pytest.mark.parametrize("own", ["", "http://localhost:1"])
def test_the_hosts_proxy_serves_only_where_the_environment_names_none(bare, monkeypatch, own):
    host, setup = bare
    monkeypatch.setenv("https_proxy", own)
    monkeypatch.setattr(host, "proxy", lambda: "http://localhost:2")
    press(setup.install_button)
    given = host.engine.installer.findChild(QtCore.QProcess).processEnvironment()
    assert given.value("https_proxy") == (own or "http://localhost:2")


def test_another_python_is_checked_before_it_is_used(bare, tmp_path):
    host, setup = bare
    for python, problem in (
        (tmp_path / "nothing", "did not run as Python"),
        (sys.executable, "lacks recent versions of leafcube-sprout"),
    ):
        dialog = SettingsDialog(host, host.window)
        type_into(dialog.python, python)
        dialog.accept()
        assert settings.recall("python") == str(python)
        assert problem in wait_until(lambda: host.engine.finding).problem
        assert problem in setup.message.text() and not setup.install_button.isVisible()

    (tmp_path / "requirements.txt").write_text("numpy>=1.9\n")
    assert runtime.find_runtime(host.profile).runtime
    (tmp_path / "requirements.txt").write_text("numpy>=10.0\n")
    assert not runtime.find_runtime(host.profile).runtime
