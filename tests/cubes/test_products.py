"""EnMAP and NEON products, and arrays."""

import h5py
import numpy as np
import pytest
import rasterio
from builders.cubes import WAVELENGTHS_NM, field, read_all, write_envi, write_geotiff
from leafcube.core.cubes.opening import cube_from_array, is_cube_file, open_cube
from leafcube.core.errors import LeafcubeError

TRUTH = field()
NAME = "ENMAP01-____L2A-DT0000001867_20220724T104526Z_008_V010302-"


def write_enmap(folder, suffix="TIF"):
    stored = np.rint((TRUTH + 0.1) * 5000).astype("i2")
    stored[..., 50] = stored[0, 0] = -32768
    write = write_geotiff if suffix == "TIF" else write_envi
    write(folder / f"{NAME}SPECTRAL_IMAGE.{suffix}", stored, None)
    bands = "".join(
        f'<bandID number="{number}"><wavelengthCenterOfBand>{nm}</wavelengthCenterOfBand>'
        "<FWHMOfBand>7</FWHMOfBand><GainOfBand>0.0002</GainOfBand>"
        "<OffsetOfBand>-0.1</OffsetOfBand></bandID>"
        for number, nm in enumerate(WAVELENGTHS_NM, 1)
    )
    (folder / f"{NAME}METADATA.XML").write_text(
        "<level_X><base><temporalCoverage><startTime>2022-07-24T10:45:26.1Z</startTime>"
        "</temporalCoverage></base><specific><sunElevationAngle><center>56</center></sunElevationAngle>"
        f"<bandCharacterisation>{bands}</bandCharacterisation></specific></level_X>"
    )


@pytest.mark.parametrize("suffix", ["TIF", "BSQ"])
def test_enmap_opens_by_its_folder_metadata_or_image(tmp_path, suffix):
    write_enmap(tmp_path, suffix)
    expected = TRUTH.copy()
    expected[..., 50] = expected[0, 0] = np.nan
    for path in (tmp_path, *tmp_path.iterdir()):
        cube = open_cube(path)
        np.testing.assert_allclose(read_all(cube), expected, atol=2e-4)
        assert (cube.format, cube.sun_zenith_deg, cube.bands.fwhm_nm[0]) == ("EnMAP", 34, 7)
        assert str(cube.acquired) == "2022-07-24"


def test_an_enmap_products_level_says_what_it_holds(tmp_path):
    write_enmap(tmp_path)
    for name in ("SPECTRAL_IMAGE.TFW", "SPECTRAL_IMAGE.JP2", "QL_VNIR.TIF", "HISTORY.XML"):
        (tmp_path / f"{NAME}{name}").touch()
    assert open_cube(tmp_path).quantity == "reflectance"
    for file in list(tmp_path.iterdir()):
        file.rename(file.with_name(file.name.replace("L2A", "L1C")))
    assert open_cube(tmp_path).quantity == "radiance"


def test_a_broken_enmap_product_gets_a_message(tmp_path):
    write_enmap(tmp_path)
    (tmp_path / f"{NAME}SPECTRAL_IMAGE.TIF").unlink()
    with pytest.raises(LeafcubeError, match="no SPECTRAL_IMAGE"):
        open_cube(tmp_path)
    for text in ("<level_X>", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'):
        (tmp_path / f"{NAME}METADATA.XML").write_text(text)
        with pytest.raises(LeafcubeError, match="Could not read"):
            open_cube(tmp_path)


@pytest.mark.parametrize(
    "suns",
    [{"": 32.0}, {"L004-1_20220623/": 30.0, "L005-1_20220617/": 34.0, "L006/": -9999.0}],
    ids=["flight line", "tile"],
)
def test_neon(tmp_path, suns):
    stored = np.rint(TRUTH * 10000).astype("i2")
    stored[3, 4] = -9999
    with h5py.File(tmp_path / "x.h5", "w") as file:
        array = file.create_dataset(
            "HARV/Reflectance/Reflectance_Data", data=stored, chunks=(5, 7, 9)
        )
        array.attrs.update(Scale_Factor=10000.0, Data_Ignore_Value=-9999.0)
        about = file.create_group("HARV/Reflectance/Metadata")
        about["Spectral_Data/Wavelength"] = WAVELENGTHS_NM
        about["Coordinate_System/EPSG Code"] = "32618"
        about["Coordinate_System/Map_Info"] = (
            "UTM, 1.0, 1.0, 725000.0, 4700000.0, 1.0, 1.0, 18, North, WGS-84, units=Meters, 0"
        )
        for log, zenith_deg in suns.items():
            about[f"Logs/{log}Solar_Zenith_Angle"] = zenith_deg
            about[f"Logs/{log}ATCOR_Input_file"] = "text"
    cube = open_cube(tmp_path / "x.h5")
    np.testing.assert_allclose(read_all(cube), np.where(stored < 0, np.nan, TRUTH), atol=1e-4)
    assert (cube.grid.transform, cube.sun_zenith_deg) == ((1, 0, 725000, 0, -1, 4700000), 32)
    assert rasterio.CRS.from_wkt(cube.grid.crs).to_epsg() == 32618


def test_other_hdf5_gets_a_message(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["values"] = TRUTH
    (tmp_path / "y.h5").write_text("no HDF5")
    for name, message in (("x.h5", "not NEON"), ("y.h5", "Could not read")):
        with pytest.raises(LeafcubeError, match=message):
            open_cube(tmp_path / name)
    assert not is_cube_file(tmp_path)


def test_an_array_is_judged_as_a_file_is_and_left_unchanged():
    array = np.ma.masked_array(TRUTH * 10000, np.zeros(TRUTH.shape, bool))
    array[1, 2] = np.ma.masked
    cube = cube_from_array(array, WAVELENGTHS_NM / 1000)
    np.testing.assert_allclose(read_all(cube), array.filled(np.nan) / 10000, rtol=1e-6)
    np.testing.assert_array_equal(array.data, TRUTH * 10000)
    with pytest.raises(LeafcubeError, match="rows, columns, bands"):
        cube_from_array(TRUTH[0], WAVELENGTHS_NM)
