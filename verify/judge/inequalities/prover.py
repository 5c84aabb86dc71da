"""Reduce an inequality on a region to simpler ones, until each is polynomial or in one variable."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product

from verify.algebra import calculus
from verify.algebra.facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form
from verify.errors import NoValue, Undecided
from verify.judge.inequalities import line, solver
from verify.judge.inequalities.goal import Goal, kinks, limit_at, pivots
from verify.judge.inequalities.region import Ends, root_in

Steps = list[str]
"""How a proof went, in words. None stands for no proof."""
Attempt = Callable[[], Steps | None]
"""A deferred part of a proof."""

_MOST_GOALS = 150
_MOST_DERIVATIVES = 3
_BEYOND_Z3 = ("log", "atan", "erfc", "gamma")
"""Z3 sees these as unknowns. It is not asked about them in an equation, or after a derivative."""


@dataclass
class Prover:
    text: Callable[[Form], str]
    hints: list[Mapping[Atom, Form]] = field(default_factory=list)
    """Points at which a goal failed. The claim may fail there too."""
    _goals: int = 0
    _failed: set[object] = field(default_factory=set)

    def shows(self, goal: Goal) -> Steps | None:
        self._goals += 1
        if goal.is_plain:
            return []
        key = goal.form, goal.signs, goal.region.constraints
        is_hopeless = self._goals > _MOST_GOALS or not goal.form.free or key in self._failed
        if is_hopeless or not goal.region.seen(goal.form) <= goal.signs:
            return None
        goal = goal.negated() if goal.signs in (NEGATIVE, NONPOSITIVE) else goal
        for rule in (
            self._by_z3,
            self._by_cases,
            self._by_one_sign,
            self._by_factors,
            self._along_a_variable,
        ):
            with suppress(Undecided, NoValue):
                if (steps := rule(goal)) is not None:
                    return steps
        self._failed.add(key)
        return None

    def _all(self, parts: Iterable[Goal | Attempt], *own: str) -> Steps | None:
        steps = list(own)
        for part in parts:
            if (found := self.shows(part) if isinstance(part, Goal) else part()) is None:
                return None
            steps += found
        return steps

    def _at(self, goal: Goal, variable: Atom, value: Form) -> Steps | None:
        if (there := goal.region.at(variable, value)).is_empty:
            return []
        known, form = (
            len(self.hints),
            calculus.substituted(there.facts, goal.form, {variable: value}),
        )
        if (steps := self.shows(replace(goal, form=form, region=there))) is None:
            self.hints[known:] = [{**hint, variable: value} for hint in self.hints[known:] or [{}]]
        return steps

    def _cut(self, goal: Goal, variable: Atom, place: Form) -> Steps | None:
        sides = (goal.given(variable.to() - place, side) for side in (POSITIVE, NEGATIVE))
        words = f"a cut at {self.text(variable.to())} = {self.text(place)}"
        return self._all([partial(self._at, goal, variable, place), *sides], words)

    # The rules

    def _by_z3(self, goal: Goal) -> Steps | None:
        if (goal.derivatives or goal.signs == NULL) and any(
            a.free and a.kind in _BEYOND_Z3 for a in goal.form.atoms
        ):
            return None
        if (values := solver.solution(goal.form, goal.signs, goal.region)) is None:
            return ["Z3"]
        if goal.form.free <= values.keys():
            self.hints.append({atom: as_form(value) for atom, value in values.items()})
        return None

    def _by_cases(self, goal: Goal) -> Steps | None:
        constraints = goal.region.constraints
        for (equation, signs), variable in product(constraints, goal.region.variables):
            root = root_in(equation, variable) if signs == NULL else None
            if root and goal.region.facts.is_nonzero(root[1]):
                return self._at(goal, variable, root[0])
        related = (form for form, _ in constraints if form.free & goal.form.free)
        for atom in chain(kinks(goal.form), *map(kinks, related)):
            if not any(form == atom.args[0] and signs != NONZERO for form, signs in constraints):
                cases = (
                    (NONNEGATIVE, NONPOSITIVE) if atom.kind == "abs" else (POSITIVE, NEGATIVE, NULL)
                )
                return self._all(
                    (goal.given(atom.args[0], case).renewed() for case in cases), "cases of sign"
                )
        return None

    def _by_one_sign(self, goal: Goal) -> Steps | None:
        if goal.signs != NONZERO or len(seen := goal.region.seen(goal.form)) != 1:
            return None
        return self.shows(replace(goal, signs=seen))

    def _by_factors(self, goal: Goal) -> Steps | None:
        return self._all(goals) if (goals := goal.of_factors()) else None

    def _along_a_variable(self, goal: Goal) -> Steps | None:
        region, free = goal.region, goal.form.free
        if goal.signs not in (POSITIVE, NONNEGATIVE, NULL) or not free <= {*region.variables}:
            return None
        for variable in (v for v in reversed(region.variables) if v in free):
            low, high = (
                region.bound(variable, side, is_constant=len(free) == 1) for side in (-1, 1)
            )
            parts = [
                partial(self._at, goal, variable, b.place) for b in (low, high) if b and b.is_closed
            ]
            if not (
                low and high and region.exact.top.facts.signs(high.place - low.place) <= NONPOSITIVE
            ):
                rule = (
                    self._on_a_line
                    if len(free) == 1 and goal.signs != NULL
                    else self._by_monotonicity
                )
                parts.append(
                    partial(
                        rule,
                        goal,
                        variable,
                        (low.place if low else None, high.place if high else None),
                    )
                )
            with suppress(Undecided, NoValue):
                if (steps := self._all(parts)) is not None:
                    return steps
        return None

    def _on_a_line(self, goal: Goal, variable: Atom, ends: Ends) -> Steps | None:
        """Prove a goal in one variable by branch and bound, with a cut at each zero."""
        inside, _ = goal.region.between(variable, *ends)
        outcome = line.positivity(
            inside.exact, replace(goal, region=inside).renewed().form, variable, *ends
        )
        if outcome.negative_at is not None:
            self.hints.append({variable: outcome.negative_at})
            return None
        if outcome.cut is None:
            return [
                f"branch and bound in {self.text(variable.to())}, with exact expansions at the ends"
            ]
        # The dropped constraints may exclude the cut itself, as x ≠ 0 does.
        both = replace(inside, constraints=(*goal.region.constraints, *inside.constraints))
        return self._cut(replace(goal, region=both), variable, outcome.cut)

    def _by_monotonicity(self, goal: Goal, variable: Atom, ends: Ends) -> Steps | None:
        """Prove it from one end if monotone, from both if concave, or by a cut at f′ = 0."""
        if goal.derivatives >= _MOST_DERIVATIVES:
            return None
        inside, others = goal.region.between(variable, *ends)
        goal = replace(goal, region=inside).renewed()
        for part, needed in calculus.singularities(goal.form, variable):
            if self.shows(goal.derived(part, needed)) is None:
                return None
            goal = goal.given(part, needed) if needed == POSITIVE else goal
        inside, name = goal.region, self.text(variable.to())
        slope = calculus.derivative(inside.facts, goal.form, variable)

        def at_end(side: int, signs: Signs) -> Steps | None:
            limit = limit_at(goal.form, variable, ends[side > 0], side, others)
            if limit.oscillation is not None or limit.infinity:
                return [] if limit.oscillation is None and limit.infinity in signs - NULL else None
            return self.shows(Goal(limit.value, signs, others, goal.derivatives))

        if goal.signs == NULL:
            known = (
                p
                for p in (ZERO, ONE)
                if all(
                    e is None or others.facts.signs(s * (p - e)) == POSITIVE
                    for e, s in zip(ends, (1, -1), strict=True)
                )
            )
            point = next(known, None)
            start = (
                partial(at_end, -1, NULL)
                if point is None
                else partial(self._at, goal, variable, point)
            )
            return (
                self._all([start], f"a zero slope in {name}")
                if goal.derived(slope, NULL).is_plain
                else None
            )
        if len(seen := inside.seen(slope)) == 1:
            # A strict inequality needs either a strict start or a strict slope.
            for first, rise in (
                (goal.signs, seen | NULL),
                *[(NONNEGATIVE, seen)] * (0 not in goal.signs),
            ):
                parts: list[Goal | Attempt] = [
                    partial(at_end, -min(seen), first),
                    goal.derived(slope, rise),
                ]
                if (steps := self._all(parts, f"monotonicity in {name}")) is not None:
                    return steps
        if inside.seen(curvature := calculus.derivative(inside.facts, slope, variable)) == NEGATIVE:
            at_ends = (partial(at_end, side, goal.signs) for side in (-1, 1))
            return self._all(
                [*at_ends, goal.derived(curvature, NONPOSITIVE)], f"concavity in {name}"
            )
        for pivot in (
            p for p in pivots(slope, variable, inside) if inside.seen(variable.to() - p) == NONZERO
        ):
            needs = (need for other in pivot.free for need in calculus.singularities(pivot, other))
            if self._all(Goal(*need, others, goal.derivatives + 1) for need in needs) is not None:
                return self._cut(goal, variable, pivot)
        return None
