"""Cut a display into chains: formulas with relation signs between them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from verify.documents.passages import Formula
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Row
from verify.syntax.latex.layout import layout

MAX_LENGTH = 20_000
_OPERATORS = ("+", "-", "±", "∓", "*", "/")
_BREAKS = (",", ";", ".", ":", "⇒", "\\forall", "\\exists", "\\land", "\\wedge", "\\Leftarrow")
_UNSHOWN = re.compile(
    r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)(?![a-z])|(?<!\\)&|\\\\(?:\[[^\]]*\])?"
)
_BRACE = re.compile(r"\\.|[{}]")


@dataclass(frozen=True)
class Sign:
    text: str
    file: str
    line: int
    start: int
    stop: int


@dataclass(frozen=True)
class Chain:
    sides: tuple[str, ...]
    signs: tuple[Sign, ...]
    lead: str
    """The words before it."""
    is_listing: bool = False
    """Whether more values follow, as in i = 1, …, n."""
    is_guessed: bool = False
    """Whether one of its sides runs over a line's end with no sign to say so."""


@dataclass
class _Draft:
    lead: str
    atoms: Row = field(default_factory=list)
    is_guessed: bool = False
    is_ended: bool = False

    @property
    def has_relation(self) -> bool:
        return any(atom.is_relation for atom in self.atoms)

    @property
    def is_open(self) -> bool:
        """Whether it ends in a sign that needs something after it."""
        last = self.atoms[-1] if self.atoms else None
        return (
            last is None
            or last.is_relation
            or last.is_sign(*_OPERATORS, "\\sum", "\\int", "\\prod")
        )


def _side(text: str, atoms: Row) -> str:
    """As typed, on one line, and with the braces that a cut took from it."""
    typed = text[atoms[0].start : atoms[-1].stop] if atoms else ""
    typed = " ".join(
        (typed if re.search(r"\\(begin|substack)", typed) else _UNSHOWN.sub(" ", typed)).split()
    )
    depth = least = 0
    for brace in _BRACE.findall(typed):
        depth += (brace == "{") - (brace == "}")
        least = min(least, depth)
    return "{" * -least + typed + "}" * (depth - least)


def _unwrapped(row: Row) -> Row:
    """An array or a system in a brace, if it is all there is, only lays out the lines."""
    match [atom for atom in row if not atom.is_sign(",", ".", ";")]:
        case [only] if only.is_fence("{.") or only.text in ("array", "cases", "IEEEeqnarraybox"):
            return _unwrapped(only.parts[0]) if only.parts else row
    return row


def _is_number_of_display(atom: Atom, after: Row) -> bool:
    is_last = not after or after[0].is_sign("\\\\")
    is_number = atom.is_fence("()") and [each.kind for each in atom.parts[0]] == ["number"]
    return is_last and is_number and atom.space == tex.WIDE


