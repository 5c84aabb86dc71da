"""Limits, derivatives and Taylor coefficients, from exact expansions where there are such."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import factorial
from typing import TYPE_CHECKING

from flint import arb

from verify.algebra import series
from verify.algebra.calculus import substituted
from verify.algebra.forms import Atom, Form, as_form
from verify.algebra.series import Limit
from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge import existence
from verify.judge.evaluation import nearby, places, ranges
from verify.judge.evaluation.unsurveyed import WAVES
from verify.judge.exact import HIGHEST_ORDER, Exact, is_sequence, sides_of
from verify.judge.lowering import is_plain
from verify.numerics.enclosure import Enclosure, Rigour, exactly, weakest
from verify.syntax import tree
from verify.syntax.lines import linear
from verify.syntax.tree import INFINITY, Binder, call, children, difference, has_head, number, walk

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


def _agreed(
    sides: Sequence[Enclosure], forms: Sequence[Form], exact: Exact, what: str
) -> Enclosure:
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
    return _agreed(found, forms, exact, "limits").weakened(point.rigour)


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


def _order(evaluator: "Evaluator", node: Binder) -> int:
    order = evaluator.whole(node.args[1]).fraction
    if order is None or order < 0:
        raise NoValue("the order of a derivative is not a natural number")
    if order > HIGHEST_ORDER:
        raise Undecided(f"a derivative is taken up to the order {HIGHEST_ORDER}")
    return int(order)


def derivative(evaluator: "Evaluator", node: Binder) -> Enclosure:
    order, value = _order(evaluator, node), evaluator(node.at(node.args[0]))
    if order == 0:
        return value
    if value.infinity or evaluator(node.args[0]).infinity:
        raise NoValue("there is no derivative at or of ∞")
    if order == 1 and not evaluator.is_confirming:
        with suppress(Undecided, NoValue):
            if (tangent := places.linearised(evaluator, node)) != node:
                return evaluator(tangent).weakened(Rigour.ESTIMATED)
    if not any(has_values(evaluator, node, side) for side in (1, -1)):
        raise NoValue("the function has no value near the point")
    exact = evaluator.exact()
    with suppress(Undecided):
        return exact.value(exact.derivative(node, exact.top))
    if order > 1 and any(_may_oscillate(evaluator, node, side) for side in (1, -1)):
        raise Undecided("its lower derivatives may oscillate, or not exist, near the point")
    return _last_coefficient(evaluator, node, order, value) * exactly(factorial(order))


def _phases(exact: Exact, node: Binder, side: int) -> Iterator[tuple[Form, Atom]]:
    """The arguments of its waves and steps, each in a symbol that tends to ∞ towards the point.

    They are taken as typed, with inner variables at 1, and from the normal form, which may have more.
    """
    waves = (p for p in walk(node.body) if node.variable in p.free and has_head(p, *WAVES, "floor"))
    for phase in (children(wave)[-1] for wave in waves):
        inner = dict.fromkeys(phase.free - {node.variable}, number(1))
        yield exact.near(replace(node, body=tree.substituted(phase, inner)), side, exact.top)
    with suppress(NoValue, Undecided):
        form, far = exact.near(node, side, exact.top)
        yield from (
            (a.args[0], far)
            for a in form.all_atoms()
            if a.kind in ("cis", "floor") and a.free == {far}
        )


def _may_oscillate(evaluator: "Evaluator", node: Binder, side: int) -> bool:
    """Whether it may oscillate or step ever faster towards the point, as x³ sin(1/x) does.

    Only if it does not are its higher derivatives those of its Taylor expansion.
    """
    exact = evaluator.exact()
    try:
        ends = [series.limit(exact.top.facts, *phase) for phase in _phases(exact, node, side)]
    except (NoValue, Undecided):
        return has_values(evaluator, node, side)
    return any(end.infinity or end.oscillation is not None for end in ends)


def coefficient(evaluator: "Evaluator", node: Binder) -> Enclosure:
    """The function need have no value at the point, as sin(x)/x has none. But it must not jump there."""
    order, exact, value = _order(evaluator, node), evaluator.exact(), None
    with suppress(NoValue):
        value = evaluator(node.at(node.args[0]))
    # Where the function is smooth, differentiating is far quicker than expanding.
    with suppress(Undecided, NoValue):
        if order and value and not value.infinity and has_values(evaluator, node, 1):
            return exact.value(exact.derivative(node, exact.top)) / exactly(factorial(order))
    return _last_coefficient(evaluator, node, order, value)


def _last_coefficient(
    evaluator: "Evaluator", node: Binder, order: int, value: Enclosure | None
) -> Enclosure:
    """That of this order, if the first is the value at the point. Only algebra can prove that it is."""
    first, *_ = coefficients = _taylor(evaluator, node, order)
    if value is None:
        return coefficients[-1]
    is_continuous = first.ball.overlaps(value.ball)
    if is_continuous and coefficients[-1].rigour == Rigour.CERTIFIED:
        exact, point = evaluator.exact(), node.args[0]
        nearby_value = replace(node, head="coefficient", args=(point, number(0)))
        if not (jump := exact.signed_value(exact.form(difference(nearby_value, node.at(point))))):
            raise Undecided("the function may jump there")
        is_continuous = jump.sign == 0
    if not is_continuous:
        raise NoValue("the function jumps there")
    return coefficients[-1]


def _taylor(evaluator: "Evaluator", node: Binder, order: int) -> list[Enclosure]:
    """The Taylor coefficients, which must agree from each side on which the body is defined."""
    exact, sides = evaluator.exact(), [s for s in (1, -1) if has_values(evaluator, node, s)]
    forms: list[list[Form]] = []
    try:
        forms = [exact.taylor(node, side, exact.top) for side in sides]
        found = [list(map(exact.value, side)) for side in forms]
    except Undecided:
        if is_plain(node.body):
            raise
        forms, found = [], [nearby.interpolated(evaluator, node, side, order) for side in sides]
    return [
        _agreed([side[k] for side in found], [side[k] for side in forms], exact, "derivatives")
        for k in range(order + 1)
    ]
