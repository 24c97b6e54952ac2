import csv
import json

import leafcube
import numpy as np
import pytest
import rasterio
from builders import farm
from builders.cubes import TRANSFORM, soil, write_geotiff
from leafcube.core.cubes import blocks
from leafcube.core.learners.catalogue import LEARNERS
from leafcube.core.mapping import engine

FEATURES = (
    "bands",
    "derivative",
    "fractional(0.6)",
    "log",
    "normalised",
    "snv",
    "continuum",
    "indices",
    "smooth(5)+index(edge=R750/R710; green=R800/R550)",
    "best-pair",
)
QUICK = {"rf": {"n_estimators": 10}, "dbn": {"epochs": 20}, "mlp": {"epochs": 20}}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.leafcube"
    leafcube.save_model(farm.canopy_model(learner="rf", features="bands", units="µg/cm²"), path)
    return path


def mapped(model, cube, output, **options):
    leafcube.run("map", model=model, cubes=cube, output=output, overwrite=True, **options)
    return farm.read_map(output)


def shapes(path, *boxes, **attribute):
    """GeoJSON of boxes given as (first row, last row, first column, last column)."""
    features = []
    for number, (top, bottom, left, right) in enumerate(boxes):
        ring = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        outline = {
            "type": "Polygon",
            "coordinates": [[(500000 + 2 * x, 4000000 - 2 * y) for x, y in ring]],
        }
        values = {name: each[number] for name, each in attribute.items()}
        features.append({"type": "Feature", "geometry": outline, "properties": values})
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


def test_every_way_to_save_a_cube_gives_one_map_on_its_grid(model, tmp_path):
    values = farm.scene()[1]
    cubes = [
        *(
            farm.write_scene(tmp_path / f"{each}.img", interleave=each)
            for each in ("bsq", "bil", "bip")
        ),
        farm.write_scene(tmp_path / "big.img", values.astype(">i2"), header_offset=77),
        farm.write_scene(
            tmp_path / "float.img", (values / 1e4).astype("<f4"), reflectance_scale_factor=None
        ),
        write_geotiff(tmp_path / "cube.tif", values, farm.CAMERA_NM, scale=1e-4),
    ]
    first = mapped(model, cubes[0], tmp_path / "map.tif")
    assert np.isfinite(first[0]).mean() > 0.95
    for cube in cubes:
        np.testing.assert_array_equal(mapped(model, cube, tmp_path / "map.tif"), first)
        with rasterio.open(tmp_path / "map.tif") as raster:
            assert (raster.transform[:6], raster.crs.to_epsg()) == (TRANSFORM, 32633)
            assert raster.descriptions == ("value", "uncertainty", "status")
            assert (raster.dtypes[0], raster.profile["tiled"], raster.compression.name) == (
                "float32",
                True,
                "deflate",
            )
            assert np.isnan(raster.nodata) and raster.tags()["units"] == "µg/cm²"


@pytest.mark.parametrize("learner", sorted({each.name for each in LEARNERS.values()}))
def test_every_learner_with_every_kind_of_feature_maps_as_it_predicts(learner, tmp_path):
    values = farm.scene()[1]
    cube = farm.write_scene(tmp_path / "cube.img")
    table = farm.write_csv(tmp_path / "pixels.csv", values.reshape(-1, values.shape[2]) / 1e4)
    for features in FEATURES:
        model = tmp_path / "model.leafcube"
        trained = farm.canopy_model(learner=learner, features=features, set=QUICK.get(learner, {}))
        leafcube.save_model(trained, model, overwrite=True)
        leafcube.run(
            "predict", model=model, spectra=table, output=tmp_path / "out.csv", overwrite=True
        )
        with (tmp_path / "out.csv").open() as file:
            header, *rows = csv.reader(file)
        assert header == ["id", "value", "uncertainty", "status"]
        expected = np.array(rows)[:, 1:].astype(float).T.reshape(3, *values.shape[:2])
        whole = mapped(model, cube, tmp_path / "map.tif", no_mask=True)
        np.testing.assert_allclose(whole, expected, rtol=1e-5, err_msg=features)
        alone = mapped(model, cube, tmp_path / "map.tif", no_mask=True, value_only=True)
        np.testing.assert_allclose(alone, expected[:1], atol=1e-4 * 70, err_msg=features)


