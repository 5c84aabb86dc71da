"""The ranges that the text states beside a formula, as a density's x > 0."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from verify.documents.chains import Chain
from verify.documents.terms import Definition, stems, symbol_of
from verify.syntax.tree import Call, Name, Node, children, has_head

_REACH = 4
"""How many chains on each side of a definition may hold its range."""


def _shared(first: Node, second: Node, arguments: frozenset[Name]) -> list[Node]:
    """The halves that 0 ≤ x, y ≤ 1 leaves unsaid once it is cut at the comma."""
    match children(first), children(second):
        case (low, below, x), (y, above, high) if {x, y} <= arguments and below == above:
            if arguments.isdisjoint(low.free | high.free):
                return [Call("relations", (low, below, y)), Call("relations", (x, above, high))]
    return []


def with_ranges(
    definition: Definition,
    chains: Sequence[Chain],
    place: int,
    condition_of: Callable[[Chain], Node | None],
) -> Definition | None:
    """The definition in `chains[place]`, with its ranges. None if one of them cannot be read."""
    own, term = chains[place], definition.term
    arguments = term.free if symbol_of(term) or has_head(term, "P") else frozenset()
    near = chains[max(place - _REACH, 0) : place + _REACH + 1] if arguments else ()
    beside = [c for c in near if c.sentence - own.sentence in (0, not own.is_inline)]
    names = {stem for argument in arguments for stem in stems(argument)}
    sets = (c for c in beside if [s.text for s in c.signs] == ["∈"] and c.sides[0] in names)
    if any(not condition_of(c) and "{R}" not in c.sides[1] for c in sets):
        return None
    found = [c for c in map(condition_of, reversed(beside)) if c and arguments & c.free]
    halves = [half for pair in pairwise(found) for half in _shared(*pair, arguments)]
    return replace(definition, ranges=(*found, *halves))
