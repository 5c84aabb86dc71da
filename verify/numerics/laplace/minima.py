"""The local minima of a phase, with the ends of its range and its kinks."""

from dataclasses import dataclass
from itertools import pairwise

import sympy as sp
from flint import arb

from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import power_of_two
from verify.numerics.pieces import Piece, x
from verify.numerics.scales import search_octaves, search_precision
from verify.numerics.zeros import zeros

_FLATTEST = 200
"""The most Taylor coefficients that are searched for the order of a minimum."""


@dataclass(frozen=True)
class Side:
    """The phase as it rises to the right (direction 1) or to the left (−1) of a minimum."""

    direction: int
    formula: sp.Expr


@dataclass(frozen=True)
class Minimum:
    where: sp.Expr
    sides: tuple[Side, ...]

    @property
    def is_smooth(self) -> bool:
        return len(self.sides) == 2 and self.sides[0].formula == self.sides[1].formula

    def taylor(self, side: Side, formula: sp.Expr, terms: int) -> list[arb]:
        """The coefficients of a formula in the distance from the minimum."""
        coefficients = Tape([formula], x).taylor(ball(self.where), terms)
        return [c * side.direction**k for k, c in enumerate(coefficients)]

    def height(self) -> arb:
        """The phase there. Where the formula has no value at the point itself, very near it."""
        side = self.sides[0]
        for nudge in (arb(0), power_of_two(-4 * search_octaves(side.formula))):
            value = ball(side.formula, {x: ball(self.where) + side.direction * nudge})
            if value.is_finite():
                break
        return value

    def order(self, side: Side) -> int | None:
        """The power of the distance with which the phase rises, if it is analytic there."""
        with working_precision(search_precision(search_octaves(side.formula)) + 512):
            for terms in (8, _FLATTEST):
                for k, coefficient in enumerate(self.taylor(side, side.formula, terms)):
                    if not coefficient.is_finite():
                        return None
                    if k and not coefficient.contains(0):
                        return k
        return None


def _with_tanh(formula: sp.Expr) -> sp.Expr:
    """SymPy differentiates log cosh into sinh/cosh, which intervals cannot bound far out."""
    divisors = {power.base for power in formula.atoms(sp.Pow) if power.exp == -1}
    return formula.xreplace(
        {sp.sinh(*c.args): sp.tanh(*c.args) * c for c in divisors if isinstance(c, sp.cosh)}
    )


def local_minima(pieces: list[Piece]) -> tuple[list[Minimum], bool]:
    """The minima in order, and whether those are all."""
    stretches: list[tuple[Piece, int]] = []
    is_complete = True
    for piece in pieces:
        slope = _with_tanh(piece.formula.diff(x))
        turns = zeros(sp.factor_terms(slope), x, piece.start, piece.stop)
        is_complete &= turns.is_complete
        stretches += [
            (p, Piece(slope, p.start, p.stop).inner_sign()) for p in piece.cut_at(turns.points)
        ]
    wall = (None, 0)
    minima = []
    for (left, falling), (right, rising) in pairwise([wall, *stretches, wall]):
        where = left.stop if left else right.start  # type: ignore[union-attr]
        if not where.is_infinite and (not left or falling < 0) and (not right or rising > 0):
            sides = (Side(d, piece.formula) for d, piece in ((-1, left), (1, right)) if piece)
            minima.append(Minimum(where, tuple(sides)))
    return minima, is_complete
