"""The means of a kernel over placed shapes.

Each half of each shape is cut into stretches. One on which the kernel is flat, as both tails are,
gives the kernel's range times the exact mass. Any other gets one Gauss–Legendre rule. If the
integrand is analytic and at most M within the Bernstein ellipse of radius ρ, the rule with N nodes
errs on [−1, 1] by at most 64M / (15(ρ² − 1)ρ^(2N−2)) (Trefethen, Approximation Theory and
Approximation Practice, Theorem 19.3). Every error is added to the ball.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise
from operator import mul

from flint import arb

from verify.errors import Undecided
from verify.formulas.intervals import INF, ONE, ZERO, Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.laws.certified.kernels import Kernel
from verify.laws.certified.shapes import Placed, Shape
from verify.numerics import gauss
from verify.numerics.balls import give_or_take, log2_size, power_of_two, split_point
from verify.numerics.pieces import x

MAX_STRETCHES = 40_000
_RADII = (2.25, 3, 4.5, 8, 20, 100, 10**4, 10**8)
_MOST_NODES = 800


@lru_cache(maxsize=64)
def _tape(shape: Shape) -> Tape:
    return Tape([shape.formula], x)


@dataclass(frozen=True)
class _Half:
    """The fields centre + step·u, for u from 0 to the end of the shape."""

    shape: Shape
    centre: arb
    step: arb
    weight: arb

    def fields(self, low: arb, high: arb) -> Interval:
        near = self.centre + self.step * low
        if high.is_finite():
            far = self.centre + self.step * high
            return Interval(min(near.lower(), far.lower()), max(near.upper(), far.upper()))
        return Interval(near.lower(), INF) if self.step > 0 else Interval(-INF, near.upper())

    def mass(self, low: arb, high: arb) -> arb:
        beyond = self.shape.beyond
        return self.weight * (beyond(low) - (beyond(high) if high.is_finite() else 0))

    def mass_range(self, low: arb, high: arb) -> Interval:
        """Roughly, and without cancellation however short the stretch is."""
        if not high.is_finite():
            return Interval(ZERO, self.mass(low, high).upper())
        most, least = (
            self.weight * (high - low) * p for p in _tape(self.shape).columns([low, high])[0]
        )
        return Interval(max(least.lower(), ZERO), min(most.upper(), ONE))


class _Enclosure:
    def __init__(self, kernel: Kernel, bits: int, precision: int) -> None:
        self._kernel, self._precision = kernel, precision
        self._tolerance = power_of_two(-bits - 8)
        self._most_nodes = min(12 + bits * 2 // 5, _MOST_NODES)
        self._queue: list[tuple[arb, int, _Half, arb, arb, list[Interval], arb]] = []
        self._order = count()
        self._units = [ZERO for _ in kernel.units(Interval(ZERO, ONE))]
        """Lower bounds on the sizes of the means, which rise as the mass is found."""
        self.parts: list[list[arb]] = []

    def add(self, half: _Half, low: arb, high: arb) -> None:
        fields, mass = half.fields(low, high), half.mass_range(low, high)
        ranges = self._kernel.over(fields)
        found = ((unit * mass.low).lower() for unit in self._kernel.units(fields))
        self._units = list(map(max, self._units, found))
        urgency = (min(r.magnitude() for r in ranges) * mass.high).upper()
        heapq.heappush(
            self._queue, (-urgency, next(self._order), half, low, high, ranges, mass.high)
        )

    def run(self) -> None:
        for _ in range(MAX_STRETCHES):
            if not self._queue:
                return
            _, _, half, low, high, ranges, mass = heapq.heappop(self._queue)
            allowed = [unit * self._tolerance for unit in self._units]
            pairs = list(zip(ranges, allowed, strict=True))
            if all(r.magnitude() * mass <= limit for r, limit in pairs):
                self.parts.append([give_or_take(r.magnitude() * mass) for r in ranges])
            elif not (
                self._by_flatness(half, low, high, mass, pairs)
                or self._by_rule(half, low, high, allowed)
            ):
                middle = split_point(low, high) if high.is_finite() else 2 * low
                self.add(half, low, middle)
                self.add(half, middle, high)
        raise Undecided("a mean could not be enclosed")

    def _by_flatness(
        self, half: _Half, low: arb, high: arb, mass: arb, pairs: list[tuple[Interval, arb]]
    ) -> bool:
        # The ranges so far have few bits, so they can only show that the kernel is not flat.
        if any((r.high - r.low - r.magnitude() * 2**-40) * mass > limit for r, limit in pairs):
            return False
        with working_precision(self._precision):
            ranges = self._kernel.over(half.fields(low, high))
            if not all(
                (r.high - r.low) * mass <= limit
                for r, (_, limit) in zip(ranges, pairs, strict=True)
            ):
                return False
            exact = half.mass(low, high)
            self.parts.append([r.ball() * exact for r in ranges])
        return True

    def _by_rule(self, half: _Half, low: arb, high: arb, allowed: list[arb]) -> bool:
        if not (high.is_finite() and all(limit > 0 for limit in allowed)):
            return False
        middle, radius = (low + high) / 2, (high - low) / 2
        best: tuple[float, arb, list[arb]] = (math.inf, ONE, [])
        for rho in map(arb, _RADII):
            reach, height = radius * (rho + 1 / rho) / 2, radius * (rho - 1 / rho) / 2
            fields = half.fields(middle - reach, middle + reach)
            factor = (
                half.shape.bound(middle - reach, height)
                * half.weight
                * radius
                * 64
                / (15 * (rho * rho - 1))
            )
            errors = [
                factor * bound for bound in self._kernel.bounds(fields, height * abs(half.step))
            ]
            if not all(error.is_finite() for error in errors):
                break
            excess = max(
                log2_size(error / limit) for error, limit in zip(errors, allowed, strict=True)
            )
            nodes = 1 + min(max(excess, 0), 10**9) / (2 * math.log2(float(rho)))
            if nodes >= best[0]:
                break
            best = nodes, rho, errors
        nodes, rho, errors = best
        if nodes > self._most_nodes:
            return False
        degree = gauss.LADDER[gauss.rung_for(nodes)]
        with working_precision(self._precision):
            sums = self._gauss_sums(half, low, high, degree)
            self.parts.append(
                [
                    s + give_or_take(e * rho ** (2 - 2 * degree))
                    for s, e in zip(sums, errors, strict=True)
                ]
            )
        return True

    def _gauss_sums(self, half: _Half, low: arb, high: arb, degree: int) -> list[arb]:
        nodes, weights = gauss.rule(degree, self._precision)
        middle, radius = (low + high) / 2, (high - low) / 2
        points = [middle + radius * node for node in nodes]
        (densities,) = _tape(half.shape).columns(points)
        fields = [half.centre + half.step * point for point in points]
        columns = self._kernel.columns(fields, list(map(mul, weights, densities)))
        return [sum(column, ZERO) * radius * half.weight for column in columns]


def enclosed_means(
    shapes: Sequence[Placed], kernel: Kernel, bits: int, sides: Sequence[int] = (-1, 1)
) -> list[arb]:
    """Each mean, to about 2^−bits of its unit. `sides` can leave out a half of each shape."""
    with working_precision(64):
        sizes = [ball(number) for p in shapes for number in (p.centre, p.scale, 1 / p.scale)]
        # Enough to tell fields a unit apart however far out they are, and to square them.
        spread = 2 * max(log2_size(abs(size) + 1) for size in (*sizes, *kernel.bends))
    precision = bits + 32 + 2 * spread
    enclosure = _Enclosure(kernel, bits, precision)
    with working_precision(precision):
        halves = [
            _Half(p.shape, ball(p.centre), side * ball(p.scale), ball(p.weight))
            for p in shapes
            for side in sides
        ]
    with working_precision(64 + 2 * spread):
        for half in halves:
            end = ball(half.shape.end)
            bends = (((bend - half.centre) / half.step).mid() for bend in kernel.bends)
            cuts = sorted(
                [
                    ZERO,
                    ONE,
                    end,
                    *(bend for bend in bends if bend * half.step.abs_lower() > 1 and bend < end),
                ]
            )
            for low, high in pairwise(cuts):
                if low < high:
                    enclosure.add(half, low, high)
        enclosure.run()
    with working_precision(precision):
        return [sum(column, ZERO) for column in zip(*enclosure.parts, strict=True)]
