"""The values of a variable at which a claim may change its character.

They are the ends of its range, the zeros of parts of the claim, the claim's constants and the
model's landmarks.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from verify.errors import NoValue, Undecided
from verify.judge.boundaries import boundary, zeros_of_parts
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import is_plain
from verify.judge.model import Laws
from verify.judge.relation import Relation
from verify.judge.statement import Problem
from verify.syntax.lines import root_of
from verify.syntax.tree import Name, Node, children, difference, has_head, number, substituted

_MOST_CONSTANTS = 12
_ROUGH = Evaluator(64)


class Breakpoint(NamedTuple):
    place: Fraction
    """Rounded, if it is irrational."""
    formula: Node | None
    """None unless it is elementary."""


def _constants(node: Node) -> Iterator[Node]:
    if not node.free and is_plain(node):
        yield node
    elif not has_head(node, "power") or node.free:
        for child in children(node)[: 1 if has_head(node, "power") else None]:
            yield from _constants(child)


def evaluated(formulas: Iterable[Node]) -> list[Breakpoint]:
    """Those that are constants with a finite value, each once."""
    found: dict[Fraction, Node | None] = {}
    for node in formulas:
        if node.free or isinstance(getattr(node, "head", None), Laws):
            continue
        with suppress(NoValue, Undecided):
            value = _ROUGH(node)
            if value.fraction is not None:
                found[value.fraction] = number(value.fraction)
            elif not value.infinity and 1e-300 < abs(value.ball) < 1e300:
                found.setdefault(fraction_of(value.ball), node if is_plain(node) else None)
    return [Breakpoint(*each) for each in found.items()]


@dataclass
class Breakpoints:
    problem: Problem
    with_constants: bool
    _found: dict[object, list[Breakpoint]] = field(default_factory=dict)

    def bounds(self, variable: Name, signs: str) -> list[Relation]:
        """The assumptions on the variable alone that have one of these signs."""
        conditions = self.problem.domain.conditions
        return [r for r in conditions if r.sign in signs and r.free == {variable}]

    def ends(self, variable: Name, signs: str = "<≤≥>") -> list[Node]:
        return [end for r in self.bounds(variable, signs) for end in self.ends_of(r, variable)]

    def ends_of(self, bound: Relation, variable: Name) -> list[Node]:
        return self.zeros(difference(bound.left, bound.right), variable)

    def zeros(self, formula: Node, variable: Name) -> list[Node]:
        """Those within whole numbers that enclose the variable's linear bounds."""
        low, high = -math.inf, math.inf
        for other in self.bounds(variable, "<≤≥>"):
            if line := root_of(difference(other.left, other.right), variable):
                with suppress(NoValue, Undecided):
                    if any(_ROUGH(part).infinity for part in line):
                        continue
                    end, slope = (fraction_of(_ROUGH(part).ball) for part in line)
                    if (slope > 0) == (other.sign in "≥>"):
                        low = max(low, math.ceil(end) - 1)
                    else:
                        high = min(high, math.floor(end) + 1)
        return boundary(formula, variable, low, high)

    @cached_property
    def formulas(self) -> dict[Name, list[Node]]:
        """Each variable's breakpoints, in terms of the other variables."""
        domain, arguments = self.problem.domain, self.problem.arguments
        gaps = [difference(r.left, r.right) for r in (*domain.conditions, *self.problem.relations)]
        constants = [c for gap in gaps if self.with_constants for c in _constants(gap)]

        def of(variable: Name) -> list[Node]:
            landmarks = (
                map(arguments.formula, arguments.model.landmarks)
                if arguments and arguments.control == variable
                else ()
            )
            zeros = (zero for gap in gaps for zero in zeros_of_parts(gap, variable))
            found = [*landmarks, *zeros, *self.ends(variable), *constants[:_MOST_CONSTANTS]]
            return list(dict.fromkeys(found))

        return {variable: of(variable) for variable in domain.variables}

    def at(self, variable: Name, point: Point) -> list[Breakpoint]:
        """Those that have values, given the other variables in the point."""
        others = {name: value for name, value in point.items() if name != variable}
        key = variable, frozenset(others.items())
        if key not in self._found:
            formulas = (substituted(formula, others) for formula in self.formulas[variable])
            self._found[key] = evaluated(formulas)
        return self._found[key]
