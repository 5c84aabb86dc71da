"""Results with a free parameter as SymPy expressions, in which a mean may stay unevaluated."""

import math

import mpmath
import pytest
import sympy as sp

import verify


@pytest.mark.parametrize("own", [None, sp.Symbol("a"), sp.Symbol("a", positive=True)])
def test_a_formula_is_in_the_users_own_symbol(own):
    a, h = own or sp.Symbol("a"), sp.Symbol("h")
    law = "exp(-a h^2)" if own is None else sp.exp(-a * h**2)
    information = verify.noise_constants(law).F.exact
    assert (information.subs(a, 3), information.diff(a)) == (6, 2)


def test_an_unevaluated_mean_takes_floats_and_is_differentiated_across_a_kink():
    a = sp.Symbol("a")

    def theta_c(centre):
        points = [-mpmath.inf, centre, mpmath.inf]
        return 2 / mpmath.quad(lambda h: mpmath.sech(h) ** 2 * mpmath.exp(-abs(h - centre)), points)

    formula = verify.field_constants("laplace(a, 1)").theta_c.exact
    # Central differences err by step², and 60 digits leave room for the cancellation.
    step = mpmath.mpf(10) ** -12
    slope = (theta_c(1 + step) - theta_c(1 - step)) / (2 * step)
    assert float(formula.subs(a, 0.5).evalf()) == pytest.approx(float(theta_c(0.5)), rel=1e-13)
    assert float(formula.diff(a).subs(a, 1).evalf()) == pytest.approx(float(slope), rel=1e-13)
    second = (theta_c(1 + step) - 2 * theta_c(1) + theta_c(1 - step)) / step**2
    assert float(formula.diff(a, 2).subs(a, 1).evalf()) == pytest.approx(float(second), rel=1e-13)
    with pytest.raises(verify.InputError, match="no closed form"):
        sp.lambdify(a, formula)


def test_a_formula_has_no_value_where_it_was_not_derived():
    a, information = sp.Symbol("a"), verify.noise_constants("exp(-abs(x)^a)").F
    assert "Piecewise" not in str(information) + information.latex()
    assert information.exact.subs(a, 2) == 2
    assert information.exact.subs(a, sp.Rational(2, 5)) is sp.nan


def test_the_slope_of_an_even_function_of_a_location_is_zero():
    a = sp.Symbol("a")
    assert verify.field_constants("normal(a, 1)").theta_c.exact.diff(a).subs(a, 0).evalf() == 0


def test_a_float_in_an_unevaluated_mean_costs_no_digits():
    s = sp.Symbol("s")
    slope = verify.field_constants("normal(0, s)").theta_c.exact.diff(s)
    # θc = 1 + s² − s⁴ + 8s⁶/3 + …
    series = 2 * 0.0007 - 4 * 0.0007**3 + 16 * 0.0007**5
    assert float(slope.subs(s, 0.0007).evalf()) == pytest.approx(series, rel=1e-14, abs=0)


@pytest.mark.parametrize(
    "law",
    [
        "exp(-abs(x^2 - a))",
        "exp(-|x - a|) on [0, 1]",
        "exp(-sqrt(x^2 - 2a x + a^2))",
        "(2 + atan(1/(x - a))) exp(-x^2)",
    ],
)
def test_a_kink_that_moves_is_not_differentiated_away(law):
    with pytest.raises(verify.Undecided, match="kinks"):
        verify.field_constants(law).theta_c.exact.diff(sp.Symbol("a"), 2)


def test_an_unevaluated_mean_is_differentiated_where_a_singular_end_moves():
    def theta_c(a):
        return mpmath.pi / mpmath.quad(
            lambda t: mpmath.sech(a * mpmath.cos(t)) ** 2, [0, mpmath.pi]
        )

    a = sp.Symbol("a")
    formula = verify.field_constants("1/sqrt(a^2 - x^2) on [-a, a]").theta_c.exact
    found = formula.diff(a, 2).subs(a, sp.Rational(7, 10)).evalf()
    assert float(found) == pytest.approx(
        float(mpmath.diff(theta_c, mpmath.mpf("0.7"), 2)), rel=1e-13
    )


def test_an_unevaluated_mean_keeps_its_law_under_substitution_and_in_a_claim():
    s, x = sp.symbols("s x")
    formula = verify.field_constants("normal(0, s)").theta_c.exact
    expected = 1 / mpmath.quad(
        lambda z: mpmath.sech(mpmath.mpf(repr(math.pi)) * z) ** 2 * mpmath.npdf(z),
        [-20, -1, 0, 1, 20],
    )
    assert abs(formula.subs(s, x).subs(x, math.pi).evalf(20) - expected) < 1e-18
    same = sp.Eq(formula, formula.subs(s, 2 * s))
    assert verify.check(same, assume="s > 0").verdict == "refuted"
