"""∫∫ g·exp(−n·f) over a rectangle, which may be infinite, for smooth f and g.

Rectangles are halved, largest possible mass first. Taylor's theorem, with the second derivatives
enclosed over the rectangle, shows one to be negligible or to hold no hidden feature. A product
Gauss rule is then refined on it.
"""

from collections.abc import Iterator
from itertools import product
from operator import mul

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.intervals import Interval, absolute
from verify.formulas.precision import working_precision
from verify.formulas.primitives import HeldExp
from verify.formulas.tape import Tape
from verify.formulas.vocabulary import symbol
from verify.numerics import gauss
from verify.numerics.agenda import Agenda
from verify.numerics.balls import give_or_take, height, power_of_two, split_point
from verify.numerics.laplace.value import LaplaceIntegral
from verify.numerics.pieces import x

y = symbol("y")
Rectangle = tuple[Interval, Interval]

MAX_RECTANGLES = 60_000
_LEAST_OCTAVES = 64
"""An infinite range is cut at 2^64, or further out if the constants are far from 1."""
_MOST_ROUGHNESS = 10
"""A rectangle is halved until the roughness of its two sides adds up to at most this."""
_LINEAR_DISCOUNT = 8
"""Roughness is the second-order Taylor remainder, plus the linear term divided by this."""


class _Smooth:
    """A function of x and y, with bounds on how far it is from its tangent plane."""

    def __init__(self, formula: sp.Expr) -> None:
        self._tangent = Tape([formula, formula.diff(x), formula.diff(y)], x, y)
        self._bounds = Tape(
            [formula, formula.diff(x, 2), formula.diff(x, y), formula.diff(y, 2)], x, y
        )

    def on(self, cell: Rectangle) -> tuple[Interval, arb, list[arb]]:
        """Its range on the cell, its value at the centre, and its roughness along each side."""
        plain, *second = self._bounds.over_rectangle(*cell)
        xx, xy, yy = (bound.magnitude() for bound in second)
        dx, dy = (side.ball().rad() for side in cell)
        value, slope_x, slope_y = self._tangent.at(*(side.ball().mid() for side in cell))
        remainders = [
            Interval.around(dx * (xx * dx + xy * dy) / 2).high,
            Interval.around(dy * (yy * dy + xy * dx) / 2).high,
        ]
        linear_terms = [abs(slope_x) * dx, abs(slope_y) * dy]
        spread = give_or_take(sum([*remainders, *linear_terms], arb(0)))
        roughness = [
            remainder + linear / _LINEAR_DISCOUNT
            for remainder, linear in zip(remainders, linear_terms, strict=True)
        ]
        return plain.meet(Interval.around(value + spread)), value, roughness


