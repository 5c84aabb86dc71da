"""The special functions as primitives of the tape. Their parameters are constants."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import factorial
from typing import Any

import sympy as sp
from flint import acb, arb, ctx

from verify.formulas.intervals import EVERYTHING, Interval
from verify.formulas.parser import expression
from verify.formulas.primitives import Custom, Primitive, Series, unbounded
from verify.formulas.tape import ball
from verify.formulas.vocabulary import OPERATIONS, symbol
from verify.special import Special
from verify.syntax import rules
from verify.syntax.tree import Call, Name, Node

LARGEST_PARAMETER = 10**4
"""Arb cannot be interrupted, and with a larger parameter it may take minutes."""
_LARGEST_VARIABLE = 2**400
_TAYLOR_TERMS = 10
_NO_VALUE = acb(arb.nan(), arb.nan())


def derivative(row: Special, order: int, parameters: Sequence[arb], z: arb | acb) -> acb:
    """The derivative of this order in z, or NaN if the arguments are too large."""
    assert row.derivative is not None
    if not (abs(z) < _LARGEST_VARIABLE and all(abs(p) <= LARGEST_PARAMETER for p in parameters)):
        return _NO_VALUE
    return row.derivative(order, *map(acb, parameters), acb(z))


@cache
def _lowered(node: Node) -> sp.Expr:
    if isinstance(node, Call):
        return OPERATIONS[node.head](*map(_lowered, node.args))
    return symbol(node.name) if isinstance(node, Name) else expression(node, {})


def _is_analytic(row: Special, values: Sequence[arb]) -> bool:
    """Whether a box avoids the branch cuts. They lie on the real axis, so its real part decides."""
    known = dict(zip(map(symbol, row.names), values, strict=True))

    def passes(test: rules.Test) -> bool:
        value = ball(_lowered(test.formula), known)
        if isinstance(test.wanted, str):
            return bool(value.is_integer())
        return any(sign * value > 0 for sign in test.wanted)

    return any(all(map(passes, rules.tests(each))) for each in row.smooth_if or row.real_if)


def _box(row: Special, order: int, *arguments: Any) -> acb:
    """Enclose a derivative on a box: the tighter of Arb's own enclosure and a Taylor model.

    Arb's is loose on a wide box, and the Taylor model needs it only for the remainder.
    """
    *parameters, z = (*(p.real for p in arguments[:-1]), acb(arguments[-1]))
    if not (z.is_finite() and _is_analytic(row, [*parameters, z.real])):
        return _NO_VALUE
    plain = derivative(row, order, parameters, z)
    if z.rad() < 2.0**-30 * abs(z) or not z.rad() < 8:
        return plain
    total = derivative(row, order + _TAYLOR_TERMS, parameters, z)
    for k in reversed(range(_TAYLOR_TERMS) if total.is_finite() else ()):
        total = total * (z - z.mid()) / (k + 1) + derivative(row, order + k, parameters, z.mid())
    return min(filter(acb.is_finite, (plain, total)), key=acb.rad, default=plain)


def _series(row: Special, order: int, *arguments: Series) -> Series:
    *parameters, inner = (*(p[0].real for p in arguments[:-1]), arguments[-1])
    if not (inner[0].is_finite() and _is_analytic(row, [*parameters, inner[0].real])):
        return unbounded(inner)
    terms = [
        derivative(row, order + k, parameters, inner[0]) / factorial(k) for k in range(ctx.cap)
    ]
    outer = type(inner)([term.real for term in terms] if isinstance(inner[0], arb) else terms)
    return outer(type(inner)([0, *inner.coeffs()[1:]]))


@cache
def function(head: str) -> Callable[..., sp.Expr]:
    row, order = rules.row_of(head), rules.order_of(head)
    assert row is not None
    box = partial(_box, row, order)

    def interval(*arguments: Interval) -> Interval:
        value = box(*(argument.ball() for argument in arguments))
        return Interval.around(value.real) if value.is_finite() else EVERYTHING

    def fdiff(self: sp.Expr, argindex: int = 1) -> sp.Expr:
        return function(f"{head}'")(*self.args)

    primitive = Primitive(lambda *a: box(*a).real, interval, box, partial(_series, row, order))
    return type(head, (Custom,), {"primitive": primitive, "fdiff": fdiff})
