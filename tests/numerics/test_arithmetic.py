"""Results as Python numbers."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import verify
from helpers import agrees


@pytest.fixture(scope="module")
def theta_c():
    return verify.field_constants("normal").theta_c


def true_theta_c():
    return 1 / mpmath.quad(
        lambda h: mpmath.npdf(h) / mpmath.cosh(h) ** 2, mpmath.linspace(-12, 12, 9)
    )


def test_arithmetic_keeps_a_closed_form():
    noise = verify.noise_constants("sech")
    assert (noise.G / noise.F**2).exact == 2
    assert (1 - 0.5 * noise.F).exact == 1 - sp.pi**2 / 16
    assert abs(-noise.F) == noise.F


def test_arithmetic_shows_only_the_digits_that_survive(theta_c):
    gap = theta_c - 1.65096
    assert 6 <= len(gap.text.partition("e")[0]) - 1 <= 10
    assert agrees(mpmath.mpf(gap.text), true_theta_c() - mpmath.mpf("1.65096"), 6)
    assert abs(theta_c - theta_c) < 1e-13
    assert (theta_c - theta_c).error is not None


def test_comparisons(theta_c):
    assert 1.65 < theta_c < Fraction(5, 3) < math.inf
    assert theta_c == pytest.approx(float(true_theta_c()), rel=1e-14)
    assert float(true_theta_c()) == pytest.approx(theta_c, rel=1e-14)
    assert theta_c != pytest.approx(1.66)
    assert verify.noise_constants("normal").G == 2
    assert {verify.noise_constants("normal").F: "found"}[1] == "found"
    assert not verify.field_constants("normal", 1).magnetisation


def test_format_specs_never_show_a_digit_that_is_not_known(theta_c):
    assert f"{theta_c:.3f} {theta_c:8.2e} {theta_c:>18}" == f"1.651 1.65e+00   {theta_c.text}"
    assert f"{verify.noise_constants('sech').F:.30f}" == mpmath.nstr(mpmath.pi**2 / 8, 31)
    with pytest.raises(verify.Undecided, match="15 digits"):
        format(theta_c, ".20f")


def test_numpy_sees_floats(theta_c):
    assert np.array([theta_c, theta_c]).dtype == float
    assert np.sqrt(theta_c) == math.sqrt(theta_c)
    assert (theta_c * np.ones(2)).tolist() == [float(theta_c)] * 2


def test_python_s_own_errors(theta_c):
    with pytest.raises(ZeroDivisionError):
        _ = theta_c / 0
    with pytest.raises(ValueError, match="not a real number"):
        _ = (-theta_c) ** 0.5
    with pytest.raises(TypeError):
        _ = theta_c + "1"


def test_a_result_can_be_passed_back_in():
    critical = verify.field_constants("two_point(1/2)").theta_c
    assert verify.field_constants("two_point(1/2)", critical).regime == "critical"


@pytest.mark.parametrize("own", [None, sp.Symbol("a"), sp.Symbol("a", positive=True)])
def test_a_formula_is_in_the_user_s_own_symbol(own):
    a, h = own or sp.Symbol("a"), sp.Symbol("h")
    law = "exp(-a h^2)" if own is None else sp.exp(-a * h**2)
    information = verify.noise_constants(law).F.exact
    assert (information.subs(a, 3), information.diff(a)) == (6, 2)


def test_formats_neither_pad_with_digits_nor_round_twice():
    one = verify.noise_constants("normal").F
    assert float(f"{one / 10**6:024}") == 1e-6
    assert f"{one:+}".startswith("+1.0")
    assert (f"{one * 7 / 20:.1f}", round(one * 107 / 40, 2)) == ("0.4", 2.68)


def test_digits_lost_to_cancellation_do_not_come_back():
    rest = verify.laplace_integral("x^2 + 1", 10**15).log_value + 10**15
    assert abs(float(rest) - math.log(math.pi / 1e15) / 2) <= rest.error
    with pytest.raises(verify.Undecided):
        f"{rest + 1:.3f}"


def test_an_estimate_is_formatted_no_further_than_it_is_shown():
    estimate = verify.finite_field("normal", 1, 50).second_moment
    assert f"{estimate:.4f}" == estimate.text
    with pytest.raises(verify.Undecided):
        round(estimate, 8)


@pytest.mark.parametrize("spec", ["_.3f", "#.3g", "_>12.2f", "#<12.2e", ".>16f"])
def test_specs_that_only_floats_know(spec):
    large = 1000 * verify.field_constants("two_point(1)").theta_c
    assert format(large, spec) == format(1000 * math.cosh(1) ** 2, spec)
    assert format(large - large, spec) == format(0.0, spec)


def test_results_are_equal_as_far_as_they_are_known():
    short, long = (verify.field_constants("normal", digits=n).theta_c for n in (15, 30))
    assert short == long == short / 3 * 3
    assert long - short == 0
    assert long < long + sp.Rational(1, 10**25)
    assert divmod(7, short)[0] == 4
    assert "1.65" in repr(pytest.approx(short))


def test_a_standing_mean_takes_floats_and_is_differentiated_across_a_kink():
    a = sp.Symbol("a")

    def theta_c(centre):
        points = [-mpmath.inf, centre, mpmath.inf]
        return 2 / mpmath.quad(lambda h: mpmath.sech(h) ** 2 * mpmath.exp(-abs(h - centre)), points)

    formula = verify.field_constants("laplace(a, 1)").theta_c.exact
    step = mpmath.mpf(10) ** -12
    slope = (theta_c(1 + step) - theta_c(1 - step)) / (2 * step)
    assert float(formula.subs(a, 0.5).evalf()) == pytest.approx(float(theta_c(0.5)), rel=1e-13)
    assert float(formula.diff(a).subs(a, 1).evalf()) == pytest.approx(float(slope), rel=1e-13)
    bend = (theta_c(1 + step) - 2 * theta_c(1) + theta_c(1 - step)) / step**2
    assert float(formula.diff(a, 2).subs(a, 1).evalf()) == pytest.approx(float(bend), rel=1e-13)
    with pytest.raises(verify.InputError, match="no closed form"):
        sp.lambdify(a, formula)


def test_a_formula_has_no_value_where_it_was_not_derived():
    a, information = sp.Symbol("a"), verify.noise_constants("exp(-abs(x)^a)").F
    assert "Piecewise" not in str(information) + information.latex()
    assert information.exact.subs(a, 2) == 2
    assert information.exact.subs(a, sp.Rational(2, 5)) is sp.nan


def test_a_rounded_result_is_not_equal_to_all_that_rounds_alike():
    rough = verify.field_constants("normal", digits=3).theta_c
    assert (rough * 1000 == 2400, rough * 1 < 2, str(-rough)) == (False, True, "-1.65")
    assert verify.field_constants("normal(0, 0.03)", digits=4).theta_c > 1
    assert f"{rough:_}" == "1.65"


def test_the_slope_of_an_even_function_of_a_location_is_zero():
    a = sp.Symbol("a")
    assert verify.field_constants("normal(a, 1)").theta_c.exact.diff(a).subs(a, 0).evalf() == 0


def test_a_float_in_a_standing_mean_costs_no_digits():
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


def test_a_standing_mean_is_differentiated_where_a_singular_end_moves():
    def theta_c(a):
        return mpmath.pi / mpmath.quad(
            lambda t: mpmath.sech(a * mpmath.cos(t)) ** 2, [0, mpmath.pi]
        )

    a, formula = (
        sp.Symbol("a"),
        verify.field_constants("1/sqrt(a^2 - x^2) on [-a, a]").theta_c.exact,
    )
    found = formula.diff(a, 2).subs(a, sp.Rational(7, 10)).evalf()
    assert float(found) == pytest.approx(
        float(mpmath.diff(theta_c, mpmath.mpf("0.7"), 2)), rel=1e-13
    )


def test_a_standing_mean_keeps_its_law_under_substitution_and_in_a_claim():
    s, x = sp.symbols("s x")
    formula = verify.field_constants("normal(0, s)").theta_c.exact
    expected = 1 / mpmath.quad(
        lambda z: mpmath.sech(mpmath.mpf(repr(math.pi)) * z) ** 2 * mpmath.npdf(z),
        [-20, -1, 0, 1, 20],
    )
    assert abs(formula.subs(s, x).subs(x, math.pi).evalf(20) - expected) < 1e-18
    same = sp.Eq(formula, formula.subs(s, 2 * s))
    assert verify.check(same, assume="s > 0").verdict == "refuted"


def test_an_estimate_is_not_rounded_beyond_its_error():
    rough, fine = (verify.field_constants("normal", digits=d).theta_c for d in (15, 50))
    with pytest.raises(verify.Undecided):
        round((rough - fine) * 10**28)


def test_an_exact_value_beside_a_tie_rounds_to_its_own_side():
    tiny = 1 / verify.field_constants("two_point(100)").theta_c
    assert (round(tiny + 0.5), round(1.5 - tiny), round(tiny * 0 + 0.5)) == (1, 1, 0)
