import ast
from pathlib import Path
from unittest.mock import Mock

import pytest
from leafcube.plugin import entry
from leafcube.plugin.engine.interpreter import VERSION, find_interpreter

APP = "QGIS.app/Contents"
# The platform, sys.executable, sys.prefix, the interpreter to find, and other files that are there.
LAYOUTS = {
    "OSGeo4W": (
        *("win32", "QGIS 3.44/bin/qgis-ltr-bin.exe", "QGIS 3.44/apps/Python312"),
        *("QGIS 3.44/bin/python3.exe", "QGIS 3.44/apps/Python312/python.exe"),
    ),
    "qgis_process on OSGeo4W": (
        *("win32", "OSGeo4W/apps/qgis/bin/qgis_process.exe", "OSGeo4W/apps/Python312"),
        *("OSGeo4W/bin/python3.exe", "OSGeo4W/apps/Python312/python.exe"),
    ),
    "conda on Windows": ("win32", "env/Library/bin/qgis.exe", "env", "env/python.exe"),
    "macOS, with bin": ("darwin", f"{APP}/MacOS/QGIS", f"{APP}/MacOS", f"{APP}/MacOS/bin/python3"),
    "macOS, with a wrapper": (
        *("darwin", f"{APP}/MacOS/QGIS", f"{APP}/Frameworks"),
        *(f"{APP}/MacOS/python", f"{APP}/MacOS/python{VERSION}"),
    ),
    "conda on macOS": ("darwin", f"env/{APP}/MacOS/QGIS", "env", f"env/bin/python{VERSION}"),
    "Linux": ("linux", "usr/bin/qgis.bin", "usr", f"usr/bin/python{VERSION}", "usr/bin/python3"),
    "a virtual environment": ("linux", "venv/bin/python", "venv", "venv/bin/python"),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_interpreter_is_found_and_is_never_qgis(layout, tmp_path):
    platform, *names = layout
    executable, prefix, wanted, *others = (tmp_path / name for name in names)
    for path in (executable, wanted, *others):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert find_interpreter(executable, prefix, platform) == wanted
    for path in (wanted, *others):
        path.unlink()
    assert find_interpreter(executable, prefix, platform) is None


def test_an_old_python_gets_one_sentence(monkeypatch):
    for path in (Path(entry.__file__), Path(entry.__file__).parents[1] / "__init__.py"):
        ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 7))
    monkeypatch.setattr(entry, "OLDEST_PYTHON", (9, 0))
    iface = Mock()
    plugin = entry.load(iface)
    plugin.initGui()
    plugin.unload()
    assert "Python 3.11 or newer" in iface.messageBar().pushWarning.call_args.args[1]
