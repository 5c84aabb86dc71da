"""All zeros of a smooth function on an interval, with their multiplicities.

The interval is halved until, on each cell, Taylor's theorem shows that some derivative has no
zero. By Rolle's theorem each lower derivative is then monotone between the zeros of the one above,
so its own zeros are bracketed. That finds flat and nearly double zeros as surely as simple ones.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from flint import arb, arb_poly, ctx

from verify.errors import Undecided
from verify.formulas.intervals import INF, Interval, absolute
from verify.formulas.tape import Tape
from verify.numerics.agenda import Agenda
from verify.numerics.balls import give_or_take, log2_size, power_of_two, split_point

MAX_CELLS = 4000
MAX_TERMS = 128
_WIDE = 16
"""Over a wider cell, a loose bound on the remainder may pass for a lack of precision."""


class NeedsPrecision(Undecided):
    """The same search may succeed with more bits."""


class Smooth(Protocol):
    def taylor(self, point: arb, terms: int) -> list[arb]:
        """The first Taylor coefficients at an exact point."""

    def remainder(self, cell: Interval, order: int) -> arb:
        """A bound over the cell on the Taylor coefficient of this order; not finite if unknown."""

    def excludes_zero(self, cell: Interval) -> bool:
        """A cheap test that may always answer False."""


@dataclass
class SmoothTape:
    """A tape as a smooth function. Its bounds are rigorous."""

    tape: Tape
    work_left: float = math.inf
    """The budget, in Taylor coefficients at 256 bits. A limit on cells alone allows minutes."""

    def taylor(self, point: arb, terms: int) -> list[arb]:
        self.work_left -= terms * (ctx.prec / 256) ** 1.5
        if self.work_left < 0:
            raise Undecided("the search for zeros is beyond the limit on work")
        return self.tape.taylor(point, terms)

    def remainder(self, cell: Interval, order: int) -> arb:
        return abs(self.taylor(cell.ball(), order + 1)[order])

    def excludes_zero(self, cell: Interval) -> bool:
        return self.tape.over(cell).excludes_zero()


@dataclass(frozen=True)
class Root:
    """A simple zero of the derivative of order `multiplicity − 1`.

    The derivatives below that one vanish there as far as the precision can tell.
    """

    where: arb
    multiplicity: int
    remainder_bound: arb = INF
    """A bound near the root on the Taylor coefficient of order `multiplicity + 1`."""


def isolate(
    function: Smooth, span: Interval, terms: int = 8, cells: int = MAX_CELLS
) -> Iterator[Root]:
    """The zeros in the closed interval, roughly in order of distance from 0."""
    complaint = "the zeros of a function could not be told apart"
    agenda: Agenda[Interval] = Agenda(cells, complaint)
    agenda.add(arb(0), span)
    found: list[Root] = []
    for cell in agenda:
        if function.excludes_zero(cell):
            continue
        # A tiny cell that is still unresolved may hold a zero flatter than the expansion is long.
        smallness = max(0, -log2_size(cell.high - cell.low) - 10)
        try:
            roots = _resolve(function, cell, min(MAX_TERMS, terms + smallness // 4))
        except NeedsPrecision:
            if not cell.high - cell.low > _WIDE:
                raise
            roots = None
        if roots is None:
            middle = split_point(*cell)
            if not cell.low < middle < cell.high:
                raise Undecided(complaint)
            for half in (Interval(cell.low, middle), Interval(middle, cell.high)):
                agenda.add(-absolute(half).low.mid(), half)
        for root in roots or ():
            if not any(root.where.overlaps(other.where) for other in found):
                found.append(root)
                yield root


def polish(function: Smooth, root: Root, bits: int) -> Root:
    """Narrow a root by the interval Newton method, as far as the function's accuracy allows."""
    where = root.where
    while not where.is_exact() and where.rel_accuracy_bits() < bits:
        narrower = _newton(function, root, where.mid(), where.rad())
        if not narrower.rad() < where.rad() / 2:
            break
        where = narrower
    return replace(root, where=where)


def follow(function: Smooth, root: Root) -> Root:
    """Where a simple root has moved, after a slight change in the function."""
    return replace(root, where=_enclose(function, 0, root.where.mid(), root.remainder_bound))


