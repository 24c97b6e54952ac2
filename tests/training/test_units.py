import re

import pytest
from builders.spectra import NM, leaves, save
from leafcube.core.bands import Bands
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.reading import read_spectra
from leafcube.core.spectra.samples import Samples
from leafcube.core.spectra.sheets import join_sheet
from leafcube.core.training.target import target_values, trait_of


def value(headings, target, units):
    columns = dict(zip(headings, (("1",), ("3",), ("4",)), strict=True))
    (found,), notes = target_values(columns, target, units)
    return found, notes


@pytest.mark.parametrize(
    ("headings", "target", "units", "right"),
    [
        (("W1", "W2", "Leaf area (cm2)"), "(W2 - W1) / Leaf_area", "g/m²", 5000),
        (("W1 (mg)", "W2 (mg)", "A [cm²]"), "(W2 - W1) / A", "g m-2", 5),
        (("W1_g", "W2_g", "A_cm2"), "(W2_g - W1_g) / A_cm2 / 2", "µg/cm^2", 250_000),
        (("W1 (mg)", "W2 (g)", "A (m2)"), "(W2 - W1) / A", "g/m2", 2.999 / 4),
        (("W1 (mg)", "W2 (mg)", "A (mm2)"), "(W2 - W1) / A", "kg/cm²", 5e-5),
        (("a_ug_cm2", "b (mg/cm2)", "A"), "a_ug_cm2 + b", "g/m²", 30.01),
        (("a", "b", "Chl (mg/m²)"), "Chl", "µg/cm²", 0.4),
        (("W1 (gm)", "W2 (grams)", "A (sq. cm)"), "(W2 - W1) / A", "g/m²", 5000),
        (("W1", "W2", "A (sq cm)"), "max(0, W2 - W1) / A", "g/m²", 5000),
        (("W (g)", "Length (cm)", "Width (mm)"), "W / (Length * Width)", "g/m²", 1e5 / 12),
        (("W", "Length (cm)", "Width (cm)"), "W / (0.75 * Length * Width)", "g/m²", 1e4 / 9),
        (("a", "b", "Chl (mg/m2 leaf)"), "Chl", "ug/cm2", 0.4),
        (("a", "b", "Chl (mg Chl m⁻²)"), "Chl", "ug/cm2", 0.4),
        (("a", "b", "Chl(nmol/cm2)"), "Chl", "µmol m-2", 40),
        (("a", "b", "N (mg g-1 DW)"), "N", "%", 0.4),
        (("a", "b", "N (mg/gFW)"), "N", "%", 0.4),
        (("x", "W (g leaf-1)", "A (in²)"), "W / A", "g/m²", 0.75 / 0.0254**2),
        (("a", "b", "N (mg/100 g)"), "N", "mg/g", 0.04),
        (("a", "b", "leaf_Mg_mg_g"), "leaf_Mg_mg_g", "ppm", 4000),
        (("a", "b", "Yield (Mg/ha)"), "Yield", "g/m²", 400),
        (("a", "Chl (mg/g)", "LMA (g/m2)"), "Chl * LMA", "µg/cm²", 1.2),
        (("A (cm2)", "Chl (mg/L)", "V (mL)"), "Chl * V / A", "mg/m²", 120),
        (("DW (g)", "FW (g)", "A (cm2)"), "(FW - DW) / A", "mm", 5),
    ],
)
def test_columns_in_other_units_are_converted(headings, target, units, right):
    found, notes = value(headings, target, units)
    assert found == pytest.approx(right)
    assert f"to give {units}" in notes[0]


@pytest.mark.parametrize(
    ("headings", "target", "units", "right"),
    [
        (("W1 (mg)", "W2 (mg)", "A (cm2)"), "(W2 - W1) / A", "mg/cm²", 0.5),
        (("W1 (mg)", "W2 (mg)", "A (mm2)"), "(W2 - W1) / A", "kg/m²", 0.5),
        (("W1", "W2", "A"), "(W2 - W1) / A", "g/m²", 0.5),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / A", "", 0.5),
        (("W1 (mg)", "W2 (g)", "A (cm2)"), "(W2 - W1) / A", "", 0.5),
        (("a", "b", "Chl (mg/g)"), "Chl", "mg/g FW", 4),
        (("a", "b", "Chl (mg/g)"), "Chl", "my index", 4),
        *(
            (("a", "b", f"Chl {label}"), "Chl", "µg/cm²", 4)
            for label in ("(a+b)", "(June)", "(T2)", "(L)", "(M2)", "(M leaf)", "(2024)", "(Arnon)")
        ),
        (("a", "chl_m", "chl_f"), "chl_m + chl_f", "µg/cm²", 7),
        (("a", "Chl_M1", "Chl_M2"), "Chl_M1 + Chl_M2", "µg/cm²", 7),
    ],
)
def test_any_other_column_is_left_as_it_is(headings, target, units, right):
    assert value(headings, target, units) == (pytest.approx(right), [])


@pytest.mark.parametrize(
    ("headings", "target", "units", "right"),
    [
        (("W1", "W2", "A (cm2)"), "((W2 - W1) / A) * 10000", "g/m²", 5000),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / (A * 1e-4)", "g/m²", 5000),
        (("W1 (mg)", "W2 (mg)", "A [cm²]"), "((W2 - W1) / A) * 10", "g m-2", 5),
        (("a", "b", "Chl (µmol/m²)"), "Chl * 0.9", "mg/m²", 3.6),
        (("a", "LMA", "Chl (mg/g)"), "Chl * LMA", "mg/m²", 12),
        (("a", "b", "chl_g"), "chl_g", "mg/m²", 4),
    ],
)
def test_what_may_be_converted_already_is_left_with_a_note(headings, target, units, right):
    found, (note,) = value(headings, target, units)
    assert found == pytest.approx(right)
    assert f"taken as {units}, without converting" in note and headings[2] in note


