"""Decide whether a number made of radicals and roots of unity is zero.

The norm of an algebraic integer is an integer. So one of degree d whose conjugates are at most M in
size is either zero or at least M^(1 − d) (Liouville's inequality), and enough digits tell which.
"""

from fractions import Fraction
from math import lcm, prod

from flint import acb, arb, fmpq

from verify.algebra.forms import Atom, Form, Polynomial, Rational
from verify.formulas.precision import working_precision

_MOST_BITS = 100_000


def _is_root_of_unity(atom: Atom) -> bool:
    return atom.kind == "cis" and atom.relation is not None and atom.relation[0] == 1


def is_algebraic(form: Form) -> bool:
    return all(
        _is_root_of_unity(atom) or (atom.kind == "root" and is_algebraic(atom.args[0]))
        for atom in form.atoms
    )


def _ball(number: Rational) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def _value(form: Form) -> acb:
    def power(atom: Atom, exponent: Rational) -> acb:
        if _is_root_of_unity(atom):
            return acb(_ball(exponent)).exp_pi_i()
        return acb(_value(atom.args[0]).real ** _ball(exponent))

    above, below = (
        sum((prod((power(*p) for p in m), start=acb(_ball(c))) for m, c in part.items()), acb(0))
        for part in (form.numerator, form.denominator)
    )
    return above / below


def approximately(form: Form) -> float:
    with working_precision(256):
        value = _value(form).real
    return float(value) if value.is_finite() else 0.0


def _heights(form: Form) -> tuple[arb, arb]:
    """Write the number as α/β with algebraic integers, and bound the conjugates of α and of β."""

    def of_polynomial(polynomial: Polynomial) -> tuple[arb, arb]:
        above, below = arb(0), arb(1)
        common = lcm(*(c.denominator for c in polynomial.values()))
        for monomial, coefficient in polynomial.items():
            top, bottom = abs(_ball(coefficient * common)), arb(1)
            for atom, exponent in monomial:
                if not _is_root_of_unity(atom):
                    u, v = (bound ** _ball(exponent) for bound in _heights(atom.args[0]))
                    top, bottom = top * u, bottom * v
            above, below = above * bottom + top * below, below * bottom
        return above, below * common

    (a, b), (c, d) = of_polynomial(form.numerator), of_polynomial(form.denominator)
    return a * d, b * c


def _degree(form: Form) -> int:
    """An upper bound on its degree over ℚ: the product of the orders of its roots."""
    orders: dict[Atom, int] = {}
    for part in (form, *(atom.args[0] for atom in form.all_atoms() if atom.kind == "root")):
        for monomial in (*part.numerator, *part.denominator):
            for atom, exponent in monomial:
                orders[atom] = lcm(orders.get(atom, 1), Fraction(exponent).denominator)
    return prod(orders.values())


def is_algebraic_zero(form: Form) -> bool:
    """True if the number is proved to be zero. False may also mean that it is too large to tell."""
    if not form:
        return True
    with working_precision(128):
        if not _value(form).contains(0) or (degree := _degree(form)) > _MOST_BITS:
            return False
        above, below = _heights(form)
        gap = (above.max(1) ** (1 - degree) / below.max(1)).lower()
        bits = 128 + 2 * int(float(-gap.log_base(2)))
    if bits > _MOST_BITS:
        return False
    with working_precision(bits):
        return bool(_value(form).abs_upper() < gap)
