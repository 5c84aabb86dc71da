"""What a step's formulas, and the text around it, say of each of its variables."""

import re
from collections.abc import Container, Iterable

from verify.documents.abstraction import Variable
from verify.documents.domains import Domains
from verify.documents.mentions import ANY_SYMBOL, Hint
from verify.documents.readings import Reading
from verify.documents.terms import stems
from verify.judge.claim import Claim
from verify.judge.statement import Problem
from verify.syntax.printer import to_text
from verify.syntax.tree import Call, Name, Node, Number, call, children, has_head, number

USUAL_COUNTERS = frozenset(("i", "j", "k", "l", "m", "n", "N", "ell"))
_SIZES = frozenset("dDKM")
"""The letters that count something if their range starts at a whole number, as in d ≥ 2."""


def _stems(nodes: Iterable[Node]) -> set[str]:
    return {stem for node in nodes for stem in stems(node)}


def _hints(reading: Reading) -> dict[str, Hint]:
    """The hint for each stem. One that names no symbol is for all but the usual counters."""
    found = reading.facts.hints
    others = reading.symbols - USUAL_COUNTERS if ANY_SYMBOL in found else ()
    return found | {stem: found[ANY_SYMBOL] for stem in others if not any(found.get(stem, ()))}


def _starts_at_a_count(condition: Node) -> bool:
    *_, sign, least = children(condition)
    return sign == Call("≥") and isinstance(least, Number) and least.value in range(1, 10)


def counters(reading: Reading) -> set[str]:
    """The letters that may be whole: by custom, by the text's word, or as the exponent of −1."""
    powers = map(children, reading.within("power"))
    exponents = _stems(exponent for base, exponent in powers if base == call("negate", 1))
    continuous = _stems(children(each)[1] for each in reading.within("diff"))
    fractional = {stem for stem, hint in reading.facts.hints.items() if hint.may_be_fractional}
    sizes = _SIZES & _stems(filter(_starts_at_a_count, reading.facts.own_conditions))
    return ({*USUAL_COUNTERS, *exponents, *sizes} - fractional | reading.facts.whole) - continuous


def _starts_at_zero(condition: Node) -> bool:
    args = children(condition)
    return args[:2] == (number(0), Call("≤")) or args[-2:] == (Call("≥"), number(0))


def domains_of(reading: Reading, claim: Claim, problem: Problem, is_piecewise: bool) -> Domains:
    abstraction, facts = reading.abstracted[0], reading.facts
    known = {variable.name: variable for variable in abstraction.variables.values()}
    variables = [
        known.get(name) or Variable(name, name.name, "number", name.name)
        for name in problem.domain.variables
    ]

    def named(names: Iterable[Node]) -> frozenset[Variable]:
        wanted = set(names)
        return frozenset(v for v in variables if v.name in wanted)

    def lettered(letters: Container[str]) -> frozenset[Variable]:
        return frozenset(v for v in variables if v.kind == "number" and v.stem in letters)

    spelled = {v.name: key[0] for key, v in abstraction.variables.items() if isinstance(key, tuple)}
    whole = (
        v
        for v in variables
        if problem.domain.is_whole(v.name)
        or v.name in abstraction.whole
        or spelled.get(v.name, v.stem) in abstraction.directives.integers
    )
    directed = (to_text(abstraction(each)) for each in abstraction.directives.assumptions)
    words = {word for text in directed if text in claim.assume for word in re.findall(r"\w+", text)}
    conditions = map(abstraction, facts.own_conditions)
    ranges = [(c, *free) for c in conditions if len(free := c.free - {Name("inf")}) == 1]
    hints = _hints(reading)
    real = lettered({stem for stem, hint in hints.items() if hint.may_be_negative})
    two_sided = {stem for stem, hint in hints.items() if hint.counts_both_ways}
    return Domains(
        variables,
        whole=frozenset(whole),
        stated=named(map(Name, words)),
        described=named(name for _, name in ranges) | lettered(hints),
        signed=named(n for part in problem.nodes() if has_head(part, "abs") for n in part.free),
        is_piecewise=is_piecewise,
        real=real,
        from_zero=named(name for c, name in ranges if _starts_at_zero(c)),
        counters=lettered(counters(reading)),
        integers=lettered(two_sided & counters(reading)),
    )
