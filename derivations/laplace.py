"""Laplace's expansion of ∫ g·exp(−n·f) about a minimum of f."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import sympy as sp

from derivations.steps import Derivation, Step

n = sp.Symbol("n", positive=True)
leading = sp.Symbol("a", positive=True)


@cache
def _gamma_integral() -> tuple[sp.Expr, sp.Symbol]:
    s, v = sp.symbols("s v", positive=True)
    return sp.integrate(v ** (s - 1) * sp.exp(-v), (v, 0, sp.oo)), s


def term_scale(order: int, j: int) -> sp.Expr:
    """∫₀^∞ wʲ·exp(−n·a·w^order) dw, by the substitution v = n·a·w^order."""
    integral, s = _gamma_integral()
    power = sp.Rational(j + 1, order)
    return integral.subs(s, power) / (order * leading**power * n**power)


def term_factor(order: int, j: int, phase: Sequence[Any], amplitude: Sequence[Any]) -> Any:
    """The coefficient of wʲ in g·du/dw, where f(u) − f(0) = a·w^order.

    By Lagrange's inversion it is the coefficient of uʲ in g·(u/w)^(j+1). The arguments are Taylor
    coefficients, in any arithmetic.
    """
    # (w/u)^order = 1 + Σ ratios[k]·uᵏ, and its power y solves base·y′ = exponent·base′·y.
    ratios = [phase[order + k] / phase[order] for k in range(j + 1)]
    power = [ratios[0]]
    for i in range(1, j + 1):
        terms = (
            (-(j + 1) * k - order * (i - k)) * ratios[k] * power[i - k] for k in range(1, i + 1)
        )
        power.append(sum(terms) / (order * i))
    return sum(amplitude[j - i] * power[i] for i in range(j + 1))


def expansion(order: int, terms: int, *, is_interior: bool) -> sp.Expr:
    """The first terms, in the derivatives f_k and g_k at the minimum, without the factor exp(−n·f)."""
    step = 2 if is_interior else 1  # the two sides of an interior minimum cancel their odd terms
    phase = [
        sp.Symbol(f"f_{k}", positive=k == order or None) / sp.factorial(k)
        for k in range(order + step * terms)
    ]
    amplitude = [sp.Symbol(f"g_{k}") / sp.factorial(k) for k in range(step * terms)]
    return sp.Add(
        *(
            step
            * term_scale(order, j).subs(leading, phase[order])
            * sp.expand(term_factor(order, j, phase, amplitude))
            for j in range(0, step * terms, step)
        )
    )


@cache
def derivation() -> Derivation:
    u, w, m = sp.symbols("u w m", positive=True)
    f = sp.Function("f")
    scaled = sp.Symbol("I") * sp.exp(n * f(0))
    return Derivation(
        "Laplace's expansion at a regular, a flat and a boundary minimum",
        (
            Step(
                "substitution",
                "on each side of a minimum of order m, define w by",
                f(u) - f(0),
                leading * w**m,
                kind="definition",
            ),
            Step(
                "gamma",
                "expand g du/dw in powers of w, by Lagrange inversion; for m = 2 the square gives",
                sp.Integral(w**2 * sp.exp(-n * leading * w**2), (w, 0, sp.oo)),
                term_scale(2, 2),
            ),
            Step(
                "regular",
                "m = 2, with f_k and g_k the derivatives",
                scaled,
                expansion(2, 2, is_interior=True),
                source="hlf Lemma VI.3",
            ),
            Step("flat", "m = 4", scaled, expansion(4, 2, is_interior=True)),
            Step(
                "boundary",
                "m = 1, on one side only",
                scaled,
                expansion(1, 3, is_interior=False),
                source="hlf Lemma VI.4",
            ),
        ),
    )


def _pairings(indices: tuple[Any, ...]) -> list[list[tuple[Any, Any]]]:
    if not indices:
        return [[]]
    first, *rest = indices
    return [
        [(first, partner), *others]
        for i, partner in enumerate(rest)
        for others in _pairings((*rest[:i], *rest[i + 1 :]))
    ]


@cache
def multivariate() -> Derivation:
    """The coefficient a₁ in ∫ exp(−n·f) = exp(−n·f*)·det(n·∇²f/2π)^(−1/2)·(1 + a₁/n + ...)."""
    f, B = sp.IndexedBase("f"), sp.IndexedBase("B")
    p, q, r, s, t, u = indices = sp.symbols("p q r s t u", integer=True)
    cubic, quartic, small = sp.symbols("T_3 T_4 epsilon")
    perturbation = sp.exp(-small * cubic / sp.factorial(3) - small**2 * quartic / sp.factorial(4))
    first = sp.expand(perturbation.diff(small, 2).subs(small, 0) / 2)
    # The tensors are symmetric, so a pairing counts only by how many of its pairs join the two.
    joins = [
        sum((a in indices[:3]) != (b in indices[:3]) for a, b in pairs)
        for pairs in _pairings(indices)
    ]
    square = (
        f[p, q, r]
        * f[s, t, u]
        * B[p, s]
        * (joins.count(1) * B[q, r] * B[t, u] + joins.count(3) * B[q, t] * B[r, u])
    )
    fourth = len(_pairings(indices[:4])) * f[p, q, r, s] * B[p, r] * B[q, s]
    mean = sp.Function("E")
    return Derivation(
        "The first correction to Laplace's method in several variables",
        (
            Step(
                "expansion",
                "with x = x* + z/sqrt(n), and T_k the k-th derivative of f applied to z, order 1/n holds",
                sp.Symbol("c"),
                first,
            ),
            Step(
                "quartic",
                "Wick's rule, with B the inverse Hessian; repeated indices are summed",
                mean(quartic),
                fourth,
            ),
            Step("cubic", "the pairings of six indices are of two kinds", mean(cubic**2), square),
            Step(
                "correction",
                "the mean of c",
                sp.Symbol("a_1"),
                sp.expand(first.subs({cubic**2: square, quartic: fourth})),
                source="hlf (32)",
            ),
        ),
    )


def first_correction(
    phase: sp.Expr, variables: Sequence[sp.Symbol], minimum: Sequence[sp.Expr]
) -> sp.Expr:
    """a₁ for this phase at this minimum."""
    at = dict(zip(variables, minimum, strict=True))
    inverse = sp.hessian(phase, variables).subs(at).inv()

    @cache
    def component(label: str, axes: tuple[int, ...]) -> sp.Expr:
        return inverse[axes] if label == "B" else phase.diff(*(variables[i] for i in axes)).subs(at)

    total = sp.S.Zero
    for term in sp.Add.make_args(multivariate()["correction"]):
        tensors = term.atoms(sp.Indexed)
        indices = sorted({index for tensor in tensors for index in tensor.indices}, key=str)
        for axes in product(range(len(variables)), repeat=len(indices)):
            chosen = dict(zip(indices, axes, strict=True))
            total += term.xreplace(
                {T: component(T.base.name, tuple(map(chosen.get, T.indices))) for T in tensors}
            )
    return total
