"""The best test built from the spectrum of the matrix of scores −p′/p.

The spectrum holds the trace, the sum of squares and the cycles of length 3 and more. These are
uncorrelated and Gaussian, so the best combination separates the hypotheses by 2ρ̃ = Σ shift²/variance.
"""

from functools import cache

import sympy as sp

from derivations import cycles, likelihood, ratio
from derivations.by_parts import F, mean
from derivations.likelihood import F_d, large_n
from derivations.ratio import N, P, delta, omega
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
                source="cll (9)",
            ),
            Step("rho", "half of s_1 + s_2 + s_3", sp.Symbol("rho_lss"), rho, source="cll (9)"),
        ),
    )


@cache
def statistic(entries: int = 1) -> Derivation:
    """The weights in a statistic that is about 2·log L. A pair has 1 (Wigner) or 2 (IID) entries."""
    pair = likelihood.Pair(entries)
    score = pair.total(-P[1])
    information = pair.mean(score**2)
    second_order = sp.expand(pair.product(ratio.derivation()["ratio"])).coeff(delta, 2) * omega
    covariance, spread = pair.mean(second_order * score**2), pair.mean(score**4) - information**2
    strength = omega * information
    kurtosis = sp.cancel(pair.mean(score**4) / information**2)
    # Bai and Yao: for a Wigner matrix with unit diagonal variance, the trace of 2·T_j(M/2) has mean 1
    # for even j > 4, kurtosis − 2 for j = 4, and 0 for odd j. In the statistic it has weight q^(j/2)/j.
    even = cycles.strength**2 / 4 + 2 * cycles.derivation()["nu"]
    cycles_mean = (even + (kurtosis - 3) * cycles.strength**2 / 4).subs(cycles.strength, strength)
    rest = likelihood.iid() if entries == 2 else likelihood.wigner()
    diagonal = rest["diagonal-variance"]
    rho = (diagonal + covariance**2 / spread / 2 + 2 * rest["nu"]) / 2
    return Derivation(
        "The statistic of the spectral test, and its threshold",
        (
            Step(
                "strength", "the effective SNR of the matrix of scores", cycles.strength, strength
            ),
            Step(
                "squares",
                "regress the second order of the ratio on the squared score",
                sp.Symbol("c_2"),
                sp.factor(covariance / spread * information),
            ),
            Step(
                "null-mean",
                "of the cycles, from the means of Chebyshev traces",
                sp.Symbol("m_0"),
                sp.expand(cycles_mean),
                kind="cited",
                source="Bai and Yao",
            ),
            Step(
                "rho",
                "its variance is 8 rho, and the threshold is m_0 + 2 rho",
                sp.Symbol("rho_lss"),
                rho,
            ),
        ),
    )
