import csv
import datetime

import numpy as np
import pytest
from builders.spectra import as_text, as_workbook, save
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.tables import read_table
from leafcube.core.spectra.text import read_text
from leafcube.core.spectra.writing import write_table

ROWS = [
    ["id", "Espèce", "Chl (µg/cm²)", "area"],
    ["007", "Chêne vert", 12.5, 1234.5],
    ["008", "Acer; young, red", -0.25, 950.0],
    ["009", "Érable", 1.234, 2000.25],
]
CLEAN = as_text(ROWS)
TOP, BODY = CLEAN.split("\n", 1)
SAVED = {
    "clean": CLEAN,
    "semicolons": as_text(ROWS, ";"),
    "decimal commas": as_text(ROWS, ";", ","),
    "quoted decimal commas": as_text(ROWS, ",", ","),
    "tabs and decimal commas": as_text(ROWS, "\t", ","),
    "bars": as_text(ROWS, "|"),
    "all quoted": as_text(ROWS, quoting=csv.QUOTE_ALL),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"').replace("950.0", "950"),
    "thousands by points": as_text(ROWS, ";", ",").replace("1234,5", "1.234,5"),
    "thousands by spaces": as_text(ROWS, ";", ",").replace("1234,5", "1\u202f234,5"),
    "true minus": CLEAN.replace("-0.25", "−0.25"),
    "full-width digits": CLEAN.replace("12.5", "１２．５"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_text(ROWS, "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "declared separator": "sep=;\n" + as_text(ROWS, ";", ","),
    "titles": "Leaves, 2024\nProject:,Maples,,\n,,,\n" + CLEAN,
    "comments": f"# made by hand, in June\n{TOP}\n# first tray\n{BODY}",
    "group headings": "Details,,Values,\n" + CLEAN,
    "units": f"{TOP}\n,,µg/cm²,mm²\n{BODY}",
    "dashes for units": f"{TOP}\n-,-,-,-\n{BODY}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "footer": CLEAN + "Mean,,4.49,1394.9\n\nExported by the lab\n",
    "repeated header": CLEAN.replace("\n008", f"\n{TOP}\n008"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "padding": as_text(ROWS, "\t").replace("\t", " \t "),
    "workbook": as_workbook(cover=[["Leaves"]], data=[["Title"], [], *ROWS]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    table = read_table(save(tmp_path / "листья 1.csv", SAVED[how]))
    assert list(table.header) == ROWS[0]
    assert table.text("ID") == ("007", "008", "009")
    assert table.text("espèce") == tuple(row[1] for row in ROWS[1:])
    assert table.numbers("chl").tolist() == [12.5, -0.25, 1.234]
    assert table.matrix(table.header[2:]).tolist() == [row[2:] for row in ROWS[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id;x\na;1,234\nb;2,345\n", [1.234, 2.345]),
        ("id;x\na;1.234\nb;2.345\n", [1.234, 2.345]),
        ("id;x;y\na;1.234;0,5\nb;950;1,5\n", [1234, 950]),
        ('id,x,y\na,"1,234",0.5\nb,950,1.5\n', [1234, 950]),
        ("x\n400,5\n410,25\n", [400.5, 410.25]),
        ("id x\na 1,5\nb 2,5\n", [1.5, 2.5]),
        ("leaf name  x\nold one    1.5\nnew one    2.5\n", [1.5, 2.5]),
        ('"x"\t"y"\n"1"\t5\t6\n"2"\t7\t8\n', [5, 7]),
        ("Details,Values\nid,x\na,1\nb,2\n", [1, 2]),
        ("Operator:,Ann\nDate:,2024-06-01\nid,x\na,1\nb,2\n", [1, 2]),
        ("day,x\n1/6/2024,NA\n2/6/2024,2\n", [np.nan, 2]),
        ("id,x\na,lost\nb,2\nc,3\n", [np.nan, 2, 3]),
        ("tag,x,y,z,w\na,1\nb,2,3,4,5\nc,3\n", [1, 2, 3]),
        ("id,x\na,NA\nb,-9999\nc,\nd,#DIV/0!\ne,<0.1\nf,12%\n", [np.nan] * 5 + [12]),
    ],
)
def test_numbers(tmp_path, text, expected):
    np.testing.assert_array_equal(read_table(save(tmp_path / "t.txt", text)).numbers("x"), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id\tx\na\t950\nb\t1,234\n", 'line 3, column "x": "1,234" could mean 1.234 or 1234'),
        ("id;x\na;950\nb;1.234\n", '"1.234" could mean 1.234 or 1234'),
        ("id,x,y\na,1,2\nb,1,5,2\n", "line 3: 4 cells under 3 headings"),
        ('id,x\na,1\n"b,2\nc,3\n', "line 3: a quotation mark"),
        ("id,xx\na,1\n", 'no column "x". Did you mean "xx"'),
        (" \n,,\n", "is empty"),
        ("id x y\na 1 2\nb 3\nc 4 5\n", "line 3: 2 cells under 3 headings"),
        ('"\n"', "is empty"),
        (b"PK\x03\x04 cut short", "is damaged"),
        (b"id,x\n\0\0\1a", "line 2 holds binary data"),
        ("x" + ",y" * 200_001 + "\n", "The limits are"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, content, message):
    with pytest.raises(LeafcubeError, match=message):
        read_table(save(tmp_path / "t.csv", content)).numbers("x")


def test_a_workbook_gives_dates_whole_numbers_and_merged_cells(tmp_path):
    rows = [["day", "kind", "n"], [datetime.datetime(2024, 6, 1), "oak", 3], ["June", None, 4]]
    table = read_table(save(tmp_path / "t.xlsx", as_workbook("B2:B3", only=rows)))
    assert table.columns == {"day": ("2024-06-01", "June"), "kind": ("oak", "oak"), "n": ("3", "4")}


def test_a_stray_cell_in_a_workbooks_far_corner_is_refused_unread(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD20000"] = "id", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(LeafcubeError, match="stray cells"):
        read_table(tmp_path / "t.xlsx")


def test_a_row_of_units_is_kept_apart(tmp_path):
    table = read_table(save(tmp_path / "t.csv", ",day,high,wind\n,,°F,mph\n,1,70,5\n"))
    assert (len(table), table.units) == (1, {"high": "°F", "wind": "mph"})


@pytest.mark.parametrize("first", ["", "id"])
def test_a_heading_over_several_columns_is_part_of_their_names(tmp_path, first):
    text = f"Dust\nid,Weight (g),,area\n{first},clean,dusty,\na,1,2,3\nb,4,5,6\n"
    table = read_table(save(tmp_path / "t.csv", text))
    assert table.header == ("id", "Weight clean (g)", "Weight dusty (g)", "area")
    assert table.lines == (4, 5)


def test_repeated_headings_take_the_names_of_their_groups(tmp_path):
    text = ",June,,July,\nPlot,SPAD,LAI,SPAD,LAI\n1,2,3,4,5\n"
    header = ("Plot", "June SPAD", "June LAI", "July SPAD", "July LAI")
    assert read_table(save(tmp_path / "t.csv", text)).header == header


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    table = read_table(save(tmp_path / "t.txt", "400 400\n410 9.5\n")).headless()
    assert table.matrix(table.header).tolist() == [[400, 400], [410, 9.5]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("猜劲番浚,Chêne", "utf-8"),
        ("хлорофилл", "cp1251"),
        ("°C µm", "cp1252"),
        ("leaf", "utf-16-le"),
    ],
)
def test_text_keeps_its_letters(tmp_path, text, encoding):
    text = f"id,{text}\n" + "a,1\n" * 9
    assert read_text(save(tmp_path / "t", text.encode(encoding)), 1000) == text


def test_a_file_over_its_limit_is_refused(tmp_path):
    with pytest.raises(LeafcubeError, match="the limit"):
        read_text(save(tmp_path / "t", "x" * 11), 10)


def test_written_text_stays_text_and_comes_back(tmp_path):
    names = ["=SUM(A1)", "+b", "-c", "@d", "'=e", "<b>", 'say "hi", twice\nover']
    values = [-1.5, np.nan, np.float32(0.1), 3, None, 1e-7, -2]
    write_table(tmp_path / "t.csv", ["=name", "value"], zip(names, values, strict=True))
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert not any(cell.startswith(tuple("=+-@")) for cell in first)
    assert second == ("value", "-1.5", "", "0.1", "3", "", "1e-07", "-2")
    assert read_table(tmp_path / "t.csv").columns == {"=name": tuple(names), "value": second[1:]}
