"""The second moment E₀L² of the likelihood ratio at finite N. It uses no derived formula.

L is a mean over spikes, so L² is a mean over pairs of spikes, and the entries are independent. With
δ = √(ω/N), an entry that both spikes shift by ±δ gives a± = ∫ p(x ∓ δ)²/p, and one that they shift in
opposite directions gives b = ∫ p(x − δ)·p(x + δ)/p. Spikes that agree at k places differ in k(N − k) pairs.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from math import isqrt
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb, arb_poly

from verify.errors import Undecided
from verify.formulas.intervals import INF
from verify.formulas.precision import working_precision
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike
from verify.laws.law import Law
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.integral import integrals
from verify.numerics.pieces import Piece, x
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, from_exact, infinite, settle
from verify.numerics.results import Results
from verify.numerics.zeros import in_order, precedes
from verify.spiked.model import SpikedModel, read_model

MAX_N = 10**7
_MAX_N_SKEWED = 20_000
"""The largest N at which every k is summed, as strongly skewed noise needs."""


def shifted_overlap(law: Law, first: sp.Expr, second: sp.Expr, bits: int) -> arb:
    """∫ p(x − first)·p(x − second)/p(x), or ∞. A shift that leaves the support makes it so."""
    if law.density is None or law.atoms:
        return INF
    pieces = law.density.pieces
    shifts = (first, second, sp.S.Zero)
    parts = []
    for start, stop in pairwise(
        in_order({end + s for p in pieces for end in (p.start, p.stop) for s in shifts})
    ):
        left, right, below = (
            sp.Add(
                *(
                    p.formula.subs(x, x - s)
                    for p in pieces
                    if precedes(p.start + s, stop) and precedes(start, p.stop + s)
                )
            )
            for s in shifts
        )
        if left * right != 0 and below == 0:
            return INF
        if left * right != 0:
            parts.append(Piece(_with_one_exponent(left * right / below), start, stop))
    area = integrals(tuple(parts)).ball(bits)
    return area / law.density.mass(bits) if area.is_finite() else INF


def _with_one_exponent(product: sp.Expr) -> sp.Expr:
    """Exponentials within the exponent are collected, since intervals cannot see them cancel."""

    def collected(exponent: sp.Expr) -> sp.Expr:
        if not exponent.has(sp.exp, sp.cosh, sp.sinh):
            return sp.exp(exponent)
        terms = sp.expand(exponent.rewrite((sp.cosh, sp.sinh), sp.exp))
        return sp.exp(sp.collect(terms, [e for e in terms.atoms(sp.exp) if e.has(x)], exact=True))

    factors = sp.Mul.make_args(sp.powsimp(product, combine="exp"))
    return sp.Mul(*(collected(f.args[0]) if isinstance(f, sp.exp) else f for f in factors))


class SecondMoment(Results):
    LABELS: ClassVar[dict[str, str]] = {"log_second_moment": r"\log\mathbb{E}_0L^2"}

    def __init__(self, model: SpikedModel, n: int, digits: int) -> None:
        super().__init__(digits, min(model.noise.law.max_digits, model.diagonal.law.max_digits))
        self.law, self._diagonal = model.noise.law, model.diagonal.law
        self._n, self._entries = n, 2 if model.iid else 1
        self._shift, self._diagonal_shift = (
            sp.sqrt(model.snr / n) * e.unit for e in (model.noise, model.diagonal)
        )

    @cached_property
    def log_second_moment(self) -> Quantity:
        if self._shift == 0:
            return from_exact(sp.S.Zero, self.digits)
        with working_precision(64):
            is_finite = all(factor.is_finite() for factor in self._factors(32))
        if not is_finite:
            self._note(
                "log_second_moment", "For one entry, ∫ p(x − δ)²/p(x) dx is already infinite."
            )
            return infinite("converged")
        return settle(self._enclose, self.digits, "converged")

    def _factors(self, bits: int) -> Iterator[arb]:
        """a for the diagonal, then a₊, a₋ and b."""
        d = self._shift
        yield shifted_overlap(self._diagonal, self._diagonal_shift, self._diagonal_shift, bits)
        if self._n > 1:
            yield (plus := shifted_overlap(self.law, d, d, bits))
            yield plus if self.law.centre is not None else shifted_overlap(self.law, -d, -d, bits)
            yield shifted_overlap(self.law, d, -d, bits)

    def _enclose(self, bits: int) -> arb:
        n = self._n
        precision = bits + 2 * n.bit_length() + 16
        with working_precision(precision + 32):
            diagonal, *others = (factor.log() for factor in self._factors(precision))
            if n == 1:
                return diagonal
            plus, minus, opposed = (self._entries * value for value in others)
            agreed = (plus + minus) / 2
            skew = None if self.law.centre is not None else (plus - minus) / 4
            return (
                n * diagonal
                + n * (n - 1) // 2 * agreed
                + _log_mean_over_pairs(n, opposed - agreed, skew, bits)
            )


def _log_mean_over_pairs(n: int, penalty: arb, skew: arb | None, bits: int) -> arb:
    """log E[exp(penalty·k(n − k))·Q(k)·Q(n − k)] for k binomial, where Q(k) = E exp(skew·(S_k² − k)).

    S_k is a sum of k random signs. Q is 1 for symmetric noise.
    """
    from scipy.special import gammaln

    is_mild = skew is None or abs(skew) * n < 1 / 4  # then Q stays within a factor e of 1
    if not is_mild and n > _MAX_N_SKEWED:
        raise Undecided(f"for noise this skewed, N may be at most {_MAX_N_SKEWED}")
    counts = np.arange(n // 2 + 1.0)
    rough = float(penalty) * counts * (n - counts) - gammaln(counts + 1) - gammaln(n - counts + 1)
    cut = bits + n.bit_length() + 16
    needed = np.flatnonzero((rough > rough.max() - cut) | (not is_mild)).tolist()
    averages = {} if skew is None else _sign_averages(needed, skew, cut if is_mild else None)
    averages |= (
        {}
        if skew is None
        else _sign_averages([n - k for k in needed[::-1]], skew, cut if is_mild else None)
    )
    total, log_all = arb(0), arb(n + 1).lgamma() - n * arb.const_log2()
    for k in needed:
        term = (
            log_all - arb(k + 1).lgamma() - arb(n - k + 1).lgamma() + penalty * k * (n - k)
        ).exp()
        total += (1 if 2 * k == n else 2) * term * averages.get(k, 1) * averages.get(n - k, 1)
    return total.log() + give_or_take(power_of_two(-bits - 8))


def _sign_averages(sizes: list[int], skew: arb, cut: int | None) -> dict[int, arb]:
    """Q(k) for these increasing sizes, from one convolution over the signs that are up and down.

    With j up and l down, S² = 2j² + 2l² − k². With a `cut`, only j near k/2 is kept.
    """
    spread = sizes[-1] if cut is None else isqrt(cut * sizes[-1]) + cut
    first, last = max(0, sizes[0] // 2 - spread), min(sizes[-1], sizes[-1] // 2 + spread)
    halves = arb_poly(
        [(2 * skew * j * j - arb(j + 1).lgamma()).exp() for j in range(first, last + 1)]
    )
    sums = halves * halves
    return {
        k: sums[k - 2 * first]
        * (arb(k + 1).lgamma() - k * arb.const_log2() - skew * k * (k + 1)).exp()
        for k in sizes
    }


def finite_noise(
    law: LawLike,
    snr: Value,
    n: Value,
    *,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> SecondMoment:
    """log E₀L² for an N × N matrix and a spike of random signs.

    >>> finite_noise("sech", snr="0.3", n=32, digits=10).log_second_moment
    <0.4117583694 (converged)>
    """
    model = read_model(law, snr, iid, diagonal, unit_variance, set)
    return SecondMoment(model, whole_number("n", n, 1, MAX_N), digits)
