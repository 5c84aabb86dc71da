"""Turn what a Python caller passes for a number into an exact expression."""

import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import mpmath
import sympy as sp

from verify.errors import InputError
from verify.formulas.parser import parse
from verify.formulas.vocabulary import symbol
from verify.syntax.names import CONSTANTS, FUNCTIONS, is_symbol
from verify.syntax.reader import identifier

Value: TypeAlias = str | int | float | Fraction | Decimal | mpmath.mpf | sp.Expr
Settings: TypeAlias = Mapping[str, Value] | None


def with_exact_decimals(formula: sp.Expr) -> sp.Expr:
    return formula.xreplace(
        {number: sp.Rational(str(number)) for number in formula.atoms(sp.Float)}
    )


def symbols_in(*given: object) -> tuple[sp.Symbol, ...]:
    """The SymPy symbols in a caller's arguments, so that a result can be written in them."""
    return tuple(s for each in given if isinstance(each, sp.Basic) for s in each.atoms(sp.Symbol))


def exact(value: Value, names: Mapping[str, sp.Expr] | None = None) -> sp.Expr:
    """A float counts as the decimal that it prints as, so 0.3 is 3/10.

    >>> exact(0.3), exact("pi/2")
    (3/10, pi/2)
    """
    if isinstance(value, sp.Expr):
        known = names or {}
        renamed = {s: known.get(s.name, symbol(s.name)) for s in value.free_symbols}
        return with_exact_decimals(value).xreplace(renamed)
    if (closed := getattr(value, "exact", None)) is not None:  # one of our own results
        return exact(closed, names)
    if hasattr(value, "evidence"):
        raise InputError(
            f"{value} is rounded, and what follows from it would be wrong in its last digits. "
            "Give its .text to mean that decimal"
        )
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return sp.Rational(*mpmath.libmp.to_rational(value._mpf_))
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real | Decimal):
        raise InputError(f"expected a number or a formula, not {type(value).__name__}")
    if isinstance(value, float) and math.isfinite(value):
        return sp.Rational(*Decimal(str(value)).as_integer_ratio())
    return parse(str(value), names)


def parameter_name(typed: str) -> str:
    name = identifier(str(typed))
    if not name or name in (*CONSTANTS, "x", "h") or (name in FUNCTIONS and not is_symbol(name)):
        raise InputError(f"{typed!r} cannot be the name of a parameter")
    return name


def read_settings(settings: Settings) -> dict[str, sp.Expr]:
    """Values for parameters. Each may use those before it."""
    names: dict[str, sp.Expr] = {}
    for typed, value in (settings or {}).items():
        names[parameter_name(typed)] = exact(value, names)
    return names


def whole_number(name: str, value: Value, least: int, most: int) -> int:
    """
    >>> whole_number("n", "1e3", 1, 10**6)
    1000
    """
    number = exact(value)
    if not (number.is_Integer and least <= number <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:.12g}, not {value}")
    return int(number)
