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


@pytest.mark.parametrize(
    "claim",
    [
        "minimum((t - x)^2, t, -2000, 2000) = 0",
        "limit(log(exp(n x) + exp(3000 n))/n, n, inf) = 3000",
    ],
)
def test_a_kink_that_is_not_written_is_tried_from_afar(claim):
    assert verify.check(claim).verdict == "refuted"
