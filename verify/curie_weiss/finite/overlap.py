"""How far the planted model is from the null, and from another: χ², KL, and the bounds of Le Cam and Fano."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb

from verify.curie_weiss.finite import kernel, recovery
from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.averaged import (
    DEFAULT_DRAWS,
    DRAWN_NOTE,
    MAX_N,
    AveragedMagnetisation,
)
from verify.curie_weiss.finite.averaging import composition_count
from verify.curie_weiss.finite.drawn import FieldSampler, jackknife, rounds_for
from verify.curie_weiss.finite.magnetisation import Setting
from verify.curie_weiss.finite.temperature import temperature
from verify.curie_weiss.finite.tilts import SpinBlock, log_cosh
from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.laws.reading import read_number
from verify.numerics.balls import sign_of
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    Encloser,
    Quantity,
    from_exact,
    settle,
)
from verify.numerics.results import Results, TableRow
from verify.runs.progress import tracked
from verify.runs.streams import Seed, as_seed, stream

MAX_K = 1000
_MAX_COMPOSITIONS = 2000
_DRAWN_BITS = 192
_ROUGH_BITS = 24
_LEAST_GAIN = 1e-6
_TRUNCATED = ("radius", "truncated_chi_square", "truncated_le_cam")
_LABEL = "Overlaps"
_FIRST_LOSS = 0.1
"""The share of the planted law of all m observations that the first radius tried may cut away."""


class CliqueDivergence(Results):
    """For m observations of n spins, with a clique of k at a uniformly random place."""

    LABELS: ClassVar[dict[str, str]] = {
        "chi_square": r"\chi^2",
        "le_cam": r"\text{Le Cam}",
        "radius": r"\text{radius}",
        "truncated_chi_square": r"\chi^2_{\text{truncated}}",
        "truncated_le_cam": r"\text{Le Cam, truncated}",
        "kl": r"\mathrm{KL}",
        "fano": r"\text{Fano}",
        "overlaps": r"\text{overlaps}",
    }

    def __init__(
        self,
        law: Law,
        theta: Encloser,
        n: int,
        k: int,
        m: int,
        truncate: sp.Expr | str | None,
        draws: int,
        rng: Seed,
        digits: int,
    ) -> None:
        super().__init__(digits, law.max_digits)
        self.law, self._theta, self._n, self._k, self._m = law, theta, n, k, m
        self._draws, self._seed = draws, as_seed(rng)
        self._summed = lru_cache(maxsize=None)(self._summed_kernels)
        self._drawn = lru_cache(maxsize=None)(self._drawn_kernels)
        self.is_exact = (
            law.density is None and composition_count(k, len(law.atoms)) <= _MAX_COMPOSITIONS
        )
        self._truncate = truncate
        if not self.is_exact:
            if truncate is not None:
                raise InputError("truncation needs a field that is summed exactly, of few atoms")
            self._note("method", DRAWN_NOTE)

    def keys(self) -> list[str]:
        return [key for key in self.LABELS if self._truncate is not None or key not in _TRUNCATED]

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
            if self.is_exact and self._truncate is None:
                self._note("le_cam", "A few rare spin sums carry χ²; truncation may give a bound.")
            return from_exact(sp.S.Zero, self.digits)
        return self._quantity(
            list(self._chances),
            lambda kernels: (1 - self._chi_square(kernels).nonnegative_part().sqrt() / 2).max(0),
        )

    def truncated_kernel(self, overlap: int) -> Quantity:
        whole_number("overlap", overlap, 0, self._k)
        return settle(lambda bits: self._exact(overlap, self._cut, bits), self.digits, "certified")

    @cached_property
    def radius(self) -> Quantity:
        """The largest size of the clique's mean spin that the truncated measure keeps."""
        return from_exact(sp.Rational(self._cut, self._k), self.digits)

    @cached_property
    def truncated_chi_square(self) -> Quantity:
        """E₀(L′ − 1)², where L′ is the likelihood ratio with each clique's law cut to that radius."""
        return settle(lambda bits: self._truncated(self._cut, bits)[1], self.digits, "certified")

    @cached_property
    def truncated_le_cam(self) -> Quantity:
        """(1 + mass − √χ²)/2, or 0, where the mass is what the truncation leaves."""
        if self._truncated_bound(self._cut, self.bits) < 0:
            return from_exact(sp.S.Zero, self.digits)
        return settle(partial(self._truncated_bound, self._cut), self.digits, "certified")

    @cached_property
    def kl(self) -> Quantity:
        """The mean over fields of KL(P_S ‖ P_S′), for one observation and cliques that differ in one spin."""
        return recovery.divergence(self._clique, self._theta, self._k)

    @cached_property
    def fano(self) -> Quantity:
        """A lower bound on the worst chance that any method names a wrong clique."""
        return recovery.fano(self._clique, self._theta, self._n, self._k, self._m)

    @cached_property
    def _clique(self) -> AveragedMagnetisation:
        setting = Setting(self._k, self._theta, self._k, None, None)
        return AveragedMagnetisation(self.law, setting, self._draws, self._seed, self.digits)

    def _truncated(self, cut: int, bits: int) -> tuple[arb, arb]:
        """The mass and χ². Disjoint cliques are independent, so their kernel is the square of one's mass."""
        kernels = [self._exact(v, cut, bits) for v in self._chances]
        with working_precision(self._precision(bits)):
            lost = (self._m * self._exact(0, cut, bits).log() / 2).expm1()
            return 1 + lost, self._chi_square(kernels) - 2 * lost

    def _truncated_bound(self, cut: int, bits: int) -> arb:
        mass, chi_square = self._truncated(cut, bits)
        with working_precision(self._precision(bits)):
            return (1 + mass - chi_square.nonnegative_part().sqrt()) / 2

    @cached_property
    def _cut(self) -> int:
        """The largest |Σσ| that is kept. The best is climbed to, from one that loses little."""
        cuts = range(self._k % 2, self._k + 1, 2)
        if self._truncate is None:
            raise InputError("this needs a value of truncate")
        if not isinstance(self._truncate, str):
            if not (kept := [c for c in cuts if sign_of(self._truncate * self._k - c) >= 0]):
                raise InputError("no spins have so small a mean; give a larger radius")
            return kept[-1]

        def is_generous(cut: int) -> bool:
            return bool(self._exact(0, cut, _ROUGH_BITS).log() * self._m / 2 > -_FIRST_LOSS)

        def bound(cut: int) -> arb:
            return self._truncated_bound(cut, _ROUGH_BITS).mid()

        best = cuts[min(bisect_left(cuts, True, key=is_generous), len(cuts) - 1)]
        for step in (-2, 2):
            while best + step in cuts and bound(best + step) > bound(best) + _LEAST_GAIN:
                best += step
        return best

    @cached_property
    def overlaps(self) -> list[TableRow]:
        return [
            {"overlap": v, "probability": from_exact(chance, self.digits), "kernel": self.kernel(v)}
            for v, chance in self._chances.items()
        ]

    @cached_property
    def _chances(self) -> dict[int, sp.Rational]:
        return kernel.overlap_law(self._n, self._k)

    def _chi_square(self, kernels: list[arb]) -> arb:
        terms = zip(self._chances.values(), kernels, strict=True)
        return sum(
            (arb(p.p) / p.q * (self._m * kernel.log()).expm1() for p, kernel in terms), arb(0)
        )

    def _quantity(self, overlaps: list[int], statistic: Callable[[list[arb]], arb]) -> Quantity:
        if self.is_exact:

            def enclose(bits: int) -> arb:
                return statistic([self._exact(v, self._k, bits) for v in overlaps])

            return settle(enclose, self.digits, "certified")
        with working_precision(_DRAWN_BITS):
            drawn = map(self._drawn, tracked(overlaps, _LABEL))
            rounds = [[*chain(*rows)] for rows in zip(*drawn, strict=True)]
            return jackknife(
                rounds,
                lambda sums: statistic([k / w for w, k in zip(sums[::2], sums[1::2], strict=True)]),
            )

    def _precision(self, bits: int) -> int:
        return bits + 40 + self._m.bit_length()

    def _exact(self, overlap: int, cut: int, bits: int) -> arb:
        return arb(1) if overlap == 0 and cut == self._k else self._summed(cut, bits)[overlap]

    def _summed_kernels(self, cut: int, bits: int) -> list[arb]:
        bits = self._precision(bits) + self._k.bit_length()
        with working_precision(bits):
            found = kernel.over_atoms(*self.law.atom_balls(), self._k, self._theta(bits), cut)
            return [next(found) for _ in tracked(range(self._k + 1), _LABEL)][::-1]

    def _drawn_kernels(self, overlap: int) -> list[list[arb]]:
        if overlap == 0:
            return [[arb(1), arb(1)] for _ in rounds_for(self._draws)]
        theta, own = self._theta(_DRAWN_BITS), SpinBlock(self._k - overlap)
        both = SpinBlock(overlap, lambda a, h: log_cosh(2 * a + h) + log_cosh(h), denominators=2)
        sampler = FieldSampler.for_ratios(self.law, float(theta), [[own, own, both]], np.inf)

        def row(first: Groups, second: Groups, shared: Groups) -> list[arb]:
            return [kernel.given_fields((first, second), shared, self._k, theta)]

        rng = stream(self._seed, overlap)
        return [sampler.round(row, rng) for _ in rounds_for(self._draws)]


def finite_clique(
    law: LawLike,
    theta: Value,
    n: Value,
    k: Value,
    m: Value = 1,
    *,
    truncate: Value | None = None,
    draws: int = DEFAULT_DRAWS,
    rng: Seed = 0,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> CliqueDivergence:
    """The χ² divergence of m observations with a hidden clique, each with a fresh field.

    `truncate` also gives it for the planted law cut to a mean spin of at most that size. "best" chooses
    the radius.

    >>> finite_clique("two_point(1/2)", theta="1/2", n=1000, k=10, m=50, digits=4).le_cam
    <0.9813 (certified)>
    """
    field, spins = as_definite_law(law, set), whole_number("n", n, 2, MAX_N)
    sizes = whole_number("k", k, 2, min(spins, MAX_K)), whole_number("m", m, 1, MAX_N)
    draws = whole_number("draws", draws, 10, 10**6)
    radius = (
        None
        if truncate is None
        else "best"
        if truncate == "best"
        else read_number("truncate", truncate, set)
    )
    return CliqueDivergence(
        field, temperature(theta, field, set), spins, *sizes, radius, draws, rng, digits
    )
