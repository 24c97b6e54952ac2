"""Whole routes to water demand, from the files that users start with."""

import csv

import numpy as np
import pytest
import rasterio
from builders import hyperion
from builders.ground import (
    CENTRES_NM,
    SOIL,
    canopy,
    grid_in,
    moved,
    pixel_box,
    write_layer,
    write_mosaic,
)
from leafcube.core.jobs.catalogue import run
from leafcube.core.jobs.requests.fields import FieldsRequest, WaterDemandRequest
from leafcube.core.jobs.requests.mapping import MapRequest
from leafcube.core.jobs.requests.training import TrainRequest


def values_of(path):
    with rasterio.open(path) as raster:
        return raster.read(1)


def test_a_model_of_the_map_finds_red_and_near_infrared_and_carries_over(tmp_path, data):
    *tiles, other = sorted((data / "cubes" / "enmap_potsdam").glob("*.tif"))
    mosaic, demand = write_mosaic(tmp_path / "mosaic.vrt", tiles), tmp_path / "demand.tif"
    run(WaterDemandRequest(cube=mosaic, eto=5, output=demand))
    model = tmp_path / "demand.leafcube"
    options = {"target": "reference", "recipe": "water-demand", "units": "mm/day"}
    trained = run(TrainRequest(spectra=(mosaic,), reference=demand, output=model, **options))
    assert trained.r2 > 0.9
    assert any("spatial blocks, each held out" in note for note in trained.notes)
    significant = np.array([float(row[0].split()[0]) for row in trained.card.tables[0].rows])
    assert np.any((significant > 620) & (significant < 690))
    assert np.any((significant > 760) & (significant < 920))

    run(MapRequest(model=str(model), cubes=(other,), output=tmp_path / "modelled.tif"))
    run(WaterDemandRequest(cube=other, eto=5, output=tmp_path / "direct.tif"))
    errors = values_of(tmp_path / "modelled.tif") - values_of(tmp_path / "direct.tif")
    assert np.isfinite(errors).mean() > 0.7
    assert np.nanmean(errors**2) ** 0.5 < 0.4


def test_a_simulated_hyperion_download_and_a_week_of_weather_give_volumes(tmp_path):
    ndvi = np.array([0.85, 0.6, 0.35])
    water = np.interp(CENTRES_NM, [450, 560, 700, 950], [0.03, 0.035, 0.01, 0.002])
    kinds = [
        np.interp(hyperion.CENTRES_NM, CENTRES_NM, each) for each in (*canopy(ndvi), SOIL, water)
    ]
    scene = np.tile(np.repeat(kinds, 10, axis=0), (40, 1, 1))
    scene[..., hyperion.CENTRES_NM > 1400] *= np.repeat([0.25, 0.5, 0.8, 1.3, 0.5], 10)[:, None]
    download = hyperion.write_scene(tmp_path / "scene.zip", hyperion.digital_numbers(scene))
    days = "".join(f"{day}/06/2003;7,5\n" for day in range(19, 26))
    (tmp_path / "week.csv").write_text("Date;ETo (mm)\n" + days)
    grid = grid_in("EPSG:32612", hyperion.TRANSFORM[2], hyperion.TRANSFORM[5], 30)
    layer = [moved(pixel_box(grid, x, 5, x + 10, 25), grid.crs, "EPSG:4326") for x in (0, 10, 20)]
    fields = write_layer(tmp_path / "fields.kml", layer, "EPSG:4326", Name=["A", "B", "C"])

    run(WaterDemandRequest(cube=download, weather=tmp_path / "week.csv", output=tmp_path / "w.tif"))
    run(FieldsRequest(map=tmp_path / "w.tif", polygons=fields, output=tmp_path / "fields.csv"))
    rows = list(csv.DictReader((tmp_path / "fields.csv").read_text("utf-8-sig").splitlines()))
    true_m3 = (1.457 * ndvi - 0.1725) * 7 * 7.5 / 1000 * 200 * 900
    assert [float(row["volume_m3"]) for row in rows] == pytest.approx(true_m3, rel=0.1)
