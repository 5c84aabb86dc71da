"""Integration by parts for means of products of P_s = p^(s)/p.

One rule gives every identity: ∫ (p·M)′ = 0 for each product M, that is E[M′ + P₁·M] = 0.
The weight of a product is its total number of derivatives, and the rule keeps weights apart.
"""

from functools import cache

import sympy as sp
from sympy.utilities.iterables import partitions

from derivations.notation import E
from derivations.ratio import ORDER, P
from derivations.steps import Derivation, Step

F, G, K = sp.symbols("F G K", positive=True)
J = sp.Symbol("J", real=True)
DEFINITIONS = {F: P[1] ** 2, J: P[1] ** 3, G: P[2] ** 2, K: P[1] ** 2 * P[2]}
"""The named constants, each the mean of this product."""


def _products(weight: int) -> list[sp.Expr]:
    """Every product of the P_s with this weight."""
    return [sp.Mul(*(P[s] ** count for s, count in part.items())) for part in partitions(weight)]


def _total_derivative(product: sp.Expr) -> sp.Expr:
    """(p·M)′/p, from the quotient rule P_s′ = P_(s+1) − P₁·P_s."""
    inner = sum(product.diff(P[s]) * (P[s + 1] - P[1] * P[s]) for s in range(1, ORDER))
    return sp.expand(inner + P[1] * product)


def _spread(polynomial: sp.Expr, means: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """The mean of a polynomial, by linearity. A product not in `means` stays as E[product]."""
    terms = (
        term.as_independent(*P.values(), as_Add=False) for term in sp.Add.make_args(polynomial)
    )
    return sp.Add(*(factor * means.get(product, E(product)) for factor, product in terms))


@cache
def reductions() -> dict[sp.Expr, sp.Expr]:
    """The mean of every product up to weight 4, in terms of as few means as possible."""
    means = {sp.S.One: sp.S.One} | {product: name for name, product in DEFINITIONS.items()}
    for weight in range(1, ORDER + 1):
        rules = [_spread(_total_derivative(product), means) for product in _products(weight - 1)]
        unknown = [product for product in _products(weight) if product not in means]
        (solution,) = sp.linsolve(rules, [E(product) for product in unknown])
        means |= dict(zip(unknown, solution, strict=True))
    return means


def mean(polynomial: sp.Expr) -> sp.Expr:
    """The mean of a polynomial in the P_s.

    >>> mean(P[1] ** 4)
    3*K/2
    """
    return _spread(sp.expand(polynomial), reductions())


@cache
def derivation() -> Derivation:
    named = (
        Step(str(name), "a name for this mean", name, E(product), "definition")
        for name, product in DEFINITIONS.items()
    )
    reduced = (
        Step(
            str(product),
            "the integral of (p M)' is zero for each product M",
            E(product),
            value,
            source="cll (32), (34), (46)",
        )
        for product, value in reductions().items()
        if product != 1 and value != E(product) and value not in DEFINITIONS
    )
    return Derivation("Integration by parts for the products of P_s = p^(s)/p", (*named, *reduced))
