"""The atoms of a layout, and the matching of brackets among them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from verify.syntax.latex import vocabulary as tex

Kind = Literal[
    "letter", "word", "number", "sign", "text", "empty",
    "fence", "group", "fraction", "root", "accent", "environment",
]  # fmt: skip


@dataclass(frozen=True)
class Atom:
    """One item of a row, with its scripts. A fence is a pair of brackets with its content."""

    kind: Kind
    text: str
    """For a fence, its two brackets."""
    start: int = 0
    stop: int = 0
    end: int = 0
    """The offset at which it would stop without its superscript."""
    parts: "tuple[Row, ...]" = ()
    below: "Row | None" = None
    above: "Row | None" = None
    primes: int = 0
    font: str = ""
    accents: tuple[str, ...] = ()
    side: str = ""
    """For a bracket, "left" or "right" if the author said which."""
    space: int = tex.TOUCHING

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    def is_fence(self, *brackets: str) -> bool:
        return self.kind == "fence" and self.text in brackets

    def is_word(self, *words: str) -> bool:
        return self.kind == "word" and self.text in words

    @property
    def is_relation(self) -> bool:
        return self.is_sign(*tex.RELATIONS, *tex.DEFINING, *tex.OTHER_RELATIONS)

    @property
    def has_scripts(self) -> bool:
        return self.below is not None or self.above is not None or self.primes > 0


Row: TypeAlias = list[Atom]


def rows_in(row: Row) -> Iterator[Row]:
    """The row, and every row nested in its atoms and their scripts."""
    yield row
    for atom in row:
        for inner in (*atom.parts, atom.below, atom.above):
            yield from rows_in(inner) if inner else ()


def split(row: Row, signs: Collection[str]) -> list[Row]:
    pieces: list[Row] = [[]]
    for atom in row:
        if atom.is_sign(*signs):
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return pieces


def is_list(row: Row) -> bool:
    """Whether the row is divided by commas or the like, or by the bar of a condition."""
    return any(atom.is_sign(",", ";", ":", "\\mid", *tex.BARS) and not atom.below for atom in row)


def is_operand(atom: Atom) -> bool:
    """Whether a formula may end with it."""
    if atom.kind == "sign":
        return atom.text in "!%…" or (atom.text == "|" and atom.below is not None)
    return atom.kind != "text" and not atom.is_word(*tex.OPERATOR_WORDS)


def _closes(opening: Atom, atom: Atom, last: Atom) -> bool:
    if atom.text in tex.BARS:
        is_due = atom.side == "right" or (
            not atom.side and last is not opening and is_operand(last)
        )
        return opening.text == atom.text and is_due
    if atom.text == "." and atom.side == "right":
        return opening.text == "{" and last.kind == "environment"
    return atom.text in tex.OPENING.values() and opening.text not in tex.BARS


def fenced(atoms: Row) -> Row:
    """Join each pair of brackets and its content into a fence atom.

    A bracket without a partner stays a sign, as the bar of a conditional probability does.
    """
    row: Row = []
    opened: list[int] = []
    for atom in atoms:
        if atom.kind != "sign":
            row.append(atom)
            continue
        is_closing = atom.text in tex.OPENING.values()
        while opened and is_closing and row[opened[-1]].text not in tex.OPENING:
            opened.pop()
        is_evaluation = False
        if opened and atom.side == "right" and row[opened[-1]].text == ".":
            is_evaluation, _ = atom.below is not None, opened.pop()
        if opened and not is_evaluation and _closes(row[opened[-1]], atom, row[-1]):
            opening, *content = row[opened[-1] :]
            row[opened.pop() :] = [
                replace(
                    atom,
                    kind="fence",
                    text=opening.text + atom.text,
                    start=opening.start,
                    parts=(content,),
                    space=opening.space,
                )
            ]
        elif not (atom.text == "." and atom.side == "right"):
            may_open = atom.text in tex.BARS and atom.side != "right" and not atom.has_scripts
            opened += [len(row)] * (atom.text in tex.OPENING or may_open or atom.side == "left")
            row.append(atom)
    return row


class Cursor:
    """A row that is being read from the left."""

    def __init__(self, row: Row, end: int = 0) -> None:
        bars = [k for k, atom in enumerate(row) if atom.is_sign("|") and atom.side and atom.below]
        self.rest = [
            atom
            for k, atom in enumerate(row)
            if not atom.is_sign("&", "\\\\")
            and not (atom.is_sign(".") and atom.side and k > max(bars, default=-1))
        ]
        """The atoms still to be read, without alignment marks and idle \\left. or \\right."""
        self._end, self.stop = end, 0
        """Where the last atom that was taken ends."""

    def __bool__(self) -> bool:
        return bool(self.rest)

    @property
    def next(self) -> Atom:
        return self.rest[0] if self.rest else Atom("sign", "", self._end, self._end)

    def take(self) -> Atom:
        atom = self.next
        self.rest, self.stop = self.rest[1:], atom.stop
        return atom
