"""Sums and integrals whose terms are known only point by point, as a magnetisation or an inner sum is.

Intervals cannot survey them. So they are taken on only if the formula's constants are too moderate to
make a narrow or a distant peak, and the results are estimates.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from math import comb
from typing import TYPE_CHECKING

from flint import arb

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.intervals import INF
from verify.judge.evaluation import ranges, scans
from verify.judge.evaluation.pointwise import Pointwise
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import is_plain
from verify.judge.model import Laws, Observable
from verify.judge.resolution import Arguments, Scope
from verify.laws.reading import LAW_HEADS, law_tree
from verify.numerics import gauss
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.double_exponential import Integrand, tanh_sinh, trapezoid
from verify.numerics.enclosure import Enclosure, Rigour, as_ball, exactly, weakest
from verify.numerics.extrapolation import extrapolate
from verify.syntax.lines import linear, root_of
from verify.syntax.tree import (
    Binder,
    Call,
    Name,
    Node,
    children,
    has_head,
    number,
    quotient,
    substituted,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

WAVES = ("sin", "cos", "tan", "sec", "csc", "cot", "sinc", "besselj", "bessely", "airyai", "airybi")
_MODERATE = 60
"""The largest constant, reciprocal of a constant, or length of an interval that is accepted."""
_MOST_BITS = 100
_TERMS = 192
"""The least number of terms that are added."""
_BLOCK = 64
_MOST_TERMS = 1024
_MOST_SLOWING = 0.15
"""The most that log|aₖ|/k may rise between the first two probes. For √k! it rises by 0.27."""
_PROBES = (300, 512, 800, 1300, 2048, 4096)
"""The late indices at which the terms are checked to keep falling."""


def sizes_of_constants(evaluator: "Evaluator", node: Node) -> Iterator[Fraction]:
    """max(|c|, 1/|c|) for each finite nonzero constant c in the formula."""
    if not node.free and not (isinstance(node, Call) and isinstance(node.head, Laws)):
        with suppress(NoValue, Undecided):
            if (value := evaluator.with_bits(64)(node)).sign and not value.infinity:
                size = abs(value.ball)
                yield fraction_of(size.max(1 / size).min(power_of_two(10**5)))
    else:
        laws = node.head if isinstance(node, Call) and isinstance(node.head, Laws) else None
        for child in (*children(node), *(_numbers_of(laws) if laws else ())):
            yield from sizes_of_constants(evaluator, child)


@lru_cache(maxsize=256)
def _numbers_of(laws: Laws) -> list[Node]:
    """The numbers typed within a law's text."""

    def within(part: Node) -> Iterator[Node]:
        if not any(isinstance(p, Name) or has_head(p, *LAW_HEADS) for p in walk(part)):
            yield Scope().resolved(part)
        else:
            yield from (found for child in children(part) for found in within(child))

    with suppress(InputError):
        return [] if laws.law_class else list(within(law_tree(laws.text, laws.parameters)))
    return []


def _inner_sizes(evaluator: "Evaluator", node: Binder) -> Iterator[Fraction]:
    """The sizes of formulas such as z³ in a random variable z, at its law's largest constant."""
    for mean in (p for p in walk(node.body) if isinstance(p, Binder) and p.head == "mean"):
        size = number(max(sizes_of_constants(evaluator, mean.args[0]), default=1))
        for part in walk(mean.body):
            if part.free == {mean.variable} and has_head(part, "power", "multiply", "exp"):
                yield from sizes_of_constants(evaluator, substituted(part, {mean.variable: size}))


def check_moderate(evaluator: "Evaluator", node: Binder) -> None:
    growing = [
        p
        for p in walk(node.body)
        if node.variable in p.free and has_head(p, "exp", "cosh", "sinh", "gamma")
    ]
    is_tower = any(
        inner is not outer and inner in growing for outer in growing for inner in walk(outer)
    )
    has_steps = any(node.variable in p.free and has_head(p, "floor") for p in walk(node.body))
    if has_steps and node.head != "sum":
        raise Undecided("its terms cannot be surveyed, and they have steps")
    if is_tower or any(size > _MODERATE for size in sizes_of_constants(evaluator, node.body)):
        raise Undecided("its terms cannot be surveyed, and its constants could hide a peak")


def check_short(edges: Sequence[arb]) -> None:
    if any(a.is_finite() and b.is_finite() and b - a > _MODERATE for a, b in pairwise(edges)):
        raise Undecided("its terms cannot be surveyed, and its range could hide a peak")


