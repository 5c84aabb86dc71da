"""Stated limits on a formula, checked before SymPy is given work that it could not finish."""

import sympy as sp
from flint import arb

from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball

MAX_EXPONENT = 10_000
MAX_EXACT_DIGITS = 4000
MAX_TERMS = 1000


def _digits(number: sp.Rational) -> float:
    # 0.30103 is log₁₀ 2.
    return float(max(number.p.bit_length(), number.q.bit_length()) * 0.30103)


def check_power(base: sp.Expr, exponent: sp.Expr) -> None:
    """Refuse a power before it is formed."""
    if base is sp.E:
        # SymPy turns exp(c·log b) into b^c.
        for term in sp.Add.make_args(exponent):
            factor, rest = term.as_coeff_Mul()
            if isinstance(rest, sp.log) and rest.args[0].as_coeff_Mul()[0] != 1:
                check_power(rest.args[0], factor)
        return
    leading = exponent.as_coeff_Add()[0]
    if not leading.is_Rational:
        return
    if abs(leading) > MAX_EXPONENT:
        raise InputError(f"this exponent is beyond the limit of {MAX_EXPONENT}")
    numbers = [factor.as_base_exp() for factor in sp.Mul.make_args(base)]
    for number, power in numbers:
        if not (number.is_Rational and power.is_Rational) or abs(number) == 1:
            continue
        # Taking a root of order q, SymPy forms q-th powers of the number's repeated factors.
        if _digits(number) * abs(leading * power) > MAX_EXACT_DIGITS or leading.q > 10**6:
            raise InputError(f"this power needs more than {MAX_EXACT_DIGITS} exact digits")


def check_value(value: sp.Expr) -> None:
    """Refuse a value that is undefined, not real, or too large to go on with."""
    if value.has(sp.zoo, sp.nan) or isinstance(value, sp.AccumBounds):
        raise InputError("this is undefined")
    if value.is_Rational and _digits(value) > MAX_EXACT_DIGITS:
        raise InputError(f"this number needs more than {MAX_EXACT_DIGITS} exact digits")
    for factor in sp.Mul.make_args(value):
        if factor.is_Pow and factor.exp.is_Rational and abs(factor.exp) > MAX_EXPONENT:
            raise InputError(f"this exponent is beyond the limit of {MAX_EXPONENT}")
    if value.has(sp.I):
        raise InputError("this is not a real number")
    if value.is_number and not value.has(sp.oo, -sp.oo) and not check_size(value):
        raise InputError("this is not a real number")


def check_size(number: sp.Expr) -> bool:
    """Refuse a constant that SymPy would take for ever to evaluate. False if it has no real value."""
    # Arb needs as many bits as a huge argument has before it can size the result.
    for bits in (256, 4 * MAX_EXACT_DIGITS):
        try:
            with working_precision(bits):
                size, limit = abs(ball(number)), arb(10) ** MAX_EXACT_DIGITS
        except InputError:  # a sum, a mean or the like has no size yet
            return True
        if size > limit or 0 < size < 1 / limit:
            raise InputError(f"this number is beyond the limit of 1e±{MAX_EXACT_DIGITS}")
        if size.is_finite() and (size.is_zero() or not size.contains(0)):
            break
    return size.is_finite()


def check_count(value: sp.Expr) -> None:
    """Refuse a factorial, a Stirling number or the like whose exact value would be enormous."""
    if value.is_Rational and abs(value) > MAX_TERMS:
        raise InputError(f"this argument is beyond the limit of {MAX_TERMS}")
