import csv
from dataclasses import replace

import numpy as np
import pytest
from builders import spectra as made
from builders.spectra import NM, as_text, as_workbook, leaves, save, wide_rows
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.columns import column_numbers, column_text, numeric_columns
from leafcube.core.spectra.reading import is_spectra_file, read_spectra
from leafcube.core.spectra.samples import Samples, take
from leafcube.core.spectra.writing import write_spectra

LEAF = leaves()[0]
IDS = tuple(f"leaf{number}" for number in range(1, 7))
WIDE = wide_rows()
TURNED = list(zip(*WIDE, strict=True))
STACKED = [["ID", "chl", "Wavelength (nm)", "Reflectance"]] + [
    [row[0], row[2], nm, value] for row in WIDE[1:] for nm, value in zip(NM, row[4:], strict=True)
]
HEADINGS = ("X{:g}", "R{:.1f}", "Wave_{:g}", "{:g} nm", "{:,.0f}", "Band 7 ({:g} Nanometers)")
TABLES = {
    **{heading: as_text(wide_rows(heading.format)) for heading in HEADINGS},
    "micrometres": as_text(wide_rows(lambda nm: float(nm / 1000)), ";", ","),
    "percent": as_text(wide_rows(scale=100)),
    "ten thousands": as_text(wide_rows(scale=10_000), "\t"),
    "some rows in percent": as_text(WIDE[:5] + wide_rows(scale=100)[5:]),
    "descending": as_text([row[:4] + row[:3:-1] for row in WIDE]),
    "sorted as text": as_text(zip(*TURNED[:4], *sorted(TURNED[4:]), strict=True)),
    "traits last": as_text([row[4:] + row[:4] for row in WIDE]),
    "title": "Maples\nMeasured,2024\n\n" + as_text(WIDE),
    "turned": as_text(TURNED),
    "turned, in micrometres": as_text(
        zip(*wide_rows(lambda nm: float(nm / 1000)), strict=True), ";", ","
    ),
    "turned workbook": as_workbook(notes=[["a", "b"]] * 400, spectra=TURNED),
    "workbook": as_workbook(spectra=wide_rows(float)),
    "stacked": as_text(STACKED),
    "beside transmittance": as_text(
        [
            a + b[4:]
            for a, b in zip(wide_rows("T{:g}".format, 0.5), wide_rows("R{:g}".format), strict=True)
        ]
    ),
}
INSTRUMENTS = {
    "v1.000": made.asd(LEAF, 1),
    "v7.asd": made.asd(LEAF),
    "percent.sed": made.sed(LEAF),
    "fraction.SED": made.sed(LEAF, "Reflect. [1.0]"),
    "ratio.sed": made.sed(LEAF, "Tgt./Ref. %"),
    "counts.sed": made.sed(LEAF, ""),
    "point.sig": made.sig(LEAF),
    "comma.sig": made.sig(LEAF, decimal=","),
    "acer.spectrum.txt": made.ecostress(LEAF),
    "french.txt": made.ocean_optics(LEAF),
    "bare.txt": as_text(zip(NM.tolist(), LEAF.tolist(), strict=True), " "),
    "export.asd.txt": as_text([["Wavelength", "export.asd"], *zip(NM, LEAF, strict=True)], "\t"),
    "old export.txt": "Text conversion of header file\n-----\nThe instrument number was  1/2\n\n"
    + as_text([["Wavelength", "old export.asd"], *zip(NM, LEAF, strict=True)], "\t"),
}


def read(folder, content, name="t.csv"):
    return read_spectra([save(folder / name, content)])


@pytest.mark.parametrize("shape", TABLES)
def test_every_shape_of_table_gives_the_same_samples(tmp_path, shape):
    samples = read(tmp_path, TABLES[shape])
    assert samples.ids == IDS
    assert samples.bands.centres_nm.tolist() == NM.tolist()
    np.testing.assert_allclose(samples.reflectance, leaves(), rtol=1e-12)
    assert column_numbers(samples.columns, "CHL").tolist() == [12.5 + row for row in range(6)]


