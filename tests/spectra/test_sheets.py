import pytest
from builders.spectra import NM, as_text, as_workbook, leaves, save
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.samples import Samples
from leafcube.core.spectra.sheets import join_sheet


def join(folder, ids, sheet, **columns):
    ids = tuple(ids)
    samples = Samples(ids, Bands(NM), leaves(len(ids)), columns)
    return join_sheet(samples, save(folder / "lab.csv", sheet))


@pytest.mark.parametrize(
    ("ids", "names", "rows"),
    [
        (["a1", "a2"], ["A2", "A1"], (1, 0)),
        (["a1", "A1"], ["A1", "a1"], (1, 0)),
        (["leaf_1", "leaf_2"], ["Leaf 02.ASD", "C:\\data\\leaf_1.asd"], (1, 0)),
        (["007", "010"], ["10.0", "7"], (1, 0)),
        (["leaf12_003", "leaf1_002", "leaf12_004"], ["leaf1", "leaf12"], (1, 0, 1)),
        (["leaf1200003", "leaf100003", "leaf1000000"], ["leaf1", "leaf12", "leaf10"], (1, 0, 2)),
        (["leaf.001", "tree.002"], ["tree", "leaf"], (1, 0)),
        (["p1a", "p1b", "p2_rep1"], ["p2", "p1"], (1, 1, 0)),
        (["1_11", "11_1"], ["11-1", "1-11"], (1, 0)),
        (["leaf1", "leaf12", "leaf123"], ["leaf1", "leaf2"], (0, -1, -1)),
        (["3", "3_1", "3_4"], ["3", "3_1", "3_2"], (0, 1, -1)),
        (["oak/s00000", "elm/s00000"], ["elm", "oak"], (1, 0)),
        (["a/s1", "b/s1", "s2"], ["s1", "s2"], (-1, -1, 1)),
        (["1.1", "1.10"], ["1.10", "1.1"], (1, 0)),
    ],
)
def test_names_match_as_people_type_them(tmp_path, ids, names, rows):
    sheet = "chl,Sample\n" + "".join(f"{row}.5,{name}\n" for row, name in enumerate(names))
    samples = join(tmp_path, ids, sheet)
    assert samples.sheet_rows == rows
    assert samples.columns["chl"] == tuple(f"{row}.5" if row >= 0 else "" for row in rows)


def test_both_sides_leftovers_are_listed(tmp_path):
    notes = join(tmp_path, ["a", "b"], "id,chl\nb,1\nc,2\n").notes
    assert notes[1:] == (
        "Rows of lab.csv without a sample: c.",
        "Samples without a row in lab.csv: a.",
    )


def test_shared_columns_join_alone_or_together(tmp_path):
    ids, plot, day = "wxyz", ("1", "1", "2", "2"), ("mon", "tue", "mon", "tue")
    assert join(tmp_path, ids, "Plot,chl\n2,20\n1,10\n", plot=plot).sheet_rows == (1, 1, 0, 0)
    sheet = "Plot,Day,chl\n2,tue,4\n2,mon,3\n1,tue,2\n1,mon,1\n"
    assert join(tmp_path, ids, sheet, plot=plot, day=day).columns["chl"] == ("1", "2", "3", "4")
    sheet = "id,day,chl\na,mon,1\na,tue,2\n"
    assert join(tmp_path, "aa", sheet, day=("tue", "mon")).sheet_rows == (1, 0)


def test_sample_numbers_do_not_match_readings_or_a_shared_count(tmp_path):
    assert join(tmp_path, "123", "id,spad\n1,2\n2,3\n9,1\n").sheet_rows == (0, 1, -1)
    joined = join(tmp_path, "abc", "id,rep,chl\nb,1,5\na,2,6\nz,3,7\n", rep=("1", "2", "3"))
    assert joined.sheet_rows == (1, 0, -1)