class PlaneIntegral(LaplaceIntegral):
    _floor = sp.S.Zero

    def __init__(
        self,
        phase: sp.Expr,
        amplitude: sp.Expr,
        ranges: list[tuple[sp.Expr, sp.Expr]],
        n: sp.Expr,
        digits: int,
    ) -> None:
        super().__init__(n, digits)
        if sp.Tuple(phase, amplitude).has(sp.Abs, sp.sign):
            raise InputError("in two dimensions the phase and the amplitude must be smooth")
        # A finite range is mapped onto [0, 1] and a half-line onto [0, ∞), so that ends are exact.
        self._far_octaves = _LEAST_OCTAVES + 2 * height(
            phase, amplitude, *(end for ends in ranges for end in ends)
        )
        far, sides, moved = power_of_two(self._far_octaves), [], {}
        for variable, (start, stop) in zip((x, y), ranges, strict=True):
            if start.is_infinite and stop.is_infinite:
                sides.append(Interval(-far, far))
            elif start.is_infinite or stop.is_infinite:
                sides.append(Interval(arb(0), far))
                moved[variable] = stop - variable if start.is_infinite else start + variable
            else:
                sides.append(Interval(arb(0), arb(1)))
                moved[variable], amplitude = (
                    start + (stop - start) * variable,
                    amplitude * (stop - start),
                )
        phase, amplitude = (n * phase).xreplace(moved), amplitude.xreplace(moved)
        self._domain = (sides[0], sides[1])
        self._exponent, self._amplitude = _Smooth(phase), _Smooth(amplitude)
        self._values = Tape([amplitude * HeldExp(-phase)], x, y)
        self._logarithm = Tape([sp.log(abs(amplitude)) - phase], x, y)

    def _integrated(self, bits: int) -> arb:
        extra = 64 + height(self.n) + 2 * (self._far_octaves - _LEAST_OCTAVES)
        with working_precision(bits + extra + 2 * _LEAST_OCTAVES):
            self._refuse_growth()
            cells, mass = self._subdivided(bits)
        with working_precision(bits + extra):
            tolerance = mass * power_of_two(-bits)
            parts = [part for cell in cells for part in self._refined(cell, tolerance, bits)]
            return sum(parts, give_or_take(tolerance))

    def _refuse_growth(self) -> None:
        """Refuse an integrand that falls no faster than 1/r on an axis, or 1/r² on a diagonal."""
        far = power_of_two(self._far_octaves)
        directions = [
            [d for d in (-1, 0, 1) if d == 0 or side[d > 0] == d * far] for side in self._domain
        ]
        for direction in product(*directions):
            sizes = []
            for distance in (far, far * far):
                point = [d * distance if d else arb(1) / 3 for d in direction]
                sizes.append(
                    self._logarithm.at(*point)[0] + sum(map(abs, direction)) * distance.log()
                )
            if any(direction) and sizes[1] > sizes[0] - power_of_two(-20):
                raise InputError("the integral diverges")

    def _subdivided(self, bits: int) -> tuple[list[Rectangle], arb]:
        """The rectangles that are not negligible, and a rough size of the integral."""
        complaint = "the mass lies along too long a ridge or tail to follow"
        agenda: Agenda[tuple[arb, Rectangle, arb, int | None]] = Agenda(MAX_RECTANGLES, complaint)
        kept: list[tuple[Rectangle, arb]] = []
        mass, far, negligible = arb(0), power_of_two(self._far_octaves), power_of_two(-bits - 12)

        def push(cell: Rectangle) -> None:
            exponent, exponent_value, exponent_roughness = self._exponent.on(cell)
            amplitude, amplitude_value, amplitude_roughness = self._amplitude.on(cell)
            area = (cell[0].high - cell[0].low) * (cell[1].high - cell[1].low)
            size = amplitude.magnitude()
            bound = Interval.around(size * (-exponent.low).exp() * area).high
            scale = max(abs(amplitude_value).mid(), size / 64)
            roughness = [
                Interval.around(b + (w / scale if w != 0 else 0)).high
                for b, w in zip(exponent_roughness, amplitude_roughness, strict=True)
            ]
            widths = [_octaves(side) for side in cell]
            axis = None
            if not roughness[0] + roughness[1] <= _MOST_ROUGHNESS:
                weights = widths if max(widths) > 2 or roughness[0] == roughness[1] else roughness
                axis = int(
                    weights[1] > weights[0]
                    or (weights[1] == weights[0] and cell[1].ball().rad() > cell[0].ball().rad())
                )
            sample = (abs(amplitude_value) * (-exponent_value).exp() * area).abs_lower()
            agenda.add(bound, (bound, cell, sample, axis))

        push(self._domain)
        for bound, cell, sample, axis in agenda:
            if bound <= mass * negligible:
                break
            if axis is not None:
                for half in _halves(cell, axis):
                    push(half)
            elif any(side.magnitude() == far for side in cell):
                raise Undecided(complaint)
            else:
                kept.append((cell, bound))
                mass = max(mass, sample)
        return [cell for cell, bound in kept if bound > mass * negligible], mass

    def _refined(self, cell: Rectangle, tolerance: arb, bits: int, depth: int = 0) -> Iterator[arb]:
        """Raise the degree until two rules agree. Failing that, recurse on the cell's quarters."""
        previous = self._rule(cell, gauss.DEGREES[0], bits)
        for degree in gauss.DEGREES[2 : gauss.degree_index(24 + bits / 3) + 1]:
            current = self._rule(cell, degree, bits)
            if abs(current - previous) < tolerance:
                yield current + give_or_take(current - previous)
                return
            previous = current
        if depth > 6:
            raise Undecided("the integrand is not smooth enough for the two-dimensional rule")
        for quarter in (part for half in _halves(cell, 0) for part in _halves(half, 1)):
            yield from self._refined(quarter, tolerance, bits, depth + 1)

    def _rule(self, cell: Rectangle, degree: int, bits: int) -> arb:
        nodes, weights = gauss.rule(degree, bits + 64)
        halves = [(side.high - side.low) / 2 for side in cell]
        xs, ys = (
            [side.low + half * (1 + node) for node in nodes]
            for side, half in zip(cell, halves, strict=True)
        )
        (values,) = self._values.columns([p for p in xs for _ in ys], ys * degree)
        products = (a * b for a in weights for b in weights)
        return halves[0] * halves[1] * sum(map(mul, products, values), arb(0))


def _octaves(side: Interval) -> float:
    """log₂ of the ratio of the largest to the least |x| on a side, counting from |x| = 1."""
    near = max(absolute(side).low, arb(1))
    return float((max(side.magnitude(), near) / near).log()) / 0.69


def _halves(cell: Rectangle, axis: int) -> Iterator[Rectangle]:
    low, high = cell[axis]
    middle = split_point(low, high)
    for half in (Interval(low, middle), Interval(middle, high)):
        yield (half, cell[1]) if axis == 0 else (cell[0], half)
