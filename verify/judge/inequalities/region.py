"""A set of points, given by the signs of some forms. Its sample points say which steps are worth a try."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import sympy as sp
from flint import arb

from verify.algebra import calculus
from verify.algebra.facts import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Facts, Signs
from verify.algebra.forms import ZERO, Atom, Form
from verify.errors import InputError, NoValue, Undecided
from verify.formulas.tape import Tape
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.exact import Exact
from verify.judge.writing import name_of, written

Constraint = tuple[Form, Signs]
Sample = Mapping[Atom, arb]
Ends = tuple[Form | None, Form | None]
"""Of a range. None is an infinite one."""


@dataclass(frozen=True)
class Bound:
    place: Form
    is_closed: bool


def root_in(form: Form, atom: Atom) -> tuple[Form, Form] | None:
    """For a form that is linear in the atom: the atom's value at its zero, and the slope."""
    line = form.powers_of(atom)
    if (
        not line
        or max(line) != 1
        or any(atom in c.all_atoms() or (atom in c.free) for c in line.values())
    ):
        return None
    return -line.get(0, ZERO) / line[1], line[1]


def tape_of(exact: Exact, form: Form, *variables: Atom) -> Tape:
    lower = exact.evaluator.lowering()
    lower.variables = {name_of(v): sp.Symbol(f"v{k}", real=True) for k, v in enumerate(variables)}
    try:
        tape = Tape([lower(written(form))], *lower.variables.values())
    except (InputError, KeyError, NoValue):
        raise Undecided("a formula cannot be evaluated in intervals") from None
    exact.rigour = max(exact.rigour, lower.rigour)
    return tape


@lru_cache(maxsize=512)
def _sampling_tape(evaluator: Evaluator, form: Form, variables: tuple[Atom, ...]) -> Tape | None:
    try:
        return tape_of(Exact(evaluator), form, *variables)
    except Undecided:
        return None


@dataclass(frozen=True)
class Region:
    exact: Exact
    constraints: tuple[Constraint, ...]
    variables: tuple[Atom, ...]
    samples: tuple[Sample, ...]

    @cached_property
    def facts(self) -> Facts:
        return reduce(lambda facts, c: facts.assuming(*c), self.constraints, self.exact.top.facts)

    @property
    def is_empty(self) -> bool:
        """Whether a constant constraint fails. False does not show that there is a point."""
        signs = self.exact.top.facts.signs
        return any(
            not form.free and signs(form).isdisjoint(allowed) for form, allowed in self.constraints
        )

    def _sampled_signs(self, form: Form) -> list[int | None]:
        """0 where a ball cannot tell, and None where there is no value."""
        if not (self.samples and self.variables) or not form.free <= {*self.variables}:
            return [None] * len(self.samples)
        if (tape := _sampling_tape(self.exact.evaluator, form, self.variables)) is None:
            return [None] * len(self.samples)
        try:
            (values,) = tape.columns(*([each[v] for each in self.samples] for v in self.variables))
        except InputError:  # a slice has put a pole in it, as a = 0 does in 1/aⁿ
            return [None] * len(self.samples)
        return [(value > 0) - (value < 0) if value.is_finite() else None for value in values]

    def seen(self, form: Form) -> Signs:
        """The strict signs that it has at the samples."""
        return frozenset(filter(None, self._sampled_signs(form)))

    def given(self, form: Form, signs: Signs) -> "Region":
        rows = zip(self.samples, self._sampled_signs(form), strict=True)
        kept = tuple(sample for sample, sign in rows if sign is None or sign in signs)
        return replace(self, constraints=(*self.constraints, (form, signs)), samples=kept)

    def at(self, variable: Atom, value: Form) -> "Region":
        """The slice where the variable has this value. A constraint undefined there is dropped."""
        region = replace(
            self, constraints=tuple(c for c in self.constraints if variable not in c[0].free)
        )
        for form, signs in (c for c in self.constraints if variable in c[0].free):
            try:
                region = region.given(
                    calculus.substituted(region.facts, form, {variable: value}), signs
                )
            except Undecided:
                continue
        return region

    def _bounds(self, variable: Atom, side: int) -> Iterator[Bound]:
        """The upper bounds for the side 1, or the lower ones for −1, the latest first."""
        for form, signs in reversed(self.constraints):
            line = root_in(form, variable)
            slope = self.facts.signs(line[1]) if line else ANY
            if (
                line
                and slope in (POSITIVE, NEGATIVE)
                and signs <= (NONPOSITIVE if side in slope else NONNEGATIVE)
            ):
                yield Bound(line[0], 0 in signs)

    def bound(self, variable: Atom, side: int, *, is_constant: bool = False) -> Bound | None:
        """The bound that seems tightest. Dropping the others only enlarges the region."""
        best = None
        for other in (
            b for b in self._bounds(variable, side) if not (is_constant and b.place.free)
        ):
            if best is None:
                best = other
                continue
            slack = side * (best.place - other.place)
            signs = self.seen(slack) if slack.free else self.facts.signs(slack)
            best = other if signs == POSITIVE or (not slack and not other.is_closed) else best
        return best

    def between(
        self, variable: Atom, low: Form | None, high: Form | None
    ) -> tuple["Region", "Region"]:
        """The region with only these open bounds on the variable, and its projection along it."""
        shadow = replace(
            self, constraints=tuple(c for c in self.constraints if variable not in c[0].free)
        )
        if low is not None and high is not None and (high - low).free:
            shadow = replace(shadow, constraints=(*shadow.constraints, (high - low, POSITIVE)))
        distances = (
            side * (end - variable.to()) for end, side in ((low, -1), (high, 1)) if end is not None
        )
        return replace(
            shadow, constraints=(*shadow.constraints, *((d, POSITIVE) for d in distances))
        ), shadow