def test_the_sheet_wins_over_a_column_of_the_same_name(tmp_path):
    samples = join(tmp_path, "ab", "id,chl\na,5\nb,6\n", chl=("1", "2"))
    assert samples.columns == {"chl": ("5", "6"), "chl (spectra)": ("1", "2")}


def test_repeated_rows_may_agree_but_not_conflict(tmp_path):
    samples = join(tmp_path, "ab", "id,chl,n\na,1,\nb,2,5\na,1.0,7\n")
    assert samples.columns == {"chl": ("1", "2"), "n": ("7", "5")}
    with pytest.raises(LeafcubeError, match='lines 2 and 4: "a" is listed twice'):
        join(tmp_path, "ab", "id,chl\na,1\nb,2\na,3\n")


def test_no_match_shows_both_kinds_of_name(tmp_path):
    with pytest.raises(LeafcubeError, match='named a, b; its column "id" holds x, y'):
        join(tmp_path, "ab", "id,chl\nx,1\ny,2\n")


def test_a_workbooks_matching_sheet_is_found(tmp_path):
    weather = [["day", "rain"], *([day, 0] for day in range(20))]
    book = as_workbook(weather=weather, lab=[["id", "chl"], ["a", 1], ["b", 2]])
    assert join(tmp_path, "ba", book).columns["chl"] == ("2", "1")


def test_bare_numbers_take_their_headings_word_but_not_a_file_count(tmp_path):
    sheet = "Leaf No.,chl\n2,20\n1,10\n"
    ids = ["Leaf_1_00000", "Leaf_1_00001", "Leaf_2_00000", "WR_00001"]
    assert join(tmp_path, ids, sheet).sheet_rows == (1, 1, 0, -1)
    assert join(tmp_path, ["7", "8"], "Plot,chl\nPlot 8,1\nPlot 7,2\n").sheet_rows == (1, 0)
    with pytest.raises(LeafcubeError, match="No row"):
        join(tmp_path, ["leaf00000", "leaf00001", "leaf00002"], sheet)


@pytest.mark.parametrize(
    ("spelling", "first"),
    [
        ("leaf{:05}", 0),
        ("leaf_{:05}", 1),
        ("day/leaf{:05}", 1),
        ("leaf_{:04}", 0),
        ("leaf.{:03}", 1),
    ],
)
@pytest.mark.parametrize("name", ["Leaf {}", "leaf{}", "leaf_{:02}", "{}"])
def test_a_count_of_files_is_no_leafs_number(tmp_path, spelling, first, name):
    ids = [spelling.format(first + number) for number in range(9)]
    sheet = "Leaf,chl\n" + "".join(f"{name.format(leaf)},{leaf}.5\n" for leaf in (1, 2, 3))
    with pytest.raises(LeafcubeError, match="count of its files"):
        join(tmp_path, ids, sheet)


def test_a_count_of_files_is_no_leafs_number_beside_a_date(tmp_path):
    sheet = "Sample,day,chl\nLeaf 1,mon,1.5\nLeaf 2,mon,2.5\n"
    with pytest.raises(LeafcubeError, match="listed twice"):
        join(tmp_path, ["leaf00001", "leaf00002"], sheet, day=("mon", "mon"))


def test_padded_names_still_match(tmp_path):
    sheet = "Sample,chl\nLEAF_00001.asd,1\nleaf 00000,2\nPlot 2,3\n"
    assert join(tmp_path, ["leaf00000", "leaf00001", "plot002"], sheet).sheet_rows == (1, 0, 2)


def counted(folder, spelling, files, leaves, **columns):
    sheet = "Sample,day,chl\n" + "".join(f"Leaf {leaf},mon,{leaf}.5\n" for leaf in leaves)
    return join(folder, map(spelling.format, files), sheet, **columns)


