"""Whether a step uses a formula beyond the range on which the text states it, as a density's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verify.documents.readings import Reading
from verify.errors import InputError, NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope
from verify.syntax.tree import Name, Node, children, has_head, substituted, walk


def _uses(reading: Reading) -> Iterator[tuple[Node, Name, Node, Node | None]]:
    """For each use of such a formula: the range, its variable, the argument, and the sum or
    integral that the argument varies with.
    """
    for definition in (each for each in reading.definitions if each.line):
        for side in reading.sides:
            binders = [node for node in walk(side) if has_head(node, "integral", "sum")]
            for node in walk(side):
                if (found := definition.match(node)) is None:
                    continue
                for parameter, argument in (found or {p: p for p in definition.term.free}).items():
                    around = (
                        b for b in binders if node in walk(b) and children(b)[1] in walk(argument)
                    )
                    binder = next(around, None)
                    for condition in reading.facts.conditions:
                        if isinstance(parameter, Name) and parameter in children(condition):
                            yield condition, parameter, argument, binder


def _is_outside(condition: Node, variable: Name, values: Sequence[Node]) -> bool:
    """Whether one of the values is seen to lie beyond an end. The end itself counts as inside."""
    for value in values:
        parts = children(substituted(condition, {variable: value}))
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            with suppress(InputError, NoValue, Undecided):
                sides = [Scope().resolved(side) for side in (left, right)]
                if not any(side.free for side in sides):
                    first, second = (Evaluator(64)(side).ball for side in sides)
                    if first > second if has_head(sign, "<", "≤") else first < second:
                        return True
    return False


def leaves_a_range(reading: Reading) -> bool:
    """Whether an argument, at an end of its sum or integral if it has one, is seen to lie outside."""
    for condition, variable, argument, binder in _uses(reading):
        _, own, *ends = children(binder) if binder else (None, None)
        values = [substituted(argument, {own: end}) for end in ends if isinstance(own, Name)]
        if _is_outside(condition, variable, values or [argument]):
            return True
    return False


def may_leave_a_range(reading: Reading) -> bool:
    """Whether a sum or an integral uses a formula with another argument, or with other ends."""
    for condition, variable, argument, binder in _uses(reading):
        bounds = {*children(condition)[::2]} - {variable, Name("inf")}
        if binder and (argument != children(binder)[1] or not bounds <= {*children(binder)[2:]}):
            return True
    return leaves_a_range(reading)
