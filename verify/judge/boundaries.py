"""The values of a variable at which a condition turns, or a part of a claim vanishes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from math import inf

import sympy as sp

from verify.algebra.forms import symbol
from verify.errors import NoValue, Undecided
from verify.formulas.effort import attempt
from verify.formulas.tape import ball
from verify.judge.asymptotics import limit_of
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.exact import Context, Exact
from verify.judge.lowering import Opaque, is_plain
from verify.judge.writing import from_sympy, name_of, written
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.zeros import Zeros, zeros
from verify.syntax.lines import root_of
from verify.syntax.tree import Binder, Name, Node, children, has_head, substituted, walk

_MOST_ZEROS = 16
"""How many are kept of a period, and how many periods are searched in full."""
_TURNS = (*range(7), 11, 1009, 10**9 + 7)
"""After how many periods the zeros of a periodic condition are taken. Primes avoid a claim's own period."""
_ROUGH = Evaluator(64)


def zeros_between(formula: sp.Expr, start: sp.Expr = -sp.oo, stop: sp.Expr = sp.oo) -> list[Zeros]:
    """For each piece on which it is analytic, on either side of 0, and then at the cuts."""
    halves = Piece(formula, start, stop).cut_at([sp.S.Zero] * bool(start < 0 < stop))
    pieces = [p for half in reversed(halves) for p in analytic_pieces(half, may_have_gaps=True)]
    ends = ((p.formula, end) for p in pieces for end in (p.start, p.stop) if end.is_finite)
    cuts = dict.fromkeys(
        end for f, end in ends if end != 0 and attempt(partial(f.subs, x, end)) == 0
    )
    return [*(zeros(p.formula, x, p.start, p.stop) for p in pieces), Zeros(tuple(cuts), True)]


def _of_each_period(formula: sp.Expr, period: sp.Expr, start: sp.Expr) -> list[sp.Expr]:
    # Two periods hold each zero, even one that falls on a cut in the first.
    found = zeros_between(formula, start, start + 2 * period + sp.Rational(1, 8))
    points = [point for each in found for point in each.points][:_MOST_ZEROS]
    return [p + side * turns * period for turns in _TURNS for side in (1, -1) for p in points]


@lru_cache(maxsize=256)
def boundary(gap: Node, variable: Name, low: float = -inf, high: float = inf) -> list[Node]:
    """Zeros of a formula in one variable, such as |x| − 2. They are sought between `low` and `high`."""
    if root := root_of(gap, variable):
        return [root[0]]
    if not (is_plain(gap) and low < high):
        return []
    lower = _ROUGH.lowering()
    lower.variables = {variable: x}
    start, stop = map(sp.S, (low, high))
    with suppress(NoValue, Undecided, Opaque):
        formula = lower(gap)
        is_wavy = formula.has(sp.sin, sp.cos, sp.tan)
        period = is_wavy and attempt(partial(sp.periodicity, formula, x))
        if period and stop - start > _MOST_ZEROS * period:
            anchor = next((end for end in (start, stop) if end.is_finite), sp.S.Zero)
            points = _of_each_period(formula, period, anchor)
        else:
            points = [
                p for z in zeros_between(formula, start, stop) for p in z.points[: 2 * _MOST_ZEROS]
            ]
        return [from_sympy(p) for p in dict.fromkeys(points) if low < ball(p) < high]
    return []


def _generic(node: Node) -> tuple[Exact, Context, dict[Name, Node]]:
    """A context with a symbol for each variable, and the variables by their symbols' names."""
    exact, symbols = _ROUGH.exact(), {name: symbol(f"free {name.name}") for name in node.free}
    context = Context(exact.top.facts, {name: each.to() for name, each in symbols.items()})
    return exact, context, {name_of(each): name for name, each in symbols.items()}


def simplified(node: Node) -> Node:
    """The formula by its normal form, which works out integrals, sums and limits."""
    exact, context, names = _generic(node)
    return substituted(written(exact.form(node, context)), names)


def _within_limit(node: Binder, variable: Name) -> Iterator[Node]:
    """The zeros of the coefficients in a limit, at which its order may change."""
    parts = [part for part in walk(node.body) if has_head(part, "add")]
    for part in (part for part in parts if variable in part.free <= node.free):
        if part.free == {variable}:
            yield from boundary(part, variable)
        elif root := root_of(part, variable):
            yield root[0]


def zeros_of_parts(node: Node, variable: Name) -> Iterator[Node]:
    """Those of its linear sums. Within a limit they are limits too: a n − 7n + 1 turns at a = 7."""
    if has_head(node, "add") and variable in node.free and (root := root_of(node, variable)):
        yield root[0]
    inner = chain(*(zeros_of_parts(child, variable) for child in children(node)))
    if not (isinstance(node, Binder) and node.head.endswith("limit")):
        yield from inner
        return
    yield from _within_limit(node, variable)
    for zero in inner:
        if node.variable not in zero.free:
            yield zero
        elif is_plain(zero):
            yield limit_of(zero, node)
