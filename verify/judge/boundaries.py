"""The values of a variable at which a condition turns, or a part of a claim vanishes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

import sympy as sp

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.effort import attempt
from verify.judge.asymptotics import as_limit, is_order_limit
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import Opaque, is_plain
from verify.judge.writing import from_sympy
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.zeros import Zeros, zeros
from verify.syntax.lines import root_of
from verify.syntax.tree import Binder, Name, Node, children, has_head

_MOST_ZEROS = 8
"""How many are kept on each side of 0."""
_TURNS = (10, 10**3, 10**9)
"""After how many periods the zeros of a periodic condition are taken again."""


def zeros_within(formula: sp.Expr, reach: sp.Expr = sp.oo) -> Iterator[Zeros]:
    """For each analytic piece of (−reach, 0) and (0, reach)."""
    for start, stop in ((sp.S.Zero, reach), (-reach, sp.S.Zero)):
        try:
            pieces = list(analytic_pieces(Piece(formula, start, stop)))
        except InputError:  # it has no value on a part of this half of the line
            continue
        yield from (zeros(p.formula, x, p.start, p.stop) for p in pieces)


@lru_cache(maxsize=256)
def boundary(gap: Node, variable: Name) -> list[Node]:
    """Points at which a condition on one variable, such as |x| ≤ 2, is an equality."""
    if root := root_of(gap, variable):
        return [root[0]]
    if not is_plain(gap):
        return []
    lower = Evaluator(64).lowering()
    lower.variables = {variable: x}
    with suppress(NoValue, Undecided, Opaque):
        formula = lower(gap)
        period = formula.has(sp.sin, sp.cos, sp.tan) and attempt(
            partial(sp.periodicity, formula, x)
        )
        # A little over one period, which holds a zero at its end too.
        found = zeros_within(formula, period * sp.Rational(9, 8) if period else sp.oo)
        points = [point for each in found for point in each.points[:_MOST_ZEROS]]
        shifts = (side * turns * period for turns in _TURNS for side in (1, -1)) if period else ()
        far = [point + shift for shift in shifts for point in points[:2]]
        return list(map(from_sympy, (*points[: 4 * _MOST_ZEROS], *far)))
    return []


def linear_zeros(node: Node, variable: Name) -> Iterator[Node]:
    """Those of its sums. Within a limit they are limits too, since a n − 7n + 1 turns at a = 7."""
    if has_head(node, "add") and variable in node.free and (root := root_of(node, variable)):
        yield root[0]
    for zero in chain(*(linear_zeros(child, variable) for child in children(node))):
        if isinstance(node, Binder) and node.head.endswith("limit") and node.variable in zero.free:
            limit = replace(node, body=zero)
            yield from [as_limit(limit) if is_order_limit(limit) else limit] * is_plain(zero)
        else:
            yield zero
