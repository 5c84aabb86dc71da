"""The points at which a formula that holds for generic values may fail.

There a leading term drops out, a range is empty, or two frequencies resonate. They are found by
moving the variables of one generic point to special values: singly, in pairs, and all together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice, product

from verify.judge.branches import deciding_formulas
from verify.judge.breakpoints import evaluated
from verify.judge.domain import Point
from verify.judge.sampling import Sampler
from verify.judge.writing import Given
from verify.syntax.lines import root_of
from verify.syntax.tree import Name, Node, Number, number, substituted

_MOST_VALUES = {1: 10, 2: 4}
"""How many special values each variable takes, by how many move at once. Otherwise one."""
_MOST_FORMULAS, _MOST_STARTS, _MOST_ZEROS = 24, 6, 4
"""How many formulas that decide a branch are solved, from how many points, and for how many zeros."""
_MOST_GROUPS = 8
"""Of one size, among the groups of several variables that move at once."""
_MOST_WRITTEN, _SMALLEST = 8, 24
"""How many of a claim's own numbers, and of the first in its range, a whole variable takes."""


def _values(formulas: Sequence[Node], *, only_computed: bool = False) -> list[Node]:
    """Those that are finite constants: in closed form, and then the roots that have none."""
    closed = () if only_computed else (each.formula for each in evaluated(formulas))
    computed = (each for each in formulas if isinstance(getattr(each, "head", None), Given))
    return [*filter(None, closed), *computed]


@dataclass(frozen=True)
class Degenerate:
    sampler: Sampler
    generic: Point
    fixed: Point
    """The variables that may not move."""

    @property
    def _free(self) -> list[Name]:
        domain = self.sampler.problem.domain
        return [
            name for name in domain.variables if name not in self.fixed and not domain.equations
        ]

    def _inside(self, variable: Name, values: Sequence[Node]) -> Iterator[Point]:
        points = ({**self.generic, variable: value} for value in dict.fromkeys(values))
        return (point for point in points if self.sampler.rigour_at(point) is not None)

    def ends(self) -> Iterator[Point]:
        """One variable at a closed end of its range."""
        for variable in self._free:
            yield from self._inside(variable, self.sampler.closed_ends(variable))

    def roots(self, *, only_computed: bool) -> Iterator[Point]:
        """One variable at a breakpoint, or only at those that have no closed form."""
        for variable in self._free:
            formulas = self.sampler.breakpoints.formulas[variable]
            found = [substituted(formula, self.generic) for formula in formulas]
            yield from self._inside(variable, _values(found, only_computed=only_computed))

    def branches(self, tried: Sequence[Point]) -> Iterator[Point]:
        """One variable where a closed form divides by zero, or two of its orders meet.

        The others are as at the first of some points that leaves that place in the domain.
        """
        formulas = deciding_formulas(self.sampler.problem, self.generic)[:_MOST_FORMULAS]
        # A zero on an excluded end cannot be told from it, which must not count against the claim.
        sampler = replace(self.sampler)
        for formula, variable in product(formulas, self._free):
            if variable in formula.free:
                # 5m = 8n needs an n that 5 divides.
                counts = self.counts() if root_of(formula, variable) else ()
                others = chain(tried[:_MOST_STARTS], counts) if formula.free - {variable} else ()
                starts = (Degenerate(sampler, p, self.fixed) for p in chain([self.generic], others))
                yield from next(filter(None, (s._solved(formula, variable) for s in starts)), ())

    def _solved(self, formula: Node, variable: Name) -> list[Point]:
        others = {name: value for name, value in self.generic.items() if name != variable}
        zeros = self.sampler.breakpoints.zeros(substituted(formula, others), variable)
        return list(islice(self._inside(variable, _values(zeros)), _MOST_ZEROS))

    def zeros(self) -> Iterator[Point]:
        for variable in self._free:
            yield from self._inside(variable, [number(0)])

    def counts(self) -> Iterator[Point]:
        """One whole variable at and just beyond each number in the claim, and at each small one."""
        problem = self.sampler.problem
        numbers = (node.value for node in problem.nodes() if isinstance(node, Number))
        written = [*dict.fromkeys(n for n in numbers if n.denominator == 1)][:_MOST_WRITTEN]
        for variable in filter(problem.domain.is_whole, self._free):
            ends = self.sampler.breakpoints.ends(variable)
            start = min((int(end.value) for end in ends if isinstance(end, Number)), default=0)
            small = () if problem.arguments else range(start, start + _SMALLEST)
            beyond = (value + 1 for value in written)
            values = [*written, *(-value for value in written), *beyond, *small]
            yield from self._inside(variable, list(map(number, values)))

    def special(self) -> Iterator[Point]:
        """Variables at 0, at their breakpoints and at 1. The cases with few values come first."""
        free = self._free
        for size in dict.fromkeys((1, len(free), 3, 2) if free else ()):
            for group in islice(combinations(free, size), _MOST_GROUPS if size > 1 else None):
                others = {name: v for name, v in self.generic.items() if name not in group}
                yield from self._completed(others, group, _MOST_VALUES.get(size, 1))

    def _completed(self, point: Point, missing: Sequence[Name], most: int) -> Iterator[Point]:
        """A variable's breakpoints may depend on the values that the earlier ones took."""
        if not missing:
            yield point
            return
        variable, *rest = missing
        exact = (each.formula for each in self.sampler.breakpoints.at(variable, point))
        values = dict.fromkeys([number(0), *filter(None, exact), number(1)])
        longer = ({**point, variable: value} for value in values)
        inside = (each for each in longer if self.sampler.rigour_at(each, variable) is not None)
        for each in islice(inside, most):
            yield from self._completed(each, rest, most)
