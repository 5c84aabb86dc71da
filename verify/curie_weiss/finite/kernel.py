"""The overlap kernel E[P_S·P_S′/P₀].

The cliques S and S′ each have a block of their own, and share a third.
Under the null the spins are free, and P_S/P₀ is the Curie–Weiss weight of S over its mean.
Given the shared block's field and sum, the two cliques are independent.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import comb, factorial, prod
from operator import mul

import sympy as sp
from flint import arb, arb_poly

from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.enumeration import convolved, couplings, free_law

Counts = tuple[int, ...]
"""How many spins of a block have each atom as their field."""


def overlap_law(n: int, k: int) -> dict[int, sp.Rational]:
    """The hypergeometric law of the number of spins that two random k-subsets of n share."""
    shared = range(max(0, 2 * k - n), k + 1)
    return {v: sp.Rational(comb(k, v) * comb(n - k, k - v), comb(n, k)) for v in shared}


def _dot(first: Sequence[arb], second: Sequence[arb]) -> arb:
    return sum(map(mul, first, second), arb(0))


def given_fields(own: tuple[Groups, Groups], shared: Groups, k: int, theta: arb) -> arb:
    weights, law = couplings(k, theta), free_law(shared)

    def ratios(groups: Groups) -> list[arb]:
        """P_S/P₀ averaged over the own spins, for each shared sum."""
        block = free_law(groups)
        means = convolved(weights, block[::-1])[len(block) - 1 : k + 1]
        partition = _dot(law, means)
        return [mean / partition for mean in means]

    return _dot(law, list(map(mul, *map(ratios, own))))


def _countings(spins: int, atoms: int) -> Iterator[Counts]:
    if atoms == 1:
        yield (spins,)
        return
    for first in range(spins + 1):
        yield from ((first, *rest) for rest in _countings(spins - first, atoms - 1))


def over_atoms(
    values: Sequence[arb], chances: Sequence[arb], k: int, theta: arb, cut: int
) -> Iterator[arb]:
    """The mean over fields, for the overlaps k, k − 1, …, 0. Each P is cut to |Σσ| ≤ cut on its clique.

    For each field of the shared block, P_S/P₀ averaged over the own block is a polynomial, whose
    coefficients go with the number of shared spins that are up. Averaging over one more spin and
    its field gives those of the next overlap.
    """
    weights = couplings(k, theta)
    kept = arb_poly([weight * (abs(2 * up - k) <= cut) for up, weight in enumerate(weights)])
    blocks = [[arb_poly(free_law([(h, arb(n))])) for n in range(k + 1)] for h in values]
    # Reversed, so that a product's coefficient s + 1 takes in those of s and s + 1.
    steps = [
        chance * arb_poly(block[1].coeffs()[::-1])
        for chance, block in zip(chances, blocks, strict=True)
    ]

    def law(counts: Counts) -> list[arb]:
        factors = (block[n] for block, n in zip(blocks, counts, strict=True))
        return list(reduce(mul, factors).coeffs())

    def chance(counts: Counts) -> arb:
        ways = factorial(sum(counts)) // prod(map(factorial, counts))
        return prod(map(pow, chances, counts), start=arb(ways))

    def averaged(counts: Counts) -> arb_poly:
        more = ((*counts[:i], n + 1, *counts[i + 1 :]) for i, n in enumerate(counts))
        total = sum(
            (step * ratios[each] for step, each in zip(steps, more, strict=True)), arb_poly()
        )
        return total.right_shift(1).truncate(sum(counts) + 1)

    ratios = {c: kept * (1 / _dot(law(c), weights)) for c in _countings(k, len(values))}
    for overlap in range(k, -1, -1):
        if overlap < k:
            ratios = {counts: averaged(counts) for counts in _countings(overlap, len(values))}
        rows = ((counts, ratio.coeffs()) for counts, ratio in ratios.items())
        yield sum((chance(c) * _dot(law(c), list(map(mul, row, row))) for c, row in rows), arb(0))