@pytest.mark.parametrize("turned", [False, True])
def test_sample_numbers_are_not_taken_for_wavelengths(tmp_path, turned):
    values = np.random.default_rng(0).permutation(leaves(30)).tolist()
    rows = [["no", *NM], *([401 + 10 * row, *each] for row, each in enumerate(values))]
    samples = read(tmp_path, as_text(zip(*rows, strict=True) if turned else rows))
    assert samples.reflectance.tolist() == values


@pytest.mark.parametrize("count", [1, 4])
def test_turned_samples_under_one_heading_keep_their_own_traits(tmp_path, count):
    samples = read(tmp_path, as_text(row[: count + 1] for row in TURNED[1:]))
    assert samples.columns["species"] == ("Érable, jeune",) * count
    assert samples.columns["chl"] == ("12.5", "13.5", "14.5", "15.5")[:count]


def test_columns_of_summaries_are_not_samples(tmp_path):
    rows = [["nm", "a", "b", "Mean", "SD"], *zip(NM, *leaves(4), strict=True)]
    samples = read(tmp_path, as_text(rows))
    assert (samples.ids, samples.notes) == (("a", "b"), ("t.csv: left out the columns Mean, SD.",))
    assert read(tmp_path, as_text(row[:1] + row[3:] for row in rows)).ids == ("t",)


def test_missing_values_empty_bands_and_empty_rows(tmp_path):
    rows = wide_rows()
    for row in rows[1:]:
        row[10] = "NA"
    rows[1][4:7], rows[6][4:] = ["", -9999, "#N/A"], [""] * len(NM)
    samples = read(tmp_path, as_text(rows))
    assert samples.ids == IDS[:5]
    assert samples.bands.centres_nm.tolist() == np.delete(NM, 6).tolist()
    assert np.argwhere(np.isnan(samples.reflectance)).tolist() == [[0, 0], [0, 1], [0, 2]]
    assert "leaf6" in samples.notes[-1]


@pytest.mark.parametrize("name", INSTRUMENTS)
def test_every_instrument_gives_the_same_spectrum(tmp_path, name):
    samples = read(tmp_path, INSTRUMENTS[name], name)
    assert is_spectra_file(tmp_path / name)
    assert samples.ids == (name if name.endswith("000") else name.partition(".")[0],)
    assert samples.bands.centres_nm.tolist() == NM.tolist()
    np.testing.assert_allclose(samples.reflectance[0], LEAF, rtol=1e-6)


def test_overlapping_detectors_are_cut_and_not_interleaved(tmp_path):
    nm = np.r_[900:1021:2, 981:1200:4].astype(float)
    samples = read(tmp_path, made.sig(np.where(nm % 2, 0.5, 0.4), nm), "a.sig")
    expected = np.where(samples.bands.centres_nm <= 1000.5, 0.4, 0.5)
    assert samples.reflectance[0].tolist() == expected.tolist()


@pytest.mark.parametrize("given", ["lib.sli", "lib.hdr", "."])
def test_an_envi_library_comes_with_its_attributes(tmp_path, given):
    save(tmp_path / "lib.sli", made.library(leaves(3)))
    save(tmp_path / "lib.hdr", made.library_header(3))
    save(tmp_path / "lib.csv", "spectra names,chl\ntree 2,30\ntree 0,10\n")
    samples = read_spectra([tmp_path / given])
    np.testing.assert_allclose(samples.reflectance, leaves(3))
    np.testing.assert_allclose(samples.bands.fwhm_nm, 25)
    assert samples.columns == {"chl": ("10", "", "30")}
    assert not any("Skipped" in note for note in samples.notes)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.asd", made.asd(LEAF, referenced=False), "no white reference"),
        ("a.asd", made.asd(LEAF)[:-8], "cut short"),
        ("a.asd", b"", "not an ASD file"),
        ("a.sed", made.sed(LEAF).rpartition("1300")[0], "cut short"),
        ("a.sig", made.sig(LEAF).replace("420  900", "420  x"), "line 5: expected 4 numbers"),
        ("a.txt", made.ecostress(LEAF, "Transmittance"), "needs reflectance"),
        ("a.txt", made.ocean_optics(LEAF * 300), "holds counts"),
        ("a.sli", b"\0" * 99, "has no header"),
        ("a.csv", as_text(wide_rows(scale=60_000)), "not reflectance"),
        ("a.csv", as_text(wide_rows(scale=1000)), "not reflectance"),
        ("a.csv", as_text(wide_rows(lambda nm: f"band{(nm - 380) / 20:g}")), "holds no spectra"),
        (
            "a.csv",
            "id,chl\n" + "".join(f"{400 + 5 * i},{i * 37 % 50}\n" for i in range(60)),
            "--traits",
        ),
    ],
    ids=range(12),
)
def test_what_is_not_reflectance_gets_a_message(tmp_path, name, content, message):
    with pytest.raises(LeafcubeError, match=message):
        read(tmp_path, content, name)


