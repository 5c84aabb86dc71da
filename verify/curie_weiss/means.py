"""Evaluate a derived expression, whose means are over t = tanh(y + h), for one field."""

from dataclasses import dataclass
from functools import cache, lru_cache

import sympy as sp
from flint import arb

from derivations.curvature import h
from derivations.notation import E, Var
from derivations.tanh import t
from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.laws.standing import standing_mean
from verify.laws.tanh_moments import TanhMoments
from verify.numerics.balls import give_or_take, to_rational
from verify.numerics.closed_forms import tidy
from verify.numerics.pieces import x
from verify.numerics.quantity import GUARD_BITS, Encloser, rising_precision

SHIFT = sp.Symbol("y", real=True)
"""The shift y, for a mean that is not a polynomial in t and is written in h and y instead."""


@lru_cache(maxsize=256)
def _in_field(polynomial: sp.Expr, v: sp.Expr) -> sp.Expr:
    """The polynomial at t = tanh v, written so that nothing cancels where t is near ±1."""
    if polynomial in (1 - t, 1 + t):
        return 2 / (1 + sp.exp(-2 * v * polynomial.diff(t)))
    quotient, remainder = sp.div(polynomial, 1 - t**2, t)
    return (quotient / sp.cosh(v) ** 2 if remainder == 0 else polynomial).subs(t, sp.tanh(v))


@dataclass(frozen=True)
class Sign:
    value: int
    within: arb | None = None
    """For a zero that is seen but not proved, how small it is."""


class Means:
    """Evaluates E[...] at y = `shift`, or at y = 0 if that is None."""

    def __init__(
        self, law: Law, shift: Encloser | None = None, *, is_centred: bool = False
    ) -> None:
        self.law, self._shift, self._is_centred = law, shift, is_centred
        self._enclosures: dict[sp.Expr, tuple[int, arb]] = {}
        self._closed = cache(self._closed_mean)
        self._moments = TanhMoments(law)
        self.provided: set[sp.Expr] = set()
        """The conditions on free parameters of the closed forms handed out so far."""

    def _through_means(self, expression: sp.Expr) -> sp.Expr:
        """Replace Var t by means, in a form that does not cancel where t is near ±1."""
        spread = E(t**2) if self._is_centred else E(1 - t) * E(1 + t) - E(1 - t**2)
        return expression.subs(Var(t), spread)

    def _closed_mean(self, polynomial: sp.Expr) -> sp.Expr | None:
        form = None if self._shift else self.law.closed_mean(_in_field(polynomial, x))
        if form is None:
            return None
        self.provided |= form.provided
        return form.value

    def exact(self, expression: sp.Expr) -> sp.Expr | None:
        expression = self._through_means(expression)
        values = {}
        for mean in sorted(expression.atoms(E), key=sp.count_ops):
            values[mean] = self._closed(mean.args[0])
            if values[mean] is None:
                return None
        return tidy(expression.xreplace(values))

    def standing(self, expression: sp.Expr) -> sp.Expr:
        """The expression for a family of laws. Means without a closed form stay unevaluated."""
        expression, values = self._through_means(expression), {}
        for mean in expression.atoms(E):
            formula = _in_field(mean.args[0], x)
            if (closed := self._closed(mean.args[0])) is None:
                shown = formula.subs(x, h).replace(sp.cosh, lambda v: 1 / sp.sech(v))
                closed = standing_mean(self.law, shown, formula.__mul__)
            values[mean] = closed
        return expression.xreplace(values)

    def ball(self, expression: sp.Expr, bits: int, known: dict[sp.Expr, arb] | None = None) -> arb:
        expression = self._through_means(expression)
        with working_precision(bits + GUARD_BITS):
            means = {mean: self._mean(mean.args[0], bits) for mean in expression.atoms(E)}
            return ball(expression, means | (known or {}))

    def _mean(self, polynomial: sp.Expr, bits: int) -> arb:
        if self._enclosures.get(polynomial, (0,))[0] < bits:
            self._enclosures[polynomial] = bits, self._measured(polynomial, bits)
        return self._enclosures[polynomial][1]

    def _measured(self, polynomial: sp.Expr, bits: int) -> arb:
        """The mean at the midpoint of the ball y, widened by a bound on its change over y."""
        if self._shift is None:
            return self._moments.mean(polynomial, bits)
        y = self._shift(bits)
        if polynomial.has(SHIFT):
            value, slope = (
                self.law.mean(f.subs({h: x, SHIFT: to_rational(y)}), accuracy)
                for f, accuracy in ((polynomial, bits), (polynomial.diff(SHIFT), 32))
            )
            return value + give_or_take((2 * abs(slope) + y.rad()) * y.rad())
        mean = self._moments.mean(polynomial, bits, to_rational(y))
        # In y its slope is E[sech²·P′(t)], and sech² changes by at most exp(2|Δy|).
        steepness = sum(abs(int(c)) for c in sp.Poly(polynomial.diff(t), t).all_coeffs())
        sech_squared = mean if polynomial == 1 - t**2 else self._mean(1 - t**2, bits)
        return mean + give_or_take(steepness * sech_squared * (2 * y.rad()).expm1())

    def sign(self, mean: sp.Expr, bits: int) -> Sign:
        """The sign of an expression in means. Where it is zero, this tries for a proof."""
        for precision in rising_precision(bits, by_quadrature=bool(self.law.density)):
            value = self.ball(mean, precision)
            if value > 0 or value < 0:
                return Sign(1 if value > 0 else -1)
            if (
                precision == bits
                and (exact := self.exact(mean)) is not None
                and is_identically_zero(exact)
            ):
                return Sign(0)
        return Sign(0, value.abs_upper())
