"""By how much a claim holds at a point, as a number to minimise."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain, combinations, starmap
from operator import add

from flint import arb

from verify.algebra.facts import NULL
from verify.errors import InputError, NoValue, Undecided
from verify.judge.asymptotics import limit_of
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.judge.writing import from_sympy
from verify.numerics.enclosure import Enclosure, Imprecise, exactly
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Node,
    Number,
    children,
    difference,
    has_head,
    number,
    walk,
)

Branch = tuple[int | None, ...]
"""The sign of a kink, or its sign at each atom."""

FAILS = -math.inf
NOWHERE: tuple[float, Branch] = math.inf, ()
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


def _own_kinks(node: Node) -> Iterator[Node]:
    args = children(node)
    if has_head(node, "abs", "sign"):
        yield args[0]
    elif has_head(node, "min", "max"):
        yield from starmap(difference, combinations(args, 2))
    elif has_head(node, "sqrt") or (has_head(node, "power") and not _is_whole(args[1])):
        bases = (children(each)[0] for each in walk(args[0]) if has_head(each, "power"))
        yield from (base for base in bases if base.free <= args[0].free)
        yield from _sums_among_factors(args[0])


def _unbound(kink: Node, binder: Binder) -> list[Node]:
    """The kink without the bound variable: its mean or limit, its values at the finite ends, or else at 1."""
    if binder.variable not in kink.free:
        return [kink]
    if binder.head.endswith("limit"):
        return [limit_of(kink, binder)]
    inner = replace(binder, body=kink)
    if binder.head == "mean":
        return [inner]
    ends = [end for end in binder.args if end not in (INFINITY, MINUS_INFINITY)]
    return list(map(inner.at, ends or [number(1)]))


def kinks(node: Node) -> Iterator[Node]:
    """The formulas at whose zeros it changes branch."""
    if isinstance(node, Binder):
        yield from (each for kink in kinks(node.body) for each in _unbound(kink, node))
        yield from chain(*map(kinks, node.args))
    else:
        yield from chain(_own_kinks(node), *map(kinks, children(node)))


def _log_share(gap: arb, terms: Iterable[Enclosure]) -> float:
    sizes = [term.ball.abs_upper() for term in terms if term.sign != 0]
    return float((gap.abs_upper() / sum(sizes, arb(len(sizes) < 2))).log().max(_LEAST))


def _signed_terms(evaluator: Evaluator, node: Node) -> list[Enclosure]:
    return [evaluator(term) if sign > 0 else -evaluator(term) for term, sign in _terms(node, 1)]


def _at_atoms(evaluator: Evaluator, kink: Node) -> list[Node]:
    """For a mean over atoms alone, its body at each of them. Otherwise the kink."""
    if isinstance(kink, Binder) and kink.head == "mean":
        law = evaluator.lowering().law(kink.args[0])
        bodies = (kink.at(from_sympy(atom.value)) for atom in law.atoms)
        if law.density is None:
            return [each for body in bodies for each in _at_atoms(evaluator, body)]
    return [kink]


def log_distance(kink: Node) -> tuple[float, Branch]:
    """log(|kink|/Σ|terms|), and the branch. Of a mean over atoms, the nearest atom counts."""
    evaluator = Evaluator(_BITS[is_plain(kink)][0])
    try:
        with evaluator.precision():
            parts = [_signed_terms(evaluator, each) for each in _at_atoms(evaluator, kink)]
            totals = [reduce(add, terms) for terms in parts]
            distance = min(map(_log_share, (total.ball for total in totals), parts))
    except (Imprecise, InputError, NoValue, Undecided):
        return NOWHERE
    return NOWHERE if math.isnan(distance) else (distance, tuple(total.sign for total in totals))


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
