"""The means of polynomials in t = tanh(y + h)."""

from functools import lru_cache

import sympy as sp
from flint import arb

from derivations.tanh import t
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.laws.means import kernel_means
from verify.laws.tanh_kernels import Monomial, TanhProducts
from verify.numerics.balls import sign_of
from verify.numerics.quantity import GUARD_BITS

_SIMPLE = {1 - t: Monomial(1, 0, 0), 1 + t: Monomial(0, 1, 0), t**2: Monomial(0, 0, 2)}
_USUAL = (*_SIMPLE.values(), *(Monomial(1, 1, k) for k in range(3)))


@lru_cache(maxsize=256)
def _terms(polynomial: sp.Expr) -> dict[Monomial, sp.Expr]:
    """The coefficient of each monomial. 1 − t² is factored out, so nothing cancels near ±1."""
    if polynomial == t:
        return {Monomial(0, 0, 1): sp.S.One}
    if polynomial in _SIMPLE:
        return {_SIMPLE[polynomial]: sp.S.One}
    quotient, remainder = sp.Poly(polynomial, t).div(sp.Poly(1 - t**2, t))
    terms = {Monomial(1, 1, k): c for (k,), c in quotient.terms()}
    terms |= {Monomial(0, 0, 0): remainder.eval(1), _SIMPLE[1 - t]: -remainder.nth(1)}
    return {monomial: c for monomial, c in terms.items() if c != 0}


class TanhMoments:
    """Means for one law. The usual monomials are integrated together, and cached."""

    def __init__(self, law: Law) -> None:
        self._law = law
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
                found = self._means(list(dict.fromkeys([*_USUAL, *missing])), y, bits)
                self._known |= {(y, monomial): (bits, mean) for monomial, mean in found.items()}
            return sum((ball(c, given) * self._known[y, m][1] for m, c in terms.items()), arb(0))

    def _means(self, monomials: list[Monomial], y: sp.Expr, bits: int) -> dict[Monomial, arb]:
        with working_precision(bits + GUARD_BITS + y.p.bit_length()):
            kernel = TanhProducts(ball(y), monomials, unit=arb(0))
        components = self._law.components
        density = self._law.density
        if not (
            y == 0 and density and density.centre == 0 and all(c.anchor == 0 for c in components)
        ):
            return dict(zip(monomials, self._law.means(kernel, bits), strict=True))
        # Half of the density is enough: h → −h swaps 1 − t with 1 + t, and turns the sign of t.
        areas = kernel_means([c for c in components if sign_of(c.step) > 0], kernel, bits)
        half = dict(zip(monomials, areas, strict=True))
        return {
            m: sum(column, half[m] + (-1) ** m.tanh * half[Monomial(m.above, m.below, m.tanh)])
            for m, column in zip(monomials, kernel.columns(*self._law.atom_balls()), strict=True)
        }
