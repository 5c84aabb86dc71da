"""What stands in brackets or in a grid: groups, absolute values, means, cases and matrices."""

from dataclasses import replace
from typing import TYPE_CHECKING

from verify.syntax.latex import applications, operators
from verify.syntax.latex.atoms import Atom, Row, is_list, split
from verify.syntax.tree import Call, Node, has_head

if TYPE_CHECKING:
    from verify.syntax.latex.parser import Parser

_GROUPS = ("()", "[]", "{}")
_FUNCTIONS = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}
_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix")
_CASES = ("cases", "dcases", "rcases")
_OTHERWISE = ("otherwise", "else", "elsewhere")
_CONDITION = ("if", "for", "when", "whenever")


def read(parser: "Parser", atom: Atom) -> Node:
    (content,), span = atom.parts, parser.context.span(atom, atom.end)
    is_grid = len(content) == 1 and content[0].kind == "environment"
    if atom.kind == "environment" and atom.text in _CASES:
        node: Node = _cases(parser, atom, content)
    elif atom.is_fence("{.") and is_grid:
        node = _cases(parser, atom, content[0].parts[0])
    elif atom.kind == "environment" and atom.text in _MATRICES:
        node = _matrix(parser, atom)
    elif atom.kind == "environment":
        raise parser.context.unreadable(atom, f"the environment {atom.text} is not known")
    elif atom.is_fence("⟨⟩"):
        return parser.scripted(
            applications.mean(parser, atom, atom, atom.below), replace(atom, below=None)
        )
    elif atom.is_fence("[]") and atom.below and atom.above:
        return operators.evaluated(
            parser, parser.formula(content, atom), atom, parser.context.span(atom)
        )
    elif atom.text not in (*_GROUPS, *_FUNCTIONS) or is_list(content):
        return parser.unread([atom], "a list, a set, an interval or a norm has no meaning here")
    else:
        node = parser.formula(content, atom)
        head = "det" if is_grid and atom.text == "||" else _FUNCTIONS.get(atom.text, "group")
        node = node if has_head(node, "list") and head == "group" else parser.call(head, span, node)
    return parser.scripted(node, atom)


def _lines(content: Row) -> list[list[Row]]:
    return [split(line, "&") for line in split(content, ["\\\\"]) if line]


def _matrix(parser: "Parser", atom: Atom) -> Node:
    span = parser.context.span(atom, atom.end)
    rows = (
        parser.call("list", span, *(parser.formula(cell, atom) for cell in line))
        for line in _lines(atom.parts[0])
    )
    matrix = parser.call("list", span, *rows)
    return parser.call("det", span, matrix) if atom.text == "vmatrix" else matrix


def _trimmed(row: Row) -> Row:
    while row and row[-1].is_sign(",", ".", ";", ":"):
        row = row[:-1]
    return row


def _cases(parser: "Parser", atom: Atom, content: Row) -> Call:
    parts: list[Node] = []
    for value, *cells in _lines(content):
        condition = _trimmed([each for cell in cells for each in cell])
        words = (
            condition[0].text.strip(",.: ").lower()
            if condition and condition[0].kind == "text"
            else ""
        )
        if len(parts) % 2 or not condition or not value:
            raise parser.context.unreadable(atom, "each case needs a value and a condition")
        parts.append(parser.formula(_trimmed(value), atom))
        if words not in _OTHERWISE:
            parts.append(parser.relations(condition[words in _CONDITION :], atom))
            if not has_head(parts[-1], "relations"):
                raise parser.context.unreadable(condition[0], "a condition must be a relation")
    if not parts:
        raise parser.context.unreadable(atom, "there is no case")
    return parser.call("cases", parser.context.span(atom, atom.end), *parts)
