"""The points of a domain at which a claim is tried."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice, product

import sympy as sp

from verify.algebra.facts import ANY
from verify.errors import NoValue, Undecided
from verify.judge.boundaries import simplified, zeros_between
from verify.judge.breakpoints import Breakpoints
from verify.judge.candidates import MODERATE, WIDE, Candidates, Extremes
from verify.judge.comparison import compare
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import Opaque, is_plain
from verify.judge.relation import Relation
from verify.judge.statement import Problem
from verify.judge.writing import from_sympy
from verify.numerics.enclosure import Rigour
from verify.numerics.pieces import x
from verify.syntax.tree import (
    Name,
    Node,
    difference,
    number,
    substituted,
)

_MOST_REJECTED = 60
"""Sampling gives up after so many candidates in a row miss the assumptions."""
_ROUGH = Evaluator(64)


@dataclass
class Sampler:
    problem: Problem
    seed: int = 0
    extremes: Extremes = MODERATE
    undecided: int = 0
    """At how many points the assumptions could not be decided."""
    has_unseen_roots: bool = False
    has_run_dry: bool = False
    """Whether it gave up on finding more values for a real variable."""
    _options: dict[object, tuple[list[Node], Iterator[Node]]] = field(default_factory=dict)
    _solutions: set[Relation] = field(default_factory=set)
    """The equations and closed bounds at the roots that were found for them."""

    @cached_property
    def breakpoints(self) -> Breakpoints:
        return Breakpoints(self.problem, with_constants=self.extremes is WIDE)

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

    def closed_ends(self, variable: Name) -> list[Node]:
        """Those of its own range. One without a closed form counts from now on as meeting its bound."""
        found = []
        for bound in self.breakpoints.bounds(variable, "≤≥"):
            found += (ends := self.breakpoints.ends_of(bound, variable))
            self._solutions |= {bound.at({variable: end}) for end in ends if not is_plain(end)}
        return found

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
        # The points between its breakpoints come first, and may all be rejected.
        most = _MOST_REJECTED + 3 * len(self.breakpoints.formulas[variable])
        for value in self._in_order(variable, point):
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
                drawn = islice(self._candidates(variable, point).drawn(rng), 20)
                values = (
                    v for v in drawn if self.rigour_at({**point, variable: v}, variable) is not None
                )
            if (value := next(values, None)) is None:
                return None
            point[variable] = value
        return point

    def _candidates(self, variable: Name, point: Point) -> Candidates:
        is_whole = self.problem.domain.is_whole(variable)
        return Candidates(self.breakpoints.at(variable, point), is_whole, self.extremes)

    def _in_order(self, variable: Name, point: Point) -> Iterator[Node]:
        if variable in self.problem.domain.equations:
            equation, roots = self.problem.domain.equations[variable], self._roots(variable, point)
            self._solutions |= {equation.at({**point, variable: root}) for root in roots}
            return iter(roots)
        return self._candidates(variable, point).in_order(random.Random(self.seed))

    def _has_value(self, node: Node) -> bool:
        """Whether the tree as typed is finite. SymPy's simplified equation may have extra roots."""
        try:
            return not _ROUGH(node).infinity
        except NoValue:
            return False
        except Undecided:
            self.undecided += 1
            return False

    def _may_go_on(self, variable: Name, point: Point, roots: Sequence[sp.Expr]) -> bool:
        """Whether the bounds leave room beyond the roots that an unfinished search found."""
        if not roots:
            return True
        beyond = {**point, variable: number(2 * int(max(roots, key=abs)))}
        bounds = (r.at(beyond) for r in self.problem.domain.conditions if r.sign != "=")
        return all(r.free or compare(r).holds for r in bounds)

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
        incomplete = (z.points for z in each if not z.is_complete)
        self.has_unseen_roots |= any(
            self._may_go_on(variable, point, roots) for roots in incomplete
        )
        found = (root for z in each for root in z.points)
        roots = [
            r for r in map(from_sympy, found) if self._has_value(substituted(gap, {variable: r}))
        ]
        for end in (number(0), *(node for _, node in self.breakpoints.at(variable, point) if node)):
            with suppress(NoValue, Undecided):
                if (
                    end not in roots
                    and (at_end := compare(equation.at({variable: end}))).is_certain
                ):
                    roots += [end] * at_end.holds
        return roots if lower.rigour == Rigour.CERTIFIED else []
