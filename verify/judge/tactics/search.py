"""Look for a counterexample: at the points that the claim names, then law by law."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from typing import TypeVar

from flint import arb

from verify.deadline import OutOfTime, within
from verify.errors import InputError, NoValue, Undecided
from verify.judge.candidates import MODERATE, NARROW, WIDE, Extremes
from verify.judge.claim import Tally, listed
from verify.judge.comparison import Comparison, Tie, compare
from verify.judge.degenerate import Degenerate
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.nearby import is_of_finite_sizes
from verify.judge.lowering import is_plain, is_special
from verify.judge.model import observable_of
from verify.judge.resolution import EXTREMA, ROOT
from verify.judge.sampling import Sampler
from verify.judge.statement import Problem, Statement
from verify.judge.tactics.findings import Counterexample, Finding, Place, Support
from verify.judge.tactics.shrinking import simpler
from verify.judge.witness import shown
from verify.numerics.enclosure import Rigour
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Number,
    has_head,
    substituted,
    walk,
)

_FIRST_LOOK = 2
"""The first look ends once the claim has held at so many points."""
_THOROUGH_POINTS = 3
"""At so many first points, sides that agree are also compared by algebra and at high precision."""
_FEWER_AFTER_PROOF = 4
"""After a proof, the number of points is divided by this."""
_MEMBERS_AFTER_PROOF = 7
_WELL_TRIED = 5
"""Once a claim has held at more points, each further one gets less time."""
_FEW_POINTS = 4
"""With so few points 0 may be missed, so it is tried as well."""
_MOST_DEGENERATE = 48
"""For a costly claim."""
_MOST_UNDECIDED_BRANCHES = 2
"""After so many, the rest are left out, since each may use up its share of the time."""
_SECONDS_IF_OPTIONAL = 2
_COSTLY = ("mean", "integral", ROOT, *EXTREMA)
_TOO_LONG = "a point took too long; allow more with --time"

Result = TypeVar("Result")


def _is_nested(problem: Problem) -> bool:
    """Whether one costly binder runs within another, so that it is known only point by point."""
    costly = [node for node in problem.nodes() if isinstance(node, Binder) and node.head in _COSTLY]
    return any(
        outer.variable in inner.free
        for outer in costly
        for inner in walk(outer.body)
        if inner in costly
    )


def points_wanted(problem: Problem) -> int:
    """How many points to try for one law. Fewer where each is costly."""
    nodes = list(problem.nodes())
    binders = [node for node in nodes if isinstance(node, Binder)]
    if any(map(is_of_finite_sizes, nodes)):
        return 1
    if any(
        b.head.endswith("limit") and any(has_head(n, "integral") for n in nodes) for b in binders
    ):
        return 3
    if _is_nested(problem):
        return 4
    if problem.arguments and not all(map(is_plain, problem.sides)):
        is_nested = any(
            b.head != "mean" and any(has_head(n, "mean") for n in walk(b.body)) for b in binders
        )
        return 16 if problem.arguments.law.free else 4 if is_nested else 6
    is_endless = any(
        {INFINITY, MINUS_INFINITY} & {*b.args} for b in binders if b.head in ("sum", "product")
    )
    if is_endless or any(has_head(binder, *_COSTLY) for binder in binders):
        return 14
    return 40 if binders or any(map(is_special, nodes)) else 240


class Search:
    def __init__(self, statement: Statement, seed: int, seconds: float) -> None:
        """`seconds` is the claim's whole time, of which each point may take a share."""
        self._statement, self._seed, self._seconds = statement, seed, seconds
        self.is_after_proof = False
        self.first: Place | None = None
        """Where the claim was first seen to hold."""
        self.failure = "no point was found that meets its assumptions"
        """Why the last point had no answer."""
        self.comparisons: list[Comparison] = []
        self._outcomes: Counter[str] = Counter()
        self._samplers: list[Sampler] = []
        self._closest: tuple[arb, Place] | None = None
        self._misses_named = False
        self._is_starved = False
        """Whether the assumptions leave so little room that the points found may be untypical."""
        self._valueless: dict[str, None] = {}
        self._places = self._all_places()

    @property
    def tally(self) -> Tally:
        tally = Tally(**self._outcomes)
        return replace(tally, undecided=tally.undecided + sum(s.undecided for s in self._samplers))

    def without_value(self) -> list[str]:
        """The sums, limits and constants that had no value at some point, as conditions."""
        return [f"{text} has a value" for text in self._valueless]

    def first_look(self) -> Finding:
        """Most false claims fail at once, and a proof needs a point at which the claim has a meaning."""
        return self._until(_FIRST_LOOK)

    def to_the_end(self) -> Finding:
        return self._until(None)

    def support(self, hunted: int) -> Support | None:
        """The support for the claim after the search, or None with the reason in `failure`.

        `hunted` counts the further points that were only compared roughly.
        """
        tally = self.tally
        if not tally.held:
            return None
        if self._misses_named or tally.undecided > tally.held / 4:
            named = "a point that cannot be left out"
            missed = named if self._misses_named else str(tally.undecided)
            held = _points(tally.held)
            self.failure = f"it held at {held}, but {missed} could not be decided: {self.failure}"
            return None
        reason = f"it held at {_points(tally.held)}"
        if self._is_starved:
            self.failure = f"{reason}, but too few were found that meet its assumptions"
            return None
        if any(
            s.has_unseen_roots and any(r.sign != "=" for r in s.problem.relations)
            for s in self._samplers
        ):
            self.failure = f"{reason}, but an assumption has roots beyond those that were found"
            return None
        if self._statement.chain.approach and any(
            c.rigour != Rigour.CERTIFIED for c in self.comparisons
        ):
            reason += ", as its values over many decades show"
        if agreed := [c.digits for c in self.comparisons if c.digits is not None]:
            reason += f", to {min(*agreed, 40) // 5 * 5} digits or more"
        if hunted:
            reason += f", and a hunt tried {hunted} more"
        if self._closest:
            margin, place = self._closest
            at = f" at {listed(place.described())}" if place.described() else ""
            reason += f"; its smallest margin is {shown(margin, 3)}{at}"
        return Support(reason, max(comparison.rigour for comparison in self.comparisons))

    def _until(self, held: int | None) -> Counterexample | None:
        for sampler, point, is_named in self._places:
            place = Place(sampler.problem, point)
            try:
                share = self._seconds / (
                    2 if sampler.problem.domain.variables and not is_named else 1
                )
                if self._outcomes["held"] > _WELL_TRIED and not is_named:
                    share = self._seconds / 8
                found = within(share, partial(self._tried, sampler, place))
            except NoValue as failure:
                self._outcomes["undefined"] += 1
                self._valueless |= dict.fromkeys(_without_value(place))
                self.failure = self.failure if self._outcomes["undecided"] else str(failure)
                continue
            except (Undecided, OutOfTime) as failure:
                self._outcomes["undecided"] += 1
                self._misses_named |= is_named or (isinstance(failure, Tie) and _is_simple(point))
                self.failure = str(failure) or _TOO_LONG
                continue
            if isinstance(found, Counterexample):
                return found if is_named else self.simplest(found)
            self._record(place, found)
            if self._outcomes["held"] == held:
                break
        return None

    def timed(self, work: Callable[[], Result], otherwise: Result) -> Result:
        """Run the work for an optional point. If it fails or is slow, return `otherwise`."""
        try:
            return within(min(self._seconds / 10, _SECONDS_IF_OPTIONAL), work)
        except (OutOfTime, NoValue, Undecided):
            return otherwise

    def _sampler(self, problem: Problem) -> Sampler:
        return Sampler(problem, self._seed)

    def attempt(self, place: Place) -> Counterexample | None:
        """Try the claim at a point that another tactic suspects."""
        sampler = self._sampler(place.problem)
        try:
            is_inside = sampler.rigour_at(place.point) is not None
            found = (
                within(self._seconds / 4, partial(self._tried, sampler, place)) if is_inside else []
            )
        except NoValue:
            return None
        except OutOfTime:
            raise Undecided(_TOO_LONG) from None
        if isinstance(found, Counterexample):
            return found
        self._note_margins(place, found)
        return None

    def first_failure(self, places: Iterable[Place]) -> Counterexample | None:
        for place in places:
            with suppress(Undecided):
                if found := self.attempt(place):
                    return found
        return None

    def simplest(self, found: Counterexample) -> Counterexample:
        """Shrink a counterexample: give each variable a simpler value at which it still fails."""
        problem = found.place.problem
        sampler, most = self._sampler(problem), 20 if points_wanted(problem) > 40 else 7
        for name in problem.domain.variables if points_wanted(problem) > 3 else ():
            point = found.place.point
            places = [each.place for each in sampler.breakpoints.at(name, point)]
            values = simpler(point[name], places, is_whole=problem.domain.is_whole(name), most=most)
            found = (
                self.first_failure(Place(problem, {**point, name: value}) for value in values)
                or found
            )
        return found

    def _tried(self, sampler: Sampler, place: Place) -> Counterexample | list[Comparison]:
        comparisons = []
        for relation in (r.at(place.point) for r in place.problem.relations):
            comparison = compare(
                relation,
                is_thorough=self._outcomes["held"] < _THOROUGH_POINTS and not self.is_after_proof,
                uses_closed_forms=not self.is_after_proof,
            )
            if not comparison.holds:
                rigour = sampler.rigour_at(place.point, is_decisive=True)
                if rigour is None or rigour == Rigour.ESTIMATED:
                    self._misses_named = True
                    raise Undecided("it fails at a point that only seems to meet its assumptions")
                return Counterexample(
                    place, relation, max(rigour, comparison.rigour), comparison.is_exact
                )
            comparisons.append(comparison)
        return comparisons

    def _record(self, place: Place, comparisons: list[Comparison]) -> None:
        self._outcomes["held"] += 1
        self.first = self.first or place
        self.comparisons += comparisons
        self._note_margins(place, comparisons)

    def _note_margins(self, place: Place, comparisons: list[Comparison]) -> None:
        for relation, comparison in zip(place.problem.relations, comparisons, strict=False):
            if relation.sign != "=" and comparison.gap is not None:
                margin = abs(comparison.gap)
                if self._closest is None or margin.mid() < self._closest[0].mid():
                    self._closest = margin, place

    def _all_places(self) -> Iterator[tuple[Sampler, Point, bool]]:
        statement = self._statement
        members = statement.members()
        for named in statement.claim.at:
            values = dict(named)
            problem = statement.problem(
                values.pop("law", members[0][0]), values.pop("diagonal", members[0][1])
            )
            yield from self._of_problem(problem, statement.point(problem, values), is_named=True)
        for index, laws in enumerate(members):
            if self.is_after_proof and index >= _MEMBERS_AFTER_PROOF and self._outcomes["held"]:
                return
            try:
                problem = statement.problem(*laws)
            except InputError:  # a member of a class may lack what the claim speaks of
                if not statement.families:
                    raise
                continue
            if not (statement.claim.at and points_wanted(problem) == 1 and self._outcomes["held"]):
                yield from self._of_problem(problem, {}, is_named=False)

    def _of_problem(
        self, problem: Problem, fixed: Point, *, is_named: bool
    ) -> Iterator[tuple[Sampler, Point, bool]]:
        wanted = points_wanted(problem)
        self._samplers.append(sampler := Sampler(problem, self._seed, _extremes(problem)))
        seen: dict[object, Point] = {}
        valued = self._outcomes["held"] + self._outcomes["undecided"]
        point, is_brief = None, False
        for point in islice(sampler.points(fixed), 4 * wanted + 20):
            if (key := frozenset(point.items())) not in seen:
                seen[key] = point
                yield sampler, point, is_named
            done = self._outcomes["held"] + self._outcomes["undecided"] - valued
            is_brief = self.is_after_proof or bool(
                self._statement.families and _has_density(problem, point)
            )
            if done >= (-(-wanted // _FEWER_AFTER_PROOF) if is_brief else wanted):
                break
        self._is_starved |= sampler.has_run_dry and 0 < len(seen) < wanted // 4 and not fixed
        if not point or wanted == 1:
            return
        degenerate = Degenerate(sampler, point, fixed)
        branches = [] if is_brief else self._branches(degenerate, [*seen.values()])
        is_order = bool(self._statement.chain.approach) and not problem.arguments
        roots = degenerate.roots(only_computed=not is_order)
        needed = chain(degenerate.ends(), roots, branches if _is_delicate(problem) else ())
        for each in () if is_brief else needed:
            # These may not be left out, so one that may have been undecided gets another try.
            if (key := frozenset(each.items())) not in seen or self._outcomes["undecided"]:
                seen[key] = each
                yield sampler, each, True
        most_undecided = self._outcomes["undecided"] + _MOST_UNDECIDED_BRANCHES
        affordable = takewhile(lambda _: self._outcomes["undecided"] < most_undecided, branches)
        for each in chain(affordable, _worth_trying(degenerate, is_brief=is_brief)):
            if (key := frozenset(each.items())) not in seen:
                seen[key] = each
                yield sampler, each, is_named

    def _branches(self, degenerate: Degenerate, tried: list[Point]) -> list[Point]:
        """Those that are found within a share of the time."""
        found: list[Point] = []
        with suppress(OutOfTime):
            within(self._seconds / 5, partial(found.extend, degenerate.branches(tried)))
        return found


def _is_delicate(problem: Problem) -> bool:
    """Whether it is strict, or holds a limit or an order. Such a claim may well fail at a branch alone."""
    has_limit = any(isinstance(n, Binder) and n.head.endswith("limit") for n in problem.nodes())
    return has_limit or any(relation.sign in "<>≠" for relation in problem.relations)


def _extremes(problem: Problem) -> Extremes:
    if _is_nested(problem):
        return NARROW
    nodes = problem.nodes()
    is_costly = any(isinstance(n, Binder) or observable_of(n) or is_special(n) for n in nodes)
    return MODERATE if is_costly or points_wanted(problem) <= 16 else WIDE


def _worth_trying(degenerate: Degenerate, *, is_brief: bool) -> Iterator[Point]:
    """A brief search keeps those that check a proof's closed forms. A model's constants afford the fewest."""
    problem = degenerate.sampler.problem
    wanted = points_wanted(problem)
    has_binder = any(isinstance(node, Binder) for node in problem.nodes())
    if not problem.arguments and (has_binder or not is_brief):
        yield from islice(degenerate.special(), max(wanted, _MOST_DEGENERATE))
    if not is_brief:
        yield from degenerate.zeros() if wanted <= _FEW_POINTS else degenerate.counts()


def _is_simple(point: Point) -> bool:
    """Whether sides that cannot be told apart there are likely to be equal, and not just close."""
    return all(isinstance(v, Number) and v.value in (-1, 0, 1) for v in point.values())


def _has_density(problem: Problem, point: Point) -> bool:
    """Whether the law has a density, whose means cost a hundred times as much as those of atoms."""
    assert problem.arguments is not None
    return bool(Evaluator(64).lowering().law(substituted(problem.arguments.law, point)).density)


def _without_value(place: Place) -> Iterator[str]:
    for side in place.problem.sides:
        for node in walk(side, into_bodies=False):
            if isinstance(node, Binder) or bool(observable_of(node)):
                try:
                    Evaluator(160)(substituted(node, place.point))
                except NoValue:
                    yield to_text(node)
                    return
                except Undecided:
                    return


def _points(count: int) -> str:
    return f"{count} point{'s' * (count != 1)}"
