import numpy as np
import pytest
from builders.spectra import NM, as_text, leaves, save, wide_rows
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.from_arrays import samples_from_arrays
from leafcube.core.spectra.reading import read_spectra


def long_table(folder, *headings):
    rows = [
        [f"leaf{row}", nm, *[value, value / 30][: len(headings)]]
        for row, spectrum in enumerate(leaves(3))
        for nm, value in zip(NM.tolist(), spectrum.tolist(), strict=True)
    ]
    return [save(folder / "long.csv", as_text([["id", "wavelength", *headings], *rows]))]


@pytest.mark.parametrize("heading", ["rho", "hdrf"])
def test_a_long_tables_error_is_not_its_reflectance(tmp_path, heading):
    samples = read_spectra(long_table(tmp_path, heading, "sd"))
    np.testing.assert_allclose(samples.reflectance, leaves(3))


def test_transmittance_is_refused_in_any_shape(tmp_path):
    wide = save(tmp_path / "wide.csv", as_text(wide_rows("T{:g}".format)))
    for paths in ([wide], long_table(tmp_path, "transmittance")):
        with pytest.raises(LeafcubeError, match="not reflectance"):
            read_spectra(paths)


def test_arrays_keep_their_mask_and_need_sound_widths():
    masked = np.ma.masked_greater(leaves(), 0.4)
    samples = samples_from_arrays(masked, NM, {}, 10)
    np.testing.assert_array_equal(np.isnan(samples.reflectance), masked.mask)
    for widths in (0, [10, 10]):
        with pytest.raises(LeafcubeError, match="fwhm_nm"):
            samples_from_arrays(leaves(), NM, {}, widths)
