"""The ranges that the text states beside a formula, as a density's x > 0."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from verify.documents import prose
from verify.documents.chains import Chain
from verify.documents.conditions import condition_of
from verify.documents.terms import Definition, computes, name_of, stems, symbol_of
from verify.errors import InputError, NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope
from verify.syntax.ambiguity import source
from verify.syntax.names import CONSTANTS
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
    substituted,
    walk,
)

_REACH = 4
"""How many chains on each side of a definition may hold its range."""
_RESTRICTS = re.compile(
    r"\b(otherwise|elsewhere|outside|inside|extended|periodic\w*|support\w*|interval|half-line"
    r"|(for|if|when|defined|valid)\b.{0,24}between|from \$[^$]*\$ to"
    r"|on\W*[$(\[]|on the (\w+ )?(axis|line|square|dis[ck]|circle|range|set)"
    r"|for (non-?)?(positive|negative))"
)
"""Words that give a function a range."""
_INTERVAL = re.compile(
    r"(?:\b(?:[oO]n|over|in|support|interval|range)|\\colon|:)[\s}$]*(?:\\left)?([\[(][^$]*?,[^$]*?[\])])"
)
_SKIPS_VALUES = re.compile(r"\b(odd|even) +\$|\$ *(is )?(odd|even)\b|\\neq?(?![a-z])")
_DENSITY = re.compile(r"density|\bp\.?d\.?f\b", re.IGNORECASE)
_ELEMENTARY = ("add", "negate", "multiply", "divide", "power", "exp", "sqrt", "log")
_FAR = 50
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
    found = _INTERVAL.findall(f"{own.opening} {own.trail}")
    intervals = (each.replace("\\right", "") for each in found)
    return [replace(own, sides=(source(argument), each), signs=(sign,)) for each in intervals]


def _shared(first: Node, second: Node, arguments: frozenset[Name]) -> list[Node]:
    """The halves that a ≤ x, y ≤ b leaves unsaid. Only the arguments tell it from two conditions."""
    match children(first), children(second):
        case (low, below, x), (y, above, high) if {x, y} <= arguments and below == above:
            if arguments.isdisjoint(low.free | high.free):
                return [Call("relations", (low, below, y)), Call("relations", (x, above, high))]
    return []


def _may_be_a_density(formula: Node, argument: Name) -> bool:
    """Whether it is small and not negative far to the left, as a density on the whole line is."""
    if not all(
        isinstance(part, Name | Number) or has_head(part, *_ELEMENTARY) for part in walk(formula)
    ):
        return True
    others = {name: number(1) for name in formula.free if name.name not in CONSTANTS}
    far = substituted(formula, others | {argument: number(-_FAR)})
    try:
        return 0 <= float(Evaluator(64)(Scope().resolved(far)).ball) < 1
    except NoValue:
        return False
    except (InputError, Undecided):
        return True


def _gives_one_value(label: Chain) -> bool:
    """Whether the chain after a formula is like "for a = 0", so that it says nothing of other values."""
    is_value = [sign.text for sign in label.signs] == ["="] and not label.last_listed
    return is_value and bool(prose.RESTRICTS.fullmatch(label.lead.strip(" ,")))


def with_ranges(definition: Definition, chains: Sequence[Chain], place: int) -> Definition | None:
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
    is_unread = not found and _RESTRICTS.search(f"{own.lead} {own.trail}".lower())
    skips_values = definition.parameters and _SKIPS_VALUES.search(own.trail)
    if place and _is_beside(chains[place - 1], own) and _gives_one_value(chains[place - 1]):
        return None
    if prose.ELSEWHERE.match(own.trail) or skips_values or (is_function and is_unread):
        return None
    if not found and _DENSITY.search(own.lead):  # its support goes without saying
        one_sided = (
            x for x in definition.parameters if not _may_be_a_density(definition.formula, x)
        )
        found = [call("relations", x, Call(">"), 0) for x in one_sided]
    return replace(definition, ranges=(*found, *halves))