@pytest.mark.parametrize("name", ["chlorophyll", "own"])
def test_the_map_is_the_same_at_any_thread_count_and_block_size(model, name, tmp_path, monkeypatch):
    values = farm.scene(61, 173)[1]
    values[5:30, 7:90] = 1e4 * soil(farm.CAMERA_NM)
    cube, model = farm.write_scene(tmp_path / "cube.img", values), model if name == "own" else name
    first = mapped(model, cube, tmp_path / "map.tif")
    for threads, block, tile in ((1, 30_000, 1), (5, 400_000, 200_000)):
        monkeypatch.setenv("LEAFCUBE_THREADS", str(threads))
        monkeypatch.setenv("LEAFCUBE_CACHE", str(tmp_path / f"cache{threads}"))
        monkeypatch.setattr(blocks, "BLOCK_VALUES", block)
        monkeypatch.setattr(engine, "TILE_VALUES", tile)
        np.testing.assert_array_equal(mapped(model, cube, tmp_path / "map.tif"), first)


def test_only_vegetation_like_the_training_data_gets_a_value(model, tmp_path):
    nm, values = farm.CAMERA_NM, farm.scene()[1]
    others = {
        "no data": (np.full(len(nm), -0.9999), 1),
        "fill": (0 * nm, 1),
        "soil": (soil(nm), 2),
        "water": (np.interp(nm, (420, 560, 720, 950), (0.05, 0.06, 0.015, 0.005)), 2),
        "red roof": (np.interp(nm, (420, 560, 620, 950), (0.06, 0.09, 0.25, 0.38)), 2),
        "blue roof": (np.interp(nm, (420, 470, 620, 750, 850), (0.2, 0.25, 0.08, 0.1, 0.4)), 2),
        "cloud": (0.8 - nm / 2e4, 2),
        "deep shadow": (values[1, 0] / 1e5, 2),
        "green plastic": (
            np.interp(nm, (420, 500, 600, 690, 710), (0.3, 0.45, 0.05, 0.05, 0.6)),
            3,
        ),
    }
    values[0, : len(others)] = [1e4 * spectrum for spectrum, _ in others.values()]
    cube = farm.write_scene(tmp_path / "cube.img", values, data_ignore_value=-9999)
    result = leafcube.run("map", model=model, cubes=cube, output=tmp_path / "map.tif")
    value, uncertainty, status = farm.read_map(tmp_path / "map.tif")
    assert dict(zip(others, status[0], strict=False)) == {
        name: each[1] for name, each in others.items()
    }
    np.testing.assert_array_equal(np.isfinite(value), status == 0)
    np.testing.assert_array_equal(uncertainty > 0, status == 0)
    assert list(result.maps[0].shares.values()) == [np.mean(status == code) for code in range(4)]
    everything = mapped(model, cube, tmp_path / "map.tif", no_mask=True)
    np.testing.assert_array_equal(np.isfinite(everything[0]), status != 1)
    strict = mapped(model, cube, tmp_path / "map.tif", min_ndvi=0.88)
    red, infrared = (
        values[..., (nm >= a) & (nm <= b)].mean(axis=2) for a, b in ((665, 685), (775, 880))
    )
    dense = infrared - red >= 0.88 * (infrared + red)
    np.testing.assert_array_equal(np.isfinite(strict[0]), dense & (status == 0))


def test_a_cube_without_vegetation_is_a_message_and_no_file(model, tmp_path):
    bare = 1e4 * soil(farm.CAMERA_NM) * np.random.default_rng(0).uniform(0.7, 1.2, (9, 9, 1))
    cube = farm.write_scene(tmp_path / "cube.img", bare.astype("<i2"))
    with pytest.raises(leafcube.LeafcubeError, match="there is no vegetation"):
        mapped(model, cube, tmp_path / "map.tif")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cube.hdr", "cube.img"]


