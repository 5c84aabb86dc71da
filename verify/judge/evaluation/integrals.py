"""A definite integral: in closed form, or by quadrature after a survey of the integrand."""

from contextlib import suppress
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge.evaluation import cases, ranges, tails, unsurveyed
from verify.judge.lowering import Opaque, is_plain
from verify.judge.writing import name_of, written
from verify.numerics import double_exponential
from verify.numerics.enclosure import Enclosure, Rigour, exactly, infinity_of
from verify.numerics.integral import integrals
from verify.numerics.pieces import Piece, analytic_pieces
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    call,
    has_head,
    number,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

MOST_BITS = 400
"""Quadrature is not asked for more."""


def closed_form(evaluator: "Evaluator", node: Binder) -> Enclosure | None:
    if evaluator.uses_closed_forms:
        exact = evaluator.exact()
        with suppress(Undecided, NoValue):
            found = exact.in_closed_form(node, exact.top)
            if not exact.are_finite(0):
                return None
            return (
                Enclosure(found.infinity * INF, exact.rigour)
                if found.infinity
                else exact.value(found.value)
            )
    return None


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
    ends = tuple(map(ranges.as_end, node.args, (start, stop)))
    if length.sign == -1:
        return -evaluator(Binder("integral", node.variable, node.body, ends[::-1])).weakened(
            length.rigour
        )
    node = Binder("integral", node.variable, node.body, ends)
    if by_cases := cases.integral(evaluator, node):
        return by_cases.weakened(length.rigour)
    is_valued = ranges.has_values(evaluator, node)
    found = is_valued and (closed_form(evaluator, node) or _oscillating(evaluator, node))
    found = found or _numerically(evaluator, node, is_valued)
    return found.weakened(length.rigour)


def _oscillating(evaluator: "Evaluator", node: Binder) -> Enclosure | None:
    """An integral to ±∞ of slowly decaying oscillations, with its tail taken by parts.

    None if the integral is not of that kind.
    """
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


def _numerically(evaluator: "Evaluator", node: Binder, is_valued: bool) -> Enclosure:
    """By quadrature. A body that may lack values is evaluated as typed, not in normal form."""
    if not is_valued and not is_plain(node.body):
        return unsurveyed.integral(evaluator, node)
    try:
        formula, lower = ranges.body_in_x(evaluator, node)
    except Opaque:
        return unsurveyed.integral(evaluator, node)
    bits, ends = min(evaluator.bits, MOST_BITS), list(map(lower, node.args))
    try:
        pieces = tuple(analytic_pieces(Piece(lower.without_ratios(formula), *ends)))
    except InputError:
        raise Undecided("the integrand may have no real value on a part of the range") from None
    quadrature = integrals(pieces)
    area = quadrature.ball(bits)
    if area.is_nan():
        raise NoValue("the integral diverges in both directions")
    if not pieces:
        return exactly(0).weakened(lower.rigour)
    if quadrature.is_proved():
        return Enclosure(area, lower.rigour)
    first = Enclosure(area, Rigour.ESTIMATED)
    if not evaluator.is_confirming:
        return first
    if infinity_of(area):
        second = double_exponential.divergence(pieces) * INF
    else:
        second = double_exponential.second_integral(quadrature.stretches(bits), bits)
    return first.confirmed_by(Enclosure(second, Rigour.ESTIMATED)).weakened(lower.rigour)
