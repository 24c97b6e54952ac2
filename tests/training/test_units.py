import re

import pytest
from leafcube.core.errors import LeafcubeError
from leafcube.core.training.units import check_units

CLEAN, DUSTY, AREA = ("1.0", "2.0", ""), ("1.1", "2.3", "3"), ("40", "55", "61")


def sheet(clean, dusty, area):
    return {clean: CLEAN, dusty: DUSTY, area: AREA}


@pytest.mark.parametrize(
    ("headings", "target", "units", "advice"),
    [
        (("W1", "W2", "Leaf area (cm2)"), "(W2 - W1) / Leaf_area", "g/m²", '* 10000"'),
        (("W1 (mg)", "W2 (mg)", "A [cm²]"), "(W2 - W1) / A", "g m-2", '* 10"'),
        (("W1_g", "W2_g", "A_cm2"), "(W2_g - W1_g) / A_cm2 / 2", "µg/cm^2", '* 1000000"'),
        (("W1 (mg)", "W2 (g)", "A (m2)"), "(W2 - W1) / A", "g/m2", "Convert the columns"),
    ],
)
def test_a_formula_in_other_units_is_refused(headings, target, units, advice):
    with pytest.raises(LeafcubeError, match=re.escape(advice)):
        check_units(sheet(*headings), target, units)


@pytest.mark.parametrize(
    ("headings", "target", "units"),
    [
        (("W1", "W2", "A (cm2)"), "((W2 - W1) / A) * 10000", "g/m²"),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / (A * 1e-4)", "g/m²"),
        (("W1 (mg)", "W2 (mg)", "A (cm2)"), "(W2 - W1) / A", "mg/cm²"),
        (("W1 (mg)", "W2 (mg)", "A (mm2)"), "(W2 - W1) / A", "kg/m²"),
        (("W1 (mg)", "W2 (mg)", "A [cm²]"), "((W2 - W1) / A) * 10", "g m-2"),
        (("W1", "W2", "A"), "(W2 - W1) / A", "g/m²"),
        (("W1", "W2", "A (cm2)"), "(W2 - W1) / A", ""),
        (("a_ug_cm2", "b (mg/cm2)", "A"), "a_ug_cm2 + b", "g/m²"),
    ],
)
def test_any_other_formula_passes(headings, target, units):
    assert check_units(sheet(*headings), target, units) is None
