"""The means of polynomials in t = tanh(y + h)."""

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp
from flint import arb

from derivations.tanh import t
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.certified.enclosure import enclosed_means
from verify.laws.certified.kernels import Monomial, TanhProducts
from verify.laws.certified.shapes import Placed
from verify.laws.law import Atom
from verify.numerics.quantity import GUARD_BITS

_SIMPLE = {1 - t: Monomial(1, 0, 0), 1 + t: Monomial(0, 1, 0), t**2: Monomial(0, 0, 2)}
_USUAL = (*_SIMPLE.values(), *(Monomial(1, 1, k) for k in range(3)))


@lru_cache(maxsize=256)
def _terms(polynomial: sp.Expr) -> dict[Monomial, sp.Expr]:
    """With the factor 1 − t² apart, so that nothing cancels where t is near ±1."""
    if polynomial == t:
        return {Monomial(0, 0, 1): sp.S.One}
    if polynomial in _SIMPLE:
        return {_SIMPLE[polynomial]: sp.S.One}
    quotient, remainder = sp.Poly(polynomial, t).div(sp.Poly(1 - t**2, t))
    terms = {Monomial(1, 1, k): c for (k,), c in quotient.terms()}
    terms |= {Monomial(0, 0, 0): remainder.eval(1), _SIMPLE[1 - t]: -remainder.nth(1)}
    return {monomial: c for monomial, c in terms.items() if c != 0}


class TanhMoments:
    """The monomials that are usually wanted share their nodes, and are kept."""

    def __init__(self, shapes: Sequence[Placed], atoms: Sequence[Atom] = ()) -> None:
        self._shapes, self._atoms = shapes, atoms
        self._known: dict[tuple[sp.Expr, Monomial], tuple[int, arb]] = {}

    def mean(
        self,
        polynomial: sp.Expr,
        bits: int,
        y: sp.Expr = sp.S.Zero,
        given: dict[sp.Expr, arb] | None = None,
    ) -> arb:
        """`given` has the values of any symbols in the coefficients."""
        terms = _terms(polynomial)
        with working_precision(bits + GUARD_BITS):
            if missing := [m for m in terms if self._known.get((y, m), (0,))[0] < bits]:
                monomials = list(dict.fromkeys([*_USUAL, *missing]))
                with working_precision(bits + GUARD_BITS + y.p.bit_length()):
                    kernel = TanhProducts(ball(y), monomials, is_relative=True)
                values, weights = (
                    [ball(getattr(a, part)) for a in self._atoms] for part in ("value", "weight")
                )
                means = zip(
                    enclosed_means(self._shapes, kernel, bits),
                    kernel.columns(values, weights),
                    strict=True,
                )
                for monomial, (mean, column) in zip(monomials, means, strict=True):
                    self._known[y, monomial] = bits, sum(column, mean)
            return sum((ball(c, given) * self._known[y, m][1] for m, c in terms.items()), arb(0))
