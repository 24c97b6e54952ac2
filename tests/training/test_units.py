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
        (("W1 (oz)", "W2 (oz)", "A (m2)"), "(W2 - W1) / A", "g/m²", 14.17476),
        (("x", "W_lbs", "A (sq ft)"), "W_lbs / A", "kg/m²", 3.661821),
        (("W (g)", "Length (in)", "Width (inches)"), "W / Length / Width", "g/m²", 129.1669),
        (("a", "b", "Yield (lb/ac)"), "Yield", "kg/ha", 4.483405),
        (("a", "b", "Yield (kg/ha)"), "Yield", "lb/acre", 3.568716),
        (("a", "b", "Potential (bar)"), "Potential", "MPa", 0.4),
        (("W1 (g)", "W2 (g)", "A (cm2)"), "(W2 - W1 - 0.0002) / A", "g/m²", 4999.5),
        (("W (g)", "L (cm)", "B (cm)"), "W / (0.75 * L * B + 1.2)", "g/m²", 1e4 / 10.2),
        (("a", "b", "Chl (mg/m²)"), "Chl + 5", "µg/cm²", 0.9),
        (("a", "DW (mg)", "FW (g)"), "1 - DW / FW", "%", 99.925),
        (("a", "b", "Cover (%)"), "Cover", "fraction", 0.04),
        (("x", "Spots (px)", "Leaf (px)"), "Spots / Leaf", "%", 75),
        (("x", "W (in mg)", "A (in cm2)"), "W / A", "g/m²", 7.5),
        (("x", "W (мг)", "A (см²)"), "W / A", "g/m²", 7.5),
        (("a", "b", "Chl (a+b, mg/m²)"), "Chl", "µg/cm²", 0.4),
        (("a", "b", "Chl (mg/m² ± SD; n=3)"), "Chl", "µg/cm²", 0.4),
        (("a", "b", "N (mg/g dry-weight)"), "N", "%", 0.4),
        (("a", "b", "Chl （mg/m²）"), "Chl", "µg/cm²", 0.4),
        (("a", "b", "Chl (total mg/m²)"), "Chl", "µg/cm²", 0.4),
        (("a", "b", "Chl (mg/m²) (June)"), "Chl", "µg/cm²", 0.4),
        (("leaves", "Chl (mg/L)", "V (mL)"), "Chl * V / leaves", "mg", 0.012),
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
        (("a", "b", "Yield (bu/ac)"), "Yield", "bu per acre", 4),
        (("a", "b", "Yield (bu/ac)"), "Yield", "", 4),
        (("a", "b", "Stress (Fv/Fm)"), "Stress", "%", 4),
        (("a", "b", "Chl (a+b, µg/cm²)"), "Chl", "a+b, µg/cm²", 4),
        (("a", "b", "Chl (80% acetone)"), "Chl", "µg/cm²", 4),
        (("a", "b", "Chl (in vivo)"), "Chl", "µg/cm²", 4),
        (("a", "b", "Photo (µmol CO2 m-2 s-1)"), "Photo", "µmol/m²/s", 4),
        (("a", "b", "N (% w/w)"), "N", "%", 4),
        (("a", "b", "W (g)"), "W", "g/pot", 4),
        (("a", "b", "cover_fraction"), "cover_fraction", "%", 4),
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
        (("a", "b", "Length (inch)"), "Length * 2.54", "cm", 10.16),
        (("a", "b", "Yield (bu/ac)"), "Yield * 62.77", "kg/ha", 251.08),
        (("x", "DW (g)", "FW (g)"), "100 - 100 * DW / FW", "%", 25),
        (("x", "DW (mg)", "FW (g)"), "(FW - DW / 1000) / FW * 100", "%", 99.925),
        (("A645", "V (mL)", "W (mg)"), "20.2 * A645 * V / W", "mg/g", 15.15),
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


