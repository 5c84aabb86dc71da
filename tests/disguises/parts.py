"""Random numbers and spellings, and what a case is."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from mpmath import mpf

LINE, HALF_LINE = (None, None), (0, None)
"""Ranges, in which None is an infinite end."""


@dataclass(frozen=True)
class Case:
    kind: str
    ask: Callable
    """Takes the digits, and gives an object with results."""
    expected: dict


def between(rng, low, high):
    return Decimal(f"{rng.uniform(low, high):.3g}")


def of_size(rng, least, most):
    """A number between these powers of ten."""
    return Decimal(f"{10 ** rng.uniform(least, most):.2e}")


def signed(rng, number):
    return number * rng.choice((-1, 1))


def value(number):
    return mpf(str(number))


def placement(rng):
    """A shift, often 0, and a scale. Their sizes lie within 0.5, 3 or 12 decades of 1."""
    decades = rng.choice((0.5, 3, 12))
    shift = rng.choice((Decimal(0), signed(rng, of_size(rng, -decades, decades))))
    return shift, of_size(rng, -decades, decades)


def standardised(rng, shift, scale):
    """(x − shift)/scale, as text in brackets."""
    less = f"x - {shift}" if shift >= 0 else f"x + {-shift}"
    return rng.choice(
        (f"(({less})/{scale})", f"(x/{scale} - ({shift})/{scale})", f"({scale}^(-1)*({less}))")
    )


def placed_ends(ends, shift, scale):
    """The ends of a range of z, as texts for the range of x = shift + scale·z."""
    return tuple(
        infinity if end is None else f"{shift} + ({end})*{scale}"
        for infinity, end in zip(("-inf", "inf"), ends, strict=True)
    )


_SPELLINGS = {
    "gauss": ("exp(-Z^2/2)", "e^(−Z²/2)", "1/sqrt(exp(Z**2))", "exp(-Z)*exp(Z - Z*Z/2)"),
    "abs": ("abs(Z)", "sqrt(Z^2)", "max(Z, -Z)", "(Z*sign(Z))"),
    "sech": ("sech(Z)", "(1/cosh(Z))", "(2/(exp(Z) + exp(-Z)))", "(2exp(Z)/(1 + exp(2Z)))"),
    "lorentz": ("(1/(1 + Z^2))", "((Z*Z + 1)^(-1))", "cos(atan(Z))^2", "exp(-log(1 + Z²))"),
}


def spelled(rng, name, z):
    return f"({rng.choice(_SPELLINGS[name]).replace('Z', z)})"
