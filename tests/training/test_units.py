import pytest
from leafcube.core.errors import LeafcubeError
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
        (("W1 (mg)", "W2 (mg)", "A (mm2)"), "(W2 - W1) / A", "kg/m²", 0.5),
        (("a_ug_cm2", "b (mg/cm2)", "A"), "a_ug_cm2 + b", "g/m²", 30.01),
        (("a", "b", "Chl (mg/m²)"), "Chl", "µg/cm²", 0.4),
    ],
)
def test_columns_in_other_units_are_converted(headings, target, units, right):
    found, notes = value(headings, target, units)
    assert found == pytest.approx(right)
    assert "was multiplied by" in notes[0]


@pytest.mark.parametrize(
    ("headings", "target", "units", "right"),
    [
        (("W1", "W2", "A (cm2)"), "((W2 - W1) / A) * 10000", "g/m²", 5000),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / (A * 1e-4)", "g/m²", 5000),
        (("W1 (mg)", "W2 (mg)", "A (cm2)"), "(W2 - W1) / A", "mg/cm²", 0.5),
        (("W1 (mg)", "W2 (mg)", "A [cm²]"), "((W2 - W1) / A) * 10", "g m-2", 5),
        (("W1", "W2", "A"), "(W2 - W1) / A", "g/m²", 0.5),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / A", "", 0.5),
        (("a", "b", "Chl (mg/g)"), "Chl", "µg/cm²", 4),
        (("a", "b", "Chl (µmol/m2)"), "Chl", "µg/cm²", 4),
        (("a", "b", "Chl (µmol m-2)"), "Chl", "µg/cm²", 4),
        (("a", "b", "Chl g_m2"), "Chl g_m2", "SPAD", 4),
    ],
)
def test_any_other_column_is_left_as_it_is(headings, target, units, right):
    assert value(headings, target, units) == (pytest.approx(right), [])


def test_a_heading_gives_the_name_and_the_units():
    columns = {"Chl a+b (mg/m²)": ("1",), "N": ("2",)}
    assert trait_of(columns, "chl a+b", "") == ("Chl a+b", "mg/m²")
    assert trait_of(columns, "N * 2", "%") == ("N * 2", "%")
    with pytest.raises(LeafcubeError, match="The columns are: Chl a"):
        trait_of(columns, "Car x+c", "")
