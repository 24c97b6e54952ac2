import os

import numpy as np
import pytest
import rasterio
from builders.cubes import TRANSFORM, WAVELENGTHS_NM, field, read_all, write_envi, write_geotiff
from leafcube.core.cubes.opening import open_cube
from leafcube.core.errors import LeafcubeError

TRUTH = field()
COUNTS = np.rint(TRUTH * 10000).astype("u2")


def test_band_scale_offset_and_tags_are_applied_once(tmp_path):
    path = write_geotiff(tmp_path / "поле #1 5%!.tif", COUNTS + 1000, scale=1e-4)
    with rasterio.open(path, "r+") as raster:
        raster.offsets = [-0.1] * 61
        raster.update_tags(reflectance_scale_factor=10000)
        for number in raster.indexes:
            raster.update_tags(number, FWHM=8, bbl=int(number != 3))
    cube = open_cube(path)
    assert np.flatnonzero(~cube.good).tolist() == [2]
    assert (cube.grid.transform, set(cube.bands.fwhm_nm)) == (TRANSFORM, {8})
    np.testing.assert_allclose(read_all(cube)[..., 3:], TRUTH[..., 3:], atol=1e-4)


@pytest.mark.parametrize("where", ["descriptions", "file", "imagery", "header", "header given"])
def test_wavelengths_are_found(tmp_path, where):
    centres = WAVELENGTHS_NM + 0.25
    path = write_geotiff(tmp_path / "x.tif", COUNTS, None)
    with rasterio.open(path, "r+") as raster:
        if where == "descriptions":
            raster.descriptions = [f"band {i} ({nm} Nanometers)" for i, nm in enumerate(centres)]
        if where == "file":
            raster.update_tags(wavelength="{" + ", ".join(map(str, centres)) + "}")
        for number, nm in enumerate(centres if where == "imagery" else [], 1):
            raster.update_tags(number, ns="IMAGERY", CENTRAL_WAVELENGTH_UM=nm / 1000)
    if where.startswith("header"):
        header = write_envi(tmp_path / "x.img", COUNTS, centres, file_type="TIFF")
        (tmp_path / "x.img").unlink()
        path = header if where == "header given" else path
    cube = open_cube(path)
    np.testing.assert_allclose(cube.bands.centres_nm, centres)
    np.testing.assert_allclose(read_all(cube), TRUTH, atol=1e-4)


def test_another_files_header_is_not_taken(tmp_path):
    write_envi(tmp_path / "x.img", COUNTS[..., :30], WAVELENGTHS_NM[:30])
    assert len(open_cube(write_geotiff(tmp_path / "x.tif", COUNTS)).bands) == 61


@pytest.mark.parametrize("kind", ["mask", "alpha", "nodata"])
def test_hidden_pixels_have_no_data(tmp_path, kind):
    shown = np.ones((12, 16), bool)
    shown[2:5, 3:9] = False
    values = np.dstack([COUNTS, shown * np.uint16(65535)]) if kind == "alpha" else COUNTS.copy()
    if kind == "nodata":
        values[~shown, 40] = 9
    path = write_geotiff(tmp_path / "x.tif", values, nodata=9 if kind == "nodata" else None)
    with rasterio.open(path, "r+") as raster:
        if kind == "mask":
            raster.write_mask(shown)
        if kind == "alpha":
            raster.colorinterp = [*raster.colorinterp[:-1], rasterio.enums.ColorInterp.alpha]
    np.testing.assert_array_equal(np.isfinite(read_all(open_cube(path))).all(axis=2), shown)


def test_no_georeferencing_gives_no_warning(tmp_path, recwarn):
    cube = open_cube(write_geotiff(tmp_path / "x.tif", COUNTS, crs=None, transform=None))
    assert (cube.grid.transform, cube.grid.crs, len(recwarn)) == (None, None, 0)


