"""Hunt for a counterexample: scan every scale of the domain and of each family of laws, minimise the margin
from the best points, try the simple numbers next to each minimum, and ask the dominant terms at the ends.
"""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from time import process_time

from verify.algebra.facts import Signs
from verify.deadline import OutOfTime, within
from verify.errors import NoValue, Undecided
from verify.judge import existence
from verify.judge.claim import listed
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import is_plain
from verify.judge.margin import FAILS, NOWHERE, Branch, log_distance
from verify.judge.recognition import simple_numbers
from verify.judge.relation import Relation
from verify.judge.statement import Problem, Statement
from verify.judge.tactics.findings import Counterexample, Place
from verify.judge.tactics.search import Search
from verify.judge.terrain import Objective, Position, Terrain, kinks_in, margin_at, terrains
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Name,
    Node,
    Number,
    call,
    difference,
    number,
    substituted,
)

_TOLERANCES = (Fraction(1, 300), Fraction(1, 10**6))
"""The relative distances from a minimum within which simple numbers are tried."""
_SHOWN_DIGITS = 4
_FAR = (10**5, 10**7, 10**9)
"""The sizes, and reciprocal distances from a cut, that `_far_out` tries."""
_FARTHER = (10**20, 10**60, 10**250)
"""For special functions, which cost no more out there."""
_MOST_SUSPECTS = 8
_MOST_CROSSINGS = 8
"""How often a costly claim is tried on crossing one kink."""
_INTERIOR = 3
"""The largest coordinate at which a sharp minimum is believed."""
_STEEP = 5
"""A minimum is sharp if the log margin rises by this much on both sides."""
_SIZES: tuple[Node, ...] = (
    *(number(10**k) for k in (10, 30, 100, 300)),
    *(call("power", 10, call("power", 10, k)) for k in (3, 4, 6, 9, 15, 30)),
)
"""Where to look for a witness, once an expansion shows failure towards an end."""


def snapped(place: Place) -> Iterator[Place]:
    """Nearby places with simple coordinates. A strict claim may fail at one exact point only."""
    for tolerance in _TOLERANCES:
        options = []
        for node in place.point.values():
            value = fraction_of(Evaluator(128)(node).ball)
            slack = tolerance * max(abs(value), Fraction(1, 100))
            options.append(
                list(simple_numbers(value - slack, value + slack))[
                    : 3 if len(place.point) < 3 else 1
                ]
            )
        yield from (
            Place(place.problem, dict(zip(place.point, nodes, strict=True)))
            for nodes in product(*options)
        )


def _fails_eventually(
    problem: Problem, others: Point, variable: Name, end: Node, side: int
) -> bool:
    """Whether exact expansions show that the claim fails as one variable tends to an end."""
    if any(variable in node.free and node != variable for node in problem.domain.whole):
        return False
    exact = Evaluator(160).exact()
    head = "sequence limit" if problem.domain.is_whole(variable) else "limit"
    far = exact.contexts_within(Binder(head, variable, variable, (end,)), exact.top)[-(side < 0)]

    def signs(relation: Relation) -> Signs:
        return far.facts.signs(
            exact.form(substituted(difference(*relation.compared[:2]), others), far)
        )

    assumed = (side for r in problem.domain.conditions for side in (r.left, r.right))
    sides = (*problem.sides, *problem.domain.definitions.values(), *assumed)
    with suppress(NoValue, Undecided):
        return (
            all(signs(r) <= r.compared[2] for r in problem.domain.conditions)
            and any(signs(r).isdisjoint(r.compared[2]) for r in problem.relations)
            and not any(any(existence.doubts(exact, substituted(s, others), far)) for s in sides)
        )
    return False


def _towards(end: Fraction | None, side: int) -> Iterator[Node]:
    """Values ever closer to the end, on the given side. None stands for side·∞."""
    for size in _SIZES:
        step = size if end is None else call("divide", 1, size)
        step = step if side > 0 else call("negate", step)
        yield call("add", end, step) if end else step