@pytest.mark.parametrize(
    ("headings", "target", "units", "cause"),
    [
        (("a", "b", "Yield (bu/ac)"), "Yield", "kg/ha", 'know the units of "Yield (bu/ac)"'),
        (("a", "b", "yield_bu_ac"), "yield_bu_ac", "kg/ha", 'know the units of "yield_bu_ac"'),
        (("a", "b", "Yield (1000 kg/ha)"), "Yield", "kg/ha", "not know the units"),
        (("a", "b", "Yield (kg/ha)"), "Yield", "bu/ac", "not know that unit"),
        (("W1 (g)", "W2 (g)", "A (px)"), "(W2 - W1) / A", "g/m²", 'know the units of "A (px)"'),
        (("W1", "W2", "A_px"), "(W2 - W1) / A_px", "g/m²", 'know the units of "A_px"'),
        (("a", "LMA", "N (%)"), "N * LMA", "g/m²", 'without the units of "LMA"'),
        (("V", "Chl (mg/L)", "A (cm2)"), "Chl * V / A", "mg/m²", 'without the units of "V"'),
        (("W1 (mg)", "W2 (mg)", "A (cm2)"), "(W2 - W1) / A * 10000", "g/m²", "holds 10000"),
        (("x", "W (g)", "A (cm2)"), "W / A * 0.0001", "g/m²", "holds 0.0001"),
        (("x", "DW (mg)", "FW (g)"), "(FW - DW) / FW * 100", "%", "holds 100"),
    ],
)
def test_what_cannot_be_converted_for_sure_is_refused(headings, target, units, cause):
    with pytest.raises(LeafcubeError, match=re.escape(cause)):
        value(headings, target, units)


@pytest.mark.parametrize(
    ("headings", "target", "units", "right"),
    [
        (("Chl", "V (mL)", "A (cm2)"), "Chl * V / A", "µg/cm²", 0.75),
        (("A663", "V (mL)", "A (cm2)"), "9.78 * A663 * V / A", "µg/cm²", 7.335),
        (("x", "C (µg/mL)", "A (cm2)"), "C * 5 / A", "µg/cm²", 3.75),
        (("W1 (g)", "W2 (g)", "A (cm2)"), "(W2 - W1 - 0.2) / A * 10000", "g/m²", 4500),
        (("a", "b", "Reading (SPAD)"), "2 * Reading - 3", "µg/cm²", 5),
    ],
)
def test_extracts_and_calibrations_stay_as_typed(headings, target, units, right):
    assert value(headings, target, units)[0] == pytest.approx(right)


@pytest.mark.parametrize(
    ("headings", "target", "units"),
    [
        (("Chl", "V (mL)", "A (cm2)"), "Chl * V / A", "mg/m²"),
        (("Chl", "V (µL)", "A (cm2)"), "Chl * V / A", "µg/cm²"),
        (("x", "C (µg/mL)", "A (mm2)"), "C * 5 / A", "µg/cm²"),
    ],
)
def test_an_extract_of_doubtful_units_is_refused(headings, target, units):
    with pytest.raises(LeafcubeError, match="units"):
        value(headings, target, units)


def test_a_count_of_leaves_is_not_taken_for_a_conversion():
    headings, meant = ("x", "W (g)", "A (cm2)"), "(W / A / 20) * 10000"
    with pytest.raises(LeafcubeError, match="takes a factor of 10000"):
        value(headings, "W / A / 20", "g/m²")
    assert value(headings, meant, "g/m²")[0] == pytest.approx(375)


@pytest.mark.parametrize(("factor", "units"), [("", ""), ("", "my index"), (" * 10000", "g/m²")])
def test_milligrams_are_never_taken_from_grams(factor, units):
    columns = {"W1 (mg)": ("1000", "500"), "W2 (g)": ("3", "4"), "A": ("4", "5")}
    with pytest.raises(LeafcubeError, match="in different units"):
        target_values(columns, "(W2 - W1) / A" + factor, units)
    with pytest.raises(LeafcubeError, match="in different units"):
        target_values(columns, "(W2 - W1 - 0.2) / A", "g/m²")
    assert target_values(columns, "(W2 - W1 / 1000) / A")[0] == pytest.approx([0.5, 0.7])


def test_a_blank_is_taken_from_weights_without_units_before_the_area_is_converted():
    columns = {"W1": ("1", "2"), "W2": ("3", "7"), "A (cm2)": ("4", "5")}
    found, _ = target_values(columns, "(-0.0002 + W2 - W1) / A", "g/m²")
    assert found == pytest.approx([4999.5, 9999.6])


def test_a_column_without_units_is_added_to_a_percentage_as_one():
    columns = {"a (%)": ("1", "2"), "b": ("3", "7")}
    assert target_values(columns, "a + b", "%")[0] == pytest.approx([4, 9])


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
