"""Limits, from exact expansions where there are such."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from flint import arb

from verify.algebra.calculus import substituted
from verify.algebra.forms import Form, as_form
from verify.algebra.series import Limit
from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge import existence
from verify.judge.evaluation import nearby, ranges
from verify.judge.exact import Exact, is_sequence, sides_of
from verify.judge.lowering import is_plain
from verify.numerics.enclosure import Enclosure, Rigour, weakest
from verify.syntax.lines import linear
from verify.syntax.tree import (
    INFINITY,
    Binder,
    call,
    children,
    has_head,
    number,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator


_COUNTERS = ("i", "j", "k", "l", "m", "n", "N")


def has_values(evaluator: "Evaluator", node: Binder, side: int) -> bool:
    """Whether the body is defined near the point, on this side.

    Algebra alone would not notice, since it may cancel an undefined part.
    """
    exact = evaluator.exact()
    inner = exact.contexts_within(node, exact.top)[-(side < 0)]
    doubts = list(existence.doubts(exact, node.body, inner, almost=True))
    for needed in (n for _, n in doubts if n and n.is_necessary and is_plain(n.formula)):
        with suppress(NoValue):
            if inner.facts.signs(exact.form(needed.formula, inner)).isdisjoint(needed.signs):
                return False
        raise Undecided("the function may have values on only a part of the way to the point")
    if not doubts and (is_plain(node.body) or node.head == "diff"):
        return True
    octaves = min(64 + 2 * nearby.octaves(evaluator, node), nearby.MOST_OCTAVES)
    try:
        evaluator.with_bits(64 + 3 * octaves if is_plain(node.body) else evaluator.bits)(
            nearby.body_near(node, side, 1 << octaves)
        )
    except NoValue:
        return False
    except Undecided:
        pass
    return True


def check_is_a_sequence(evaluator: "Evaluator", node: Binder) -> None:
    """A body with no values on a half-line is taken at whole numbers, if it has values at no others.

    That holds for (−1)^n. But (−1)^(2n) has values halfway between them too, and x is no counter.
    """
    (side,) = sides_of(node)
    powers = (p for p in walk(node.body) if has_head(p, "power") and p.free <= node.body.free)
    without_values = [
        children(power)
        for power in powers
        if node.variable in children(power)[1].free
        and not has_values(evaluator, replace(node, body=power), side)
    ]
    slopes = [
        line[0]
        for base, exponent in without_values
        if node.variable not in base.free and (line := linear(exponent, node.variable))
    ]
    name = node.variable.name
    is_meant = name in _COUNTERS and {number(1), number(-1), call("negate", 1)} & {*slopes}
    if without_values and not is_meant:
        raise Undecided(f"it lacks values on the way to ∞; for a sequence, declare {name} whole")


def agreed(sides: Sequence[Enclosure], forms: Sequence[Form], exact: Exact, what: str) -> Enclosure:
    """The common value of the one-sided results, whose forms may be known. NoValue if they differ."""
    if not sides:
        raise NoValue("the function has no value near the point")
    first, last = sides[0], sides[-1]
    if first.infinity != last.infinity or not (first.infinity or first.ball.overlaps(last.ball)):
        raise NoValue(f"the {what} from the two sides differ")
    if len(sides) == 1 or first.infinity:
        return first.weakened(last.rigour)
    gap = exact.signed_value(forms[0] - forms[1]) if len(forms) == 2 else None
    if gap is None:
        return Enclosure(first.ball.union(last.ball), max(weakest(sides), Rigour.CONFIRMED))
    if gap.sign:
        raise NoValue(f"the {what} from the two sides differ")
    return first.weakened(last.rigour)


def _as_endless(node: Binder) -> Binder | None:
    """Rewrite the limit of a sum, product or integral in its upper end as the one to ∞, or None."""
    body = node.body
    if not (isinstance(body, Binder) and body.head in ("sum", "product", "integral")):
        return None
    endless = replace(body, args=(body.args[0], INFINITY))
    is_plain_end = node.args[0] == INFINITY and body.args[1] == node.variable and not endless.free
    return endless if is_plain_end and (body.head != "integral" or node.head == "limit") else None


def limit(evaluator: "Evaluator", node: Binder) -> Enclosure:
    point = evaluator(node.args[0])
    node = replace(node, args=(ranges.as_end(node.args[0], point),))
    if not point.infinity:
        node = replace(node, head="limit")
    if (whole := _as_endless(node)) is not None:
        return evaluator(whole)
    is_costly = nearby.is_of_finite_sizes(node)
    sides = [side for side in sides_of(node) if is_costly or has_values(evaluator, node, side)]
    if not sides and point.infinity and node.head == "limit":
        check_is_a_sequence(evaluator, node)
        return evaluator(replace(node, head="sequence limit"))
    exact, found, forms = evaluator.exact(), [], []
    for side in sides:
        try:
            result = exact.limit(node, side, exact.top)
            found.append(_of_expansion(exact, node, result))
            forms.append(result.value)
        except Undecided:
            if is_plain(node.body):
                raise
            found.append(nearby.extrapolated(evaluator, node, side))
    return agreed(found, forms, exact, "limits").weakened(point.rigour)


def _of_expansion(exact: Exact, node: Binder, result: Limit) -> Enclosure:
    if result.oscillation is None:
        return (
            Enclosure(result.infinity * INF, exact.rigour)
            if result.infinity
            else exact.value(result.value)
        )
    values = recurring_values(exact, node, result.oscillation)
    changes_sign = any(v > 0 for v in values) and any(v < 0 for v in values)
    if changes_sign or (not result.infinity and not all(v.overlaps(values[0]) for v in values)):
        raise NoValue("it oscillates, so there is no limit")
    raise Undecided("it seems to oscillate")


def recurring_values(exact: Exact, node: Binder, oscillation: Form) -> list[arb]:
    """Values that an oscillating coefficient returns to arbitrarily late. Empty if not known."""
    (far,) = oscillation.free
    phases = [a.args[0] for a in oscillation.all_atoms() if a.kind == "cis" and far in a.free]
    # An almost periodic function comes back to each of its values, and so does one of a single real phase.
    is_linear = all(far not in (phase / far.to()).free for phase in phases)
    if not (is_linear or (len({*phases}) == 1 and not is_sequence(node))):
        return []
    places = (as_form(p) for p in (*range(100, 112), 10**3, 10**4, 10**6, 10**9, 10**30))
    return [exact.value(substituted(exact.top.facts, oscillation, {far: p})).ball for p in places]
