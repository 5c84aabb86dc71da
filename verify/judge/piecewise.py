"""A formula by cases, as a sum of values times indicators."""

from collections.abc import Sequence

from verify.judge.independent import all_of
from verify.judge.requirements import requirements
from verify.syntax.tree import Binder, Name, Node, call, difference, number, quotient, walk


def _guarded(value: Node, weight: Node, depth: int) -> Node:
    """weight·value for a weight of 0 or 1, where the value need not exist if the weight is 0.

    In that case it is written as a sum from 1 to the weight, since an empty sum evaluates no term.
    """
    needs = (needed.formula for part in walk(value) for needed in requirements(part))
    is_total = not any(isinstance(part, Binder) for part in walk(value))
    if is_total and not any(formula.free for formula in needs):
        return call("multiply", weight, value)
    return Binder("sum", Name("case", depth), value, (number(1), call("floor", weight)))


def cases(values: Sequence[Node], indicators: Sequence[Node], depth: int) -> Node:
    """The first case that applies. A last value without an indicator is for all that is left."""
    failed = [difference(1, indicator) for indicator in indicators]
    weights = [all_of([*failed[:k], *indicators[k : k + 1]]) for k in range(len(values))]
    total = call("add", *(_guarded(v, w, depth) for v, w in zip(values, weights, strict=True)))
    return total if values[len(indicators) :] else quotient(total, call("add", *weights))
