"""By how much a claim holds at a point, as a number to minimise."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, combinations, starmap
from operator import add

from flint import arb

from verify.algebra.facts import NULL
from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.numerics.enclosure import Enclosure, Imprecise, exactly
from verify.syntax.tree import (
    Node,
    Number,
    children,
    difference,
    has_head,
    number,
    substituted,
    walk,
)

FAILS = -math.inf
NOWHERE: tuple[float, int | None] = math.inf, None
"""The `log_distance` of a kink that cannot be evaluated."""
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


def _is_whole(exponent: Node) -> bool:
    return isinstance(exponent, Number) and exponent.value.denominator == 1


def _sums_among_factors(node: Node) -> Iterator[Node]:
    if has_head(node, "multiply", "divide"):
        yield from chain(*map(_sums_among_factors, children(node)))
    elif has_head(node, "add"):
        yield node


def _kinks(node: Node) -> Iterator[Node]:
    """The formulas at whose zeros it changes branch."""
    for part in walk(node):
        args = children(part)
        if has_head(part, "abs", "sign"):
            yield args[0]
        elif has_head(part, "min", "max"):
            yield from starmap(difference, combinations(args, 2))
        elif has_head(part, "sqrt") or (has_head(part, "power") and not _is_whole(args[1])):
            yield from (children(each)[0] for each in walk(args[0]) if has_head(each, "power"))
            yield from _sums_among_factors(args[0])


def _log_share(gap: arb, terms: Iterable[Enclosure]) -> float:
    sizes = [term.ball.abs_upper() for term in terms if term.sign != 0]
    return float((gap.abs_upper() / sum(sizes, arb(len(sizes) < 2))).log().max(_LEAST))


def _signed_terms(evaluator: Evaluator, node: Node) -> list[Enclosure]:
    return [evaluator(term) if sign > 0 else -evaluator(term) for term, sign in _terms(node, 1)]


def kinks_of(relation: Relation) -> list[Node]:
    """The formulas at whose zeros a side changes branch. A bound variable in one is set to 1."""
    found = chain(*map(_kinks, relation.compared[:2]))
    at_one = (substituted(k, dict.fromkeys(k.free - relation.free, number(1))) for k in found)
    return list(dict.fromkeys(at_one))


def log_distance(kink: Node) -> tuple[float, int | None]:
    """log(|kink|/Σ|terms|), and the kink's sign."""
    evaluator = Evaluator(_BITS[is_plain(kink)][0])
    try:
        with evaluator.precision():
            terms = _signed_terms(evaluator, kink)
            total = reduce(add, terms)
            distance = _log_share(total.ball, terms)
    except (Imprecise, NoValue, Undecided):
        return NOWHERE
    return NOWHERE if math.isnan(distance) else (distance, total.sign)


def log_margin(relation: Relation) -> float:
    """log(|left − right|/Σ|terms|), over the terms of both sides.

    It is `FAILS` where the relation seems to fail, and +∞ where it cannot be evaluated.
    """
    left, right, signs = relation.compared
    for bits in _BITS[is_plain(left) and is_plain(right)]:
        evaluator = Evaluator(bits)
        try:
            with evaluator.precision():
                sides = [_signed_terms(evaluator, side) for side in (left, right)]
                first, second = (reduce(add, terms) for terms in sides)
                gap = (
                    exactly(0)
                    if first.infinity and first.infinity == second.infinity
                    else first - second
                )
                if gap.sign is not None and gap.sign not in signs:
                    return FAILS
                if first.infinity or second.infinity:
                    return math.inf
                margin = math.inf if signs == NULL else _log_share(gap.ball, chain(*sides))
        except Imprecise:
            margin = math.inf
            continue
        except (NoValue, Undecided):
            return math.inf
        if gap.sign is not None or signs == NULL:
            break
    return _LEAST if math.isnan(margin) else margin
