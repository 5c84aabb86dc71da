"""What a failed asymptotic claim should have said: the leading term of each formula that it compares."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from verify.algebra import scales, series
from verify.errors import NoValue, Undecided
from verify.judge import asymptotics
from verify.judge.evaluation import nearby, orders
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.writing import name_of, written
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Name,
    Node,
    call,
    difference,
    number,
    quotient,
    rewritten,
    substituted,
)

_EVALUATOR = Evaluator(160)
_SIZES = (10**8, 10**10)
"""The slope of the log–log plot between these two sizes suggests the exponent."""
_LARGEST_DENOMINATOR = 12
"""Of that exponent."""


@dataclass(frozen=True)
class Leading:
    order: str
    coefficient: arb | None
    """None if it may oscillate."""
    fraction: Fraction | None = None
    """The coefficient, if it is known to be rational."""


def _distance(node: Binder, variable: Node, side: int) -> Node:
    """The variable's distance from the limit point, or from 0 if that is infinite."""
    point = node.args[0]
    if point in (INFINITY, MINUS_INFINITY, number(0)):
        return variable if side > 0 and point != MINUS_INFINITY else call("abs", variable)
    return difference(*(variable, point)[::side])


def _power(node: Binder, variable: Node, side: int, exponent: Fraction) -> Node:
    """t^exponent in the claim's variable, where t → ∞ is the distance or its reciprocal."""
    exponent *= 1 if node.args[0] in (INFINITY, MINUS_INFINITY) else -1
    distance = _distance(node, variable, side)
    size = distance if abs(exponent) == 1 else call("power", distance, abs(exponent))
    return size if exponent > 0 else quotient(1, size) if exponent else number(1)


def _by_expansion(node: Binder, side: int) -> Leading:
    exact, name = _EVALUATOR.exact(), Name(node.variable.name)
    body, far = exact.near(node, side, exact.top)
    if (term := series.leading_term(exact.top.facts, body, far)) is None:
        return Leading("0", arb(0))
    scale, coefficient = term
    exponents = {key: c.rational for key, c in scale}
    if exponents.keys() <= {0} and (exponent := exponents.get(0, Fraction(0))) is not None:
        order = _power(node, name, side, exponent)
    else:
        size = written(scales.as_form(series.for_large(exact.top.facts, far), scale, far))
        size = rewritten(
            size, lambda part: part.args[0] if part.head == "abs" else part
        )  # all are positive
        order = substituted(size, {name_of(far): _power(node, name, side, Fraction(1))})
    if coefficient.free:
        return Leading(to_text(order), None)
    if not (value := exact.signed_value(coefficient)) or not value.sign:
        raise Undecided("the leading coefficient may vanish")
    return Leading(to_text(order), value.ball, coefficient.rational)


def _by_values(node: Binder, side: int) -> Leading:
    """Two sizes suggest a power, and the limit with that taken out confirms it."""
    first, second = (
        abs(value.ball) for value in nearby.values_at(_EVALUATOR.with_bits(24), node, side, _SIZES)
    )
    if (
        not (slope := (second / first).log() / (arb(_SIZES[1]) / _SIZES[0]).log()).is_finite()
        or not abs(slope) < 99
    ):
        raise Undecided("the values do not show a power")
    exponent = Fraction(float(slope)).limit_denominator(_LARGEST_DENOMINATOR)
    scaled = replace(node, body=quotient(node.body, _power(node, node.variable, side, exponent)))
    limit = nearby.extrapolated(_EVALUATOR, scaled, side)
    if limit.infinity or not limit.sign:
        raise Undecided("the values do not show a power")
    return Leading(to_text(_power(node, Name(node.variable.name), side, exponent)), limit.ball)


def leading_terms(failed: Binder) -> list[Leading | None]:
    """The leading terms of the two compared formulas, on a side from which the claim fails.

    A term that is not found is None.
    """
    node, sides = orders.approaches(_EVALUATOR, failed)
    side = next(
        (s for s in sides[:-1] if not orders.from_one_side(_EVALUATOR, node, s).sign), sides[-1]
    )

    def of(formula: Node) -> Leading | None:
        for method in (_by_expansion, _by_values):
            with suppress(Undecided, NoValue), _EVALUATOR.precision():
                return method(replace(asymptotics.as_limit(node), body=formula), side)
        return None

    return list(map(of, asymptotics.compared(node)))
