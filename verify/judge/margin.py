"""By how much a claim holds at a point, as a number to minimise."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import add

from flint import arb

from verify.algebra.facts import NULL
from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.numerics.enclosure import Imprecise, exactly
from verify.syntax.tree import Node, children, has_head

FAILS = -math.inf
_LEAST = -6000
"""The floor of a log margin, which keeps a zero gap apart from `FAILS`."""
_BITS = {True: (128, 900), False: (48,)}
"""The precisions tried in turn, by whether both sides are elementary."""


def _terms(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    if has_head(node, "add", "negate"):
        inner = -sign if has_head(node, "negate") else sign
        yield from (term for child in children(node) for term in _terms(child, inner))
    else:
        yield node, sign


def log_margin(relation: Relation) -> float:
    """log(|left − right|/Σ|terms|), over the terms of both sides.

    It is `FAILS` where the relation seems to fail, and +∞ where it cannot be evaluated or is an
    equation that holds.
    """
    left, right, signs = relation.compared
    for bits in _BITS[is_plain(left) and is_plain(right)]:
        evaluator = Evaluator(bits)
        try:
            with evaluator.precision():
                sides = [
                    [evaluator(t) if s > 0 else -evaluator(t) for t, s in _terms(side, 1)]
                    for side in (left, right)
                ]
                first, second = (reduce(add, terms) for terms in sides)
                gap = (
                    exactly(0)
                    if first.infinity and first.infinity == second.infinity
                    else first - second
                )
                if gap.sign is not None and gap.sign not in signs:
                    return FAILS
                if signs == NULL or first.infinity or second.infinity:
                    return math.inf
                sizes = [
                    term.ball.abs_upper() for terms in sides for term in terms if term.sign != 0
                ]
                margin = float(
                    (gap.ball.abs_upper() / sum(sizes, arb(len(sizes) < 2))).log().max(_LEAST)
                )
        except Imprecise:
            margin = math.inf
            continue
        except (NoValue, Undecided):
            return math.inf
        if gap.sign is not None:
            break
    return _LEAST if math.isnan(margin) else margin