@pytest.mark.parametrize(
    ("headings", "target", "units"),
    [
        (("a", "b", "Chl (mg/g)"), "Chl", "µg/cm²"),
        (("a", "b", "Chl (µmol/m²)"), "Chl", "µg/cm²"),
        (("a", "b", "Chl (µmol m-2)"), "Chl", "µg/cm²"),
        (("a", "b", "Chl (SPAD)"), "Chl", "µg/cm²"),
        (("a", "b", "Chl g_m2"), "Chl g_m2", "SPAD"),
        (("x", "a (mg/g)", "b (mg/g FW)"), "(a + b) / 2", "µg/cm²"),
        (("W1 (g)", "W2 (g)", "Length (cm)"), "(W2 - W1) / Length", "g/m²"),
    ],
)
def test_units_of_another_kind_are_refused(headings, target, units):
    with pytest.raises(LeafcubeError, match=f"cannot be converted to {units}") as caught:
        value(headings, target, units)
    assert headings[2] in str(caught.value)


def from_sheet(folder, sheet, **own):
    samples = Samples(("a",), Bands(NM), leaves(1), own)
    return join_sheet(samples, save(folder / "lab.csv", sheet)).columns


@pytest.mark.parametrize(
    ("sheet", "target", "right"),
    [
        ("ID,W1,W2,area\n,g,g,cm2\na,1,3,4", "(W2 - W1) / area", 5000),
        ("ID,W1,W2,area\nunits,(mg),(mg),[sq cm]\na,1,3,4", "(W2 - W1) / area", 5),
        ("ID,W1,W2,area\n,,,cm2\na,1,3,4", "(W2 - W1) / area", 5000),
        ("ID,Chl (a+b)\n,mg/m2\na,400", "Chl", 0.4),
        ("ID,chl,chl,chl\n,mg/m2,mg/m2,mg/m2\na,100,200,600", "chl", 0.3),
        ("ID,chl,chl\n,mg/m2,mg/m2\na,400,400", "chl", 0.4),
        ("ID,chl,chl\n,mg/g,ug/cm2\na,2,40", "chl (ug/cm2)", 0.4),
        ("ID,chl,chl\na,2,40", "chl (1)", 2),
    ],
)
def test_a_row_of_units_counts_as_the_headings_do(tmp_path, sheet, target, right):
    assert target_values(from_sheet(tmp_path, sheet), target, "g/m²")[0] == pytest.approx([right])


def test_a_sheets_column_with_units_wins_over_the_spectras(tmp_path):
    columns = from_sheet(tmp_path, "ID,chl\n,mg/m2\na,400", chl=("7",))
    assert target_values(columns, "chl", "µg/cm²")[0] == pytest.approx([40])
    assert columns["chl (spectra)"] == ("7",)


def test_a_table_of_spectra_keeps_its_row_of_units(tmp_path):
    text = "id,chl,500,600,700\n,mg/m2,%,%,%\na,400,10,12,30\nb,500,9,11,28"
    columns = read_spectra([save(tmp_path / "leaves.csv", text)]).columns
    assert target_values(columns, "chl", "µg/cm²")[0] == pytest.approx([40, 50])


@pytest.mark.parametrize(
    ("sheet", "names"),
    [
        ("ID,chl,chl\n,mg/g,ug/cm2\na,2,40", '"chl (mg/g)", "chl (ug/cm2)"'),
        ("ID,chl,chl\na,2,40", '"chl (1)", "chl (2)"'),
        ("ID,chl (%),chl (%)\na,2,40", '"chl (1) (%)", "chl (2) (%)"'),
        ("ID,chl,chl,chl\n,mg/g,mg/m2,%\na,2,40,1", '"chl (mg/g)", "chl (mg/m2)", "chl (%)"'),
        ("ID,chl,ID,chl,ID,chl\na,1,b,2,c,3", '"chl (1)", "chl (2)", "chl (3)"'),
    ],
)
def test_a_repeated_heading_is_no_target(tmp_path, sheet, names):
    with pytest.raises(LeafcubeError, match=re.escape(f"Name one in full: {names}.")):
        target_values(from_sheet(tmp_path, sheet), "chl")


@pytest.mark.parametrize(
    ("headings", "target", "meant", "right"),
    [
        (("W1", "W2", "Leaf area (cm2)"), "(W2 - W1) / leaf area", "(W2 - W1) / [leaf area]", 0.5),
        (("W1", "W2", "A [cm2]"), "W2 / A [cm2]", "W2 / `A [cm2]`", 0.75),
        (("x", "Chl a", "Chl b"), "[Chl a] + Chl b", "[Chl a] + [Chl b]", 7),
        (("x", "SPAD1", "SPAD2"), "SPAD", "(SPAD1 + SPAD2) / 2", 3.5),
        (("x", "SPAD 1", "SPAD 2"), "spad", "([SPAD 1] + [SPAD 2]) / 2", 3.5),
    ],
)
def test_the_formula_that_was_meant_is_suggested_and_works(headings, target, meant, right):
    with pytest.raises(LeafcubeError, match=re.escape(f'"{meant}"')):
        value(headings, target, "")
    assert value(headings, meant, "")[0] == right


def test_a_heading_gives_the_name_and_the_units():
    columns = {"Chl a+b (mg/m²)": ("1",), "N": ("2",)}
    assert trait_of(columns, "chl a+b", "") == ("Chl a+b", "mg/m²")
    assert trait_of(columns, "N * 2", "%") == ("N * 2", "%")
    with pytest.raises(LeafcubeError, match="The columns are: Chl a"):
        trait_of(columns, "Car x+c", "")
