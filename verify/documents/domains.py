"""The domains that a paper leaves unsaid, and generic points in them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from typing import Literal

from verify.documents.abstraction import Variable
from verify.syntax.tree import Name

Range = Literal["real", "positive", "unit", "large", "count", "whole", "integer"]
Values = Mapping[Name, Fraction]

_CONDITIONS = {
    "positive": "{} > 0",
    "unit": "0 < {} < 1",
    "large": "{} > 1",
    "count": "{} ≥ 0",
    "whole": "{} ≥ 1",
}
_HUNDREDTHS = {"unit": (11, 89), "large": (111, 389), "negative": (-289, -11)}
"""The interval from which each real range is sampled, in hundredths."""
_PARTS = {
    "real": ("negative", "unit", "large"),
    "positive": ("large", "unit"),
    "integer": ("integer", "whole"),
}
"""The sampling intervals that make up each wider range."""
_WHOLE = {"count": (0, 5), "whole": (2, 8), "integer": (-8, -2)}
"""The least and the greatest sample of each integer range; of ℤ, in its negative part."""
_LEAST_FAR, _MOST_FAR = Fraction(7), Fraction(200)
"""A far point lies beyond 2π, but not so far that a sum up to it is slow."""
_EDGES = (
    (("real", "positive", "unit"), 0, 1),
    (("real",), 0, -1),
    (("real", "positive", "unit"), 1, -1),
    (("real", "positive", "large"), 1, 1),
)
"""The gaps between those intervals: the ranges that reach into each, its centre and its side."""
_MOST_MOVED, _MOST_CORNERS = 3, 4


@dataclass(frozen=True)
class Domain:
    ranges: Mapping[Variable, Range]
    conditions: Sequence[str] = field(default=())
    """Further inequalities, in the claim's variables v_0, v_1, …."""

    @property
    def assumptions(self) -> tuple[str, ...]:
        own = (
            _CONDITIONS[r].format(v.name.name) for v, r in self.ranges.items() if r in _CONDITIONS
        )
        return (*own, *self.conditions)

    @property
    def integers(self) -> tuple[str, ...]:
        return tuple(v.name.name for v, r in self.ranges.items() if r in _WHOLE)

    def implies(self, condition: str) -> bool:
        """Whether the range of a variable already gives this condition."""
        return any(
            condition == _CONDITIONS[each].format(variable.name.name)
            for variable, kind in self.ranges.items()
            if kind in _CONDITIONS
            for each in (kind, "count", *["positive"] * (kind != "count"))
        )

    def described(self) -> list[str]:
        """The conditions on the paper's own symbols, written in the claim's variables."""
        groups: dict[Range, list[str]] = {}
        for variable, kind in sorted(self.ranges.items(), key=lambda pair: pair[0].shown):
            if variable.kind in ("number", "opaque"):
                groups.setdefault(kind, []).append(variable.name.name)
        texts = (
            ("whole " if kind in _WHOLE else "real " * (kind == "real"))
            + _CONDITIONS.get(kind, "{}").format(", ".join(names))
            for kind, names in groups.items()
        )
        return [*texts, *(each for each in self.conditions if not self.implies(each))]

    def point(self, rng: random.Random, turn: int) -> Values:
        """The sample with the number `turn`: distinct short decimals, so that little cancels by
        chance.

        Turns 0 and 1 put the variables in decreasing and in increasing order. Turns 2 and 3
        alternate between the first and the last interval in `_PARTS`. Later turns choose an
        interval at random.
        """
        found: dict[Name, Fraction] = {}
        for index, (variable, kind) in enumerate(self.ranges.items()):
            parts = _PARTS.get(kind, (kind,))
            part = (
                rng.choice(parts) if turn > 3 else parts[0 if turn < 2 else (index + turn) % 2 * -1]
            )
            low, high = _WHOLE.get(part) or _HUNDREDTHS[part]
            if turn < 2 and len(self.ranges) > 1 and kind != "count":
                rank, step = (
                    index if turn else len(self.ranges) - 1 - index,
                    (high - low) / len(self.ranges),
                )
                low, high = round(low + rank * step), round(low + (rank + 1) * step)
            for _ in range(20):
                value = Fraction(rng.randint(low, high), 1 if part in _WHOLE else 100)
                if value not in found.values() and (part in _WHOLE or value.denominator > 4):
                    break
            found[variable.name] = value
        return found

    def special_points(self, values: Values, constants: Sequence[Fraction]) -> Iterator[Values]:
        """Points that generic ones miss: beyond the step's constants, near 0 and 1, and in corners."""
        far = min(max([*constants, _LEAST_FAR]), _MOST_FAR) + 1
        moved: dict[Name, Fraction] = {}
        places: dict[Name, Fraction] = {}
        for variable, kind in self.ranges.items():
            if kind != "unit" and variable.name in values:
                value = values[variable.name]
                beyond = int(far) + value if kind in _WHOLE else far + abs(value)
                is_own = variable.kind in ("number", "opaque")
                (moved if is_own else places)[variable.name] = beyond
        yield from [{**values, **moved}] * bool(moved)
        # A generic term of a sum or an integral also moves out, within a range that has.
        yield from [{**values, **moved, **places}] * bool(places)
        if len(moved) > 1:
            yield from (
                {**values, name: value} for name, value in list(moved.items())[:_MOST_MOVED]
            )
        for kinds, centre, side in _EDGES:
            names = [
                v.name for v, kind in self.ranges.items() if kind in kinds and v.name in values
            ]
            if names:
                yield {**values, **{n: centre + side * abs(values[n]) / far**2 for n in names}}

        reals = [
            v.name for v, kind in self.ranges.items() if kind in _EDGES[0][0] and v.kind == "number"
        ]
        tiny = {name: values[name] / far**2 for name in reals if name in values}
        for name in list(tiny)[:_MOST_CORNERS] if len(tiny) > 1 else ():
            yield {**values, name: tiny[name]}
            yield from [{**values, **tiny, name: values[name]}] * (len(tiny) > 2)

    def whole_points(
        self, values: Values, constants: Sequence[Fraction], reach: int
    ) -> Iterator[Values]:
        """Each whole variable in turn at 1 to `reach`, and beside the step's larger constants.

        One that ranges over ℤ starts at −1.
        """
        own_kinds = ((v, kind) for v, kind in self.ranges.items() if v.kind != kind)
        whole = [(v.name, kind) for v, kind in own_kinds if kind in _WHOLE and v.name in values]
        own = sorted(int(c) for c in constants if c.denominator == 1 and reach <= c < _MOST_FAR)
        beside = [c + step for c in own[-_MOST_MOVED:] for step in (-1, 0, 1)]
        for name, kind in whole[:_MOST_MOVED]:
            numbers = {*range(-1 if kind == "integer" else 1, reach + 1), *beside}
            yield from ({**values, name: Fraction(k)} for k in sorted(numbers))