def _newton(function: Smooth, root: Root, point: arb, radius: arb) -> arb:
    """One interval Newton step, given that the root is within this radius of the point."""
    m = root.multiplicity
    *_, value, slope = function.taylor(point, m + 1)
    return point - value / (m * slope + give_or_take(m * (m + 1) * root.remainder_bound * radius))


def _resolve(function: Smooth, cell: Interval, terms: int) -> list[Root] | None:
    """The zeros in a cell, or None if it is too wide to tell."""
    remainder = function.remainder(cell, terms)
    if not remainder.is_finite():
        return None
    centre, radius = cell.ball().mid(), cell.ball().rad()
    coefficients = [*function.taylor(centre, terms), give_or_take(remainder)]
    bounds = _over_radius(coefficients, radius)
    order = next((k for k, bound in enumerate(bounds[:terms]) if not bound.contains(0)), None)
    if order is None:
        return None
    roots: list[Root] = []
    for level in reversed(range(order)):
        roots = _descend(function, cell, level, roots, bounds[level + 2].abs_upper())
    return roots


def _over_radius(coefficients: list[arb], radius: arb) -> list[arb]:
    """An enclosure of each Taylor coefficient, at every point within the radius."""
    if radius == 0:
        return coefficients
    sizes = [each.abs_upper() for each in coefficients]
    shifted = arb_poly(sizes)(arb_poly([radius, 1]))
    return [c + give_or_take(shifted[k] - sizes[k]) for k, c in enumerate(coefficients)]


def _descend(
    function: Smooth, cell: Interval, level: int, critical_points: list[Root], remainder_bound: arb
) -> list[Root]:
    """The zeros of the derivative of order `level`, which is monotone between those of the next."""
    ends = [
        Root(end, 0, remainder_bound)
        for end in cell
        if not any(t.where.contains(end) for t in critical_points)
    ]
    edges = sorted([*critical_points, *ends], key=lambda edge: edge.where.mid())
    values = [
        _over_radius(function.taylor(k.where.mid(), level + k.multiplicity + 2), k.where.rad())[
            level
        ]
        for k in edges
    ]
    roots = []
    for edge, value in zip(edges, values, strict=True):
        if not value.is_finite():
            raise Undecided("a function could not be evaluated near one of its zeros")
        if value.contains(0) and edge.multiplicity:
            roots.append(replace(edge, multiplicity=edge.multiplicity + 1))
        elif value.contains(0):
            roots.append(
                Root(_enclose(function, level, edge.where, remainder_bound), 1, remainder_bound)
            )
    for (left, at_left), (right, at_right) in pairwise(zip(edges, values, strict=True)):
        if at_left * at_right < 0:
            bracket = Interval(left.where.mid(), right.where.mid())
            roots.append(
                Root(
                    _solve(function, level, bracket, at_left < 0, remainder_bound),
                    1,
                    remainder_bound,
                )
            )
    return roots


def _enclose(function: Smooth, level: int, point: arb, remainder_bound: arb) -> arb:
    """Enclose a zero of the derivative of order `level`, by a short Newton step from the point."""
    *_, value, slope = function.taylor(point, level + 2)
    slope *= level + 1
    drift = (level + 1) * (level + 2) * remainder_bound * 2 * abs(value / slope)
    if not drift < abs(slope) / 4:
        raise NeedsPrecision("a function is lost in rounding error near one of its zeros")
    return point - value / (slope + give_or_take(drift))


def _solve(
    function: Smooth, level: int, bracket: Interval, rising: bool, remainder_bound: arb
) -> arb:
    """The one zero of a monotone derivative, by Newton's method kept inside the bracket."""
    low, high = bracket
    point = split_point(low, high)
    for step in range(4 * ctx.prec):
        *_, value, slope = function.taylor(point, level + 2)
        correction = value / ((level + 1) * slope)
        if value.contains(0) or abs(correction) < abs(point) * power_of_two(8 - ctx.prec):
            break
        low, high = (point, high) if (value < 0) == rising else (low, point)
        proposal = (point - correction).mid()
        # Every eighth step bisects, so the bracket shrinks even if Newton's method crawls.
        is_progress = low < proposal < high and step % 8 != 7
        point = proposal if is_progress else split_point(low, high)
    return _enclose(function, level, point, remainder_bound)