def test_a_few_plants_at_a_misread_scale_are_refused_with_that_cause(model, tmp_path):
    values = np.tile(500 * soil(farm.CAMERA_NM), (10, 12, 1))
    values[0] = farm.scene()[1][0] / 10 + 10 * (farm.CAMERA_NM < 500)
    cube = farm.write_scene(
        tmp_path / "cube.img", values.astype("<i2"), reflectance_scale_factor=None
    )
    with pytest.raises(leafcube.LeafcubeError, match=r"no vegetation.*check its scale"):
        mapped(model, cube, tmp_path / "map.tif")


def test_bare_ground_is_refused_before_any_fitting_but_one_plant_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFCUBE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1500)
    values = 1e4 * soil(farm.CAMERA_NM) * np.random.default_rng(0).uniform(0.7, 1.2, (40, 9, 1))
    cube = farm.write_scene(tmp_path / "cube.img", values.astype("<i2"))
    with monkeypatch.context() as patched:
        patched.setattr("leafcube.core.models.refitting.refit", None)
        with pytest.raises(leafcube.LeafcubeError, match=r"no vegetation in cube\."):
            mapped("chlorophyll", cube, tmp_path / "map.tif")
    values[-1, -1] = farm.scene()[1][0, 0]
    cube = farm.write_scene(tmp_path / "cube.img", values.astype("<i2"))
    assert np.isfinite(mapped("chlorophyll", cube, tmp_path / "map.tif")[0]).sum() == 1


@pytest.mark.parametrize(
    ("plants", "said"), [(0, "all the vegetation in"), (6, "nearly all the vegetation in")]
)
def test_the_api_refuses_the_maps_that_the_command_refuses(tmp_path, plants, said):
    values = farm.scene()[1]
    plastic = np.interp(farm.CAMERA_NM, (420, 500, 600, 690, 710), (0.3, 0.45, 0.05, 0.05, 0.6))
    values.reshape(120, -1)[plants:] = 1e4 * plastic
    cube = farm.write_scene(tmp_path / "cube.img", values)
    with pytest.raises(leafcube.LeafcubeError, match=f"Nothing to map: {said}"):
        mapped("chlorophyll", cube, tmp_path / "map.tif")
    assert not (tmp_path / "map.tif").exists()
    with pytest.raises(leafcube.LeafcubeError, match=f"Nothing to map: {said}"):
        leafcube.map_cube("chlorophyll", cube)
    assert np.isfinite(leafcube.map_cube("chlorophyll", cube, mask=False).value).all()


def test_a_lifted_model_maps_without_red_bands_only_where_it_is_told_to(tmp_path):
    import progeosail

    nm, (_, reflectance, transmittance) = np.arange(1000, 2450, 25.0), farm.leaves(120, 1)
    spectra = [
        progeosail.run_sail(*leaf, area, 50, 0.1, 35, 0, 0, rsoil=1, psoil=0.4)
        for area in (3, 0)
        for leaf in zip(reflectance[:12], transmittance[:12], strict=True)
    ]
    values = (1e4 * farm.through_bands(np.array(spectra), nm, 25)).astype("<i2").reshape(2, 12, -1)
    cube = write_geotiff(tmp_path / "cube.tif", values, nm, scale=1e-4)
    with pytest.raises(leafcube.LeafcubeError, match="bare ground would get values"):
        mapped("leaf-water", cube, tmp_path / "map.tif")
    crop = shapes(tmp_path / "crop.geojson", (0, 1, 0, 12))
    plants, bare = mapped("leaf-water", cube, tmp_path / "map.tif", area=crop)[0]
    assert np.isfinite(plants).all() and np.isnan(bare).all()


