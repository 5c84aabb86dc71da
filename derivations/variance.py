"""The variance V of √n·m about a minimiser of H where H″ > 0."""

from functools import cache

import sympy as sp

from derivations.curvature import curvature_term, theta
from derivations.notation import E, Var
from derivations.steps import Derivation, Step
from derivations.tanh import t

n = sp.Symbol("n", positive=True)
Z = sp.Symbol("Z", real=True)
displacement = sp.Symbol("d", real=True)


def field_tilt() -> sp.Expr:
    """What n drawn fields add to H′: their mean of t is E[t] + Z/√n, with Z ~ N(0, Var t)."""
    slope = curvature_term(1)
    return sp.expand(slope.subs(E(t), E(t) + Z / sp.sqrt(n)) - slope)


@cache
def derivation() -> Derivation:
    second = sp.Symbol("H_2", positive=True)
    slope = second * displacement + field_tilt()
    shift = -slope.subs(displacement, 0) / slope.diff(displacement)
    of_field = n * shift.diff(Z) ** 2 * Var(t)
    thermal = 1 / second
    V = sp.Symbol("V")
    # Given the spins, x is Gaussian with mean √θ·m and variance 1/n.
    balance = theta * V + 1 - (of_field + thermal)
    solved = -balance.subs(V, 0) / balance.diff(V)
    parts = sp.collect(sp.expand(solved), Var(t), evaluate=False)
    result = sp.Add(
        *(key * sp.factor(part.subs(second, curvature_term(2))) for key, part in parts.items())
    )
    return Derivation(
        "The variance V of the magnetisation about a regular minimiser x*",
        (
            Step("H2", "the curvature at x*", second, curvature_term(2)),
            Step(
                "tilt",
                "at x* + d, with n drawn fields whose mean of t is E[t] + Z/sqrt(n)",
                sp.Symbol("slope"),
                slope,
            ),
            Step("shift", "the minimiser moves to where the slope vanishes", displacement, shift),
            Step("field", "Z is N(0, Var[t]); scaled by n", sp.Symbol("v_field"), of_field),
            Step("thermal", "Laplace's method, given the field", sp.Symbol("v_thermal"), thermal),
            Step(
                "V",
                "given the spins, x is N(sqrt(theta) m, 1/n), so theta V + 1 = v_field + v_thermal",
                V,
                result,
            ),
        ),
    )
