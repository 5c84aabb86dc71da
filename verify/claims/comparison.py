"""Compare the two sides of a relation at a point."""

from dataclasses import dataclass

import sympy as sp
from flint import arb

from verify.claims.claim import Witness
from verify.claims.evaluation import Point
from verify.claims.statement import Relation
from verify.claims.substitution import Undefined, is_exact, replaced
from verify.errors import InputError, Undecided
from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Computed, ball
from verify.numerics.balls import BITS_PER_DIGIT, log2_size, to_rational
from verify.numerics.quantity import MAX_DIGITS, bits_for, rounded_text

AGREEMENT_DIGITS = 40
"""Sides that are not exact count as equal when they agree to this many digits."""
LIMIT_DIGITS = 4
"""The same for an extrapolated limit or infinite sum, which more precision does not improve."""


@dataclass(frozen=True)
class Comparison:
    holds: bool
    digits: int | None = None
    """How far the sides were seen to agree, if they were not told apart and not proved equal."""


def _sides(relation: Relation, point: Point, digits: int) -> tuple[sp.Expr, sp.Expr]:
    left, right = (point.number(side, digits) for side in (relation.left, relation.right))
    return (abs(left - right), relation.rounding) if relation.rounding else (left, right)


def _enclosed(number: sp.Expr) -> arb:
    try:
        return ball(number)
    except InputError:  # such as a Stirling number of a negative integer
        raise Undefined from None


def compare(
    relation: Relation, point: Point, digits: int = AGREEMENT_DIGITS, *, wants_proof: bool = False
) -> Comparison:
    signs = {-1, 0} if relation.rounding else relation.signs
    is_extrapolated = sp.Tuple(relation.left, relation.right).has(sp.Limit, sp.Sum, sp.Product)
    for working in (digits + 5, 3 * digits):
        left, right = _sides(relation, point, working)
        if {left, right} & {sp.oo, -sp.oo}:
            return Comparison(
                (0 if left == right else 1 if left is sp.oo or right is -sp.oo else -1) in signs
            )
        if left.is_Rational and right.is_Rational:
            return Comparison(int(sp.sign(left - right)) in signs)
        exact = is_exact(sp.Tuple(left, right))
        with working_precision(bits_for(MAX_DIGITS // 4 if exact else working)):
            a, b = _enclosed(left), _enclosed(right)
            if not (a - b).is_finite():
                raise Undefined
            if not a.overlaps(b):
                return Comparison((1 if a > b else -1) in signs)
            # Sides that both vanish are held to the same number of decimal places instead.
            scale = arb(1) if a.contains(0) or b.contains(0) else abs(a)
            decimals = (scale / (a - b).abs_upper()).log_base(10)
            agreed = (
                MAX_DIGITS if (a - b).is_exact() else int(max(0, min(MAX_DIGITS, float(decimals))))
            )
        if (
            exact
            and (wants_proof or 0 not in signs)
            and is_identically_zero(_unhidden(left - right))
        ):
            return Comparison(0 in signs)
        if 0 in signs and (agreed >= digits or (is_extrapolated and agreed >= LIMIT_DIGITS)):
            return Comparison(True, min(agreed, digits))
        if exact or is_extrapolated:
            break
    raise Undecided("the two sides could not be compared")


def _unhidden(number: sp.Expr) -> sp.Expr:
    small = (
        c
        for c in number.atoms(Computed)
        if len(c.data) == 2 and c.data[1] == 0 and abs(c.data[0]) < 1000
    )
    return replaced(number, {constant: constant.data[0] for constant in small})


def witness(relation: Relation, point: Point, digits: int) -> Witness:
    """The two sides at a counterexample, which must survive twice the precision."""
    if compare(relation, point, 2 * AGREEMENT_DIGITS).holds:
        raise Undecided("a counterexample did not survive a higher precision")
    working = max(digits + 10, AGREEMENT_DIGITS + 5)
    left, right = (point.number(side, working) for side in (relation.left, relation.right))
    with working_precision(bits_for(2 * working)):
        a, b = ball(left), ball(right)
        pattern = _pattern(a, b) if relation.sign == "=" and (a - b).is_finite() else None
        return Witness(point.described(), _shown(a, digits), _shown(b, digits), pattern)


def _shown(value: arb, digits: int) -> str:
    if not value.is_finite():
        return "inf" if value > 0 else "-inf"
    texts = (rounded_text(value, shown) for shown in range(digits, 0, -1))
    if text := next(filter(None, texts), None):
        return text
    # Only the order of the radius is shown, since the rest is rounding noise.
    return f"0 ± 1e{10 * (int(log2_size(value) / BITS_PER_DIGIT) // 10 + 1)}"


def _pattern(left: arb, right: arb) -> str | None:
    if not (left.contains(0) or right.contains(0)) and (factor := _simple(right / left)) not in (
        None,
        1,
    ):
        return f"the right side is {to_text(factor)} times the left"
    gap = right - left
    if (difference := _simple(gap)) is not None and not (left.is_zero() or right.is_zero()):
        return f"the right side is the left {'plus' if gap > 0 else 'minus'} {to_text(abs(difference))}"
    return (
        f"the right side less the left is {_shown(gap, 3)}"
        if abs(gap) < abs(left) / 10**9
        else None
    )


def _simple(value: arb) -> sp.Expr | None:
    """A short fraction, perhaps times a root or a power of π, that matches 25 digits."""
    if value.rel_accuracy_bits() < 90 or not 1e-9 < abs(value) < 1e9:
        return None
    for unit in (
        sp.S.One,
        sp.sqrt(2),
        sp.pi,
        1 / sp.pi,
        sp.sqrt(sp.pi),
        1 / sp.sqrt(sp.pi),
        sp.pi**2,
        sp.sqrt(2 * sp.pi),
    ):
        fraction = to_rational(value / ball(unit)).limit_denominator(10**4)
        if abs(ball(fraction * unit) / value - 1) < 1e-25:
            return fraction * unit
    return None
