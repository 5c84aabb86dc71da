"""The local and global minima of H, in the variable y = √θ·x."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from flint import arb

from verify.curie_weiss.response import QUADRATURE_TERMS, Response
from verify.errors import Undecided
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.laws.law import Law
from verify.numerics.balls import BITS_PER_DIGIT, give_or_take, log2_size, power_of_two
from verify.numerics.quantity import Encloser
from verify.numerics.roots import NeedsPrecision, Root, isolate, polish

Found = TypeVar("Found")

MAX_CELLS = 1000
MOST_BITS = 768


@dataclass(frozen=True)
class Slope:
    """dH/dy = y/θ − T(y)."""

    response: Response
    theta: arb

    def taylor(self, point: arb, terms: int) -> list[arb]:
        linear = [point / self.theta, 1 / self.theta, *[arb(0)] * terms]
        return [a - b for a, b in zip(linear, self.response.taylor(point, terms), strict=False)]

    def remainder(self, cell: Interval, order: int) -> arb:
        return self.response.remainder(cell, order)

    def excludes_zero(self, cell: Interval) -> bool:
        """Both terms increase, so the ends of the cell bound them."""
        at_low, at_high = (self.response.taylor(end, 1)[0] for end in cell)
        return cell.low / self.theta > at_high or cell.high / self.theta < at_low

    def height(self, root: Root) -> arb:
        """H at a stationary point, less H(0)."""
        y, radius = root.where.mid(), root.where.rad()
        drift = give_or_take((1 + 1 / self.theta) * radius**2)
        return y * y / (2 * self.theta) - self.response.phi(y) + drift

    def stationary_points(self, origin_order: int) -> list[Root]:
        """All zeros of H′, or for a symmetric field those at y ≥ 0. |T| < 1 gives |y| < θ."""
        limit = power_of_two(log2_size(self.theta))
        span = Interval(arb(0) if self.response.law.is_symmetric else -limit, limit)
        roots = isolate(self, span, max(self.response.terms, 2 * origin_order + 2), MAX_CELLS)
        return [
            replace(r, where=arb(0)) if origin_order and r.where.contains(0) else r for r in roots
        ]

    def resolved_points(self, origin_order: int) -> list[Root]:
        """The stationary points, checked against the known order of the zero of H′ at 0."""
        points = self.stationary_points(origin_order)
        if sum(root.multiplicity for root in points if root.where.contains(0)) != origin_order:
            raise NeedsPrecision("the stationary points of H near 0 could not be told apart")
        return points

    def is_minimum(self, root: Root) -> bool:
        order = root.multiplicity
        return order % 2 == 1 and not self.taylor(root.where.mid(), order + 1)[order] < 0


@dataclass(frozen=True)
class Minima:
    """The global minima. For a symmetric field, −y is left out."""

    roots: tuple[Root, ...]
    digits_seen: int | None = None
    """Set if a tie or a multiple zero is not proved: the digits to which it was observed."""


@dataclass(frozen=True)
class Profile:
    """H at one θ against the mean spin m = y/θ, in double precision."""

    slope: Slope
    minima: list[tuple[float, bool]]
    """Each local minimum, and whether it is a global one."""

    def heights(self, spins: Iterable[float]) -> list[float]:
        with working_precision(self.slope.response.precision):
            points = ((m * self.slope.theta).mid() for m in spins)
            return [float(self.slope.height(Root(y, 1))) for y in points]


@dataclass(frozen=True)
class Landscape:
    law: Law
    is_centred: bool

    @lru_cache(maxsize=32)  # noqa: B019
    def response(self, bits: int) -> Response:
        return Response(self.law, bits, is_centred=self.is_centred)

    def searched(
        self,
        search: Callable[[Response], Found],
        is_sharp: Callable[[Found], bool],
        scale: arb,
        most: int,
    ) -> Found:
        """Repeat a search over |y| < scale with more bits, up to `most`, until its result is sharp."""
        # On a wide cell, Taylor's formula magnifies the error of each quadrature.
        margin = (
            min(QUADRATURE_TERMS * max(0, log2_size(scale) - 4), 1500) if self.law.density else 64
        )
        bits = 64
        while True:
            response = self.response(min(bits, most) + -(-margin // 32) * 32)
            try:
                with working_precision(response.precision):
                    found = search(response)
                if is_sharp(found) or bits >= most:
                    return found
            except NeedsPrecision:
                if bits >= most:
                    raise
            bits *= 4

    def global_minima(self, theta: Encloser, origin_order: int, bits: int) -> Minima:
        """The global minima at θ. `origin_order` is the known order of the zero of H′ at 0."""

        def search(response: Response) -> Minima:
            slope = Slope(response, theta(response.bits))
            points = slope.resolved_points(origin_order)
            minima = [root for root in points if slope.is_minimum(root)]
            if len(minima) > 1:
                heights = [slope.height(root) for root in minima]
                lowest = min(height.upper() for height in heights)
                minima = [
                    r for r, height in zip(minima, heights, strict=True) if not height > lowest
                ]
            if not minima:
                raise NeedsPrecision("the stationary points of H could not be told apart")
            is_sharp = len(minima) == 1 and all(
                r.multiplicity == 1 or r.where.is_zero() for r in points
            )
            return Minima(
                tuple(minima), None if is_sharp else int(response.bits / BITS_PER_DIGIT) - 10
            )

        return self.searched(
            search,
            lambda found: not found.digits_seen,
            theta(64),
            max(MOST_BITS if self.law.density else 4 * MOST_BITS, 3 * bits),
        )

    def stationary_points(self, theta: Encloser, origin_order: int) -> list[tuple[arb, bool]]:
        """Every stationary point y, with whether it is a minimum."""

        def search(response: Response) -> list[tuple[Root, bool]]:
            slope = Slope(response, theta(response.bits))
            return [(root, slope.is_minimum(root)) for root in slope.resolved_points(origin_order)]

        found = self.searched(
            search,
            lambda found: all(root.multiplicity == 1 or root.where.is_zero() for root, _ in found),
            theta(64),
            MOST_BITS,
        )
        if any(root.multiplicity > 1 and not root.where.is_zero() for root, _ in found):
            raise Undecided("two stationary points of H could not be told apart")
        return [
            (side * root.where, is_minimum)
            for root, is_minimum in found
            for side in ((-1, 1) if self.law.is_symmetric and not root.where.is_zero() else (1,))
        ]

    def minimiser(self, root: Root, theta: Encloser) -> Encloser:
        """The position y of a minimum, at any precision."""
        best = root

        def enclose(bits: int) -> arb:
            nonlocal best
            for precision in doubling(best.where.rel_accuracy_bits(), bits):
                response = self.response(precision + 16)
                with working_precision(response.precision):
                    best = polish(Slope(response, theta(precision + 16)), best, precision)
            return best.where

        return enclose


def doubling(known: int, wanted: int) -> list[int]:
    """The precisions by which Newton's method gets from the bits known to the bits wanted."""
    if wanted <= known:
        return []
    return [*(doubling(known, wanted // 2 + 16) if wanted > 128 else []), wanted]