def _gauss(function: Integrand, start: arb, stop: arb, bits: int) -> arb | None:
    """Gauss–Legendre rules of doubling degree, until two agree.

    None if they never do. A cubic substitution flattens both ends, so that a square root there does
    no harm.
    """
    before = None
    for degree in (16, 32, 64, 128):
        terms = []
        for node, weight in zip(*gauss.rule(degree, bits + 64), strict=True):
            s, slope = (2 + 3 * node - node**3) / 4, 3 * (1 - node * node) / 4
            if stop.is_finite():
                terms.append(weight * slope * (stop - start) * function(start + (stop - start) * s))
            else:
                terms.append(weight * slope / (1 - s) ** 2 * function(start + s / (1 - s)))
        area, size = sum(terms, arb(0)), sum(map(abs, terms), arb(0))
        if before is not None and (error := abs(area.mid() - before.mid())) <= size * power_of_two(
            -bits
        ):
            return area + give_or_take(error)
        before = area
    return None


def _landmarks(evaluator: "Evaluator", node: Binder) -> Iterator[arb]:
    for part in walk(node.body):
        if isinstance(part, Call) and isinstance(part.head, Observable):
            arguments = Arguments.of(part)
            if arguments.control == node.variable and not arguments.law.free:
                for text in arguments.model.landmarks:
                    with suppress(NoValue):
                        yield evaluator(arguments.formula(text)).ball.mid()


def features(evaluator: "Evaluator", node: Binder) -> Iterator[arb]:
    """Where the body may have a peak or a kink: at the zeros of its elementary sums of terms.

    Inner variables are set to 0.
    """
    for part in dict.fromkeys(walk(node.body)):
        if has_head(part, "add") and node.variable in part.free and is_plain(part):
            alone = substituted(part, dict.fromkeys(part.free - {node.variable}, number(0)))
            with suppress(NoValue):
                if line := root_of(alone, node.variable):
                    yield evaluator(line[0]).ball.mid()
                elif linear(alone, node.variable) is None:
                    poles = replace(node, head="integral", body=quotient(1, alone))
                    yield from map(as_ball, ranges.singular_points(evaluator, poles))


def integral(evaluator: "Evaluator", node: Binder) -> Enclosure:
    check_moderate(evaluator, node)
    bits, seen = min(evaluator.bits, _MOST_BITS), [*map(evaluator, node.args)]
    start, stop = (end.ball if end.infinity else end.ball.mid() for end in seen)
    singular = map(as_ball, ranges.singular_points(evaluator, node))
    marks = (arb(0), *_landmarks(evaluator, node), *singular, *features(evaluator, node))
    inside = [p for p in marks if start < p < stop]
    edges = [start, *sorted(inside), stop]
    check_short(edges)

    function = Pointwise(evaluator, node, [scans.grid(start, stop, 0, 7)[k] for k in (3, 5)])

    def along(direction: int) -> Integrand:
        return lambda place: function.value((direction * place).mid(), bits + 8)

    area = exactly(0)

    def thinning(function: Integrand, low: arb, high: arb, bits: int) -> arb | None:
        return trapezoid(
            lambda points: list(map(function, points)), low, high, bits, area.ball.abs_lower()
        )

    def double_exponential(function: Integrand, low: arb, high: arb, bits: int) -> arb | None:
        return tanh_sinh(function, low, high, bits, arb(0))

    for low, high in pairwise(edges):
        if high - low < power_of_two(-bits):
            continue
        stretch = (along(1), low, high) if low.is_finite() else (along(-1), -high, INF)
        rules: list[Callable[..., arb | None]] = [_gauss, double_exponential]
        areas = (rule(*stretch, bits) for rule in [thinning] * (not stretch[2].is_finite()) + rules)
        found = (Enclosure(each, Rigour.ESTIMATED) for each in areas if each is not None)
        if (first := next(found, None)) is None:
            raise Undecided("an integral did not converge")
        second = next(found, None) if evaluator.is_confirming else None
        area += first.confirmed_by(second) if second else first
    return area.weakened(weakest(seen), function.rigour)


def _levin(sums: list[arb], terms: list[arb], order: int) -> arb:
    """Levin's u-transform of the last partial sums."""
    places = range(len(sums) - order - 1, len(sums))
    weights = [
        (-1) ** j * comb(order, j) * arb(n + 1) ** (order - 2) / terms[n]
        for j, n in enumerate(places)
    ]
    return sum((w * sums[n] for w, n in zip(weights, places, strict=True)), arb(0)) / sum(
        weights, arb(0)
    )


def _exceeds(term: Callable[[int, int], Enclosure], k: int, tolerance: arb) -> bool:
    """Whether term k may exceed the tolerance. A far probe that cannot be evaluated is ignored."""
    try:
        return not abs(term(k, 320).ball) <= tolerance
    except Undecided:
        return k < 2 * _MOST_TERMS


