from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import agrees, seeded
from verify import as_law, noise_constants
from verify.numerics.balls import to_mpf

SIZES = st.fractions(Fraction(1, 4), 3, max_denominator=4)
SHAPES = st.one_of(
    st.builds("exp(-(X - {})^2) + {}*exp(-X^2*{})".format, SIZES, SIZES, SIZES),
    st.builds("exp(-X^4 + {}*X^2)".format, SIZES),
    st.builds("(1 + X^2)^(-2 - {})*(2 + tanh(X))".format, SIZES),
    st.builds("exp(-sqrt({} + X^2))".format, SIZES),
)


@seeded
@given(SHAPES, st.integers(-9, 9), st.integers(-1000, 1000))
def test_f_and_g_scale_as_inverse_powers_and_ignore_shifts(shape, exponent, shift):
    plain = noise_constants(shape.replace("X", "x"), digits=20)
    moved = noise_constants(shape.replace("X", f"((x - {shift})/1e{exponent})"), digits=20)
    scale = mpmath.mpf(10) ** exponent
    assert agrees(moved.F, plain.F.value / scale**2, 20)
    assert agrees(moved.G, plain.G.value / scale**4, 20)


@given(SHAPES)
@pytest.mark.slow
def test_f_meets_the_cramer_rao_bound_and_g_tilde_is_at_most_g(shape):
    law = as_law(shape.replace("X", "x"))
    constants = noise_constants(law)
    assert constants.F.value * to_mpf(law.variance(60)) >= 1
    assert constants.G_tilde.value <= constants.G.value


@given(SHAPES)
@settings(max_examples=5)
def test_unit_variance_is_the_same_as_rescaling_by_hand(shape):
    law = as_law(shape.replace("X", "x"))
    sd = mpmath.nstr(mpmath.sqrt(to_mpf(law.variance(120))), 30)
    by_hand = noise_constants(shape.replace("X", f"(x*{sd})"), "0.01")
    assert agrees(noise_constants(law, "0.01", unit_variance=True).rho, by_hand.rho.value, 15)


@pytest.mark.parametrize(
    ("law", "F", "G"),
    [
        ("sech", "pi**2/8", "pi**4/32"),
        ("exp(-x)/(1 + exp(-x))^2", "1/3", "1/5"),
        ("1 - tanh(x)^2", "4/3", "16/5"),
        ("cauchy", "1/2", "1"),
        ("normal(0, s)", "1/s**2", "2/s**4"),
        ("student_t(nu)", "(nu + 1)/(nu + 3)", None),
        ("laplace(0, s)", "1/s**2", "oo"),
        ("uniform(-s, s)", "oo", "oo"),
    ],
)
def test_f_and_g_have_their_known_closed_forms(law, F, G):
    names = {name: sp.Symbol(name) for name in ("s", "nu")}
    constants = noise_constants(law)
    for found, expected in ((constants.F, F), (constants.G, G)):
        if expected == "oo":
            assert found.text == "inf"
        elif expected:
            assert sp.simplify(found.exact - sp.sympify(expected, names)) == 0


def test_near_miss_gets_no_closed_form():
    assert noise_constants("exp(-x^2/2 - 1e-60*x^4)").F.exact is None


@pytest.mark.parametrize(
    ("law", "F", "G"),
    [
        ("1 - |x| on [-1, 1]", "inf", "inf"),
        ("mixture(1/2: normal, 1/2: uniform(0, 1))", "inf", "inf"),
        ("two_point(1)", "inf", "inf"),
        ("(1 - x^2)^3 on [-1, 1]", "21/2", "inf"),
        ("x^2*exp(-x^2)", "6", "inf"),
        ("x^3*exp(-x) on [0, inf]", "1/2", "inf"),
        ("x^3.001*exp(-x) on [0, inf]", "1000/2001", "2*6.001/(0.001*1.001*2.001)"),
        ("exp(-x^2/2 - 1e-30*|x - 100|)", "1", "inf"),
        ("exp(-x - exp(-x))", "1", "5"),
        ("cos(x)^4 on [-pi/2, pi/2]", "16/3", "128"),
        ("mixture(1 - 1e-12: normal, 1e-12: normal(1e9, 1e-9))", "1000001 - 1e-12", "2e24"),
    ],
)
def test_information_is_infinite_where_and_only_where_it_truly_is(law, F, G):
    constants = noise_constants(law)
    for found, expected in ((constants.F, F), (constants.G, G)):
        assert agrees(
            found, "inf" if expected == "inf" else sp.sympify(expected, rational=True).evalf(30), 15
        )


@pytest.mark.parametrize(
    ("law", "failed"),
    [
        ("sech", []),
        ("bimodal(4/5, 3/5)", []),
        ("x/sinh(x)", ["unit variance"]),
        ("normal(1, 1)", ["centred", "symmetric"]),
        ("student_t(50)", ["unit variance", "finite moments"]),
        ("laplace(0, 1/sqrt(2))", ["smooth"]),
        ("exp(-|x|^3)", ["unit variance", "smooth"]),
        ("exp(-cosh(x))", ["unit variance", "polynomially bounded score"]),
        ("x^2*exp(-3x^2/2)", ["positive everywhere", "polynomially bounded score"]),
        ("two_point(1)", ["has a density"]),
    ],
)
def test_failed_assumptions_are_named(law, failed):
    assert list(noise_constants(law).failed_assumptions) == failed


def test_rho_is_infinite_from_the_threshold_on():
    assert noise_constants("sech", "8/pi^2").rho.text == "inf"
    assert noise_constants("sech", "8/pi^2 - 1e-40").rho.value < 30
    between = noise_constants("normal", "0.7")
    assert (between.rho_iid.text, between.error_iid.text) == ("inf", "0")
    assert between.rho.value < 1


def test_rho_is_withheld_where_g_is_infinite():
    constants = noise_constants("laplace", "0.3")
    assert constants.rho is None
    assert "finite G" in constants.notes["rho"]


def test_goe_diagonal_gives_the_textbook_limit():
    constants = noise_constants("normal", "0.4", diagonal="normal(0, sqrt(2))")
    assert agrees(constants.rho, -mpmath.log(mpmath.mpf("0.6")) / 4, 15)
    assert constants.failed_assumptions == ()


@pytest.mark.slow
def test_a_thousand_digits_of_f_match_a_ratio_of_bessel_functions():
    with mpmath.workdps(1010):
        expected = mpmath.besselk(0, 1) / mpmath.besselk(1, 1)
        # For p ∝ exp(−cosh x), F = E cosh x = K₁(1)/K₀(1).
        assert agrees(noise_constants("exp(-cosh(x))", digits=1000).F, 1 / expected, 1000)


@pytest.mark.parametrize(
    "law",
    ["mixture(1/2: normal, 1/2: exp(-x^4) on [-4, 4])", "exp(-x^2/2)*(2 + 1e-40*sign(x - 3))"],
)
def test_the_slightest_jump_makes_f_infinite(law):
    assert noise_constants(law).F.text == "inf"
