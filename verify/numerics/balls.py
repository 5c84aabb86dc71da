"""Small operations on Arb balls, and decisions about exact constants."""

import math
from functools import lru_cache

import mpmath
import sympy as sp
from flint import arb

from verify.errors import Undecided
from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import MOST_EXPONENT, Computed, ball

BITS_PER_DIGIT = math.log2(10)


def power_of_two(exponent: int) -> arb:
    return arb((1, exponent))


def give_or_take(radius: arb) -> arb:
    """The ball [−|radius|, |radius|]."""
    return arb(0, radius.abs_upper())


def log2_size(value: arb) -> int:
    """An integer just above log₂|value|, for a finite ball that is not exactly zero."""
    if not value.is_finite():
        raise Undecided("a value could not be bounded")
    mantissa, exponent = value.abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)


def to_rational(value: arb) -> sp.Rational:
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > MOST_EXPONENT:
        raise Undecided("a value is too far from 1 to go on with")
    return sp.Integer(int(mantissa)) * sp.Integer(2) ** int(exponent)


def to_mpf(value: arb) -> mpmath.mpf:
    """The midpoint with all its bits, whatever mpmath's precision is."""
    mantissa, exponent = value.mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def split_point(low: arb, high: arb) -> arb:
    """Where to bisect: at 0 if that is inside, near the geometric mean if high/low > 4."""
    if low < 0 < high:
        return arb(0)
    if low < 0 and high <= 0:
        return -split_point(-high, -low)
    if low > 0 and high > 4 * low:
        return power_of_two((log2_size(low) + log2_size(high)) // 2 - 1)
    if low.is_zero() and high > 4:
        return arb(1)
    return ((low + high) / 2).mid()


def is_plainly_positive(node: sp.Expr) -> bool:
    """Whether its form shows it positive. This is quick, and works on values too small for Arb."""
    if node.is_Add or node.is_Mul:
        return all(map(is_plainly_positive, node.args))
    return isinstance(node, sp.exp | sp.cosh | sp.sech) or bool(node.is_Rational and node.p > 0)


@lru_cache(maxsize=4096)
def sign_of(constant: sp.Expr) -> int:
    """The sign of an exact real number. Zero is returned only on proof."""
    if constant.is_Rational or constant in (sp.oo, -sp.oo):
        return int(sp.sign(constant))
    if is_plainly_positive(constant):
        return 1
    precisions = (64, 512) if constant.has(Computed) else (64, 512, 4096, 32768)
    for bits in precisions:
        with working_precision(bits):
            value = ball(constant)
        if value > 0 or value < 0:
            return 1 if value > 0 else -1
        if bits == 512 and is_identically_zero(constant):
            return 0
    raise Undecided(f"{to_text(constant)[:200]} seems to be zero, but no proof was found")


@lru_cache(maxsize=1024)
def height(*expressions: sp.Expr) -> int:
    """About Σ |log₂|c|| over the constants c in these expressions, capped at 4000.

    It estimates by how many octaves (factors of 2) they can move a feature from the unit scale.
    """
    total = 0
    constants: set[sp.Expr] = set()
    for expression in expressions:
        walk = sp.preorder_traversal(expression)
        for node in walk:
            if node.is_number:
                constants.add(node)
                walk.skip()
    with working_precision(64):
        for constant in constants:
            size = ball(constant)
            if size.is_finite() and not size.is_zero():
                total += abs(log2_size(size) - 1)
    return min(total, 4000)


def only_integer(value: arb) -> int | None:
    """The integer in a narrow ball, if any. Arb's `unique_fmpz` aborts on an extreme exponent."""
    if not (value.rad() < 0.25 and abs(value) < power_of_two(10**5) and value.contains_integer()):
        return None
    return int((value.mid() + 0.5).mid().floor().mid().fmpz())
