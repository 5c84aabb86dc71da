"""The values of a variable at which the closed form of a sum, an integral or a limit takes another branch.

The algebra asks for a sign wherever it divides, or compares two orders. Here each such question is
answered as at one generic point, and kept. Where one of those formulas vanishes, the answer changes.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from verify.algebra.calculus import derivative
from verify.algebra.closed import antiderivative
from verify.algebra.facts import ANY, Facts, Signs
from verify.algebra.forms import ZERO, Atom, Form, separated, symbol, total
from verify.algebra.functions import PI, cis, exp
from verify.algebra.series import leading_term, limit
from verify.errors import NoValue, Undecided
from verify.formulas.effort import attempt
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.exact import Context, Exact, sides_of
from verify.judge.lowering import is_plain
from verify.judge.statement import Problem
from verify.judge.writing import name_of, written
from verify.syntax.tree import Binder, Name, Node, substituted, walk

_ROUGH = Evaluator(64)


def _with_its_zeros(form: Form) -> Iterator[Form]:
    """Simpler forms with its zeros: the phase between two waves, its factors, and u² − 1 for log|u|."""
    if form.oscillates and form.is_polynomial and len(form.numerator) == 2:
        first, second = (coefficient * term for coefficient, term in form.terms())
        if (turn := -first / second) * turn.conjugate() == 1:
            yield from (_phase(turn) + 2 * k * PI for k in (0, 1, -1))
    for factor in [form] if form.oscillates else dict(form.factors[1]):
        is_logarithm = all(atom.kind == "log" for atom in factor.atoms)
        yield exp(_ROUGH.exact().top.facts, 2 * factor) - 1 if is_logarithm else factor


def _phase(term: Form) -> Form:
    waves = (pair for monomial in term.numerator for pair in monomial if pair[0].kind == "cis")
    return total(atom.args[0] * exponent for atom, exponent in waves) + PI * int(term.leading < 0)


class _UnsquaredFacts(Facts):
    def is_nonzero(self, form: Form) -> bool:
        """Ask of the real g in g·exp(iφ), since the zeros of its squared modulus are hard to find."""
        turn = form.conjugate() / form if form.oscillates else ZERO
        if turn.is_polynomial and len(turn.numerator) == 1:
            return 0 not in self.signs(form * cis(self, _phase(turn) / 2))
        return super().is_nonzero(form)


def _ask_of_each_term(exact: Exact, node: Binder, context: Context) -> None:
    """The algebra stops at the first term without a closed form, but any term may resonate."""
    if node.head not in ("sum", "integral"):
        return
    variable, inner = exact.over_range(node, context)
    for term in separated(exact.form(node.body, inner), variable):
        with suppress(Undecided):
            frequency = derivative(inner.facts, _phase(term), variable)
            if node.head == "sum":
                inner.facts.is_nonzero(cis(inner.facts, frequency) - 1)
            else:
                inner.facts.is_nonzero(frequency)
                antiderivative(inner.facts, term, variable)


def _ask_of_the_order(exact: Exact, node: Binder, context: Context) -> None:
    """The algebra takes no Taylor coefficient of a variable order, which may meet the leading power."""
    if node.head == "coefficient" and node.args[1].free:
        term = leading_term(context.facts, *exact.near(node, 1, context))
        power = -dict(term[0]).get(0, ZERO) if term else ZERO
        context.facts.signs(exact.form(node.args[1], context) - power)


def _ask_of_the_remainder(exact: Exact, node: Binder, context: Context) -> None:
    """A limit may be settled by a rough bound on a remainder whose true order matters elsewhere."""
    if node.head.endswith("limit"):
        body, far = exact.near(node, sides_of(node)[0], context)
        term = leading_term(context.facts, body - limit(context.facts, body, far).value, far)
        for _, exponent in term[0] if term else ():
            context.facts.signs(exponent)


@dataclass
class _Trace:
    symbols: dict[Name, Atom]
    generic: Point
    asked: dict[Node, None] = field(default_factory=dict)

    def _tree(self, form: Form) -> Node:
        return substituted(written(form), {name_of(s): name for name, s in self.symbols.items()})

    def _signs(self, form: Form) -> Signs:
        tree = self._tree(form)
        if not (is_plain(tree) and tree.free <= self.generic.keys()):
            return ANY
        self.asked |= dict.fromkeys(map(self._tree, _with_its_zeros(form)))
        with suppress(NoValue, Undecided):
            if sign := _ROUGH(substituted(tree, self.generic)).sign:
                return frozenset({sign})
        return ANY

    def work_out(self, node: Binder) -> None:
        exact = _ROUGH.exact()
        facts: Facts = _UnsquaredFacts(exact.top.facts.measure, expanded=exact.top.facts.expanded)
        for each in self.symbols.values():
            facts = facts.binding(each, self._signs)
        context = Context(facts, {name: each.to() for name, each in self.symbols.items()})
        # A formal derivative compares no orders, and a Taylor coefficient does.
        node = replace(node, head="coefficient") if node.head == "diff" else node
        for question in (Exact.form, _ask_of_each_term, _ask_of_the_order, _ask_of_the_remainder):
            with suppress(NoValue, Undecided):
                question(exact, node, context)


def deciding_formulas(problem: Problem, generic: Point) -> list[Node]:
    """The formulas in the claim's variables whose signs its closed forms depend on."""
    if problem.arguments:
        return []  # a model has its landmarks
    domain = problem.domain
    symbols = {v: symbol(f"free {v.name}", is_whole=domain.is_whole(v)) for v in domain.variables}
    trace = _Trace(symbols, generic)
    for node in (node for side in problem.sides for node in walk(side, into_bodies=False)):
        if isinstance(node, Binder) and node.free:
            attempt(partial(trace.work_out, node))
    return list(trace.asked)
