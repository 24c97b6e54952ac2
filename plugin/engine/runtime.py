"""Which Python runs the engine: one that the user names, the private libraries, or QGIS's own."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from ...core.folders import RESOURCES
from ..entry import OLDEST_PYTHON
from ..qt import QtCore, tr
from ..settings import recall
from .interpreter import VERSION, own_interpreter

REQUIREMENTS = RESOURCES / "requirements.txt"

# Wheels carry their own GDAL and PROJ, which QGIS's data and drivers would break.
_OF_QGIS = ("PROJ_", "GDAL_", "GEOTIFF_", "PYTHONPATH", "PYTHONSTARTUP")


@dataclass(frozen=True)
class Runtime:
    """A Python with its options, less the variables that start as in `hidden`, plus `variables`."""

    python: Path
    options: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    def start(self, process: QtCore.QProcess, *arguments: str | Path) -> None:
        environment = QtCore.QProcessEnvironment()
        inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith(self.hidden)}
        for name, value in (inherited | {"PYTHONIOENCODING": "utf-8"} | self.variables).items():
            environment.insert(name, value)
        process.setProcessEnvironment(environment)
        process.start(str(self.python), [*self.options, *map(str, arguments)])


@dataclass(frozen=True)
class Finding:
    """A `runtime` that has every library, or else the `problem`, in words.

    `pip` installs the libraries. It is None where installing cannot mend the problem.
    """

    runtime: Runtime | None = None
    problem: str = ""
    pip: Runtime | None = None


def private_folder(profile: Path) -> Path:
    """Compiled libraries fit one version of Python, and an update of QGIS may change that."""
    return profile / f"engine-python{VERSION}"


def chosen_python() -> str:
    """The other Python that the settings, or else `LEAFCUBE_PYTHON`, name; or nothing."""
    return recall("python") or os.environ.get("LEAFCUBE_PYTHON", "")


def find_runtime(profile: Path) -> Finding:
    """Ask the candidates what they have. This waits for them, so keep it off the GUI thread."""
    if chosen := chosen_python():
        return _examine_chosen(Path(chosen))
    python = own_interpreter()
    if python is None:
        return Finding(problem=tr("QGIS's Python was not found. Choose a Python in Settings."))

    folder = private_folder(profile)
    # -S hides every site-packages folder, so none of QGIS's libraries is mixed with these.
    private = Runtime(python, ("-S",), _OF_QGIS, {"PYTHONPATH": str(folder)})
    for runtime in (private, Runtime(python)) if folder.is_dir() else (Runtime(python),):
        report = _inspect(runtime)
        if report and not report["missing"]:
            return Finding(runtime)

    if not report:
        return _not_a_python(python)
    if not report["pip"]:
        problem = tr(
            "Leafcube installs its libraries with pip, which {python} lacks. Install your "
            "system's python3-pip package and check again, or choose another Python in Settings."
        )
        return Finding(problem=problem.format(python=python))
    problem = tr(
        "Leafcube needs some Python libraries. They go in a folder of its own, in your profile, "
        "and QGIS's packages are not touched. It takes a few minutes and about 800 MB."
    )
    return Finding(problem=problem, pip=Runtime(python, tuple(report["pip"]), _OF_QGIS))


def _examine_chosen(python: Path) -> Finding:
    runtime = Runtime(python, hidden=(*_OF_QGIS, "PYTHONHOME"))
    report = _inspect(runtime)
    if not report:
        return _not_a_python(python)
    if tuple(report["version"]) < OLDEST_PYTHON:
        problem = tr("{python} is older than Python 3.11. Choose a newer one in Settings.")
        return Finding(problem=problem.format(python=python))
    if report["missing"]:
        problem = tr(
            "{python} lacks recent versions of {names}. Install them there from {file}, or clear "
            "that Python in Settings."
        )
        names = ", ".join(report["missing"])
        return Finding(problem=problem.format(python=python, names=names, file=REQUIREMENTS))
    return Finding(runtime)


def _not_a_python(python: Path) -> Finding:
    problem = tr("{python} did not run as Python 3.11 or newer. Choose a Python in Settings.")
    return Finding(problem=problem.format(python=python))


def _inspect(runtime: Runtime) -> dict | None:
    process = QtCore.QProcess()
    runtime.start(process, Path(__file__).with_name("inspect_python.py"), REQUIREMENTS)
    process.closeWriteChannel()
    if not process.waitForFinished(60_000):
        process.kill()
        process.waitForFinished()
    try:
        return json.loads(bytes(process.readAllStandardOutput()).splitlines()[-1])
    except (ValueError, IndexError):
        return None
