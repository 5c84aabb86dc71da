"""Limits and derivatives of what is known only point by point. They are estimates."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import ceil, inf, prod
from typing import TYPE_CHECKING

from flint import arb, arb_poly

from verify.algebra.facts import NONZERO
from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge.evaluation.unsurveyed import WAVES, sizes_of_constants
from verify.judge.model import Laws, Observable, observable_of
from verify.judge.requirements import requirements
from verify.judge.resolution import EXTREMA, ROOT
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.enclosure import Enclosure, Rigour, as_ball, weakest
from verify.numerics.extrapolation import MIN_TERMS, extrapolate
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Node,
    Number,
    any_node,
    call,
    children,
    has_head,
    number,
    rewritten,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

MOST_OCTAVES = 1200
"""A limit is not followed to constants of a larger scale. An octave is a factor of 2."""
_OFF_INTEGERS = Fraction(1_000_003, 1_000_033)
"""A factor close to 1 that moves sample points off the integers."""
_FINITE_SIZES = ([10**k for k in range(8, 29, 2)], [3 * 7**k for k in range(9, 32, 2)])
"""Two unrelated sequences of sizes, for the first method and for the second."""
_ROUGH_SIZES = 4
"""How many of the latest values are used to judge convergence."""
_LOGARITHMS = (
    "log",
    "asinh",
    "acosh",
    "lambertw",
    "polygamma",
    "loggamma",
    "besselk",
    "bessely",
    "ellipk",
)
"""Each may grow as a logarithm does."""
_LEAST_GROWTH = 1.4
"""Successive differences that grow by this factor count as divergence. At the closest sizes, whose
ratio is 49, those of n^(1/11) just do."""
_LOGARITHM_OCTAVES = 4
"""A logarithm may be added to constants up to 2⁴, which it passes well below the first size."""
_HIGHEST_STEADY_POWER = 3
"""A higher power of a logarithm may change its behaviour beyond every size that is tried."""
_RATIONAL = ("add", "negate", "multiply", "divide", "power")


def is_of_finite_sizes(node: Node) -> bool:
    """Whether it is a limit of a model's exact values as their size grows."""

    def is_sized(part: Node) -> bool:
        if not (isinstance(part, Call) and isinstance(part.head, Observable) and part.head.sizes):
            return False
        return any(variable in arg.free for arg in part.args[-len(part.head.sizes) :])

    if not (isinstance(node, Binder) and node.head.endswith("limit")):
        return False
    variable = node.variable
    return any_node(node.body, is_sized)


def _spread(evaluator: "Evaluator", node: Node) -> int:
    """By how many octaves the constants in a formula can shift the scale of its variable.

    Factors add their spreads. In a sum two terms cross at a time, so the two largest count.
    """
    if node.free and has_head(node, "add"):
        return sum(sorted(_spread(evaluator, term) for term in children(node))[-2:])
    if node.free and has_head(node, "negate", "multiply", "divide"):
        return sum(_spread(evaluator, factor) for factor in children(node))
    if node.free and has_head(node, "power") and not _is_high(children(node)[1]):
        return sum(
            _spread(evaluator, part)
            for part in children(node)
            if not isinstance(part, Number) or part is children(node)[0]
        )
    sizes = [int(size).bit_length() - 1 for size in sizes_of_constants(evaluator, node)]
    is_law = isinstance(node, Call) and isinstance(node.head, Laws)
    return max(sizes, default=0) if is_law else sum(sizes)


def octaves(evaluator: "Evaluator", node: Binder) -> int:
    """By how many factors of 2 the constants, together, can move a scale."""
    # A model's law and control set their scales once, however often they are met.
    shared = {a: None for p in walk(node.body) if observable_of(p) and p.free for a in children(p)}
    rest = rewritten(node.body, lambda p: node.variable if observable_of(p) and p.free else p)
    spread = sum(_spread(evaluator, part) for part in (rest, *shared, node.args[0]))
    # c·n^a reaches 1 at n = c^(−1/a).
    powers = (
        p.args[1]
        for p in walk(node.body)
        if isinstance(p, Call) and p.head == "power" and not p.args[1].free
    )
    roots = (evaluator.with_bits(64)(power).ball for power in powers)
    stretches = [float(1 / abs(root)) for root in roots if 0 < abs(root) < 1]
    if inf in stretches:
        raise Undecided("an exponent is too small")
    return spread * prod(map(ceil, stretches))


def body_near(node: Binder, side: int, far: int) -> Node:
    """The body at a distance of about 1/far from the point, or at about ±far if that is ±∞.

    A real variable is kept off the integers, where sin(πx) would seem to have a limit.
    """
    point = node.args[0]
    size = Fraction(far) if node.head.startswith("sequence") else far * _OFF_INTEGERS
    if point in (INFINITY, MINUS_INFINITY):
        return node.at(number(size if point == INFINITY else -size))
    return node.at(call("add", point, side / size))


