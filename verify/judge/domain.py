"""The points that a claim's assumptions allow. The search and the proofs both work on it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.model import Laws
from verify.judge.relation import Relation
from verify.syntax.lines import root_of
from verify.syntax.tree import (
    Name,
    Node,
    Number,
    children,
    difference,
    substituted,
    walk,
)

Point = Mapping[Name, Node]
"""A formula without free names for each variable."""


@dataclass(frozen=True)
class Domain:
    variables: tuple[Name, ...]
    """The free variables. Their order survives renaming them, and swapping a relation's sides."""
    definitions: Mapping[Name, Node]
    """The variables that equalities eliminate, each as a formula in the free ones."""
    equations: Mapping[Name, Relation]
    """Other equalities. Each is solved for its variable, once the earlier ones have values."""
    conditions: tuple[Relation, ...]
    whole: tuple[Node, ...]
    """The formulas whose values must be whole numbers."""
    laws: tuple[Node, ...]
    """The laws in the claim. A point must give them valid parameters."""
    assumptions: tuple[Relation, ...]
    """As they were given."""

    def solved(self, node: Node) -> Node:
        return substituted(node, self.definitions)

    def is_whole(self, variable: Name) -> bool:
        return variable in self.whole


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
    """Solve an equality for a variable in which it is linear, with a constant nonzero slope.

    A variable that is a side by itself is preferred, and then a real one to an integer.
    """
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
