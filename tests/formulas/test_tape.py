import sys

import mpmath
import pytest
import sympy as sp
from flint import acb, arb

from verify import parse
from verify.formulas.effort import attempt, is_identically_zero
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape
from verify.numerics.balls import to_mpf
from verify.numerics.pieces import x

NAMES = (
    "exp log sqrt sin cos tan cot sec csc sinh cosh tanh coth sech csch "
    "asin acos atan asinh atanh erf erfc gamma"
)
FORMULAS = [
    *(f"{name}(x)" for name in NAMES.split()),
    "acosh(1 + x)",
    "zeta(2 + x)",
    "x^x - 3/x^3 + (x - 1)^4",
    "(1 + erf(2x)) (2 - erfc(x)) (3 - 3tanh(x)) (1 - tanh(x)^2)",
]


@pytest.mark.parametrize("text", FORMULAS)
@pytest.mark.parametrize("tight", [False, True])
def test_all_four_arithmetics_enclose_what_mpmath_computes(text, tight):
    function = sp.lambdify(x, parse(text), "mpmath")
    tape = Tape([parse(text)], x)
    with working_precision(150):
        expected = mpmath.taylor(function, mpmath.mpf(0.5), 4)
        for found, wanted in zip(tape.taylor(arb(0.5), 5), expected, strict=True):
            assert abs(to_mpf(found) - wanted) < 1e-35
        assert abs(to_mpf(tape.at(arb(0.5))[0]) - expected[0]) < 1e-35
        low, high = map(to_mpf, tape.over(Interval(arb(0.4375), arb(0.5625)), tight=tight))
        assert all(low <= function(point) <= high for point in mpmath.linspace(0.4375, 0.5625, 9))
        box = tape.over_box(acb(arb(0.5, 2**-5), arb(0, 2**-5)), tight=tight)
        assert box.is_finite()
        assert box.contains(acb(complex(function(mpmath.mpc(0.52, 0.02)))))


@pytest.mark.parametrize(
    "text", ["sqrt(x)", "log(x)", "x^(1/3)", "1/x", "|x|", "atan(9x)", "tanh(9x)"]
)
def test_box_around_a_singular_point_is_not_finite(text):
    assert not Tape([parse(text)], x).over_box(acb(arb(0, 0.5), arb(0, 0.5))).is_finite()


def test_endless_symbolic_work_is_given_up_and_leaves_no_trace():
    tracer, precision = sys.gettrace(), mpmath.mp.prec
    assert attempt(lambda: sp.factor(sp.expand((x + sp.pi + 1) ** 60 + x)), 0.01) is None
    assert (sys.gettrace(), mpmath.mp.prec) == (tracer, precision)


def test_identity_is_proved_and_near_identity_is_not():
    assert is_identically_zero(parse("sech(x)^2 + tanh(x)^2 - 1"))
    assert is_identically_zero(parse("sqrt(5 + 2sqrt(6)) - sqrt(2) - sqrt(3)"))
    assert not is_identically_zero(parse("sech(x)^2 + tanh(x)^2 - 1 - 1e-200"))


@pytest.mark.parametrize(("text", "low", "high"), [("abs(x) - x", -1, 3), ("gamma(x) + x", 1, 40)])
def test_an_upper_bound_holds_across_a_kink_and_where_the_series_is_unbounded(text, low, high):
    function = sp.lambdify(x, parse(text), "mpmath")
    found = Tape([parse(text)], x).over(Interval(arb(low), arb(high)), tight=True)
    assert all(arb(function(mpmath.mpf(end))) <= found.high for end in (low, high))
