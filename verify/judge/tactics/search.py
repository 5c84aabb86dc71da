"""Look for a counterexample: at the points that the claim names, then law by law."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from flint import arb

from verify.deadline import OutOfTime, within
from verify.errors import NoValue, Undecided
from verify.judge.claim import Tally, listed
from verify.judge.comparison import Comparison, compare
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.nearby import is_of_finite_sizes
from verify.judge.lowering import is_plain
from verify.judge.model import observable_of
from verify.judge.sampling import INTEGERS, REALS, Sampler
from verify.judge.statement import Problem, Statement
from verify.judge.tactics.findings import Counterexample, Finding, Place, Support
from verify.judge.witness import shown
from verify.numerics.enclosure import Rigour
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Number,
    has_head,
    number,
    substituted,
    walk,
)

_FIRST_LOOK = 2
_THOROUGH_POINTS = 3
_FEWER_AFTER_PROOF = 4


def _points_wanted(problem: Problem) -> int:
    """For one law. Fewer where each is costly."""
    nodes = list(problem.nodes())
    binders = [node for node in nodes if isinstance(node, Binder)]
    if any(map(is_of_finite_sizes, nodes)):
        return 1
    if any(
        b.head.endswith("limit") and any(has_head(n, "integral") for n in nodes) for b in binders
    ):
        return 3
    if problem.arguments and not all(map(is_plain, problem.sides)):
        return 16 if problem.arguments.law.free else 6
    is_endless = any(
        {INFINITY, MINUS_INFINITY} & {*b.args} for b in binders if b.head in ("sum", "product")
    )
    if is_endless or any(binder.head == "integral" for binder in binders):
        return 14
    return 40 if binders else 240


class Search:
    def __init__(self, statement: Statement, seed: int, seconds: float) -> None:
        """One point may take a part of the claim's time."""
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
        if found := self._until(None):
            return found
        tally = self.tally
        if not tally.held:
            return None
        if self._misses_named or tally.undecided > tally.held / 4:
            missed = "a point that it names" if self._misses_named else str(tally.undecided)
            held = _points(tally.held)
            self.failure = f"it held at {held}, but {missed} could not be decided: {self.failure}"
            return None
        reason = f"it held at {_points(tally.held)}"
        if agreed := [c.digits for c in self.comparisons if c.digits is not None]:
            reason += f", to {min(*agreed, 40) // 5 * 5} digits or more"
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
                found = within(share, partial(self._tried, sampler, place))
            except NoValue as failure:
                self._outcomes["undefined"] += 1
                self._valueless |= dict.fromkeys(_without_value(place))
                self.failure = self.failure if self._outcomes["undecided"] else str(failure)
                continue
            except (Undecided, OutOfTime) as failure:
                self._outcomes["undecided"] += 1
                self._misses_named |= is_named
                self.failure = str(failure) or "a point took too long; allow more with --time"
                continue
            if isinstance(found, Counterexample):
                return found if is_named else self._shrunk(sampler, found)
            self._record(place, found)
            if self._outcomes["held"] == held:
                break
        return None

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
        for relation, comparison in zip(place.problem.relations, comparisons, strict=True):
            if relation.sign != "=" and comparison.gap is not None:
                margin = abs(comparison.gap)
                if self._closest is None or margin.mid() < self._closest[0].mid():
                    self._closest = margin, place

    def _shrunk(self, sampler: Sampler, found: Counterexample) -> Counterexample:
        """With simpler values, where it fails there too."""
        problem = sampler.problem
        for name in problem.domain.variables if _points_wanted(problem) > 3 else ():
            value = found.place.point[name]
            simple = INTEGERS if problem.domain.is_whole(name) else REALS
            if value in simple or not isinstance(value, Number) or abs(value.value) > 1e300:
                continue
            for other in (
                *simple[: None if sampler.is_cheap else 9],
                number(Fraction(f"{float(value.value):.0e}")),
                number(round(value.value)),
            ):
                point = {**found.place.point, name: other}
                with suppress(NoValue, Undecided):
                    if sampler.rigour_at(point) is not None and isinstance(
                        simpler := self._tried(sampler, Place(problem, point)), Counterexample
                    ):
                        found = simpler
                        break
        return found

    def _all_places(self) -> Iterator[tuple[Sampler, Point, bool]]:
        statement = self._statement
        members = statement.members(self._seed)
        for named in statement.claim.at:
            values = dict(named)
            problem = statement.problem(
                values.pop("law", members[0][0]), values.pop("diagonal", members[0][1])
            )
            yield from self._of_problem(problem, statement.point(problem, values), is_named=True)
        for laws in members:
            problem = statement.problem(*laws)
            if not (statement.claim.at and _points_wanted(problem) == 1 and self._outcomes["held"]):
                yield from self._of_problem(problem, {}, is_named=False)

    def _of_problem(
        self, problem: Problem, fixed: Point, *, is_named: bool
    ) -> Iterator[tuple[Sampler, Point, bool]]:
        wanted = _points_wanted(problem)
        is_cheap = not any(isinstance(n, Binder) or bool(observable_of(n)) for n in problem.nodes())
        self._samplers.append(sampler := Sampler(problem, self._seed, is_cheap and wanted > 16))
        seen: set[object] = set()
        valued = self._outcomes["held"] + self._outcomes["undecided"]
        for point in islice(sampler.points(fixed), 4 * wanted + 20):
            if (key := frozenset(point.items())) not in seen:
                seen.add(key)
                yield sampler, point, is_named
            done = self._outcomes["held"] + self._outcomes["undecided"] - valued
            if done >= (-(-wanted // _FEWER_AFTER_PROOF) if self.is_after_proof else wanted):
                return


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