@dataclass
class Hunt:
    statement: Statement
    search: Search
    seed: int
    family_seconds: float
    points: int = 0
    is_cut_short: bool = False
    doubt: str | None = None
    """Why the claim seems to fail, though no witness was confirmed."""

    obstacle: str = ""
    """Why the hunt could not be finished."""

    def run(self, *, is_after_proof: bool) -> Counterexample | None:
        """Hunt in each terrain. After a proof this only checks the prover, by a cheap scan."""
        candidates = [t for t in terrains(self.statement) if t.is_plain or not is_after_proof]
        reached = [terrain for terrain in candidates if not terrain.is_out_of_reach]
        # Symmetric laws meet every equality in an odd mean, and stand for few of the laws that do.
        if len(reached) < len(candidates) and all(terrain.is_symmetric for terrain in reached):
            self.obstacle = (
                "it held for the few laws tried, but too few families meet its equalities"
            )
        for terrain in reached:
            work = partial(self._within, terrain, descends=not is_after_proof)
            try:
                # Near the extremes of a field, one landscape can cost as much as all the others.
                is_capped = terrain.family and terrain.family.is_atomic
                found = within(self.family_seconds, work, process_time) if is_capped else work()
            except OutOfTime:
                found, self.is_cut_short = None, True
            if found := found or self._at_the_ends(terrain) or self._far_out(terrain):
                return self.search.simplest(found)
        return None

    def _margin(self, place: Place) -> float:
        self.points += 1
        if all(map(is_plain, place.problem.sides)):
            return margin_at(place)
        return self.search.timed(lambda: margin_at(place), math.inf)

    def _across(self, terrain: Terrain, index: int) -> Objective:
        """The distance to a kink, where sides that agree may part. The claim is tried on crossing it."""
        branch: Branch = ()
        tries = terrain.effort if terrain.is_cheap else _MOST_CROSSINGS

        def objective(place: Place) -> float:
            nonlocal branch, tries
            kinks = kinks_in(place.problem) or [number(1)]  # a law of the family may have fewer
            kink = substituted(kinks[index % len(kinks)], place.point)
            work = partial(log_distance, kink)
            distance, new = work() if is_plain(kink) else self.search.timed(work, NOWHERE)
            if new and new != branch and tries:
                branch, tries = new, tries - 1
                if self._margin(place) == FAILS:
                    return FAILS
            return distance

        return objective

    def _within(self, terrain: Terrain, *, descends: bool) -> Counterexample | None:
        if found := self._first_failure(terrain.atoms_at_thresholds()):
            return found
        kinks = range(len(kinks_in(terrain.problem)) * descends)
        for objective in (self._margin, *(self._across(terrain, index) for index in kinks)):
            rng = random.Random(self.seed)
            for height, position in terrain.lowest(objective, rng, descends=descends):
                if height == FAILS and (found := self._confirmed(terrain, position)):
                    return found
        minima = [
            (position, place) for position in terrain.minima if (place := terrain.place(position))
        ]
        if found := self.search.first_failure(
            near for _, place in minima for near in snapped(place)
        ):
            return found
        for position, place in minima:
            if any(
                0 not in r.compared[2] for r in place.problem.relations
            ) and self._is_sharp_minimum(terrain, position):
                rough = terrain.place(position, _SHOWN_DIGITS) or place
                self.doubt = (
                    f"its sides seem to meet near {listed(rough.described())}, at no simple number"
                )
        return self._first_failure(terrain.simple_places())

    def _first_failure(self, places: Iterator[Place]) -> Counterexample | None:
        suspects = (place for place in places if self._margin(place) == FAILS)
        return next(filter(None, map(self._attempt, islice(suspects, _MOST_SUSPECTS))), None)

    def _is_sharp_minimum(self, terrain: Terrain, position: Position) -> bool:
        """Whether the margin of the strict relations rises steeply on both sides, as it does from a zero."""

        def height(axis: int, step: float) -> float:
            moved = tuple(c + step * (k == axis) for k, c in enumerate(position.coordinates))
            if (place := terrain.place(Position(position.pieces, moved))) is None:
                return -math.inf
            strict = tuple(r for r in place.problem.relations if 0 not in r.compared[2])
            return self._margin(Place(replace(place.problem, relations=strict), place.point))

        if max(map(abs, position.coordinates)) > _INTERIOR:  # there the margin may be only rounding
            return False
        axes, bottom = range(len(position.coordinates)), height(0, 0)
        return any(
            all(bottom + _STEEP < height(axis, s) < math.inf for s in (-0.02, 0.02))
            for axis in axes
        )

    def _confirmed(self, terrain: Terrain, position: Position) -> Counterexample | None:
        """Confirm a failure, at the shortest and most moderate values that still fail."""
        shares = (0, 0.25, 0.5, 0.7, 0.85, 1) if terrain.effort > 10 else (1,)
        for digits, share in (*product((1, 2), shares), (3, 1), (4, 1), (6, 1), (15, 1)):
            place = terrain.place(
                Position(position.pieces, tuple(share * c for c in position.coordinates)), digits
            )
            if place and self._margin(place) == FAILS:
                try:
                    if found := self.search.attempt(place):
                        return found
                except Undecided as failure:  # more digits in the point would not help
                    self._suspect(place, failure)
                    break
        return None

    def _attempt(self, place: Place) -> Counterexample | None:
        try:
            return self.search.attempt(place)
        except Undecided as failure:
            self._suspect(place, failure)
            return None

    def _suspect(self, place: Place, failure: Undecided) -> None:
        self.doubt = f"it seems to fail at {listed(place.described())}, but {failure}"

    def _far_out(self, terrain: Terrain) -> Counterexample | None:
        """Try a few extreme values, since costly formulas are scanned on moderate scales only."""
        first, problem = self.search.first, terrain.problem
        if terrain.is_plain or terrain.family or problem.domain.equations or not first:
            return None

        sizes = _FAR[::2] if terrain.is_smooth_equation else _FAR + _FARTHER * terrain.is_cheap

        def places() -> Iterator[Place]:
            for size, variable in product(sizes, problem.domain.variables):
                others = {name: value for name, value in first.point.items() if name != variable}
                cuts = (
                    []
                    if problem.domain.is_whole(variable)
                    else terrain.chart((), 1).cuts(variable, others)
                )
                near = (
                    cut + Fraction(side, size)
                    for cut in cuts
                    if cut is not None
                    for side in (1, -1)
                )
                for value in (Fraction(size), Fraction(-size), *near):
                    place = Place(problem, {**others, variable: number(value)})
                    is_inside = terrain.chart((), 1).sampler.rigour_at(place.point) is not None
                    if is_inside and self._margin(place) == FAILS:
                        yield place

        try:
            suspect = within(self.family_seconds / 2, lambda: next(places(), None), process_time)
        except OutOfTime:
            return None
        return self._attempt(suspect) if suspect else None

    def _at_the_ends(self, terrain: Terrain) -> Counterexample | None:
        first, problem = self.search.first, terrain.problem
        if not (terrain.is_plain and first):
            return None
        for variable in problem.domain.variables:
            others = {name: value for name, value in first.point.items() if name != variable}
            breakpoints = terrain.chart((), 1).sampler.breakpoints.at(variable, others)
            rational = (place for place, formula in breakpoints if isinstance(formula, Number))
            cuts = [] if problem.domain.is_whole(variable) else sorted({Fraction(0), *rational})
            for cut, side in product((None, *cuts), (1, -1)):
                end = (MINUS_INFINITY, INFINITY)[side > 0] if cut is None else number(cut)
                if _fails_eventually(problem, others, variable, end, side):
                    places = (Place(problem, {**others, variable: v}) for v in _towards(cut, side))
                    if found := self.search.first_failure(places):
                        return found
                    limit = f"{variable.name} → {to_text(end)}"
                    self.doubt = (
                        f"its dominant terms say that it fails as {limit}, beyond any witness"
                    )
        return None
