"""Adaptive Gauss–Legendre quadrature with proved errors, for several integrands at once.

Cells are halved, largest possible mass first, until each is negligible by interval arithmetic, has a
shortcut, or lies within an ellipse on which one rule's error is proved small. No peak can hide from those
bounds. The rules are applied only then, when the sizes of the integrals are known.
"""

import math
from collections.abc import Iterable, Sequence
from operator import le
from typing import NamedTuple, Protocol, Self

from flint import arb

from verify.errors import Undecided
from verify.formulas.intervals import ZERO
from verify.formulas.precision import working_precision
from verify.numerics import gauss
from verify.numerics.agenda import Agenda
from verify.numerics.balls import give_or_take, log2_size, power_of_two
from verify.numerics.cells import Ellipse, are_within

MAX_CELLS = 20_000
_RADII = (2.25, 3, 4.5, 8, 20, 100, 10**4, 10**8)
"""The radii ρ of the Bernstein ellipses that are tried, in order."""
_MOST_NODES = 800
_GUARD_BITS = 12
"""Each cell gets the whole tolerance, and there may be hundreds."""
_MOST_LOST_BITS = 2**15
"""The most precision that is added against cancellation in an integrand."""


class Region(Protocol):
    """A `Cell`, or one whose integrands are multiplied by something."""

    @property
    def bounds(self) -> list[arb]: ...
    @property
    def is_estimated(self) -> bool:
        """Whether its shortcut is an estimate. Such a region waits for the final tolerance."""

    @property
    def sizes(self) -> list[arb]: ...
    @property
    def halves(self) -> Sequence[Self]: ...
    def ellipse(self, rho: float) -> Ellipse | None: ...
    def sums(self, degree: int, bits: int) -> list[arb]: ...
    def shortcut(
        self, allowed: Sequence[arb], bits: int
    ) -> tuple[list[arb], Sequence[Self]] | None: ...


class Part(NamedTuple):
    region: Region
    integrals: list[arb]


class _Rule(NamedTuple):
    nodes: float
    rho: float
    errors: list[arb]


def _cheapest_rule(region: Region, allowed: Sequence[arb], enough: float = 0) -> _Rule:
    """The ellipse whose bound needs the fewest nodes, or the first that needs at most `enough`."""
    best = _Rule(math.inf, 1, [])
    for rho in _RADII:
        if best.nodes <= enough or not (ellipse := region.ellipse(rho)):
            break
        ratios = [e / limit for e, limit in zip(ellipse.errors, allowed, strict=True) if e != 0]
        if not all(ratio.is_finite() for ratio in ratios):
            break
        excess = min(max([0, *map(log2_size, ratios)]), 10**9)
        if (nodes := 1 + excess / (2 * math.log2(rho))) >= best.nodes:
            break
        best = _Rule(nodes, rho, ellipse.errors)
    return best


class _Quadrature:
    def __init__(self, bits: int, units: Sequence[arb]) -> None:
        self._bits = bits + _GUARD_BITS
        self._most_nodes = min(16 + self._bits // 2, _MOST_NODES)
        self._allowed = self._tolerances(units)
        """The errors allowed in one cell. They rise as the mass is found."""
        self._lost_bits = 0

    def _tolerances(self, sizes: Iterable[arb]) -> list[arb]:
        return [size.abs_lower() * power_of_two(-self._bits) for size in sizes]

    def _raised_by(self, sizes: Iterable[arb]) -> list[arb]:
        return list(map(max, self._allowed, self._tolerances(sizes)))

    def _is_negligible(self, region: Region) -> bool:
        return all(map(le, region.bounds, self._allowed))

    def parts(self, roots: Iterable[Region], most: int) -> tuple[list[Part], list[Region]]:
        """The regions that matter, with their integrals, and the negligible regions."""
        agenda: Agenda[Region] = Agenda(
            most, f"the function has too many features to follow in {most} cells"
        )

        def add(regions: Iterable[Region]) -> None:
            for region in regions:
                sizes = [] if region.is_estimated else [b for b in region.bounds if b > 0]
                agenda.add(min(sizes, default=ZERO), region)

        add(roots)
        parts, planned = [], []
        for region in agenda:
            if self._is_negligible(region):
                planned.append(region)
            elif found := region.shortcut(self._allowed, self._bits):
                parts.append(Part(region, found[0]))
                self._allowed = self._raised_by(found[0])
                add(found[1])
            elif self._has_rule(region):
                planned.append(region)
            else:
                add(region.halves)
        negligible = list(filter(self._is_negligible, planned))
        parts += [Part(r, self._applied(r)) for r in planned if not self._is_negligible(r)]
        return parts, negligible

    def _has_rule(self, region: Region) -> bool:
        if not region.ellipse(_RADII[0]):
            return False
        allowed = self._raised_by(region.sizes)
        if has_rule := _cheapest_rule(region, allowed, self._most_nodes).nodes <= self._most_nodes:
            self._allowed = allowed
        return has_rule

    def _applied(self, region: Region) -> list[arb]:
        rule = _cheapest_rule(region, self._allowed, gauss.DEGREES[0])
        degree = gauss.DEGREES[gauss.degree_index(rule.nodes)]
        while self._lost_bits <= _MOST_LOST_BITS:
            precision = self._bits + 32 + self._lost_bits
            if are_within(sums := region.sums(degree, precision), self._allowed, self._bits):
                with working_precision(precision):
                    gain = arb(rule.rho) ** (2 - 2 * degree)
                    return [
                        s + give_or_take(e * gain) for s, e in zip(sums, rule.errors, strict=True)
                    ]
            self._lost_bits = 2 * self._lost_bits + 64
        raise Undecided("an integrand is lost in rounding error")


class Subdivision(NamedTuple):
    integrals: list[arb]
    parts: list[Part]
    """The regions that hold all but a negligible share of the integrals."""


def integrate(
    roots: Sequence[Region], bits: int, unit: arb = ZERO, most_cells: int = MAX_CELLS
) -> Subdivision:
    """Each integral to about 2^−bits of that of its absolute value, or of the unit if that is larger."""
    with working_precision(bits + _GUARD_BITS + 32):
        parts, negligible = _Quadrature(bits, [unit] * len(roots[0].bounds)).parts(
            roots, most_cells
        )
        rows = [part.integrals for part in parts]
        rows += [list(map(give_or_take, region.bounds)) for region in negligible]
        return Subdivision([sum(column, ZERO) for column in zip(*rows, strict=True)], parts)
