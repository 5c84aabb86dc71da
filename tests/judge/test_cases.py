"""A formula by cases needs a value only in the case that applies."""

import pytest

import verify


@pytest.mark.parametrize(
    "claim",
    [
        "cases(0, x <= 0, 1, log(x) > 0, 2) > 0",
        "cases(5, x = 0, 1, 1/x > 0, -1) < 2",
        "cases(x^2/2, abs(x) <= 1, inf) >= 2",
        "cases(besselj(1/2, x)^2, x >= 0, -1) >= 0",
        "cases(sqrt(a), x > 0, 0) + a >= 0",
    ],
)
def test_a_case_that_does_not_apply_hides_no_failure(claim):
    assert verify.check(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(cases(exp(-x/a)/a, x > 0, 0), x, -inf, inf) = 1", ["a > 0"]),
        ("integral(cases(1/(b - a), a < x < b, 0), x, -inf, inf) = 1", ["a < b"]),
        ("integral(cases(0, x <= 0, 1/x^2, log(x) > 0, sqrt(x)), x, -inf, inf) = 5/3", []),
        ("cases(x^2/(2 d), abs(x) <= d, abs(x) - d/2) >= 0", ["d > 0"]),
    ],
)
def test_a_formula_by_cases_is_proved(claim, assume):
    assert verify.check(claim, assume=assume).verdict == "proved"


def test_a_definition_by_cases_has_a_value_at_its_exception():
    assert verify.check("f(0) = 1", let="f(x) = cases(sin(x)/x, x != 0, 1)")