def test_a_folder_is_read_in_order_and_its_strays_are_named(tmp_path):
    for number, values in zip((10, 2, 1), leaves(3), strict=True):
        save(tmp_path / f"leaf{number}.asd", made.asd(values))
    save(tmp_path / "a.txt", as_text([["Wavelength", "leaf10.asd"], *zip(NM, LEAF, strict=True)]))
    save(tmp_path / "dark.asd", made.asd(LEAF, referenced=False))
    save(tmp_path / "lab.csv", "id,chl\nleaf1,20\n")
    save(tmp_path / "leaf_transmittance.csv", as_text(wide_rows(scale=0.9)))
    save(tmp_path / "Thumbs.db", b"\xd0\xcf\x11\xe0")
    save(tmp_path / "._leaf1.asd", b"\0")
    samples = read_spectra([tmp_path, tmp_path / "leaf2.asd"])
    assert samples.ids == ("leaf1", "leaf2", "leaf10")
    np.testing.assert_allclose(samples.reflectance, leaves(3)[::-1])
    assert all(
        name in " ".join(samples.notes) for name in ("a.txt", "dark.asd", "lab.csv", "Thumbs")
    )


def test_a_text_file_cut_at_a_line_end_is_not_a_shorter_spectrum(tmp_path):
    named = made.sig(LEAF).replace("data=", "instrument= HI: 1 (HR-1024i)\r\ndata=")
    counted = made.ocean_optics(LEAF).replace(b"\r\n>", b"\r\nNombre de pixels: 99\r\n>", 1)
    for name, content in (("a.sig", named), ("a.txt", counted)):
        with pytest.raises(LeafcubeError, match="cut short"):
            read(tmp_path, content, name)
    files = [save(tmp_path / "day" / f"{name}.sig", made.sig(LEAF)) for name in "ab"]
    files.append(save(tmp_path / "day" / "c.sig", made.sig(LEAF[:30], NM[:30])))
    samples = read_spectra([tmp_path / "day"])
    assert (samples.ids, len(samples.bands)) == (("a", "b"), len(NM))
    assert "c.sig looks cut short" in samples.notes[0]
    with pytest.raises(LeafcubeError, match=r"c\.sig looks cut short"):
        read_spectra(files)


def test_every_worksheet_of_new_samples_reflectance_is_read(tmp_path):
    halved = wide_rows(scale=0.5)
    book = as_workbook(Transmittance=halved, Oak=WIDE[:4], Elm=WIDE[:1] + WIDE[4:], Copy=halved)
    samples = read(tmp_path, book, "t.xlsx")
    np.testing.assert_allclose(samples.reflectance, leaves())
    assert samples.columns["worksheet"] == ("Oak",) * 3 + ("Elm",) * 3


@pytest.mark.parametrize("first", [0, 2])
def test_worksheets_that_name_their_leaves_alike_are_told_apart_by_their_traits(tmp_path, first):
    elms = [[oak[0], *elm[1:]] for oak, elm in zip(WIDE[:4], WIDE[:1] + WIDE[4:], strict=True)]
    book = as_workbook(Oak=[row[first:] for row in WIDE[:4]], Elm=[row[first:] for row in elms])
    samples = read(tmp_path, book, "t.xlsx")
    np.testing.assert_allclose(samples.reflectance, leaves())
    assert column_numbers(samples.columns, "chl").tolist() == [12.5 + row for row in range(6)]


def test_files_of_one_name_in_two_folders_stay_two_samples(tmp_path):
    for day, values in zip(("day1", "day2"), leaves(2), strict=True):
        save(tmp_path / day / "leaf00000.asd", made.asd(values))
    samples = read_spectra([tmp_path])
    assert samples.ids == ("day1/leaf00000", "day2/leaf00000")
    assert samples.columns["folder"] == ("day1", "day2")


