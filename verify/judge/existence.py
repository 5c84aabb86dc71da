"""Which parts of a formula are not shown to have a value. The normal form cannot say: it reads √x·√x as x."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.algebra import special
from verify.algebra.facts import NULL, Facts, Signs
from verify.algebra.forms import Form
from verify.errors import NoValue, Undecided
from verify.judge.model import Laws, is_constant
from verify.judge.requirements import Requirement, has_one_condition, requirements
from verify.judge.resolution import ROOT
from verify.syntax.rules import row_of
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Node,
    children,
    has_head,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.exact import Context, Exact

Unmet = tuple[Node, Requirement | None]
"""A part that may lack a value, and its unmet requirement, or None if that cannot be stated."""


def doubts(
    exact: "Exact", node: Node, context: "Context", *, almost: bool = False
) -> Iterator[Unmet]:
    """The parts that are not shown to have a value, innermost first.

    With `almost`, isolated points do not count, as under an integral.
    """
    if isinstance(node, Call) and isinstance(node.head, Laws):
        yield from [(node, None)] * bool(node.free)  # its parameters may make it no law
        return
    if is_constant(node):
        try:
            exact.evaluator(node)
        except (NoValue, Undecided):
            yield node, None
        return
    for part in node.args if isinstance(node, Binder) else children(node):
        yield from doubts(exact, part, context, almost=almost)
    if isinstance(node, Binder) and not _has_valued_body(exact, node, context, almost):
        yield node, None
    if has_head(node, ROOT, "argmin", "argmax") or may_lack_value(exact, node, context):
        yield node, None
    for needed in requirements(node):
        if not _is_met(exact, node, needed, context, almost):
            yield node, needed


def may_lack_value(exact: "Exact", node: Node, context: "Context") -> bool:
    """Whether a special function may lack a value, by a condition that `requirements` omits."""
    if not (isinstance(node, Call) and row_of(node.head)):
        return False
    try:
        row = row_of(node.head)
        if row and has_one_condition(row) and not row.of_count:
            return False
        return not special.has_value(
            context.facts, node.head, [exact.form(arg, context) for arg in node.args]
        )
    except (NoValue, Undecided):
        return True


def is_total(exact: "Exact", node: Node, context: "Context") -> bool:
    """Whether it is elementary, and shown to have a value everywhere."""
    is_elementary = not any(
        isinstance(part, Binder) or (isinstance(part, Call) and not isinstance(part.head, str))
        for part in walk(node)
    )
    return is_elementary and not any(doubts(exact, node, context))


def is_whole_power(exact: "Exact", node: Node, of_base: Signs, context: "Context") -> bool:
    """Whether a power or a rising factorial has a value because its second argument is whole."""
    if not (isinstance(node, Call) and node.head in ("power", "rf")):
        return False
    exponent = exact.form(node.args[1], context)
    return exponent.is_whole and (
        (0 not in of_base and node.head == "power") or -1 not in context.facts.signs(exponent)
    )


def _has_isolated_zeros(form: Form, facts: Facts) -> bool:
    """In the bound variables. The product a·n has not, unless a ≠ 0."""
    if not form or any(
        a.free and a.kind in ("abs", "sign", "pow", "floor") for a in form.all_atoms()
    ):
        return False
    bound = {symbol for symbol, _ in facts.scope}
    outer = (each for each, power in form.factors[1] if power > 0 and bound.isdisjoint(each.free))
    return all(0 not in facts.signs(each) for each in outer if each.free)


def _is_met(
    exact: "Exact", node: Node, needed: Requirement, context: "Context", almost: bool
) -> bool:
    try:
        form = exact.form(needed.formula, context)
        signs = context.facts.signs(form)
        if almost and signs > NULL and _has_isolated_zeros(form, context.facts):
            signs -= NULL
        return signs <= needed.signs or (
            not needed.is_necessary and is_whole_power(exact, node, signs, context)
        )
    except (NoValue, Undecided):
        return False


def _has_valued_body(exact: "Exact", node: Binder, context: "Context", almost: bool) -> bool:
    try:
        if node.head in ("sum", "product"):
            ends = (end for end in node.args if end not in (INFINITY, MINUS_INFINITY))
            if not all(has_head(e, "floor") or exact.form(e, context).is_whole for e in ends):
                return False
        is_almost = almost or node.head not in ("sum", "product", "mean", "diff")
        return not any(
            any(doubts(exact, node.body, inner, almost=is_almost))
            for inner in exact.contexts_within(node, context)
        )
    except (NoValue, Undecided):
        return False
