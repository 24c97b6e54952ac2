"""Starting a real QGIS, in a new profile and on a virtual screen of 1366 × 768."""

import json
import os
import runpy
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A new profile would look for news, fonts and plugin updates on the network.
_QUIET_PROFILE = """
[app]
plugin_installer\\checkOnStart=false
news-feed\\items\\httpsfeedqgisorg\\disabled=true
[fonts]
downloadMissingFonts=false
[plugin-manager]
automatically-check-for-updates=false
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
httpsfeedqgisorg\\disabled=true
"""


def installations():
    """The folders in `LEAFCUBE_QGIS`, each of which has a bin/qgis."""
    return [Path(each) for each in os.environ.get("LEAFCUBE_QGIS", "").split(os.pathsep) if each]


def workers_in(folder):
    """The commands of the running workers of a plugin that is installed under `folder`."""
    commands = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            commands.append(path.read_text(errors="replace"))
    return [each for each in commands if str(folder) in each and "launch.py" in each]


@dataclass
class Qgis:
    """`folder` takes the profile, the home folder and the ZIP."""

    prefix: Path
    folder: Path
    theme: str = "default"

    def __post_init__(self):
        self.settings = self.folder / "profiles" / "default" / "QGIS" / "QGIS3.ini"
        self.settings.parent.mkdir(parents=True)
        self.settings.write_text(f"{_QUIET_PROFILE}[UI]\nUITheme={self.theme}\n")
        runpy.run_path(str(ROOT / "scripts" / "make_zip.py"))["build"](self.folder / "leafcube.zip")

    def run(self, *command, **variables):
        """Run one of the installation's programs, with none of this Python's environment."""
        hidden = ("PYTHON", "VIRTUAL_ENV", "QT_", "LEAFCUBE_PYTHON")
        environment = {
            key: value for key, value in os.environ.items() if not key.startswith(hidden)
        }
        environment["PATH"] = f"{self.prefix / 'bin'}{os.pathsep}{environment['PATH']}"
        environment["QGIS_CUSTOM_CONFIG_PATH"] = str(self.folder)
        if (self.prefix / "conda-meta").is_dir():
            command = ("micromamba", "run", "-p", self.prefix, *command)
        return subprocess.run(
            ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24 -dpi 96", *map(str, command)],
            env=environment | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=1800,
        )

    def drive(self, *scripts, **given):
        """Run some scripts' steps inside QGIS, and give what `inside_qgis.run_steps` recorded."""
        record = self.folder / "record.json"
        record.unlink(missing_ok=True)
        given = {key: str(value) for key, value in given.items() if value}
        starter = self.folder / "start.py"
        starter.write_text(
            f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n"
            "from builders.inside_qgis import run_steps\n"
            f"run_steps({list(map(str, scripts))!r}, {str(self.folder)!r}, {given!r})\n"
        )
        options = ("--nologo", "--noversioncheck", "--profiles-path", self.folder)
        ended = self.run("qgis", *options, "--code", starter)
        assert record.exists(), ended.stdout + ended.stderr
        return json.loads(record.read_text()) | {"exit": ended.returncode, "stderr": ended.stderr}
