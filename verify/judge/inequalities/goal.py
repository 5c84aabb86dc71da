"""What the prover has to show, and the ways in which that splits into simpler goals."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

from verify.algebra import calculus, functions, identities, series
from verify.algebra.facts import NEGATIVE, NONZERO, NULL, Signs, times
from verify.algebra.forms import ONE, ZERO, Atom, Form, symbol
from verify.errors import Undecided
from verify.judge.inequalities.region import Region, root_in


@dataclass(frozen=True)
class Goal:
    """That the form has one of these signs, wherever in the region it has a value."""

    form: Form
    signs: Signs
    region: Region
    derivatives: int = 0
    """How many derivatives were taken to reach this goal."""

    @property
    def is_plain(self) -> bool:
        """Whether the known signs, or an identity, settle it at once."""
        facts = self.region.facts
        if self.region.is_empty or facts.signs(self.form) <= self.signs:
            return True
        return 0 in self.signs and identities.is_zero(facts, self.form)

    def negated(self) -> "Goal":
        return replace(self, form=-self.form, signs=times(self.signs, NEGATIVE))

    def given(self, form: Form, signs: Signs) -> "Goal":
        return replace(self, region=self.region.given(form, signs))

    def derived(self, form: Form, signs: Signs) -> "Goal":
        return Goal(form, signs, self.region, self.derivatives + 1)

    def renewed(self) -> "Goal":
        """The goal normalised again, so that newly known signs remove absolute values."""
        region = self.region

        def anew(old: Form) -> Form:
            return calculus.substituted(region.facts, old, {v: v.to() for v in region.variables})

        constraints = tuple((anew(f) if kinks(f) else f, signs) for f, signs in region.constraints)
        return replace(self, form=anew(self.form), region=replace(region, constraints=constraints))

    def of_factors(self) -> list["Goal"]:
        """A goal for each factor, if there are several and each seems to keep one sign."""
        if self.form.oscillates or self.signs == NULL:
            return []
        constant, powers = self.form.factors
        if len(powers) == 1 and powers[0][1] == 1:
            return []
        goals, found = [], [1 if constant > 0 else -1]
        for factor, exponent in powers:
            base = factor.atom.args[0] if factor.atom and factor.atom.kind == "root" else factor
            signs = NONZERO
            if exponent % 2 == 1 and self.signs != NONZERO:
                known = self.region.facts.signs(base) - NULL
                if len(signs := known if len(known) == 1 else self.region.seen(base)) != 1:
                    return []
                found += signs
            may_vanish = 0 in self.signs or exponent < 0
            goals.append(replace(self, form=base, signs=signs | NULL if may_vanish else signs))
        return goals if self.signs == NONZERO or prod(found) > 0 else []


def kinks(form: Form) -> list[Atom]:
    """The abs and sign atoms, innermost first, without those in a bound variable."""
    found = [atom for atom in form.all_atoms() if atom.kind in ("abs", "sign") and atom.free]
    return [atom for atom in reversed(found) if atom.free <= form.free]


def limit_at(
    form: Form, variable: Atom, end: Form | None, side: int, others: Region
) -> series.Limit:
    """The limit at the upper end of the variable's range for the side 1, or the lower for −1."""
    far = symbol("far")
    place = side * far.to() if end is None else end - side * far.to(-1)
    large = calculus.substituted(series.for_large(others.facts, far), form, {variable: place})
    return series.limit(others.facts, large, far)


def pivots(slope: Form, variable: Atom, region: Region) -> Iterator[Form]:
    """Values of the variable at which the slope is exactly zero."""
    facts = region.facts
    guesses = [ZERO, ONE, *(side * other.to() for other in region.variables for side in (1, -1))]
    inverses = {"exp": functions.log, "log": functions.exp}
    for factor, _ in () if slope.oscillates or not slope else slope.factors[1]:
        for atom in sorted(factor.atoms, key=lambda atom: atom.order):
            if (root := root_in(factor, atom)) and atom is variable:
                guesses.append(root[0])
            elif root and root[0] and atom.kind in inverses and atom.args[0] == variable.to():
                guesses.append(inverses[str(atom.kind)](facts, root[0]))
    for guess in (guess for guess in guesses if variable not in guess.free):
        with suppress(Undecided):
            if identities.is_zero(facts, calculus.substituted(facts, slope, {variable: guess})):
                yield guess
