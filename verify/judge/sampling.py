"""The points of a domain at which a claim is tried.

A variable takes simple values, values at and around its marks, and values of every size. Its marks are
the ends of its range, the zeros of linear parts of the claim, the claim's constants and the model's
landmarks.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, count, islice, pairwise, product, zip_longest

from verify.algebra.facts import ANY
from verify.errors import NoValue, Undecided
from verify.judge.boundaries import boundary, simplified, zeros_between, zeros_of_parts
from verify.judge.comparison import compare
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import Opaque, is_plain
from verify.judge.model import Laws
from verify.judge.relation import Relation
from verify.judge.statement import Problem
from verify.judge.writing import Given, from_sympy
from verify.numerics.enclosure import Rigour
from verify.numerics.pieces import x
from verify.syntax.lines import root_of
from verify.syntax.tree import (
    Binder,
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
    substituted,
)

INTEGERS: tuple[Node, ...] = tuple(map(number, (2, 3, 1, 4, 0, 5, -1, 6, 8, -2, 13, -3, 7, 20)))
_FRACTIONS = (
    "3/10",
    "1",
    "-1",
    "2",
    "0",
    "1/2",
    "1/10",
    "7/5",
    "3",
    "-1/3",
    "10",
    "-3/4",
    "9/10",
    "5",
    "-2",
)
REALS: tuple[Node, ...] = (
    *(number(Fraction(text)) for text in _FRACTIONS),
    call("divide", Call("pi"), 2),
    Call("pi"),
    Call("e"),
)

_DECADES = {True: (2, 3, 4, 6, 9, 15, 30, 100), False: (2,)}
"""The exponents k of the extreme values ±10^±k, by whether the claim is cheap."""
_NEARNESS = {True: (1, 3, 6, 12), False: (1, 3)}
"""The exponents k of the relative distances 10^−k from a mark, likewise."""
_MOST_REJECTED = 60
"""Sampling gives up after so many candidates in a row miss the assumptions."""
_MOST_SPECIAL, _SHORT_RANGE = 8, 24
"""How many of a claim's own numbers, and of the first in its range, a whole variable takes at the end."""
_ROUGH = Evaluator(64)


def _in_turn(*sources: Iterable[Node]) -> Iterator[Node]:
    return (value for row in zip_longest(*sources) for value in row if value is not None)


def _short(low: Fraction, high: Fraction) -> Fraction:
    """A decimal with few digits, in the middle third of an interval."""
    step = Fraction(10) ** (len(str(int(high - low))) + 1)
    while (
        abs((value := round((low + high) / 2 / step) * step) - (low + high) / 2) > (high - low) / 6
    ):
        step /= 10
    return value


def _constants(node: Node) -> Iterator[Node]:
    if not node.free and is_plain(node):
        yield node
    elif not has_head(node, "power") or node.free:
        for child in children(node)[: 1 if has_head(node, "power") else None]:
            yield from _constants(child)


