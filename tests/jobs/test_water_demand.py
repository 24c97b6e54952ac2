import csv
from datetime import date, timedelta

import numpy as np
import pytest
import rasterio
from builders.ground import (
    CENTRES_NM,
    UTM,
    canopy,
    grid_in,
    moved,
    pixel_box,
    utm_grid,
    write_cube,
    write_layer,
)
from leafcube.core.errors import LeafcubeError
from leafcube.core.jobs.catalogue import run
from leafcube.core.jobs.requests.fields import FieldsRequest, WaterDemandRequest
from leafcube.core.jobs.requests.info import InfoRequest

GRID = utm_grid()
# Four strips of ten columns: a full crop, a sparse one, bare soil, and one under the Kc floor.
NDVI = np.repeat([0.8, 0.4, 0.15, 0.05], 10)
KC = np.array([0.9931, 0.4103, 0.04605, 0])
WEATHER = "date,eto,rain\n2023-07-05,4,0\n2023-07-06,5,10\n2023-07-07,6,0\n"


def demand(folder, grid=GRID, scene=None, **options):
    cube = write_cube(folder / "cube.img", grid, canopy(NDVI) if scene is None else scene)
    result = run(
        WaterDemandRequest(cube=cube, output=folder / "water.tif", overwrite=True, **options)
    )
    with rasterio.open(folder / "water.tif") as raster:
        return result, raster.read(), raster.tags()


def dated_demand(folder, taken, day):
    cube = write_cube(folder / "cube.img", GRID, canopy(NDVI))
    cube.write_text(f"{cube.read_text()}acquisition time = {taken}\n")
    (folder / "w.csv").write_text(f"date,eto\n{day},4\n")
    return run(WaterDemandRequest(cube=cube, weather=folder / "w.csv", output=folder / "w.tif"))


def strips(grid):
    return [pixel_box(grid, left, 5, left + 10, 25) for left in (0, 10, 20, 30)]


def band_area_m2(south, north, degrees_wide):
    """The area between two parallels on the WGS 84 ellipsoid, in closed form."""
    e, sines = 0.0818191908426, np.sin(np.radians([south, north]))
    q = sines / (1 - (e * sines) ** 2) + np.arctanh(e * sines) / e
    return 6378137**2 * (1 - e**2) / 2 * np.radians(degrees_wide) * (q[1] - q[0])


@pytest.mark.parametrize(
    ("grid", "area_m2"),
    [(GRID, 20_000), (grid_in("EPSG:4326", 13, 52, 1e-4), band_area_m2(51.9975, 51.9995, 1e-3))],
)
def test_depths_and_volumes(tmp_path, grid, area_m2):
    _, bands, tags = demand(tmp_path, grid, eto=5)
    assert bands[0, 0, ::10] == pytest.approx(5 * KC, abs=1e-4)
    assert bands[1] == pytest.approx(1.6449 * 0.19 * 5) and not bands[2].any()
    assert (tags["units"], tags["days"]) == ("mm/day", "1")
    layer = [moved(each, grid.crs, "EPSG:3857") for each in strips(grid)]
    polygons = write_layer(tmp_path / "fields.gpkg", layer, "EPSG:3857")
    result = run(
        FieldsRequest(map=tmp_path / "water.tif", polygons=polygons, output=tmp_path / "out.csv")
    )
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    volumes = 5 * KC / 1000 * area_m2
    assert [float(row["volume_m3"]) for row in rows] == pytest.approx(volumes, rel=1e-4, abs=1e-4)
    assert result.volume_m3 == pytest.approx(volumes.sum(), rel=1e-4)


def test_fao_56s_worked_day_takes_its_latitude_from_the_cube(tmp_path):
    (tmp_path / "w.csv").write_text(
        "date,tmin,tmax,ea,rs,wind\n2023-07-06,12.3,21.5,1.409,22.07,2.78"
    )
    brussels = grid_in("EPSG:4326", 4.35, 50.8, 1e-4)
    options = {"elevation": 100, "wind_height": 10, "kc_slope": 0, "kc_intercept": 1}
    _, bands, _ = demand(tmp_path, brussels, weather=tmp_path / "w.csv", **options)
    assert bands[0] == pytest.approx(3.88, abs=0.005)


@pytest.mark.parametrize(
    ("taken", "day", "is_noted"),
    [
        ("2023-06-22", "2023-12-01", True),
        ("2023-06-22", "2023-07-15", False),
        ("2023-12-25", "2024-01-05", False),
    ],
)
def test_weather_of_another_season_than_the_cubes_is_noted(tmp_path, taken, day, is_noted):
    notes = dated_demand(tmp_path, taken, day).notes
    assert any("another season" in note for note in notes) == is_noted


@pytest.mark.parametrize(
    ("taken", "day", "words"),
    [
        ("2021-07-01T10:30:00Z", "2023-07-06", "in another year, on 2021-07-01"),
        ("2024-12-31", "2024-01-05", "in another year, on 2024-12-31"),
        ("2023-07-01", "6 Jul", "on 2023-07-01, perhaps in another year"),
        ("2023-07-01", "2023-07-06", None),
        ("2023-12-25", "2024-01-05", None),
    ],
)
def test_weather_of_another_year_is_used_and_noted(tmp_path, taken, day, words):
    result = dated_demand(tmp_path, taken, day)
    noted = [note for note in result.notes if "the cube was taken" in note]
    assert [words in note for note in noted] == ([True] if words else [])
    assert f"cube of {taken[:10]}" in result.text
    with rasterio.open(tmp_path / "w.tif") as raster:
        assert raster.tags()["cube_date"] == taken[:10]
        assert raster.read(1)[0, ::10] == pytest.approx(4 * KC, abs=1e-4)


