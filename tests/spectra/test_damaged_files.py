"""However a file is damaged, it gives sound samples or a message: no traceback, warning or hang."""

import os
import time
from contextlib import suppress

import numpy as np
import pytest
from builders import spectra as made
from builders.spectra import NM, as_text, as_workbook, leaves, save, wide_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.reading import is_spectra_file, read_spectra
from leafcube.core.spectra.samples import Samples
from leafcube.core.spectra.sheets import join_sheet
from leafcube.core.spectra.tables import read_table

pytestmark = pytest.mark.filterwarnings("error")

LEAF = leaves()[0]
WIDE = wide_rows(count=3)
STACKED = [["id", "wavelength", "value"]] + [[name, nm, 0.3] for name in "abc" for nm in NM[:6]]
FILES = {
    "wide.csv": as_text(WIDE),
    "turned.csv": as_text(zip(*WIDE, strict=True), ";", ","),
    "stacked.csv": as_text(STACKED),
    "lab.csv": "Title\nid,day,chl\nleaf1,2024-06-01,12.5\nleaf2,2024-06-02,3\n",
    "wide.xlsx": as_workbook(spectra=WIDE),
    "a.asd": made.asd(LEAF),
    "a.000": made.asd(LEAF, 1),
    "a.sed": made.sed(LEAF, ""),
    "a.sig": made.sig(LEAF),
    "ecostress.txt": made.ecostress(LEAF),
    "ocean.txt": made.ocean_optics(LEAF),
    "library.hdr": made.library_header(2),
}
WORDS = [
    *',;\t"\n #:=.-e0{}\0µ²٣',
    "nan",
    "1e999",
    "1e308",
    "-1",
    "1,234",
    "9" * 30,
    "wavelength",
    "id",
    "fwhm_nm",
]
PIECES = st.sampled_from([word.encode() for word in WORDS]) | st.binary(max_size=6)
PLACES = st.floats(0, 1) | st.integers(0, 220)
EDITS = st.lists(st.tuples(PLACES, st.sampled_from([0, 1, 4, 40, 10**6, None]), PIECES), max_size=6)
SEEDED = settings(
    max_examples=int(os.environ.get("LEAFCUBE_EXAMPLES", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def read_in_every_way(path):
    started = time.process_time()
    is_spectra_file(path)
    with suppress(LeafcubeError):
        samples = read_spectra([path])
        assert samples.reflectance.shape == (len(samples), len(samples.bands))
        assert len(samples) and not np.isinf(samples.reflectance).any()
        assert np.all(np.diff(samples.bands.centres_nm) > 0)
        assert all(len(column) == len(samples) for column in samples.columns.values())
    with suppress(LeafcubeError):
        table = read_table(path)
        assert all(len(table.numbers(name)) == len(table) for name in table.header[:5])
    with suppress(LeafcubeError):
        join_sheet(Samples(("leaf1", "leaf2"), Bands(NM), leaves(2), {"chl": ("1", "")}), path)
    assert time.process_time() - started < 10


@pytest.mark.parametrize("name", FILES)
@SEEDED
@given(edits=EDITS)
def test_damaged_files(tmp_path, name, edits):
    content = bytearray(FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode())
    for place, removed, piece in edits:
        start = place if isinstance(place, int) else int(place * len(content))
        content[start : start + (len(piece) if removed is None else removed)] = piece
    save(tmp_path / "library.sli", made.library(leaves(2)))
    read_in_every_way(save(tmp_path / name, bytes(content)))


@SEEDED
@given(
    rows=st.lists(
        st.lists(st.sampled_from([*WORDS, "", "400", "500", "600", "0.5"]), max_size=6), max_size=8
    ),
    separator=st.sampled_from(",;\t "),
)
def test_tables_of_anything(tmp_path, rows, separator):
    read_in_every_way(save(tmp_path / "t.csv", "\n".join(map(separator.join, rows))))


@pytest.mark.parametrize("piece", [*',"\n 1(#-', "1,", "a\n", '"\n', "1 ", ">", "x,y\n", "(a"])
@pytest.mark.parametrize("name", ["t.csv", "t.sig"])
def test_long_runs_take_no_long_time(tmp_path, name, piece):
    read_in_every_way(save(tmp_path / name, "id,x\ndata=\na," + piece * 40_000 + "!"))