@pytest.mark.parametrize("spelling", ["leaf_{:04}", "leaf{:04}", "leaf_{:03}", "day/leaf.{:04}"])
@pytest.mark.parametrize(
    ("files", "leaves"),
    [
        (range(1, 10), range(1, 4)),
        (range(1, 13), range(1, 11)),
        (range(10), range(1, 11)),
        ((1, 2, 4, 5), range(1, 5)),
        (range(1, 361), range(1, 121)),
    ],
)
def test_padded_numbers_out_of_step_with_the_leaves_join_nothing(tmp_path, spelling, files, leaves):
    with pytest.raises(LeafcubeError, match="count of its files"):
        counted(tmp_path, spelling, files, leaves)
    with pytest.raises(LeafcubeError, match="listed twice"):
        counted(tmp_path, spelling, files, leaves, day=("mon",) * len(files))


@pytest.mark.parametrize(
    ("spelling", "files", "leaves"),
    [
        ("leaf_{:04}", range(1, 11), range(1, 11)),
        ("leaf_{:03}", range(1, 121), range(1, 121)),
        ("leaf_{:04}", range(1, 6), (1, 2, 4, 5)),
        ("leaf_{:04}", (2, 5, 9), range(1, 11)),
        ("leaf_{:04}", range(11, 21), range(1, 31)),
        ("leaf_{:04}", range(1, 31), (4, 17, 26)),
        ("leaf{:03}", range(1, 10), range(1, 4)),
        ("leaf_{:03}", range(1, 31), range(1, 34)),
    ],
)
def test_padded_numbers_in_step_with_the_leaves_are_theirs(tmp_path, spelling, files, leaves):
    chl = counted(tmp_path, spelling, files, leaves).columns["chl"]
    assert chl == tuple(f"{file}.5" if file in leaves else "" for file in files)


@pytest.mark.parametrize("spelling", ["leaf_{:04}", "leaf{:04}", "day/leaf.{:04}"])
def test_a_count_that_ends_before_the_leaves_joins_only_as_file_numbers(tmp_path, spelling):
    with pytest.raises(LeafcubeError, match="a skipped leaf"):
        counted(tmp_path, spelling, range(1, 9), range(1, 11))
    sheet = "File no,chl\n" + "".join(f"{leaf},{leaf}.5\n" for leaf in range(1, 11))
    assert join(tmp_path, map(spelling.format, range(1, 9)), sheet).sheet_rows == tuple(range(8))


@pytest.mark.parametrize("heading", ["Leaf", "File no"])
def test_whole_numbers_that_were_saved_with_a_point_join(tmp_path, heading):
    sheet = f"{heading},chl\n2.0,20\n1.0,10\n3.0,30\n"
    assert join(tmp_path, ["leaf_001", "leaf_002", "leaf_003"], sheet).sheet_rows == (1, 0, 2)


def test_one_species_count_of_files_is_left_out_and_explained(tmp_path):
    ids = ["oak_0001", "oak_0002", "elm_0001", "elm_0002", "elm_0003"]
    joined = join(tmp_path, ids, "Sample,chl\nOak 1,5\nOak 2,6\nElm 1,7\nElm 2,8\n")
    assert joined.sheet_rows == (0, 1, -1, -1, -1)
    assert "count of its files" in joined.notes[-1]


FILES = [f"wheat{number:05}" for number in range(6)]


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [
        ("Sample,File no,chl\n1,4,10\n2,0,20\n", (1, -1, -1, -1, 0, -1)),
        ("Sample,First file,Last file,chl\n1,4,5,10\n2,1,2,20\n", (-1, 1, 1, -1, 0, 0)),
    ],
)
def test_a_sheet_may_list_the_files_numbers(tmp_path, sheet, rows):
    assert join(tmp_path, FILES, sheet).sheet_rows == rows


@pytest.mark.parametrize(
    ("ids", "sheet"),
    [
        (FILES, "Sample,First file,Last file,chl\n1,1,3,10\n2,4,6,20\n"),
        (FILES, "Sample,First file,Last file,chl\n1,0,3,10\n2,3,5,20\n"),
        (FILES, "Sample,Scan,chl\n1,1,10\n2,2,20\n"),
        ([*FILES, "oat00001"], "Sample,File no,chl\n1,1,10\n2,2,20\n"),
    ],
)
def test_doubtful_file_numbers_join_nothing(tmp_path, ids, sheet):
    with pytest.raises(LeafcubeError, match="No row"):
        join(tmp_path, ids, sheet)


