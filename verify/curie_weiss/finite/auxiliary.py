"""The Hubbard–Stratonovich variable y, given the field.

Given the spins, y is N(θm, θ/n). Given y, the spins are independent with means tanh(y + hᵢ). On its
own y has density ∝ exp(−φ(y)), with φ(y) = n·y²/(2θ) − Σ log cosh(y + hᵢ).
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from operator import mul
from typing import NamedTuple

from flint import arb

from verify.errors import Undecided
from verify.formulas.intervals import ONE, ZERO
from verify.numerics.balls import give_or_take, power_of_two

Groups = Sequence[tuple[arb, arb]]
"""Values of the field, each with the number of spins that have it."""

_MAX_CELLS = 20_000
_THREE = arb(3)
_ROUNDED_UP = 1 + 1e-12
"""It keeps a bound that is computed in floats on its safe side."""
_MOST_THETA = 1e50
"""With θ and 1/θ below this, no product in the search leaves the range of floats."""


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


class _Jet(NamedTuple):
    """φ and its derivatives at a point. The derivatives only steer the search, so floats will do."""

    y: arb
    value: arb
    first: float
    second: float
    fourth: float
    """|φ⁗|."""


@dataclass(frozen=True)
class Phase:
    groups: Groups
    n: int
    theta: arb

    @cached_property
    def _stiffness(self) -> arb:
        """n/θ, the second derivative of φ's quadratic term and a bound on that of φ."""
        return self.n / self.theta

    def values(self, points: Sequence[arb]) -> list[arb]:
        half = self._stiffness / 2
        totals = [half * y * y for y in points]
        for h, spins in self.groups:
            logs = [(y + h).cosh().log() for y in points]
            if not all(map(arb.is_finite, logs)):
                logs = [log_cosh(y + h) for y in points]
            totals = [total - spins * log for total, log in zip(totals, logs, strict=True)]
        return totals

    def _jet(self, y: arb) -> _Jet:
        second = self._stiffness
        first = second * y
        value, fourth = first * y / 2, ZERO
        for h, spins in self.groups:
            v = y + h
            t = v.tanh()
            square = t * t
            variance = spins - spins * square
            value, first = value - spins * log_cosh(v), first - spins * t
            second, fourth = second - variance, fourth + variance * (ONE - _THREE * square)
        return _Jet(y, value.mid(), float(first), float(second), 2 * abs(float(fourth)))

    def posterior(self, bits: int, *, positive: bool = False) -> Posterior:
        """By the trapezoid rule on each window that holds mass, over y > 0 only if `positive`.

        As y is Gaussian given the spins, its sign differs from theirs with a probability below its
        density at 0 times √(πθ/2n). So with a high barrier at 0, y > 0 is a positive sum of the spins.
        """
        if not 1 / _MOST_THETA < self.theta < _MOST_THETA:
            raise Undecided(
                f"at finite size, θ must be from {1 / _MOST_THETA:g} to {_MOST_THETA:g}"
            )
        cut = arb.const_log2() * (bits + 8)
        nodes: list[arb] = []
        weights: list[arb] = []
        floor, windows = self._windows(cut, positive)
        # The margin covers the fourth moment, which can be as small as 1/n².
        if positive and not self.values([arb(0)])[0] > floor + cut + 3 * arb(self.n).log():
            raise NoBarrier(
                "H has too low a barrier at 0, and n is too large to enumerate the sign"
            )
        for start, stop, curvature in windows:
            more_nodes, more_weights = self._trapezoid(
                start, stop, arb.pi() / (curvature * cut).sqrt(), floor, bits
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

    def _windows(self, cut: arb, positive: bool) -> tuple[arb, list[tuple[arb, arb, float]]]:
        """The least φ, and the intervals where it is within `cut` of that, with a bound on |φ″|.

        They are found by branch and bound, with the cell of the lowest bound taken first. Far from the
        deepest well the cut is deeper, since the fourth moment weighs a cell by its distance⁴.
        """
        limit, depth = (self.theta + (2 * self.theta * cut / self.n).sqrt()).upper(), float(cut)
        jets = [self._jet(y) for y in ((ZERO, limit) if positive else (-limit, ZERO, limit))]
        floor, order = min(jet.value for jet in jets), count()
        queue: list[tuple[arb, int, _Jet, _Jet, float, bool]] = []
        kept: list[tuple[arb, arb, float]] = []

        def matters(lowest: arb, left: _Jet, right: _Jet) -> bool:
            if not kept:
                return True
            bottom, _, curvature = kept[0]
            distance = max(float(bottom - left.y), float(right.y - bottom))
            # The deepest well reaches the cut at a squared distance of 2·depth/curvature.
            ratio = distance * distance * curvature / (8 * depth)
            return float(lowest - floor) < depth + 2 * math.log(max(1, ratio))

        for _ in range(_MAX_CELLS):
            for left, right in pairwise(jets):
                lowest, curvature, is_convex = self._bounds(left, right)
                heapq.heappush(queue, (lowest, next(order), left, right, curvature, is_convex))
            if not queue:
                return floor, list(_joined(sorted(kept)))
            lowest, _, left, right, curvature, is_convex = heapq.heappop(queue)
            jets = []
            if not matters(lowest, left, right):
                continue
            if curvature * float(right.y - left.y) ** 2 < depth:
                kept.append((left.y, right.y, curvature))
            else:
                jets = [left, *self._inner_jets(left, right, depth, is_convex), right]
                floor = min(floor, *(jet.value for jet in jets[1:-1]))
        raise Undecided("the wells of the auxiliary variable could not be located")

    def _bounds(self, left: _Jet, right: _Jet) -> tuple[arb, float, bool]:
        """A lower bound on φ between two points, an upper one on |φ″|, and whether φ is convex."""
        square, stiffness = float(right.y - left.y) ** 2, float(self._stiffness)
        # A function strays from its chord by its second derivative times square/8. Here |φ⁗| ≤ 2n,
        # and its own second derivative is at most 16n.
        slack = min(2 * self.n, max(left.fourth, right.fourth) + 2 * self.n * square) * square / 8
        most = min(max(left.second, right.second) + slack, stiffness)
        least = min(left.second, right.second) - slack
        lowest = min(left.value, right.value)
        if most > 0 and not (least > 0 and left.first * right.first >= 0):
            lowest = (lowest - _ROUNDED_UP * most * square / 8).mid()
        return lowest, min(max(most, -least), stiffness), least > 0

    def _inner_jets(self, left: _Jet, right: _Jet, depth: float, is_convex: bool) -> list[_Jet]:
        """At the middle. In a convex well, at the bottom that Newton's method finds, and at the rims."""
        jet = middle = self._jet(((left.y + right.y) / 2).mid())
        if not is_convex:
            return [jet]
        for _ in range(12):
            target = max(left.y, min((jet.y - jet.first / jet.second).mid(), right.y))
            if jet.first * jet.first < jet.second / 100 or target == jet.y:
                break
            jet = self._jet(target)
        step = math.sqrt(depth / jet.second) * 3 / 4
        rims = ((jet.y + k * step).mid() for k in (-2, -1, 0, 1, 2))
        return [jet if y == jet.y else self._jet(y) for y in rims if left.y < y < right.y] or [
            middle
        ]


def _joined(cells: list[tuple[arb, arb, float]]) -> Iterator[tuple[arb, arb, float]]:
    """Merge the cells that touch, and keep the largest of their bounds."""
    start, stop, most = cells[0]
    for next_start, next_stop, bound in cells[1:]:
        if next_start != stop:
            yield start, stop, most
            start, most = next_start, bound
        stop, most = next_stop, max(most, bound)
    yield start, stop, most
