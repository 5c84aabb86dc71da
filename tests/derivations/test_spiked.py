import mpmath
import pytest
import sympy as sp

from derivations import by_parts, cycles, error, likelihood, ratio
from derivations.by_parts import F, G
from derivations.ratio import P, delta, omega
from helpers import agrees

x = sp.Symbol("x")
SKEWED = sp.exp(-(x**2) / 2 + sp.sin(x) / 2)
JETS = {symbol: sp.simplify(SKEWED.diff(x, order) / SKEWED) for order, symbol in P.items()}


def mean(product):
    """By the trapezoid rule, which converges geometrically on an entire function."""
    nodes = mpmath.linspace(-12, 12, 193)
    weighted, plain = (sp.lambdify(x, f * SKEWED, "mpmath") for f in (product.xreplace(JETS), 1))
    return mpmath.fsum(map(weighted, nodes)) / mpmath.fsum(map(plain, nodes))


def test_each_identity_by_parts_holds_for_a_skewed_density():
    named = {name: mean(product) for name, product in by_parts.DEFINITIONS.items()}
    assert len(by_parts.reductions()) == 12  # the partitions of 0 to 4
    for product, reduced in by_parts.reductions().items():
        assert abs(mean(product) - reduced.subs(named)) < 1e-20


def test_a_b_and_c_leave_an_error_of_fifth_order():
    steps, shift, point = ratio.derivation(), sp.Rational(1, 10**6), sp.Rational(2, 3)
    expansion = (steps["A"] + steps["B"] + steps["C"]).xreplace(JETS).subs(delta, shift)
    exact = sp.log(SKEWED.subs(x, x - shift) / SKEWED)
    assert 0 < abs((expansion - exact).subs(x, point).evalf(50)) < shift**5


def test_cycle_sum_is_the_sum_of_its_series():
    expected = mpmath.nsum(lambda k: mpmath.mpf("0.6") ** k / (4 * k), [3, mpmath.inf])
    assert agrees(
        expected, cycles.derivation()["nu"].subs(cycles.strength, sp.Rational(3, 5)).evalf(40), 30
    )


def test_gaussian_limits_are_those_of_the_overlap_of_two_spikes():
    # For Gaussian noise E₀L² = E exp(cω(Z² + r)/2) in the limit, and its logarithm is 2ρ.
    gaussian = {F: 1, G: 2, likelihood.F_d: 1}
    assert (
        sp.expand(2 * likelihood.wigner()["rho"].subs(gaussian) - omega / 2 + sp.log(1 - omega) / 2)
        == 0
    )
    assert sp.expand(2 * likelihood.iid()["rho"].subs(gaussian) + sp.log(1 - 2 * omega) / 2) == 0


@pytest.mark.parametrize("rho", ["1/5", "3"])
def test_error_is_the_overlap_of_the_two_normal_laws(rho):
    value = mpmath.mpmathify(rho)
    expected = 2 * mpmath.ncdf(0, value, mpmath.sqrt(2 * value))
    assert agrees(
        expected, error.derivation()["error"].subs(error.rho, sp.Rational(rho)).evalf(40), 30
    )
