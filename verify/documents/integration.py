"""Constants of integration, which absorb factors and numbers from one line to the next."""

import re

from verify.documents import prose
from verify.documents.readings import Reading
from verify.documents.scopes import Link
from verify.documents.terms import computes, name_of, plain_symbols, symbol_of
from verify.syntax.tree import Node, children, has_head, walk

_SURE_NAME = re.compile(r"C(_|'|$)|const|cst")
_USUAL_NAME = re.compile(rf"[A-DKc](_|$)|{_SURE_NAME.pattern}")


def _added_within(side: Node) -> list[Node]:
    """The symbols and unknown functions that make a term of an inner sum, but for a number."""
    sums = (part for inner in children(side) for part in walk(inner) if has_head(part, "add"))
    terms = [term for each in sums for term in children(each)]
    plain = (term for term in terms if not any(has_head(part, "power") for part in walk(term)))
    return [
        *filter(symbol_of, terms),
        *(own[0] for own in (list(plain_symbols(t)) for t in plain) if len(own) == 1),
    ]


def may_rename_a_constant(link: Link, reading: Reading) -> bool:
    """Whether it may be a step such as 2(x + C) = 2x + C, or exp(x + C) = C exp(x).

    A C added within a bracket is enough. Any other symbol needs words that speak of integration,
    and a usual name or one place on each side.
    """
    sides = reading.sides
    if reading.has_constants or computes(sides[0]):
        return False
    taken = reading.facts.redefined | link.setting.variables
    added = {each for side in sides for each in _added_within(side) if name_of(each) not in taken}
    names = {str(name_of(each)) for each in added}
    once = {str(name_of(s)) for s in added if all([*walk(side)].count(s) == 1 for side in sides)}
    is_sure = "C" in names or any(map(_SURE_NAME.match, once))
    if is_sure and "B" not in names:  # but not in sin(B + C)
        return True
    words = " ".join([*link.chain.sides, *link.setting.sentences])
    has_words = prose.INTEGRATES.search(words)
    ends = any(map(prose.CONSTANT_OF_INTEGRATION.search, reading.texts))
    is_hinted = ends or ("constant" in words and any(map(_USUAL_NAME.match, once)))
    shared = set.intersection(*({str(name_of(s)) for s in plain_symbols(side)} for side in sides))
    is_usual = any(map(_USUAL_NAME.match, shared - taken))
    return bool((has_words and (is_usual or once)) or (is_hinted and once))
