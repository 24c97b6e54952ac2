import json

import numpy as np
import pytest
import rasterio
from builders import hyperion
from builders.cubes import WAVELENGTHS_NM as NM
from builders.cubes import field, read_all, sunlight, write_envi, write_geotiff
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.reflectance import as_reflectance
from leafcube.core.errors import LeafcubeError
from leafcube.core.jobs.reflectance import run
from leafcube.core.jobs.requests.reflectance import ReflectanceRequest
from leafcube.core.progress import SILENT

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TRUTH = field(20, 16)
LIGHT = 20000 * sunlight(NM)
RANDOM = np.random.default_rng(0)
ACROSS = np.linspace(0.6, 1, 16)[:, None] * RANDOM.uniform(0.9, 1.1, (16, 61))
DARK = RANDOM.uniform(200, 400, (16, 61))


def convert(cube, output, **options):
    run(ReflectanceRequest(cube=cube, output=output, **options), SILENT)
    return open_cube(output)


def counts(path, reflectance, response=ACROSS, dark=DARK, **keys):
    stored = np.rint(dark + reflectance * LIGHT * response).clip(0, 65535).astype("u2")
    return write_envi(path, stored, **{"map_info": None} | keys)


@pytest.fixture
def scan(tmp_path):
    return {
        "cube": counts(tmp_path / "scene.raw", TRUTH, tint=10),
        "white": counts(tmp_path / "white.raw", np.ones((5, 1, 1)), tint=10),
        "dark": counts(tmp_path / "dark.raw", np.zeros((7, 1, 1))),
        "output": tmp_path / "out.tif",
    }


@pytest.mark.parametrize("name", ["out.tif", "out.hdr", "out.dat"])
def test_line_scan_references_take_out_each_columns_response(scan, tmp_path, name):
    cube = convert(**scan | {"output": tmp_path / name})
    np.testing.assert_allclose(read_all(cube), TRUTH, atol=5e-4)
    assert (cube.quantity, cube.approximate, cube.grid.transform) == ("reflectance", False, None)
    np.testing.assert_array_equal(cube.bands.centres_nm, NM)


@pytest.mark.parametrize("name", ["out.tif", "out.hdr"])
def test_a_converted_cube_keeps_its_date(scan, tmp_path, name):
    counts(tmp_path / "scene.raw", TRUTH, tint=10, acquisition_time="2024-06-03T10:00:00Z")
    assert str(convert(**scan | {"output": tmp_path / name}).acquired) == "2024-06-03"


@pytest.mark.parametrize("given", ["0.5", "50", "50 %", "0,5", "file"])
def test_a_grey_reference_with_a_longer_exposure(scan, tmp_path, given):
    own = np.linspace(0.4, 0.6, 61) if given == "file" else 0.5
    if given == "file":
        given = tmp_path / "certificate.csv"
        given.write_text("nm,panel\n" + "".join(f"{a},{b}\n" for a, b in zip(NM, own, strict=True)))
    counts(tmp_path / "white.raw", np.ones((5, 1, 1)) * own * 3, tint=30)
    cube = convert(**scan, white_reflectance=str(given))
    np.testing.assert_allclose(read_all(cube), TRUTH, atol=5e-4)


def test_a_white_scan_that_runs_past_the_panel(scan, tmp_path):
    counts(tmp_path / "white.raw", np.array([0.1, 0.5, 1, 1, 1, 0.1])[:, None, None])
    np.testing.assert_allclose(read_all(convert(**scan)), TRUTH, atol=5e-4)


@pytest.mark.parametrize("white", ["fills the frame", "is a patch"])
def test_a_frame_cameras_white(tmp_path, white):
    response = np.ones((20, 16, 1))
    panel = np.full((20, 16, 1), 1.0 if white == "fills the frame" else 0.1)
    panel[5:12, 4:10] = 1
    if white == "fills the frame":
        response = np.outer(np.linspace(0.6, 1, 20), np.linspace(1, 0.7, 16))[..., None]
    scene, reference = (
        counts(tmp_path / name, each, response, 0) for name, each in (("a", TRUTH), ("b", panel))
    )
    cube = convert(scene, tmp_path / "out.tif", white=reference)
    np.testing.assert_allclose(read_all(cube), TRUTH, atol=5e-4)


