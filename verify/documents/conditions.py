"""The conditions that a text puts on its symbols, in signs or in words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from verify.documents.chains import SYMBOL, Chain
from verify.documents.passages import Formula
from verify.documents.terms import normalised, stems
from verify.errors import InputError
from verify.syntax.latex import ranges
from verify.syntax.latex.parser import lenient_parser
from verify.syntax.tree import Call, Name, Node, Number, children, number, walk

_SUBJECTS = re.compile(
    rf"((?:{SYMBOL}(?:,|\\neq?(?![a-z])))*{SYMBOL})(?:$|[<>≤≥∈]|\\(?:[lg]e|in(?![a-z])))"
)
"""The symbols that an adjective is about, as a and b are in "integers a, b > 0"."""
_SIGNS = {
    r"non-? ?negative": r"\ge 0",
    r"non-? ?positive": r"\le 0",
    r"(real and )?positive": "> 0",
    r"(real and )?negative": "< 0",
}
_KINDS = {r"((?!not)[\w-]+ )?(integers?|(whole|natural) numbers?|odd|even)": r"\in \mathbb{N}"}
"""Here ∈ ℕ stands for "whole"."""
_NOUNS = r"(numbers?|integers?|constants?|values of)"
_NOT_PART_OF_A_PAIR = r"(?<![-\w])(?<!positive or )(?<!positive and )(?<!negative or )"
_NOT_OF_ITS_VALUE = re.compile(r"\W*(direction|axis|half|plane)")
_OPENS_A_CLAUSE = re.compile(
    r"(^|,|\b(let|if|for|when|since|as|because|where|that|suppose|assume|and|here))\s*$",
    re.IGNORECASE,
)
_LISTED = re.compile(r"(?:\\left)?\\\{\s*(\d+)\s*,.*?,\s*([^,]+?)\s*(?:\\right)?\\\}")
"""A set such as {0, 1, …, n}, with its first and its last entry."""
_FROM_ZERO = re.compile(r"mathb[bf]\W*[NZR]\W*(_\W*(\\geq?(slant)?\s*)?0|\\cup\W*0)\W*$")
"""A set such as ℕ₀."""


def _said(formula: Formula, adjectives: Mapping[str, str]) -> str | None:
    """The relation that the first of these adjectives beside the formula stands for."""
    is_subject = _OPENS_A_CLAUSE.search(formula.lead)
    is_bare = _SUBJECTS.fullmatch(formula.text)
    others = r"(\$[^$<>\\]*\$|\$\\\w+\$|\s|,|and)*"  # as in "positive a, b and c"
    for adjective, relation in adjectives.items():
        before = rf"{_NOT_PART_OF_A_PAIR}({adjective})( real)?( {_NOUNS})? *"
        before += rf"(\$[^$]*\${others})?$" if is_bare else "$"
        after = (
            rf"{others}((is|are|be) (an? )?)?(strictly )?({adjective})\b(?! (or|and neg|semi|def))"
        )
        is_said = re.search(before, formula.sentences[-1]) or (
            is_subject and re.match(after, formula.trail)
        )
        if is_said and not _NOT_OF_ITS_VALUE.match(formula.trail):
            return relation
    return None


def spelled_out(formula: Formula) -> Formula:
    """An inline formula with the conditions that its adjectives state: "a negative $x$" has x < 0."""
    if not (found := _SUBJECTS.match(formula.text)):
        return formula
    symbols = re.split(r",|\\neq?(?![a-z])", found[1])
    relations = filter(None, (_said(formula, each) for each in (_SIGNS, _KINDS)))
    stated = [f"{symbol} {relation}" for relation in relations for symbol in symbols]
    own = [formula.text] * (found[1] != formula.text or not stated or "\\ne" in found[1])
    return replace(formula, text="; ".join([*own, *stated]))


@lru_cache(maxsize=4096)
def sides_of(chain: Chain) -> tuple[Node | None, ...]:
    """The tree of each side of the chain, or None for a side that cannot be read."""
    found: list[Node | None] = []
    for side in chain.sides:
        try:
            parser = lenient_parser(f"{side} = {chain.sides[0] if found else chain.sides[-1]}")
            found.append(
                normalised(parser.formula([a for a in parser.context.row if a.start < len(side)]))
            )
        except InputError:
            found.append(None)
    return tuple(found)


def _of_a_list(variable: Node, first: Number, chain: Chain) -> Node:
    (last,) = sides_of(replace(chain, sides=(chain.last_listed,)))
    if last is None or "dots" in chain.last_listed:
        return Call("relations", (first, Call("≤"), variable))
    sign = Call("≥" if isinstance(last, Number) and last.value < first.value else "≤")
    return Call("relations", (first, sign, variable, sign, last))


def _of_a_set(variable: Node, chain: Chain) -> Node | None:
    if "dots" in chain.sides[1] and (listed := _LISTED.fullmatch(chain.sides[1])):
        return _of_a_list(variable, number(int(listed[1])), replace(chain, last_listed=listed[2]))
    if _FROM_ZERO.search(chain.sides[1]) and ">" not in chain.sides[1]:
        return Call("relations", (variable, Call("≥"), number(0)))
    try:
        parser = lenient_parser(chain.sides[1])
        found = ranges.of_a_set(parser, parser.context.row)
    except InputError:
        return None
    if not found or all(Name("inf") in walk(end) for end in (found.start, found.stop)):
        return None
    below, above = (Call("<" if is_strict else "≤") for is_strict in found.strict)
    start, stop = map(normalised, (found.start, found.stop))
    return Call("relations", (start, below, variable, above, stop))


@lru_cache(maxsize=4096)
def condition_of(chain: Chain) -> Node | None:
    """The chain as a condition, if it is an inequality, or gives a variable a range."""
    signs, sides = [sign.text for sign in chain.signs], sides_of(chain)
    if chain.last_listed and signs == ["="] and sides[0] and isinstance(sides[1], Number):
        if "\\pm" in chain.trail.partition("dots")[0]:
            return None
        return _of_a_list(sides[0], sides[1], chain)
    if signs == ["∈"] and sides[0]:
        return _of_a_set(sides[0], chain)
    if signs == ["→"] and sides[0] and re.fullmatch(r"-\s*\\infty", chain.sides[1]):
        signs, sides = ["<"], (sides[0], number(0))
    while chain.is_inline and signs[1:] and signs[0] == "=":  # as in ρ = λ/μ < 1
        signs, sides = signs[1:], sides[1:]
    if not signs or None in sides or not {*signs} <= {*"<>≤≥"}:
        return None
    parts = [
        part for sign, side in zip(signs, sides[1:], strict=True) for part in (Call(sign), side)
    ]
    return Call("relations", tuple(filter(None, (sides[0], *parts))))


def parts_of(condition: Node) -> list[Node]:
    """The links of one such as 0 ≤ k ≤ n, of which a step may have the symbols of only some."""
    args = children(condition)
    links: list[Node] = [Call("relations", args[k : k + 3]) for k in range(0, len(args) - 1, 2)]
    return links if len({*stems(condition)}) > 1 else [condition]
