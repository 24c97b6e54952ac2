import os
import signal
import threading
import time

import leafcube
import numpy as np
import pytest
from builders import farm
from builders.cubes import soil
from leafcube.core.mapping.saved import map_tags


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.leafcube"
    leafcube.save_model(farm.canopy_model(), path)
    return path


def flight_line(path, values, column, rotation="", **keys):
    place = f"{{UTM, 1, 1, {500000 + 2 * column}, 4000000, 2, 2, 33, North, WGS-84{rotation}}}"
    return farm.write_scene(path, values, map_info=place, **keys)


def test_a_campaign_passes_a_bad_cube_resumes_and_makes_a_mosaic(model, tmp_path):
    values = farm.scene(10, 30)[1]
    whole = leafcube.map_cube(model, leafcube.open_cube(values, farm.CAMERA_NM))
    second = values[:, 12:].copy()
    second[:, :2], second[:, 2:4] = 0, 1e4 * soil(farm.CAMERA_NM)
    lines = [
        flight_line(tmp_path / "a.img", values[:, :18], 0),
        flight_line(tmp_path / "b.img", second, 12),
    ]
    lines.insert(1, flight_line(tmp_path / "cut.img", values, 0))
    (tmp_path / "cut.img").write_bytes(b"\1" * 100)
    options = {"model": model, "cubes": [*lines, tmp_path / "a.img"], "output": tmp_path / "maps"}

    result = leafcube.run("map", **options)
    assert list(result.failed) == [str(lines[1])] and len(result.maps) == 2
    np.testing.assert_array_equal(
        farm.read_map(*result.mosaics), [whole.value, whole.uncertainty, whole.status]
    )

    kept, lost = (each.path for each in result.maps)
    written = kept.stat().st_mtime_ns
    lost.unlink()
    again = leafcube.run("map", **options)
    assert kept.stat().st_mtime_ns == written and lost.exists()
    assert [each.median for each in again.maps] == [each.median for each in result.maps]
    with pytest.raises(leafcube.LeafcubeError, match="from other inputs or options"):
        leafcube.run("map", **options, min_ndvi=0.5)
    assert kept.stat().st_mtime_ns == written


def test_rotated_lines_land_where_they_belong_in_the_mosaic(model, tmp_path):
    import rasterio

    flat = np.repeat(np.repeat(farm.scene(2, 2)[1], 15, 0), 15, 1)
    lines = [
        flight_line(tmp_path / "a.img", flat, 0),
        flight_line(tmp_path / "b.img", flat, 60, ", rotation=30"),
    ]
    result = leafcube.run("map", model=model, cubes=lines, output=tmp_path / "maps")
    moved = (tmp_path / "maps").rename(tmp_path / "moved & kept")
    line, mosaic = (
        rasterio.open(moved / path.name) for path in (result.maps[1].path, *result.mosaics)
    )
    with line, mosaic:
        places = [line.xy(row, column) for row in (7, 22) for column in (7, 22)]
        np.testing.assert_array_equal(list(mosaic.sample(places)), list(line.sample(places)))
        assert np.isnan(next(mosaic.sample([(500090, 3999990)]))[0])


def test_cubes_of_one_name_in_different_folders_get_their_own_maps(model, tmp_path):
    cubes = []
    for name in ("june", "july"):
        (tmp_path / name).mkdir()
        cubes.append(farm.write_scene(tmp_path / name / "cube.img"))
    result = leafcube.run("map", model=model, cubes=cubes, output=tmp_path / "maps")
    assert [each.path.stem for each in result.maps] == [
        "june_cube_chlorophyll",
        "july_cube_chlorophyll",
    ]


@pytest.mark.parametrize(
    ("day", "column", "mosaics"), [("08-01", 6, 0), ("06-05", 6, 1), ("08-01", 12, 1)]
)
def test_a_mosaic_does_not_blend_two_visits_to_one_ground(model, tmp_path, day, column, mosaics):
    values = farm.scene()[1]
    lines = [
        flight_line(tmp_path / "a.img", values, 0, acquisition_time="2024-06-03"),
        flight_line(tmp_path / "b.img", values, column, acquisition_time=f"2024-{day}"),
    ]
    result = leafcube.run("map", model=model, cubes=lines, output=tmp_path / "maps")
    assert (len(result.maps), len(list(tmp_path.glob("maps/*.vrt")))) == (2, mosaics)
    assert any("No mosaic" in note for note in result.notes) != mosaics


@pytest.mark.parametrize(
    ("day", "column", "width"), [("06-11", 6, 0), ("06-10", 6, 18), ("08-01", 12, 24)]
)
def test_a_later_run_keeps_visits_apart_as_one_run_does(model, tmp_path, day, column, width):
    for name, at, when in (("a", 0, "06-03"), ("b", column, day)):
        line = flight_line(tmp_path / f"{name}.img", None, at, acquisition_time=f"2024-{when}")
        result = leafcube.run("map", model=model, cubes=[line], output=tmp_path / "maps")
        assert map_tags(result.maps[0].path)["cube_date"] == f"2024-{when}"
    assert sum(farm.read_map(each).shape[2] for each in tmp_path.glob("maps/*.vrt")) == width
    assert any("(2024-06-03) and" in note for note in result.notes) == (not width)
    assert not any("cube_date" in map_tags(each) for each in result.mosaics)


