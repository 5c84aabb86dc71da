"""The catalogue's densities in standard form, each with its exact tail and a bound off the real line."""

from dataclasses import dataclass
from typing import ClassVar

import sympy as sp
from flint import arb, ctx

from verify.formulas.intervals import INF, ONE, ZERO
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.pieces import x


def sech_bound(gap: arb, height: arb) -> arb:
    """Of |sech z| for |Re z| ≥ gap and |Im z| ≤ height, from |cosh z|² = sinh²(Re z) + cos²(Im z)."""
    # Arb cannot tell sinh of a huge number from zero, and a smaller gap only weakens the bound.
    rise = min(max(gap.lower(), ZERO), arb((1, ctx.prec // 2))).sinh()
    turn = height.upper().cos() if height < arb.pi() / 2 else ZERO
    square = (rise * rise + turn * turn).lower()
    return square.rsqrt().upper() if square > 0 else INF


@dataclass(frozen=True)
class Shape:
    """An even density that falls away from 0."""

    kinks: ClassVar[tuple[int, ...]] = ()
    end: ClassVar[sp.Expr] = sp.oo

    @property
    def formula(self) -> sp.Expr:
        raise NotImplementedError

    @property
    def variance(self) -> sp.Expr:
        raise NotImplementedError

    def beyond(self, u: arb) -> arb:
        """The mass to the right of u ≥ 0."""
        raise NotImplementedError

    def bound(self, low: arb, height: arb) -> arb:
        """Of its right half, continued to Re z ≥ low and |Im z| ≤ height. Infinite if that fails."""
        raise NotImplementedError


class Normal(Shape):
    formula = sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi)
    variance = sp.S.One

    def beyond(self, u: arb) -> arb:
        return (u / arb(2).sqrt()).erfc() / 2

    def bound(self, low: arb, height: arb) -> arb:
        gap = max(low.lower(), ZERO)
        return ((height * height - gap * gap) / 2).upper().exp() * 2 / 5


class Laplace(Shape):
    formula = sp.exp(-abs(x)) / 2
    variance = sp.Integer(2)
    kinks = (0,)

    def beyond(self, u: arb) -> arb:
        return (-u).exp() / 2

    def bound(self, low: arb, height: arb) -> arb:
        return (-low).exp() / 2


class Logistic(Shape):
    formula = sp.sech(x / 2) ** 2 / 4
    variance = sp.pi**2 / 3

    def beyond(self, u: arb) -> arb:
        return 1 / (1 + u.exp())

    def bound(self, low: arb, height: arb) -> arb:
        return sech_bound(low / 2, height / 2) ** 2 / 4


class Sech(Shape):
    formula = sp.sech(sp.pi * x / 2) / 2
    variance = sp.S.One

    def beyond(self, u: arb) -> arb:
        return (-arb.pi() * u / 2).exp().atan() * 2 / arb.pi()

    def bound(self, low: arb, height: arb) -> arb:
        return sech_bound(arb.pi() * low / 2, arb.pi() * height / 2) / 2


class Uniform(Shape):
    formula = sp.S.Half
    variance = sp.Rational(1, 3)
    kinks = (-1, 1)
    end = sp.S.One

    def beyond(self, u: arb) -> arb:
        return (1 - u).nonnegative_part() / 2

    def bound(self, low: arb, height: arb) -> arb:
        return ZERO if low > 1 else ONE / 2


@dataclass(frozen=True)
class Student(Shape):
    nu: sp.Expr

    @property
    def formula(self) -> sp.Expr:
        nu = self.nu
        peak = sp.gamma((nu + 1) / 2) / (sp.sqrt(nu * sp.pi) * sp.gamma(nu / 2))
        return peak * (1 + x**2 / nu) ** (-(nu + 1) / 2)

    @property
    def variance(self) -> sp.Expr:
        return self.nu / (self.nu - 2) if (self.nu - 2).is_positive else sp.oo

    def beyond(self, u: arb) -> arb:
        if u.is_zero():
            return ONE / 2
        wanted = ctx.prec
        # The hypergeometric series behind the incomplete beta function can cancel.
        for bits in (wanted + 32, 2 * wanted + 256, 4 * wanted + 4096):
            with working_precision(bits):
                nu = ball(self.nu)
                mass = (nu / (nu + u * u)).beta_lower(nu / 2, ONE / 2, regularized=1) / 2
            if mass.rel_accuracy_bits() > wanted - 8:
                break
        return mass

    def bound(self, low: arb, height: arb) -> arb:
        """For z = a + ib, |ν + z²|² = (ν − a² − b²)² + 4νa². The peak is below that of the normal."""
        nu, gap = ball(self.nu), max(low.lower(), ZERO)
        # At each b it grows with a, and in b it is least where the first term is nearest to zero.
        room = nu - gap * gap
        first = max((room - height * height).lower(), (-room).lower(), ZERO)
        base = ((first * first + 4 * nu * gap * gap).sqrt() / nu).lower()
        return base ** (-(nu + 1) / 2) * 2 / 5 if base > 0 else INF


@dataclass(frozen=True)
class Placed:
    """A shape with this mass, moved to a centre and stretched by a scale."""

    shape: Shape
    centre: sp.Expr = sp.S.Zero
    scale: sp.Expr = sp.S.One
    weight: sp.Expr = sp.S.One
