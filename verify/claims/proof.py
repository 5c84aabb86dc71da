"""Prove an equation for every law at once, from the derived formulas."""

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from derivations import by_parts
from derivations.curvature import in_moments
from derivations.notation import E, Var
from derivations.ratio import P
from derivations.tanh import t
from verify.claims.models import DENSITY
from verify.claims.statement import Relation, Statement
from verify.formulas.effort import attempt, is_identically_zero
from verify.formulas.vocabulary import symbol
from verify.numerics.closed_forms import closed_integral, total
from verify.numerics.pieces import u, x


def proves(statement: Statement) -> bool:
    return all(_proves(statement, relation) for relation in statement.relations)


def _proves(statement: Statement, relation: Relation) -> bool:
    if 0 not in relation.signs:
        return False
    difference = relation.left - relation.right
    is_at_origin = statement.claim.when.get("regime") in ("high", "critical")
    if statement.model:
        difference = difference.xreplace(
            {symbol(n): f for n, f in statement.model.formulas().items()}
        )
    if is_at_origin:
        difference = difference.subs(symbol("magnetisation"), 0)
    # The derivations' symbols know their signs, and the claim's must be the same symbols.
    signed = {symbol(s.name): s for s in difference.free_symbols if s.is_positive}
    difference = difference.xreplace(signed | _as_assumed(statement))

    def reduced() -> sp.Expr:
        means = difference.replace(Var, lambda value: E(value**2) - E(value) ** 2)
        means = means.replace(E, lambda value: _in_moments_of_tanh(value, is_at_origin))
        return means.replace(lambda node: isinstance(node, sp.Integral), _integrated)

    remainder = attempt(reduced)
    return remainder is not None and is_identically_zero(remainder)


def _as_assumed(statement: Statement) -> dict[sp.Symbol, sp.Symbol]:
    """Each variable, as a symbol that knows whether it is positive or whole."""
    positive = {
        larger
        for relation in statement.assumptions
        for larger, bound, sign in (
            (relation.left, relation.right, -1),
            (relation.right, relation.left, 1),
        )
        if sign not in relation.signs
        and (bound.is_positive or (bound == 0 and 0 not in relation.signs))
    }
    return {
        name: sp.Symbol(
            name.name,
            real=True,
            positive=name in positive or None,
            integer=name.name in statement.claim.integers or None,
        )
        for name in statement.variables
        if not name.is_positive
    }


def _in_moments_of_tanh(value: sp.Expr, is_at_origin: bool) -> sp.Expr:
    arguments = {function.args[0] for function in value.atoms(HyperbolicFunction)}
    if len(arguments) != 1:
        return E(value)
    (argument,) = arguments
    sech = sp.sqrt(1 - t**2)
    polynomial = value.xreplace(
        {sp.tanh(argument): t, sp.sech(argument): sech, sp.cosh(argument): 1 / sech}
    )
    if polynomial.has(symbol("h"), x) or not polynomial.is_polynomial(t):
        return E(value)
    moments = in_moments(E(polynomial))
    if is_at_origin and argument == symbol("h"):
        moments = moments.subs(E(t), 0)  # since the origin is a stationary point
    return moments.subs(t, sp.tanh(argument))


def _integrated(node: sp.Integral) -> sp.Expr:
    """By parts if it is an integral of the noise density, else from the table of closed forms."""
    ((variable, start, stop),) = node.limits
    if not (stop is sp.oo and start in (0, -sp.oo)):
        return node
    if node.has(*DENSITY.values()):
        p = DENSITY[0]
        ratios = sp.cancel(node.function.xreplace({DENSITY[s]: P[s] * p for s in P}) / p)
        is_reducible = (
            start != 0 and ratios.free_symbols <= {*P.values()} and ratios.is_polynomial()
        )
        return by_parts.mean(ratios) if is_reducible else node
    sides = (1,) if start == 0 else (1, -1)
    form = total([closed_integral(node.function.subs(variable, side * u), sp.oo) for side in sides])
    return (
        node
        if form is None or not all(sp.factor(c).is_positive for c in form.provided)
        else form.value
    )
