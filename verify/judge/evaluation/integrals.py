"""A definite integral: in closed form, or by quadrature after a survey of the integrand."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import sympy as sp

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge.evaluation import tails, unsurveyed
from verify.judge.lowering import Lowering, Opaque
from verify.judge.writing import name_of, written
from verify.numerics import double_exponential
from verify.numerics.enclosure import Enclosure, Rigour, exactly, infinity_of
from verify.numerics.integral import integral as quadrature
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.quadrature import survey_depth
from verify.numerics.survey import survey
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    any_node,
    call,
    has_head,
    number,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

MOST_BITS = 400
"""Quadrature is not asked for more."""
_FRACTIONS = tuple(Fraction(k, 100_003) for k in (113, 20_011, 47_017, 83_003, 99_907))


def closed_form(evaluator: "Evaluator", node: Binder) -> Enclosure | None:
    if evaluator.uses_closed_forms:
        exact = evaluator.exact()
        with suppress(Undecided, NoValue):
            found = exact.in_closed_form(node, exact.top)
            return (
                Enclosure(found.infinity * INF, exact.rigour)
                if found.infinity
                else exact.value(found.value)
            )
    return None


def check_values(evaluator: "Evaluator", node: Binder) -> None:
    """Algebra may cancel what has no value, as in √x·√x, so the body itself is tried across the range."""
    if any_node(node.body, lambda part: isinstance(part, Binder) and node.variable in part.free):
        return
    low, high = (
        end.fraction
        if end.fraction is not None
        else None
        if end.infinity
        else tails.fraction_of(end.ball)
        for end in map(evaluator, node.args)
    )
    for part in _FRACTIONS:
        if low is not None and high is not None:
            place = low + (high - low) * part
        else:
            stretched = part / (1 - part)
            place = (
                low + stretched
                if low is not None
                else high - stretched
                if high is not None
                else stretched - 1 / stretched
            )
        with suppress(Undecided):
            evaluator.with_bits(64)(node.at(number(place)))


def integral(evaluator: "Evaluator", node: Binder) -> Enclosure:
    start, stop = map(evaluator, node.args)
    if start.infinity and start.infinity == stop.infinity:
        raise NoValue("both ends of an integral are the same infinity")
    length = (
        stop - start
        if start.infinity or stop.infinity
        else evaluator.signed(call("add", node.args[1], call("negate", node.args[0])))
    )
    if length.sign == 0:
        return length
    ends = tuple(
        (MINUS_INFINITY, end, INFINITY)[value.infinity + 1]
        for end, value in zip(node.args, (start, stop), strict=True)
    )
    if length.sign == -1:
        return -evaluator(Binder("integral", node.variable, node.body, ends[::-1])).weakened(
            length.rigour
        )
    node = Binder("integral", node.variable, node.body, ends)
    check_values(evaluator, node)
    found = (
        closed_form(evaluator, node)
        or _oscillating(evaluator, node)
        or _numerically(evaluator, node)
    )
    return found.weakened(length.rigour)


def _oscillating(evaluator: "Evaluator", node: Binder) -> Enclosure | None:
    """For an endless range over which waves die away slowly, or not at all."""
    waves = (part for part in walk(node.body) if has_head(part, "sin", "cos"))
    if not (
        {*node.args} & {INFINITY, MINUS_INFINITY} and any(node.variable in w.free for w in waves)
    ):
        return None
    start, stop = node.args
    if start == MINUS_INFINITY:
        mirrored = Binder(
            "integral",
            node.variable,
            node.at(call("negate", node.variable)),
            (number(0) if stop == INFINITY else call("negate", stop), INFINITY),
        )
        rest = [Binder("integral", node.variable, node.body, (number(0), stop))] * (
            stop == INFINITY
        )
        return reduce(add, map(evaluator, [mirrored, *rest]))
    beyond = max(1, int(tails.fraction_of(evaluator(start).ball)) + 2)
    try:
        tail = tails.Tail(evaluator, node, beyond, is_sum=False)
        if tail.falls_quickly or not tail.waves:
            return None
    except Undecided:
        return None
    if sign := tail.divergence():
        return evaluator(
            Binder("integral", node.variable, node.body, (start, number(beyond)))
        ) + Enclosure(sign * INF, tail.rigour)
    cut = tail.first_cut_for_waves() * (1 + evaluator.is_confirming)
    head = Binder("integral", node.variable, node.body, (start, number(cut)))
    steady = Binder(
        "integral", name_of(tail.variable), written(tail.steady), (number(cut), INFINITY)
    )
    return (
        evaluator(head)
        + evaluator(steady)
        + Enclosure(tail.of_waves(cut), max(tail.rigour, Rigour.CONFIRMED))
    )


def integrand(evaluator: "Evaluator", node: Binder) -> tuple[sp.Expr, Lowering]:
    """The body in x, or else its normal form, if inner sums, means and constants have closed forms."""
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


def _numerically(evaluator: "Evaluator", node: Binder) -> Enclosure:
    try:
        formula, lower = integrand(evaluator, node)
    except Opaque:
        return unsurveyed.integral(evaluator, node)
    bits, ends = min(evaluator.bits, MOST_BITS), list(map(lower, node.args))
    try:
        pieces = tuple(analytic_pieces(Piece(lower.without_ratios(formula), *ends)))
    except InputError:
        raise Undecided("the integrand may have no real value on a part of the range") from None
    area = quadrature(pieces, bits)
    if area.is_nan():
        raise NoValue("the integral diverges in both directions")
    first = Enclosure(area, Rigour.ESTIMATED)
    if not (evaluator.is_confirming and pieces):
        return first if pieces else exactly(0).weakened(lower.rigour)
    if infinity_of(area):
        second = double_exponential.divergence(pieces) * INF
    else:
        second = double_exponential.second_integral(survey(pieces, survey_depth(bits)), bits)
    return first.confirmed_by(Enclosure(second, Rigour.ESTIMATED)).weakened(lower.rigour)
