"""The rules of QGIS's plugin repository."""

import configparser
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from leafcube.core.version import VERSION

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("dist") / "leafcube.zip"
    subprocess.run([sys.executable, "-S", ROOT / "scripts" / "make_zip.py", path], check=True)
    with zipfile.ZipFile(path) as opened:
        yield opened


def test_it_is_one_small_folder_of_text_with_the_licence(archive):
    names = archive.namelist()
    assert Path(archive.filename).stat().st_size < 25e6
    assert {"leafcube/LICENSE", "leafcube/__init__.py"} <= set(names)
    assert all(name.startswith("leafcube/") for name in names)
    assert not [name for name in names if re.search(r"/\.|__pycache__|/tests/", name)]
    assert not [name for name in names if b"\0" in archive.read(name) and name[-3:] != ".qm"]


def test_the_metadata_names_the_version_the_icon_and_every_dependency(archive):
    parser = configparser.ConfigParser()
    parser.read_string(archive.read("leafcube/metadata.txt").decode())
    general = parser["general"]
    assert general["version"] == VERSION
    assert "leafcube/" + general["icon"] in archive.namelist()
    required = re.findall(
        r"^[\w-]+", archive.read("leafcube/resources/requirements.txt").decode(), re.M
    )
    named = re.split(r", | and ", re.search(r"depends on (.*)\.", general["about"])[1])
    assert sorted(named) == sorted(required)


def test_the_screens_import_none_of_the_engines_libraries():
    script = "import sys, leafcube.plugin.screens.workbench; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {"rasterio", "sklearn", "numba", "scipy", "shapely", "h5py", "matplotlib"}
    assert not heavy & set(run.stdout.split())
