"""The limit law of the magnetisation at a minimiser of flatness τ ≥ 2."""

from functools import cache

import sympy as sp

from derivations.curvature import critical_theta, stirling_curvature, tau, theta
from derivations.notation import Var
from derivations.steps import Derivation, Step
from derivations.tanh import t
from derivations.variance import Z, displacement, field_tilt, n

curvature = sp.Symbol("H_2tau", positive=True)
v = sp.Symbol("V_tau", positive=True)
X = sp.Symbol("X", positive=True)
power = sp.Symbol("p", positive=True)


def _slope() -> sp.Expr:
    """H′ at x* + d for the drawn fields: H^(2τ)·d^(2τ−1)/(2τ − 1)!, plus their tilt."""
    leading = curvature * displacement ** (2 * tau) / sp.factorial(2 * tau)
    own = leading.diff(displacement).subs(
        sp.factorial(2 * tau), 2 * tau * sp.factorial(2 * tau - 1)
    )
    return sp.powsimp(own) + field_tilt()


def _odd_power() -> sp.Expr:
    """X^(2τ−1) in terms of Z, where X = n^(1/(4τ−2))·d/√θ."""
    scale = sp.Dummy(positive=True)
    restoring = (_slope() - field_tilt()).subs(displacement, sp.sqrt(theta) / scale)
    # The scale is the power of n at which the restoring force balances the tilt.
    ratio = sp.expand_power_base(-field_tilt() / restoring).subs(n, scale ** (4 * tau - 2))
    return sp.powsimp(sp.powdenest(ratio))


@cache
def critical_variance() -> sp.Expr:
    """V(τ), the variance of X^(2τ−1), in terms of θ, τ, Var t and the curvature H^(2τ)."""
    return sp.powsimp(_odd_power().diff(Z) ** 2 * Var(t))


@cache
def derivation() -> Derivation:
    z = sp.Symbol("z", positive=True)
    normal = sp.exp(-(z**2) / (2 * v)) / sp.sqrt(2 * sp.pi * v)
    z_of_x = X ** (2 * tau - 1)
    density = sp.powsimp(normal.subs(z, z_of_x) * z_of_x.diff(X))
    q = sp.Symbol("q", positive=True)
    normal_moment = sp.simplify(2 * sp.integrate(z**q * normal, (z, 0, sp.oo)))
    moment = normal_moment.subs(q, power / (2 * tau - 1))
    in_stirling = critical_variance().subs(curvature, stirling_curvature())
    return Derivation(
        "The critical limit law of X = n^(1/(4 tau - 2)) (m - m*), and its variance V(tau)",
        (
            Step(
                "tilt",
                "by the central limit theorem, n drawn fields have the mean E[t] + Z/sqrt(n); at x* + d",
                sp.Symbol("slope"),
                _slope(),
                kind="cited",
                source="hlf (89)",
            ),
            Step(
                "shift",
                "the slope vanishes; thermal motion about that point is of lower order",
                X ** (2 * tau - 1),
                _odd_power(),
                source="hlf (89)",
            ),
            Step(
                "V_tau",
                "Z is N(0, Var[t]), so this power is Gaussian",
                v,
                critical_variance(),
                source="hlf (89)",
            ),
            Step(
                "V_tau-stirling",
                "with the curvature in Stirling numbers, at the critical theta",
                v,
                sp.powsimp(in_stirling).subs(theta, critical_theta()),
                source="hlf (13)",
            ),
            Step(
                "density",
                "change of variable; it is even in X",
                sp.Function("f")(X),
                density,
                source="hlf (12)",
            ),
            Step("moment", "absolute moments, from the Gaussian's", sp.Symbol("M_p"), moment),
            Step(
                "second-moment", "p = 2", sp.Symbol("M_2"), moment.subs(power, 2), source="hlf (65)"
            ),
        ),
    )