def test_an_area_and_a_mask_limit_the_map_but_not_its_grid(model, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1500)
    cube = farm.write_scene(tmp_path / "cube.img")
    whole = mapped(model, cube, tmp_path / "map.tif")
    area, mask = (
        shapes(tmp_path / "a.geojson", (2, 8, 3, 9)),
        shapes(tmp_path / "m.geojson", (0, 4, 0, 5)),
    )
    inside = np.zeros(whole.shape[1:], bool)
    inside[2:8, 3:9], inside[:4, :5] = True, False
    expected = np.where(inside, whole, np.array([np.nan, np.nan, 1])[:, None, None])
    np.testing.assert_array_equal(
        mapped(model, cube, tmp_path / "map.tif", area=area, mask=mask), expected
    )


def test_several_models_in_one_pass_give_their_own_maps(model, tmp_path):
    cube, other = farm.write_scene(tmp_path / "cube.img"), tmp_path / "other.leafcube"
    leafcube.save_model(farm.canopy_model(features="indices", name="greenness"), other)
    result = leafcube.run("map", model=model, also=other, cubes=cube, output=tmp_path / "maps")
    assert [each.path.name for each in result.maps] == [
        "cube_chlorophyll.tif",
        "cube_greenness.tif",
    ]
    for summary, alone in zip(result.maps, (model, other), strict=True):
        np.testing.assert_array_equal(
            farm.read_map(summary.path), mapped(alone, cube, tmp_path / "one.tif")
        )


def test_each_class_is_mapped_by_its_own_fit(tmp_path):
    chlorophyll, spectra = farm.canopies()
    species = np.resize(["Oak", "ash"], len(spectra))
    columns = {"trait": chlorophyll + 100 * (species == "Oak"), "species": species}
    samples = leafcube.make_spectra(spectra, farm.CAMERA_NM, columns)
    model = leafcube.train(samples, "trait", per="species", level="canopy", learner="plsr")
    np.testing.assert_allclose(leafcube.predict(model, samples).value, columns["trait"], atol=12)
    leafcube.save_model(model, tmp_path / "m.leafcube")
    cube = farm.write_scene(tmp_path / "cube.img")
    with pytest.raises(leafcube.LeafcubeError, match="--classes"):
        mapped(tmp_path / "m.leafcube", cube, tmp_path / "map.tif")
    stands = shapes(tmp_path / "s.geojson", (0, 4, 0, 12), (4, 8, 0, 12), tree=("OAK", "Ash"))
    value, _, status = mapped(tmp_path / "m.leafcube", cube, tmp_path / "map.tif", classes=stands)
    errors = value - farm.scene()[0]
    assert (np.nanmean(errors[:4]), np.nanmean(errors[4:8])) == pytest.approx((100, 0), abs=3)
    assert np.all(status[8:] == 3)


def test_calibration_is_least_squares_with_a_leave_one_out_error(model, tmp_path):
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_predict

    cube = farm.write_scene(tmp_path / "cube.img")
    before = mapped(model, cube, tmp_path / "map.tif")
    boxes = [(row, row + 1, 2, 4) for row in range(10)]
    means = np.array([[np.nanmean(before[0, top, 2:4])] for top, *_ in boxes], float)
    readings = 12 + 0.5 * means[:, 0] + np.random.default_rng(0).normal(0, 1, 10)
    names = [f"P{number}" for number in range(10)]
    (tmp_path / "spad.csv").write_text(
        "plot,SPAD\n" + "".join(f"{n},{r}\n" for n, r in zip(names, readings, strict=True))
    )
    plots = shapes(tmp_path / "plots.geojson", *boxes, plot=names)
    result = leafcube.run(
        "calibrate",
        model=model,
        cubes=cube,
        at=plots,
        traits=tmp_path / "spad.csv",
        target="spad",
        units="SPAD",
        output=tmp_path / "spad.leafcube",
    )
    line = LinearRegression().fit(means, readings)
    held_out = cross_val_predict(LinearRegression(), means, readings, cv=LeaveOneOut())
    errors = [np.sqrt(np.mean((each - readings) ** 2)) for each in (means[:, 0], held_out)]
    found = (result.offset, result.slope, result.rmse_before, result.rmse_after)
    assert found == pytest.approx((line.intercept_, line.coef_[0], *errors), rel=1e-4)
    after = mapped(result.output, cube, tmp_path / "map.tif")
    np.testing.assert_allclose(after[0], result.offset + result.slope * before[0], rtol=1e-5)
    other = write_geotiff(tmp_path / "other.tif", farm.scene()[1], farm.CAMERA_NM + 3, scale=1e-4)
    with pytest.raises(leafcube.LeafcubeError, match="calibrated on another sensor"):
        mapped(result.output, other, tmp_path / "map.tif")


