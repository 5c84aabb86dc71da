"""The integral of a formula by cases, over each range on which one case applies."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add
from typing import TYPE_CHECKING

from verify.judge.evaluation import ranges
from verify.judge.piecewise import weight_of
from verify.judge.writing import from_sympy
from verify.numerics.enclosure import Enclosure, Imprecise, Rigour
from verify.numerics.zeros import in_order
from verify.syntax.tree import (
    Binder,
    Call,
    Node,
    children,
    difference,
    has_head,
    number,
    substituted,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator


def _first_guard(body: Node) -> tuple[Binder, Node] | None:
    """One whose weight holds no other, with that weight."""
    for part in walk(body, into_bodies=False):
        if isinstance(part, Binder) and (weight := weight_of(part)):
            return _first_guard(weight) or (part, weight)
    return None


def _replaced(node: Node, old: Node, new: Node) -> Node:
    if node == old or not isinstance(node, Call | Binder):
        return new if node == old else node
    return replace(node, args=tuple(_replaced(arg, old, new) for arg in node.args))


def integral(evaluator: "Evaluator", node: Binder) -> Enclosure | None:
    """None if it has no guarded case, or the ends of that case are not found."""
    if not (first := _first_guard(node.body)):
        return None
    guard, weight = first
    if any(isinstance(part, Binder) for part in walk(weight)):
        return None
    switches = {children(p)[0] for p in walk(weight) if has_head(p, "sign") and p.free}
    changes = [ranges.sign_changes(evaluator, node, switch) for switch in switches]
    if not all(each.is_complete for each in changes):
        return None
    if not ranges.has_values(evaluator, replace(node, body=weight)):
        return None
    cuts = in_order({place for each in changes for place in each.points})
    areas = []
    for ends in pairwise([node.args[0], *map(from_sympy, cuts), node.args[1]]):
        piece = replace(node, args=ends)
        (inside,) = map(number, ranges.points_between(evaluator, piece, []))
        if [evaluator.signed(difference(end, inside)).sign for end in ends] != [-1, 1]:
            raise Imprecise("a case applies on too short a range")
        applies = evaluator.signed(substituted(weight, {node.variable: inside}))
        case = guard.body if applies.sign else number(0)
        area = evaluator(replace(piece, body=_replaced(node.body, guard, case)))
        areas.append(area.weakened(applies.rigour))
    is_proved = all(each.is_proved for each in changes)
    return reduce(add, areas).weakened(Rigour.CERTIFIED if is_proved else Rigour.CONFIRMED)