def test_bands_where_the_white_is_saturated_are_marked_bad(scan, tmp_path):
    counts(tmp_path / "white.raw", np.ones((5, 1, 1)) * np.where(NM == 550, 9, 1))
    assert NM[~convert(**scan).good].tolist() == [550]


@pytest.mark.parametrize(
    ("scene", "white", "longer"),
    [
        ({"shutter": 5, "gain": 0}, {"shutter": 1, "gain": 20}, 2),
        ({"description": "{\nIntegration time = 8500\n}"}, {"integration_time": "4250 us"}, 0.5),
        (
            {"tint1": 20, "tint2": 8, "vimg1": [1, 30]},
            {"tint1": 10, "tint2": 16, "vimg1": [1, 30]},
            np.where(np.arange(61) < 30, 0.5, 2),
        ),
    ],
    ids=["Resonon", "HySpex", "Specim Fenix"],
)
def test_each_makers_exposure_is_allowed_for(scan, tmp_path, scene, white, longer):
    counts(tmp_path / "scene.raw", TRUTH, **scene)
    counts(tmp_path / "white.raw", np.ones((5, 1, 1)) * longer, **white)
    np.testing.assert_allclose(read_all(convert(**scan)), TRUTH, atol=5e-4)


@pytest.mark.parametrize("ceiling", [16383, 65535])
def test_saturated_pixels_have_no_reflectance(scan, tmp_path, ceiling):
    stored = np.rint(DARK + TRUTH * LIGHT * ACROSS).astype("u2")
    stored[3, 4, 30:40] = ceiling
    write_envi(tmp_path / "scene.raw", stored, map_info=None)
    expected = TRUTH.copy()
    expected[3, 4] = np.nan
    np.testing.assert_allclose(read_all(convert(**scan)), expected, atol=5e-4)


def test_a_dark_reference_is_asked_for_where_black_is_not_zero(scan, tmp_path):
    def without_dark(signal):
        camera = ACROSS * np.interp(NM, [400, 600], [0.3, 1])
        counts(tmp_path / "scene.raw", TRUTH, camera, signal)
        counts(tmp_path / "white.raw", np.ones((5, 1, 1)), camera, signal)
        return convert(**scan | {"dark": None})

    with pytest.raises(LeafcubeError, match=r"black is about [34]\d\d .*--dark"):
        without_dark(500)
    np.testing.assert_allclose(read_all(without_dark(0)), TRUTH, atol=5e-4)


def test_a_grey_panel_is_not_taken_for_white(scan, tmp_path):
    counts(tmp_path / "white.raw", np.full((5, 1, 1), 0.5), tint=10)
    with pytest.raises(LeafcubeError, match=r"grey panel.*--white-reflectance"):
        convert(**scan)


def test_wrong_references_and_outputs_get_a_message(scan, tmp_path):
    other = write_envi(tmp_path / "other", TRUTH[..., :9], NM[:9])
    before = set(tmp_path.iterdir())
    for change, message in (
        ({"white": scan["dark"], "dark": scan["white"]}, "swapped"),
        ({"white": other}, "9 bands"),
        ({"white": None}, "--white or --panels"),
        ({"white": None, "dark": None}, "unknown light"),
        ({"cube": other, "white": None, "dark": None}, "reflectance already"),
        ({"white_reflectance": "300"}, "cannot be 300"),
        ({"output": scan["white"], "overwrite": True}, "is an input"),
        ({"output": tmp_path / "scene.img", "overwrite": True}, "is an input"),
        ({"output": tmp_path / "out.png"}, r"\.tif"),
    ):
        with pytest.raises(LeafcubeError, match=message):
            convert(**scan | change)
    assert set(tmp_path.iterdir()) == before