@pytest.mark.parametrize("profile", [{}, {"interleave": "band"}, {"compress": "deflate"}])
def test_a_file_that_is_cut_short_gets_a_message(tmp_path, profile):
    path = write_geotiff(tmp_path / "x.tif", COUNTS, **profile)
    cube = open_cube(path)
    os.truncate(path, COUNTS.nbytes // 3)
    for attempt in (lambda: read_all(cube), lambda: open_cube(path)):
        with pytest.raises(LeafcubeError, match=r"x\.tif"):
            attempt()


def write_mosaic(path, names, bands=range(1, 62)):
    """Sources side by side, as gdalbuildvrt writes them: without their wavelengths."""
    text = f'<VRTDataset rasterXSize="{16 * len(names)}" rasterYSize="12">'
    for number, band in enumerate(bands, 1):
        text += f'<VRTRasterBand dataType="UInt16" band="{number}">'
        for place, name in enumerate(names):
            text += (
                f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
                f'<SourceBand>{band}</SourceBand><SrcRect xOff="0" yOff="0" xSize="16" ySize="12"/>'
                f'<DstRect xOff="{16 * place}" yOff="0" xSize="16" ySize="12"/></SimpleSource>'
            )
        text += "</VRTRasterBand>"
    path.write_text(text + "</VRTDataset>")
    return path


def test_a_mosaic_takes_bands_and_scale_from_its_sources(tmp_path):
    stored = np.rint(TRUTH * 4000).astype("u2")
    for name in ("a.img", "b.img"):
        write_envi(tmp_path / name, stored, reflectance_scale_factor=4000)
    cube = open_cube(write_mosaic(tmp_path / "m.vrt", ["a.img", "b.img"], range(11, 51)))
    np.testing.assert_array_equal(cube.bands.centres_nm, WAVELENGTHS_NM[10:50])
    np.testing.assert_allclose(read_all(cube), np.hstack([TRUTH, TRUTH])[..., 10:50], atol=2e-4)
    assert tmp_path / "b.hdr" in cube.files


@pytest.mark.parametrize(
    ("second", "message"),
    [("b.tif", "wavelengths differ"), ("gone.tif", "does not exist"), ("m.vrt", "its own source")],
)
def test_a_faulty_mosaic_gets_a_message(tmp_path, second, message):
    write_geotiff(tmp_path / "a.tif", COUNTS)
    write_geotiff(tmp_path / "b.tif", COUNTS, WAVELENGTHS_NM + 5)
    with pytest.raises(LeafcubeError, match=message):
        open_cube(write_mosaic(tmp_path / "m.vrt", ["a.tif", second]))


def test_a_map_or_a_folder_in_place_of_a_cube_is_named(tmp_path):
    path = write_geotiff(tmp_path / "map.tif", TRUTH[..., :3], None)
    with rasterio.open(path, "r+") as raster:
        raster.descriptions = ("value", "uncertainty", "status")
    with pytest.raises(LeafcubeError, match="is a map"):
        open_cube(path)
    with pytest.raises(LeafcubeError, match=r"is a folder.*Name the cubes"):
        open_cube(tmp_path)


def test_a_header_is_read_beside_the_other_files_that_envi_exports(tmp_path):
    path = write_geotiff(tmp_path / "x.tif", COUNTS, None)
    write_envi(tmp_path / "x.img", COUNTS, file_type="TIFF")
    (tmp_path / "x.img").unlink()
    (tmp_path / "x.tfw").write_text("2\n0\n0\n-2\n500001\n3999999\n")
    (tmp_path / "x.tif.enp").touch()
    np.testing.assert_array_equal(open_cube(path).bands.centres_nm, WAVELENGTHS_NM)


def test_more_bands_than_gdal_can_decode_in_good_time_are_refused(tmp_path):
    path = write_geotiff(tmp_path / "x.tif", np.ones((1, 1, 2501), "u2"), None, compress="lzw")
    with pytest.raises(LeafcubeError, match=r"2,501 bands.*ENVI"):
        open_cube(path)
