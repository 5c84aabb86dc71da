"""A model's constant at one site."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.intervals import INF
from verify.formulas.precision import working_precision
from verify.judge.model import Observable, Site
from verify.judge.resolution import Arguments
from verify.numerics.balls import BITS_PER_DIGIT
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.quantity import Quantity
from verify.syntax.tree import Call, Node

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_MOST_DIGITS = 160


def site_of(evaluator: "Evaluator", node: Call) -> tuple[Site, Rigour]:
    arguments, lower = Arguments.of(node), evaluator.lowering()
    control, landmark = arguments.control, None
    if isinstance(control, Call) and isinstance(control.head, Observable):
        landmark = control.head.name if control.args == (arguments.law,) else None

    def number(part: Node) -> sp.Expr:
        if evaluator(part).infinity:
            raise NoValue("a constant of the model has no value at infinity")
        return lower(part)

    if control and evaluator.signed(control).sign == -1:
        raise NoValue(f"{arguments.model.control} is negative")
    site = Site(
        lower.law(arguments.law),
        lower.law(arguments.diagonal) if arguments.diagonal not in (None, arguments.law) else None,
        control and number(control),
        landmark,
        tuple(map(number, arguments.own.values())),
    )
    return site, lower.rigour


@lru_cache(maxsize=4096)
def _quantity(observable: Observable, site: Site, digits: int) -> Quantity:
    try:
        quantity = observable.value(site, digits)
    except InputError as error:
        raise Undecided(str(error)) from None
    if quantity is None:
        raise NoValue(f"{observable.name} is not defined there")
    if quantity.evidence == "statistical":
        raise Undecided(f"{observable.name} is exact only for a law with few atoms")
    return quantity


def as_enclosure(quantity: Quantity) -> Enclosure:
    rigour = Rigour.CERTIFIED if quantity.evidence in ("exact", "certified") else Rigour.ESTIMATED
    if quantity.exact is not None and quantity.exact.is_Rational:
        return Enclosure(Fraction(quantity.exact.p, quantity.exact.q), rigour)
    return Enclosure(INF if quantity.text == "inf" else quantity.ball(), rigour)


def _digits(evaluator: "Evaluator") -> int:
    return min(int(evaluator.bits / BITS_PER_DIGIT), _MOST_DIGITS)


def found(evaluator: "Evaluator", node: Call) -> tuple[Enclosure, sp.Expr | None]:
    """The observable's value as the library computes it, and its closed form if it has one."""
    assert isinstance(node.head, Observable)
    site, rigour = site_of(evaluator, node)
    quantity = _quantity(node.head, site, _digits(evaluator))
    with working_precision(evaluator.bits + 64):
        return as_enclosure(quantity).weakened(rigour), quantity.exact


def value(evaluator: "Evaluator", node: Call) -> Enclosure:
    first, _ = found(evaluator, node)
    if first.rigour < Rigour.ESTIMATED or not evaluator.is_confirming:
        return first
    second = _again(evaluator, node)
    return (
        first if second is None or second.rigour == Rigour.ESTIMATED else first.confirmed_by(second)
    )


def _again(evaluator: "Evaluator", node: Call) -> Enclosure | None:
    """The value by another method: the model's own, its formula, or its finite-size limit."""
    observable, arguments = node.head, Arguments.of(node)
    assert isinstance(observable, Observable)
    site, rigour = site_of(evaluator, node)
    if rigour == Rigour.ESTIMATED:
        return None
    with suppress(NoValue, InputError):
        if (other := observable.again and observable.again(site, _digits(evaluator))) is not None:
            return evaluator(arguments.formula(other)) if isinstance(other, str) else other
        for case in observable.formulas():
            left, right, signs = arguments.relation(case.condition or "0 = 0").compared
            if (gap := evaluator(left) - evaluator(right)).sign in signs:
                return evaluator(arguments.formula(case.formula)).weakened(gap.rigour)
        if approach := observable.route and observable.route(site):
            return Enclosure(approach.limit().ball(), Rigour.CONFIRMED)
    return None