def flight(tmp_path, panels, attributes, path_radiance=900):
    """Radiance with 4 × 4 pixel panels down its left side, their polygons, and the truth."""
    truth, features = TRUTH.copy(), []
    for i, (reflectance, properties) in enumerate(zip(panels, attributes, strict=True)):
        truth[5 * i : 5 * i + 4, :4] = reflectance
        top, left = 4000000 - 10 * i, 500000
        ring = [[left, top], [left + 8, top], [left + 8, top - 10], [left, top - 10], [left, top]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    polygons = tmp_path / "panels.geojson"
    polygons.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    radiance = (path_radiance + truth * LIGHT).astype("f4") / 100
    options = {"cube": write_geotiff(tmp_path / "flight.tif", radiance), "panels": polygons}
    return options | {"output": tmp_path / "out.hdr"}, truth


@pytest.mark.parametrize(
    ("values", "name", "given"),
    [
        ((0.05, 0.25, 0.5), "reflectance", None),
        ((5, 25, 50), "Refl_pct", None),
        (("5%", "25 %", "0,5"), "rho", "RHO"),
        ("abc", "name", "0.05, 0.25, 0.5"),
    ],
)
def test_the_empirical_line(tmp_path, values, name, given):
    options, truth = flight(tmp_path, (0.05, 0.25, 0.5), [{name: each} for each in values])
    cube = convert(**options, panel_reflectance=given)
    np.testing.assert_allclose(read_all(cube), truth, atol=1e-5)
    with rasterio.open(options["cube"]) as source, rasterio.open(cube.files[0]) as written:
        assert (written.transform, written.crs) == (source.transform, source.crs)


def test_panels_with_spectra_and_a_single_panel(tmp_path):
    spectra = {"dark": np.linspace(0.03, 0.08, 61), "light": np.linspace(0.6, 0.45, 61)}
    rows = [("id", *NM), *((name, *each) for name, each in reversed(spectra.items()))]
    (tmp_path / "tarps.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    options, truth = flight(tmp_path, spectra.values(), [{"tarp": name} for name in spectra])
    cube = convert(**options, panel_reflectance=str(tmp_path / "tarps.csv"))
    np.testing.assert_allclose(read_all(cube), truth, atol=1e-5)
    options, truth = flight(tmp_path, [0.5], [{"reflectance": 0.5}], path_radiance=0)
    np.testing.assert_allclose(read_all(convert(**options, overwrite=True)), truth, atol=1e-5)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ([{"reflectance": 0.5}, {"reflectance": 0.05}], "rising line"),
        ([{"reflectance": 0.05}, {"reflectance": 50}], "mix fractions and percent"),
        ([{"reflectance": 0.05}, {"reflectance": None}], "Panel 2"),
        ([{"id": 1}, {"id": 2}], "--panel-reflectance"),
    ],
)
def test_wrong_panels_get_a_message(tmp_path, attributes, message):
    with pytest.raises(LeafcubeError, match=message):
        convert(**flight(tmp_path, (0.05, 0.5), attributes)[0])


@pytest.mark.parametrize("name", ["out.tif", "out.hdr"])
def test_a_written_hyperion_scene_is_the_one_that_is_mapped(tmp_path, name):
    numbers = hyperion.digital_numbers(field(20, 12, hyperion.CENTRES_NM), "clear")
    rotated = "{UTM, 1, 1, 500000, 4000000, 30, 30, 12, South, WGS-84, rotation=-12}"
    keys = {"map_info": rotated, "fwhm": hyperion.FWHM_NM}
    stack = write_envi(tmp_path / "stack", hyperion.slanted(numbers), hyperion.CENTRES_NM, **keys)
    written = convert(stack, tmp_path / name, sun_elevation=60)
    stack.write_text(stack.read_text() + "sun elevation = 60\n")
    lazy = as_reflectance(open_cube(stack))
    np.testing.assert_array_equal(read_all(written), read_all(lazy)[..., lazy.good])
    np.testing.assert_array_equal(written.bands.fwhm_nm, hyperion.FWHM_NM[lazy.good])
    np.testing.assert_allclose(written.grid.transform, lazy.grid.transform)
    assert rasterio.CRS.from_wkt(written.grid.crs).to_epsg() == 32712
    assert (written.approximate, written.sun_zenith_deg) == (True, 30)


def test_top_of_atmosphere_reflectance_is_written_but_never_mapped(tmp_path):
    numbers = hyperion.digital_numbers(field(4, 5, hyperion.CENTRES_NM))
    stack = write_envi(tmp_path / "stack", numbers, hyperion.CENTRES_NM, sun_elevation=55)
    written = convert(stack, tmp_path / "out.tif", top_of_atmosphere=True)
    assert read_all(written)[..., 0].min() > 0.1
    with pytest.raises(LeafcubeError, match="haze and gases are still in it"):
        as_reflectance(written)
