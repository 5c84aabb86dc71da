"""What the author of a false claim may have meant. Each suggestion is itself judged, and holds."""

import math
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby, islice

from verify.deadline import OutOfTime, within
from verify.errors import InputError, NoValue, Undecided
from verify.judge.chart import rounded
from verify.judge.claim import Claim, Suggestion, Witness
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.evaluation.unsurveyed import WAVES
from verify.judge.judge import Options, judge
from verify.judge.margin import FAILS, log_margin
from verify.judge.recognition import simple_numbers
from verify.judge.relation import Relation
from verify.judge.resolution import Scope, reader
from verify.judge.statement import Statement
from verify.judge.tactics.findings import Place
from verify.judge.terrain import Terrain, margin_at
from verify.syntax.ambiguity import source
from verify.syntax.edits import edits, replacing
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    difference,
    has_head,
    number,
    substituted,
    walk,
)

_CONSTANT = "c_best"
"""The name that replaces a typed number while its best value is sought."""
_MOST_JUDGED = 6
"""How many edits are judged in full."""
_DIGITS = 6
_EFFORT = 80
"""The points in a scan."""
_MOST_CHANGE = 1000
"""A best constant is offered only if it is within this factor of the typed one."""
_MOST_STRETCHES = 3
"""If the claim holds on more intervals than this, none is offered."""


def _decimal(value: Fraction, side: int) -> str:
    """The value as a short decimal, rounded up for the side 1 and down for −1."""
    unit = abs(rounded(abs(value), abs(value), 1)) / 10 ** (_DIGITS - 1)
    unit = Fraction(10) ** math.floor(math.log10(unit))
    return f"{float((math.ceil if side > 0 else math.floor)(value / unit) * unit):.{_DIGITS + 1}g}"


def _spellings(value: Fraction, side: int) -> Iterator[str]:
    """Ways to write the value: a simple number close to it, then a decimal rounded to that side."""
    slack = abs(value) / 10**9 + Fraction(1, 10**30)
    simplest = to_text(next(simple_numbers(value - slack, value + slack)))
    yield from [simplest] * (len(simplest) < 11 and not re.search(r"\d{4}", simplest))
    yield from [_decimal(value + side * slack, side)] if abs(value) > 1e-30 else ()


def _critical_value(relation: Relation, start: Fraction) -> Fraction | None:
    """The constant with which the sides are equal, by the secant method."""
    for evaluator in map(Evaluator, (256, 4000)):
        values, gaps = [start, start * Fraction(1001, 1000)], []
        with suppress(NoValue, Undecided), evaluator.precision():
            for step in range(12):
                at = relation.at({Name(_CONSTANT): number(values[step])})
                gaps.append(evaluator(difference(at.left, at.right)).ball)
                if step:
                    share = gaps[-1] / (gaps[-1] - gaps[-2])
                    if not (share.is_finite() and share.rad() < 1e-15 and abs(share) < 1e30):
                        break
                    values.append(values[-1] - Fraction(float(share)) * (values[-1] - values[-2]))
                    if abs(values[-1] - values[-2]) < abs(values[-1]) / 10**13:
                        return values[-1]
            else:
                return None
    return None