def test_a_mix_of_instruments_gets_the_coarser_bands_that_both_cover(tmp_path):
    fine = np.arange(505.0, 2500)
    save(tmp_path / "a.asd", made.asd(fine / 4000, nm=fine))
    save(tmp_path / "b.sig", made.sig(NM / 4000))
    samples = read_spectra([tmp_path])
    assert samples.bands.centres_nm.tolist() == NM[NM > 505].tolist()
    np.testing.assert_allclose(samples.reflectance, [NM[NM > 505] / 4000] * 2, atol=1e-4)
    save(tmp_path / "c.sig", made.sig(LEAF, NM + 1000))
    with pytest.raises(LeafcubeError, match="share no wavelengths"):
        read_spectra([tmp_path])


@pytest.mark.parametrize("fwhm_nm", [None, 0 * NM + 9.5, NM / 64])
@pytest.mark.parametrize("level", [None, "canopy"])
def test_written_spectra_come_back(tmp_path, level, fwhm_nm):
    reflectance = leaves(3)
    reflectance[1, 0] = np.nan
    columns = {"Level": ("high", "low", ""), "chl": ("-1.5", "", "3")}
    given = Samples(("=A1", "b, c", "007"), Bands(NM + 0.125, fwhm_nm), reflectance, columns, level)
    write_spectra(tmp_path / "t.csv", given)
    with (tmp_path / "t.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[2]["id"], float(rows[0]["400.125"]), rows[1]["400.125"]) == ("007", LEAF[0], "")
    samples = read_spectra([tmp_path / "t.csv"])
    assert (samples.ids, samples.columns, samples.level) == (given.ids, columns, level)
    np.testing.assert_array_equal(samples.reflectance, reflectance)
    np.testing.assert_array_equal(samples.bands.fwhm_nm, fwhm_nm)


def test_columns_and_taking_rows(tmp_path):
    samples = replace(read(tmp_path, as_text(WIDE)), sheet_rows=(5, 4, 3, 2, 1, 0))
    some = take(samples, np.array([4, 0]))
    assert (some.ids, some.sheet_rows) == (("leaf5", "leaf1"), (1, 5))
    assert column_text(some.columns, " Chl") == ("16.5", "12.5")
    assert numeric_columns(some.columns) == ("chl", "X15N")
    with pytest.raises(LeafcubeError, match=r'mean "species"[?] The columns are: species, chl'):
        column_text(some.columns, "specis")
    with pytest.raises(LeafcubeError, match="could mean"):
        column_numbers({"x": ("1,234",)}, "x")


@pytest.mark.parametrize(
    ("name", "at_800_nm"),
    [
        ("3L9257.000", 0.165187),
        ("v6sample00000.asd", 0.866960),
        ("v7sample00003.asd", 0.881913),
        ("44231B009-1-FW300000.asd", 0.347306),
        ("soil.asd", 0.448382),
    ],
)
def test_real_asd_files(data, name, at_800_nm):
    samples = read_spectra([data / "instruments" / "asd" / name])
    assert samples.reflectance[0, 450] == pytest.approx(at_800_nm, abs=1e-6)


def test_a_real_asd_file_equals_its_makers_export(data):
    names = ("asd/ribb00001.asd", "asd_ascii/ribb00001.asd.txt")
    samples = read_spectra([data / "instruments" / name for name in names])
    assert samples.reflectance.shape == (2, 2151)
    np.testing.assert_allclose(*samples.reflectance, rtol=1e-9)


def test_every_real_file_opens_as_reflectance(data):
    paths = [*data.glob("instruments/*/*"), *data.glob("leaves/*"), *data.glob("canopies/*")]
    assert len(paths) > 30
    for path in paths:
        if path.name not in ("v7sample00000.asd", "library_berlin.csv"):
            samples = read_spectra([path])
            at_800_nm = samples.reflectance[:, np.searchsorted(samples.bands.centres_nm, 800)]
            assert 0.03 < np.median(at_800_nm) < 1, path
            assert np.all(np.diff(samples.bands.centres_nm) > 0), path
