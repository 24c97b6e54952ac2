"""The plugin's ZIP in each real QGIS of `LEAFCUBE_QGIS`. docs/qgis.md lists the variables."""

import ast
import json
import os
from pathlib import Path

import pytest
from builders.plots import write_gigabyte
from builders.real_qgis import Qgis, installations, workers_in
from builders.survey import write_survey

INSIDE = Path(__file__).parent / "inside"
REQUIRED = os.environ.get("LEAFCUBE_REQUIRE_QGIS") == "1"
JOURNEY = ("install", "engine", "dock", "algorithms", "mishaps", "threads", "jobs", "strain")
# Each script ends with the tuple of its steps, and can be imported only inside QGIS.
STEPS = [
    name.id
    for script in JOURNEY
    for name in ast.parse((INSIDE / f"{script}.py").read_text("utf-8")).body[-1].value.elts
]


def drive(qgis, scripts, **given):
    gigabyte = write_gigabyte(qgis.folder / "gigabyte.bil")
    python = None if REQUIRED else os.environ.get("LEAFCUBE_PYTHON")
    paths = (INSIDE / f"{script}.py" for script in scripts)
    record = qgis.drive(*paths, python=python, gigabyte=gigabyte, **given)
    gigabyte.with_suffix(".bil").unlink()
    return record


@pytest.fixture(
    scope="module", params=installations() or [None], ids=lambda path: path and path.name
)
def qgis(request, tmp_path_factory):
    if request.param is None or not (request.param / "bin" / "qgis").exists():
        (pytest.fail if REQUIRED else pytest.skip)("no real QGIS: set LEAFCUBE_QGIS to its folder")
    return Qgis(request.param, tmp_path_factory.mktemp("qgis"))


@pytest.fixture(scope="module")
def journey(qgis, request):
    try:
        data = request.getfixturevalue("data")
    except pytest.skip.Exception:
        data = None
    return drive(qgis, JOURNEY, data=data, survey=write_survey(qgis.folder / "survey"))


@pytest.fixture(scope="module")
def race(qgis, tmp_path_factory):
    """In a profile of its own, so that it can be run alone."""
    alone = Qgis(qgis.prefix, tmp_path_factory.mktemp("race"))
    return figures(drive(alone, ("install", "engine", "race")), "time_a_map")


def figures(record, step):
    assert step in record, record["stderr"]
    assert not record[step]["fault"], record[step]["fault"]
    print(step, record[step]["figures"])
    return record[step]["figures"]


@pytest.mark.parametrize("step", [step for step in STEPS if step != "map_real_cubes"])
def test_step(journey, step):
    figures(journey, step)


def test_real_leaves_map_real_cubes(journey, data):
    medians = figures(journey, "map_real_cubes")
    assert all(
        10 < medians[cube] < 80 for cube in ("cubert_hydresgeo", "enmap_potsdam", "neon_sjer")
    )


@pytest.mark.timed
def test_training_on_real_leaves_never_stalls_the_event_loop(journey, data):
    assert figures(journey, "map_real_cubes")["stall"] < 0.1


@pytest.mark.timed
@pytest.mark.parametrize("step", ["train", "cancel_and_kill"])
def test_the_event_loop_never_stalls(journey, step):
    assert figures(journey, step)["stall"] < 0.1


@pytest.mark.timed
def test_the_dock_maps_no_slower_than_the_shell(race):
    assert race["dock"]["seconds"] <= race["shell"]["seconds"]


def test_qgis_exits_cleanly_with_no_heavy_module_worker_or_unfinished_map(qgis, journey):
    assert figures(journey, "unload_and_reload")["heavy modules"] == []
    assert journey["exit"] == 0, journey["stderr"]
    assert not workers_in(qgis.folder)
    left = [path.name for path in (qgis.folder / "results").iterdir()]
    assert not [name for name in left if name.startswith((".", "unfinished"))]


@pytest.mark.timed
def test_loading_adds_little_to_the_start_of_qgis(qgis, journey):
    qgis.settings.write_text(qgis.settings.read_text().replace("leafcube=true", "leafcube=false"))
    assert figures(qgis.drive(INSIDE / "start.py"), "load")["seconds"] < 0.2


def test_qgis_process_runs_an_algorithm(qgis, journey):
    qgis.run("qgis_process", "plugins", "enable", "leafcube")
    output = qgis.folder / "process.leafcube"
    given = {"SPECTRA": qgis.folder / "plots.csv", "TARGET": "cover", "OUTPUT": output}
    given |= {"LEVEL": "canopy", "LEARNER": "plsr"}
    parameters = (f"{name}={value}" for name, value in given.items())
    ended = qgis.run("qgis_process", "run", "leafcube:train", "--json", "--", *parameters)
    if "Command --noversioncheck not known" in ended.stderr:
        pytest.xfail("Debian's qgis_process script passes an option that this QGIS refuses")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    results = json.JSONDecoder().raw_decode(ended.stdout[ended.stdout.index("{") :])[0]["results"]
    assert results["SAMPLES"] == 60 and results["RMSE"] < 1 and output.is_file()
