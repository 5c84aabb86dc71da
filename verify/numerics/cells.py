"""A ray's range of u as a binary tree of cells, which keep their bounds for later integrals.

The bounds serve Gauss–Legendre rules. If an integrand is analytic and at most M within the Bernstein
ellipse of radius ρ, the rule with N nodes errs on [−1, 1] by at most 64M / (15(ρ² − 1)ρ^(2N−2))
(Trefethen, Approximation Theory and Approximation Practice, Theorem 19.3).
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from operator import mul
from typing import NamedTuple

import sympy as sp
from flint import acb, arb

from verify.errors import Undecided
from verify.formulas.differentiation import product
from verify.formulas.intervals import INF, ONE, ZERO, Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.numerics import gauss, waves
from verify.numerics.balls import give_or_take, log2_size, power_of_two, split_point
from verify.numerics.ends import End
from verify.numerics.pieces import Ray
from verify.numerics.scales import search_octaves, search_precision

_PLAIN_HALVINGS = 4
"""After this many halvings a cell is bounded by Taylor models, which see terms cancel."""
_WORTHWHILE_GAIN = 16
"""Taylor models stay in use while they beat plain interval arithmetic by this factor."""


class Branch:
    """The integrands |step|·f(x) in u along one ray, for several formulas f in x.

    `cancels` says that large terms in them are known to cancel, so Taylor models are always used.
    """

    def __init__(self, ray: Ray, formulas: tuple[sp.Expr, ...], cancels: bool) -> None:
        self.ray, self.formulas, self.cancels = ray, formulas, cancels
        self.search_octaves = search_octaves(ray.formula, ray.anchor, ray.step)
        self._integrands = [product(abs(ray.step), formula) for formula in formulas]
        self.tape = ray.tape(self._integrands)

    @cached_property
    def roots(self) -> list["Cell"]:
        """The top cells of the tree: (0, 1), and (1, ∞) if the ray is unbounded."""
        return [Cell(self, ZERO, ONE), *([] if self.ray.is_bounded else [Cell(self, ONE, INF)])]

    @cached_property
    def splits(self) -> list[waves.Split]:
        """Each formula as a steady part plus waves, or nothing if no tail at ∞ oscillates."""
        if not self.far_end or not any(e is None or e.rates for e in self.far_end.envelopes):
            return []  # a tail that falls faster than every power is simply followed
        with working_precision(search_precision(self.search_octaves)):
            found = [
                waves.split(self.ray, formula, self.search_octaves) for formula in self.formulas
            ]
        return found if any(split.waves for split in found) else []

    @cached_property
    def steady(self) -> "Branch":
        """The branch of the formulas' non-oscillating parts."""
        return branch(self.ray, tuple(split.steady for split in self.splits), self.cancels)

    @cached_property
    def near_end(self) -> End | None:
        """The end u → 0, or None if the formulas are analytic at the anchor."""
        with working_precision(search_precision(self.search_octaves)):
            near = give_or_take(power_of_two(-self.search_octaves))
            is_regular = self.tape.over_boxes(acb(near, near))
        return None if is_regular else End(self.ray, self._integrands, -1, self.search_octaves)

    @cached_property
    def far_end(self) -> End | None:
        return (
            None if self.ray.is_bounded else End(self.ray, self._integrands, 1, self.search_octaves)
        )

    @property
    def ends(self) -> list[End]:
        """The ends that decide whether the integrals converge."""
        return list(filter(None, (self.near_end, (self.steady if self.splits else self).far_end)))


branch = lru_cache(maxsize=256)(Branch)


class Ellipse(NamedTuple):
    """What a Bernstein ellipse about a cell proves of the error of Gauss rules on that cell."""

    box: acb
    """A complex box of values of u that contains the ellipse."""
    errors: list[arb]
    """For each integrand, the error bound with one node. Each further node divides it by ρ²."""


