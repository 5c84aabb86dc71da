"""One entry's likelihood ratio p(x − δs)/p(x), expanded for a small shift δ and a sign s."""

from functools import cache

import sympy as sp

from derivations.steps import Derivation, Step, taylor_polynomial

delta = sp.Symbol("delta", positive=True)
omega = sp.Symbol("omega", positive=True)
N = sp.Symbol("N", positive=True)

# There are N²/2 entries and δ² = ω/N, so nothing beyond δ⁴ reaches the limit.
ORDER = 4
P = {order: sp.Symbol(f"P_{order}", real=True) for order in range(1, ORDER + 1)}
"""P[s] is the s-th derivative of p, divided by p."""


@cache
def derivation() -> Derivation:
    x = sp.Symbol("x", real=True)
    p = sp.Function("p")
    as_jets = {p(x).diff(x, order): symbol * p(x) for order, symbol in P.items()}
    shifted = sp.Add(*((-delta) ** j / sp.factorial(j) * p(x).diff(x, j) for j in range(ORDER + 1)))
    ratio = sp.expand(shifted.xreplace(as_jets) / p(x))
    log_ratio = taylor_polynomial(sp.log(ratio), delta, ORDER)

    def part(*powers: int) -> sp.Expr:
        return sp.Add(*(log_ratio.coeff(delta, power) * delta**power for power in powers))

    quotient = p(x - delta) / p(x)
    return Derivation(
        "The log likelihood ratio of one entry: the terms A, B and C",
        (
            Step(
                "ratio", "Taylor's formula, with P_s = p^(s)/p", quotient, ratio, source="cll (21)"
            ),
            Step("log", "through delta^4, where delta^2 = omega/N", sp.log(quotient), log_ratio),
            Step(
                "A",
                "odd powers carry the sign x_i x_j: a coupling",
                sp.Symbol("A"),
                part(1, 3),
                source="cll (22)",
            ),
            Step(
                "B",
                "order 1/N: its sum over entries fluctuates",
                sp.Symbol("B"),
                part(2),
                source="cll (22)",
            ),
            Step(
                "C",
                "order 1/N^2: its sum settles at its mean",
                sp.Symbol("C"),
                part(4),
                source="cll (22)",
            ),
        ),
    )
