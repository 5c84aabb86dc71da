"""The derivatives of tanh, as polynomials in t = tanh u and as a sum over Stirling numbers."""

from functools import cache

import sympy as sp

from derivations.notation import stirling2
from derivations.steps import Derivation, Step, show_zero

t = sp.Symbol("t", real=True)
u = sp.Symbol("u", real=True)
n = sp.Symbol("n", integer=True, positive=True)
k = sp.Symbol("k", integer=True, nonnegative=True)

ORDERS_COMPARED = 25
"""The Stirling form is checked against the chain rule up to this order."""


@cache
def derivative(order: int) -> sp.Poly:
    """The derivative of tanh of this order, by the chain rule.

    >>> derivative(2).as_expr()
    2*t**3 - 2*t
    """
    if order == 0:
        return sp.Poly(t, t)
    return derivative(order - 1).diff(t) * sp.Poly(sp.tanh(u).diff(u).subs(sp.tanh(u), t), t)


@cache
def stirling_form() -> sp.Expr:
    """The n-th derivative for symbolic n ≥ 1.

    With w = exp(−2u), d/du is a multiple of w·d/dw, and (w·d/dw)ⁿ = Σ S(n, k) wᵏ (d/dw)ᵏ.
    """
    w = sp.Symbol("w", positive=True)
    u_of_w = -sp.log(w) / 2
    tanh_of_w = sp.cancel(sp.tanh(u).rewrite(sp.exp).subs(u, u_of_w))
    rate = 1 / (w * u_of_w.diff(w))
    residue = sp.cancel(tanh_of_w * (1 + w)).subs(w, -1)
    # tanh is a constant plus residue/(1 + w), so wᵏ(d/dw)ᵏ multiplies that pole by k!·ratioᵏ.
    pole = residue / (1 + w)
    ratio = w * pole.diff(w) / pole
    (w_of_t,) = sp.solve(tanh_of_w - t, w)
    term = stirling2(n, k) * sp.factorial(k) * sp.factor(ratio.subs(w, w_of_t)) ** k
    return rate**n * sp.factor(pole.subs(w, w_of_t)) * sp.Sum(term, (k, 0, n))


@cache
def derivation() -> Derivation:
    def nth(order: sp.Expr) -> sp.Expr:
        return sp.Derivative(sp.tanh(u), (u, order))

    differences = [
        show_zero(stirling_form().subs(n, order).doit(deep=True) - derivative(order).as_expr())
        for order in range(1, ORDERS_COMPARED + 1)
    ]
    polynomials = (
        Step(f"order-{j}", "chain rule, with t = tanh u", nth(j), derivative(j).as_expr())
        for j in range(1, 6)
    )
    return Derivation(
        "Derivatives of tanh, as polynomials and with Stirling numbers",
        (
            *polynomials,
            Step(
                "stirling",
                "in w = exp(-2u), tanh has one pole, and (w d/dw)^n = sum of S(n,k) w^k (d/dw)^k",
                nth(n),
                stirling_form(),
                source="hlf (90)",
            ),
            Step(
                "agreement",
                f"the two forms, expanded and subtracted at every order up to {ORDERS_COMPARED}",
                sp.Symbol("difference"),
                sp.Add(*differences),
            ),
        ),
    )
