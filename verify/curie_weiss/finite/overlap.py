"""How far the planted model is from the null: the overlap kernel, χ² and Le Cam's bound."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import chain
from math import comb
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb, arb_mat

from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.averaged import DEFAULT_DRAWS, DRAWN_NOTE, MAX_N
from verify.curie_weiss.finite.averaging import composition_count, compositions
from verify.curie_weiss.finite.drawn import FieldSampler, jackknife, rounds_for
from verify.curie_weiss.finite.enumeration import couplings, free_law
from verify.curie_weiss.finite.temperature import temperature
from verify.curie_weiss.finite.tilts import Part, log_cosh
from verify.formulas.precision import working_precision
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    Encloser,
    Quantity,
    from_exact,
    settle,
)
from verify.numerics.results import Results, Row
from verify.runs.streams import Seed, as_seed, stream

MAX_K = 1000
_MAX_COMPOSITIONS = 2000
_DRAWN_BITS = 192

Fields = list[tuple[arb, Groups]]
"""The fields that a block of spins can have, with their probabilities."""


def overlap_law(n: int, k: int) -> dict[int, sp.Rational]:
    """The hypergeometric law of the number of spins that two random k-subsets of n share."""
    shared = range(max(0, 2 * k - n), k + 1)
    return {v: sp.Rational(comb(k, v) * comb(n - k, k - v), comb(n, k)) for v in shared}


def _kernel(own: tuple[Fields, Fields], shared: Fields, k: int, theta: arb) -> arb:
    """E[P_S·P_S′/P₀], where S and S′ each have a block of their own and share a third.

    Under the null the spins are free, and P_S/P₀ is the Curie–Weiss weight of S over its mean.
    Given the shared block's field and sum, the two cliques are independent.
    """
    shared_laws = arb_mat([free_law(groups) for _, groups in shared])
    weights, v = couplings(k, theta), shared_laws.ncols() - 1
    by_sums = arb_mat([weights[own_up : own_up + v + 1] for own_up in range(k - v + 1)])

    def ratios(fields: Fields) -> arb_mat:
        """P_S/P₀ averaged over the own block, for each shared field (rows) and shared sum."""
        partial = arb_mat([free_law(groups) for _, groups in fields]) * by_sums
        totals = (shared_laws * partial.transpose()).tolist()
        return (
            arb_mat(
                [
                    [chance / total for (chance, _), total in zip(fields, row, strict=True)]
                    for row in totals
                ]
            )
            * partial
        )

    first = ratios(own[0])
    second = first if own[1] is own[0] else ratios(own[1])
    rows = zip(shared, shared_laws.tolist(), first.tolist(), second.tolist(), strict=True)
    return sum(
        (chance * p * a * b for (chance, _), *row in rows for p, a, b in zip(*row, strict=True)),
        arb(0),
    )


class CliqueDivergence(Results):
    """For m observations of n spins, with a clique of k at a uniformly random place."""

    LABELS: ClassVar[dict[str, str]] = {
        "chi_square": r"\chi^2",
        "le_cam": r"\text{Le Cam}",
        "overlaps": r"\text{overlaps}",
    }

    def __init__(
        self, law: Law, theta: Encloser, n: int, k: int, m: int, draws: int, rng: Seed, digits: int
    ) -> None:
        super().__init__(digits, law.max_digits)
        self.law, self._theta, self._n, self._k, self._m = law, theta, n, k, m
        self._draws, self._seed = draws, as_seed(rng)
        self._exact = lru_cache(maxsize=None)(self._exact_kernel)
        self._drawn = lru_cache(maxsize=None)(self._drawn_kernels)
        self.is_exact = (
            law.density is None and composition_count(k, len(law.atoms)) <= _MAX_COMPOSITIONS
        )
        if not self.is_exact:
            self._note("method", DRAWN_NOTE)

    def kernel(self, overlap: int) -> Quantity:
        """E[P_S·P_S′/P₀] for cliques that share this many spins."""
        if whole_number("overlap", overlap, 0, self._k) == 0:
            return from_exact(sp.S.One, self.digits)
        return self._quantity([overlap], lambda kernels: kernels[0])

    @cached_property
    def chi_square(self) -> Quantity:
        """The mean over fields of the χ² divergence of the planted model from the null."""
        return self._quantity(list(self._chances), self._chi_square)

    @cached_property
    def le_cam(self) -> Quantity:
        """A lower bound on the sum of the two errors of every test: 1 − √χ²/2, or 0."""
        if self.chi_square.error is None and float(self.chi_square) > 4:
            return from_exact(sp.S.Zero, self.digits)
        return self._quantity(
            list(self._chances),
            lambda kernels: (1 - self._chi_square(kernels).nonnegative_part().sqrt() / 2).max(0),
        )

    @cached_property
    def overlaps(self) -> list[Row]:
        return [
            {"overlap": v, "probability": from_exact(chance, self.digits), "kernel": self.kernel(v)}
            for v, chance in self._chances.items()
        ]

    @cached_property
    def _chances(self) -> dict[int, sp.Rational]:
        return overlap_law(self._n, self._k)

    def _chi_square(self, kernels: list[arb]) -> arb:
        terms = zip(self._chances.values(), kernels, strict=True)
        return sum(
            (arb(p.p) / p.q * (self._m * kernel.log()).expm1() for p, kernel in terms), arb(0)
        )

    def _quantity(self, overlaps: list[int], statistic: Callable[[list[arb]], arb]) -> Quantity:
        if self.is_exact:
            return settle(
                lambda bits: statistic([self._exact(v, bits) for v in overlaps]),
                self.digits,
                "certified",
            )
        with working_precision(_DRAWN_BITS):
            rounds = [[*chain(*rows)] for rows in zip(*map(self._drawn, overlaps), strict=True)]
            return jackknife(
                rounds,
                lambda sums: statistic([k / w for w, k in zip(sums[::2], sums[1::2], strict=True)]),
            )

    def _exact_kernel(self, overlap: int, bits: int) -> arb:
        if overlap == 0:
            return arb(1)
        bits += 40 + self._m.bit_length()
        with working_precision(bits):
            own, shared = (
                list(compositions(size, *self.law.atom_balls()))
                for size in (self._k - overlap, overlap)
            )
            return _kernel((own, own), shared, self._k, self._theta(bits))

    def _drawn_kernels(self, overlap: int) -> list[list[arb]]:
        if overlap == 0:
            return [[arb(1), arb(1)] for _ in rounds_for(self._draws)]
        theta, own = self._theta(_DRAWN_BITS), Part(self._k - overlap)
        both = Part(overlap, lambda a, h: log_cosh(2 * a + h) + log_cosh(h), denominators=2)
        sampler = FieldSampler.for_ratios(self.law, float(theta), [[own, own, both]], np.inf)

        def row(*groups: Groups) -> list[arb]:
            first, second, shared = ([(arb(1), part)] for part in groups)
            return [_kernel((first, second), shared, self._k, theta)]

        rng = stream(self._seed, overlap)
        return [sampler.round(row, rng) for _ in rounds_for(self._draws)]


def finite_clique(
    law: LawLike,
    theta: Value,
    n: Value,
    k: Value,
    m: Value = 1,
    *,
    draws: int = DEFAULT_DRAWS,
    rng: Seed = 0,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> CliqueDivergence:
    """The χ² divergence of m observations with a hidden clique, each with a fresh field.

    >>> finite_clique("two_point(1/2)", theta="1/2", n=1000, k=10, m=50, digits=4).le_cam
    <0.9813 (certified)>
    """
    field, spins = as_definite_law(law, set), whole_number("n", n, 2, MAX_N)
    sizes = whole_number("k", k, 2, min(spins, MAX_K)), whole_number("m", m, 1, MAX_N)
    draws = whole_number("draws", draws, 10, 10**6)
    return CliqueDivergence(
        field, temperature(theta, field, set), spins, *sizes, draws, rng, digits
    )