def calibrate(model, folder, change):
    """Calibrate on 30 plots whose readings are 12 + half the map, and then changed."""
    cube = farm.write_scene(folder / "cube.img")
    before = mapped(model, cube, folder / "map.tif")[0]
    boxes = [(row, row + 1, column, column + 1) for row in range(10) for column in (1, 4, 7)]
    readings = np.array([12 + 0.5 * before[top, left] for top, _, left, _ in boxes], float)
    readings += np.random.default_rng(0).normal(0, 1, 30)
    change(readings)
    names = [f"P{number}" for number in range(30)]
    plots = shapes(folder / "plots.geojson", *boxes, plot=names, spad=readings.tolist())
    output = folder / "spad.leafcube"
    return leafcube.run(
        "calibrate", model=model, cubes=cube, at=plots, target="spad", output=output
    )


def test_calibration_leaves_out_and_names_slips(model, tmp_path):
    def slip(readings):
        readings[3] *= 10
        readings[[8, 20]] = 0

    result = calibrate(model, tmp_path, slip)
    assert result.plots == 27 and result.slope == pytest.approx(0.5, abs=0.03)
    assert all(name in result.notes[-1] for name in ("P3 (", "P8 (0)", "P20 (0)"))


@pytest.mark.parametrize(("zeros", "said"), [(9, "8 of 30 readings lie far"), (24, "24 are 0")])
def test_calibration_refuses_zeros_for_unmeasured_plots(model, tmp_path, zeros, said):
    with pytest.raises(leafcube.LeafcubeError, match=said):
        calibrate(model, tmp_path, lambda readings: readings[:zeros].fill(0))
    assert not (tmp_path / "spad.leafcube").exists()


@pytest.mark.parametrize("command", ["calibrate", "train", "spectra"])
def test_a_plot_is_not_pooled_over_dates(model, tmp_path, command):
    chlorophyll, values = farm.scene()
    boxes = [(row, row + 1, column, column + 1) for row in range(10) for column in (1, 4, 7)]
    readings = [chlorophyll[top, left] for top, _, left, _ in boxes]
    names = [f"P{number}" for number in range(30)]
    plots = shapes(tmp_path / "plots.geojson", *boxes, plot=names, chl=readings)

    def run(first, second, day):
        cubes = [
            farm.write_scene(tmp_path / "a.img", first, acquisition_time="2024-06-03T23:50:00Z"),
            farm.write_scene(tmp_path / "b.img", second, acquisition_time=f"{day}T00:10:00Z"),
        ]
        options = {
            "calibrate": {"model": model, "cubes": cubes, "target": "chl"},
            "train": {"spectra": cubes, "target": "chl", "learner": "plsr", "features": "log"},
            "spectra": {"spectra": cubes},
        }[command]
        output = tmp_path / ("out.csv" if command == "spectra" else "out.leafcube")
        return leafcube.run(command, at=plots, output=output, overwrite=True, **options)

    for day in ("2024-08-01", "2025-06-03"):
        with pytest.raises(leafcube.LeafcubeError, match=rf"\({day}\) both show 30 of the plots"):
            run(values, values[::-1], day)
    north, south = values.copy(), values.copy()
    north[5:], south[:5] = 0, 0
    for result in (run(values, values, "2024-06-06"), run(north, south, "2024-08-01")):
        if command == "calibrate":
            assert result.plots == 30 and result.slope == pytest.approx(1, abs=0.1)
        else:
            assert result.samples == 30


