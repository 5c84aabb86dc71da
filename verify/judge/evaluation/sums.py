"""Sums and products: term by term, in closed form, or by a survey of the terms and their tail."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, reduce
from operator import add, mul
from typing import TYPE_CHECKING

from flint import arb

from verify.algebra.forms import Form
from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge.evaluation import elementary, ranges, unsurveyed
from verify.judge.evaluation.integrals import closed_form
from verify.judge.evaluation.tails import Tail
from verify.judge.lowering import is_plain
from verify.judge.writing import name_of, written
from verify.numerics.balls import give_or_take
from verify.numerics.blocks import Blocks
from verify.numerics.enclosure import Enclosure, Rigour, exactly, weakest
from verify.syntax.tree import (
    INFINITY,
    Binder,
    Node,
    any_node,
    call,
    has_head,
    number,
    substituted,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_FEW = 400
"""Up to so many terms are always taken one by one."""
_MANY = 20_000
"""Up to so many are taken one by one if every other method fails."""
_HEAD = 32
"""The least number of terms taken one by one before a tail."""
_LONGEST_HEAD = 5000
_MOST_BITS = 400
_MOST_CUTS = 40
"""How often the start of the tail may be doubled."""


def _over(node: Binder, start: int | Node, stop: int | Node) -> Binder:
    ends = (number(end) if isinstance(end, int) else end for end in (start, stop))
    return replace(node, args=tuple(ends))


@lru_cache(maxsize=64)
def _known_terms(_: "Evaluator", body: Node, start: int) -> list[Enclosure]:
    """A cached list of terms, since an inner sum is evaluated for one upper end after another."""
    return []


def _terms(evaluator: "Evaluator", node: Binder, start: int, stop: int) -> list[Enclosure]:
    """For start ≤ k ≤ stop."""
    known = _known_terms(evaluator, node.body, start)
    while len(known) <= stop - start:
        known.append(evaluator(node.at(number(start + len(known)))))
    return known[: max(0, stop - start + 1)]


def _over_range(
    evaluator: "Evaluator",
    node: Binder,
    combine: Callable[[Enclosure, Enclosure], Enclosure],
    long: Callable[["Evaluator", Binder, int, int | None], Enclosure],
) -> Enclosure:
    """A sum or a product.

    Over all integers, each half must converge by itself. A range that ends before it starts is
    empty.
    """
    ends = list(map(evaluator.whole, node.args))
    first, last = (None if end.fraction is None else int(end.fraction) for end in ends)
    if ends[0].infinity > 0 or ends[1].infinity < 0:
        raise NoValue("a range starts at ∞ or ends at −∞")
    if first is None:
        mirrored = replace(node, body=node.at(call("negate", node.variable)))
        if last is None:
            halves = _over(mirrored, 1, INFINITY), _over(node, 0, INFINITY)
            return combine(*map(evaluator, halves)).weakened(weakest(ends))
        return evaluator(_over(mirrored, -last, INFINITY)).weakened(weakest(ends))
    if last is None or last - first >= _FEW:
        try:
            return long(
                evaluator, _over(node, first, INFINITY if last is None else last), first, last
            ).weakened(weakest(ends))
        except Undecided:
            if last is None or last - first >= _MANY:
                raise
    empty = exactly(int(combine is mul)).weakened(weakest(ends))
    return reduce(combine, _terms(evaluator, node, first, last), empty)


def total(evaluator: "Evaluator", node: Binder) -> Enclosure:
    return _over_range(evaluator, node, add, _long_sum)


def product(evaluator: "Evaluator", node: Binder) -> Enclosure:
    return _over_range(evaluator, node, mul, _long_product)


def _end_of_head(evaluator: "Evaluator", node: Binder, first: int, last: int | None) -> int:
    """The last term to take by itself: beyond the constants, near which zeros and kinks lie."""
    end = max(first, 0 if first > -_LONGEST_HEAD else first) + _HEAD
    if node.head == "product" or any_node(
        node.body,
        lambda part: (
            node.variable in part.free and has_head(part, "binomial", "abs", "min", "max", "sign")
        ),
    ):
        sizes = (2 * size for size in unsurveyed.sizes_of_constants(evaluator, node.body))
        end = max([end, *(int(size) for size in sizes if size < first + _LONGEST_HEAD)])
    return end if last is None else min(end, last)


def _long_sum(evaluator: "Evaluator", node: Binder, first: int, last: int | None) -> Enclosure:
    end = _end_of_head(evaluator, node, first, last)
    terms = _terms(evaluator, node, first, end)
    head = reduce(add, terms)
    if end == last:
        return head
    if not ranges.has_values(evaluator, _over(node, end + 1, node.args[1])):
        if last is not None or is_plain(node.body):
            raise Undecided("a late term may have no value")
        return unsurveyed.total(evaluator, node, first)
    if (rest := closed_form(evaluator, _over(node, end + 1, node.args[1]))) is not None:
        return head + rest
    if last is not None and last - first < _LONGEST_HEAD and is_plain(node.body):
        raise Undecided("it is short enough to add up")
    mass = sum((abs(term.ball) for term in terms), arb(0))
    try:
        return head + _surveyed(
            evaluator.with_bits(min(evaluator.bits, _MOST_BITS)), node, end + 1, last, mass
        )
    except Undecided:
        if last is not None or is_plain(node.body):
            raise
    return unsurveyed.total(evaluator, node, first)


def _surveyed(
    evaluator: "Evaluator", node: Binder, start: int, last: int | None, mass: arb
) -> Enclosure:
    tail = Tail(evaluator, node, start, is_sum=True)
    rigours = [Rigour.CONFIRMED]

    def blocks(form: Form) -> Blocks:
        tree = node.body if form is tail.form else written(form)
        name = node.variable if form is tail.form else name_of(tail.variable)

        def term(k: int) -> arb:
            value = evaluator(substituted(tree, {name: number(k)}))
            rigours.append(value.rigour)
            return value.ball

        return Blocks(tail.tape(form), term, evaluator.bits, mass)

    if last is not None:
        value, _ = blocks(tail.form).between(start, last + 1)
    elif tail.falls_quickly:
        value = _cut_ever_later(blocks(tail.form), start, tail.threshold(), None)
    elif sign := tail.divergence():
        return Enclosure(sign * INF, tail.rigour)
    else:
        value = arb(0)
        if tail.steady:
            value += _cut_ever_later(blocks(tail.steady), start, tail.threshold(), tail.of_steady)
        if tail.waves:
            waves = blocks(tail.form - tail.steady)
            value += _cut_ever_later(waves, start, tail.first_cut_for_waves(), tail.of_waves)
    return Enclosure(value, max(*rigours, tail.rigour))


def _cut_ever_later(
    blocks: Blocks, start: int, cut: int, beyond: Callable[[int], arb] | None
) -> arb:
    """Sum up to a cut and add the tail `beyond(cut)`, doubling the cut until the total is stable.

    Without a formula the tail is taken as 0, and the terms from cut to 2·cut must be negligible.
    """
    head, _ = blocks.between(start, cut)
    rest = beyond(cut) if beyond else arb(0)
    for _ in range(_MOST_CUTS):
        stretch, size = blocks.between(cut, 2 * cut)
        later = beyond(2 * cut) if beyond else arb(0)
        gap = abs((stretch + later).mid() - rest.mid()) if beyond else size.abs_upper()
        head, rest, cut = head + stretch, later, 2 * cut
        if gap <= 64 * blocks.tolerance + 4 * (
            stretch.rad() + later.rad() * (later.rad() < blocks.tolerance * 2**30)
        ):
            break
    return head + rest + give_or_take(4 * gap)


def _long_product(evaluator: "Evaluator", node: Binder, first: int, last: int | None) -> Enclosure:
    end = _end_of_head(evaluator, node, first, last)
    head = reduce(mul, _terms(evaluator, node, first, end))
    if end != last and not ranges.has_values(evaluator, _over(node, end + 1, node.args[1])):
        raise Undecided("a late factor may have no value")
    if end == last or head.sign == 0:
        return head
    logs = _over(replace(node, head="sum", body=call("log", node.body)), end + 1, node.args[1])
    try:
        return head * elementary.applied("exp", [evaluator(logs)])
    except NoValue:
        pass
    # The factors are not all positive. Their sizes may still settle it.
    try:
        sizes = evaluator(
            replace(logs, body=call("divide", call("log", call("power", node.body, 2)), 2))
        )
    except NoValue:
        raise Undecided("a late factor may be zero") from None
    if sizes.infinity < 0:
        return head * elementary.applied("exp", [sizes])
    if last is None and any(
        evaluator.signed(node.at(number(2**200 + k))).sign == -1 for k in range(6)
    ):
        raise NoValue("the product keeps changing its sign")
    raise Undecided("a late factor is negative")
