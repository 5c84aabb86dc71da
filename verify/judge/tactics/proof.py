"""Prove a claim on its whole domain, by its normal form."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from verify.algebra import identities
from verify.algebra.facts import NULL, POSITIVE, Facts
from verify.algebra.forms import ZERO, Atom, Form, symbol
from verify.errors import NoValue, Undecided
from verify.judge import existence
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.exact import Context, Exact, preferences
from verify.judge.exact_models import properties_of
from verify.judge.model import Observable, is_constant, observable_of
from verify.judge.relation import SIGNS, Relation
from verify.judge.requirements import requirements
from verify.judge.resolution import EXTREMA, ROOT
from verify.judge.statement import Problem
from verify.numerics.enclosure import Rigour
from verify.syntax.printer import to_text
from verify.syntax.tree import Binder, Call, Node, children, difference, has_head, walk

_SYMBOLS = {signs: sign for sign, signs in SIGNS.items()}


@dataclass
class Premises:
    """All that holds wherever the assumptions do and both sides have values."""

    exact: Exact
    context: Context
    equations: list[Form]
    where: list[str]
    """The conditions, beyond the assumptions, for both sides to have values."""

    @classmethod
    def of(cls, problem: Problem, *, prefers_closed_forms: bool = False) -> "Premises":
        exact = Exact(Evaluator(160), prefers_closed_forms=prefers_closed_forms)
        names = {
            name: symbol(f"variable {index}", is_whole=problem.domain.is_whole(name)).to()
            for index, name in enumerate(problem.domain.variables)
        }
        premises = cls(exact, Context(exact.top.facts, names), [], [])
        premises.where += [f"{name.name} is whole" for name in problem.taken_as_whole]
        relations = (*problem.consequences, *problem.domain.conditions)
        for relation in sorted(relations, key=lambda r: (r.sign != "=", len(list(walk(r.left))))):
            if relation.free <= names.keys() and not _is_state(relation):
                premises.try_to_assume(relation)
        for side in problem.sides:
            for node in _innermost_first(side):
                premises.require(node)
        return premises

    @property
    def facts(self) -> Facts:
        return self.context.facts

    def form(self, node: Node) -> Form:
        return self.exact.form(node, self.context)

    def try_to_assume(self, relation: Relation) -> None:
        left, right, signs = relation.compared
        with suppress(Undecided, NoValue):
            form = self._bounding(left, right)
            if not form.free:
                return
            if signs != NULL:
                self.context = Context(self.facts.assuming(form, signs), self.context.names)
                return
            self.equations.append(form)
            for atom in sorted(form.atoms, key=lambda atom: atom.order):
                line = form.powers_of(atom)
                is_opaque = atom.bound or isinstance(atom.kind, Observable)
                if is_opaque and line and max(line) == 1 and line[1].rational:
                    self.exact.rules[atom] = -line.get(0, ZERO) / line[1]
                    return

    def _bounding(self, left: Node, right: Node) -> Form:
        """left − right, provided that its sign means the same if a part is infinite.

        In cA ≥ A it does not: that holds for A = ∞ and c = 1/2, but (c − 1)·A ≥ 0 does not.
        """
        forms, doubtful = [], []
        for side in (left, right):
            known = len(self.exact.maybe_infinite)
            forms.append(self.form(side))
            doubtful += (
                [] if self.exact.are_finite(known) else [{*self.exact.maybe_infinite[known:]}]
            )
        form = forms[0] - forms[1]
        if len(doubtful) > 1 or (doubtful and not _is_polynomial_in(form, doubtful[0])):
            raise Undecided("a side of an assumption may be infinite")
        return form

    def may_lack_value(self, node: Node) -> bool:
        """Whether a binder or an observable may be undefined, given its closed form and its law."""
        if is_constant(node) or not (isinstance(node, Binder) or observable_of(node)):
            return False
        if observable := observable_of(node):
            properties = properties_of(self.exact, children(node)[0], self.context)
            return observable.has_value_if is not None and {*properties}.isdisjoint(
                observable.has_value_if
            )
        if has_head(node, ROOT, *EXTREMA):
            return True
        known = len(self.exact.maybe_infinite)
        try:
            self.form(node)
        except (Undecided, NoValue):
            return True
        doubts = existence.doubts(self.exact, node, self.context)
        return any(part == node for part, _ in doubts) or not self.exact.are_finite(known)

    def _define_root(self, node: Binder) -> None:
        """Assume that the root lies in its range, and satisfies its equation."""
        root = self.form(node)
        for end, side in zip(node.args, (1, -1), strict=True):
            with suppress(Undecided):
                distance = side * (root - self.exact.finite(partial(self.form, end)))
                self.context = Context(self.facts.assuming(distance, POSITIVE), self.context.names)
        there = self.context.with_name(node.variable, root)
        self.equations.append(self.exact.finite(lambda: self.exact.form(node.body, there)))

    def require(self, node: Node) -> None:
        """Assume what the node needs in order to have a value, and note it in `where`."""
        if node.free and existence.may_lack_value(self.exact, node, self.context):
            self.where.append(f"{to_text(node)} has a value")
        if isinstance(node, Binder) and node.head == ROOT:
            with suppress(Undecided, NoValue):
                self._define_root(node)
        with suppress(Undecided, NoValue):
            for needed in requirements(node) if node.free else ():
                form = self.form(needed.formula)
                if self.facts.signs(form) <= needed.signs or not form.free:
                    continue
                if needed.is_necessary:
                    self.where.append(f"{to_text(needed.formula)} {_SYMBOLS[needed.signs]} 0")
                    self.context = Context(
                        self.facts.assuming(form, needed.signs), self.context.names
                    )
                elif not existence.is_whole_power(
                    self.exact, node, self.facts.signs(form), self.context
                ):
                    self.where.append(f"{to_text(node)} has a value")

    def shows(self, relation: Relation) -> bool:
        left, right, signs = relation.compared
        known, form = len(self.exact.maybe_infinite), self.form(difference(left, right))
        if 0 in signs and self._is_zero(form):
            return True
        # A < A + 1 fails where A is infinite.
        return self.facts.signs(form) <= signs and self.exact.are_finite(known)

    def _is_zero(self, form: Form) -> bool:
        """Whether the form is zero, or is a polynomial multiple of an assumed equation."""
        numerator = Form(form.numerator)
        multiples = (numerator / Form(e.numerator) for e in self.equations if len(e.numerator) > 1)
        return identities.is_zero(self.facts, form) or any(
            multiple.is_polynomial
            and all(e > 0 for m in multiple.numerator for _, e in m)
            and form.is_polynomial
            for multiple in multiples
        )


def _is_polynomial_in(form: Form, atoms: set[Atom]) -> bool:
    return form.is_polynomial and all(
        exponent > 0 if atom in atoms else atoms.isdisjoint(atom.to().all_atoms())
        for monomial in form.numerator
        for atom, exponent in monomial
    )


def where_it_holds(problem: Problem, *, is_proved: bool) -> list[str]:
    """The conditions for both sides to have values, to be shown with the verdict.

    Sums and constants are listed only for a proof, since a search notes those that lack a value.
    """
    premises = Premises.of(problem)
    parts = (part for side in problem.sides for part in _innermost_first(side) if is_proved)
    return [
        *premises.where,
        *(f"{to_text(part)} has a value" for part in parts if premises.may_lack_value(part)),
    ]


def _is_state(relation: Relation) -> bool:
    head = relation.left.head if isinstance(relation.left, Call) else None
    return isinstance(head, Observable) and not head.name.isidentifier()


def _innermost_first(node: Node) -> Iterator[Node]:
    """The subformulas in post-order, without the bodies of binders."""
    for child in node.args if isinstance(node, Binder) else children(node):
        yield from _innermost_first(child)
    yield node


def by_normal_form(problem: Problem) -> bool | None:
    """None if there is no proof. Otherwise True if it is exact, and False if it used a ball."""
    for prefers_closed_forms in preferences(problem.sides):
        with suppress(Undecided, NoValue):
            premises = Premises.of(problem, prefers_closed_forms=prefers_closed_forms)
            if (
                all(map(premises.shows, problem.relations))
                and premises.exact.rigour == Rigour.CERTIFIED
            ):
                return not premises.exact.has_measured
    return None
