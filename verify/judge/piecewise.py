"""A formula by cases, as a sum of values times indicators."""

from collections.abc import Sequence

from verify.judge.independent import all_of
from verify.judge.requirements import requirements
from verify.syntax.rules import row_of
from verify.syntax.tree import (
    GUARD,
    INFINITY,
    Binder,
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
    quotient,
    walk,
)


def _is_plainly_positive(node: Node) -> bool:
    if isinstance(node, Number):
        return node.value > 0
    is_closed = has_head(node, "pi", "e", "add", "multiply", "divide", "sqrt")
    return is_closed and all(map(_is_plainly_positive, children(node)))


def _is_always_finite(part: Node) -> bool:
    """Whether the operation has a finite value whenever its arguments do."""
    if not isinstance(part, Call):
        return not isinstance(part, Binder)
    is_elementary = isinstance(part.head, str) and not row_of(part.head) and part != INFINITY
    return is_elementary and all(_is_plainly_positive(r.formula) for r in requirements(part))


def _guarded(value: Node, weight: Node, depth: int) -> Node:
    """weight·value for a weight of 0 or 1, where the value need not exist if the weight is 0.

    In that case it is a guard: a sum from 1 to the weight, since an empty sum evaluates no term.
    """
    if all(map(_is_always_finite, walk(value))):
        return call("multiply", weight, value)
    return Binder("sum", Name(GUARD, depth), value, (number(1), call("floor", weight)))


def weight_of(node: Node) -> Node | None:
    """The weight of a guard. None for any other node."""
    is_guard = isinstance(node, Binder) and node.head == "sum" and node.variable.name == GUARD
    return children(children(node)[2])[0] if is_guard else None


def cases(values: Sequence[Node], indicators: Sequence[Node], depth: int) -> Node:
    """The first case that applies. A last value without a condition is for all that is left.

    A condition is evaluated only where all before it fail.
    """
    weights: list[Node] = []
    failed: list[Node] = []
    for indicator in indicators:
        weights.append(_guarded(indicator, all_of(failed), depth) if failed else indicator)
        is_guard = weight_of(weights[-1])
        failed.append(difference(1, weights[-1] if is_guard else indicator))
    weights += [all_of(failed) if failed else number(1)] * (len(values) > len(indicators))
    total = call("add", *(_guarded(v, w, depth) for v, w in zip(values, weights, strict=True)))
    return total if values[len(indicators) :] else quotient(total, call("add", *weights))
