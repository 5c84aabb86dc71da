"""Whether a ratio stays bounded or vanishes: from its exact expansion, or from many decades of values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.algebra.forms import Form
from verify.errors import InputError, NoValue, Undecided
from verify.judge import asymptotics
from verify.judge.evaluation import limits, nearby, ranges
from verify.judge.exact import Exact, is_sequence, sides_of
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.numerics.enclosure import Enclosure, Imprecise, exactly
from verify.syntax.tree import Binder, Name, Node, difference, number

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_ZERO_DIGITS = {True: 10, False: 25}
"""The decimal places to which a limit must vanish, by whether it is of finite-size values."""
_CLEAR = 32
"""An estimated limit counts as finite if its error is this many times below max(|limit|, 1)."""


def _is_lasting(exact: Exact, node: Binder, coefficient: Form) -> bool:
    """Whether the coefficient is a nonzero constant, or keeps returning to a nonzero value."""
    if not coefficient.free:
        return bool((value := exact.signed_value(coefficient)) and exact.consulted(value).sign)
    return any(not value.contains(0) for value in limits.recurring_values(exact, node, coefficient))


def _by_values(evaluator: "Evaluator", node: Binder, side: int) -> Enclosure:
    limit = nearby.extrapolated(evaluator, asymptotics.as_limit(node), side)
    if limit.infinity:
        return exactly(0).weakened(limit.rigour)
    size, error = abs(limit.ball), limit.ball.rad()
    if asymptotics.asks_bounded(node):
        is_clear, holds = _CLEAR * error < size.max(1), True
    else:
        holds = size < 10.0 ** -_ZERO_DIGITS[nearby.is_of_finite_sizes(node)] and size.contains(0)
        is_clear = holds or size > _CLEAR * error
    if not is_clear:
        raise Imprecise("the values do not show the order")
    return exactly(int(holds)).weakened(limit.rigour)


def _has_no_bound(evaluator: "Evaluator", node: Binder, side: int) -> bool:
    """Whether, near the point, the denominator is identically 0 and the numerator is not 0."""
    exact = evaluator.exact()
    with suppress(NoValue, Undecided):
        parts = [replace(node, body=part) for part in asymptotics.compared(node)]
        inner = exact.contexts_within(node, exact.top)[-(side < 0)]
        return (
            not exact.form(parts[1].body, inner)
            and 0 not in inner.facts.signs(exact.form(parts[0].body, inner))
            and all(limits.has_values(evaluator, part, side) for part in parts)
        )
    return False


def fails_for_want_of_a_bound(evaluator: "Evaluator", node: Node) -> bool:
    """Whether an order limit fails because its bound is 0.

    The ratio has no value then, so this does not contradict a proof from its expansion.
    """
    if not (isinstance(node, Binder) and asymptotics.is_order_limit(node)):
        return False
    node, sides = approaches(evaluator, node)
    return any(_has_no_bound(evaluator, node, side) for side in sides)


def from_one_side(evaluator: "Evaluator", node: Binder, side: int) -> Enclosure:
    if _has_no_bound(evaluator, node, side):
        return exactly(0)
    exact = evaluator.exact()
    try:
        coefficient = exact.excess(node, side, exact.top)
        if coefficient is not None and not _is_lasting(exact, node, coefficient):
            raise Undecided("a term of an expansion may vanish")
    except Undecided:
        if is_plain(node.body):
            raise
        return _by_values(evaluator, node, side)
    return exactly(int(coefficient is None)).weakened(exact.rigour)


def approaches(evaluator: "Evaluator", node: Binder) -> tuple[Binder, list[int]]:
    """The order limit with its point evaluated, and the sides on which its ratio is defined."""
    point = evaluator(node.args[0])
    place = ranges.as_end(node.args[0], point)
    node = replace(
        node, args=(place, *node.args[1:]), head=node.head if point.infinity else "order limit"
    )
    if nearby.is_of_finite_sizes(node):
        return node, list(sides_of(node))
    sides = [side for side in sides_of(node) if limits.has_values(evaluator, node, side)]
    if not sides and point.infinity and not is_sequence(node):
        limits.check_is_a_sequence(evaluator, node)
        return approaches(evaluator, replace(node, head="sequence order limit"))
    if not (sides := sides or [s for s in sides_of(node) if _has_no_bound(evaluator, node, s)]):
        raise NoValue("the formulas have no value near the point, or both are 0")
    parts = [replace(node, body=part) for part in asymptotics.compared(node)]
    for side in {*sides_of(node)} - {*sides}:
        if all(limits.has_values(evaluator, part, side) for part in parts):
            raise Undecided("a formula is 0 on one side of the point; say which side is meant")
    return node, sides


def value(evaluator: "Evaluator", node: Binder) -> Enclosure:
    node, sides = approaches(evaluator, node)
    found = [from_one_side(evaluator, node, side) for side in sides]
    failures = [each for each in found if not each.sign]
    return min(failures, key=lambda e: e.rigour) if failures else max(found, key=lambda e: e.rigour)


def along(
    variable: Name, relations: Sequence[Relation], assumptions: Sequence[Relation]
) -> tuple[list[Relation], list[Relation]]:
    """Turn the assumptions on a limit's variable into a choice of side.

    Return the relations with that side, and the remaining assumptions.
    """
    from verify.judge.evaluation.evaluator import Evaluator

    node, exact = relations[0].left, Evaluator(160).exact()
    assert isinstance(node, Binder)
    own = [relation for relation in assumptions if variable in relation.free]

    def is_allowed(side: int) -> bool:
        with suppress(Undecided, NoValue):
            _, place, facts = exact.approaching(node.args[0], side, exact.top)
            near = exact.top.with_name(variable, place, facts)
            return all(
                facts.signs(exact.form(difference(*r.compared[:2]), near)) <= r.compared[2]
                for r in own
            )
        return False

    if not own:
        return list(relations), list(assumptions)
    if (
        node.args[0].free
        or any(r.free != {variable} for r in own)
        or not (sides := list(filter(is_allowed, sides_of(node))))
    ):
        raise InputError(
            f"an assumption on {variable.name} must hold on its way to the limit, and hold no other symbol, "
            "since those are fixed"
        )
    side = number(sides[0] if len(sides) == 1 else 0)
    ratios = (r.left for r in relations if isinstance(r.left, Binder))
    sided = (replace(each, args=(each.args[0], side, each.args[2])) for each in ratios)
    limited = [replace(r, left=left) for r, left in zip(relations, sided, strict=True)]
    return limited, [relation for relation in assumptions if relation not in own]
