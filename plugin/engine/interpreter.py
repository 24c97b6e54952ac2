"""Finding the Python behind QGIS. On Windows and macOS, `sys.executable` is QGIS itself."""

import sys
from pathlib import Path

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def find_interpreter(executable: Path, prefix: Path, platform: str) -> Path | None:
    """The interpreter of the running Python, from its `sys` values of those names."""
    beside = executable.parent
    if platform == "win32":
        # OSGeo4W's bin/python3.exe finds the DLLs beside it, which apps/Python3*/ lacks.
        places = [beside / "python3.exe", beside / "python.exe", prefix / "python.exe"]
        if prefix.parent.name.lower() == "apps":
            places.insert(0, prefix.parent.parent / "bin" / "python3.exe")
    else:
        places = [prefix / "bin" / f"python{VERSION}", prefix / "bin" / "python3"]
    if platform == "darwin":
        # Contents/MacOS/python, where a bundle has it, is a wrapper that sets PYTHONHOME.
        bundled = ["python", "bin/python3", f"python{VERSION}"]
        places = [beside / name for name in bundled] + places
    if executable.name.lower().startswith("python"):
        places.insert(0, executable)
    return next((place for place in places if place.is_file()), None)


def own_interpreter() -> Path | None:
    return find_interpreter(Path(sys.executable), Path(sys.prefix), sys.platform)
