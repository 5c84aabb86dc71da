import mpmath
import pytest
import sympy as sp

from derivations import critical, curvature, tanh
from derivations.notation import E
from derivations.steps import show_zero
from helpers import agrees


@pytest.mark.parametrize("order", [1, 2, 5, 12, 25])
def test_both_forms_of_a_derivative_of_tanh_match_numerical_differentiation(order):
    point = mpmath.mpf(3) / 7
    expected = mpmath.diff(mpmath.tanh, point, order)
    for form in (tanh.derivative(order).as_expr(), tanh.stirling_form().subs(tanh.n, order).doit()):
        assert agrees(sp.lambdify(tanh.t, form, "mpmath")(mpmath.tanh(point)), expected, 30)


def test_a_derivation_that_does_not_close_stops():
    with pytest.raises(ArithmeticError, match="left over"):
        show_zero(tanh.derivative(3).as_expr() - tanh.derivative(2).as_expr())


@pytest.mark.parametrize("order", range(1, 9))
def test_curvature_terms_are_the_derivatives_of_the_landscape(order):
    theta, field, point = mpmath.mpf(7) / 5, mpmath.mpf(1) / 3, mpmath.mpf(1) / 4
    expected = mpmath.diff(
        lambda x: x**2 / 2 - mpmath.log(mpmath.cosh(mpmath.sqrt(theta) * x + field)), point, order
    )
    term = curvature.in_moments(curvature.curvature_term(order)).replace(E, lambda value: value)
    evaluate = sp.lambdify([curvature.x, curvature.theta, tanh.t], term, "mpmath")
    assert agrees(
        evaluate(point, theta, mpmath.tanh(mpmath.sqrt(theta) * point + field)), expected, 30
    )


@pytest.mark.parametrize("tau", [2, 3, 7])
def test_stirling_curvature_is_the_polynomial_one(tau):
    with_stirling = (
        curvature.stirling_curvature().subs(curvature.tau, tau).replace(E, lambda v: v.doit())
    )
    assert sp.expand(with_stirling - curvature.curvature_term(2 * tau).replace(E, lambda v: v)) == 0


@pytest.mark.parametrize(("tau", "power"), [(2, 2), (3, 4), (4, 1)])
def test_critical_law_has_mass_one_and_the_stated_moments(tau, power):
    steps = critical.derivation()
    values = {curvature.tau: tau, critical.v: sp.Rational(3, 2), critical.power: power}
    density = sp.lambdify(critical.X, steps["density"].subs(values), "mpmath")
    cuts = mpmath.linspace(0, 4, 9)
    assert agrees(2 * mpmath.quad(density, cuts), 1, 20)
    moment = 2 * mpmath.quad(lambda x: x**power * density(x), cuts)
    assert agrees(moment, steps["moment"].subs(values).evalf(30), 20)