class Cell:
    """An interval of u between two exact points. `end` is set if it touches a singular end or ∞."""

    def __init__(self, branch: Branch, start: arb, stop: arb, halvings: int = 0) -> None:
        """`halvings` counts the bisections since Taylor models last gained too little."""
        self.branch, self.start, self.stop, self._halvings = branch, start, stop, halvings
        self._is_tight = branch.cancels or halvings >= _PLAIN_HALVINGS
        self.end = None if stop.is_finite() else branch.far_end
        self.end = branch.near_end if start.is_zero() else self.end
        self._is_wide = not stop <= 4 * start
        towards = branch.far_end if start >= 1 else branch.near_end
        self.log_end = towards if towards and self._is_wide and towards.in_s else None
        """Set if the cell spans octaves towards this end. Its rule is then in s = ±log u."""
        self.precision = search_precision(branch.search_octaves) + max(start.bits(), stop.bits())
        if self.log_end and not self.end:
            self.precision += log2_size(abs(start.log()) + abs(stop.log()))
        self.ellipse = cache(self._ellipse)

    @property
    def is_estimated(self) -> bool:
        """Whether it is the whole tail beyond u = 2^±search_octaves, at an end with no bound."""
        if not self.end or self.end.is_enclosed or (self.end.direction > 0 and self.branch.splits):
            return False
        return power_of_two(self.end.direction * self.end.search_octaves) in (self.start, self.stop)

    @cached_property
    def _chart(self) -> tuple[Tape, arb, arb]:
        """The integrands in the rule's variable, u or s, and the cell's middle and half-length."""
        with working_precision(self.precision):
            return self._chart_now()

    def _chart_now(self) -> tuple[Tape, arb, arb]:
        tape, low, high = self.branch.tape, self.start, self.stop
        if (end := self.log_end) and end.in_s:
            tape, (low, high) = end.in_s, sorted(end.direction * e.log() for e in (low, high))
        return tape, (low + high) / 2, (high - low) / 2

    @cached_property
    def bounds(self) -> list[arb]:
        """An upper bound on the absolute value of each integral over the cell."""
        with working_precision(self.precision):
            if self.end:
                sizes = self.end.beyond(self.start if self.end.direction > 0 else self.stop)
                return [Interval.around(size).magnitude() for size in sizes]
            tape, middle, half = self._chart
            span = Interval((middle - half).lower(), (middle + half).upper())
            sizes = [each.magnitude() for each in tape.ranges(span, tight=self._is_tight)]
            if self._is_tight and not self.branch.cancels:
                plain = [each.magnitude() for each in tape.ranges(span)]
                if all(p < _WORTHWHILE_GAIN * size for p, size in zip(plain, sizes, strict=True)):
                    self._halvings = 0
            return [Interval.around(2 * half * size).high for size in sizes]

    @cached_property
    def samples(self) -> list[list[arb]]:
        """Each integrand at a few places, times the half-length."""
        with working_precision(self.precision):
            tape, middle, half = self._chart
            columns = tape.columns([middle + half * part for part in SAMPLES])
            return [[half * value for value in column] for column in columns]

    @property
    def sizes(self) -> list[arb]:
        return list(map(rough_size, self.samples))

    def _ellipse(self, rho: float) -> Ellipse | None:
        """The Bernstein ellipse of radius ρ, or None unless the integrands are analytic in it."""
        if self.end:
            return None
        with working_precision(self.precision):
            (tape, middle, half), radius = self._chart, arb(rho)
            along, off = (give_or_take(half * (radius + k / radius) / 2) for k in (1, -1))
            box = acb(middle + along, off)
            if not (heights := tape.over_boxes(box, tight=self._is_tight)):
                return None
            factor = half * 64 / (15 * (radius * radius - 1))
            errors = [(factor * height.abs_upper()).upper() for height in heights]
            return Ellipse((self.log_end.direction * box).exp() if self.log_end else box, errors)

    def points(self, parts: Sequence[arb | float]) -> list[arb]:
        """The u at these places in [−1, 1]."""
        _, middle, half = self._chart_now()
        places = [middle + half * part for part in parts]
        return [(self.log_end.direction * p).exp() for p in places] if self.log_end else places

    def terms(self, degree: int, bits: int) -> list[list[arb]]:
        """For each integrand, weight times value at each node of the Gauss rule."""
        with working_precision(bits):
            (nodes, weights), (tape, middle, half) = gauss.rule(degree, bits), self._chart_now()
            weights = [half * weight for weight in weights]
            columns = tape.columns([middle + half * node for node in nodes])
            return [list(map(mul, weights, column)) for column in columns]

    def sums(self, degree: int, bits: int) -> list[arb]:
        with working_precision(bits):
            return [sum(column, ZERO) for column in self.terms(degree, bits)]

    def shortcut(self, allowed: Sequence[arb], bits: int) -> tuple[list[arb], list["Cell"]] | None:
        """The integrals over a cell at an end, without a Gauss rule, or None if too inaccurate.

        Cells that remain to be integrated come with them: the steady part of an oscillating tail.
        """
        if not self.end:
            return None
        edge, others = self.start if self.end.direction > 0 else self.stop, []
        with working_precision(max(self.precision, bits) + 32):
            if self.end.direction > 0 and self.branch.splits:
                values = [
                    sum((wave.beyond(edge, bits // 2) for wave in split.waves), ZERO)
                    for split in self.branch.splits
                ]
                others = [Cell(self.branch.steady, edge, INF)]
            elif self.end.is_enclosed:
                values = self.end.beyond(edge)
            elif self.is_estimated:
                return self.end.estimated(allowed, bits), []
            else:
                return None
            return (values, others) if are_within(values, allowed, bits) else None

    @cached_property
    def halves(self) -> list["Cell"]:
        with working_precision(self.precision + 64):
            middle = self._middle()
            if (
                max(middle.bits(), 1) > 4 * search_precision(self.branch.search_octaves)
                or self._is_hopeless()
            ):
                where = ball(self.branch.ray.anchor) + ball(self.branch.ray.step) * middle
                raise Undecided(
                    f"the function could not be bounded near x = {where.str(6, radius=False)}"
                )
        halvings = self._halvings + (not self._is_wide)
        return [
            Cell(self.branch, *ends, halvings)
            for ends in ((self.start, middle), (middle, self.stop))
        ]

    def _is_hopeless(self) -> bool:
        """Whether an edge is beyond u = 2^(±2^2000), where the tail of 1/(u·log²u) is 1e-602."""
        edges = (edge for edge in (self.start, self.stop) if edge.is_finite() and edge > 0)
        return any(log2_size(edge).bit_length() > 2000 for edge in edges)

    def _middle(self) -> arb:
        """Where to bisect. Towards 0 or ∞, log u soon doubles at each cut."""
        if self.start > 0 and self.stop.is_finite():
            return split_point(self.start, self.stop)
        direction, edge = (-1, self.stop) if self.start.is_zero() else (1, self.start)
        octaves = abs(log2_size(edge) - 1)
        if self.branch.splits and direction > 0:  # each further period costs nodes
            return 2 * edge
        octaves += max(2, octaves * (octaves >= 8))
        if self.end and not self.end.is_enclosed:
            octaves = min(octaves, self.end.search_octaves)
        return power_of_two(direction * octaves)


SAMPLES = (-0.96875, 0.0625, 0.96875)
"""The places in [−1, 1] at which a cell is sampled for `rough_size`."""


def rough_size(values: Sequence[arb]) -> arb:
    """A low guess at an integral's size, from its samples. It sets tolerances, and is no part of a bound."""
    return max((value.abs_lower() for value in values if value.is_finite()), default=ZERO) / 8


def are_within(values: Sequence[arb], allowed: Sequence[arb], bits: int) -> bool:
    """Whether each ball is within its allowed radius, or has this many correct bits."""
    return all(
        value.is_finite() and (value.rad() <= limit or value.rel_accuracy_bits() >= bits)
        for value, limit in zip(values, allowed, strict=True)
    )