@dataclass(frozen=True)
class _Adviser:
    statement: Statement
    witness: Witness
    options: Options

    def _place(self, statement: Statement) -> Place:
        at = self.witness.at
        problem = statement.problem(at.get("law"), at.get("diagonal"))
        values: Mapping[str, str] = {
            n.name: at[n.name] for n in problem.domain.variables if n.name in at
        }
        return Place(problem, statement.point(problem, values))

    def _changed(self, claim: Claim) -> Statement:
        return replace(self.statement, claim=replace(claim, correction=None, at=()))

    def _offered(self, kind: str, text: str, *assume: str) -> Iterator[Suggestion]:
        claim = replace(
            self.statement.claim, statement=text, assume=(*self.statement.claim.assume, *assume)
        )
        with suppress(InputError):
            # A claim that fails one way round is seldom true the other way, so that needs a proof.
            # So does a claim that oscillates, since a search cannot visit every period.
            is_wavy = any(
                has_head(p, *WAVES) for side in self.statement.chain.sides for p in walk(side)
            )
            options = replace(self.options, needs_proof=kind == "direction" or is_wavy)
            if (judgement := judge(self._changed(claim), options)) and not judgement.is_cut_short:
                yield Suggestion(kind, text, assume, judgement.verdict, judgement.where)

    @cached_property
    def _terrain(self) -> Terrain | None:
        terrain = Terrain(self.statement, self._place(self.statement).problem, most_points=_EFFORT)
        domain = terrain.problem.domain
        return terrain if terrain.is_plain and domain.variables and not domain.equations else None

    def by_an_edit(self) -> Iterator[Suggestion]:
        """Small edits of the text that hold at the witness, and then pass the judge.

        In an inequality only the relation is edited, since any loose bound would hold.
        """
        claim, is_equation = (
            self.statement.claim,
            {*self.statement.chain.signs} <= {"=", "≈", "~", "≍"},
        )
        texts = [
            (e.kind, e.applied(claim.statement))
            for e in edits(self.statement.chain)
            if is_equation or e.kind in ("strictness", "direction")
        ]
        texts += [("factor", self.witness.restated)] if self.witness.restated else []

        def mends(text: str) -> bool:
            with suppress(InputError, NoValue, Undecided):
                place = self._place(self._changed(replace(claim, statement=text)))
                relations = [relation.at(place.point) for relation in place.problem.relations]
                return not any(r.free or log_margin(r) == FAILS for r in relations)
            return False

        for kind, text in islice((pair for pair in texts if mends(pair[1])), _MOST_JUDGED):
            yield from self._offered(kind, text)

    def by_the_best_constant(self) -> Iterator[Suggestion]:
        chain, text = self.statement.chain, self.statement.claim.statement
        if self._terrain is None or len(chain.signs) > 1 or chain.signs[0] not in "<>≤≥":
            return
        literals = [
            n
            for side in chain.sides
            for n in walk(side)
            if isinstance(n, Number) and n.value and source(n).isascii()
        ]
        exponents = {
            id(n.args[1])
            for side in chain.sides
            for n in walk(side)
            if isinstance(n, Call) and "power" in str(n.head)
        }
        likeliest = sorted(
            literals, key=lambda n: ("." not in source(n), id(n) in exponents, -len(source(n)))
        )
        for literal in likeliest[:2]:
            with suppress(InputError):
                general = replacing("", literal, f"{{{_CONSTANT}}}").applied(text)
                place = self._place(self._changed(replace(self.statement.claim, statement=general)))
                best = self._extreme(place, literal.value)
                if best is not None and 1 / _MOST_CHANGE < best / literal.value < _MOST_CHANGE:
                    for spelling in _spellings(best, 1 if best > literal.value else -1):
                        wrapped = (
                            spelling if spelling.replace(".", "").isdecimal() else f"({spelling})"
                        )
                        yield from self._offered(
                            "best constant", replacing("", literal, wrapped).applied(text)
                        )

    def _extreme(self, general: Place, typed: Fraction) -> Fraction | None:
        """The best constant: the extreme, over the domain, of the value that makes the sides equal.

        It is sought in the direction in which the witness needs the typed value to move.
        """
        assert self._terrain is not None
        (relation,) = general.problem.relations
        first = _critical_value(relation.at(general.point), typed)
        if first is None or first == typed:
            return None
        side = 1 if first > typed else -1

        def height(place: Place) -> float:
            value = _critical_value(relation.at(place.point), typed)
            # Where the claim holds, a critical value on this side bounds the constant from the other.
            if value is None or (side * (value - typed) > 0 and margin_at(place) != FAILS):
                return math.inf
            return -side * float(value)

        lowest = min(found for found, _ in self._terrain.lowest(height, random.Random(0)))
        return -side * Fraction(min(lowest, -side * float(first)))

    def by_a_range(self) -> Iterator[Suggestion]:
        """For a claim in one variable, the intervals on which a scan finds that it holds."""
        terrain = self._terrain
        if terrain is None or len(terrain.problem.domain.variables) > 1:
            return
        (variable,) = terrain.problem.domain.variables
        is_whole = terrain.problem.domain.is_whole(variable)

        def holds(value: Fraction) -> bool:
            return margin_at(Place(terrain.problem, {variable: number(value)})) != FAILS

        def edge(inside: Fraction, outside: Fraction) -> Iterator[str]:
            side = 1 if outside > inside else -1
            for _ in range(120):
                middle = _between(inside, outside)
                middle = Fraction(round(middle)) if is_whole else middle
                inside, outside = (middle, outside) if holds(middle) else (inside, middle)
            for place in [str(inside)] if is_whole else _spellings(inside, -side):
                is_closed = is_whole or has_value(Scope().resolved(reader(place, None).formula()))
                yield from (
                    f"{variable.name} {'><'[side > 0]}{weak} {place}"
                    for weak in ("=", "")[not is_closed :]
                )

        def has_value(value: Node) -> bool:
            with suppress(NoValue, Undecided):
                return all(
                    Evaluator(128)(substituted(side, {variable: value}))
                    for side in terrain.problem.sides
                )
            return False

        places = filter(
            None, (terrain.place(position, 3) for position in terrain.positions(random.Random(0)))
        )
        values = sorted(
            {_value(place.point[variable]) for place in (*places, self._place(self.statement))}
        )
        runs = [
            (is_held, list(run))
            for is_held, run in groupby((v for v in values if has_value(number(v))), holds)
        ]
        held = [k for k, (is_held, run) in enumerate(runs) if is_held and len(run) > 2]
        if len(held) > _MOST_STRETCHES or not any(
            len(run) > 1 for is_held, run in runs if not is_held
        ):
            return
        for k in held:
            lower = list(edge(runs[k][1][0], runs[k - 1][1][-1])) if k else []
            upper = list(edge(runs[k][1][-1], runs[k + 1][1][0])) if k + 1 < len(runs) else []
            turns = (
                [options[min(turn, len(options) - 1)] for options in (lower, upper) if options]
                for turn in range(max(len(lower), len(upper)))
            )
            text = self.statement.claim.statement
            yield from islice(
                (found for bounds in turns for found in self._offered("domain", text, *bounds)), 1
            )


