"""How many observations each procedure needs, from the size k^γ of the clique's sum of spins."""

from functools import cache

import sympy as sp

from derivations.curvature import tau
from derivations.steps import Derivation, Step

n, k = sp.symbols("n k", positive=True)
gamma = sp.Symbol("gamma", positive=True)


def _needed(signal: sp.Expr, variance: sp.Expr, log_count: sp.Expr) -> sp.Expr:
    """The sample size at which a signal beats the largest of exp(log_count) Gaussian errors."""
    return sp.powsimp(sp.expand_power_base(variance * log_count / signal**2))


def _meeting(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """The β such that two monomials in n and k are equal at k = n^β, logarithms aside."""
    ratio = (first / second).subs(sp.log(n), 1)
    power_of_n, power_of_k = (
        sp.cancel(v * sp.log(ratio).expand(force=True).diff(v)) for v in (n, k)
    )
    return sp.cancel(-power_of_n / power_of_k)


@cache
def derivation() -> Derivation:
    # The tilt 1/√k balances the slope m^(2τ−1), which covers τ = 1 too.
    exponent = sp.factor(1 - sp.Rational(1, 2) / (2 * tau - 1))
    total = k**gamma
    correlation = sp.powsimp(total**2 / k**2)
    local = sp.powsimp(k * sp.log(n) / (total**2 / k))
    overall = _needed(total**2, n**2, sp.S.One)
    m = sp.Symbol("m")
    return Derivation(
        "Sample sizes for finding a clique of k among n spins",
        (
            Step(
                "gamma",
                "at a minimum of flatness tau the sum is of size k^gamma; at low temperature gamma = 1",
                gamma,
                exponent,
                kind="cited",
                source="hlf Theorem 5.1",
            ),
            Step(
                "correlation",
                "so two spins of the clique have correlation",
                sp.Symbol("c"),
                correlation,
            ),
            Step(
                "local",
                "a set's squared sum over k has an exponential tail, and there are exp(k log n) sets",
                m,
                local,
                kind="cited",
                source="hlf Table 1",
            ),
            Step(
                "global",
                "the squared sum of all spins gains k^(2 gamma), against a spread of n",
                m,
                overall,
                kind="cited",
                source="hlf Table 1",
            ),
            Step(
                "crossover",
                "the global test is the better one from k = n^beta",
                sp.Symbol("beta"),
                _meeting(local, overall),
                source="hlf Table 1",
            ),
            Step(
                "constant",
                "and needs only a bounded sample from",
                sp.Symbol("beta_1"),
                _meeting(overall, sp.S.One),
                source="hlf Table 1",
            ),
            Step(
                "screening",
                "a spin against the clique's sum, for each of n spins",
                m,
                _needed(k * correlation, total**2, sp.log(n)),
                kind="cited",
                source="hlf Table 2",
            ),
            Step(
                "sdp",
                "the relaxation must see each single correlation",
                m,
                _needed(correlation, sp.S.One, sp.log(n)),
                kind="cited",
                source="hlf Proposition 2",
            ),
            Step(
                "row-sums",
                "a spin against the sum of all, whose spread is that of the clique or of the rest",
                m,
                sp.Max(
                    _needed(k * correlation, total**2, sp.log(k)),
                    _needed(k * correlation, n, sp.log(n - k)),
                    evaluate=False,
                ),
                kind="cited",
                source="hlf Proposition 3",
            ),
        ),
    )
