"""What may tie a step's symbols together: an equation such as p + q = 1, a choice of units or a power law."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from verify.documents import prose
from verify.documents.chains import Chain, Sign, may_choose_units
from verify.documents.conditions import sides_of
from verify.documents.dependence import bystanders, total_operations
from verify.documents.facts import definitions_in
from verify.documents.readings import Reading
from verify.documents.samples import Sample
from verify.documents.terms import Definition, name_of, plain_symbols, stems
from verify.documents.trial import Trial
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.ambiguity import source
from verify.syntax.latex.heads import PLUS_OR_MINUS
from verify.syntax.latex.vocabulary import DEFINING
from verify.syntax.lines import root_of
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    call,
    children,
    difference,
    has_head,
    number,
    quotient,
    rewritten,
    substituted,
    walk,
)

_MOST_TRIED = 12
_PROFILES = ("rho", "Sigma", "Omega", "H", "P", "T")
"""The usual letters for densities, rates, pressures and temperatures. Others are more often constants."""
_EXPONENTS = {Fraction(k, below) for k in range(1, 7) for below in range(1, 5)}
"""Those of the common power laws."""
_UNKNOWN = Name("the unknown")


def _solved(gap: Node, symbol: Node) -> Node | None:
    """The symbol's value where the gap vanishes, if that is linear in it."""
    if isinstance(symbol, Name):
        gap = substituted(gap, {symbol: _UNKNOWN})
    found = root_of(rewritten(gap, lambda part: _UNKNOWN if part == symbol else part), _UNKNOWN)
    return found and found[0]


def _is_a_tie(formula: Node, symbols: set[Node], *, is_definition: bool) -> bool:
    """Whether it is in these symbols alone, or as a definition holds one. μ and μ ± σ only name a point."""
    own = {*plain_symbols(formula)}
    is_point = name_of(formula) or Call(PLUS_OR_MINUS) in walk(formula)
    return bool(own & symbols) and (is_definition or own <= symbols) and not is_point


def _equations(chain: Chain) -> Iterator[tuple[Node, Node, Sign]]:
    """Each other side with its last one, or with a side that is a constant."""
    sides = sides_of(chain)
    right = next((side for side in sides if side and not any(stems(side))), sides[-1])
    if right and all(sign.text in ("=", *DEFINING) for sign in chain.signs):
        others = (side for side in sides if side is not right)
        pairs = zip(others, chain.signs, strict=False)
        yield from ((left, right, sign) for left, sign in pairs if left)


def _solutions(chain: Chain, symbols: set[Node]) -> Iterator[Definition]:
    """Its equations, solved for each of these symbols that they tie to another or give a number."""
    for left, right, sign in _equations(chain):
        if has_head(left, "power") and not any(stems(right)):
            left, right = children(left)[0], call("power", right, quotient(1, children(left)[1]))
        gap = left if right == number(0) else difference(left, right)
        for symbol in dict.fromkeys(plain_symbols(gap)):
            formula = symbol in symbols and _solved(gap, symbol)
            is_tie = formula and _is_a_tie(formula, symbols, is_definition=symbol == left)
            if formula and (is_tie or may_choose_units(chain)):
                yield Definition(symbol, formula, sign.file, sign.line)


def _candidates(reading: Reading) -> Iterator[tuple[Definition, ...]]:
    """The units that the text chooses, and each tie without and with them."""
    setting = reading.facts.setting
    symbols = {symbol for side in reading.sides for symbol in plain_symbols(side)}
    known = dict.fromkeys((*setting.glosses, *setting.earlier, *setting.distant))
    chains = sorted(known, key=lambda chain: -chain.sentence)
    found = [(chain, each) for chain in chains for each in _solutions(chain, symbols)]
    units = tuple(each for _, each in found if not each.free_symbols)
    yield from [units] * bool(units)
    for chain, tie in found:
        # A definition in scope was tried with the other readings, or has been replaced.
        if tie.free_symbols and (chain in setting.distant or not definitions_in(chain)):
            yield from dict.fromkeys([(tie,), (tie, *units)])


def _power_laws(reading: Reading) -> Iterator[Definition]:
    """An author may know that ρ ∝ a⁻⁴, and differentiate ρa³ without a word."""
    facts, found = reading.facts, dict.fromkeys(bystanders(reading, *total_operations(reading)))
    fixed = " ".join(each for s in facts.setting.sentences for each in prose.held_fixed(s))
    pairs = (
        (variable, symbol)
        for variable, symbol in found
        if next(stems(symbol)) in _PROFILES and source(symbol) not in fixed
        if not any(variable in each.formula.free for each in facts.explaining(symbol))
    )
    for (variable, symbol), size, sign in product(pairs, sorted(_EXPONENTS), (1, -1)):
        yield Definition(symbol, call("power", variable, sign * size), "", 0)


def _holds_given(trial: Trial, definitions: tuple[Definition, ...]) -> bool:
    reading = replace(trial.reading, definitions=(*definitions, *trial.reading.definitions))
    seen: list[Sample] = []
    with suppress(InputError, NoValue, Undecided):
        # One that makes both sides vanish, as σ = 0 may, would clear any slip.
        return bool(replace(trial, reading=reading).run(seen)) and (
            number(0) in reading.sides or any(sample.finding == "holds" for sample in seen)
        )
    return False


def that_clears(trial: Trial) -> Definition | None:
    """One under which a failing step holds. It may not be meant here, so it confirms nothing."""
    stated = islice(_candidates(trial.reading), _MOST_TRIED)
    guessed = ((law,) for law in _power_laws(trial.reading))
    return next((each[0] for each in (*stated, *guessed) if _holds_given(trial, each)), None)
