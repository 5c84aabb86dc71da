"""The range under a sum, an integral or a supremum."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from verify.syntax.latex.atoms import Atom, Row, split
from verify.syntax.latex.context import spelling
from verify.syntax.tree import Name, Node

if TYPE_CHECKING:
    from verify.syntax.latex.parser import Parser

COUNTERS = "ijklmn"
"""The letters that usually stand for integer indices."""


@dataclass(frozen=True)
class Range:
    variable: Atom | None
    start: Node
    stop: Node
    strict: tuple[bool, bool] = (False, False)
    """Whether the start, and the stop, are excluded."""
    is_whole: bool = False


def _infinity(parser: "Parser", atom: Atom, side: int) -> Node:
    infinity = Name("inf", span=parser.context.span(atom))
    return infinity if side > 0 else parser.call("negate", infinity.span, infinity)


def _is_variable(row: Row) -> bool:
    return len(row) == 1 and row[0].kind == "letter" and not (row[0].above or row[0].font)


def of_a_set(parser: "Parser", row: Row, variable: Atom | None = None) -> Range | None:
    """The range of an interval, ℝ, ℝ₊ or ℤ. None for any other set."""
    if len(row) != 1:
        return None
    (atom,), below, above = row, _infinity(parser, row[0], -1), _infinity(parser, row[0], 1)
    if atom.is_fence("()", "[]", "[)", "(]") and not atom.has_scripts:
        ends = split(atom.parts[0], ",")
        strict = atom.text[0] == "(", atom.text[1] == ")"
        if len(ends) == 2:
            return Range(
                variable, parser.formula(ends[0], atom), parser.formula(ends[1], atom), strict
            )
    marks = "".join(each.text for each in (*(atom.below or ()), *(atom.above or ())))
    if spelling(atom) in ("R_bb", "R_bf") and marks in ("", "+", ">0", "≥0"):
        return Range(variable, parser.zero if marks else below, above)
    is_all_whole = spelling(atom) == "Z_bb" and not marks
    return Range(variable, below, above, is_whole=True) if is_all_whole else None


def under(parser: "Parser", operator: Atom) -> Range | None:
    """The range under an operator. None for a set that is only named, or several variables."""
    below = operator.below or []
    signs = [atom.text for atom in below if atom.is_relation or atom.is_sign(",", ":", "\\\\")]
    parts = split(below, signs)

    def read(row: Row) -> Node:
        return parser.formula(row, operator)

    if signs == ["="] and operator.above and _is_variable(parts[0]):
        return Range(parts[0][0], read(parts[1]), read(operator.above), is_whole=True)
    if operator.above:
        return None
    if signs == ["∈"] and _is_variable(parts[0]):
        return of_a_set(parser, parts[1], parts[0][0])
    if len(signs) == 2 and {*signs} <= {"<", "≤"} and _is_variable(parts[1]):
        return Range(
            parts[1][0], read(parts[0]), read(parts[2]), (signs[0] == "<", signs[1] == "<")
        )
    if signs in (["≥"], [">"]) and _is_variable(parts[0]):
        # i > j runs over pairs of indices, unlike k > n.
        is_pair = _is_variable(parts[1]) and parts[1][0].text in COUNTERS[:4]
        infinity = _infinity(parser, operator, 1)
        return (
            None
            if is_pair
            else Range(parts[0][0], read(parts[1]), infinity, (signs == [">"], False))
        )
    return None


def members(parser: "Parser", operator: Atom) -> tuple[Atom, list[Node]] | None:
    """The variable and its values, if they are listed, as in s = ±1 or s ∈ {0, 1}."""
    match operator.below:
        case [variable, sign, both, size] if (
            sign.is_sign("=") and both.is_sign("±") and not operator.above
        ):
            value = parser.formula([size], operator)
            return variable, [value, parser.call("negate", parser.context.span(size), value)]
        case [variable, sign, listed] if sign.is_sign("∈") and listed.is_fence("{}"):
            items = split(listed.parts[0], ",")
            is_plain = all(
                item and all(a.kind == "number" or a.is_sign("+", "-") for a in item)
                for item in items
            )
            if is_plain and _is_variable([variable]) and not listed.has_scripts:
                return variable, [parser.formula(item, listed) for item in items]
    return None


def variables_under(operator: Atom) -> Row:
    """The variables of a range that is only named: the letters before ∈, = or :, or else all."""
    found: Row = []
    for line in split(operator.below or [], ["\\\\"])[:1]:
        first = split(line, ("∈", "=", ":", "\\subset", "\\subseteq", "→", "↓", "↑"))[0]
        first = first[0].parts[0] if len(first) == 1 and first[0].is_fence("()", "{}") else first
        found += [atom for atom in first if atom.kind == "letter"]
    return found
