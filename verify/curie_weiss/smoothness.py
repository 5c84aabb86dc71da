"""Bounds on the Taylor coefficients of T(y) = E tanh(y + h), over one analytic piece of a density."""

import sympy as sp
from flint import acb, arb

from verify.formulas.intervals import INF, ONE, ZERO, Interval
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import give_or_take
from verify.numerics.pieces import Piece, x

CAUCHY_BOUND = 26
"""On the unit circle |sech²(v + z)| ≤ sech²(v)·e²/cos²1, so by Cauchy's estimate this bounds every
Taylor coefficient of sech² relative to its value."""

_CLEARANCE = 24
"""Beyond this distance sech² is below 1e-20."""


class Smoothness:
    """The bounds for one piece of a density, whose mass times `weight` must be at most 1."""

    def __init__(self, piece: Piece, weight: sp.Expr) -> None:
        self._tape, self._weight = Tape([piece.formula], x), ball(weight)
        self._start, self._stop = ball(piece.start), ball(piece.stop)

    def _height(self, fields: Interval, radius: arb) -> arb:
        """A bound on the density within this radius of the fields."""
        if fields.high < self._start or fields.low > self._stop:
            return ZERO
        if radius.is_zero():
            ends = Interval(Interval.around(self._start).low, Interval.around(self._stop).high)
            return self._weight * self._tape.over(fields.meet(ends)).magnitude()
        if not self._start < fields.low <= fields.high < self._stop:
            return INF
        return self._weight * abs(self._tape.over_box(acb(fields.ball(), give_or_take(radius))))

    def _slope(self, cell: Interval, margin: arb, radius: arb) -> arb:
        """A bound on |T′(y + z)|, for y in the cell and |z| ≤ R, the radius.

        Take the fields within a margin g > R of −cell, and let H bound the density within R of them.
        Moving that part of the path so that y + z + h stays real gives 2H + (1 + 2RH)/sinh²(g − R).
        """
        fields = Interval((-cell.high - margin).lower(), (margin - cell.low).upper())
        height = self._height(fields, radius)
        fading = min((margin - radius).lower(), arb(10**6)).sinh()
        return Interval.around(2 * height + (1 + 2 * radius * height) / (fading * fading)).high

    def coefficient(self, cell: Interval, order: int) -> arb:
        """Bound T's Taylor coefficient of this order over the cell, by Cauchy's estimate.

        The smoothness of sech² serves on the unit scale, and that of the density on larger ones.
        """
        width = (cell.high - cell.low).upper()
        slopes = (self._slope(cell, margin, ZERO) for margin in (arb(3), width + _CLEARANCE))
        best = min(ONE, *slopes) * (CAUCHY_BOUND if order > 1 else 1)
        for radius in (r for r in (width / 2, 2 * width, 8 * width) if r > 1):
            slope = self._slope(cell, radius * 9 / 8 + _CLEARANCE, radius)
            best = min(best, Interval.around(slope / radius ** (order - 1)).high)
        return best / order
