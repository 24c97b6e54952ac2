import numpy as np
import pytest
from builders.cubes import WAVELENGTHS_NM as NM
from builders.cubes import field, write_envi
from leafcube.core.cubes.opening import open_cube
from leafcube.core.cubes.overrides import Overrides
from leafcube.core.cubes.sensors import sensor_bands, sensor_names
from leafcube.core.errors import LeafcubeError

VALUES = field()


@pytest.mark.parametrize(
    ("centres", "fwhm", "units"),
    [
        (NM / 1000, 0.008, "Micrometers"),
        (NM / 1000, 8, None),
        (NM, 8, "um"),
        (NM, 0.008, "Unknown"),
        (NM * 1e-9, 8e-9, "Meters"),
        (NM * 10, 80, "Angstroms"),
        (1e7 / NM, 8e7 / NM**2, "Wavenumber"),
    ],
)
def test_units(tmp_path, centres, fwhm, units):
    keys = {"fwhm": np.broadcast_to(fwhm, 61), "wavelength_units": units}
    bands = open_cube(write_envi(tmp_path / "x.img", VALUES, centres, **keys)).bands
    np.testing.assert_allclose([bands.centres_nm, bands.fwhm_nm], [NM, [8] * 61])


@pytest.mark.parametrize(
    "name", ["{nm} Nanometers", "Resize (Band {i}:x_2013) ({nm})", "B{i} {um}um", "X{nm}", "{um}"]
)
def test_wavelengths_in_band_names(tmp_path, name):
    names = [name.format(i=i, nm=nm, um=nm / 1000) for i, nm in enumerate(NM, 1)]
    cube = open_cube(write_envi(tmp_path / "x.img", VALUES, None, band_names=names))
    np.testing.assert_allclose(cube.bands.centres_nm, NM)


@pytest.mark.parametrize(
    "keys",
    [
        {"wavelength": range(1, 62)},
        {"wavelength": None, "band_names": range(100, 161)},
        {"wavelength": None, "band_names": [f"Band_{i}" for i in range(400, 461)]},
    ],
)
def test_band_numbers_are_not_wavelengths(tmp_path, keys):
    with pytest.raises(LeafcubeError, match="no wavelengths"):
        open_cube(write_envi(tmp_path / "x.img", VALUES, **keys))


def test_zeros_for_a_wavelength_or_width(tmp_path):
    header = write_envi(tmp_path / "x.img", VALUES, np.r_[0, NM[1:]], fwhm=np.r_[8, 0, [8] * 59])
    cube = open_cube(header)
    assert cube.usable.tolist() == list(range(1, 61))
    assert cube.bands.fwhm_nm[1:3].tolist() == [10, 8]


@pytest.mark.parametrize(
    ("head", "row", "has_widths"),
    [
        ("band,wavelength,fwhm\n", "{i},{nm},8\n", True),
        ("FWHM (µm);Centre (µm)\n", "0,008;{comma}\n", True),
        ("band,centre,width\n,nm,nm\n", "{i},{nm},8\n", True),
        ("", "{nm}\n", False),
        ("", "{i} {nm} 8\n", True),
        ("", "{nm},", False),
    ],
)
def test_a_table_of_wavelengths(tmp_path, head, row, has_widths):
    rows = [
        row.format(i=i, nm=nm, comma=f"{nm / 1000:.2f}".replace(".", ","))
        for i, nm in enumerate(NM, 1)
    ]
    (tmp_path / "bands.csv").write_text(head + "".join(rows), encoding="utf-8")
    header = write_envi(tmp_path / "x.img", VALUES, NM + 100)
    bands = open_cube(header, Overrides(wavelengths=str(tmp_path / "bands.csv"))).bands
    np.testing.assert_allclose(bands.centres_nm, NM)
    assert (bands.fwhm_nm is not None and set(bands.fwhm_nm) == {8}) == has_widths


@pytest.mark.parametrize("name", sensor_names())
def test_a_sensors_name(tmp_path, name):
    centres = sensor_bands(name).centres_nm
    header = write_envi(tmp_path / "x.img", field(3, 4, centres), None)
    cube = open_cube(header, Overrides(wavelengths=name.upper()))
    np.testing.assert_allclose(cube.bands.centres_nm, centres)


def test_another_header_and_wrong_choices(tmp_path):
    header, other = write_envi(tmp_path / "x.img", VALUES, None), write_envi(tmp_path / "y", VALUES)
    assert open_cube(header, Overrides(wavelengths=str(other))).bands.centres_nm[0] == 400
    for given, message in (
        ("enmap", "224 wavelengths"),
        ("landsat", "neither a file nor a sensor"),
    ):
        with pytest.raises(LeafcubeError, match=message) as raised:
            open_cube(header, Overrides(wavelengths=given))
        assert raised.value.field == "wavelengths"


def test_a_table_in_another_order_goes_by_its_band_numbers_and_may_mark_bad_bands(tmp_path):
    rows = [f"B{i + 1},{NM[i]},{int(i != 4)}" for i in np.random.default_rng(0).permutation(61)]
    (tmp_path / "bands.csv").write_text("\n".join(["band,wavelength,bbl", *rows]))
    header = write_envi(tmp_path / "x.img", VALUES, None)
    cube = open_cube(header, Overrides(wavelengths=str(tmp_path / "bands.csv")))
    np.testing.assert_array_equal(cube.bands.centres_nm, NM)
    assert np.flatnonzero(~cube.good).tolist() == [4]


def test_the_edges_of_bands_are_not_their_centres(tmp_path):
    rows = [f"{nm - 4},{nm + 4}" for nm in NM]
    (tmp_path / "bands.csv").write_text("\n".join(["wl_min,wl_max", *rows]))
    header = write_envi(tmp_path / "x.img", VALUES, None)
    with pytest.raises(LeafcubeError, match="no wavelengths"):
        open_cube(header, Overrides(wavelengths=str(tmp_path / "bands.csv")))
