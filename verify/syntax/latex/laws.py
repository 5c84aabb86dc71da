"""A law in LaTeX: one with a name, a density, or a sum of atoms or of laws."""

from collections.abc import Collection

from verify.syntax.latex.atoms import Atom, Row, split
from verify.syntax.latex.context import spelling
from verify.syntax.latex.parser import Parser
from verify.syntax.tree import Node

_NAMES = {"N_cal": "normal", "N": "normal", "U_cal": "uniform", "U": "uniform", "unif": "uniform"}


def _family(atom: Atom, laws: Collection[str]) -> str | None:
    name = spelling(atom).lower() if atom.kind == "word" else spelling(atom)
    name = _NAMES.get(name, name)
    is_function = name == "sech" and atom.font == "operator"
    return name if name in laws and not is_function else None


def _named(parser: Parser, row: Row, laws: Collection[str]) -> Node | None:
    family = _family(row[0], laws) if row else None
    if not family or row[2:] or (row[1:] and not row[1].is_fence("()", "[]")):
        return None
    span = parser.context.span(row[0], row[-1].stop)
    if not row[1:]:
        return parser.call(family, span)
    args = [parser.formula(piece, row[1]) for piece in split(row[1].parts[0], ",")]
    # The second argument of N(μ, σ²) is the variance, and that of normal(μ, σ) is not.
    if row[0].text == "N":
        args[1:] = [parser.call("sqrt", span, variance) for variance in args[1:]]
    return parser.call("law", span, parser.call(family, span, *args))


def _weighted(parser: Parser, term: Row, laws: Collection[str]) -> tuple[str, Node] | None:
    """Read w·δ_a or w·(a law): "atoms" or "mixture", with the term. None for anything else."""
    span, last = parser.context.span(term[0], term[-1].stop), term[-1]

    def weight(count: int) -> Node:
        return parser.formula(term[:-count], last) if term[:-count] else parser.one

    if last.text == "delta" and last.below:
        place = parser.formula(last.below, last)
        return "atoms", parser.call("pair", span, place, parser.call("law", span, weight(1)))
    for count in (2, 1):
        if term[count:] and (law := _named(parser, term[-count:], laws)):
            return "mixture", parser.call("pair", span, weight(count), law)
    if term[1:] and last.is_fence("()") and last.parts[0] and _is_compound(last.parts[0], laws):
        return "mixture", parser.call("pair", span, weight(1), read(parser, last.parts[0], laws))
    return None


def _is_compound(row: Row, laws: Collection[str]) -> bool:
    return any(
        atom.is_sign("\\propto")
        or (atom.text == "delta" and atom.below)
        or (atom.kind == "word" and _family(atom, laws))
        for atom in row
    )


def read(parser: Parser, row: Row, laws: Collection[str]) -> Node:
    if not row or (found := _named(parser, row, laws)):
        return found if row and found else parser.formula(row)
    span, terms = parser.context.span(row[0], row[-1].stop), split(row, "+")
    weighted = [_weighted(parser, term, laws) if term else None for term in terms]
    if len({each and each[0] for each in weighted}) == 1 and weighted[0]:
        return parser.call(
            "law", span, parser.call(weighted[0][0], span, *(each[1] for each in weighted if each))
        )
    row, ends = row[row[0].is_sign("\\propto") :], []
    if row[2:] and (row[-2].kind, row[-2].text) == ("text", "on") and row[-1].kind == "fence":
        interval = row[-1]
        row, ends = (
            row[:-2],
            [parser.formula(end, interval) for end in split(interval.parts[0], ",")],
        )
        if len(ends) != 2:
            raise parser.context.unreadable(interval, "a range has two ends")
    return parser.call("law", span, parser.formula(row), *ends)
