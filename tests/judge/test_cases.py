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


@pytest.mark.parametrize(
    "claim",
    [
        "coefficient(cases(5, x = 0, sin(x)/x), x, 0) = 1",
        "at(diff(sign(x)^2 + x + exp(200), x), x, 0) = 1",
        "coefficient(sign(x)^2/10^100 + exp(x), x, 0) > 1",
        "limit(pi + sign(x)/10^100, x, 0) = pi",
        "coefficient(cases(exp(x), x != 0, 7), x, 2) = 1/2",
        "integral(cases(1/x, sqrt(x - 2)^2 < 10, 1/x^2), x, 1, 6) = log(6)",
    ],
)
def test_a_jump_or_a_condition_without_a_value_leaves_none(claim):
    assert "no value" in verify.check(claim).reason


def test_a_condition_may_ask_whether_a_value_is_infinite():
    assert verify.check("cases(1, integral(exp(a x), x, 0, inf) < inf, 0) = 1").verdict == "refuted"


def test_a_pole_of_huge_order_is_not_written_out():
    assert verify.check("sum(1/k^(10^9), k, 1, inf) < 2").verdict != "refuted"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("x^2", "proved"),
        ("sin(x)^3/x", "proved"),
        ("x^2 + x^3 sin(1/x)", "inconclusive"),
        ("x^2 + x^3 sum(1/(2^k (1 + 64^k (x - 1/k)^2)), k, 1, inf)", "inconclusive"),
        ("x^2 + x^3 sum(sign(x - 1/k)/2^k, k, 1, inf)", "inconclusive"),
        ("x^2 + x^3 integral(cos(t), t, 0, 1/x)", "inconclusive"),
        ("x^2 sum(1/(k^3 + 1), k, 1, inf) + x^3 sin(1/x)", "inconclusive"),
    ],
)
def test_a_taylor_expansion_alone_makes_no_second_derivative(body, verdict):
    assert verify.check("f''(0) = 2", let=f"f(x) = cases({body}, x != 0, 0)").verdict == verdict


def test_an_exponent_is_tried_at_the_order_of_the_derivative():
    found = verify.check("at(diff(x^(7a), x, 2), x, 0) = 0", assume="a > 1/7")
    assert found.witness.at == {"a": "2/7"}


def test_no_derivative_is_interpolated_between_exceptional_points():
    found = verify.check("f'(0) = 1", let="f(x) = cases(0, x = 0, x sign(sin(1/x))^2)")
    assert found.verdict == "inconclusive"
