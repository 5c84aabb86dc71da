"""Roots, extrema and their places. They are certified where intervals can follow the body."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import sympy as sp
from flint import arb

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import Computed, are_proved
from verify.judge import exact_places
from verify.judge.evaluation import elementary, ranges, scans, unsurveyed
from verify.judge.evaluation.pointwise import Pointwise
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import Opaque, is_plain
from verify.judge.requirements import requirements
from verify.judge.resolution import ROOT
from verify.judge.writing import Given, TreeConstant, from_sympy
from verify.numerics.enclosure import Enclosure, Imprecise, Rigour, as_ball, weakest
from verify.numerics.pieces import Piece, all_zeros, analytic_pieces, x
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
    difference,
    has_head,
    number,
    quotient,
    substituted,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_MOST_BITS = 400
_SCANS = (20, 33)
"""How many points a scan puts across the middle, for the first method and for the second."""


class _Lift(Computed):
    """A constant added to the body, so that `analytic_pieces` keeps pieces on which it is zero."""

    is_proved = True

    def enclosure(self) -> arb:
        return arb.const_euler()


@dataclass(frozen=True)
class _Candidate:
    """A value that may be the extremum."""

    value: Enclosure
    place: Enclosure | None
    """None if the value is only approached."""
    formula: Node | None = None


def _pieces(evaluator: "Evaluator", node: Binder) -> tuple[list[Piece], Rigour]:
    line = replace(node, head="integral")
    formula, lower = ranges.body_in_x(evaluator, line)
    try:
        if not ranges.has_values(evaluator, line):
            raise Opaque
        whole = Piece(lower.without_ratios(formula) + _Lift(), *map(lower, node.args))
        pieces = [
            replace(piece, formula=piece.formula.subs(_Lift(), 0))
            for piece in analytic_pieces(whole)
        ]
    except (InputError, NoValue):
        raise Undecided("the function has no real value on a part of the range") from None
    if any(power.base == 0 for piece in pieces for power in piece.formula.atoms(sp.Pow)):
        raise Undecided("a power of 0 jumps to 1 wherever its exponent vanishes")
    return pieces, lower.rigour if are_proved(
        *(piece.formula for piece in pieces)
    ) else Rigour.ESTIMATED


def _inner_zeros(pieces: list[Piece], *, is_enough: int | None = None) -> tuple[list[Node], Rigour]:
    found = [all_zeros(piece) for piece in pieces]
    points = [from_sympy(point) for each in found for point in each.points]
    if not (all(each.is_complete for each in found) or (is_enough and len(points) >= is_enough)):
        raise Opaque
    return points, Rigour.CERTIFIED if all(each.is_proved for each in found) else Rigour.ESTIMATED


def _only(roots: list[Enclosure]) -> Enclosure:
    if len(roots) != 1:
        raise NoValue(
            "there is more than one root in the range" if roots else "there is no root in the range"
        )
    return roots[0]


def _vanishes(evaluator: "Evaluator", node: Binder, piece: Piece) -> bool:
    """Whether the body is identically 0 on the piece.

    With a floor in it, the piece's formula holds only a ball for the step, so the body is
    evaluated.
    """
    if not any_node(node.body, lambda part: has_head(part, "floor")):
        return bool(piece.formula == 0)
    return not evaluator.signed(node.at(from_sympy(piece.inner_point()))).sign


def _surveyed_root(evaluator: "Evaluator", node: Binder) -> Enclosure:
    pieces, rigour = _pieces(evaluator, node)
    if any(_vanishes(evaluator, node, piece) for piece in pieces):
        raise NoValue("there is more than one root in the range")
    points, of_search = _inner_zeros(pieces, is_enough=3)
    roots = []
    for point in (*points, *(from_sympy(piece.start) for piece in pieces[1:])):
        with suppress(NoValue):
            value = (
                evaluator(node.at(point)) if point in points else evaluator.signed(node.at(point))
            )
            roots += [evaluator(point)] * (not value.sign)
    return _only(roots).weakened(rigour, of_search)


def _at_edge(evaluator: "Evaluator", node: Binder, edge: Node, *sides: int) -> Iterator[_Candidate]:
    """The value at an edge, and its one-sided limits unless the body is plainly continuous."""
    if edge in (INFINITY, MINUS_INFINITY):
        bodies = [node.body if edge == INFINITY else node.at(call("negate", node.variable))]
    else:
        bodies = [node.at(call("add", edge, quotient(side, node.variable))) for side in sides]
        with suppress(NoValue):
            yield _Candidate(evaluator(node.at(edge)), evaluator(edge), node.at(edge))
            if not any_node(node.body, _may_jump):
                return
            value = evaluator(node.at(edge))
            for body in bodies:
                limit = _limit(evaluator, node, body)
                is_same = limit.fraction is not None and limit.fraction == value.fraction
                yield from [_Candidate(limit, None)] * (not is_same)
            return
    yield from (_Candidate(_limit(evaluator, node, body), None) for body in bodies)


def _may_jump(part: Node) -> bool:
    is_power = isinstance(part, Call) and part.head == "power" and bool(part.args[1].free)
    return bool(part.free) and (is_power or has_head(part, "sign", "floor"))


def _limit(evaluator: "Evaluator", node: Binder, body: Node) -> Enclosure:
    try:
        return evaluator(Binder("limit", node.variable, body, (INFINITY,)))
    except NoValue:
        raise Undecided("the function has no limit at an end of its range") from None


def _at_ends(evaluator: "Evaluator", node: Binder) -> list[_Candidate]:
    return [
        c
        for end, side in zip(node.args, (1, -1), strict=True)
        for c in _at_edge(evaluator, node, end, side)
    ]


def _best(evaluator: "Evaluator", node: Binder, candidates: list[_Candidate]) -> Enclosure:
    kind = "min" if "min" in node.head else "max"
    value = reduce(lambda a, b: elementary.applied(kind, [a, b]), (c.value for c in candidates))
    if not node.head.startswith("arg"):
        return value
    best, *tied = (
        c
        for c in candidates
        if c.value.infinity == value.infinity
        and (value.infinity or c.value.ball.overlaps(value.ball))
    )
    if not any(c.place for c in (best, *tied)):
        raise NoValue("the extremum is only approached")
    for other in tied:
        if (
            best.formula
            and other.formula
            and evaluator.signed(difference(best.formula, other.formula)).sign == 0
        ):
            raise NoValue("the extremum is reached at more than one place")
    if tied or not best.place:
        raise Imprecise("the extremum may be reached at more than one place")
    return best.place.weakened(value.rigour)


def _surveyed_extremum(evaluator: "Evaluator", node: Binder) -> Enclosure:
    pieces, rigour = _pieces(evaluator, node)
    slopes = [replace(piece, formula=piece.formula.diff(x)) for piece in pieces]
    try:
        points, of_search = _inner_zeros([slope for slope in slopes if slope.formula != 0])
    except InputError:
        raise Opaque from None
    flat = (piece for piece, slope in zip(pieces, slopes, strict=True) if slope.formula == 0)
    points += [
        from_sympy(p.inner_point()) for piece in flat for p in piece.cut_at([piece.inner_point()])
    ]
    candidates = _at_ends(evaluator, node)
    for point in points:
        candidates.append(_Candidate(evaluator(node.at(point)), evaluator(point), node.at(point)))
    for piece in pieces[1:]:
        candidates += _at_edge(evaluator, node, from_sympy(piece.start), 1, -1)
    return _best(evaluator, node, candidates).weakened(rigour, of_search)


def _touches_zero(part: Node) -> bool:
    """Whether it has a factor that may vanish without a change of sign."""
    if has_head(part, "multiply", "negate", "divide"):
        return any(map(_touches_zero, children(part)[: 1 if has_head(part, "divide") else None]))
    return bool(part.free) and has_head(part, "power", "abs", "sqrt", "max", "min")


def _check_continuous(evaluator: "Evaluator", node: Binder) -> None:
    """Refuse a body that may have a pole, a jump or a double root, all of which a scan misses."""
    parts = [part for part in walk(node.body, into_bodies=False) if node.variable in part.free]
    divisors = (
        r.formula for p in parts for r in requirements(p) if 0 not in r.signs and r.formula.free
    )
    start, stop = (evaluator(end).ball for end in node.args)
    poles = map(as_ball, ranges.singular_points(evaluator, replace(node, head="integral")))
    exact = evaluator.exact()
    _, inner = exact.over_range(node, exact.top)
    may_vanish = any(
        not is_plain(d) and 0 in inner.facts.signs(exact.form(d, inner)) for d in divisors
    )
    if (
        may_vanish
        or any(start < pole < stop for pole in poles)
        or any(has_head(p, "sign") for p in parts)
    ):
        raise Undecided("the function is known only at points, and it may have a pole or a jump")
    if node.head == ROOT and _touches_zero(node.body):
        raise Undecided("the function is known only at points, and it may have a double root")


def _scanned(evaluator: "Evaluator", node: Binder, *, is_second: bool) -> Enclosure:
    unsurveyed.check_moderate(evaluator, node)
    _check_continuous(evaluator, node)
    numbers = (n.value for n in walk(node) if isinstance(n, Number))
    depth = 12 + 2 * max((n.denominator.bit_length() for n in numbers), default=0)
    bits, ends = min(evaluator.bits, _MOST_BITS), list(map(evaluator, node.args))
    with working_precision(bits + 2 * depth + 64):
        start, stop = (end.ball for end in ends)
        marks = sorted(mark for mark in unsurveyed.features(evaluator, node) if start < mark < stop)
        unsurveyed.check_short([start, *marks, stop])
        points = scans.grid(start, stop, depth, _SCANS[is_second], marks)
        function = Pointwise(evaluator, node, [points[k * len(points) // 9] for k in (4, 5)])
        scan = scans.Scan(
            function.value if node.head == ROOT else function.slope, start, stop, points
        )
        wanted = (b for b in scan.brackets() if node.head == ROOT or b[2] == ("min" in node.head))
        places = [scan.zero(*bracket, bits) for bracket in wanted]
        rigour = (
            max(function.rigour, weakest(ends), Rigour.CONFIRMED) if is_second else Rigour.ESTIMATED
        )
        if node.head == ROOT:
            return _only([Enclosure(place, rigour) for place in places])
        candidates = [
            _at_stationary_point(evaluator, node, Enclosure(place, rigour)) for place in places
        ]
        return _best(evaluator, node, [*candidates, *_at_ends(evaluator, node)]).weakened(rigour)


def _at_stationary_point(evaluator: "Evaluator", node: Binder, place: Enclosure) -> _Candidate:
    """The candidate there. Its value changes only to second order in the error of the place."""
    value = evaluator(node.at(number(fraction_of(place.ball))))
    return _Candidate(
        Enclosure(value.ball + arb(0, (value.ball * place.ball.rad()).abs_upper()), value.rigour),
        place,
    )


def value(evaluator: "Evaluator", node: Binder) -> Enclosure:
    ends = list(map(evaluator, node.args))
    node = replace(node, args=tuple(map(ranges.as_end, node.args, ends)))
    length = (
        ends[1] - ends[0]
        if any(end.infinity for end in ends)
        else evaluator.signed(difference(*node.args[::-1]))
    )
    if length.sign == 0 and node.head != ROOT:
        return evaluator(node.args[0] if node.head.startswith("arg") else node.at(node.args[0]))
    if length.sign != 1:
        raise NoValue("the range is empty")
    if (
        evaluator.uses_closed_forms and node.head != ROOT
    ):  # a root that is solved for may not be the only one
        with suppress(Undecided, NoValue):
            exact = evaluator.exact()
            return exact.value(exact_places.solved(exact, node, exact.top)).weakened(length.rigour)
    try:
        first = (_surveyed_root if node.head == ROOT else _surveyed_extremum)(evaluator, node)
    except Opaque:
        if is_plain(node.body):
            raise Undecided(
                "the zeros of a function or of its slope could not all be found"
            ) from None
        first = _scanned(evaluator, node, is_second=False)
    if first.rigour < Rigour.ESTIMATED or not evaluator.is_confirming:
        return first.weakened(length.rigour)
    second = _scanned(evaluator, node, is_second=True)
    return first.confirmed_by(second).weakened(second.rigour, length.rigour)


def linearised(evaluator: "Evaluator", node: Binder) -> Binder:
    """A first derivative, with each root or extremum in its body replaced by its tangent.

    Their slopes come from the implicit function theorem, and the envelope theorem. What is around
    them must be Lipschitz there, or it would magnify the terms that a tangent leaves out.
    """
    t, point = node.variable, node.args[0]

    def is_lipschitz(part: Call | Binder) -> bool:
        if isinstance(part, Binder):
            return part.head in ("sum", "integral", "mean") and not {*part.args} & {
                INFINITY,
                MINUS_INFINITY,
            }
        edges = [substituted(each.formula, {t: point}) for each in requirements(part)]
        return not has_head(part, "cases", "sign", "floor", "ceil") and all(
            not edge.free and evaluator(edge).sign for edge in edges
        )

    def tangent(part: Node) -> Node:
        if t not in part.free or not isinstance(part, Binder | Call):
            return part
        if not has_head(part, ROOT, "minimum", "maximum") or any(
            t in end.free for end in part.args
        ):
            changed = (
                Call(part.head, tuple(map(tangent, part.args)))
                if isinstance(part, Call)
                else replace(part, body=tangent(part.body))
            )
            if changed != part and not is_lipschitz(part):
                raise Opaque
            return changed
        assert isinstance(part, Binder)
        if part.free != {t}:
            raise Opaque
        there = substituted(part, {t: point})
        assert isinstance(there, Binder)
        place = replace(there, head={"minimum": "argmin", "maximum": "argmax"}.get(part.head, ROOT))
        slope: Node = replace(node, body=part.at(place))
        if part.head == ROOT:
            slope = quotient(
                call("negate", slope),
                Binder("diff", there.variable, there.body, (place, number(1))),
            )
        here, slope = (Call(Given(TreeConstant(each, evaluator))) for each in (there, slope))
        return call("add", here, call("multiply", slope, difference(t, point)))

    return replace(node, body=tangent(node.body))
