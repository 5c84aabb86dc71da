"""The limit of E[P_S·P_S′/P_0] for two cliques that share a fraction r of their spins.

The field is centred and the temperature high. The limit is what the Gaussian fluctuations give.
Rare fields can make the true value grow without bound even where this is finite.
"""

from functools import cache

import sympy as sp

from derivations.curvature import curvature_term, theta
from derivations.notation import Var
from derivations.steps import Derivation, Step
from derivations.tanh import t

overlap = sp.Symbol("r", positive=True)


@cache
def derivation() -> Derivation:
    b, Z = sp.symbols("b Z", positive=True)

    def gaussian(stiffness: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """∫ exp(√θ·Z·x − stiffness·x²/2) dx/√(2π), as its determinant and its exponent."""
        x = sp.Symbol("x")
        exponent = sp.sqrt(theta) * Z * x - stiffness * x**2 / 2
        return stiffness, exponent.subs(x, exponent.diff(x).subs(x, 0) / stiffness)

    shared = sp.Matrix([[1, overlap], [overlap, 1]])
    alone = gaussian(1 - b)
    factors = []
    for mode in shared.eigenvals():
        together = gaussian(1 - b * mode)
        growth = (together[1] - alone[1]).diff(Z, 2)
        # For Z ~ N(0, s), the mean of exp(growth·Z²/2) is (1 − growth·s)^(−1/2).
        factors.append(
            together[0] / alone[0] - sp.factor(together[0] / alone[0] * growth) * mode * Var(t)
        )
    limit = 1 / sp.sqrt(sp.Mul(*factors))
    coupling = 1 - curvature_term(2)
    return Derivation(
        "The limit of the overlap kernel of two cliques",
        (
            Step(
                "b",
                "the curvature of one clique's landscape at 0 is 1 - b",
                b,
                coupling,
                kind="definition",
            ),
            Step(
                "modes",
                "two cliques have Hessian 1 - b C, and their tilts Z have covariance Var[t] C",
                sp.Symbol("det_C"),
                sp.Mul(*shared.eigenvals()),
                source="hlf (25)",
            ),
            Step(
                "first",
                "along an eigenvector of C, the mean of joint integral / separate one is 1/sqrt(D)",
                sp.Symbol("D_1"),
                factors[0],
            ),
            Step("second", "and along the other", sp.Symbol("D_2"), factors[1]),
            Step(
                "limit",
                "their product, where both are positive",
                sp.Symbol("kernel"),
                limit.subs(b, coupling),
                source="hlf (28), (29)",
            ),
        ),
    )
