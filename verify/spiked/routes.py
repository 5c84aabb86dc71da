"""Exact finite-size values that tend to the model's limits. A spike shifts each entry by δ = √(ω/N)."""

from collections.abc import Callable
from functools import cache

import sympy as sp
from flint import arb

from verify.errors import Undecided
from verify.formulas.differentiation import derivative_ratio
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.numerics.approach import LIMIT, SizeSequence
from verify.numerics.pieces import x
from verify.numerics.quantity import Quantity, settle
from verify.spiked.finite import finite_noise, shifted_overlap

_SIZES = [2000 * 2**k for k in range(6)]
_SQUARES = [(40 * 2**k) ** 2 for k in range(6)]
"""Sizes that are perfect squares, so that the shift 1/√N is rational."""
_DIGITS = 20
_CANCELLING_BITS = 56
"""Extra bits, since terms near 1 cancel to the order 1/N²."""


def _approach(
    description: str, at_size: Callable[[int, int], arb], constant: sp.Expr = LIMIT
) -> SizeSequence:
    def value(n: int) -> Quantity:
        def enclose(bits: int) -> arb:
            with working_precision(bits + _CANCELLING_BITS + 32):
                found = at_size(n, bits + _CANCELLING_BITS)
            if not found.is_finite():
                raise Undecided("it is infinite at finite size")
            return found

        return settle(enclose, _DIGITS, "converged")

    return SizeSequence(description, cache(value), _SQUARES, sp.S.One, constant)


@cache
def _overlaps(law: Law, n: int, bits: int) -> tuple[arb, arb]:
    """∫ p(x − a)·p(x − b)/p for shifts of size 1/√N: with a = b, and with a = −b."""
    d = 1 / sp.sqrt(n)
    ways = (d,) if law.centre is not None else (d, -d)
    agreed = sum((shifted_overlap(law, way, way, bits) for way in ways), arb(0)) / len(ways)
    return agreed, shifted_overlap(law, d, -d, bits)


def information(law: Law) -> SizeSequence:
    """F, as the limit of N·χ² between an entry shifted by 1/√N and the noise."""
    return _approach(
        "N χ² of one shifted entry", lambda n, bits: n * (_overlaps(law, n, bits)[0] - 1)
    )


def second_information(law: Law) -> SizeSequence:
    """G, as the limit of 4N²·χ² between an entry shifted by ±1/√N at random and the noise."""
    return _approach(
        "4N^2 χ² of an entry shifted either way",
        lambda n, bits: 2 * n**2 * (sum(_overlaps(law, n, bits), arb(-2))),
    )


@cache
def _score_moment(law: Law, power: int, shift: sp.Expr, bits: int) -> arb:
    assert law.density is not None
    score = -derivative_ratio(law.density.pieces[0].formula, x, 1)
    return law.mean(score.xreplace({x: x + shift}) ** power, bits)


def _separation(law: Law, power: int, shift: sp.Expr, bits: int) -> arb:
    """(change of mean)²/variance of a power of the score, whose own sign follows that of the shift."""
    null, squared = (_score_moment(law, k, sp.S.Zero, bits) for k in (power, 2 * power))
    ways = (shift,) if law.centre is not None else (shift, -shift)
    moved = (
        int(sp.sign(way)) ** power * (_score_moment(law, power, way, bits) - null) for way in ways
    )
    change = sum(moved, arb(0)) / len(ways)
    return change * change / (squared - null * null)


def spectral_information(law: Law) -> SizeSequence:
    """G̃, as the limit of 4N² times the separation of the squared score."""
    return _approach(
        "4N^2 separation of a squared score",
        lambda n, bits: 4 * n**2 * _separation(law, 2, 1 / sp.sqrt(n), bits),
    )


def second_moment(
    law: Law, diagonal: Law | None, snr: sp.Expr, constant: sp.Expr, *, iid: bool
) -> SizeSequence:
    """log E₀L², which is s if log L is normal with variance s under the null."""

    def value(n: int) -> Quantity:
        return finite_noise(
            law, snr, n, iid=iid, diagonal=diagonal, digits=_DIGITS
        ).log_second_moment

    return SizeSequence("log E L^2", cache(value), _SIZES, sp.S.One, constant)


def spectral_separation(
    law: Law, diagonal: Law | None, snr: sp.Expr, constant: sp.Expr
) -> SizeSequence:
    """The trace, the squares and each cycle of the scores are uncorrelated, so their separations add."""

    def at_size(n: int, bits: int) -> arb:
        shift = sp.sqrt(snr / n)
        edge = _separation(law, 1, shift, bits)
        total = n * _separation(diagonal or law, 1, shift, bits)
        total += n * (n - 1) // 2 * _separation(law, 2, shift, bits)
        paths = n * (n - 1) * edge * edge
        for length in range(3, n + 1):
            paths *= (n - length + 1) * edge
            total += paths / (2 * length)
            if paths < total * ball(sp.Rational(1, 2**bits)):
                break
        return total

    return _approach("separation of the scores' cycles", at_size, constant)


RHO = LIMIT / 2
"""ρ in terms of the variance s of log L. Since E₀L = 1, a normal log L has the mean −s/2."""
ERROR = sp.erfc(RHO / sp.sqrt(2 * LIMIT))
"""The sum of the two errors: twice the chance that such a log L is positive."""
