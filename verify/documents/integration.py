"""Constants of integration, which absorb factors as they enter or leave a bracket."""

import re
from contextlib import suppress
from dataclasses import replace

from verify.documents import prose
from verify.documents.readings import Reading
from verify.documents.scopes import Link
from verify.documents.terms import Definition, computes, name_of, stems, symbol_of
from verify.documents.trial import Trial
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.lines import linear
from verify.syntax.tree import Name, Node, children, has_head, number, rewritten, walk

_USUAL_NAME = re.compile(r"[ABCK](_|$)|const|cst")
_USUAL_NAME_OR_C = re.compile(rf"c(_|$)|{_USUAL_NAME.pattern}")
"""A small c is more often a coefficient, and needs another sign."""
_CONSTANT = Name("constant")


def _symbols(node: Node) -> list[Node]:
    return [part for part in walk(node) if name_of(part) and any(stems(part))]


def _added_within(side: Node) -> list[Node]:
    """The symbols and unknown functions that make a term of an inner sum, but for a number."""
    sums = (part for inner in children(side) for part in walk(inner) if has_head(part, "add"))
    terms = [term for each in sums for term in children(each)]
    plain = (term for term in terms if not any(has_head(part, "power") for part in walk(term)))
    return [*filter(symbol_of, terms), *(own[0] for own in map(_symbols, plain) if len(own) == 1)]


def _is_linear(side: Node, symbol: Node) -> bool:
    renamed = rewritten(side, lambda part: _CONSTANT if part == symbol else part)
    return linear(renamed, symbol if isinstance(symbol, Name) else _CONSTANT) is not None


def _holds_without(symbols: list[Node], reading: Reading, seconds: float) -> bool:
    with suppress(InputError, NoValue, Undecided):
        zeros = tuple(Definition(symbol, number(0)) for symbol in symbols)
        trial = Trial(replace(reading, definitions=zeros), "=", seconds)
        return trial.seems_to_hold(trial.domains.of("positive", counts=True), [])
    return True


def _candidates(link: Link, reading: Reading, is_said: bool) -> list[Node]:
    """An added symbol with a usual name. If the words speak of integration, either is enough."""
    ends = (prose.CONSTANT_OF_INTEGRATION.search(text) for text in reading.texts)
    usual = _USUAL_NAME_OR_C if is_said or any(ends) else _USUAL_NAME
    added = {symbol for side in reading.sides for symbol in _added_within(side)}
    named = {s for side in reading.sides for s in _symbols(side) if usual.match(str(name_of(s)))}
    taken = reading.facts.redefined | link.setting.variables
    return [s for s in (added | named if is_said else added & named) if name_of(s) not in taken]


def may_rename_a_constant(link: Link, reading: Reading, seconds: float) -> bool:
    """Whether it is a step such as 2(x + C) = 2x + C, or exp(x + C) = C exp(x)."""
    sides = reading.sides
    if reading.has_constants or computes(sides[0]):
        return False
    is_said = bool(prose.INTEGRATES.search(" ".join([*link.chain.sides, *link.setting.sentences])))
    constants = _candidates(link, reading, is_said)
    terms = [each for each in constants if all(_is_linear(side, each) for side in sides)]
    for symbol in (each for each in constants if each not in terms):
        counts = {_symbols(side).count(symbol) for side in sides}
        if counts == {1} or (is_said and _USUAL_NAME_OR_C.match(str(name_of(symbol)))):
            return True
    named = [each for each in terms if _USUAL_NAME_OR_C.match(str(name_of(each)))]
    groups = filter(None, [named, *([each] for each in terms)])
    return any(_holds_without(group, reading, seconds) for group in groups)
