"""Derivatives and Taylor coefficients at a point, from exact expansions where there are such."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import factorial
from typing import TYPE_CHECKING

from verify.algebra import series
from verify.algebra.forms import Atom, Form
from verify.errors import NoValue, Undecided
from verify.judge.evaluation import nearby, places
from verify.judge.evaluation.limits import agreed, has_values
from verify.judge.evaluation.unsurveyed import WAVES
from verify.judge.exact import HIGHEST_ORDER, Exact
from verify.judge.lowering import is_plain
from verify.judge.requirements import requirements
from verify.numerics.enclosure import Enclosure, Rigour, exactly
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Name,
    Node,
    call,
    children,
    difference,
    has_head,
    number,
    quotient,
    substituted,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator


_RECURRING = (*WAVES, "floor", "gamma", "rgamma", "factorial", "binomial", "polygamma", "zeta")
"""Functions with endless waves, steps or poles in some direction."""
_STEP = Fraction(1, 1000)


def _order(evaluator: "Evaluator", node: Binder) -> int:
    order = evaluator.whole(node.args[1]).fraction
    if order is None or order < 0:
        raise NoValue("the order of a derivative is not a natural number")
    if order > HIGHEST_ORDER:
        raise Undecided(f"a derivative is taken up to the order {HIGHEST_ORDER}")
    return int(order)


def derivative(evaluator: "Evaluator", node: Binder) -> Enclosure:
    order, value = _order(evaluator, node), evaluator(node.at(node.args[0]))
    if order == 0:
        return value
    if value.infinity or evaluator(node.args[0]).infinity:
        raise NoValue("there is no derivative at or of ∞")
    if order == 1 and not evaluator.is_confirming:
        with suppress(Undecided, NoValue):
            if (tangent := places.linearised(evaluator, node)) != node:
                return evaluator(tangent).weakened(Rigour.ESTIMATED)
    if not any(has_values(evaluator, node, side) for side in (1, -1)):
        raise NoValue("the function has no value near the point")
    exact = evaluator.exact()
    with suppress(Undecided):
        return exact.value(exact.derivative(node, exact.top))
    if order > 1 and any(_may_oscillate(evaluator, node, side) for side in (1, -1)):
        raise Undecided("its lower derivatives may oscillate, or not exist, near the point")
    return _last_coefficient(evaluator, node, order, value) * exactly(factorial(order))


def _phases(exact: Exact, node: Binder, side: int) -> Iterator[tuple[Form, Atom]]:
    """The arguments of its waves and steps, each in a symbol that tends to ∞ towards the point.

    They are taken as typed, with inner variables at 1, and from the normal form, which may have more.
    """
    waves = (p for p in walk(node.body) if node.variable in p.free and has_head(p, *_RECURRING))
    for phase in (arg for wave in waves for arg in children(wave) if node.variable in arg.free):
        inner = dict.fromkeys(phase.free - {node.variable}, number(1))
        yield exact.near(replace(node, body=substituted(phase, inner)), side, exact.top)
    with suppress(NoValue, Undecided):
        form, far = exact.near(node, side, exact.top)
        yield from (
            (a.args[0], far)
            for a in form.all_atoms()
            if a.kind in ("cis", "floor") and a.free == {far}
        )


def _is_in_exponents(variable: Name, node: Node) -> bool:
    """Whether it stands in them alone."""
    if has_head(node, "exp"):
        return True
    outside = children(node)[:1] if has_head(node, "power") else children(node)
    return node != variable and all(_is_in_exponents(variable, part) for part in outside)


def _limit(evaluator: "Evaluator", term: Node, index: Name, end: Node) -> Enclosure | None:
    with suppress(NoValue, Undecided):
        return evaluator(Binder("sequence limit", index, term, (end,)))
    return None


def _may_pile_up(evaluator: "Evaluator", node: Binder, total: Node, side: int) -> bool:
    """Whether the terms of an infinite sum or product may have kinks or poles ever nearer to the point.

    Each lies at a zero of some u(x, k). If u changes by a bounded factor over a fixed step in x,
    as k → ∞, those zeros are taken to keep their distance. So are those of one like exp(kx) − 1, where
    that tends to ∞.
    """
    if not (isinstance(total, Binder) and total.head in ("sum", "product")):
        return False
    index, point = total.variable, node.args[0]
    needs = (needed.formula for part in walk(total.body) for needed in requirements(part))
    ends = [end for end in total.args if end in (INFINITY, MINUS_INFINITY)]
    kinked = (
        part for part in walk(total.body) if has_head(part, "sign", "abs", "floor", "min", "max")
    )
    kinks = (difference(*args) if args[1:] else args[0] for args in map(children, kinked))
    for zero, end in product(dict.fromkeys([*needs, *kinks]), ends):
        if not {node.variable, index} <= zero.free:
            continue
        zero = substituted(zero, dict.fromkeys(zero.free - {node.variable, index}, number(1)))
        beside, there = (
            replace(node, body=zero).at(x) for x in (call("add", point, side * _STEP), point)
        )
        size = _is_in_exponents(node.variable, zero) and _limit(evaluator, there, index, end)
        if size and size.infinity:
            continue
        ratio = _limit(evaluator, quotient(beside, there), index, end)
        if not ratio or ratio.infinity or ratio.sign != 1:
            return True
    return False


def _may_oscillate(evaluator: "Evaluator", node: Binder, side: int) -> bool:
    """Whether it may oscillate or step ever faster towards the point, as x³ sin(1/x) does.

    Only if it does not are its higher derivatives those of its Taylor expansion.
    """
    if any(_may_pile_up(evaluator, node, part, side) for part in walk(node.body)):
        return True
    exact = evaluator.exact()
    try:
        ends = [series.limit(exact.top.facts, *phase) for phase in _phases(exact, node, side)]
    except (NoValue, Undecided):
        return has_values(evaluator, node, side)
    return any(end.infinity or end.oscillation is not None for end in ends)


def coefficient(evaluator: "Evaluator", node: Binder) -> Enclosure:
    """The function need have no value at the point, as sin(x)/x has none. But it must not jump there."""
    order, exact, value = _order(evaluator, node), evaluator.exact(), None
    with suppress(NoValue):
        value = evaluator(node.at(node.args[0]))
    # Where the function is smooth, differentiating is far quicker than expanding.
    with suppress(Undecided, NoValue):
        if order and value and not value.infinity and has_values(evaluator, node, 1):
            return exact.value(exact.derivative(node, exact.top)) / exactly(factorial(order))
    return _last_coefficient(evaluator, node, order, value)


def _last_coefficient(
    evaluator: "Evaluator", node: Binder, order: int, value: Enclosure | None
) -> Enclosure:
    """That of this order, if the first is the value at the point. Only algebra can prove that it is."""
    first, *_ = coefficients = _taylor(evaluator, node, order)
    if value is None:
        return coefficients[-1]
    is_continuous = first.ball.overlaps(value.ball)
    if is_continuous and coefficients[-1].rigour == Rigour.CERTIFIED:
        exact, point = evaluator.exact(), node.args[0]
        nearby_value = replace(node, head="coefficient", args=(point, number(0)))
        if not (jump := exact.signed_value(exact.form(difference(nearby_value, node.at(point))))):
            raise Undecided("the function may jump there")
        is_continuous = jump.sign == 0
    if not is_continuous:
        raise NoValue("the function jumps there")
    return coefficients[-1]


def _taylor(evaluator: "Evaluator", node: Binder, order: int) -> list[Enclosure]:
    """The Taylor coefficients, which must agree from each side on which the body is defined."""
    exact, sides = evaluator.exact(), [s for s in (1, -1) if has_values(evaluator, node, s)]
    forms: list[list[Form]] = []
    try:
        forms = [exact.taylor(node, side, exact.top) for side in sides]
        found = [list(map(exact.value, side)) for side in forms]
    except Undecided:
        # Interpolation sees only its nodes.
        if is_plain(node.body) or any(_may_oscillate(evaluator, node, side) for side in sides):
            raise
        forms, found = [], [nearby.interpolated(evaluator, node, side, order) for side in sides]
    return [
        agreed([side[k] for side in found], [side[k] for side in forms], exact, "derivatives")
        for k in range(order + 1)
    ]