class _Cutter:
    def __init__(self, formula: Formula) -> None:
        self.drafts = [_Draft(formula.lead)]
        self._current = self.drafts[0]
        self._is_aligned = formula.environment != "gather" and "{gathered}" not in formula.text
        self._stride = 3 if "eqnarray" in formula.environment else 2
        self._columns: dict[int, _Draft] = {}
        """The chain that stands at each point of alignment."""

    def _begin(self, lead: str = "") -> None:
        if self._current.atoms or self._current is not self.drafts[-1]:
            self.drafts.append(_Draft(lead))
        else:
            self._current.lead += f" {lead}"
        self._current = self.drafts[-1]

    def _resume(self, column: int) -> None:
        """A remark at the end of a line does not end the chain before it."""
        related = [draft for draft in self.drafts if draft.has_relation]
        written = [draft for draft in self.drafts if draft.atoms]
        fallback = (
            self._current
            if self._current.atoms and not related
            else (related or written or self.drafts)[-1]
        )
        self._current = self._columns.get(column, fallback)

    def _start_cell(self, cell: Row, line: Row, column: int, is_first: bool) -> None:
        """`cell` is the rest of the line from here."""
        first, current = cell[0], self._current
        if first.is_relation and (is_first or not current.atoms or column):
            if is_first or column:
                self._resume(column)
        elif is_first and not (current.atoms and current.is_open):
            is_indented = line[0].is_sign("&")
            has_own_sign = any(atom.is_relation for atom in cell)
            is_own_line = (
                has_own_sign
                and not is_indented
                and (not self._is_aligned or any(a.is_sign("&") for a in line))
            )
            if first.is_sign(*_OPERATORS) and not is_own_line:
                self._resume(column)
            elif has_own_sign and (current.has_relation or current.is_ended or is_own_line):
                self._begin()
            elif first.kind != "text" and not first.is_sign(*_BREAKS):
                current.is_guessed = bool(current.atoms)

    def add_line(self, line: Row) -> None:
        marks, is_first, last = 0, True, None
        for index, atom in enumerate(line):
            if atom.is_sign("&"):
                marks += 1
                last = atom
                continue
            follows_mark, last = last is not None and last.is_sign("&"), atom
            if _is_number_of_display(atom, line[index + 1 :]):
                continue
            column = marks // self._stride
            is_new_column = follows_mark and not is_first and marks % self._stride == 0
            is_late_sign = follows_mark and marks > self._stride and line[index - 2].is_sign("&")
            if is_first or (is_late_sign and atom.is_relation):
                self._start_cell(line[index:], line, column, is_first)
            elif (
                not self._current.is_open and not atom.is_relation and not atom.is_sign(*_OPERATORS)
            ):
                if is_new_column or atom.space == tex.WIDE:
                    self._begin()
            elif is_new_column and atom.is_sign("-") and not self._current.is_open:
                self._begin()
            is_first = False
            self._add(atom)
            if follows_mark and marks % self._stride == 1 and self._current.atoms:
                self._columns[column] = self._current

    def _add(self, atom: Atom) -> None:
        if atom.kind == "text" or (atom.is_sign(*_BREAKS) and not atom.side):
            self._current.is_ended = True
            self._begin(atom.text)
        else:
            self._current.atoms.append(atom)


def chains(formula: Formula) -> list[Chain]:
    """Also formulas that stand alone, which have no signs."""
    cutter, row = _Cutter(formula), _unwrapped(layout(formula.text))
    breaks = [-1, *(k for k, atom in enumerate(row) if atom.is_sign("\\\\")), len(row)]
    for start, stop in pairwise(breaks):
        cutter.add_line(row[start + 1 : stop])
    found, drafts = (
        [],
        [draft for draft in cutter.drafts if draft.atoms or draft.lead.strip(" ,.;")],
    )
    for draft, after in zip(drafts, [*drafts[1:], None], strict=False):
        places = [k for k, atom in enumerate(draft.atoms) if atom.is_relation]
        pieces = (draft.atoms[a + 1 : b] for a, b in pairwise([-1, *places, len(draft.atoms)]))
        signs = (
            Sign(atom.text, *formula.token_at(atom.stop - 1)[1:], atom.start, atom.stop)
            for atom in map(draft.atoms.__getitem__, places)
        )
        is_listing = bool(
            after and after.lead.strip() == "," and after.atoms and not after.has_relation
        )
        sides = tuple(_joined(formula.text, piece) for piece in pieces)
        found.append(Chain(sides, tuple(signs), draft.lead, is_listing, draft.is_guessed))
    return found


def _joined(text: str, atoms: Row) -> str:
    """Without the remarks and other columns that stand between its lines."""
    runs: list[Row] = []
    for atom in atoms:
        between = text[runs[-1][-1].stop : atom.start] if runs else "\\\\"
        if "\\\\" in between:
            runs.append([])
        runs[-1].append(atom)
    return " ".join(_side(text, run) for run in runs)
