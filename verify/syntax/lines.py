"""Formulas that are written as linear functions of a variable."""

from collections.abc import Iterable

from verify.syntax.tree import Call, Name, Node, Number, call, children, number

_ZERO, _ONE = number(0), number(1)


def sum_of(terms: Iterable[Node]) -> Node:
    """Without the terms that are 0."""
    kept = [term for term in terms if term != _ZERO]
    return call("add", *kept) if len(kept) > 1 else kept[0] if kept else _ZERO


def _negative(node: Node) -> Node:
    match node:
        case Number(value):
            return Number(-value)
        case Call("negate", (inner,)):
            return inner
        case Call("multiply", (Number(value), rest)) if value < 0:
            return product_of(Number(-value), rest)
    return call("negate", node)


def product_of(left: Node, right: Node) -> Node:
    """With a factor of 0 or 1 worked out."""
    if _ZERO in (left, right) or _ONE in (left, right):
        return _ZERO if _ZERO in (left, right) else left if right == _ONE else right
    return call("multiply", left, right)


def _quotient(above: Node, below: Node) -> Node:
    if (isinstance(below, Number) and below.value < 0) or (
        isinstance(below, Call) and below.head == "negate"
    ):
        return _quotient(_negative(above), _negative(below))
    return above if below == _ONE or above == _ZERO else call("divide", above, below)


def linear(node: Node, variable: Name) -> tuple[Node, Node] | None:
    """The slope and the intercept, if it is written as a linear function of the variable."""
    if variable not in node.free or node == variable:
        return (_ONE, _ZERO) if node == variable else (_ZERO, node)
    parts = [linear(arg, variable) for arg in children(node)] if isinstance(node, Call) else [None]
    lines = [part for part in parts if part]
    if len(lines) < len(parts) or not isinstance(node, Call):
        return None
    match node.head, node.args:
        case "add", _:
            return sum_of(slope for slope, _ in lines), sum_of(intercept for _, intercept in lines)
        case "negate", _:
            return _negative(lines[0][0]), _negative(lines[0][1])
        case "multiply", (left, right) if variable not in left.free & right.free:
            factor, line = (left, lines[1]) if variable in right.free else (right, lines[0])
            return product_of(factor, line[0]), product_of(factor, line[1])
        case "divide", (_, below) if variable not in below.free:
            return _quotient(lines[0][0], below), _quotient(lines[0][1], below)
    return None


def root_of(node: Node, variable: Name) -> tuple[Node, Node] | None:
    """The zero and the slope of a linear function. None if it is constant or not linear."""
    line = linear(node, variable)
    return (_quotient(_negative(line[1]), line[0]), line[0]) if line and line[0] != _ZERO else None
