"""A mean over a law, and the law's density."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import sympy as sp

from verify.algebra.facts import NONZERO
from verify.algebra.forms import Form, separated
from verify.errors import InputError, NoValue, Undecided
from verify.formulas.tape import ball
from verify.judge.evaluation import ranges
from verify.judge.exact import Context, Exact
from verify.judge.exact_models import mean_of_form
from verify.judge.lowering import Opaque
from verify.judge.resolution import laws_of
from verify.judge.writing import from_sympy
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.pieces import x
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Node,
    Number,
    call,
    children,
    has_head,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator


def _has_values(evaluator: "Evaluator", line: Binder) -> bool:
    try:
        return ranges.has_values(evaluator, line)
    except NoValue:  # it may be outside the law's support
        return False


def _joint(node: Binder, change: Callable[[Node], Node]) -> Binder:
    """Nested means, with the change applied to their innermost body."""
    inner = node.body
    return replace(
        node,
        body=_joint(inner, change)
        if isinstance(inner, Binder) and inner.head == "mean"
        else change(inner),
    )


def _fubini(evaluator: "Evaluator", node: Binder) -> Rigour:
    """Check that iterated means equal the joint mean, and return the rigour of that check.

    They do if the body keeps its sign (Tonelli) or is integrable (Fubini).
    """
    exact, means = evaluator.exact(), [node]
    while isinstance(body := means[-1].body, Binder) and body.head == "mean":
        means.append(body)
    with suppress(Undecided, NoValue):
        context = exact.top
        for each in means:
            (context,) = exact.contexts_within(each, context)
        if _is_bounded(body):
            return exact.rigour
        form = exact.form(body, context)
        if not context.facts.signs(form) >= NONZERO or all(
            _has_integrable_factors(exact, form, each, context) for each in means
        ):
            return exact.rigour
    for size in (lambda f: call("power", f, 2), lambda f: call("abs", f)):
        with suppress(Undecided, NoValue):
            if not (found := _iterated(evaluator.with_bits(24), _joint(node, size))).infinity:
                # Only its finiteness is used, so a rough value need not weaken the mean's own.
                return min(found.rigour, Rigour.CONFIRMED)
    raise Undecided("a mean over several random variables may not exist")


def _has_integrable_factors(exact: Exact, body: Form, mean: Binder, context: Context) -> bool:
    """Whether the mean's variable stands in factors of its own, which all have finite means."""
    (variable,) = context.names[mean.variable].free
    if any(factor.free - {variable} or factor.oscillates for factor in separated(body, variable)):
        return False
    mean_of_form(exact, body, variable, mean.args[0], context, exact.top)
    return exact.are_finite(0)


def _is_bounded(node: Node) -> bool:
    """Whether the formula is bounded by its syntax alone."""
    if not node.free or has_head(node, "sign", "tanh", "sech", "sin", "cos", "atan", "erf", "erfc"):
        return True
    if isinstance(node, Call) and node.head in ("power", "divide"):
        is_natural = isinstance(node.args[1], Number) and node.args[1].value > 0
        return is_natural and _is_bounded(node.args[0])
    return has_head(node, "add", "negate", "multiply", "abs") and all(
        map(_is_bounded, children(node))
    )


def mean(evaluator: "Evaluator", node: Binder) -> Enclosure:
    found = _iterated(evaluator, node)
    is_joint = has_head(node.body, "mean") and evaluator.lowering().law(node.args[0]).density
    return found.weakened(_fubini(evaluator, node)) if is_joint else found


def _iterated(evaluator: "Evaluator", node: Binder) -> Enclosure:
    (law_node,), lower = node.args, evaluator.lowering()
    law = lower.law(law_node)
    if node.variable not in node.body.free:
        return evaluator(node.body).weakened(lower.rigour)
    terms = [
        evaluator(call("multiply", from_sympy(atom.weight), node.at(from_sympy(atom.value))))
        for atom in law.atoms
    ]
    if law.density is None:
        return reduce(add, terms).weakened(lower.rigour)

    def area(factor: Node) -> Enclosure:
        assert law.density is not None
        areas = []
        for piece in law.density.pieces:
            body = call("multiply", from_sympy(piece.formula, {"x": node.variable}), factor)
            ends = from_sympy(piece.start), from_sympy(piece.stop)
            areas.append(evaluator(Binder("integral", node.variable, body, ends)))
        return reduce(add, areas)

    def by_integrals() -> Enclosure:
        assert law.density is not None
        known = law.density.known_mass
        mass = area(from_sympy(sp.S.One)) if known is None else evaluator(from_sympy(known))
        return reduce(
            add, terms, evaluator(from_sympy(law.density_weight)) * area(node.body) / mass
        )

    line = Binder("integral", node.variable, node.body, (MINUS_INFINITY, INFINITY))
    try:
        formula, of_body = ranges.body_in_x(evaluator, line)
    except Opaque:
        return by_integrals().weakened(lower.rigour)
    fast = laws_of(law_node).model.fast_mean(law, formula, evaluator.bits)
    if fast is None or not _has_values(evaluator, line):
        return by_integrals().weakened(lower.rigour)
    if fast.rigour == Rigour.ESTIMATED and evaluator.is_confirming:
        return by_integrals().weakened(lower.rigour)
    return fast.weakened(lower.rigour, of_body.rigour)


def density(evaluator: "Evaluator", node: Call) -> Enclosure:
    """The density at a point, or the ratio of a derivative to it."""
    *order, law_node, place = node.args
    lower, point = evaluator.lowering(), evaluator(place)
    if point.infinity:
        raise NoValue("a density has no value at infinity")
    formula = lower.ratio(int(lower(*order)), law_node) if order else lower.density(law_node)
    try:
        value = ball(formula, {x: point.ball})
    except InputError:
        raise NoValue("the density has no value there") from None
    return Enclosure(value, max(point.rigour, lower.rigour))
