"""The integral of one formula."""

from functools import lru_cache

import sympy as sp
from flint import arb, ctx

from verify.formulas.intervals import INF
from verify.formulas.tape import Computed
from verify.numerics.pieces import Piece, analytic_pieces
from verify.numerics.quadrature import integrate, survey_depth
from verify.numerics.scales import reach
from verify.numerics.survey import Demands, survey
from verify.numerics.tails import explosion, probe


def integral(pieces: tuple[Piece, ...], bits: int, *, cancelling_bits: int = 0) -> arb:
    """The integral over analytic pieces, to 2^−bits of that of its absolute value.

    `cancelling_bits` is how much the terms of the formula are known to cancel.
    """
    if not pieces:
        return arb(0)
    if signs := {explosion(ray) for piece in pieces for ray in piece.rays()} - {0}:
        return sum((sign * INF for sign in signs), arb(0))
    tracks = survey(pieces, survey_depth(bits), Demands(cancels=cancelling_bits > 0))
    return integrate(
        tracks, lambda ray: ray.tape([ray.formula]).columns, bits, extra_bits=cancelling_bits
    )[0]


def diverges(pieces: tuple[Piece, ...]) -> bool:
    """Whether the integral is seen to be infinite at some end. It is far quicker than its value."""
    octaves = reach(*(part for p in pieces for part in (p.formula, p.start, p.stop)))
    return any(
        explosion(ray)
        or probe(ray.tape([ray.formula]).columns, octaves, direction, 32).divergence(0)
        for piece in pieces
        for ray in piece.rays()
        for direction in ((-1,) if ray.is_bounded else (-1, 1))
    )


class Area(Computed):
    """The integral of a formula between two points, as a constant."""

    def enclosure(self) -> arb:
        return _area(Piece(*self.data), shared_precision())


class _RoughArea(Area):
    def enclosure(self) -> arb:
        return _area(Piece(*self.data), 128)


def roughly(formula: sp.Expr) -> sp.Expr:
    """For a search that needs many bits for its points, but few for a normalising constant."""
    return formula.xreplace({area: _RoughArea(*area.data) for area in formula.atoms(Area)})


def shared_precision() -> int:
    """The working precision, rounded up and capped, so that one job needs only a few integrals."""
    return int(min(2 ** ctx.prec.bit_length(), 4096))


@lru_cache(maxsize=64)
def _area(piece: Piece, bits: int) -> arb:
    return integral(tuple(analytic_pieces(piece)), bits)
