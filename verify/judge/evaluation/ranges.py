"""Whether the body of a sum or an integral has values on its whole range: by algebra, or from zeros."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import TYPE_CHECKING

import sympy as sp

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.tape import ball
from verify.judge import existence
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import Lowering, Opaque
from verify.judge.model import Laws
from verify.judge.requirements import Requirement
from verify.judge.writing import name_of, written
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.pieces import Piece, all_zeros, analytic_pieces, x
from verify.numerics.zeros import Zeros, in_order
from verify.syntax.tree import INFINITY, MINUS_INFINITY, Binder, Call, Node, number, substituted

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_IRREGULAR = Fraction(47_017, 100_003)
"""A fraction near 1/2 that is unlikely to land on a special point."""


def as_end(node: Node, value: Enclosure) -> Node:
    """The node, or a literal ±∞ if that is its value."""
    return (MINUS_INFINITY, node, INFINITY)[value.infinity + 1]


def body_in_x(evaluator: "Evaluator", node: Binder) -> tuple[sp.Expr, Lowering]:
    """The body as a SymPy formula in x.

    If it holds sums, means or constants that depend on the variable, their closed forms are used.
    """
    lower = evaluator.lowering()
    lower.variables = {node.variable: x}
    try:
        formula = lower(node.body)
    except Opaque:
        exact = evaluator.exact()
        try:
            variable, inner = exact.over_range(node, exact.top)
            body = written(exact.finite(lambda: exact.form(node.body, inner)))
        except (Undecided, NoValue):
            raise Opaque from None
        lower.variables, lower.rigour = {name_of(variable): x}, max(lower.rigour, exact.rigour)
        formula = lower(body)
    if formula.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I):
        raise Undecided("an integrand holds a value that is not finite")
    return formula, lower


def _doubts(evaluator: "Evaluator", node: Binder, *, almost: bool) -> list[existence.Unmet]:
    exact = evaluator.exact()
    return list(
        existence.doubts(exact, node.body, exact.over_range(node, exact.top)[1], almost=almost)
    )


def sign_changes(evaluator: "Evaluator", node: Binder, formula: Node) -> Zeros:
    """The places within the range at which a formula may change its sign, in order."""
    try:
        lowered, lower = body_in_x(evaluator, replace(node, body=formula))
        pieces = list(analytic_pieces(Piece(lower.without_ratios(lowered), *map(lower, node.args))))
        found = list(map(all_zeros, pieces))
        ends = {end for piece in pieces for end in (piece.start, piece.stop)}
        places = in_order(ends.union(*(each.points for each in found)) - {*map(lower, node.args)})
    except (InputError, Undecided):
        return Zeros((), False)
    is_proved = lower.rigour == Rigour.CERTIFIED and all(each.is_proved for each in found)
    return Zeros(tuple(places), all(each.is_complete for each in found), is_proved)


def _changes(evaluator: "Evaluator", node: Binder, formula: Node) -> list[Fraction] | None:
    """Those places as fractions, if they can all be found."""
    found = sign_changes(evaluator, node, formula)
    return [fraction_of(ball(place)) for place in found.points] if found.is_complete else None


def points_between(
    evaluator: "Evaluator", node: Binder, changes: list[Fraction]
) -> Iterator[Fraction]:
    """One between each two changes of sign, or for a sum the integers around them."""
    start, stop = (
        None if end.infinity else end.fraction or fraction_of(end.ball)
        for end in map(evaluator, node.args)
    )
    known = [place for place in (*changes, start, stop) if place is not None]
    span = 1 + 2 * max((abs(place) for place in known), default=Fraction(0))
    edges = [-span if start is None else start, *changes, span if stop is None else stop]
    between = [a + (b - a) * _IRREGULAR for a, b in pairwise(edges)]
    if node.head == "integral":
        return iter(between)
    return (Fraction(rounded(p)) for p in (*edges, *between) for rounded in (floor, ceil))


def _is_cleared(
    evaluator: "Evaluator", node: Binder, part: Node, needed: Requirement | None
) -> bool:
    """Whether a part that may lack a value is shown to have one on the whole range."""
    changes = needed and _changes(evaluator, node, needed.formula)
    try:
        for place in points_between(evaluator, node, changes or []):
            there = substituted(part, {node.variable: number(place)})
            is_law = isinstance(there, Call) and isinstance(there.head, Laws)
            (evaluator.lowering().law if is_law else evaluator)(there)
    except Undecided:
        return False
    return changes is not None and (needed is None or _may_last(evaluator, node, needed))


def _may_last(evaluator: "Evaluator", node: Binder, needed: Requirement) -> bool:
    """False if an expansion shows that the requirement fails towards an infinite end.

    A zero can lie too far out for the search to find it.
    """
    exact = evaluator.exact()
    for end in (end for end in node.args if needed.is_necessary and evaluator(end).infinity):
        with suppress(Undecided, NoValue):
            (inner,) = exact.contexts_within(
                Binder("limit", node.variable, node.body, (end,)), exact.top
            )
            if inner.facts.signs(exact.form(needed.formula, inner)).isdisjoint(needed.signs):
                return False
    return True


def has_values(evaluator: "Evaluator", node: Binder) -> bool:
    """Whether the body is shown to be defined on the range. NoValue if it is shown not to be."""
    try:
        doubts = _doubts(evaluator, node, almost=node.head == "integral")
    except Undecided:
        return False
    return all([_is_cleared(evaluator, node, *doubt) for doubt in doubts])  # noqa: C419


def singular_points(evaluator: "Evaluator", node: Binder) -> list[Fraction]:
    """The points of the range at which the body may be singular, as far as they can be found."""
    formulas = (needed.formula for _, needed in _doubts(evaluator, node, almost=False) if needed)
    return [place for formula in formulas for place in _changes(evaluator, node, formula) or ()]
