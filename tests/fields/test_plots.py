import numpy as np
import pytest
import shapely
from builders.ground import (
    CENTRES_NM,
    NORTH,
    SOIL,
    UTM,
    WEST,
    canopy,
    grid_in,
    moved,
    pixel_box,
    utm_grid,
    write_cube,
    write_layer,
)
from leafcube.core.cubes import blocks
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.errors import LeafcubeError
from leafcube.core.fields.plots import plot_spectra

GRID = utm_grid(pixel=1.0)
SCENE = canopy(0.8, np.random.default_rng(0).uniform(0.3, 0.6, (30, 40)))
SCENE[:, 30:] = SOIL
SCENE[25:] = 0


def cube(folder, name="a", grid=GRID, scene=SCENE, good=None):
    return open_cube(write_cube(folder / f"{name}.img", grid, scene, good=good), Overrides())


@pytest.mark.parametrize("block_values", [2_200_000, 3000])
@pytest.mark.parametrize("turn_deg", [0, 25])
def test_the_mean_of_each_plots_vegetation(tmp_path, monkeypatch, block_values, turn_deg):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", block_values)
    grid = utm_grid(pixel=1.0, turn_deg=turn_deg)
    boxes = {
        "green": (2, 3, 8, 9),
        "overlap": (5, 5, 12, 7),
        "half": (26, 20, 34, 29),
        "tiny": (4.1, 6.1, 4.3, 6.3),
        "bare": (32, 2, 38, 8),
        "fill": (2, 26, 8, 29),
        "far": (200, 0, 210, 9),
    }
    layer = [moved(pixel_box(grid, *box), UTM, "EPSG:4326") for box in boxes.values()]
    at = write_layer(
        tmp_path / "p.gpkg", layer, "EPSG:4326", spad=np.arange(7.5, 14), plot=list(boxes)
    )
    samples = plot_spectra([cube(tmp_path, grid=grid)], at)
    assert samples.ids == ("green", "overlap", "half", "tiny")
    parts = [SCENE[3:9, 2:8], SCENE[5:7, 5:12], SCENE[20:25, 26:30], SCENE[6:7, 4:5]]
    assert samples.reflectance == pytest.approx(
        np.array([each.mean(axis=(0, 1)) for each in parts])
    )
    assert samples.columns["pixels"] == ("36", "14", "20", "1")
    assert samples.columns["vegetated_share"][2] == "0.5"
    assert samples.columns["spad"] == ("7.5", "8.5", "9.5", "10.5")
    assert samples.level == "canopy" and set(samples.bands.fwhm_nm) == {10}
    assert samples.notes[0].endswith("fill, far.") and samples.notes[1].endswith(
        "vegetation: bare."
    )


def test_points_and_buffers(tmp_path):
    cubes = [cube(tmp_path)]
    at = write_layer(tmp_path / "p.gpkg", [shapely.Point(WEST + 10.5, NORTH - 8.5)])
    assert plot_spectra(cubes, at).reflectance[0] == pytest.approx(SCENE[8, 10])
    around = SCENE[7:10, 9:12].mean(axis=(0, 1))
    assert plot_spectra(cubes, at, 1.6).reflectance[0] == pytest.approx(around)
    with pytest.raises(LeafcubeError, match="leaves nothing"):
        plot_spectra(cubes, at, -1)
    at = write_layer(tmp_path / "q.gpkg", [pixel_box(GRID, 7, 5, 14, 12)])
    assert plot_spectra(cubes, at, -2).reflectance[0] == pytest.approx(around)


def test_flight_lines_are_pooled_on_their_shared_good_bands(tmp_path):
    east = grid_in(UTM, WEST + 24, NORTH, 1.0)
    cubes = [
        cube(tmp_path, good=CENTRES_NM != 500),
        cube(tmp_path, "b", east, canopy(0.6), CENTRES_NM < 940),
    ]
    at = write_layer(
        tmp_path / "p.gpkg", [pixel_box(GRID, 20, 0, 26, 1), pixel_box(GRID, 50, 0, 52, 2)]
    )
    samples = plot_spectra(cubes, at)
    shared = (CENTRES_NM != 500) & (CENTRES_NM < 940)
    pooled = (SCENE[0, 20:26].sum(axis=0) + 2 * canopy(0.6)) / 8
    assert samples.ids == ("1", "2")
    assert samples.reflectance == pytest.approx(np.array([pooled, canopy(0.6)])[:, shared])


def test_a_plot_that_is_mostly_off_the_cubes_says_so(tmp_path):
    boxes = {"whole": (2, 3, 8, 9), "edge": (-18, 3, 2, 9), "fill": (2, 24, 8, 29)}
    layer = [pixel_box(GRID, *box) for box in boxes.values()]
    at = write_layer(tmp_path / "p.gpkg", layer, plot=list(boxes))
    samples = plot_spectra([cube(tmp_path)], at)
    assert samples.columns["imaged_share"] == ("1.0", "0.1", "0.2")
    assert samples.notes[-1].endswith("that part alone: edge, fill.")
    west = cube(tmp_path, "b", grid_in(UTM, WEST - 40, NORTH, 1.0), canopy(0.6))
    assert plot_spectra([cube(tmp_path), west], at).columns["imaged_share"][1] == "1.0"


def test_plots_without_anything_to_take(tmp_path):
    cubes = [cube(tmp_path)]
    for box, message in (((32, 2, 38, 8), "no vegetation"), ((90, 0, 99, 9), "Nothing in")):
        with pytest.raises(LeafcubeError, match=message):
            plot_spectra(cubes, write_layer(tmp_path / f"{box[0]}.gpkg", [pixel_box(GRID, *box)]))
