"""The spin-glass part of the log likelihood ratio: a sum over cycles of the complete graph."""

from functools import cache

import sympy as sp

from derivations.ratio import N
from derivations.steps import Derivation, Step, show_zero

strength = sp.Symbol("q", positive=True)
"""N times the mean square of one edge's weight tanh A."""


@cache
def derivation() -> Derivation:
    k = sp.Symbol("k", integer=True, positive=True)
    # The variance is Σ qᵏ/(2k) over k ≥ 3. Its derivative in q is a geometric series, which is
    # summed, and then integrated by partial fractions.
    count = sp.ff(N, k) / (2 * k)
    term = sp.powsimp(sp.expand_power_base(count.subs(sp.ff(N, k), N**k) * (strength / N) ** k))
    slope = sp.powsimp(term.diff(strength))
    ratio = sp.powsimp(slope.subs(k, k + 1) / slope)
    geometric = slope.subs(k, 3) / (1 - ratio)
    whole, remainder = sp.div(*sp.fraction(geometric), strength)
    pole = remainder / sp.denom(geometric)
    residue = sp.cancel(pole * (1 - ratio))
    variance = sp.Poly(whole, strength).integrate().as_expr() - residue * sp.log(1 - ratio)
    show_zero(sp.cancel(variance.diff(strength) - geometric))
    show_zero(variance.subs(strength, 0))
    nu = sp.Symbol("nu")
    return Derivation(
        "The cycle sum nu",
        (
            Step(
                "count",
                "cycles of length k on N vertices",
                sp.Symbol("c_k"),
                count,
                kind="cited",
                source="cll (63)",
            ),
            Step(
                "series",
                "averaging over spikes leaves the product of 1 + w over cycles; their weights w "
                "are uncorrelated, with mean square (q/N)^k, so the sum of w has variance",
                2 * nu,
                sp.Sum(term, (k, 3, sp.oo)),
                source="cll (65)",
            ),
            Step(
                "slope",
                "term by term its derivative is geometric, for q < 1",
                sp.Derivative(2 * sp.Function("nu")(strength), strength),
                geometric,
            ),
            Step(
                "nu",
                "log(1 + w) = w - w^2/2, so the log is N(-nu, 2 nu)",
                nu,
                variance / 2,
                source="cll (27)",
            ),
        ),
    )
