"""How the field answers a shift y: Φ(y) = E[log cosh(y + h) − log cosh h] and T(y) = Φ′(y).

With y = √θ·x = θ·m, the landscape is H = y²/(2θ) − Φ(y), up to a constant. Φ does not depend on θ,
so one table of its Taylor coefficients serves every temperature. Accuracy here is absolute.
"""

from collections.abc import Hashable
from functools import cache, cached_property
from math import factorial
from operator import mul

from flint import arb

from derivations import tanh
from verify.curie_weiss.smoothness import CAUCHY_BOUND, Smoothness
from verify.formulas.intervals import Interval, absolute
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.laws.means import mass_of
from verify.laws.tanh_kernels import LogCoshChange, Monomial, TanhProducts
from verify.numerics.balls import log2_size
from verify.numerics.cells import Cell
from verify.numerics.roots import NeedsPrecision

QUADRATURE_TERMS = 8
"""The base length of a Taylor expansion whose coefficients are costly means."""


@cache
def _quotient(order: int) -> list[int]:
    """The derivative of tanh of this order, divided by sech², as coefficients of powers of t."""
    return [int(c) for c in tanh.derivative(order).quo(tanh.derivative(1)).all_coeffs()[::-1]]


class Response:
    def __init__(self, law: Law, bits: int, *, is_centred: bool) -> None:
        self.law, self.bits, self._is_centred = law, bits, is_centred
        self._taylor: dict[Hashable, list[arb]] = {}
        self._phi: dict[Hashable, arb] = {}
        with working_precision(self.precision):
            self._values, self._weights = law.atom_balls()

    @property
    def precision(self) -> int:
        return self.bits + 24

    @property
    def terms(self) -> int:
        """How many Taylor terms the search for zeros uses. More allow wider cells, at a cost."""
        if self.law.density:
            return 2 * QUADRATURE_TERMS
        return QUADRATURE_TERMS if len(self.law.atoms) > 100 else 32

    def phi(self, y: arb) -> arb:
        if y.is_zero():
            return arb(0)
        key = _key(y)
        if key not in self._phi:
            (self._phi[key],) = self.law.means(LogCoshChange(y), self.bits)
        return self._phi[key]

    def taylor(self, y: arb, terms: int) -> list[arb]:
        """The Taylor coefficients of T at an exact point."""
        if self.law.is_symmetric and y < 0:
            return [c if k % 2 else -c for k, c in enumerate(self.taylor(-y, terms))]
        key = _key(y)
        if len(self._taylor.get(key, ())) < terms:
            self._taylor[key] = self._expanded(y, max(terms, 2))
        return self._taylor[key][:terms]

    def _expanded(self, y: arb, terms: int) -> list[arb]:
        monomials = [Monomial(0, 0, 1), *(Monomial(1, 1, k) for k in range(terms - 1))]
        mean, *moments = self.law.means(TanhProducts(y, monomials), self.bits)
        coefficients = [mean] + [
            sum(map(mul, _quotient(k), moments), arb(0)) / factorial(k) for k in range(1, terms)
        ]
        if y.is_zero():
            # Exact zeros at y = 0: every even coefficient by symmetry, or T(0) if centred.
            for k in range(0, terms if self.law.is_symmetric else self._is_centred, 2):
                coefficients[k] = arb(0)
        return coefficients

    @cached_property
    def _smoothness(self) -> list[Smoothness]:
        terms = self.law.density.terms if self.law.density else []
        return [Smoothness(piece, factor * self.law.density_weight) for piece, factor in terms]

    def remainder(self, cell: Interval, order: int) -> arb:
        """A bound over the cell on T's Taylor coefficient of this order."""
        gaps = (absolute(Interval.around(h + cell.ball())).low for h in self._values)
        slope = sum(
            (w * gap.sech() ** 2 for w, gap in zip(self._weights, gaps, strict=True)), arb(0)
        )
        with working_precision(max(self.precision, 128) + log2_size(cell.magnitude() + 1) * 2):
            bounds = [piece.coefficient(cell, order) for piece in self._smoothness]
        return sum(bounds, CAUCHY_BOUND * slope.abs_upper() / order)

    def extent(self, depth: int) -> arb:
        """A distance from 0 beyond which the law has less than about 2^−depth of its mass."""
        ends = [abs(value) for value in self._values]
        for component in self.law.components:
            cell, weight = component.branch.roots[-1], ball(component.weight)
            while not cell.stop.is_finite() and not mass_of(cell, 32) * weight < 2.0**-depth:
                cell = Cell(cell.branch, 2 * cell.start, cell.stop)
                if log2_size(cell.start) > cell.branch.search_octaves - 2:
                    break
            ends.append(abs(ball(component.anchor)) + abs(ball(component.step)) * cell.start.max(1))
        return max(end.upper() for end in ends)


def _key(y: arb) -> Hashable:
    """A cache key. It holds the radius, since a point negated at a lower precision is not exact."""
    if not y.is_finite():
        raise NeedsPrecision("a stationary point of H is lost in rounding error")
    return y.mid().man_exp(), y.rad().man_exp()
