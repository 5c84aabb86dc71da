"""The landscape H of the random-field Curie–Weiss model, and its derivatives.

Throughout, t = tanh(√θ·x + h) at the point x in question, so t = tanh h at the origin.
"""

from functools import cache

import sympy as sp

from derivations import tanh
from derivations.notation import E
from derivations.steps import Derivation, Step, gaussian, show_zero
from derivations.tanh import t

x = sp.Symbol("x", real=True)
h = sp.Symbol("h", real=True)
theta = sp.Symbol("theta", positive=True)
tau = sp.Symbol("tau", integer=True, positive=True)

_QUADRATIC = x**2 / 2
_ARGUMENT = sp.sqrt(theta) * x + h
_LOG_PARTITION = sp.log(sp.cosh(_ARGUMENT))

H = _QUADRATIC - E(_LOG_PARTITION)


def joint_exponent(mean_spin: sp.Expr) -> sp.Expr:
    """√θ·x·m − x²/2: the log weight per spin of m and the Gaussian x, without the fields."""
    return sp.sqrt(theta) * x * mean_spin - _QUADRATIC


def _term(order: sp.Expr, tanh_derivative: sp.Expr) -> sp.Expr:
    """The derivative of −E log cosh, given that of tanh of one order less."""
    return -(_ARGUMENT.diff(x) ** order) * E(tanh_derivative)


@cache
def curvature_term(order: int) -> sp.Expr:
    """The derivative of H of this order.

    >>> curvature_term(2)
    -theta*E[1 - t**2] + 1
    """
    return _QUADRATIC.diff(x, order) + _term(order, tanh.derivative(order - 1).as_expr())


def in_moments(expression: sp.Expr) -> sp.Expr:
    """Write the mean of each polynomial in t through the moments E[tᵏ]."""

    def spread(polynomial: sp.Expr) -> sp.Expr:
        terms = sp.Poly(polynomial, t).terms()
        return sp.Add(*(factor * (E(t**power) if power else 1) for (power,), factor in terms))

    return expression.replace(E, spread)


@cache
def critical_theta() -> sp.Expr:
    """The θ at which H″ vanishes."""
    constant, slope = (curvature_term(2).coeff(theta, power) for power in (0, 1))
    return -constant / slope


@cache
def stirling_term(order: sp.Expr = tanh.n) -> sp.Expr:
    """The derivative of H of a symbolic order, from 3 on."""
    scale, bracket = tanh.stirling_form().subs(tanh.n, order - 1).as_independent(t)
    return sp.powsimp(sp.refine(scale) * _term(order, bracket))


def stirling_curvature() -> sp.Expr:
    """H^(2τ), for τ ≥ 2."""
    return stirling_term(2 * tau)


@cache
def derivation() -> Derivation:
    def named(order: sp.Expr) -> sp.Expr:
        return sp.Derivative(sp.Function("H")(x), (x, order))

    slope = _LOG_PARTITION.diff(x).subs(sp.sinh(_ARGUMENT), t * sp.cosh(_ARGUMENT))
    show_zero(slope - _ARGUMENT.diff(x) * tanh.derivative(0).as_expr())
    m = sp.Symbol("m")
    coupling = sp.expand(joint_exponent(m).subs(x, gaussian(joint_exponent(m), x)[0]))
    one_spin = sum(sp.exp(joint_exponent(spin) + h * spin) for spin in (-1, 1)) / 2
    show_zero(one_spin - sp.exp(-_QUADRATIC) * sp.cosh(_ARGUMENT).rewrite(sp.exp))
    higher = (
        Step(f"H{j}", "differentiate again", named(j), in_moments(curvature_term(j)))
        for j in range(3, 7)
    )
    quartic = in_moments(curvature_term(4)).subs(E(t**4), t**4).subs(E(t**2), t**2)
    (tricritical,) = (root for root in sp.solve(quartic, t) if 0 < root < 1)
    return Derivation(
        "The landscape H, the critical point, the curvature terms and the flatness",
        (
            Step(
                "coupling",
                "integrating x out of exp(n (sqrt(theta) x m - x^2/2)) gives back the coupling per spin",
                sp.Symbol("J"),
                coupling,
                source="hlf (6)",
            ),
            Step(
                "H",
                "sum out each spin instead, and take minus the mean logarithm",
                sp.Function("H")(x),
                H,
                source="hlf (6), (10)",
            ),
            Step(
                "H1",
                "with t = tanh(sqrt(theta) x + h)",
                named(1),
                curvature_term(1),
                source="hlf (16)",
            ),
            Step("H2", "differentiate again", named(2), curvature_term(2)),
            Step(
                "theta_c",
                "H'' vanishes at x = 0",
                sp.Symbol("theta_c"),
                critical_theta(),
                source="hlf §3",
            ),
            *higher,
            Step(
                "flatness",
                "the flatness tau is half the order of the first derivative that is not zero; "
                "by the Stirling form of the derivatives of tanh, for tau >= 2 it is",
                named(2 * tau),
                stirling_curvature(),
                source="hlf Definition 3.5, (90)",
            ),
            Step(
                "tricritical",
                "for the field +a or -a, tau exceeds 2 only where H'''' vanishes too",
                sp.Symbol("a"),
                sp.atanh(tricritical),
            ),
        ),
    )
