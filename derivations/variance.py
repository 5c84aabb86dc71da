"""The variance V of √n·m about a minimiser of H where H″ > 0."""

from functools import cache

import sympy as sp

from derivations.curvature import curvature_term, joint_exponent, x
from derivations.notation import E, Var
from derivations.steps import Derivation, Step, gaussian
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
    _, thermal = gaussian(-second * displacement**2 / 2, displacement)
    V = sp.Symbol("V")
    m = sp.Symbol("m")
    centre, spread = gaussian(n * joint_exponent(m), x)
    of_spins = centre.diff(m) ** 2 * V + n * spread
    balance = of_spins - (of_field + thermal)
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
                "by the central limit theorem, n drawn fields have the mean E[t] + Z/sqrt(n); at x* + d",
                sp.Symbol("slope"),
                slope,
                kind="cited",
                source="hlf (86)",
            ),
            Step("shift", "the minimiser moves to where the slope vanishes", displacement, shift),
            Step("field", "Z is N(0, Var[t]); scaled by n", sp.Symbol("v_field"), of_field),
            Step("thermal", "Laplace's method, given the field", sp.Symbol("v_thermal"), thermal),
            Step(
                "spins",
                "given the spins, x is Gaussian; its variance, scaled by n",
                sp.Symbol("v_x"),
                of_spins,
            ),
            Step(
                "V",
                "solve v_x = v_field + v_thermal",
                V,
                result,
                source="hlf Theorem 5.1",
            ),
        ),
    )
