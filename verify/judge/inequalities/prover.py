"""Reduce an inequality on a region to simpler ones, until each is polynomial or in one variable."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, product
from math import prod

from verify.algebra import calculus, functions, series
from verify.algebra.facts import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    times,
)
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form, symbol
from verify.errors import NoValue, Undecided
from verify.judge.inequalities import line, solver
from verify.judge.inequalities.region import Region, root_in

Places = tuple[Form | None, Form | None]
Steps = list[str]
"""How a proof went, in words. None stands for no proof."""

_MOST_GOALS = 150
_MOST_DERIVATIVES = 3


def _all(proofs: Iterable[Callable[[], Steps | None]], *own: str) -> Steps | None:
    steps = list(own)
    for proof in proofs:
        if (found := proof()) is None:
            return None
        steps += found
    return steps


@dataclass
class Prover:
    text: Callable[[Form], str]
    hints: list[Mapping[Atom, Form]] = field(default_factory=list)
    """Points at which a goal failed. The claim may fail there too."""
    _goals: int = 0
    _failed: set[object] = field(default_factory=set)

    def shows(self, form: Form, signs: Signs, region: Region, derivatives: int = 0) -> Steps | None:
        """That the form has one of these signs wherever it has a value."""
        self._goals += 1
        if region.is_empty or region.facts.signs(form) <= signs:
            return []
        if 0 in signs and functions.is_zero(region.facts, form):
            return []
        if self._goals > _MOST_GOALS or not form.free or not region.seen(form) <= signs:
            return None
        if (goal := (form, signs, region.constraints)) in self._failed:
            return None
        if signs <= NONPOSITIVE and signs != NULL:
            form, signs = -form, times(signs, NEGATIVE)
        for rule in (
            self._by_z3,
            self._by_cases,
            self._by_one_sign,
            self._by_factors,
            self._along_a_variable,
        ):
            with suppress(Undecided, NoValue):
                if (steps := rule(form, signs, region, derivatives)) is not None:
                    return steps
        self._failed.add(goal)
        return None

    def _at(
        self,
        variable: Atom,
        value: Form,
        form: Form,
        signs: Signs,
        region: Region,
        derivatives: int,
    ) -> Steps | None:
        if (there := region.at(variable, value)).is_empty:
            return []
        known = len(self.hints)
        steps = self.shows(
            calculus.substituted(there.facts, form, {variable: value}), signs, there, derivatives
        )
        if steps is None:
            self.hints[known:] = [{**hint, variable: value} for hint in self.hints[known:] or [{}]]
        return steps

    def _renewed(self, form: Form, signs: Signs, region: Region, derivatives: int) -> Steps | None:
        """With the form and the constraints written anew, now that more signs are known."""

        def anew(old: Form) -> Form:
            return calculus.substituted(region.facts, old, {v: v.to() for v in region.variables})

        constraints = tuple(
            (anew(f) if _kinks(f) else f, allowed) for f, allowed in region.constraints
        )
        return self.shows(
            anew(form),
            signs,
            Region(region.exact, constraints, region.variables, region.samples),
            derivatives,
        )

    def _split(
        self,
        variable: Atom,
        place: Form,
        form: Form,
        signs: Signs,
        region: Region,
        derivatives: int,
    ) -> Steps | None:
        sides = (region.given(variable.to() - place, side) for side in (POSITIVE, NEGATIVE))
        on_sides = (partial(self.shows, form, signs, side, derivatives) for side in sides)
        return _all(
            chain([partial(self._at, variable, place, form, signs, region, derivatives)], on_sides)
        )

    # The rules

    def _by_z3(self, form: Form, signs: Signs, region: Region, derivatives: int) -> Steps | None:
        if derivatives and any(
            atom.free and atom.kind in ("log", "atan", "erfc", "gamma") for atom in form.atoms
        ):
            return None
        if (values := solver.solution(form, signs, region)) is None:
            return ["Z3"]
        if form.free <= values.keys():
            self.hints.append({atom: as_form(value) for atom, value in values.items()})
        return None

    def _by_cases(self, form: Form, signs: Signs, region: Region, derivatives: int) -> Steps | None:
        for (equation, allowed), variable in product(region.constraints, region.variables):
            if (
                allowed == NULL
                and (root := root_in(equation, variable))
                and region.facts.is_nonzero(root[1])
            ):
                return self._at(variable, root[0], form, signs, region, derivatives)
        for atom in chain(
            _kinks(form), *(_kinks(f) for f, _ in region.constraints if f.free & form.free)
        ):
            if any(f == atom.args[0] and allowed != NONZERO for f, allowed in region.constraints):
                continue
            cases = (NONNEGATIVE, NONPOSITIVE) if atom.kind == "abs" else (POSITIVE, NEGATIVE, NULL)
            regions = (region.given(atom.args[0], case) for case in cases)
            return _all(
                (partial(self._renewed, form, signs, r, derivatives) for r in regions),
                "cases of sign",
            )
        return None

    def _by_one_sign(
        self, form: Form, signs: Signs, region: Region, derivatives: int
    ) -> Steps | None:
        if signs != NONZERO or len(seen := region.seen(form)) != 1:
            return None
        return self.shows(form, seen, region, derivatives)

    def _by_factors(
        self, form: Form, signs: Signs, region: Region, derivatives: int
    ) -> Steps | None:
        goals = _factor_goals(form, signs, region)
        return (
            _all(partial(self.shows, *goal, region, derivatives) for goal in goals)
            if goals
            else None
        )

    def _along_a_variable(
        self, form: Form, signs: Signs, region: Region, derivatives: int
    ) -> Steps | None:
        if signs not in (POSITIVE, NONNEGATIVE) or not form.free <= {*region.variables}:
            return None
        for variable in (v for v in reversed(region.variables) if v in form.free):
            low, high = bounds = [
                region.bound(variable, side, is_constant=len(form.free) == 1) for side in (-1, 1)
            ]
            places = low.place if low else None, high.place if high else None
            goals = [
                partial(self._at, variable, b.place, form, signs, region, derivatives)
                for b in bounds
                if b and b.is_closed
            ]
            rule = self._on_a_line if len(form.free) == 1 else self._by_monotonicity
            if (
                places[0] is None
                or places[1] is None
                or not region.exact.top.facts.signs(places[1] - places[0]) <= NONPOSITIVE
            ):
                goals.append(partial(rule, form, signs, variable, places, region, derivatives))
            with suppress(Undecided, NoValue):
                if (steps := _all(goals)) is not None:
                    return steps
        return None

    def _on_a_line(
        self,
        form: Form,
        signs: Signs,
        variable: Atom,
        places: Places,
        region: Region,
        derivatives: int,
    ) -> Steps | None:
        inside, _ = region.between(variable, *places)
        outcome = line.positivity(
            region.exact,
            calculus.substituted(inside.facts, form, {variable: variable.to()}),
            variable,
            *places,
        )
        if outcome.negative_at is not None:
            self.hints.append({variable: outcome.negative_at})
            return None
        if outcome.cut is None:
            return [
                f"branch and bound in {self.text(variable.to())}, with exact expansions at the ends"
            ]
        within = Region(
            region.exact,
            (*region.constraints, *inside.constraints),
            region.variables,
            region.samples,
        )
        steps = self._split(variable, outcome.cut, form, signs, within, derivatives)
        return steps and [*steps, f"a cut at {self.text(variable.to())} = {self.text(outcome.cut)}"]

    def _by_monotonicity(
        self,
        form: Form,
        signs: Signs,
        variable: Atom,
        places: Places,
        region: Region,
        derivatives: int,
    ) -> Steps | None:
        """From an end, from both ends of a concave function, or from a point where the slope vanishes."""
        if derivatives >= _MOST_DERIVATIVES:
            return None
        inside, shadow = region.between(variable, *places)
        form = calculus.substituted(inside.facts, form, {variable: variable.to()})
        for part, needed in calculus.singularities(form, variable):
            if self.shows(part, needed, inside, derivatives + 1) is None:
                return None
            inside = inside.given(part, needed) if needed == POSITIVE else inside
        slope, name = calculus.derivative(inside.facts, form, variable), self.text(variable.to())

        def at_end(side: int, wanted: Signs) -> Steps | None:
            far, end = symbol("far"), places[side > 0]
            place = side * far.to() if end is None else end - side * far.to(-1)
            large = calculus.substituted(
                series.for_large(shadow.facts, far), form, {variable: place}
            )
            limit = series.limit(shadow.facts, large, far)
            if limit.swing is not None or limit.infinity:
                return [] if limit.swing is None and limit.infinity > 0 else None
            return self.shows(limit.value, wanted, shadow, derivatives)

        if len(seen := inside.seen(slope)) == 1:
            for at_start, strictness in (
                (signs, seen | NULL),
                *[(NONNEGATIVE, seen)] * (0 not in signs),
            ):
                goals = (
                    partial(at_end, -min(seen), at_start),
                    partial(self.shows, slope, strictness, inside, derivatives + 1),
                )
                if (steps := _all(goals, f"monotonicity in {name}")) is not None:
                    return steps
        bend = calculus.derivative(inside.facts, slope, variable)
        if inside.seen(bend) == NEGATIVE:
            concave = partial(self.shows, bend, NONPOSITIVE, inside, derivatives + 1)
            return _all(
                [partial(at_end, -1, signs), partial(at_end, 1, signs), concave],
                f"concavity in {name}",
            )
        for pivot in _pivots(slope, variable, inside):
            needs = (need for other in pivot.free for need in calculus.singularities(pivot, other))
            if inside.seen(variable.to() - pivot) == NONZERO and all(
                self.shows(*need, shadow, derivatives + 1) is not None for need in needs
            ):
                steps = self._split(variable, pivot, form, signs, inside, derivatives)
                return steps and [*steps, f"a cut at {name} = {self.text(pivot)}"]
        return None


def _factor_goals(form: Form, signs: Signs, region: Region) -> list[tuple[Form, Signs]]:
    """The signs that its factors need, if it has several and each seems to keep one."""
    if form.oscillates or signs == NULL:
        return []
    constant, powers = form.factors
    if len(powers) == 1 and powers[0][1] == 1:
        return []
    goals, found = [], [1 if constant > 0 else -1]
    for factor, exponent in powers:
        base = factor.atom.args[0] if factor.atom and factor.atom.kind == "root" else factor
        zero = NULL if 0 in signs or exponent < 0 else frozenset()
        if exponent % 2 != 1 or signs == NONZERO:
            goals.append((base, NONZERO | zero))
        elif (
            len(seen := region.facts.signs(base) - NULL) == 1 or len(seen := region.seen(base)) == 1
        ):
            goals.append((base, seen | zero))
            found += seen
        else:
            return []
    return goals if signs == NONZERO or prod(found) > 0 else []


def _kinks(form: Form) -> list[Atom]:
    """Innermost first."""
    return [atom for atom in form.all_atoms() if atom.kind in ("abs", "sign") and atom.free][::-1]


def _pivots(slope: Form, variable: Atom, region: Region) -> Iterator[Form]:
    """Values of the variable at which the slope is exactly zero."""
    guesses = [ZERO, ONE, *(side * other.to() for other in region.variables for side in (1, -1))]
    for factor, _ in () if slope.oscillates else slope.factors[1]:
        for atom in sorted(factor.atoms, key=lambda atom: atom.order):
            if (root := root_in(factor, atom)) and variable not in root[0].free:
                if atom is variable:
                    guesses.append(root[0])
                elif atom.kind in ("exp", "log") and atom.args[0] == variable.to() and root[0]:
                    guesses.append(
                        functions.FUNCTIONS["exp" if atom.kind == "log" else "log"](
                            region.facts, root[0]
                        )
                    )
    for guess in (guess for guess in guesses if variable not in guess.free):
        with suppress(Undecided):
            if functions.is_zero(
                region.facts, calculus.substituted(region.facts, slope, {variable: guess})
            ):
                yield guess
