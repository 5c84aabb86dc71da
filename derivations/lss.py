"""The best test built from the spectrum of the matrix of scores −p′/p.

The spectrum holds the trace, the sum of squares and the cycles of length 3 and more. These are
uncorrelated and Gaussian, so the best combination separates the hypotheses by 2ρ̃ = Σ shift²/variance.
"""

from functools import cache

import sympy as sp

from derivations import cycles, likelihood, ratio
from derivations.by_parts import F, mean
from derivations.likelihood import F_d, large_n
from derivations.ratio import N, P, delta
from derivations.steps import Derivation, Step

G_tilde = sp.Symbol("G_tilde", positive=True)


def _separation(statistic: sp.Expr, shift_order: int) -> sp.Expr:
    """shift²/variance of one entry's statistic, whose mean the spike moves at this order in δ."""
    change = ratio.derivation()["ratio"].coeff(delta, shift_order) * delta**shift_order
    return mean(statistic * change) ** 2 / (mean(statistic**2) - mean(statistic) ** 2)


@cache
def derivation() -> Derivation:
    score = -P[1]
    trace = large_n(N * _separation(score, 1)).subs(F, F_d)
    squares = sp.factor(large_n(N * (N - 1) / 2 * _separation(score**2, 2)))
    # The likelihood ratio uses P₂ where the spectrum has only P₁², and gets G in this place.
    per_unit = large_n(N * (N - 1) / 2 * _separation(P[2], 2)) / mean(P[2] ** 2)
    nu = likelihood.wigner()["nu"]
    rho = sp.expand((trace + per_unit * G_tilde + 2 * nu) / 2)
    return Derivation(
        "The spectral (LSS) test: G_tilde and its limit rho_lss",
        (
            Step(
                "strength",
                "as for the likelihood ratio",
                cycles.strength,
                likelihood.wigner()["strength"],
            ),
            Step("trace", "shift^2/variance of the diagonal scores", sp.Symbol("s_1"), trace),
            Step("squares", "the same for the sum of squared scores", sp.Symbol("s_2"), squares),
            Step("cycles", "the same for all longer cycles", sp.Symbol("s_3"), 2 * nu),
            Step(
                "G_tilde",
                f"s_2 = {per_unit * G_tilde}; G_tilde is the part of G = E[P_2^2] that lies "
                "along P_1^2, so it is at most G",
                G_tilde,
                sp.factor(squares / per_unit),
            ),
            Step("rho", "half of s_1 + s_2 + s_3", sp.Symbol("rho_lss"), rho),
        ),
    )
