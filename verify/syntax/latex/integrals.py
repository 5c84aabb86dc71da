"""Integrals: where the differential stands, what it names, and which ends are meant."""

from dataclasses import replace
from typing import TYPE_CHECKING

from verify.syntax.latex import ranges
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Cursor, Row, split
from verify.syntax.latex.context import Doubt, is_differential, letters_in, spelling
from verify.syntax.latex.heads import ANTIDERIVATIVE
from verify.syntax.latex.operators import (
    INTEGRALS,
    first_term,
    is_d,
    over,
    variable_at,
    variable_of,
)
from verify.syntax.tree import Call, Name, Node, rewritten, walk

if TYPE_CHECKING:
    from verify.syntax.latex.parser import Parser

_MEASURES = ("mu", "nu", "P", "Q", "F", "G", "W", "B", "P_bb", "Q_bb")
"""Letters that, after d, name a measure unless the integrand has them."""
_TIMES = ("s", "t", "u", "r", "tau")
_OMITTED_RANGES: dict[str, tuple[Node | int, ...]] = {
    "none": (),
    "the whole line": (Call("negate", (Name("inf"),)), Name("inf")),
    "0 to ∞": (0, Name("inf")),
    "0 to 1": (0, 1),
}
"""What an integral without ends may run over."""


def _differential_at(row: Row, index: int, is_upright: bool) -> bool:
    atom, after = row[index], row[index + 1 : index + 2]
    if not (is_differential(atom) and after and (atom.font or not is_upright)):
        return False
    is_marked = bool(atom.font) or atom.space >= tex.THIN
    return (after[0].kind == "letter" and not is_differential(after[0])) or (
        is_marked and after[0].is_fence("()", "[]")
    )


def _without_differential(parser: "Parser", operator: Atom, cursor: Cursor) -> tuple[Row, Row]:
    """Take the integrand and its differential, apart. Inner integrals keep their differentials."""
    row, pending = cursor.rest, 0
    is_upright = any(is_differential(atom) and atom.font for atom in row)
    for index, atom in enumerate(row):
        top = (
            atom.parts[0]
            if atom.text == "\\frac" and not (atom.parts[1] and is_d(atom.parts[1][0]))
            else []
        )
        above = [k for k in range(len(top)) if _differential_at(top, k, is_upright)]
        is_here = _differential_at(row, index, is_upright)
        pending += INTEGRALS.get(atom.text, 0) - is_here - len(above)
        if atom.is_relation:
            break
        if pending >= 0:
            continue
        one = Atom("number", "1", atom.start, atom.start)
        if above:
            place = above[pending]
            rest = [*top[:place], *top[place + 2 :]] or [one]
            found, kept, after = (
                top[place : place + 2],
                [replace(atom, parts=(rest, atom.parts[1]))],
                index + 1,
            )
        else:
            is_measure = (
                row[index + 2 :] and row[index + 2].is_fence("()") and not row[index + 2].space
            )
            after = index + 2 + bool(is_measure and len(row[index + 2].parts[0]) == 1)
            found, kept = row[index:after], []
        is_divided = row[after:] and row[after].is_sign("/")
        tail = first_term([one, *row[after:]])[1:] if not index or is_divided else []
        head = [*row[:index], *kept]
        head = head[:-1] if head and head[-1].is_sign("*") else head
        cursor.rest, cursor.stop = row[after + len(tail) :], row[after + len(tail) - 1].stop
        is_bare = not head and not (tail and parser.starts_factor(tail[0]))
        return [*[one] * is_bare, *head, *tail], found
    raise parser.context.unreadable(operator, "this integral has no differential, such as dx")


def _has_ends_of_its_own(
    parser: "Parser", bracket: Atom, body: Node, change: Node, variable: Node, ends: ranges.Range
) -> bool:
    """Whether the ends are values of the bracket, as in ∫₋₁¹ d(cos θ), and not of its variable."""
    if variable in walk(rewritten(body, lambda part: Name("inf") if part == change else part)):
        return False
    is_likely = change.free.isdisjoint(ends.start.free | ends.stop.free)
    readings = ("the ends are the bracket's", "they are its variable's")[:: 1 if is_likely else -1]
    return parser.context.picks_second("ends", bracket, *readings) != is_likely


def read(parser: "Parser", operator: Atom, cursor: Cursor) -> Node:
    if INTEGRALS[operator.text] > 1:
        inner = "\\int" if operator.text == "\\iint" else "\\iint"
        region = [Atom("text", "", operator.start, operator.stop)]
        cursor.rest.insert(0, replace(operator, text=inner, below=region, above=None))
        operator = replace(operator, below=operator.below or region)
    integrand, (d, of, *measured) = _without_differential(parser, operator, cursor)
    body, span = parser.formula(integrand, d), parser.span(operator, cursor)
    found = ranges.of_a_set(parser, operator.below or [])
    if operator.below and operator.above:
        *named, lower = split(operator.below, "=")
        if named and of.kind == "letter" and letters_in(named[0])[:1] != (Name(spelling(of)),):
            raise parser.context.unreadable(of, "the ends of this integral name another variable")
        found = ranges.Range(
            None, parser.formula(lower, operator), parser.formula(operator.above, operator)
        )
    measure = "".join(parser.context.source([d, of]).split())
    if of.kind == "letter" and [atom.text in _TIMES for atom in of.below or ()] == [True]:
        return over(parser, f"stochastic integral {measure}", operator, body, [], span)
    letters = letters_in(integrand)
    is_measure = spelling(of) in _MEASURES and letters and Name(spelling(of)) not in letters
    if measured or d.above or of.above or is_measure:
        variables = [
            variable_at(parser, each) for each in (measured[0].parts[0] if measured else [of])
        ]
        return over(parser, f"integral {measure}", operator, body, variables, span)
    if of.kind == "fence":
        change = parser.formula(of.parts[0], of)
        variable = variable_of(parser, change, of, (found.start, found.stop) if found else ())
        if found and _has_ends_of_its_own(parser, of, body, change, variable, found):
            body = rewritten(body, lambda part: variable if part == change else part)
        else:
            slope = parser.call("diff", span, change, variable)
            body = parser.call("multiply", span, parser.call("group", span, body), slope)
    else:
        variable = variable_at(parser, of)
    if found and not found.is_whole:
        return parser.call("integral", span, body, variable, found.start, found.stop)
    if operator.below or operator.above:
        return over(parser, "integral", operator, body, [variable], span)
    doubt = Doubt("range", span, list(_OMITTED_RANGES), is_settled=True)
    if ends := list(_OMITTED_RANGES.values())[parser.context.choose(doubt)]:
        return parser.call("integral", span, body, variable, *ends)
    return parser.call(ANTIDERIVATIVE, span, body, variable)
