"""Gauss–Legendre rules on [−1, 1], from a fixed list of degrees so that nodes are reused."""

import math
from functools import lru_cache

from flint import arb

from verify.formulas.precision import working_precision

DEGREES = tuple(2 * round(3 * 2 ** (step / 3)) for step in range(30))
"""The numbers of nodes: even, from 6 on, and doubling every three steps."""


def degree_index(degree: float) -> int:
    """The index in DEGREES of the first rule with at least this many nodes, or of the last."""
    return next((i for i, nodes in enumerate(DEGREES) if nodes >= degree), len(DEGREES) - 1)


def rule(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    """Nodes and weights with at least this many bits."""
    step = 2 ** max(6, int(math.log2(bits)) - 2)
    return _rule(degree, -(-bits // step) * step)


@lru_cache(maxsize=256)
def _rule(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    with working_precision(bits):
        half = [arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)]
        nodes = [sign * node for node, _ in half for sign in (-1, 1)]
    return nodes, [weight for _, weight in half for _ in (-1, 1)]