def _drifts(values: Sequence[Enclosure]) -> bool:
    """Whether the values move as a logarithm does, with nearly constant differences."""
    steps = [b.ball - a.ball for a, b in pairwise(values)]
    return all(1 / _LEAST_GROWTH < b / a < _LEAST_GROWTH for a, b in pairwise(steps))


def _drifting_parts(
    evaluator: "Evaluator", node: Binder, side: int, sizes: Sequence[int]
) -> Iterator[Node]:
    """The parts that numerically grow like a logarithm, as a sum, an integral or a root may."""
    for part in dict.fromkeys(walk(node.body, into_bodies=False)):
        is_hidden = isinstance(part, Binder) or has_head(part, *_LOGARITHMS)
        if is_hidden and part != node.body and part.free and not _is_explicit(part, node):
            with suppress(Undecided, NoValue):
                if _drifts(list(values_at(evaluator, replace(node, body=part), side, sizes))):
                    yield part


def _check_steady(node: Binder, drifting: Sequence[Node], spread: int) -> None:
    """Refuse a body whose limit a few sizes cannot show.

    It may change on a logarithmic scale, or have steps or narrow peaks between the sizes.
    """
    parts = [part for part in walk(node.body) if node.variable in part.free]
    logarithms = [p for p in parts if has_head(p, *_LOGARITHMS) and _is_explicit(p, node)]
    logarithms += drifting
    shifted = (p for p in parts if has_head(p, "add") and not all(c.free for c in children(p)))
    if spread > _LOGARITHM_OCTAVES and any(p in logarithms for s in shifted for p in walk(s)):
        raise Undecided("a logarithm in it passes its constants beyond every size that is tried")
    for part in parts:
        if has_head(part, "floor"):
            raise Undecided("its steps may fall between the sizes that are tried")
        holds_logarithm = any(p is not part and p in logarithms for p in walk(part))
        is_other = holds_logarithm and isinstance(part, Call) and part.head not in _RATIONAL
        # log(n)^10 leads n^(1/10) up to n = 10^280, and a root may grow as such a power.
        powers = (
            walk(part)
            if logarithms and has_head(part, ROOT, *EXTREMA)
            else [part] * holds_logarithm
        )
        powers = [*powers, *[part] * any(has_head(p, ROOT, *EXTREMA) for p in walk(part))]
        if is_other or any(has_head(p, "power") and _is_high(children(p)[1]) for p in powers):
            raise Undecided("it may change too slowly to be followed")
    # The narrow peaks of 1/sin(n) and exp(-n sin²n) fall between any sizes.
    divisors = [r.formula for part in parts for r in requirements(part) if r.signs == NONZERO]
    exponentials = [part for part in parts if has_head(part, "exp", "power", *_LOGARITHMS)]
    peaked = [*divisors, *exponentials]
    waves = (p for part in peaked for p in walk(part) if has_head(p, *WAVES))
    if node.args[0] in (INFINITY, MINUS_INFINITY) and any(
        _has_growing_argument(wave, node) for wave in waves
    ):
        raise Undecided("it may have narrow peaks where a function oscillates")


def _is_high(exponent: Node) -> bool:
    size = children(exponent)[0] if has_head(exponent, "negate") else exponent
    return isinstance(size, Number) and abs(size.value) > _HIGHEST_STEADY_POWER


def _has_growing_argument(wave: Node, node: Binder) -> bool:
    """Whether the argument of an oscillating function holds the variable outside a denominator."""

    def grows(part: Node) -> bool:
        args = children(part)[: 1 if has_head(part, "divide") else None]
        return part == node.variable or any(map(grows, args))

    return grows(children(wave)[-1])


def _is_explicit(part: Node, node: Binder) -> bool:
    return part.free == {node.variable} and not any_node(
        part, lambda p: isinstance(p, Binder) or bool(observable_of(p))
    )


def values_at(
    evaluator: "Evaluator", node: Binder, side: int, sizes: Sequence[int]
) -> Iterator[Enclosure]:
    """The body's values at these sizes, with the precision raised to make up for cancellation."""
    spare = 0
    for size in sizes:
        most = 3 * size.bit_length()
        while True:
            value = evaluator.with_bits(evaluator.bits + spare)(body_near(node, side, size))
            is_exact = value.fraction is not None or value.infinity
            missing = (
                0 if is_exact else evaluator.bits - 10 - max(0, value.ball.rel_accuracy_bits())
            )
            if missing <= 0 or spare >= most:
                break
            spare = min(most, spare + missing + 16)
        yield value


