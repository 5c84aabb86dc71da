"""How hard it is to name the clique: the divergence between two planted models, and Fano's bound."""

from collections.abc import Callable

import sympy as sp
from flint import arb, ctx

from verify.curie_weiss.finite.averaged import AveragedMagnetisation
from verify.numerics.pieces import x
from verify.numerics.quantity import Encloser, Quantity, from_exact


def _of_divergence(
    clique: AveragedMagnetisation, theta: Encloser, k: int, formula: Callable[[arb], arb]
) -> Quantity:
    """A formula in KL(P_S ‖ P_S′), where S′ swaps the spin i of S for j.

    log P_S/P_S′ is (θ/k)·(σᵢ − σⱼ)·Σσ over the shared spins, up to partition functions that have
    the same law. Under P_S the spin j is free, with the mean E tanh h.
    """

    def value(mean: arb, square: arb) -> arb:
        free = arb(0) if clique.law.is_symmetric else clique.law.mean(sp.tanh(x), ctx.prec)
        return formula(theta(ctx.prec) / k * (k * square - 1 - (k - 1) * mean * free))

    return clique.of_first_moments(value)


def divergence(clique: AveragedMagnetisation, theta: Encloser, k: int) -> Quantity:
    """The mean over fields of KL(P_S ‖ P_S′), for cliques that differ in one spin."""
    return _of_divergence(clique, theta, k, lambda kl: kl)


def fano(clique: AveragedMagnetisation, theta: Encloser, n: int, k: int, m: int) -> Quantity:
    """Fano's bound 1 − (m·KL + log 2)/log(choices) on the chance of naming a wrong clique.

    The choices are the cliques that share k − 1 given spins or, if more, lie within k + 1.
    """
    choices = max(n - k + 1, k + 1) if k < n else 1

    def bound(kl: arb) -> arb:
        return 1 - (m * kl + arb.const_log2()) / arb(choices).log()

    found = _of_divergence(clique, theta, k, bound) if choices > 2 else None
    return found if found is not None and float(found) > 0 else from_exact(sp.S.Zero, clique.digits)