@pytest.mark.parametrize("rotation", ["", ", rotation=10"])
@pytest.mark.parametrize(("name", "stays"), [("c", True), ("b", False)])
def test_an_earlier_mosaic_stays_unless_a_revisit_replaces_one_of_its_maps(
    model, tmp_path, rotation, name, stays
):
    def line(name, column, day):
        return flight_line(tmp_path / f"{name}.img", None, column, rotation, acquisition_time=day)

    options = {"model": model, "output": tmp_path / "maps", "overwrite": True}
    june = [line("a", 0, "2024-06-03"), line("b", 6, "2024-06-03")]
    (mosaic,) = leafcube.run("map", cubes=june, **options).mosaics
    result = leafcube.run("map", cubes=[line(name, 6, "2024-08-01")], **options)
    assert (result.mosaics, mosaic.exists()) == ((), stays)
    assert any("was removed" in note for note in result.notes) != stays


@pytest.mark.parametrize(("again", "width"), [(1, 24), (3, 0)])
def test_a_mosaic_holds_no_map_of_a_model_that_was_trained_again(tmp_path, again, width):
    for column, seed in ((0, 1), (12, again)):
        path = tmp_path / "model.leafcube"
        leafcube.save_model(farm.canopy_model(seed), path, overwrite=True)
        line = flight_line(tmp_path / f"{column}.img", None, column)
        result = leafcube.run("map", model=path, cubes=[line], output=tmp_path / "maps")
    assert sum(farm.read_map(each).shape[2] for each in result.mosaics) == width


def test_a_resumed_map_is_opened_once(model, tmp_path, monkeypatch):
    import rasterio

    lines = [flight_line(tmp_path / f"{n}.img", None, 12 * n) for n in range(2)]
    options = {"model": model, "cubes": lines, "output": tmp_path / "maps"}
    first = leafcube.run("map", **options)
    mosaic, opened, really_open = first.mosaics[0].read_text("utf-8"), [], rasterio.open

    def counting(path, *others, **keys):
        opened.append(path)
        return really_open(path, *others, **keys)

    monkeypatch.setattr(rasterio, "open", counting)
    again = leafcube.run("map", **options)
    assert opened == [each.path for each in first.maps]
    assert again.mosaics[0].read_text("utf-8") == mosaic


def test_a_resumed_run_keeps_the_doubts_about_its_maps(model, tmp_path):
    chlorophyll, spectra = farm.canopies()
    palest = np.tile(1e4 * spectra[chlorophyll.argmin()], (4, 4, 1)).astype("<i2")
    lines = [flight_line(tmp_path / f"{n}.img", palest, 4 * n) for n in range(2)]
    for _ in range(2):
        result = leafcube.run("map", model=model, cubes=lines, output=tmp_path / "maps")
        assert sum("lies beyond" in note for note in result.notes) == 2


def test_a_cluster_that_loses_a_worker_gives_the_same_maps(model, tmp_path):
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    values = farm.scene(300, 300)[1]
    lines = [flight_line(tmp_path / f"{n}.img", np.roll(values, n, 0), 300 * n) for n in range(8)]
    here = leafcube.run("map", model=model, cubes=lines, output=tmp_path / "here")
    folder, left = tmp_path / "there", []
    with (
        distributed.LocalCluster(
            2, 1, host="127.0.0.1", dashboard_address=None, silence_logs=50
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())

        def kill_it_while_it_writes():
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not list(
                folder.glob(f".leafcube-draft-{victim}-*")
            ):
                time.sleep(0.001)
            os.kill(victim, signal.SIGKILL)
            left.append(8 - len(list(folder.glob("*.tif"))))

        killer = threading.Thread(target=kill_it_while_it_writes)
        killer.start()
        there = leafcube.run(
            "map", model=model, cubes=lines, output=folder, scheduler=cluster.scheduler_address
        )
        killer.join()
    assert left[0] > 0 and not there.failed
    for ours, theirs in zip(here.maps, there.maps, strict=True):
        np.testing.assert_array_equal(farm.read_map(theirs.path), farm.read_map(ours.path))


def test_a_later_line_joins_the_mosaic_and_only_our_own_report_is_renewed(model, tmp_path):
    lines = [flight_line(tmp_path / f"{n}.img", farm.scene()[1], 12 * n) for n in range(3)]
    options = {"model": model, "output": tmp_path / "maps", "report": tmp_path / "report.html"}
    leafcube.run("map", cubes=lines[:2], **options)
    result = leafcube.run("map", cubes=lines[1:], **options)
    assert farm.read_map(*result.mosaics).shape == (3, 10, 36)
    options["report"].write_text("my own notes")
    with pytest.raises(leafcube.LeafcubeError, match="already exists"):
        leafcube.run("map", cubes=lines, **options)
    with pytest.raises(leafcube.LeafcubeError, match=r"must end in \.html"):
        leafcube.run(
            "map", model=model, cubes=lines[0], output=tmp_path / "a.tif", report=tmp_path / "a.tif"
        )
