"""The integral of one formula."""

from functools import lru_cache

from flint import arb, ctx

from verify.formulas.tape import Computed
from verify.numerics.pieces import Piece, analytic_pieces
from verify.numerics.quadrature import integrate, survey_depth
from verify.numerics.survey import survey


def integral(pieces: tuple[Piece, ...], bits: int) -> arb:
    """The integral over analytic pieces, to 2^−bits of that of its absolute value."""
    if not pieces:
        return arb(0)
    tracks = survey(pieces, survey_depth(bits))
    return integrate(tracks, lambda ray: ray.tape([ray.formula]).columns, bits)[0]


class Area(Computed):
    """The integral of a formula between two points, as a constant."""

    def enclosure(self) -> arb:
        # Rounded up and capped, so that the many precisions of one job share a few integrals.
        return _area(Piece(*self.data), min(2 ** ctx.prec.bit_length(), 4096))


@lru_cache(maxsize=64)
def _area(piece: Piece, bits: int) -> arb:
    return integral(tuple(analytic_pieces(piece)), bits)
