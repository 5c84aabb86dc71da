"""Claims that fail only beyond a kink."""

from fractions import Fraction

import mpmath
import pytest

import verify
from verify.deadline import OutOfTime
from verify.judge.tactics.hunt import Hunt


@pytest.mark.parametrize(
    "claim",
    [
        "min({0}, 0) = 0",
        "sqrt({0}*{0}) = {0}",
        "sum(abs(k*{0}), k, 1, 3) = 6*{0}",
        "abs(x + 1) abs({0}) integral(t, t, 0, 1) = (x + 1)*{0}/2",
        "min(integral({0}, t, 0, 1), 0) = 0",
    ],
)
def test_the_kink_of_a_special_function_is_found(claim):
    found = verify.check(claim.format("(0.5818 - besselj(1, x))"), assume=["0 < x < 10"])
    assert mpmath.besselj(1, float(Fraction(found.witness.at["x"]))) > 0.5818


@pytest.mark.parametrize(
    ("claim", "options", "low", "high"),
    [
        ("integral(max(1 - abs(x - t), 0), t, 30, 40) = 0", {}, 29, 41),
        ("limit(min(abs(x - 37n/(n + 1)), 1), n, inf) = 1", {}, 36, 38),
        ("E[min(abs(x - z), 1)] >= 1/2", {"let": "z ~ uniform(26, 27)"}, 26, 27),
        ("E[abs((x - h)^2 - 1/16)] = E[(x - h)^2] - 1/16", {"field": "two_point(2.7)"}, 2.45, 2.95),
        ("integral(min(t, 2000), t, 0, x) = x^2/2", {"assume": "x > 0"}, 2000, mpmath.inf),
    ],
)
def test_a_kink_in_a_bound_variable_is_found(claim, options, low, high):
    found = verify.check(claim, time=600, **options)
    assert low < abs(float(Fraction(found.witness.at["x"]))) < high


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("E[min(abs(h^2 - 49), 1)] >= 1/2", {"field": "symmetric"}),
        ("min(F, 20) = F", {"noise": "regular"}),
    ],
)
def test_a_kink_in_a_class_of_laws_is_found(claim, options):
    assert verify.check(claim, time=600, **options).verdict == "refuted"


def test_a_hunt_that_runs_out_of_time_supports_nothing(monkeypatch):
    def out_of_time(*_, **__):
        raise OutOfTime

    monkeypatch.setattr(Hunt, "run", out_of_time)
    assert (
        verify.check("min(besselj(1, x), 0.5818) = besselj(1, x)", assume="3 < x < 4").verdict
        == "inconclusive"
    )


def test_a_kink_within_an_order_of_growth_is_hunted():
    assert verify.check("min(abs(a - 1/n), 1) = O(1) as n -> inf")


@pytest.mark.parametrize("condition", ["abs(x) <= 1.01", "x^2 < 1.01", "cosh(x) <= 1.56"])
def test_the_ends_of_a_nonlinear_condition_are_tried(condition):
    found = verify.check("minimum((t - x)^2, t, -1, 1) = 0", assume=condition)
    assert found.verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "minimum((t - x)^2, t, -2000, 2000) = 0",
        "limit(log(exp(n x) + exp(3000 n))/n, n, inf) = 3000",
    ],
)
def test_a_kink_that_is_not_written_is_tried_from_afar(claim):
    assert verify.check(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "condition"),
    [("x > 0", "sin(x) > 0.999"), ("x < 1000", "sin(x) > 0.999"), ("x = 0", "cos(x) >= 1")],
)
def test_a_periodic_condition_is_met_on_both_sides_and_far_out(claim, condition):
    assert verify.check(claim, assume=condition).verdict == "refuted"


@pytest.mark.parametrize(
    "claim", ["a n - 7n + 1 ≍ n as n -> inf", "limit(1/(1 + abs(a n - 7n)), n, inf) = 0"]
)
def test_a_leading_coefficient_is_made_to_cancel(claim):
    assert verify.check(claim).witness.at == {"a": "7"}


def test_a_claim_is_not_doubted_where_its_assumption_has_no_value():
    assert verify.check("x < 5", assume="asin(x) <= 2")


def test_a_strict_claim_must_be_decided_at_an_end_without_a_closed_form():
    found = (verify.check(f"x {sign} lambertw(1)", assume="x exp(x) <= 1") for sign in ("<", "<="))
    assert [each.verdict for each in found] == ["inconclusive", "supported"]


def test_the_root_of_a_quintic_is_found_on_the_whole_line():
    assert verify.check("x < 1.1673", assume="x^5 = x + 1").verdict == "refuted"  # x = 1.167304


@pytest.mark.parametrize(
    ("claim", "at"),
    [
        ("log(1 + a x) - 6x ≍ x as x -> 0", "6"),
        ("sin(x) - x/(1 + a x^2) ≍ x^3 as x -> 0", "1/6"),
        ("limit(exp(-n (a^3 - 343)^2), n, inf) = 0", "7"),
    ],
)
def test_the_zero_of_a_leading_coefficient_is_tried(claim, at):
    assert verify.check(claim).witness.at == {"a": at}


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("m = 0", ["atanh(m) = 2m"]),
        ("x < 10", ["cos(x) >= 1", "0 <= x < 30"]),
        ("x < 105", ["sin(x) >= 0.9999", "100 < x < 110"]),
    ],
)
def test_no_solution_of_an_assumption_is_skipped(claim, assume):
    assert verify.check(claim, assume=assume).verdict == "refuted"


def test_a_tie_at_zero_is_not_left_out_of_a_strict_claim():
    assert not verify.check("integral(abs(cos(x) - a), x, 0, pi) > 2")


def test_the_unknown_of_an_equation_is_not_taken_for_a_bound_variable():
    assert verify.check("a = 2", assume="integral(t a, t, 0, a) = 4")  # a³/2 = 4
    assert verify.check("a = 5", assume="limit((sin(a x) - 2x)/x, x, 0) = 1").witness.at == {
        "a": "3"
    }