def test_the_quick_looks_agree_with_the_map(model, tmp_path):
    from leafcube.core.jobs.catalogue import run
    from leafcube.core.jobs.requests import mapping as requests

    cube = farm.write_scene(tmp_path / "cube.img")
    whole, given = mapped(model, cube, tmp_path / "map.tif"), {"model": str(model), "cube": cube}
    probed = run(requests.ProbeRequest(**given, row=3, column=7))
    assert [probed.value, probed.uncertainty, probed.status] == whole[:, 3, 7].tolist()
    np.testing.assert_allclose(probed.reflectance, farm.scene()[1][3, 7] / 1e4, rtol=1e-6)
    run(requests.PreviewRequest(**given, output=tmp_path / "p.tif", window=(1, 2, 50, 9), size=5))
    np.testing.assert_array_equal(farm.read_map(tmp_path / "p.tif"), whole[:, 1::2, 2:11:2])
    with rasterio.open(tmp_path / "p.tif") as raster:
        assert raster.transform[:6] == (4, 0, 500004, 0, -4, 3999998)
    matched = run(requests.MatchRequest(**given, adapt=False))
    assert matched.used.all() and matched.card.metrics.r2 > 0.8
    run(requests.ViewRequest(cube=cube, output=tmp_path / "v.tif", false_colour=True))
    red, *_, alpha = farm.read_map(tmp_path / "v.tif")
    assert (
        alpha.min() == 255
        and np.corrcoef(red.ravel(), farm.scene()[1][..., -11].ravel())[0, 1] > 0.9
    )


def test_the_api_maps_arrays_and_draws_them(model, tmp_path):
    from matplotlib.figure import Figure

    found = leafcube.map_cube(model, leafcube.open_cube(farm.scene()[1], farm.CAMERA_NM))
    on_disk = mapped(model, farm.write_scene(tmp_path / "cube.img"), tmp_path / "map.tif")
    np.testing.assert_array_equal([found.value, found.uncertainty, found.status], on_disk)
    assert leafcube.plot(found, Figure()).axes[0].images
    assert (
        len(
            leafcube.plot(leafcube.open_model(model), Figure()).axes[0].collections[0].get_offsets()
        )
        == 120
    )
    with pytest.raises(leafcube.LeafcubeError, match="no option 'lai'"):
        leafcube.map_cube(model, tmp_path / "cube.hdr", lai=3)


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
def test_a_linear_model_folds_in_the_scale_and_still_sees_missing_values(
    interleave, tmp_path, monkeypatch
):
    from sklearn.cross_decomposition import PLSRegression

    chlorophyll, spectra = farm.canopies()
    model = tmp_path / "model.leafcube"
    leafcube.save_model(farm.canopy_model(features="bands", set={"n_components": 4}), model)
    values = farm.scene()[1]
    expected = PLSRegression(4).fit(spectra, chlorophyll).predict(values.reshape(120, -1) / 1e4)
    values = 2 * (values + 500)
    values[0, 0], values[0, 1, 7], expected[:2] = 0, 777, np.nan
    scaling = {"data_gain_values": [5e-5] * 54, "data_offset_values": [-0.05] * 54}
    cube = farm.write_scene(
        tmp_path / "c.img",
        values,
        interleave=interleave,
        data_ignore_value=777,
        reflectance_scale_factor=None,
        **scaling,
    )
    monkeypatch.setattr(engine, "to_pixels", None)
    found = mapped(model, cube, tmp_path / "map.tif", no_mask=True, value_only=True)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-4 * np.ptp(chlorophyll))
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 400)
    again = mapped(model, cube, tmp_path / "map.tif", no_mask=True, value_only=True)
    np.testing.assert_array_equal(again, found)
