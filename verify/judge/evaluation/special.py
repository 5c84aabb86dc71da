"""The special functions of enclosures."""

from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb

from verify.errors import NoValue, Undecided
from verify.formulas import special
from verify.numerics.enclosure import Enclosure, Imprecise, weakest
from verify.special import Special
from verify.syntax import rules
from verify.syntax.tree import Call, substituted

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator


def _has_value(evaluator: "Evaluator", node: Call, row: Special) -> bool:
    values, doubt = rules.arguments(row, node.args), None

    def passes(test: rules.Test) -> bool:
        formula = substituted(test.formula, values)
        try:
            if isinstance(test.wanted, str):
                return bool(evaluator.whole(formula))
        except NoValue:
            return False
        return evaluator.signed(formula).sign in test.wanted

    for condition in row.real_if:
        try:
            if all(map(passes, rules.tests(condition))):
                return True
        except Imprecise as failure:
            doubt = failure
    if doubt:
        raise doubt
    return False


def value(evaluator: "Evaluator", node: Call) -> Enclosure:
    row, args = rules.row_of(node.head), list(map(evaluator, node.args))
    assert row is not None
    if any(arg.infinity for arg in args):
        raise Undecided(f"{node.head} is not evaluated at infinity; write a limit")
    if not _has_value(evaluator, node, row):
        raise NoValue(f"{node.head} has no real value there")
    if row.of_count:
        count = row.of_count(int(evaluator.whole(node.args[0]).fraction or 0))
        return Enclosure(
            count
            if isinstance(count, arb)
            else Fraction(int(count.numerator), int(count.denominator)),
            weakest(args),
        )
    *parameters, point = (
        evaluator.sharpened(part, arg).ball for part, arg in zip(node.args, args, strict=True)
    )
    found = special.derivative(row, rules.order_of(node.head), parameters, point)
    if found.is_finite():
        return Enclosure(found.real, weakest(args))
    exact = evaluator.exact()  # at a branch point, the table may know the value
    form = exact.form(node)
    if any(atom.kind == node.head for atom in form.all_atoms()):
        raise Imprecise(f"{node.head} could not be evaluated there")
    return exact.value(form)
