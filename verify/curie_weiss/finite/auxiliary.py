"""The Hubbard–Stratonovich variable y, given the field.

Given the spins, y is N(θm, θ/n). Given y, the spins are independent with means tanh(y + hᵢ). On its
own y has density ∝ exp(−φ(y)), with φ(y) = n·y²/(2θ) − Σ log cosh(y + hᵢ).
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from operator import mul
from typing import NamedTuple

from flint import arb

from verify.errors import Undecided
from verify.numerics.balls import give_or_take, power_of_two

Groups = Sequence[tuple[arb, arb]]
"""Values of the field, each with the number of spins that have it."""

_MAX_CELLS = 20_000


class NoBarrier(Undecided):
    """The sign of the spins cannot be read from that of y."""


@dataclass(frozen=True)
class Posterior:
    """The law of y, as a quadrature rule."""

    nodes: list[arb]
    weights: list[arb]
    """They sum to 1, and their radii hold the error of the rule."""
    log_mass: arb
    """log ∫ exp(−φ)."""

    def mean(self, values: Sequence[arb]) -> arb:
        return sum(map(mul, self.weights, values), arb(0))


def log_cosh(v: arb) -> arb:
    value = v.cosh().log()
    return value if value.is_finite() else abs(v) - arb.const_log2()


class _Knot(NamedTuple):
    y: arb
    value: arb
    slope: arb
    bend: arb
    fourth: arb


@dataclass(frozen=True)
class Phase:
    groups: Groups
    n: int
    theta: arb

    def values(self, points: Sequence[arb]) -> list[arb]:
        stiffness = self.n / (2 * self.theta)
        totals = [stiffness * y * y for y in points]
        for h, spins in self.groups:
            totals = [
                total - spins * log_cosh(y + h) for total, y in zip(totals, points, strict=True)
            ]
        return totals

    def knot(self, y: arb) -> _Knot:
        bend = self.n / self.theta
        value, slope, fourth = bend * y * y / 2, bend * y, arb(0)
        for h, spins in self.groups:
            t = (y + h).tanh()
            spread = spins * (1 - t * t)
            value, slope = value - spins * log_cosh(y + h), slope - spins * t
            bend, fourth = bend - spread, fourth + spread * (2 - 6 * t * t)
        return _Knot(y, value.mid(), slope.mid(), bend.mid(), abs(fourth).mid())

    def posterior(self, bits: int, *, positive: bool = False) -> Posterior:
        """By the trapezoid rule on each window that holds mass, over y > 0 only if `positive`.

        As y is Gaussian given the spins, its sign differs from theirs with a probability below its
        density at 0 times √(πθ/2n). So with a high barrier at 0, y > 0 is a positive sum of the spins.
        """
        cut = arb.const_log2() * (bits + 8)
        nodes: list[arb] = []
        weights: list[arb] = []
        floor, windows = self._windows(cut, positive)
        # The margin covers the fourth moment, which can be as small as 1/n².
        if positive and not self.values([arb(0)])[0] > floor + cut + 3 * arb(self.n).log():
            raise NoBarrier(
                "H has too low a barrier at 0, and n is too large to enumerate the sign"
            )
        for start, stop, bend in windows:
            more_nodes, more_weights = self._trapezoid(
                start, stop, arb.pi() / (bend * cut).sqrt(), floor, bits
            )
            nodes += more_nodes
            weights += more_weights
        mass = sum(weights, arb(0))
        scale = (1 + give_or_take(power_of_two(-bits))) / mass
        return Posterior(nodes, [weight * scale for weight in weights], -floor - scale.log())

    def _trapezoid(
        self, start: arb, stop: arb, step: arb, floor: arb, bits: int
    ) -> tuple[list[arb], list[arb]]:
        for halvings in range(8):
            spacing = (step / 2**halvings).mid()
            nodes = [start + k * spacing for k in range(int(float((stop - start) / spacing)) + 2)]
            weights = [spacing * (floor - value).exp() for value in self.values(nodes)]
            # The rule's error is at most the square of that of every other node.
            gap = sum(weights[::2], arb(0)) - sum(weights[1::2], arb(0))
            if (gap * gap).abs_lower() < (spacing * spacing) * power_of_two(-bits):
                return nodes, weights
        raise Undecided("the integral over the auxiliary variable did not converge")

    def _windows(self, cut: arb, positive: bool) -> tuple[arb, list[tuple[arb, arb, arb]]]:
        """The least φ, and the intervals where it is within `cut` of that, with a bound on |φ″|."""
        limit = (self.theta + (2 * self.theta * cut / self.n).sqrt()).upper()
        knots = [self.knot(y) for y in ((arb(0), limit) if positive else (-limit, arb(0), limit))]
        floor, order = min(knot.value for knot in knots), count()
        queue: list[tuple[arb, int, _Knot, _Knot, arb, bool]] = []
        kept: list[tuple[arb, arb, arb, arb]] = []
        for _ in range(_MAX_CELLS):
            for left, right in pairwise(knots):
                lowest, bend, is_convex = self._bounds(left, right)
                if lowest < floor + cut:
                    heapq.heappush(queue, (lowest, next(order), left, right, bend, is_convex))
            if not queue or queue[0][0] > floor + cut:
                return floor, list(
                    _joined(sorted(cell[1:] for cell in kept if cell[0] < floor + cut))
                )
            lowest, _, left, right, bend, is_convex = heapq.heappop(queue)
            width = right.y - left.y
            if bend * width * width < cut:
                kept.append((lowest, left.y, right.y, bend))
                knots = []
            else:
                knots = [left, *self._inner_knots(left, right, cut, is_convex), right]
                floor = min(floor, *(knot.value for knot in knots))
        raise Undecided("the wells of the auxiliary variable could not be located")

    def _bounds(self, left: _Knot, right: _Knot) -> tuple[arb, arb, bool]:
        """A lower bound on φ between two knots, an upper one on |φ″|, and whether φ is convex."""
        square = (right.y - left.y) ** 2
        # A function strays from its chord by its second derivative times square/8. Here |φ⁗| ≤ 2n,
        # and its own second derivative is at most 16n.
        slack = (
            min(arb(2 * self.n), (max(left.fourth, right.fourth) + 2 * self.n * square).mid())
            * square
            / 8
        )
        most, least = max(left.bend, right.bend) + slack, min(left.bend, right.bend) - slack
        most = min(most.mid(), (self.n / self.theta).mid())
        lowest = min(left.value, right.value)
        if not (least > 0 and left.slope * right.slope >= 0):
            lowest -= max(most, arb(0)) * square / 8
        return lowest.mid(), min(max(most, -least.mid()), (self.n / self.theta).mid()), least > 0

    def _inner_knots(self, left: _Knot, right: _Knot, cut: arb, is_convex: bool) -> list[_Knot]:
        """The middle. In a convex well, Newton's method finds the bottom, and the rims are added."""
        knot = self.knot(((left.y + right.y) / 2).mid())
        if not is_convex:
            return [knot]
        middle = knot
        for _ in range(12):
            target = max(left.y, min((knot.y - knot.slope / knot.bend).mid(), right.y))
            if knot.slope * knot.slope < knot.bend / 100 or target == knot.y:
                break
            knot = self.knot(target)
        reach = (cut / knot.bend).sqrt() * 3 / 4
        rims = ((knot.y + k * reach).mid() for k in (-2, -1, 0, 1, 2))
        return [self.knot(y) for y in rims if left.y < y < right.y] or [middle]


def _joined(cells: list[tuple[arb, arb, arb]]) -> Iterator[tuple[arb, arb, arb]]:
    start, stop, bend = cells[0]
    for next_start, next_stop, next_bend in cells[1:]:
        if next_start != stop:
            yield start, stop, bend
            start, bend = next_start, next_bend
        stop, bend = next_stop, max(bend, next_bend)
    yield start, stop, bend
