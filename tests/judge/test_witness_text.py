"""Every word and digit of a witness is true, also where the sides nearly have a simple form."""

from decimal import ROUND_DOWN, Decimal, localcontext
from fractions import Fraction

import mpmath
import pytest

import verify
from verify.numerics.quantity import Quantity


@pytest.mark.parametrize(
    "claim", ["2^100 - 1 = 2^101", "erf(10) = 2", "x erf(12) = 2x", "pi + 1 = pi + erfc(9)"]
)
def test_a_near_pattern_is_not_stated(claim):
    assert verify.check(claim).witness.pattern is None


def test_a_pattern_that_is_not_proved_says_so():
    claim = "integral(x^(-x), x, 0, 1) = 2 sum(n^(-n), n, 1, inf)"
    assert verify.check(claim).witness.pattern.endswith("2 times the left, to 25 digits")


def test_a_wide_ball_is_refined_and_not_called_large():
    witness = verify.check("cosh(10^60 pi) exp(-10^60 pi) < 0", digits=3).witness
    assert witness.left == "0.500"


def test_a_side_that_cancels_still_has_all_its_digits():
    witness = verify.check("log(1 + 10^(-47)) = 10^(-47)", digits=15).witness
    assert witness.left == "1.00000000000000e-47"


@pytest.mark.parametrize("side", ["1/8 + erfc(10)", "1/8 - erfc(10)"])
def test_a_value_at_a_tie_gets_one_more_digit(side):
    assert verify.check(f"{side} = sqrt(3)", digits=2).witness.left == "0.125"


def test_a_leading_coefficient_is_not_guessed_from_its_digits():
    witness = verify.check("erf(12) x/2 ~ x/2 as x -> 0").witness
    assert witness.left != witness.right


@pytest.mark.parametrize(
    "branch",
    [
        "abs(g) = g",
        "max(g, 0) = g",
        "sqrt(g^2) = g",
        "(4g^2)^(1/2) = 2g",
        "abs(g) <= g",
        "abs(x^2 + 1) + abs(g) = x^2 + 1 + g",
    ],
)
def test_a_branch_that_changes_on_a_short_interval_is_found(branch):
    # exp(x) − 7x + 6.62 is negative between 1.926 and 1.966 only.
    found = verify.check(branch.replace("g", "(exp(x) - 7x + 6.62)"))
    assert 1.926 < Fraction(found.witness.at["x"]) < 1.966


def test_a_pattern_must_survive_the_hunt():
    found = verify.check("2 abs(exp(x) - 7x + 6.62) = exp(x) - 7x + 6.62")
    assert found.witness.pattern is None


def test_formatting_rounds_once():
    found = verify.laplace_integral("x - 1/4 - 10^(-30)", 1, over=(0, "inf"), digits=1).log_value
    assert f"{found:.1f}" == "0.3"


@pytest.mark.parametrize(
    ("factor", "spec", "digits"), [(15, ".120g", 120), (15, ".998e", 999), (10**400, ".3e", 4)]
)
def test_long_formats_are_rounded_rightly(factor, spec, digits):
    with mpmath.workdps(1100):
        expected = mpmath.nstr(factor * mpmath.pi**2 / 8, digits)
    with localcontext(rounding=ROUND_DOWN):
        assert Decimal(format(verify.noise_constants("sech").F * factor, spec)) == Decimal(expected)


def test_a_value_with_a_short_mantissa_is_rounded_once():
    found = Quantity(mpmath.mpf(2**31), "2147483648.00000", None, "certified")
    assert f"{found:.3e}" == f"{2**31:.3e}"
