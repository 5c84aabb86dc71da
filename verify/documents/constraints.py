"""Equations elsewhere in the text that tie a step's symbols together, as p + q = 1 does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from verify.documents.chains import Chain, sets_units
from verify.documents.conditions import sides_of
from verify.documents.facts import definitions_in
from verify.documents.readings import Reading
from verify.documents.samples import Sample
from verify.documents.terms import Definition, name_of, plain_symbols
from verify.documents.trial import Trial
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.latex.heads import PLUS_OR_MINUS
from verify.syntax.latex.vocabulary import DEFINING
from verify.syntax.lines import root_of
from verify.syntax.tree import Call, Name, Node, difference, number, rewritten, substituted, walk

_MOST_TRIED = 8
_UNKNOWN = Name("the unknown")


def _solved(gap: Node, symbol: Node) -> Node | None:
    """The symbol's value where the gap vanishes, if that is linear in it."""
    if isinstance(symbol, Name):
        gap = substituted(gap, {symbol: _UNKNOWN})
    found = root_of(rewritten(gap, lambda part: _UNKNOWN if part == symbol else part), _UNKNOWN)
    return found and found[0]


def _is_a_tie(formula: Node, symbols: set[Node]) -> bool:
    """Whether it holds one of these symbols. A formula such as μ, or μ ± σ, only names a point."""
    is_point = name_of(formula) or Call(PLUS_OR_MINUS) in walk(formula)
    return not (is_point or symbols.isdisjoint(plain_symbols(formula)))


def _solutions(chain: Chain, symbols: set[Node]) -> Iterator[Definition]:
    """Its equations, solved for each of these symbols that they give in terms of another."""
    sides = sides_of(chain)
    if not all(sign.text in ("=", *DEFINING) for sign in chain.signs):
        return
    for left, sign in zip(sides, chain.signs, strict=False):
        right = sides[-1]
        gap = left and right and (left if right == number(0) else difference(left, right))
        for symbol in dict.fromkeys(plain_symbols(gap)) if gap else ():
            formula = gap and symbol in symbols and _solved(gap, symbol)
            if formula and (_is_a_tie(formula, symbols) or sets_units(chain)):
                yield Definition(symbol, formula, sign.file, sign.line)


def _candidates(reading: Reading) -> Iterator[Definition]:
    setting = reading.facts.setting
    symbols = {symbol for side in reading.sides for symbol in plain_symbols(side)}
    for chain in dict.fromkeys((*setting.glosses, *setting.earlier, *setting.distant)):
        found = _solutions(chain, symbols)
        # A definition in scope was tried with the other readings, or has been replaced.
        yield from (d for d in found if chain in setting.distant or not definitions_in(chain))


def that_clears(trial: Trial) -> Definition | None:
    """One under which a failing step holds. It may be meant for another place, so it confirms nothing."""
    for definition in islice(_candidates(trial.reading), _MOST_TRIED):
        reading = replace(trial.reading, definitions=(definition, *trial.reading.definitions))
        seen: list[Sample] = []
        with suppress(InputError, NoValue, Undecided):
            # One that makes both sides vanish, as σ = 0 may, would clear any slip.
            if replace(trial, reading=reading).run(seen) and (
                number(0) in reading.sides or any(sample.finding == "holds" for sample in seen)
            ):
                return definition
    return None
