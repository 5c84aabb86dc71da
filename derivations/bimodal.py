"""F, G and K of two normals at ±a, as means of a polynomial in tanh over one normal."""

from functools import cache

import sympy as sp

from derivations.by_parts import DEFINITIONS, F, G, K
from derivations.notation import E
from derivations.ratio import P
from derivations.steps import Derivation, Step
from derivations.tanh import t

a, s = sp.symbols("a s", positive=True)
z = sp.Symbol("z", real=True)
"""The standard score (x − a)/s."""


def _slope(f: sp.Expr) -> sp.Expr:
    """d/dx of a function of z and t = tanh(ax/s²)."""
    return f.diff(z) / s + f.diff(t) * (1 - t**2) * a / s**2


def _without_z(polynomial: sp.Expr) -> sp.Expr:
    """A polynomial in t with the same mean under N(a, s²), by Stein's rule E[z·f] = s·E[f′]."""
    polynomial = sp.expand(polynomial)
    plain = polynomial.subs(z, 0)
    return (
        plain if plain == polynomial else plain + _without_z(s * _slope((polynomial - plain) / z))
    )


@cache
def derivation() -> Derivation:
    x = sp.Symbol("x", real=True)
    density = sp.exp(-(x**2) / (2 * s**2)) * sp.cosh(a * x / s**2)
    score = sp.expand(density.diff(x) / density)
    score = score.subs(sp.sinh(a * x / s**2), t * sp.cosh(a * x / s**2)).subs(x, a + s * z)
    ratios = {P[1]: score, P[2]: _slope(score) + score**2}
    means = (
        Step(
            str(name),
            "the product is even in x, so take its mean under N(a, s^2), and remove z by Stein's rule",
            name,
            E(sp.collect(_without_z(DEFINITIONS[name].subs(ratios)), t, sp.factor)),
        )
        for name in (F, G, K)
    )
    return Derivation(
        "F, G and K of two normals at -a and a with standard deviation s",
        (Step("score", "with t = tanh(a x/s^2) and z = (x - a)/s", P[1], score), *means),
    )
