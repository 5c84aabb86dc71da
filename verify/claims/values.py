"""The value of one side of a claim, for one law."""

from collections.abc import Mapping
from contextlib import suppress

import sympy as sp
from flint import arb

from verify.claims.models import model_named
from verify.deadline import OutOfTime, within
from verify.errors import InputError, NoValue, Undecided
from verify.formulas.effort import SECONDS
from verify.formulas.tape import Computed, ball
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.exact import Exact
from verify.judge.lowering import is_plain
from verify.judge.model import Laws, Model
from verify.judge.resolution import Scope, reader
from verify.judge.writing import written
from verify.laws.law import Law
from verify.numerics.closed_forms import is_readable, tidy
from verify.numerics.enclosure import Imprecise, Rigour
from verify.numerics.quantity import Quantity, bits_for, from_exact, infinite, settle
from verify.syntax.reader import names_in
from verify.syntax.tree import Node

MOST_SECONDS = 60


def read_side(text: str, model_name: str, settings: Mapping[str, str]) -> Node:
    """The tree of a formula as it was typed, with its names not yet resolved."""
    return reader(text, model_named(model_name), settings).formula()


def _laws(model: Model, law: Law | str, settings: Mapping[str, str]) -> Laws:
    """The law for a scope. If it is given as text, it stays a function of its parameters."""
    if isinstance(law, Law):
        return Laws(model, law.name, given=law)
    return Laws(model, law, tuple(sorted({*names_in(law)} & {*settings})))


def value_of(
    text: str,
    model_name: str,
    law: Law | str,
    diagonal: Law | str | None,
    settings: Mapping[str, str],
    digits: int,
) -> Quantity:
    """The formula's value for this law, or NoValue. Each setting may use the other settings."""
    model = model_named(model_name)
    scope = Scope(
        model,
        _laws(model, law, settings),
        _laws(model, diagonal, settings) if diagonal else None,
        {name: read_side(value, model_name, settings) for name, value in settings.items()},
        has_control=model.control in {*settings, *names_in(text)},
    )
    node = scope.resolved(read_side(text, model_name, settings))
    if node.free:
        raise InputError(
            f"it needs a value of {', '.join(sorted(name.name for name in node.free))}"
        )
    try:
        return within(MOST_SECONDS, lambda: _quantity(node, digits))
    except OutOfTime:
        raise Undecided(f"it was not found within {MOST_SECONDS} s") from None


def _quantity(node: Node, digits: int) -> Quantity:
    evaluator = Evaluator(max(bits_for(digits), 128))
    first = evaluator(node)
    if first.infinity:
        return infinite(
            "certified" if first.rigour == Rigour.CERTIFIED else "converged", first.infinity
        )
    with suppress(OutOfTime, InputError, NoValue, Undecided), evaluator.precision():
        closed = within(SECONDS, lambda: _closed_form(node, evaluator))
        if closed is not None and ball(closed).overlaps(first.ball):
            return from_exact(closed, digits)

    def enclose(bits: int) -> arb:
        try:
            return Evaluator(max(bits, 128))(node).ball
        except Imprecise:
            return arb.nan()

    evidence = "certified" if first.rigour == Rigour.CERTIFIED else "converged"
    return settle(enclose, digits, evidence, by_quadrature=True)  # type: ignore[arg-type]


def _closed_form(node: Node, evaluator: Evaluator) -> sp.Expr | None:
    exact = Exact(evaluator, prefers_closed_forms=True)
    tree = written(exact.finite(lambda: exact.form(node)))
    if not is_plain(tree) or exact.rigour != Rigour.CERTIFIED:
        return None
    closed = tidy(evaluator.lowering()(tree))
    return closed if is_readable(closed) and not closed.has(Computed) else None
