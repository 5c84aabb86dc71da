"""Constants of integration, which absorb factors as they enter or leave a bracket."""

import re
from contextlib import suppress
from dataclasses import replace

from verify.documents import prose
from verify.documents.readings import Reading
from verify.documents.scopes import Link
from verify.documents.terms import Definition, computes, name_of, stems
from verify.documents.trial import Trial
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.lines import linear
from verify.syntax.tree import Name, Node, children, has_head, number, rewritten, walk

_USUAL_NAME = re.compile(r"[A-DKc](_|$)|const|cst")
"""Beside an added b, as in a + b + c, these are no sign of one."""
_CONSTANT = Name("constant")


def _symbols(node: Node) -> list[Node]:
    return [part for part in walk(node) if name_of(part) and any(stems(part))]


def _added_within(side: Node) -> list[Node]:
    """The symbols that make a term of an inner sum by themselves, but for a number."""
    sums = (part for inner in children(side) for part in walk(inner) if has_head(part, "add"))
    terms = (term for each in sums for term in children(each))
    plain = (term for term in terms if not any(has_head(part, "power") for part in walk(term)))
    return [symbols[0] for symbols in map(_symbols, plain) if len(symbols) == 1]


def _is_linear(side: Node, symbol: Node) -> bool:
    renamed = rewritten(side, lambda part: _CONSTANT if part == symbol else part)
    return linear(renamed, symbol if isinstance(symbol, Name) else _CONSTANT) is not None


def _holds_without(symbols: list[Node], reading: Reading, seconds: float) -> bool:
    with suppress(InputError, NoValue, Undecided):
        zeros = tuple(Definition(symbol, number(0)) for symbol in symbols)
        trial = Trial(replace(reading, definitions=zeros), "=", seconds)
        return trial.seems_to_hold(trial.domains.of("positive", counts=True), [])
    return True


def may_rename_a_constant(link: Link, reading: Reading, seconds: float) -> bool:
    """Whether it is a step such as 2(x + C) = 2x + C, or exp(x + C) = C exp(x)."""
    sides = reading.sides
    if reading.has_constants or computes(sides[0]):
        return False
    added = {str(name_of(each)): each for side in sides for each in _added_within(side)}
    is_said = prose.INTEGRATES.search(" ".join([*link.chain.sides, *link.setting.sentences]))
    constants = [
        symbol
        for name, symbol in added.items()
        if name not in reading.facts.redefined | link.setting.variables
        and (is_said or (_USUAL_NAME.match(name) and "b" not in added))
    ]
    terms = [each for each in constants if all(_is_linear(side, each) for side in sides)]
    others = (each for each in constants if each not in terms)
    if any(all(_symbols(side).count(each) == 1 for side in sides) for each in others):
        return True
    groups = [terms, *([each] for each in terms)] if terms else []
    return any(_holds_without(group, reading, seconds) for group in groups)