def _limit_of(values: Iterator[Enclosure], sizes: Sequence[int], wanted_bits: int) -> Enclosure:
    """Estimate the limit from as few values as give the wanted bits.

    If the differences keep shrinking threefold, the last bounds the error. If they grow as those of
    a power do, the limit is infinite. Slower growth is left undecided.
    """
    balls: list[arb] = []
    best = None
    for value in values:
        balls.append(value.ball)
        if len(balls) < _ROUGH_SIZES:
            continue
        last = balls[-_ROUGH_SIZES:]
        if value.infinity and all(ball == value.ball for ball in last):
            return value.weakened(Rigour.ESTIMATED)
        steps = [b - a for a, b in pairwise(last)]
        for sign in (-1, 1):
            is_growing = all(sign * b > _LEAST_GROWTH * sign * a > 0 for a, b in pairwise(steps))
            if is_growing and sign * last[-1] > 0:
                return Enclosure(sign * INF, Rigour.ESTIMATED)
        estimates = []
        if all(b.contains(0) or abs(b) < abs(a) / 3 for a, b in pairwise(steps)):
            estimates.append(last[-1] + give_or_take(steps[-1]))
        with suppress(Undecided):
            estimates += (
                [extrapolate(sizes[: len(balls)], balls).ball()] if len(balls) >= MIN_TERMS else []
            )
        best = min(estimates, key=arb.rad, default=best)
        if best is not None and best.rad() <= best.abs_lower().max(
            int(best.contains(0))
        ) * power_of_two(-wanted_bits):
            break
    if best is None:
        raise Undecided("the values do not settle")
    return Enclosure(best, Rigour.ESTIMATED)


def extrapolated(evaluator: "Evaluator", node: Binder, side: int) -> Enclosure:
    """Estimate a limit from sizes beyond every scale that the constants set.

    A second sequence of sizes, all odd, confirms it on request, or if the body may oscillate.
    """
    spread = octaves(evaluator, node)
    if is_of_finite_sizes(node):
        ladders, is_reached = _FINITE_SIZES, spread < 24
        bits, wanted = (52, 38) if evaluator.bits > 160 else (28, 6)
    else:
        start, is_reached = min(2 * spread, MOST_OCTAVES) + 40, 2 * spread < MOST_OCTAVES
        ladders = (
            [1 << start + 12 * k for k in range(9)],
            [(30 * 2**start + 1) * 7 ** (4 * k) for k in range(9)],
        )
        wanted = min(evaluator.bits, 100)
        bits = wanted + 24
    if not is_reached:
        raise Undecided("its constants set scales that cannot be reached")
    plain = replace(evaluator, bits=bits, is_confirming=False)
    drifting = _drifting_parts(plain.with_bits(28), node, side, ladders[0][:3])
    _check_steady(node, list(drifting), spread)
    first, second = (
        partial(_limit_of, values_at(plain, node, side, sizes), sizes, wanted) for sizes in ladders
    )
    is_wavy = any(
        (node.variable in p.free and has_head(p, *WAVES)) or _is_alternating(p)
        for p in walk(node.body)
    )
    if not (evaluator.is_confirming or is_wavy):
        return first()
    return first().confirmed_by(second())


def _is_alternating(part: Node) -> bool:
    """Whether it is a power with a varying exponent, which may change its sign with the parity."""
    return isinstance(part, Call) and part.head == "power" and bool(part.args[1].free)


def interpolated(evaluator: "Evaluator", node: Binder, side: int, order: int) -> list[Enclosure]:
    """Estimate Taylor coefficients by polynomial interpolation on one side of the point.

    The error is taken from the difference to an interpolant of one degree less.
    """
    bits = min(evaluator.bits, 110)
    depth = 36 + 2 * octaves(evaluator, node)
    fine = evaluator.with_bits(32 * ((bits + order * depth) // 32 + 2))

    def with_step(step: Fraction) -> tuple[list[Enclosure], Rigour]:
        places = [side * k * step for k in range(1, order + 5)]
        values = [fine(node.at(call("add", node.args[0], place))) for place in places]
        if any(value.infinity for value in values):
            raise NoValue("there is no derivative of ∞")
        with fine.precision():
            nodes, balls = (
                [arb(k + 1) for k in range(len(places))],
                [value.ball for value in values],
            )
            best, rough = (
                arb_poly.interpolate(nodes[:n], balls[:n]) for n in (len(nodes), len(nodes) - 1)
            )
            size = sum(map(abs, balls), arb(0))
            found = []
            for k in range(order + 1):
                error = 8 * abs(best[k] - rough[k])
                if error.abs_lower() > size * as_ball(step) ** (k + 1) * 2**20:
                    raise Undecided("the function is not smooth there")
                found.append((best[k] + give_or_take(error)) / as_ball(side * step) ** k)
        return [Enclosure(c, Rigour.ESTIMATED) for c in found], weakest(values)

    first, rigour = with_step(Fraction(1, 2**depth))
    if not evaluator.is_confirming:
        return first
    second, _ = with_step(Fraction(1, 7 * 2**depth))
    return [a.confirmed_by(b).weakened(rigour) for a, b in zip(first, second, strict=True)]
