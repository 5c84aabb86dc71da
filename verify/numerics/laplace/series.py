"""The terms of Laplace's series, summed over the minima."""

from collections.abc import Iterator
from fractions import Fraction

import sympy as sp
from flint import arb

from derivations import laplace
from verify.formulas.tape import ball
from verify.numerics.laplace.minima import Minimum
from verify.numerics.pieces import Piece
from verify.numerics.zeros import precedes


class NoSeries(Exception):
    """The phase or the amplitude is not analytic on one side of a minimum."""


def terms(
    minima: list[Minimum], amplitude: list[Piece], n: arb, floor: arb, depth: int
) -> dict[Fraction, arb]:
    """For each power of 1/n up to `depth`, its part of the integral times exp(n·floor)."""
    found: dict[Fraction, arb] = {}
    for minimum in minima:
        weight = (-n * (minimum.height() - floor)).exp()
        for power, term in _at_minimum(minimum, amplitude, n, depth):
            found[power] = found.get(power, arb(0)) + weight * term
    return {power: term for power, term in sorted(found.items()) if not term.contains(0)}


def _at_minimum(
    minimum: Minimum, amplitude: list[Piece], n: arb, depth: int
) -> Iterator[tuple[Fraction, arb]]:
    for side in minimum.sides:
        order = minimum.order(side)
        if order is None:
            raise NoSeries
        count = min(order * depth, 400)
        phase = minimum.taylor(side, side.formula, order + count)
        weights = minimum.taylor(side, _beside(amplitude, minimum.where, side.direction), count)
        if not all(coefficient.is_finite() for coefficient in (*phase, *weights)):
            raise NoSeries
        for j in range(count):
            scale = ball(
                laplace.term_scale(order, j), {laplace.leading: phase[order], laplace.n: n}
            )
            yield Fraction(j + 1, order), scale * laplace.term_factor(order, j, phase, weights)


def _beside(pieces: list[Piece], point: sp.Expr, direction: int) -> sp.Expr:
    """The formula that holds just to one side of a point."""
    for piece in pieces:
        near, far = (piece.start, piece.stop)[::direction]
        reaches_back = not precedes(*(point, near)[::direction])
        if reaches_back and precedes(*(point, far)[::direction]):
            return piece.formula
    return sp.S.Zero
