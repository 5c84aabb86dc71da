"""Prove a relation for every law at once, from the derived formulas."""

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from derivations import by_parts
from derivations.curvature import in_moments
from derivations.notation import E
from derivations.ratio import P
from derivations.tanh import t
from verify.claims.operators import BOUND, Density, FiniteSize, linear, polynomial_limit
from verify.claims.statement import Relation, Statement
from verify.formulas.effort import attempt, is_identically_zero
from verify.formulas.vocabulary import symbol
from verify.numerics.closed_forms import closed_integral, total
from verify.numerics.pieces import u


def proves(statement: Statement) -> bool:
    return not statement.sides.has(FiniteSize) and all(
        _proves(statement, r) for r in statement.relations
    )


def _proves(statement: Statement, relation: Relation) -> bool:
    difference = relation.left - relation.right
    is_at_origin = statement.claim.when.get("regime") == "high"
    if statement.model:
        difference = difference.xreplace(statement.model.formulas())
    if is_at_origin:
        difference = difference.subs(symbol("magnetisation"), 0)

    def reduced() -> sp.Expr:
        means = linear(difference.subs(_as_assumed(statement))).replace(
            E, lambda body: _mean(body, is_at_origin)
        )
        integrated = means.replace(lambda node: isinstance(node, sp.Integral), _integrated)
        return integrated.replace(lambda node: isinstance(node, sp.Limit), _limit)

    remainder = attempt(reduced)
    if remainder is None or relation.rounding:
        return False
    known = {
        (1,): remainder.is_positive,
        (-1,): remainder.is_negative,
        (0, 1): remainder.is_nonnegative,
        (-1, 0): remainder.is_nonpositive,
    }
    if relation.signs != {0} and any(
        is_so and relation.signs.issuperset(signs) for signs, is_so in known.items()
    ):
        return True
    return relation.signs == {0} and is_identically_zero(remainder)


def _as_assumed(statement: Statement) -> dict[sp.Symbol, sp.Symbol]:
    """Each variable, as a symbol that knows whether it is positive or whole."""
    positive = {
        larger
        for r in statement.assumptions
        for larger, bound, sign in ((r.left, r.right, -1), (r.right, r.left, 1))
        if sign not in r.signs
        and not r.rounding
        and (bound.is_positive or (bound == 0 and 0 not in r.signs))
    }
    return {
        name: sp.Symbol(
            name.name,
            real=True,
            positive=name in positive or None,
            integer=name in statement.integers or None,
        )
        for name in statement.variables
        if not name.is_positive
    }


def _by_parts(integrand: sp.Expr, variable: sp.Symbol) -> sp.Expr | None:
    """The mean of a polynomial in p′/p, p″/p, ..."""
    ratios = sp.cancel(
        integrand.xreplace({Density(s, variable): P[s] * Density(0, variable) for s in P})
    )
    is_reducible = not ratios.has(variable) and ratios.is_polynomial(*P.values())
    return by_parts.mean(ratios) if is_reducible else None


def _mean(body: sp.Expr, is_at_origin: bool) -> sp.Expr:
    """By parts for a noise, and in the moments of tanh for a field."""
    if body.has(Density):
        return E(body) if (reduced := _by_parts(body, BOUND)) is None else reduced
    arguments = {function.args[0] for function in body.atoms(HyperbolicFunction)}
    if len(arguments) != 1:
        return E(body)
    (argument,) = arguments
    tangent = sp.Dummy(real=True)
    sech = sp.sqrt(1 - tangent**2)
    polynomial = body.xreplace(
        {sp.tanh(argument): tangent, sp.sech(argument): sech, sp.cosh(argument): 1 / sech}
    )
    if polynomial.free_symbols != {tangent} or not polynomial.is_polynomial(tangent):
        return E(body)
    moments = in_moments(E(polynomial.subs(tangent, t)))
    if is_at_origin and argument == BOUND:
        moments = moments.subs(E(t), 0)  # since the origin is a stationary point
    return moments.subs(t, sp.tanh(argument))


def _integrated(node: sp.Integral) -> sp.Expr:
    """By parts if it is an integral of the noise density, else from the table of closed forms."""
    (variable, start, stop), *others = node.limits
    if others or not (stop is sp.oo and start in (0, -sp.oo)):
        return node
    if node.has(Density):
        reduced = None if start == 0 else _by_parts(node.function / Density(0, variable), variable)
        return node if reduced is None else reduced
    sides = (1,) if start == 0 else (1, -1)
    form = total([closed_integral(node.function.subs(variable, side * u), sp.oo) for side in sides])
    return (
        node
        if form is None or not all(sp.factor(c).is_positive for c in form.provided)
        else form.value
    )


def _limit(node: sp.Limit) -> sp.Expr:
    body, variable, point, _ = node.args
    found = polynomial_limit(body, variable) if point is sp.oo else None
    return node if found is None else found
