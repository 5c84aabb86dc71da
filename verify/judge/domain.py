"""The points that a claim's assumptions allow. The search and the proofs both work on it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.model import Laws
from verify.judge.resolution import Relation
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    number,
    substituted,
    walk,
)

Point = Mapping[Name, Node]
"""A formula without free names for each variable."""

_ZERO, _ONE = number(0), number(1)


@dataclass(frozen=True)
class Domain:
    variables: tuple[Name, ...]
    """In an order that depends neither on their names nor on which side is which."""
    definitions: Mapping[Name, Node]
    """The variables that equalities give in terms of those."""
    equations: Mapping[Name, Relation]
    """Other equalities. Each is solved for its variable, once the earlier ones have values."""
    conditions: tuple[Relation, ...]
    whole: tuple[Node, ...]
    """The formulas whose values must be whole numbers."""
    laws: tuple[Node, ...]
    """Their parameters must make them laws."""
    assumptions: tuple[Relation, ...]
    """As they were given."""

    def solved(self, node: Node) -> Node:
        return substituted(node, self.definitions)

    def is_whole(self, variable: Name) -> bool:
        return variable in self.whole


def _sum(terms: Iterable[Node]) -> Node:
    kept = [term for term in terms if term != _ZERO]
    return call("add", *kept) if len(kept) > 1 else kept[0] if kept else _ZERO


def _negative(node: Node) -> Node:
    if isinstance(node, Number):
        return Number(-node.value)
    return (
        node.args[0] if isinstance(node, Call) and node.head == "negate" else call("negate", node)
    )


def _product(left: Node, right: Node) -> Node:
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
            return _sum(slope for slope, _ in lines), _sum(intercept for _, intercept in lines)
        case "negate", _:
            return _negative(lines[0][0]), _negative(lines[0][1])
        case "multiply", (left, right) if variable not in left.free & right.free:
            factor, line = (left, lines[1]) if variable in right.free else (right, lines[0])
            return _product(factor, line[0]), _product(factor, line[1])
        case "divide", (_, below) if variable not in below.free:
            return _quotient(lines[0][0], below), _quotient(lines[0][1], below)
    return None


def root_of(node: Node, variable: Name) -> tuple[Node, Node] | None:
    """Where a linear function vanishes, and its slope."""
    line = linear(node, variable)
    return (_quotient(_negative(line[1]), line[0]), line[0]) if line and line[0] != _ZERO else None


def _shape(node: Node) -> str:
    """The formula without its names."""
    if isinstance(node, Name | Number):
        return str(node.depth if isinstance(node, Name) else f"#{node.value}")
    head = "" if isinstance(node.head, Laws) else node.head
    return f"{head}({','.join(map(_shape, children(node)))})"


def _in_order(relations: Sequence[Relation], laws: Sequence[Node]) -> list[Name]:
    sides: list[Node] = list(laws)
    for r in relations:
        sides += sorted((r.right, r.left) if r.sign in ">≥" else (r.left, r.right), key=_shape)
    names = (node for side in sides for node in walk(side) if isinstance(node, Name))
    return list(dict.fromkeys(name for name in names if not name.depth))


def _solution(
    equality: Relation, order: Sequence[Name], whole: Sequence[Node]
) -> tuple[Name, Node] | None:
    """For a variable that has a constant slope. One that is a side by itself, or is real, comes first."""
    sides = (equality.left, equality.right)
    candidates = [name for name in reversed(order) if name in equality.free]
    for name in sorted(candidates, key=lambda n: (n not in sides, n != sides[0], n in whole)):
        if (found := root_of(difference(*sides), name)) and not found[1].free:
            with suppress(NoValue, Undecided):
                if Evaluator(64)(found[1]).sign:
                    return name, found[0]
    return None


def domain_of(
    relations: Sequence[Relation],
    assumptions: Sequence[Relation],
    whole: Sequence[Node],
    laws: Sequence[Node],
) -> Domain:
    order = _in_order([*assumptions, *relations], laws)
    definitions: dict[Name, Node] = {}
    conditions: list[Relation] = []
    for assumption in assumptions:
        relation = assumption.at(definitions)
        if relation.sign == "=" and (solution := _solution(relation, order, whole)):
            definitions = {
                name: substituted(v, dict([solution])) for name, v in definitions.items()
            }
            definitions[solution[0]] = solution[1]
        else:
            conditions.append(relation)
    conditions = [relation.at(definitions) for relation in conditions]
    variables = [name for name in order if name not in definitions]
    equations: dict[Name, Relation] = {}
    for relation in (r for r in conditions if r.sign == "=" and r.free):
        equations.setdefault(max(relation.free, key=variables.index), relation)
    return Domain(
        tuple(variables),
        definitions,
        equations,
        tuple(conditions),
        tuple(dict.fromkeys(substituted(n, definitions) for n in whole if n.free <= {*order})),
        tuple(substituted(law, definitions) for law in laws),
        tuple(assumptions),
    )