def _check_decay(term: Callable[[int, int], Enclosure]) -> None:
    """Refuse terms whose decay keeps slowing: k!/50^k falls for long, and then grows."""
    sizes = (abs(term(k, 320).ball) + abs(term(k + 1, 320).ball) for k in _PROBES)
    near, far = (size.log() / k for k, size in zip(_PROBES[:2], sizes, strict=False))
    if far - near > _MOST_SLOWING:
        raise Undecided("its terms cannot be surveyed, and they may grow again")


def _until_negligible(term: Callable[[int, int], Enclosure], bits: int) -> Enclosure | None:
    """Add terms until a whole block, and later probes, are negligible.

    None if that does not happen soon, as it does for terms that fall geometrically.
    """
    values: list[Enclosure] = []
    for count in range(_BLOCK, _MOST_TERMS + 1, _BLOCK):
        values += [term(k, 320) for k in range(count - _BLOCK, count)]
        mass, last = (
            sum((abs(v.ball) for v in part), arb(0)) for part in (values, values[-_BLOCK:])
        )
        tolerance = mass * power_of_two(-bits)
        if not mass > 0:
            raise Undecided("its terms cannot be surveyed, and the first ones show nothing")
        if count >= _TERMS and last <= tolerance:
            probes = (k + j for k in _PROBES if k > count for j in range(3))
            if not any(_exceeds(term, k, tolerance) for k in probes):
                found = sum((v.ball for v in values), give_or_take(_BLOCK * tolerance))
                return Enclosure(found, max(weakest(values), Rigour.CONFIRMED))
        if count >= _TERMS and not last < mass * power_of_two(-bits * count // _MOST_TERMS):
            break
    return None


def total(evaluator: "Evaluator", node: Binder, start: int) -> Enclosure:
    """An infinite sum, added directly or by Levin's transform.

    The terms must fall steadily, also at probes far beyond those that are added.
    """
    check_moderate(evaluator, node)
    places = (*features(evaluator, node), *map(as_ball, _inner_sizes(evaluator, node)))
    if any(place > max(start, 0) + _MODERATE for place in places):
        raise Undecided("its terms cannot be surveyed, and they may have a late peak")
    bits = min(evaluator.bits, 160)

    def term(k: int, precision: int) -> Enclosure:
        if (value := evaluator.with_bits(precision)(node.at(number(start + k)))).infinity:
            raise Undecided("a term is infinite")
        return value

    _check_decay(term)
    if found := _until_negligible(term, min(bits, _MOST_BITS)):
        return found
    if any(node.variable in p.free and has_head(p, *WAVES) for p in walk(node.body)):
        raise Undecided("its terms cannot be surveyed, and they oscillate")
    values = [term(k, 2 * bits) for k in range(_TERMS)]
    terms = [value.ball for value in values]
    sums, mass = list(accumulate(terms)), sum(map(abs, terms), arb(0))
    sizes = [
        abs(terms[_TERMS // 2]),
        abs(terms[-1]),
        *(abs(term(k, 2 * bits).ball) for k in _PROBES),
    ]
    tolerance = mass * power_of_two(-bits)
    if not all(b.abs_upper() < tolerance or b < 0.9 * a for a, b in pairwise(sizes)):
        raise Undecided("its terms cannot be surveyed, and they do not fall steadily")
    rigour = max(weakest(values), Rigour.CONFIRMED)
    is_alternating = terms[-1] * terms[-2] < 0
    if not (is_alternating or sizes[-1] * _PROBES[-1] < 0.9 * sizes[-2] * _PROBES[-2]):
        raise Undecided("the sum converges slowly, if at all")
    with evaluator.with_bits(2 * bits).precision():
        estimates = [_levin(sums, terms, order) for order in (20, 22, 24)]
        spread = 10 * sum((abs(e - estimates[-1]) for e in estimates), arb(0))
        first = Enclosure(estimates[-1] + give_or_take(spread), Rigour.ESTIMATED)
    if not evaluator.is_confirming:
        return first
    # Polynomial extrapolation suits terms that fall as a power, and Wynn's method all others.
    is_power_law = not is_alternating and sizes[-1] > sizes[-2] / 2**20
    counts = range(_TERMS // 2, _TERMS + 1, 4) if is_power_law else range(_TERMS - 24, _TERMS + 1)
    labels = counts if is_power_law else [2**k for k in range(len(counts))]
    second = extrapolate(labels, [sums[n - 1] for n in counts], power=1 if is_power_law else None)
    return first.confirmed_by(Enclosure(second.ball(), Rigour.ESTIMATED)).weakened(rigour)
