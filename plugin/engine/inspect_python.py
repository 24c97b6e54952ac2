"""A script that any Python 3.8 or newer can run: it prints, as JSON, what that Python lacks.

Its argument is a requirements file of NAME>=VERSION lines. It imports none of the libraries.
"""

import json
import re
import sys
from importlib import metadata, util
from pathlib import Path


def _numbers(version: str) -> "list[int]":
    return [int(part) for part in re.findall(r"\d+", version)]


def _is_met(name: str, oldest: str) -> bool:
    try:
        return _numbers(metadata.version(name)) >= _numbers(oldest)
    except metadata.PackageNotFoundError:
        return False


def _pip() -> "list[str]":
    """Python's arguments that run pip: the installed one, or else the wheel meant for venvs."""
    if util.find_spec("pip"):
        return ["-m", "pip"]
    folders = [Path("/usr/share/python-wheels")]
    ensurepip = util.find_spec("ensurepip")
    if ensurepip and ensurepip.origin:
        folders.insert(0, Path(ensurepip.origin).parent / "_bundled")
    return [str(wheel / "pip") for folder in folders for wheel in folder.glob("pip-*.whl")][:1]


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    wanted = re.findall(r"^([\w.-]+)(?:\s*>=\s*([\d.]+))?", text, re.MULTILINE)
    missing = [name for name, oldest in wanted if not _is_met(name, oldest)]
    print(json.dumps({"version": sys.version_info[:2], "missing": missing, "pip": _pip()}))