@dataclass(frozen=True)
class Domains:
    """The candidate domains for the variables of one step."""

    variables: Sequence[Variable]
    whole: frozenset[Variable]
    """The variables that must be integers."""
    stated: frozenset[Variable]
    """The variables that occur in the author's assumptions."""
    described: frozenset[Variable]
    """The variables whose range the text speaks of. They are at most taken as positive."""
    signed: frozenset[Variable]
    """The variables within |…|, which would be pointless if they were positive."""
    is_piecewise: bool
    """True for an inequality, or an equation with rounding, min, max or floor. Some narrow domain would make
    any of these true, so only the text may narrow it, and unknown terms and `signed` variables are real.
    """
    real: frozenset[Variable]
    """The variables for which the text rules out that only positive numbers are meant."""
    from_zero: frozenset[Variable]
    """The variables whose stated range starts at 0, so that it must be tried if they are whole."""
    counters: frozenset[Variable]
    """The variables that may be whole."""
    integers: frozenset[Variable]
    """The variables that are said to range over ℤ."""

    @property
    def is_stated(self) -> bool:
        """Whether the author's assumptions mention every symbol of the step."""
        return all(v in self.stated for v in self.variables if v.name.name.startswith("v_"))

    def of(self, kind: Range, *conditions: str, counts: bool = False, **others: Range) -> Domain:
        """The domain with this range for each variable that is neither fixed nor in `others`.

        With `counts`, the `counters` are whole.
        """

        def range_of(variable: Variable) -> Range:
            if variable.kind not in ("number", "opaque", "vector"):
                return variable.kind
            if variable in self.integers:
                return "integer"
            if variable in self.whole or (counts and variable in self.counters):
                return "count" if variable in self.from_zero else "whole"
            is_free = (
                variable in self.stated
                or (variable in self.real and variable.kind == "number")
                or (self.is_piecewise and (variable.kind != "number" or variable in self.signed))
            )
            own = others.get(variable.name.name, kind)
            is_narrowed = variable in self.described and own in ("unit", "large")
            return "real" if is_free else "positive" if is_narrowed else own

        return Domain({variable: range_of(variable) for variable in self.variables}, conditions)

    def widest_first(self) -> list[Domain]:
        return _distinct(
            self.of("real"),
            self.of("real", counts=True),
            self.of("positive"),
            self.of("positive", counts=True),
            self.of("positive" if self.is_piecewise else "unit", counts=True),
        )

    def narrower(self, conditions: Sequence[str]) -> Iterator[Domain]:
        """Subdomains for a step that holds only in places; first those the text suggests."""
        free = [
            v.name.name
            for v in self.variables
            if v.kind in ("number", "opaque") and v not in self.stated
        ]
        for each in ([conditions] if conditions[1:] else []) + [[c] for c in conditions]:
            yield from (self.of(kind, *each, counts=True) for kind in ("real", "positive", "unit"))
        if self.is_piecewise:
            return
        yield self.of("large", counts=True)
        for kind in ("unit", "large"):
            yield from (self.of("positive", counts=True, **{name: kind}) for name in free)  # type: ignore[arg-type]
        whole = self.of("real", counts=True).integers
        described, real = ({v.name.name for v in each} for each in (self.described, self.real))
        for first, second in permutations(free, 2) if len(free) < 7 else ():
            is_open = not {first, second} <= described and real.isdisjoint((first, second))
            if (first in whole) == (second in whole) and is_open:
                order = f"{first} {'≤' if first in whole else '<'} {second}"
                yield from (self.of(kind, order, counts=True) for kind in ("positive", "unit"))


def _distinct(*domains: Domain) -> list[Domain]:
    """The domains in order, each at the place of its last occurrence."""
    return list({(d.assumptions, d.integers): d for d in reversed(domains)}.values())[::-1]