def _value(node: Node) -> Fraction:
    value = Evaluator(128)(node)
    if value.fraction is None and not abs(value.ball) < 1e300:
        raise Undecided("a witness lies too far out")
    return fraction_of(value.ball) if value.fraction is None else value.fraction


def _between(first: Fraction, second: Fraction) -> Fraction:
    """A point for bisection: the geometric mean of numbers far apart, else the midpoint."""
    if first * second > 0 and not 1 / 4 < first / second < 4:
        return Fraction(math.copysign(math.sqrt(abs(first)) * math.sqrt(abs(second)), first))
    return (first + second) / 2


def suggestions(statement: Statement, witness: Witness, options: Options) -> tuple[Suggestion, ...]:
    """The simplest edit, the best constant and the ranges, as far as each is found within its time."""
    adviser = _Adviser(
        statement, witness, replace(options, seconds=options.seconds / 4, needs_proof=False)
    )
    found: list[Suggestion] = []
    searches = (
        islice(adviser.by_an_edit(), 1),
        islice(adviser.by_the_best_constant(), 1),
        adviser.by_a_range(),
    )
    for search in searches:
        with suppress(OutOfTime, NoValue, Undecided, InputError, OverflowError):
            within(options.seconds / 3, partial(found.extend, search))
    return tuple(found)
