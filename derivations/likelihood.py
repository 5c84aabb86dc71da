"""The Gaussian limit N(−ρ, 2ρ) of the log likelihood ratio, for Wigner and IID matrices."""

from functools import cache

import sympy as sp

from derivations import cycles, ratio
from derivations.by_parts import F, mean
from derivations.ratio import ORDER, N, P, delta, omega
from derivations.steps import Derivation, Step, show_zero, taylor_polynomial

F_d = sp.Symbol("F_d", positive=True)


def large_n(total: sp.Expr) -> sp.Expr:
    """The limit N → ∞ of a polynomial in δ = √(ω/N) and N."""
    root = sp.Dummy(positive=True)
    scaled = total.subs({delta: sp.sqrt(omega) * root, N: root**-2})
    # Poly refuses a negative power of 1/√N, that is, a term which grows with N.
    return sp.Poly(scaled, root).coeff_monomial(1)


def _truncated(polynomial: sp.Expr) -> sp.Expr:
    """The polynomial without its terms beyond δ⁴."""
    expanded = sp.expand(polynomial)
    return sp.Add(*(expanded.coeff(delta, j) * delta**j for j in range(ORDER + 1)))


class Pair:
    """The independent entries through which one pair of indices is observed."""

    def __init__(self, entries: int) -> None:
        self._copies = [{symbol: sp.Dummy() for symbol in P.values()} for _ in range(entries)]

    def total(self, term: sp.Expr) -> sp.Expr:
        return sp.Add(*(term.xreplace(copy) for copy in self._copies))

    def product(self, term: sp.Expr) -> sp.Expr:
        return sp.Mul(*(term.xreplace(copy) for copy in self._copies))

    def mean(self, polynomial: sp.Expr) -> sp.Expr:
        for copy in self._copies:
            polynomial = mean(polynomial.xreplace({new: old for old, new in copy.items()}))
        return polynomial


def _limit_law(
    entries: int, diagonal_information: sp.Expr, name: str, title: str, source: str
) -> Derivation:
    """The derivation of ρ, where a pair of indices has 1 (Wigner) or 2 (IID) entries."""
    entry = ratio.derivation()
    pair = Pair(entries)
    a = sp.Dummy()
    coupling = pair.total(entry["A"])
    log_cosh = taylor_polynomial(sp.log(sp.cosh(a)), a, ORDER).subs(a, coupling)
    edge = _truncated(log_cosh + pair.total(entry["B"] + entry["C"]))
    pairs = N * (N - 1) / 2
    edges_mean = large_n(pairs * pair.mean(edge))
    edges_variance = large_n(pairs * (pair.mean(_truncated(edge**2)) - pair.mean(edge) ** 2))

    strength = large_n(N * pair.mean(_truncated(coupling**2)))
    nu = cycles.derivation()["nu"].subs(cycles.strength, strength)

    diagonal = entry["log"]
    diagonal_mean = large_n(N * mean(diagonal)).subs(F, diagonal_information)
    diagonal_spread = mean(_truncated(diagonal**2)) - mean(diagonal) ** 2
    diagonal_variance = large_n(N * diagonal_spread).subs(F, diagonal_information)

    total_mean = sp.expand(edges_mean - nu + diagonal_mean)
    total_variance = sp.expand(edges_variance + 2 * nu + diagonal_variance)
    mu, sigma = sp.Symbol("mu"), sp.Symbol("sigma")
    pair_reason = "exp(A s) = cosh A (1 + s tanh A); log cosh A + B + C, summed over pairs"
    return Derivation(
        title,
        (
            Step(
                "strength",
                "N times the mean of tanh(A)^2; it must be < 1",
                cycles.strength,
                strength,
            ),
            Step("nu", "the cycle sum at that strength", sp.Symbol("nu"), nu),
            Step(
                "pairs-mean",
                pair_reason,
                sp.Symbol("mu_pairs"),
                edges_mean,
                source=("cll (36), (47)", "cll (81), (83)")[entries - 1],
            ),
            Step(
                "pairs-variance",
                "the same sum",
                sp.Symbol("sigma_pairs") ** 2,
                edges_variance,
                source=("cll (41)", "cll (82)")[entries - 1],
            ),
            Step(
                "diagonal-mean",
                "N entries, all shifted by +delta",
                sp.Symbol("mu_d"),
                diagonal_mean,
                source="cll (49)",
            ),
            Step(
                "diagonal-variance",
                "the same sum",
                sp.Symbol("sigma_d") ** 2,
                diagonal_variance,
                source="cll (49)",
            ),
            Step(
                "mean",
                "cycles, pairs and diagonal together",
                mu,
                total_mean,
                source=("cll (50)", "cll (85)")[entries - 1],
            ),
            Step(
                "variance",
                "for symmetric noise they are uncorrelated",
                sigma**2,
                total_variance,
                source=("cll (51)", "cll (86)")[entries - 1],
            ),
            Step(
                "contiguity",
                "the mean is minus half the variance, as E[L] = 1 demands",
                mu + sigma**2 / 2,
                show_zero(total_mean + total_variance / 2),
            ),
            Step(
                "rho",
                "so log L tends to N(-rho, 2 rho)",
                sp.Symbol(name),
                -total_mean,
                source=source,
            ),
        ),
    )


@cache
def wigner() -> Derivation:
    return _limit_law(1, F_d, "rho", "The limit rho of the spiked Wigner model", "cll (6)")


@cache
def iid() -> Derivation:
    return _limit_law(2, F, "rho_iid", "The limit rho* of the spiked IID model", "cll (12)")
