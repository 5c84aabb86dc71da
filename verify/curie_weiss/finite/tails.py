"""Tail probabilities and Orlicz norms of a mean spin, from the chance that k spins are up, for each k."""

from collections.abc import Sequence

import sympy as sp
from flint import arb

from verify.formulas.tape import ball
from verify.numerics.balls import give_or_take, power_of_two, sign_of

_MOST_STEPS = 200


def distances(size: int, centre: sp.Expr) -> list[sp.Expr]:
    """|M − centre| when k spins are up, for each k."""
    offsets = (sp.Rational(2 * k - size, size) - centre for k in range(size + 1))
    return [offset * sign_of(offset) for offset in offsets]


def counts_beyond(size: int, centre: sp.Expr, least: sp.Expr) -> list[int]:
    """The k with |M − centre| ≥ least. A tie is decided exactly."""
    return [k for k, each in enumerate(distances(size, centre)) if sign_of(each - least) >= 0]


def orlicz_norm(chances: Sequence[arb], sizes: Sequence[sp.Expr], index: arb, bits: int) -> arb:
    """The u at which E exp((size/u)^index) = 2.

    In s = u^−index the logarithm of that mean is convex, so Newton's method falls to the root from above.
    """
    pairs = zip(chances, sizes, strict=True)
    terms = [(p, ball(size) ** index if size else arb(0)) for p, size in pairs if not p.is_zero()]
    if all(power.is_zero() for _, power in terms):
        return arb(0)

    def tilted(s: arb) -> list[arb]:
        return [p * (s * power).exp() for p, power in terms]

    s = min(((2 / p).log() / power).mid() for p, power in terms if not power.is_zero())
    for _ in range(_MOST_STEPS):
        mean = sum(weights := tilted(s), arb(0))
        slope = sum((w * power for w, (_, power) in zip(weights, terms, strict=True)), arb(0))
        step = ((mean / 2).log() * mean / slope).mid()
        s = (s - step).mid()
        if not abs(step) > s * power_of_two(-bits - 4):
            break
    root = s + give_or_take(s * power_of_two(-bits))
    is_enclosed = sum(tilted(root.lower()), arb(0)) < 2 < sum(tilted(root.upper()), arb(0))
    return root ** (-1 / index) if is_enclosed else arb.nan()
