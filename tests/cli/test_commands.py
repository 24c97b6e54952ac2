"""The command as a process: its output, its exit status, and what a failure leaves."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import leafcube
import numpy as np
import pytest
from builders import farm

COMMAND = [sys.executable, "-m", "leafcube"]


def command(folder, line, **options):
    return subprocess.run(
        [*COMMAND, *line.split()], cwd=folder, capture_output=True, text=True, **options
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("поле с пробелом")
    chlorophyll, spectra = farm.canopies()
    farm.write_csv(folder / "plots.csv", spectra, chl=chlorophyll)
    farm.write_scene(folder / "cube.img")
    farm.write_scene(folder / "large.img", farm.scene(900, 900)[1])
    farm.write_scene(folder / "plain.img", wavelength=None, fwhm=None, wavelength_units=None)
    farm.write_scene(folder / "cut.img")
    (folder / "cut.img").write_bytes((folder / "cube.img").read_bytes()[:-500])
    leafcube.save_model(farm.canopy_model(learner="svr"), folder / "model.leafcube")
    return folder


def test_train_map_and_info_print_one_json_object(folder, tmp_path):
    trained = command(
        folder,
        f"train plots.csv --target chl --level canopy --learner plsr --json "
        f"-o {tmp_path}/m.leafcube",
    )
    figures = json.loads(trained.stdout)
    assert figures["samples"] == 120 and figures["r2"] > 0.9 and figures["mae"] < figures["rmse"]
    assert figures["rpd"] == pytest.approx(farm.canopies()[0].std() / figures["rmse"], rel=0.01)
    assert (
        json.loads(command(folder, f"info {tmp_path}/m.leafcube --json").stdout)["rmse"]
        == figures["rmse"]
    )
    done = command(folder, f"map {tmp_path}/m.leafcube cube.hdr -o {tmp_path}/map.tif --json")
    (summary,) = json.loads(done.stdout)["maps"]
    assert summary["median"] == pytest.approx(np.median(farm.scene()[0]), abs=3)
    assert (
        json.loads(command(folder, f"info {tmp_path}/map.tif --json").stdout)["summary"]["median"]
        == summary["median"]
    )
    cube = json.loads(command(folder, "info cube.img --json").stdout)
    assert (cube["width"], cube["height"], cube["scale"], cube["crs"]) == (
        12,
        10,
        10000,
        "EPSG:32633",
    )
    assert cube["wavelengths_nm"] == farm.CAMERA_NM.tolist() and all(cube["good_bands"])
    assert trained.stderr == done.stderr == ""


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("train none.csv --target chl -o OUT.leafcube", "Check the path"),
        ("train plots.csv --target chlorophyl -o OUT.leafcube", "chl"),
        ("train plots.csv -o OUT.leafcube", "--target"),
        ("train plots.csv --target chl --learner rf --set trees=3 -o OUT.leafcube", "n_estimators"),
        ("map none.leafcube cube.hdr -o OUT.tif", "starter model"),
        ("map plots.csv cube.hdr -o OUT.tif", "not a Leafcube model"),
        ("map model.leafcube none.hdr -o OUT.tif", "Check the path"),
        ("map model.leafcube cut.hdr -o OUT.tif", "again"),
        ("map model.leafcube plain.hdr -o OUT.tif", "--wavelengths"),
        ("map model.leafcube cube.hdr -o OUT.png", ".tif"),
        ("map model.leafcube cube.hdr large.hdr -o OUT.tif", "folder"),
        ("map chlorophyll cube.hdr --leaf-area 5 2 -o OUT.tif", "lower value first"),
        ("predict model.leafcube plots.csv -o plots.csv --overwrite", "is an input"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_no_output(folder, tmp_path, line, advice):
    done = command(folder, line.replace("OUT", f"{tmp_path}/out"))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert advice in done.stderr
    assert not list(tmp_path.iterdir())


def mapping_large(folder, output):
    """A running map that has begun to write."""
    line = f"map model.leafcube large.hdr --overwrite -o {output}".split()
    process = subprocess.Popen([*COMMAND, *line], cwd=folder, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not list(output.parent.glob(".leafcube-draft-*/*")):
        time.sleep(0.001)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_map_keeps_the_earlier_one(folder, tmp_path, stop):
    output = tmp_path / "map.tif"
    output.write_text("earlier")
    process = mapping_large(folder, output)
    process.send_signal(stop)
    message = process.communicate()[1]
    assert output.read_text() == "earlier"
    if stop != signal.SIGKILL:
        assert (process.returncode, message.count("\n")) == (130, 1) and "Stopped" in message
        assert list(tmp_path.iterdir()) == [output]


def test_a_cube_that_shrinks_while_it_is_read(folder, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    for name in ("model.leafcube", "large.hdr", "large.img"):
        (work / name).write_bytes((folder / name).read_bytes())
    process = mapping_large(work, tmp_path / "map.tif")
    os.truncate(work / "large.img", 1000)
    assert "shorter" in process.communicate()[1] and process.returncode == 2
    assert list(tmp_path.iterdir()) == [work]


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_a_full_disk_keeps_the_earlier_map(folder, tmp_path, share):
    line = f"map model.leafcube large.hdr --overwrite -o {tmp_path}/map.tif"
    command(folder, line, check=True)
    earlier = (tmp_path / "map.tif").read_bytes()
    room = int(share * len(earlier))
    done = command(
        folder, line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "disk has room" in done.stderr.splitlines()[-1]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_two_runs_share_one_cache(folder, tmp_path):
    environment = os.environ | {"LEAFCUBE_CACHE": str(tmp_path / "cache")}
    outputs = [tmp_path / "a.tif", tmp_path / "b.tif"]
    runs = [
        subprocess.Popen(
            [*COMMAND, "map", "chlorophyll", "cube.hdr", "-o", path], cwd=folder, env=environment
        )
        for path in outputs
    ]
    assert [run.wait() for run in runs] == [0, 0]
    np.testing.assert_array_equal(*map(farm.read_map, outputs))
    assert len(list((tmp_path / "cache" / "adapted").iterdir())) == 1


def imported(folder, line):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}


def test_help_and_map_load_no_library_that_they_do_not_need(folder, tmp_path):
    heavy = {"sklearn", "scipy", "numba", "matplotlib", "shapely", "h5py"}
    assert not imported(folder, "--help") & (heavy | {"rasterio", "numpy"})
    loaded = imported(folder, f"map model.leafcube cube.hdr -o {tmp_path}/map.tif")
    assert "rasterio" in loaded and not loaded & heavy


def test_the_worker_answers_each_line_and_outlives_bad_ones(folder):
    launch = Path(leafcube.__file__).parent / "core" / "cli" / "launch.py"
    requests = [{"job": "info", "request": {"file": name}} for name in ("none.hdr", "cube.hdr")]
    lines = "\n".join(["nonsense", *map(json.dumps, requests)]) + "\n"
    done = subprocess.run(
        [sys.executable, launch],
        input=lines,
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    ready, nonsense, missing, cube = map(json.loads, done.stdout.splitlines())
    assert "ready" in ready and "error" in nonsense and missing["field"] == "file"
    assert (cube["result"]["type"], cube["result"]["width"]) == ("CubeInfo", 12)
