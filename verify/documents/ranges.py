"""The ranges that the text states beside a formula, as a density's x > 0."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from verify.documents.chains import Chain
from verify.documents.terms import Definition, computes, name_of, stems, symbol_of
from verify.syntax.ambiguity import source
from verify.syntax.tree import Call, Name, Node, call, children, difference, has_head, walk

_REACH = 4
"""How many chains on each side of a definition may hold its range."""
_ELSEWHERE = re.compile(r"\W*(\\\w+\W*)*(otherwise|elsewhere|else)\b")
"""Words after the last piece of a function, whose range is only what the others leave."""
_RESTRICTS = re.compile(
    r"\b(otherwise|elsewhere|outside|extended|periodic\w*|support\w*|interval|half-line"
    r"|(for|if|when|defined|valid)\b.{0,24}between"
    r"|on\W*[$(\[]|on the (\w+ )?(axis|line|square|dis[ck]|circle|range|set)"
    r"|for (non-?)?(positive|negative))"
)
"""Words that give a function a range."""
_INTERVAL = re.compile(r"\b(?:on|over|support|interval)[\s}$]*(?:\\left)?([\[(][^$]*?,[^$]*?[\])])")
_LOOKS_BACK = re.compile(r"\W*(here|this|it)\b", re.IGNORECASE)


def guarded(formula: Node, ranges: Sequence[Node]) -> Node:
    """The formula, plus zeros that have no value beyond the ranges: 0·√g for g ≥ 0, 0·log g for g > 0."""
    zeros = []
    for parts in map(children, ranges):
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            gap = difference(right, left) if has_head(sign, "<", "≤") else difference(left, right)
            guard = call("multiply", 0, call("log" if has_head(sign, "<", ">") else "sqrt", gap))
            zeros += [guard] * (Name("inf") not in walk(gap))
    return call("add", formula, *zeros) if zeros else formula


def _is_beside(other: Chain, own: Chain) -> bool:
    """Whether it is in the same sentence or the one before, or goes on with it after."""
    distance = other.sentence - own.sentence
    last = (not own.is_inline) + bool(_LOOKS_BACK.match(other.lead))
    return -other.is_inline <= distance <= last


def _on_intervals(own: Chain, argument: Node) -> list[Chain]:
    """The chains x ∈ [0, 1] that words such as "on [0, 1]" stand for."""
    sign = replace(own.signs[0], text="∈")
    intervals = (found[1].replace("\\right", "") for found in _INTERVAL.finditer(own.trail))
    return [replace(own, sides=(source(argument), each), signs=(sign,)) for each in intervals]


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
    is_function = bool(symbol_of(term) or has_head(term, "P")) and not name_of(term)
    arguments = term.free | (frozenset() if is_function else definition.formula.free)
    near = chains[max(place - _REACH, 0) : place + _REACH + 1]
    beside = [other for other in near if _is_beside(other, own)]
    beside += (chain for each in arguments for chain in _on_intervals(own, each))
    names = {stem for argument in arguments for stem in stems(argument)}
    sets = (c for c in beside if [s.text for s in c.signs] == ["∈"] and c.sides[0] in names)
    if is_function and any(not condition_of(c) and "{R}" not in c.sides[1] for c in sets):
        return None
    conditions = filter(None, map(condition_of, reversed(beside)))
    found = [each for each in conditions if arguments & each.free and not computes(each)]
    halves = [half for pair in pairwise(found) for half in _shared(*pair, arguments)]
    is_unread = not found and _RESTRICTS.search(f"{own.lead} {own.trail}")
    if _ELSEWHERE.match(own.trail) or (is_function and is_unread):
        return None
    return replace(definition, ranges=(*found, *halves))