def test_a_headings_initial_may_stand_before_a_number(tmp_path):
    assert join(tmp_path, ["101", "102"], "Plot,x\nP102,5\nP101,6\n").sheet_rows == (1, 0)
    sheet = "Treatment,Rep,chl\nT0,1,5\nT0,2,6\nT1,1,7\n"
    assert join(tmp_path, ["T1_R1", "T0_R2", "T0_R1"], sheet).sheet_rows == (2, 1, 0)
    for other in ("Plot,x\nP1,5\nQ2,6\n", "Treatment,x\nT1,5\nT2,6\n"):
        with pytest.raises(LeafcubeError, match="No row"):
            join(tmp_path, "12", other)


def test_a_plots_numbered_readings_are_averaged_unless_each_has_a_sample(tmp_path):
    sheet = "Plot,Leaf,SPAD\n101,1,30\n101,2,35\n102,1,40\n102,2,lost\n102,3,44\n"
    assert join(tmp_path, ["102", "101"], sheet).columns["SPAD"] == ("42", "32.5")
    assert join(tmp_path, ["101_2", "101_1", "102_3"], sheet).columns["SPAD"] == ("35", "30", "44")
    with pytest.raises(LeafcubeError, match="listed twice"):
        join(tmp_path, ["101a", "101b", "102a", "102b"], sheet)


def test_a_code_for_not_measured_is_no_reading(tmp_path):
    sheet = "id,SPAD 1,SPAD 2,SPAD 3\na,30,-99,34\nb,-90,-99,-96\n"
    assert join(tmp_path, "ab", sheet).columns["SPAD"] == ("32", "-95")


PLOTS = {"11": (30, 31, 35), "12": (40, 42, 47), "13": (50, 53, 53)}


def readings(header, line):
    lines = (
        line(plot, leaf, value)
        for plot, values in PLOTS.items()
        for leaf, value in enumerate(values, 1)
    )
    return "\n".join([header, *lines])


def across(*header):
    return [*header, *([int(plot), *values] for plot, values in PLOTS.items())]


READINGS = {
    "uncounted": readings("Plot,SPAD", lambda plot, _, value: f"{plot},{value}"),
    "plants": readings("Plot,Plant,SPAD", "{},{},{}".format),
    "timed": readings("Plot,When,SPAD", "{},2024-06-01 10:0{}:00,{}".format),
    "named once": readings("Plot,Leaf,SPAD", lambda p, n, v: f"{p * (n == 1)},{n},{v}"),
    "with summaries": readings(
        "Plot,Leaf,SPAD", lambda p, n, v: f"{p},{n},{v}" + f"\n{p},SD,2" * (n == 3)
    ),
    "lines counted": readings("No.,Plot,SPAD", lambda p, n, v: f"{3 * (int(p) - 11) + n},{p},{v}"),
    "across": as_text(across(["Plot", "SPAD 1", "SPAD 2", "SPAD 3"])),
    "one heading thrice": as_text(across(["Plot", "SPAD", "SPAD", "SPAD"])),
    "one heading over three": as_workbook(
        "A1:A2", only=across(["Plot", "SPAD", None, None], [None, 1, 2, 3])
    ),
}


@pytest.mark.parametrize("how", READINGS)
def test_a_plots_readings_give_their_mean_however_they_are_laid_out(tmp_path, how):
    joined = join(tmp_path, map(str, range(1, 15)), READINGS[how])
    assert joined.columns["SPAD"] == ("",) * 10 + ("32", "43", "52", "")


@pytest.mark.parametrize("column", ["Date,2024-06-0{}", "Nitrogen,N{}", "Week,{}"])
def test_dates_and_treatments_are_not_averaged(tmp_path, column):
    name, cell = column.split(",")
    sheet = readings(f"Plot,{name},SPAD", f"{{}},{cell},{{}}".format)
    with pytest.raises(LeafcubeError, match=f'Keep the rows of one "{name}"'):
        join(tmp_path, PLOTS, sheet)


