"""Integrals of formulas over analytic pieces."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

import sympy as sp
from flint import arb, ctx

from verify.formulas.intervals import INF
from verify.formulas.tape import Computed, are_proved
from verify.numerics.cells import Branch, Cell, branch
from verify.numerics.pieces import Piece, Ray, analytic_pieces
from verify.numerics.quadrature import Subdivision, integrate

Integrands = Callable[[sp.Expr], Sequence[sp.Expr]]
"""Maps the formula of a piece to the formulas that are integrated over it."""


class Integrals:
    """Several integrals that share cells and nodes. `cancels` says that large terms cancel."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        integrands: Integrands = lambda f: [f],
        *,
        cancels: bool = False,
    ) -> None:
        self._all = [
            branch(ray, tuple(integrands(piece.formula)), cancels)
            for piece in pieces
            for ray in piece.rays()
        ]
        self._count = len(integrands(sp.S.One))
        self.infinity = cache(self._infinity)
        self.subdivision = lru_cache(maxsize=8)(self._subdivision)

    def _infinity(self, index: int = 0) -> arb | None:
        """±∞ if this integral diverges, NaN if it does so both ways, and None if it converges."""
        signs = {end.divergence(index) for each in self._all for end in each.ends} - {0}
        return sum((sign * INF for sign in signs), arb(0)) if signs else None

    @cached_property
    def _finite(self) -> list[int]:
        return [i for i in range(self._count) if self.infinity(i) is None]

    @cached_property
    def branches(self) -> list[Branch]:
        """The branch of each ray, with only the integrands whose integrals converge."""
        return [
            branch(each.ray, tuple(each.formulas[i] for i in self._finite), each.cancels)
            for each in self._all
        ]

    def is_proved(self, index: int = 0) -> bool:
        """Whether `ball` is a proved enclosure. If not, an end or a constant is only estimated."""
        if not all(are_proved(b.formulas[index], b.ray.anchor, b.ray.step) for b in self._all):
            return False
        if index in self._finite:
            return all(end.is_enclosed for each in self.branches for end in each.ends)
        return all(end.is_proved(index) for each in self._all for end in each.ends)

    def _subdivision(self, bits: int) -> Subdivision:
        if not self._all:
            return Subdivision([arb(0)] * self._count, [])
        return integrate([root for each in self.branches for root in each.roots], bits)

    def cells(self, bits: int) -> list[tuple[Cell, list[arb]]]:
        """The cells that are not negligible, each with its integrals."""
        return [(part.region, part.integrals) for part in self.subdivision(bits).parts]  # type: ignore[misc]

    def stretches(self, bits: int) -> dict[Ray, list[tuple[arb, arb]]]:
        """For each ray, the sorted intervals of u of its `cells`, without those at an end."""
        found: dict[Ray, list[tuple[arb, arb]]] = {each.ray: [] for each in self._all}
        for cell, _ in sorted(self.cells(bits), key=lambda pair: pair[0].start):
            found[cell.branch.ray] += [] if cell.end else [(cell.start, cell.stop)]
        return found

    def ball(self, bits: int, index: int = 0) -> arb:
        """The integral of this index, to about 2^−bits of the integral of the absolute value."""
        if (infinity := self.infinity(index)) is not None:
            return infinity
        return self.subdivision(bits).integrals[self._finite.index(index)]


integrals = lru_cache(maxsize=256)(Integrals)


class Area(Computed):
    """The integral of a formula between two points, as a constant."""

    @property
    def is_proved(self) -> bool:
        return _of_piece(*self.data).is_proved()

    def enclosure(self) -> arb:
        return _of_piece(*self.data).ball(shared_precision())


class _RoughArea(Area):
    def enclosure(self) -> arb:
        return _of_piece(*self.data).ball(128)


def roughly(formula: sp.Expr) -> sp.Expr:
    """The formula with its Area constants held to 128 bits, whatever the working precision."""
    return formula.xreplace({area: _RoughArea(*area.data) for area in formula.atoms(Area)})


def shared_precision() -> int:
    """The working precision, rounded up and capped, so that one job needs only a few integrals."""
    return int(min(2 ** ctx.prec.bit_length(), 4096))


@lru_cache(maxsize=64)
def _of_piece(formula: sp.Expr, start: sp.Expr, stop: sp.Expr) -> Integrals:
    return Integrals(list(analytic_pieces(Piece(formula, start, stop))))
