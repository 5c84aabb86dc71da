"""How the field answers a shift y: Φ(y) = E[log cosh(y + h) − log cosh h] and T(y) = Φ′(y).

With y = √θ·x = θ·m, the landscape is H = y²/(2θ) − Φ(y), up to a constant. Φ does not depend on θ,
so one table of its Taylor coefficients serves every temperature. Accuracy here is absolute.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from math import factorial
from operator import add, mul

from flint import arb

from derivations import tanh
from verify.formulas.intervals import INF, Interval, absolute
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.certified.enclosure import enclosed_means
from verify.laws.certified.kernels import Kernel, LogCoshChange, Monomial, TanhProducts
from verify.laws.certified.smoothness import CAUCHY_BOUND, coefficient_bound
from verify.laws.law import Law
from verify.numerics.balls import give_or_take, log2_size, power_of_two
from verify.numerics.pieces import Ray
from verify.numerics.quadrature import integrate, survey_depth
from verify.numerics.roots import NeedsPrecision
from verify.numerics.survey import Cell, Track, survey
from verify.numerics.tails import Columns

QUADRATURE_TERMS = 8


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
        """How long a Taylor expansion is worth its cost. Longer ones allow wider cells."""
        if self.law.shapes:
            return 2 * QUADRATURE_TERMS
        return QUADRATURE_TERMS if self.law.density or len(self.law.atoms) > 100 else 32

    def phi(self, y: arb) -> arb:
        if y.is_zero():
            return arb(0)
        key = _key(y)
        if key not in self._phi:
            (self._phi[key],) = self._means(LogCoshChange(y), abs(y))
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
        mean, *moments = self._means(TanhProducts(y, monomials), arb(1))
        coefficients = [mean] + [
            sum(map(mul, _quotient(k), moments), arb(0)) / factorial(k) for k in range(1, terms)
        ]
        if y.is_zero():
            for k in range(0, terms if self.law.is_symmetric else self._is_centred, 2):
                coefficients[k] = arb(0)
        return coefficients

    def _means(self, kernel: Kernel, bound: arb) -> list[arb]:
        """Means of functions that are at most `bound`."""
        means = [sum(column, arb(0)) for column in kernel.columns(self._values, self._weights)]
        if self.law.density is None:
            return means
        if self.law.shapes:
            return list(map(add, means, enclosed_means(self.law.shapes, kernel, self.bits)))

        def integrands(ray: Ray) -> Columns:
            tape = ray.tape([ray.formula, ray.position])

            def columns(points: Sequence[arb]) -> list[list[arb]]:
                density, fields = tape.columns(points)
                return [density, *kernel.columns(fields, density)]

            return columns

        tracks = self._tracks
        for bend in kernel.bends:
            tracks = [_graded(track, bend) for track in tracks]
        mass, *areas = integrate(tracks, integrands, self.bits)
        unsurveyed = give_or_take(bound * power_of_two(-self.bits))
        weight = ball(self.law.density_weight)
        return [m + weight * (a / mass + unsurveyed) for m, a in zip(means, areas, strict=True)]

    @cached_property
    def _tracks(self) -> list[Track]:
        return survey(self.law.density.pieces, survey_depth(self.bits)) if self.law.density else []

    def remainder(self, cell: Interval, order: int) -> arb:
        """A bound over the cell on T's Taylor coefficient of this order.

        For atoms and the catalogue it is rigorous. With any other density it is sampled, on cells no
        wider than the law's own features.
        """
        if self.law.is_enclosable:
            gaps = (absolute(Interval.around(h + cell.ball())).low for h in self._values)
            slope = sum(
                (w * gap.sech() ** 2 for w, gap in zip(self._weights, gaps, strict=True)), arb(0)
            )
            with working_precision(64 + log2_size(cell.magnitude() + 1) * 2):
                bounds = [coefficient_bound(placed, cell, order) for placed in self.law.shapes]
            return sum(bounds, CAUCHY_BOUND * slope.abs_upper() / order)
        width = cell.high - cell.low
        for feature, size in self._features:
            distance = max(feature.low - cell.high, cell.low - feature.high)
            if width > 1 and width > size and width > distance:
                return INF
        points = (cell.low, cell.ball().mid(), cell.high)
        return 4 * max(self.taylor(y, order + 1)[order].abs_upper() for y in points)

    @cached_property
    def _features(self) -> list[tuple[Interval, arb]]:
        """The shifts at which T can bend, each with the width over which it does."""
        points = [*self._values]
        stretches = []
        for piece in self.law.density.pieces if self.law.density else ():
            points += [ball(end) for end in (piece.start, piece.stop) if not end.is_infinite]
        for track in self._tracks:
            anchor, step = ball(track.ray.anchor), ball(track.ray.step)
            for cell in track.cells:
                where = Interval.around(-(anchor + step * cell.start.union(cell.stop)))
                stretches.append((where, cell.resolution * abs(step) / 2))
        return [(Interval.around(-point), arb(0)) for point in points] + stretches

    def extent(self, depth: int) -> arb:
        """A distance from 0 beyond which the law has less than about 2^−depth of its mass."""
        ends = [abs(value) for value in self._values]
        for track in survey(self.law.density.pieces, depth) if self.law.density else ():
            anchor, step = ball(track.ray.anchor), ball(track.ray.step)
            ends += [
                abs(anchor + step * u) for cell in track.cells for u in (cell.start, cell.stop)
            ]
        return max(end.upper() for end in ends)


def _key(y: arb) -> Hashable:
    """A point that is negated at a lower precision is no longer exact."""
    if not y.is_finite():
        raise NeedsPrecision("a stationary point of H is lost in rounding error")
    return y.mid().man_exp(), y.rad().man_exp()


def _graded(track: Track, bend: arb) -> Track:
    """The track with its cells cut to the unit scale near this point, and doubling away from it."""
    step = ball(track.ray.step)
    centre, unit = ((bend - ball(track.ray.anchor)) / step).mid(), (4 / abs(step)).mid()
    cells = []
    pending = track.cells[::-1]
    while pending:
        cell = pending.pop()
        allowed = max(unit, (cell.start - centre).mid(), (centre - cell.stop).mid())
        middle = ((cell.start + cell.stop) / 2).mid()
        if cell.stop - cell.start > 4 * allowed and cell.start < middle < cell.stop:
            width = (middle - cell.start).mid()
            pending += [Cell(middle, cell.stop, width), Cell(cell.start, middle, width)]
        else:
            cells.append(cell)
    return replace(track, cells=cells)
