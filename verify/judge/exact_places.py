"""Roots and extrema in normal form, where their equation can be solved."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from verify.algebra import calculus, functions, identities
from verify.algebra.closed import no_closed_form
from verify.algebra.facts import NEGATIVE, NONNEGATIVE, POSITIVE, Facts, Signs, times
from verify.algebra.forms import ZERO, Atom, Form, as_form
from verify.errors import Undecided
from verify.judge import existence
from verify.judge.resolution import ROOT
from verify.syntax.tree import INFINITY, MINUS_INFINITY, Binder

if TYPE_CHECKING:
    from verify.judge.exact import Context, Exact


def _guesses(facts: Facts, factor: Form, x: Atom) -> Iterator[Form]:
    """Candidate zeros of a factor a·uᵏ + b, where u is x, exp(cx) or log x."""
    for atom in sorted((a for a in factor.atoms if x in a.free), key=lambda a: a.order):
        powers = factor.powers_of(atom) or {}
        k = max(powers, default=0)
        if not k or powers.keys() - {0, k} or any(x in c.free for c in powers.values()):
            continue
        if not facts.is_nonzero(powers[k]):
            continue
        value = -powers.get(0, ZERO) / powers[k]
        if k > 1 and not facts.signs(value) <= NONNEGATIVE:
            continue
        value = functions.power(facts, value, as_form(Fraction(1, k)))
        if atom is x:
            yield from (value, -value)[: 2 - k % 2]
        elif atom.kind == "log" and atom.args[0] == x.to():
            yield functions.exp(facts, value)
        elif (
            atom.kind == "exp"
            and x not in (rate := atom.args[0] / x.to()).free
            and facts.is_nonzero(rate)
        ):
            yield from (
                [functions.log(facts, value) / rate] if facts.signs(value) == POSITIVE else ()
            )


def _zeros(facts: Facts, form: Form, x: Atom) -> Iterator[tuple[Form, Form]]:
    """Pairs of a factor of the form and a point at which that factor is proved to vanish."""
    for factor, multiplicity in () if form.oscillates or not form else form.factors[1]:
        for guess in _guesses(facts, factor, x) if multiplicity > 0 else ():
            if identities.is_zero(facts, calculus.substituted(facts, factor, {x: guess})):
                yield factor, guess


def _is_within(exact: "Exact", node: Binder, point: Form, context: "Context", signs: Signs) -> bool:
    ends = (
        (e, side)
        for e, side in zip(node.args, (1, -1), strict=True)
        if e != (INFINITY, MINUS_INFINITY)[side > 0]
    )
    return all(
        context.facts.signs(side * (point - exact.form(e, context))) <= signs for e, side in ends
    )


def _extremum(
    exact: "Exact", node: Binder, body: Form, x: Atom, inner: Facts, context: "Context"
) -> Form:
    """A global extremum, where the derivative is a monotone factor times one of fixed sign."""
    if not all(inner.signs(part) <= needed for part, needed in calculus.singularities(body, x)):
        raise Undecided("the function may not be smooth")
    slope = calculus.derivative(inner, body, x)
    for factor, point in _zeros(context.facts, slope, x):
        curvature = times(
            inner.signs(calculus.derivative(inner, factor, x)), inner.signs(slope / factor)
        )
        if curvature == (POSITIVE if "min" in node.head else NEGATIVE) and _is_within(
            exact, node, point, context, NONNEGATIVE
        ):
            return (
                point
                if node.head.startswith("arg")
                else calculus.substituted(context.facts, body, {x: point})
            )
    raise no_closed_form()


def solved(exact: "Exact", node: Binder, context: "Context") -> Form:
    x, inner = exact.over_range(node, context)
    if not existence.is_total(exact, node.body, inner):
        raise no_closed_form()
    body = exact.form(node.body, inner)
    if node.head != ROOT:
        return _extremum(exact, node, body, x, inner.facts, context)
    for _, point in _zeros(context.facts, body, x):  # if it has only one root, this is it
        if _is_within(exact, node, point, context, POSITIVE):
            return point
    raise no_closed_form()


def place(exact: "Exact", node: Binder, context: "Context") -> Form:
    with suppress(Undecided):
        return exact.finite(lambda: solved(exact, node, context))
    # The normal form of the body may have values, and so zeros, that the body lacks.
    if node.free and any(existence.doubts(exact, node.body, exact.over_range(node, context)[1])):
        raise Undecided("a function may lack values on its range")
    return exact.unevaluated(node, context)
