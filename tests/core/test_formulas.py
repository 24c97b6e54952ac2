import numpy as np
import pytest
from leafcube.core.errors import LeafcubeError
from leafcube.core.formulas import Formula

A, B = np.array([4.0, 9.0]), np.array([2.0, 3.0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a - b) / 2", [1, 3]),
        ("-b^2 + a", [0, 0]),
        ("2 * b**2", [8, 18]),
        ("2^3^2 + 0*a", [512, 512]),
        ("a − b × 2 ÷ 4", [3, 7.5]),
        ("SQRT(a) + abs(-b)", [4, 6]),
        ("ln(exp(a)) + log10(1e2) + .5", [6.5, 11.5]),
        ("max(a, b, 5) - min(a, b) + mean(a, b)", [6, 12]),
        ("\n a +\n b ", [6, 12]),
    ],
)
def test_arithmetic(text, expected):
    np.testing.assert_allclose(Formula(text).evaluate({"a": A, "b": B}), expected)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("[leaf area (cm²)]", "leaf area (cm²)"),
        ("`Chl [mg/g]`", "Chl [mg/g]"),
        ("yield", "yield"),
        ("Chl.a", "Chl.a"),
        ("µg", "µg"),
        ("max", "max"),
        ("_1", "_1"),
        ("[645]", "645"),
    ],
)
def test_names_are_kept_as_written(written, name):
    formula = Formula(f"{written} / b + 0 * {written}")
    assert formula.names == (name, "b")
    np.testing.assert_array_equal(formula.evaluate({name: A, "b": B}), [2, 3])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a b",
        "2a",
        "2(a)",
        "(a",
        "a, b",
        "0,5 * a",
        "a // b",
        "a < b",
        "a[0]",
        "(a).real",
        "'a'",
        "open(a)",
        "[a](b)",
        "lambda: a",
        "a if a else b",
        "sqrt(a, b)",
        "sqrt(*a)",
        "max(**a)",
        "max()",
        "a+" * 1500 + "a",
        "a+" * 200 + "a",
        "-" * 1500 + "a",
        "(" * 900 + "a" + ")" * 900,
    ],
    ids=lambda text: text[:20],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(LeafcubeError, match="The formula"):
        Formula(text)


def test_a_tower_of_powers_overflows_at_once():
    assert Formula("9^9^9^9").evaluate({}) == np.inf


@pytest.mark.filterwarnings("error")
def test_arithmetic_without_an_answer_is_quiet():
    assert np.isnan(Formula("a / a + sqrt(-1)").evaluate({"a": np.zeros(2, int)})).all()


def test_float32_stays_float32():
    assert Formula("2.5 * a^2").evaluate({"a": np.float32(A)}).dtype == np.float32


def test_a_missing_name_is_named():
    with pytest.raises(LeafcubeError, match="'c'"):
        Formula("a + c").evaluate({"a": A})
