"""The catalogue's densities in standard form. Each is even, and falls away from 0."""

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from verify.numerics.pieces import x


@dataclass(frozen=True)
class Shape:
    formula: sp.Expr
    variance: sp.Expr
    is_smooth: bool = True
    end: sp.Expr = sp.oo
    """The support is (−end, end)."""
    degrees: sp.Expr | None = None
    """The degrees of freedom, for Student's t."""


NORMAL = Shape(sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi), sp.S.One)
LAPLACE = Shape(sp.exp(-abs(x)) / 2, sp.Integer(2), is_smooth=False)
LOGISTIC = Shape(sp.sech(x / 2) ** 2 / 4, sp.pi**2 / 3)
SECH = Shape(sp.sech(sp.pi * x / 2) / 2, sp.S.One)
UNIFORM = Shape(sp.S.Half, sp.Rational(1, 3), is_smooth=False, end=sp.S.One)


@lru_cache(maxsize=256)
def student(nu: sp.Expr) -> Shape:
    peak = sp.gamma((nu + 1) / 2) / (sp.sqrt(nu * sp.pi) * sp.gamma(nu / 2))
    return Shape(
        peak * (1 + x**2 / nu) ** (-(nu + 1) / 2),
        nu / (nu - 2) if (nu - 2).is_positive else sp.oo,
        degrees=nu,
    )


@dataclass(frozen=True)
class Placed:
    """A shape with this mass, moved to a centre and stretched by a scale."""

    shape: Shape
    centre: sp.Expr = sp.S.Zero
    scale: sp.Expr = sp.S.One
    weight: sp.Expr = sp.S.One
