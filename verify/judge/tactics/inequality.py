"""Prove a claim that its normal form alone does not settle."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, floor

from verify.algebra import calculus
from verify.algebra.facts import NULL, Facts, Signs
from verify.algebra.forms import Atom, Form, symbol
from verify.errors import NoValue, Undecided
from verify.formulas.precision import working_precision
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.exact import preferences
from verify.judge.inequalities import means
from verify.judge.inequalities.goal import Goal
from verify.judge.inequalities.prover import Prover, Steps
from verify.judge.inequalities.region import Region
from verify.judge.relation import Relation
from verify.judge.resolution import laws_of
from verify.judge.sampling import Sampler
from verify.judge.statement import Problem
from verify.judge.tactics.findings import Place
from verify.judge.tactics.proof import Premises
from verify.judge.writing import name_of, written
from verify.numerics.enclosure import Rigour
from verify.syntax.printer import to_text
from verify.syntax.tree import Name, Node, difference, number, substituted

_SAMPLES = 60
"""The points from which the prover guesses signs."""
_MOST_SUSPECTS = 12


@dataclass
class Attempt:
    """An attempt to prove one problem. Integer variables are relaxed to real ones."""

    problem: Problem
    hints: list[Point] = field(default_factory=list)
    is_exact: bool = True

    def steps(self) -> Steps | None:
        for prefers_closed_forms in preferences(self.problem.sides):
            with suppress(Undecided, NoValue), working_precision(256):
                premises = Premises.of(self.problem, prefers_closed_forms=prefers_closed_forms)
                steps: Steps = []
                for relation in self.problem.relations:
                    steps += self._of_relation(premises, relation)
                if premises.exact.rigour == Rigour.CERTIFIED:
                    self.is_exact = not premises.exact.has_measured
                    return steps
        return None

    def suspects(self, usual: Place) -> Iterator[Place]:
        """The points at which a step of the proof failed, as candidate counterexamples.

        Missing values come from the usual place, and integer variables are rounded both ways.
        """
        problem = self.problem if self._has_own_law else usual.problem
        for hint in self.hints[:_MOST_SUSPECTS]:
            with suppress(NoValue, Undecided):
                point = {
                    **usual.point,
                    **{name: value for name, value in hint.items() if not value.free},
                }
                point |= {name: substituted(value, point) for name, value in hint.items()}
                if any(value.free for value in point.values()) or point.keys() != {
                    *problem.domain.variables
                }:
                    continue
                for whole in (floor, ceil):
                    counts = (name for name in point if problem.domain.is_whole(name))
                    yield Place(
                        problem,
                        point
                        | {
                            n: number(whole(fraction_of(Evaluator(160)(point[n]).ball)))
                            for n in counts
                        },
                    )

    @property
    def _has_own_law(self) -> bool:
        return not any(laws_of(law).law_class for law in self.problem.domain.laws)

    @property
    def _symbols(self) -> dict[Name, Atom]:
        return {
            name: symbol(f"relaxed {k}") for k, name in enumerate(self.problem.domain.variables)
        }

    def _tree(self, form: Form) -> Node:
        names: dict[Name, Node] = {name_of(atom): name for name, atom in self._symbols.items()}
        if arguments := self.problem.arguments:
            names[name_of(means.POINT)] = Name(arguments.model.variable)
        return substituted(written(form), names)

    def _relaxed(self, premises: Premises, form: Form, facts: Facts) -> Form:
        whole = {atom for atom in form.free if atom.to().is_whole}
        if any(
            a.kind in ("cis", "binomial", "stirling2", "rf", "any polygamma") and a.free & whole
            for a in form.all_atoms()
        ):
            raise Undecided("the formula has a meaning for whole numbers only")
        values = {
            own: atom.to()
            for name, atom in self._symbols.items()
            for own in premises.context.names[name].free
        }
        return calculus.substituted(facts, form, values)

    def _region(self, premises: Premises) -> Region:
        samples = []
        for point in islice(Sampler(self.problem.without_laws()).points({}), _SAMPLES):
            with suppress(Undecided, NoValue):
                samples.append(
                    {
                        a: premises.exact.evaluator(point[name]).ball
                        for name, a in self._symbols.items()
                    }
                )
        region = Region(premises.exact, (), tuple(self._symbols.values()), tuple(samples))
        for form, signs in (
            *premises.facts.known,
            *((equation, NULL) for equation in premises.equations),
        ):
            with suppress(Undecided):
                region = region.given(self._relaxed(premises, form, region.facts), signs)
        return region

    def _goals(
        self, premises: Premises, signs: Signs, form: Form, region: Region
    ) -> Iterator[tuple[Form, Region, Steps]]:
        yield form, region, []
        if self.problem.arguments and not form.free <= {*region.variables}:
            for goal, wider, step in means.reductions(
                form, signs, region, self.problem.arguments, premises.context
            ):
                yield goal, wider, [step]

    def _of_relation(self, premises: Premises, relation: Relation) -> Steps:
        if premises.shows(relation):
            return []
        left, right, signs = relation.compared
        known, form = len(premises.exact.maybe_infinite), premises.form(difference(left, right))
        if not (
            premises.exact.are_finite(known) or _survives_truncation(premises, form, signs, known)
        ):
            raise Undecided("a part of the claim may be infinite")
        prover = Prover(lambda part: to_text(self._tree(part)))
        try:
            region = self._region(premises)
            for goal, wider, first in self._goals(
                premises, signs, self._relaxed(premises, form, region.facts), region
            ):
                if (steps := prover.shows(Goal(goal, signs, wider))) is not None:
                    return first + steps
        finally:
            for hint in prover.hints:
                point = {
                    name: self._tree(hint[atom])
                    for name, atom in self._symbols.items()
                    if atom in hint
                }
                self.hints.append(point)
        raise Undecided("no proof was found")


def _survives_truncation(premises: Premises, form: Form, signs: Signs, known: int) -> bool:
    """A weak inequality passes to the limit from truncated laws, whose means are finite.

    That needs a continuous formula, and no assumption on the law that truncation could break.
    """
    assumed = (
        *(fact for fact, _ in premises.facts.known),
        *premises.equations,
        *(a.to() for a in premises.exact.rules),
    )
    is_unconstrained = not any(
        a.bound or not isinstance(a.kind, str) for f in assumed for a in f.all_atoms()
    )
    return (
        0 in signs
        and is_unconstrained
        and all(atom.kind == "mean" for atom in premises.exact.maybe_infinite[known:])
        and not any(atom.kind in ("sign", "pow") for atom in form.atoms)
    )
