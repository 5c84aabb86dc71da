"""Steps that hold only to the digits shown."""

from fractions import Fraction
from typing import NamedTuple

from verify.documents.readings import decimals
from verify.errors import Undecided
from verify.syntax.tree import (
    Call,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
)

_SLACK_OF_A_FORMULA = Fraction(1, 100)
"""The errors of a formula's decimals could add up to anything, so only this share of it is allowed."""


class Rounding(NamedTuple):
    """How far the true size of a decimal may lie from that shown, in units of its last place."""

    below: Fraction
    above: Fraction


STRICT = Rounding(Fraction(501, 1000), Fraction(1))
"""The inputs are exact. The result is rounded to the nearest, ties either way. A lone one with two or
more digits may be truncated.
"""
LENIENT = Rounding(Fraction(1), Fraction(1))
"""The result may be rounded up, and long inputs rounded too. That clears a step, but confirms none."""


def places(decimal: Number) -> int:
    return len(str(decimal.span).partition(".")[2])


def _with_number(node: Node, old: Number, new: Fraction) -> Node:
    if node is old:
        return Number(new)
    return (
        Call(node.head, tuple(_with_number(a, old, new) for a in node.args))
        if isinstance(node, Call)
        else node
    )


def _significant_digits(decimal: Number) -> int:
    return len(str(decimal.value * 10 ** places(decimal)))


def lone_number(result: Node) -> Number | None:
    """The number of a result such as 3, −0.25, 25% or 1.2 × 10⁵. The 1 of 1/2 is not one."""
    first, *rest = children(result) or (result,)
    if has_head(result, "negate"):
        return lone_number(first)
    is_percentage = has_head(result, "divide") and rest == [number(100)]
    is_scaled = has_head(result, "multiply") and all(
        has_head(each, "power") and children(each)[0] == number(10) for each in rest
    )
    if is_percentage or is_scaled:
        return lone_number(first)
    return result if isinstance(result, Number) else None


def gap_and_tolerance(left: Node, right: Node, rounding: Rounding) -> tuple[Node, Node]:
    """The tolerance is the sum of the effects of the errors of the decimals."""
    is_reversed = isinstance(left, Number) and children(right)[1:] != (number(100),)
    given, result = (right, left) if is_reversed else (left, right)

    def change(side: Node, decimal: Number, units: Fraction) -> Node:
        moved = _with_number(side, decimal, decimal.value + units / 10 ** places(decimal))
        return difference(moved, side)

    lone, is_lenient = lone_number(result), rounding == LENIENT
    shown = [d for d in ([lone] if lone else decimals(result)) if d not in decimals(given)]
    if not is_lenient:  # a short decimal beside longer ones is exact
        longest = max(map(_significant_digits, shown), default=0)
        shown = [each for each in shown if _significant_digits(each) == longest]
    inputs = [
        each
        for each in decimals(given)
        if is_lenient and each not in decimals(result)
        if _significant_digits(each) >= (2 if places(each) >= 3 else 3)
    ]
    is_coarse = lone and not is_lenient and _significant_digits(lone) == 1
    if lone and is_coarse and not (lone.value and places(lone)):
        raise Undecided("a single digit is meant as exact")
    may_be_truncated = is_lenient or (lone and not is_coarse)
    below, above = rounding if may_be_truncated else (rounding.below, rounding.below)
    centre, radius = (above - below) / 2, (above + below) / 2
    middle = call("add", 0, result, *(change(result, each, centre) for each in shown if centre))
    changes = [
        *(change(result, each, radius) for each in shown),
        *(change(given, each, Fraction(1, 2)) for each in inputs),
    ]
    if not changes:
        raise Undecided("none of its numbers is rounded")
    tolerance = call("add", 0, *(call("abs", each) for each in changes))
    if not (lone or is_lenient):
        slack = call("multiply", Number(_SLACK_OF_A_FORMULA), call("abs", result))
        tolerance = call("min", tolerance, slack)
    return call("abs", difference(given, middle)), tolerance
