"""The overlap kernel E[P_S·P_S′/P₀], for given fields of the cliques' own and shared spins."""

from math import comb

import sympy as sp
from flint import arb, arb_mat

from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.enumeration import couplings, free_law

Fields = list[tuple[arb, Groups]]
"""The fields that a block of spins can have, with their probabilities."""


def overlap_law(n: int, k: int) -> dict[int, sp.Rational]:
    """The hypergeometric law of the number of spins that two random k-subsets of n share."""
    shared = range(max(0, 2 * k - n), k + 1)
    return {v: sp.Rational(comb(k, v) * comb(n - k, k - v), comb(n, k)) for v in shared}


def kernel(own: tuple[Fields, Fields], shared: Fields, k: int, theta: arb, cut: int) -> arb:
    """S and S′ each have a block of their own and share a third. Each P is cut to |Σσ| ≤ cut on its clique.

    Under the null the spins are free, and P_S/P₀ is the Curie–Weiss weight of S over its mean.
    Given the shared block's field and sum, the two cliques are independent.
    """
    shared_laws = arb_mat([free_law(groups) for _, groups in shared])
    weights, v = couplings(k, theta), shared_laws.ncols() - 1
    kept = [weight * (abs(2 * up - k) <= cut) for up, weight in enumerate(weights)]

    def by_sums(values: list[arb]) -> arb_mat:
        return arb_mat([values[own_up : own_up + v + 1] for own_up in range(k - v + 1)])

    def ratios(fields: Fields) -> arb_mat:
        """P_S/P₀ averaged over the own block, for each shared field (rows) and shared sum."""
        laws = arb_mat([free_law(groups) for _, groups in fields])
        partial = laws * by_sums(weights)
        totals = (shared_laws * partial.transpose()).tolist()
        shares = [
            [chance / total for (chance, _), total in zip(fields, row, strict=True)]
            for row in totals
        ]
        return arb_mat(shares) * (partial if cut >= k else laws * by_sums(kept))

    first = ratios(own[0])
    second = first if own[1] is own[0] else ratios(own[1])
    rows = zip(shared, shared_laws.tolist(), first.tolist(), second.tolist(), strict=True)
    return sum(
        (chance * p * a * b for (chance, _), *row in rows for p, a, b in zip(*row, strict=True)),
        arb(0),
    )