def test_a_seasons_weather_is_totalled_only_on_request(tmp_path):
    weather = tmp_path / "w.csv"
    days = (date(2023, 4, 1) + timedelta(day) for day in range(120))
    weather.write_text("date,eto\n" + "".join(f"{day},4\n" for day in days))
    with pytest.raises(LeafcubeError, match=r"120 days, 2023-04-01 to 2023-07-29.*--days 120"):
        demand(tmp_path, weather=weather)
    for options, count in (({"days": 120}, 120), ({"start": "2023-07-23"}, 7)):
        result, bands, _ = demand(tmp_path, weather=weather, **options)
        assert bands[0, 0, ::10] == pytest.approx(4 * count * KC, abs=1e-3)
        assert any("One image gave" in note for note in result.notes) == (count == 120)
        assert "cube of unknown date" in result.text


def test_days_without_a_reading_of_rain_are_named(tmp_path):
    (tmp_path / "w.csv").write_text(WEATHER.replace("6,0", "6,-99"))
    result, _, tags = demand(tmp_path, weather=tmp_path / "w.csv", rain_share=0.5)
    assert tags["effective_rain_mm"] == "5"
    assert result.notes[-1].endswith("taken as dry: 2023-07-07.")


def test_totals_and_rain(tmp_path):
    weather = tmp_path / "w.csv"
    weather.write_text(WEATHER)
    result, bands, tags = demand(tmp_path, weather=weather, report=tmp_path / "water.html")
    assert bands[0, 0, ::10] == pytest.approx(15 * KC, abs=1e-4)
    assert (tags["units"], tags["days"]) == ("mm", "3")
    assert any("10 mm of rain was not subtracted" in note for note in result.notes)
    assert "2023-07-06" in (tmp_path / "water.html").read_text("utf-8")
    for options in ({"weather": weather, "rain_share": 0.8}, {"eto": 5, "days": 3, "rain": 8}):
        assert demand(tmp_path, **options)[1][0, 0, ::10] == pytest.approx(
            [15 * KC[0] - 8, 0, 0, 0]
        )


def test_a_kc_for_each_field(tmp_path):
    own = np.ma.array([1.1, 0.5, 0], mask=[0, 0, 1])
    fields = write_layer(
        tmp_path / "f.gpkg", strips(GRID)[:3], UTM, Kc=own, age=["Old", "young", ""]
    )
    (tmp_path / "kc.csv").write_text("Age class;Kc\nyoung;0,5\nold;1,1\n")
    for options in ({}, {"kc_table": tmp_path / "kc.csv"}):
        bands = demand(tmp_path, eto=2, kc_fields=fields, **options)[1]
        assert bands[0, 10, ::10] == pytest.approx([2.2, 1, 2 * KC[2], 0], abs=1e-4)
        assert bands[0, 0, ::10] == pytest.approx(2 * KC, abs=1e-4)
    (tmp_path / "kc.csv").write_text("age,kc\nyoung,0.5\n")
    with pytest.raises(LeafcubeError, match="no Kc for Old"):
        demand(tmp_path, eto=2, kc_fields=fields, kc_table=tmp_path / "kc.csv")
    with pytest.raises(LeafcubeError, match=r"holds Old, young.*--kc-table"):
        demand(tmp_path, eto=2, kc_fields=fields, kc_attribute="AGE")


def test_the_ndvi_is_the_broad_one_and_clouds_get_no_value(tmp_path):
    leaf = canopy(0.7) * np.random.default_rng(0).uniform(0.9, 1.1, len(CENTRES_NM))
    scene = np.tile(leaf, (30, 40, 1))
    cloud, fill, shadow = 0.7 - CENTRES_NM / 1e4, 0 * leaf, leaf / 50
    scene[0, :3], scene[1, 0] = (
        (cloud, fill, shadow),
        np.where(abs(CENTRES_NM - 550) < 30, 0.004, 0),
    )
    red, infrared = (
        leaf[np.isin(CENTRES_NM, each)].mean() for each in (range(620, 671), range(841, 877))
    )
    area = write_layer(tmp_path / "area.gpkg", [pixel_box(GRID, 0, 0, 4, 4)])
    result, bands, _ = demand(tmp_path, scene=scene, eto=1, area=area)
    described = run(InfoRequest(file=tmp_path / "water.tif"))
    assert result.maps[0].shares["cloud or too dark"] == 2 / 16
    assert "0.2% cloud or too dark" in described.text
    assert bands[2, 0, :5].tolist() == [2, 1, 2, 0, 1]
    assert bands[0, 0, 3] == pytest.approx(1.457 * (infrared - red) / (infrared + red) - 0.1725)
    assert bands[[0, 2], 1, 0].tolist() == [0, 0]
    assert np.array_equal(np.isnan(bands[0]), bands[2] != 0)


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({}, "eto"),
        ({"eto": -1}, "eto"),
        ({"eto": float("nan")}, "eto"),
        ({"eto": 5, "days": 0}, "days"),
        ({"eto": 5, "rain_share": 0.5}, "rain_share"),
        ({"eto": 5, "kc_attribute": "kc"}, "kc_attribute"),
    ],
)
def test_bad_requests(tmp_path, options, field):
    with pytest.raises(LeafcubeError) as error:
        demand(tmp_path, **options)
    assert error.value.field == field and not (tmp_path / "water.tif").exists()