@dataclass
class Sampler:
    problem: Problem
    seed: int
    is_cheap: bool
    """Whether extreme values can be afforded."""
    is_moderate: bool = False
    """Whether even 100 and 1/100 are too costly."""
    undecided: int = 0
    """At how many points the assumptions could not be decided."""
    has_unseen_roots: bool = False
    has_run_dry: bool = False
    """Whether it gave up on finding more values for a real variable."""
    _options: dict[object, tuple[list[Node], Iterator[Node]]] = field(default_factory=dict)
    _breaks: dict[object, list[Fraction]] = field(default_factory=dict)
    _solutions: set[Relation] = field(default_factory=set)
    """The equations and closed bounds at the roots that were found for them."""

    def rigour_at(
        self, point: Point, variable: Name | None = None, *, is_decisive: bool = False
    ) -> Rigour | None:
        """The rigour with which the point meets the assumptions, or None if that is not shown.

        Only assumptions whose variables all have values are checked, and given a variable, only
        those that hold it.
        """
        domain, rigours = self.problem.domain, [Rigour.CERTIFIED]

        def is_due(free: frozenset[Name]) -> bool:
            return free <= point.keys() and (variable is None or variable in free)

        try:
            for node in (node for node in domain.whole if is_due(node.free)):
                rigours.append(_ROUGH.whole(substituted(node, point)).rigour)
            for node in (node for node in domain.definitions.values() if is_due(node.free)):
                if _ROUGH(substituted(node, point)).infinity:
                    return None
            for law in (law for law in domain.laws if is_due(law.free)):
                _ROUGH.lowering().law(substituted(law, point))
            for relation in (r for r in domain.conditions if is_due(r.free)):
                if relation.at(point) in self._solutions:
                    continue
                comparison = compare(
                    relation.at(point), confirms=ANY if is_decisive else frozenset()
                )
                if not comparison.holds:
                    return None
                rigours.append(comparison.rigour if comparison.digits is None else Rigour.ESTIMATED)
        except NoValue:
            return None
        except Undecided:
            self.undecided += 1
            return None
        return max(rigours)

    def points(self, fixed: Point) -> Iterator[Point]:
        """Simple and random points in turn, so that any first few hold both. They may repeat."""
        free = [name for name in self.problem.domain.variables if name not in fixed]
        if self.rigour_at(fixed) is None:
            return
        rng, rejected = random.Random(self.seed), 0
        shells = (
            i for top in count() for i in product(range(top + 1), repeat=len(free)) if top in i
        )
        for turn in count() if free else ():
            is_random = len(free) > 1 and turn % 2 == 1
            point = (
                self._random(fixed, free, rng)
                if is_random
                else self._nth(fixed, free, next(shells))
            )
            rejected = rejected + 1 if point is None else 0
            if point is not None:
                yield point
            elif rejected > _MOST_REJECTED * (len(free) - 1):
                return
        yield fixed

    def ends(self, point: Point) -> Iterator[Point]:
        """The point with one variable moved to a closed end of its range."""
        return self._moved(point, {}, lambda variable: self._ends(variable, "≤≥"))

    def computed_ends(self, point: Point, fixed: Point) -> Iterator[Point]:
        """The point with one variable moved to a closed end, or a mark, that has no closed form."""

        def ends(variable: Name) -> list[Node]:
            found = []
            for relation in self._bounds(variable, "≤≥"):
                own = self._boundary(relation, variable)
                found += (computed := [end for end in own if not is_plain(end)])
                self._solutions |= {relation.at({variable: end}) for end in computed}
            marks = (substituted(mark, point) for mark in self._mark_formulas[variable])
            return [*found, *(m for m in marks if isinstance(getattr(m, "head", None), Given))]

        return self._moved(point, fixed, ends)

    def corners(self, point: Point, fixed: Point) -> Iterator[Point]:
        """Where a closed form or a leading term may drop out: at 0 in any or all of the variables.

        Pairs are also put at 0 and 1, and in a limit each variable is put at its marks.
        """
        domain, nodes = self.problem.domain, self.problem.nodes()
        has_limit = any(isinstance(n, Binder) and n.head.endswith("limit") for n in nodes)

        def marks(variable: Name) -> list[Node]:
            others = {name: value for name, value in point.items() if name != variable}
            return [node for _, node in self._marks(variable, others) if node][:_MOST_SPECIAL]

        yield from self._moved(point, fixed, marks) if has_limit else ()
        free = [name for name in domain.variables if name not in fixed and not domain.equations]
        zeros = dict.fromkeys((0,) * size for size in (1, 2, 3, len(free)) if size)
        for values in (*zeros, (0, 1), (1, 0), *[(1, 1)] * has_limit):
            for names in islice(combinations(free, len(values)), _MOST_SPECIAL):
                moved = {**point, **dict(zip(names, map(number, values), strict=True))}
                if self.rigour_at(moved) is not None:
                    yield moved

    def edges(self, point: Point, fixed: Point) -> Iterator[Point]:
        """The point with one variable moved to 0, or to a closed end of its range."""
        return self._moved(point, fixed, lambda variable: [*self._ends(variable, "≤≥"), number(0)])

    def special_cases(self, point: Point, fixed: Point) -> Iterator[Point]:
        """The point with a whole variable moved to each number in the claim, and to each small one.

        An orthogonality relation, for one, fails at a single such value.
        """
        written = [n.value for n in self.problem.nodes() if isinstance(n, Number)]
        written = [*dict.fromkeys(v for v in written if v.denominator == 1)][:_MOST_SPECIAL]

        def values(variable: Name) -> list[Node]:
            ends = [int(e.value) for e in self._ends(variable, "<≤≥>") if isinstance(e, Number)]
            start = min(ends, default=0)
            small = () if self.problem.arguments else range(start, start + _SHORT_RANGE)
            found = [*written, *(-value for value in written), *small]
            return list(map(number, found)) if self.problem.domain.is_whole(variable) else []

        return self._moved(point, fixed, values)

    def _bounds(self, variable: Name, signs: str) -> list[Relation]:
        conditions = self.problem.domain.conditions
        return [r for r in conditions if r.sign in signs and r.free == {variable}]

    def _boundary(self, bound: Relation, variable: Name) -> list[Node]:
        """Where it turns, within whole numbers that enclose the variable's linear bounds."""
        low, high = -math.inf, math.inf
        for other in self._bounds(variable, "<≤≥>"):
            if line := root_of(difference(other.left, other.right), variable):
                with suppress(NoValue, Undecided):
                    if any(_ROUGH(part).infinity for part in line):
                        continue
                    end, slope = (fraction_of(_ROUGH(part).ball) for part in line)
                    if (slope > 0) == (other.sign in "≥>"):
                        low = max(low, math.ceil(end) - 1)
                    else:
                        high = min(high, math.floor(end) + 1)
        return boundary(difference(bound.left, bound.right), variable, low, high)

    def _ends(self, variable: Name, signs: str) -> list[Node]:
        return [end for r in self._bounds(variable, signs) for end in self._boundary(r, variable)]

    def _moved(
        self, point: Point, fixed: Point, values: Callable[[Name], Sequence[Node]]
    ) -> Iterator[Point]:
        domain = self.problem.domain
        for variable in () if domain.equations else domain.variables:
            for value in () if variable in fixed else dict.fromkeys(values(variable)):
                if self.rigour_at(moved := {**point, variable: value}) is not None:
                    yield moved

    def _nth(self, fixed: Point, free: Sequence[Name], indices: Sequence[int]) -> Point | None:
        point = dict(fixed)
        for variable, index in zip(free, indices, strict=True):
            allowed = self.allowed(variable, point, index + 1)
            if len(allowed) <= index:
                return None
            point[variable] = allowed[index]
        return point

    def allowed(self, variable: Name, point: Point, wanted: int) -> list[Node]:
        """The first values that meet the assumptions. For an equation's variable, these are its roots."""
        key = variable, frozenset(point.items())
        if key not in self._options:
            self._options[key] = [], self._accepted(variable, dict(point))
        known, more = self._options[key]
        known.extend(islice(more, max(0, wanted - len(known))))
        return known

    def _accepted(self, variable: Name, point: Point) -> Iterator[Node]:
        rejected, seen = 0, set()
        # The points between its marks come before the marks, and may all be rejected.
        most = _MOST_REJECTED + 3 * len(self._mark_formulas[variable])
        for value in self._candidates(variable, point):
            is_new = value not in seen
            seen.add(value)
            if is_new and self.rigour_at({**point, variable: value}, variable) is not None:
                rejected = 0
                yield value
            elif (rejected := rejected + 1) > most:
                self.has_run_dry |= not self.problem.domain.is_whole(variable)
                return

    def _random(self, fixed: Point, free: Sequence[Name], rng: random.Random) -> Point | None:
        point = dict(fixed)
        for variable in free:
            if variable in self.problem.domain.equations:
                values = iter(sorted(self.allowed(variable, point, 8), key=lambda _: rng.random()))
            else:
                drawn = islice(self._drawn(variable, self._marks(variable, point), rng), 20)
                values = (
                    v for v in drawn if self.rigour_at({**point, variable: v}, variable) is not None
                )
            if (value := next(values, None)) is None:
                return None
            point[variable] = value
        return point

    def _candidates(self, variable: Name, point: Point) -> Iterator[Node]:
        if variable in self.problem.domain.equations:
            equation, roots = self.problem.domain.equations[variable], self._roots(variable, point)
            self._solutions |= {equation.at({**point, variable: root}) for root in roots}
            return iter(roots)
        marks, is_whole = self._marks(variable, point), self.problem.domain.is_whole(variable)
        decades = (
            sign * Fraction(10) ** (way * k)
            for k in (() if self.is_moderate else _DECADES[self.is_cheap])
            for sign in (1, -1)
            for way in (1, -1)
        )
        simple, around = iter(INTEGERS if is_whole else REALS), self._around(marks, is_whole)
        extreme = (number(value) for value in decades if not is_whole or abs(value) > 1)
        fixed = chain(
            _in_turn(islice(simple, 3), islice(around, 3)), _in_turn(simple, around, extreme)
        )
        return chain(fixed, self._drawn(variable, marks, random.Random(self.seed)))

    def _around(
        self, marks: Sequence[tuple[Fraction, Node | None]], is_whole: bool
    ) -> Iterator[Node]:
        places = sorted({place for place, _ in marks})
        if is_whole:
            yield from (number(round(place) + k) for k in (0, 1, -1, 2) for place, _ in marks)
            yield from (number(round(place * k)) for k in (2, 10) for place, _ in marks)
            return
        yield from (number(_short(a, b)) for a, b in pairwise(places) if b - a > abs(a) / 10**15)
        yield from (
            number(_short(place + abs(place) / 4 + Fraction(1, 100), place + abs(place) + 1))
            for place in places[-1:]
        )
        yield from (node for _, node in marks if node)
        for k in _NEARNESS[self.is_cheap]:
            for place, _ in marks:
                step = (abs(place) or 1) * Fraction(1, 10**k)
                yield from (
                    number(_short(*sorted((place + s * step / 2, place + 2 * s * step))))
                    for s in (-1, 1)
                )

    def _drawn(
        self, variable: Name, marks: Sequence[tuple[Fraction, Node | None]], rng: random.Random
    ) -> Iterator[Node]:
        is_whole, places = (
            self.problem.domain.is_whole(variable),
            sorted({place for place, _ in marks}),
        )
        spreads = ((-1, 1), (-1, 1), (-3, 3)) if self.is_cheap else ((-1, 1),)
        while True:
            size = Fraction(f"{10 ** rng.uniform(*rng.choice(spreads)):.2e}") * rng.choice(
                (1, 1, -1)
            )
            size *= 3 if is_whole else 1
            kind = rng.randrange(4) if places else 0
            if kind == 1 and len(places) > 1:
                low, high = rng.choice(list(pairwise(places)))
                size = low + (high - low) * Fraction(rng.randrange(1, 1000), 1000)
                size = _short(size - (high - low) / 2000, size + (high - low) / 2000)
            elif kind == 2:
                place, node = rng.choice(marks)
                if node and not is_whole and rng.random() < 0.3:
                    yield node
                size = Fraction(f"{float(place):.3e}") + size if abs(place) < 1e300 else size
            yield number(round(size) if is_whole else size)

    @cached_property
    def _mark_formulas(self) -> dict[Name, list[Node]]:
        domain, arguments = self.problem.domain, self.problem.arguments
        gaps = [difference(r.left, r.right) for r in (*domain.conditions, *self.problem.relations)]
        constants = [c for gap in gaps for c in _constants(gap)][: 12 if self.is_cheap else 0]

        def of(variable: Name) -> list[Node]:
            is_control = arguments and arguments.control == variable
            landmarks = (
                map(arguments.formula, arguments.model.landmarks)
                if arguments and is_control
                else ()
            )
            roots = (zero for gap in gaps for zero in zeros_of_parts(gap, variable))
            ends = self._ends(variable, "<≤≥>")
            return list(dict.fromkeys([*landmarks, *roots, *ends, *constants]))

        return {variable: of(variable) for variable in domain.variables}

    def breaks(self, variable: Name, point: Point) -> list[Fraction]:
        """The variable's marks, as fractions."""
        key = variable, frozenset(point.items())
        if key not in self._breaks:
            self._breaks[key] = [place for place, _ in self._marks(variable, point)]
        return self._breaks[key]

    def rational_marks(self, variable: Name, point: Point) -> list[Fraction]:
        return [place for place, node in self._marks(variable, point) if isinstance(node, Number)]

    def _marks(self, variable: Name, point: Point) -> list[tuple[Fraction, Node | None]]:
        """The variable's marks as fractions, each with its exact formula if that is elementary."""
        marks: dict[Fraction, Node | None] = {}
        for node in self._mark_formulas[variable]:
            node = substituted(node, point)
            if not node.free and not isinstance(getattr(node, "head", None), Laws):
                with suppress(NoValue, Undecided):
                    value = _ROUGH(node)
                    if value.fraction is not None:
                        marks[value.fraction] = number(value.fraction)
                    elif (
                        not value.infinity and abs(value.ball) < 1e300 and abs(value.ball) > 1e-300
                    ):
                        marks.setdefault(fraction_of(value.ball), node if is_plain(node) else None)
        return list(marks.items())

    def _has_value(self, node: Node) -> bool:
        """Whether the tree as typed is finite. SymPy's simplified equation may have extra roots."""
        try:
            return not _ROUGH(node).infinity
        except NoValue:
            return False
        except Undecided:
            self.undecided += 1
            return False

    def _roots(self, variable: Name, point: Point) -> list[Node]:
        equation = self.problem.domain.equations[variable].at(point)
        gap, lower = difference(equation.left, equation.right), _ROUGH.lowering()
        lower.variables = {variable: x}
        try:
            try:
                formula = lower(gap)
            except Opaque:
                formula = lower(simplified(gap))
            each = zeros_between(formula)
        except (NoValue, Undecided):
            self.undecided += 1
            return []
        for last in (max(z.points, key=abs) for z in each if z.points and not z.is_complete):
            beyond = {**point, variable: number(2 * int(last))}
            bounds = (r.at(beyond) for r in self.problem.domain.conditions if r.sign != "=")
            self.has_unseen_roots |= all(r.free or compare(r).holds for r in bounds)
        found = (root for z in each for root in z.points)
        roots = [
            r for r in map(from_sympy, found) if self._has_value(substituted(gap, {variable: r}))
        ]
        for end in (number(0), *(node for _, node in self._marks(variable, point) if node)):
            with suppress(NoValue, Undecided):
                if (
                    end not in roots
                    and (at_end := compare(equation.at({variable: end}))).is_certain
                ):
                    roots += [end] * at_end.holds
        return roots if lower.rigour == Rigour.CERTIFIED else []