def test_plot_numbers_that_stand_for_several_varieties_are_not_averaged(tmp_path):
    with pytest.raises(LeafcubeError, match='one "Variety"'):
        join(tmp_path, PLOTS, readings("Plot,Variety,SPAD", "{0},V{0}{1},{2}".format))


def test_a_first_column_of_values_is_not_filled_down(tmp_path):
    assert join(tmp_path, "abcd", "chl,id\n5,a\n,b\n7,c\n,d\n").columns["chl"] == ("5", "", "7", "")


def test_a_count_of_the_lines_yields_to_the_plots_numbers(tmp_path):
    assert join(tmp_path, "123", "No.,Plot,x\n1,3,5\n2,1,6\n3,2,7\n").sheet_rows == (1, 2, 0)
    assert join(tmp_path, "1234", "ID,Plot,x\n1,4,5\n2,3,6\n").sheet_rows == (-1, -1, 1, 0)
    assert join(tmp_path, "123", "ID,Tube no,x\n1,3,5\n2,1,6\n3,2,7\n").sheet_rows == (0, 1, 2)
    leaves_by_plot = "No.,Plot,x\n1,1,5\n2,1,6\n3,2,7\n4,2,8\n"
    assert join(tmp_path, "1234", leaves_by_plot).sheet_rows == (0, 1, 2, 3)


def test_plots_that_are_only_counted_join_by_their_attribute(tmp_path):
    joined = join(tmp_path, "1234", "Plot,x\n1,5\n2,6\n", PLOT_ID=("", "2", "1", ""))
    assert joined.sheet_rows == (-1, 1, 0, -1)


def test_worksheets_of_other_samples_and_of_other_traits_are_all_joined(tmp_path):
    book = as_workbook(
        raw=[["id", "A663", "A645"], ["a", 0.5, 0.2], ["b", 0.6, 0.3], ["c", 0.7, 0.4]],
        oak=[["id", "chl"], ["a", 1], ["b", 2]],
        elm=[["ID", "Chl"], ["c", 3]],
    )
    columns = join(tmp_path, "abc", book).columns
    assert (columns["chl"], columns["A645"]) == (("1", "2", "3"), ("0.2", "0.3", "0.4"))


def test_worksheets_that_each_count_their_leaves_from_one(tmp_path):
    book = as_workbook(oak=[["Leaf", "chl"], [1, 10], [2, 20]], elm=[["Leaf", "chl"], [1, 30]])
    joined = join(tmp_path, ["Elm_1", "Oak_2", "Oak_1"], book)
    assert joined.columns["chl"] == ("30", "20", "10")
    assert joined.columns["worksheet"] == ("elm", "oak", "oak")
    assert len(set(joined.sheet_rows)) == 3
    by_column = join(tmp_path, "121", book, species=("Elm", "Oak", "Oak"))
    assert by_column.columns["chl"] == ("30", "20", "10")


def test_worksheets_that_disagree_are_kept_apart_or_named(tmp_path):
    book = as_workbook(June=[["id", "chl"], ["a", 1]], July=[["id", "chl"], ["a", 2]])
    assert join(tmp_path, "a", book).columns == {"June chl": ("1",), "July chl": ("2",)}
    samples = Samples(("a",), Bands(NM), leaves(1))
    assert join_sheet(samples, tmp_path / "lab.csv|layername=July").columns == {"chl": ("2",)}
    with pytest.raises(LeafcubeError, match="Name one of: June, July"):
        join_sheet(samples, tmp_path / "lab.csv|layername=May")


def test_a_fill_number_is_missing_as_a_value_but_not_as_an_id(tmp_path):
    joined = join(tmp_path, ["-999", "7"], "id,Carotenoid\n-999,1\n7,-999\n")
    assert joined.columns["Carotenoid"] == ("1", "")
