"""Steps that hold only to the digits shown."""

from fractions import Fraction
from typing import NamedTuple

from verify.documents.readings import decimals
from verify.documents.terms import is_bare, size
from verify.errors import Undecided
from verify.syntax.tree import Call, Node, Number, call, children, difference, number, walk

_LONG_DECIMAL = 3
"""A decimal with at least this many places is taken to be rounded, even as an input."""


class Rounding(NamedTuple):
    """How far the true size of a decimal may lie from that shown, in units of its last place."""

    below: Fraction
    above: Fraction


NEAREST_OR_TRUNCATED = Rounding(Fraction(501, 1000), Fraction(1))
"""Just over a half below, since a tie may be rounded up."""
WITHIN_A_UNIT = Rounding(Fraction(1), Fraction(1))
"""Too wide to confirm a step, but an author may have rounded up, or rounded on the way."""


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


def _rounded_in(result: Node, rounding: Rounding) -> list[Number]:
    """The numbers of a result that may be rounded: not the 1 of 1/2, nor the 0.2 of 0.2/0.3."""
    numbers = [part for part in walk(result) if isinstance(part, Number)]
    if is_bare(result) or (size(result) == 2 and numbers[1:] == [number(100)]):
        return numbers[:1]
    is_scaled = number(10) in numbers
    return [
        each
        for each in decimals(result)
        if rounding == WITHIN_A_UNIT or is_scaled or each.value * 10 ** places(each) >= 10
    ]


def gap_and_tolerance(left: Node, right: Node, rounding: Rounding) -> tuple[Node, Node]:
    """The tolerance is the sum of the effects of the errors of the decimals.

    A long decimal on the side that is not the result may be off by half a unit.
    """
    is_reversed = isinstance(left, Number) and children(right)[1:] != (number(100),)
    given, result = (right, left) if is_reversed else (left, right)

    def change(side: Node, decimal: Number, units: Fraction) -> Node:
        moved = _with_number(side, decimal, decimal.value + units / 10 ** places(decimal))
        return difference(moved, side)

    shown = [each for each in _rounded_in(result, rounding) if each not in decimals(given)]
    inputs = [each for each in decimals(given) if each not in decimals(result)]
    centre, radius = (rounding.above - rounding.below) / 2, (rounding.above + rounding.below) / 2
    middle = call("add", 0, result, *(change(result, each, centre) for each in shown if centre))
    changes = [
        *(change(result, each, radius) for each in shown),
        *(change(given, each, Fraction(1, 2)) for each in inputs if places(each) >= _LONG_DECIMAL),
    ]
    if not changes:
        raise Undecided("none of its numbers is rounded")
    tolerance = call("add", 0, *(call("abs", each) for each in changes))
    return call("abs", difference(given, middle)), tolerance
