"""Cut a display into chains: formulas with relation signs between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from verify.documents import prose
from verify.documents.passages import Formula
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Row
from verify.syntax.latex.layout import layout

SYMBOL = r"\s*\\?[A-Za-z]+(?:_\w|_\{\w+\})?\s*"
_MOST_LISTED = 40
_MOST_TRAILING = 200
MAX_LENGTH = 20_000
_OPERATORS = ("+", "-", "±", "∓", "*", "/")
_BREAKS = (",", ";", ".", ":", "⇒", "\\forall", "\\exists", "\\land", "\\wedge", "\\Leftarrow")
"""Signs that end a chain."""
_UNSHOWN = re.compile(
    r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)(?![a-z])|(?<!\\)&|\\\\(?:\[[^\]]*\])?"
)
"""Markup that is no part of a formula: labels, tags, alignment marks and line breaks."""
_WORDY_TAG = re.compile(
    r"\s*(?:\\label\s*\{[^{}]*\}\s*)?\\tag\*?\s*\{([^{}]*(?:[a-z]{2}|[<>=])[^{}]*)\}"
)
_BRACE = re.compile(r"\\.|[{}]")


_CONSTANT = re.compile(r"(?=.*([1-9]|\\pi))(\\([dt]?frac|sqrt|pi|pm)|[^A-Za-z\\])+")


def letters(source: str) -> set[str]:
    """Its letters and commands, with and without a numbered index. They stand in for unparsed symbols."""
    found = re.findall(r"(\\[A-Za-z]+|[A-Za-z])(?:_\{?(\d+))?", source)
    return {name for letter, index in found for name in (letter, letter + index)}


@dataclass(frozen=True)
class Sign:
    text: str
    file: str
    line: int
    start: int
    stop: int
    is_noted: bool
    """Whether something stands over it, such as the number of an equation that it uses."""


@dataclass(frozen=True)
class Chain:
    sides: tuple[str, ...]
    signs: tuple[Sign, ...]
    lead: str
    """The words before it."""
    trail: str
    """The source of the rest of its formula and of its sentence."""
    opening: str
    """The source of its sentence before its formula."""
    sentence: int
    is_inline: bool
    starts_a_line: bool
    last_listed: str
    """The last of further values, as the n of i = 1, …, n, or "" if none follow."""
    doubtful: frozenset[int]
    """The indices of the sides whose start or end is only a guess."""
    is_later_case: bool
    """Whether it is a line that takes its first side from another case above it."""

    @property
    def text(self) -> str:
        signs = ["", *(sign.text for sign in self.signs)]
        return " ".join(f"{sign} {side}" for sign, side in zip(signs, self.sides, strict=True))


def is_proportion(chain: Chain) -> bool:
    return "propto" in chain.text or any(sign.text == "~" for sign in chain.signs)


def may_choose_units(chain: Chain) -> bool:
    """Whether it gives symbols a number other than 0, as ħ = c = 1 does, and not just for one case."""
    is_stated = chain.is_inline or prose.STATES_A_CONSTRAINT.search(chain.lead)
    has_number = any(map(_CONSTANT.fullmatch, chain.sides))
    is_lasting = prose.LASTS.search(f"{chain.opening} {chain.trail}")
    return bool(
        is_stated and has_number and (is_lasting or not prose.TAKES_A_CASE.search(chain.opening))
    )


@dataclass
class _Draft:
    """A chain whose atoms are still being collected."""

    lead: str
    atoms: Row = field(default_factory=list)
    doubtful: set[int] = field(default_factory=set)
    is_ended: bool = False
    follows_closely: bool = False
    """Whether it begins on the same line as the previous chain."""

    is_later_case: bool = False
    cut_from: "tuple[_Draft, int] | None" = None
    """The chain and the side that stood just before it."""

    @property
    def side(self) -> int:
        """The index of its last side so far."""
        return sum(atom.is_relation for atom in self.atoms)

    def doubt(self) -> None:
        self.doubtful.add(self.side)

    @property
    def has_relation(self) -> bool:
        return any(atom.is_relation for atom in self.atoms)

    @property
    def remark(self) -> str:
        """Its words, were it a remark. A bare condition counts as a "for"."""
        words = " ".join(atom.text for atom in self.atoms)
        return self.lead.strip(" ,.;") or ("for" if self.has_relation else words)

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
    """The atoms' text on one line, with braces added to balance any that the cut split."""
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
    """The content of an array or a braced system that is the whole row; otherwise the row."""
    match [atom for atom in row if not atom.is_sign(",", ".", ";")]:
        case [only] if only.is_fence("{.") or only.text in ("array", "cases", "IEEEeqnarraybox"):
            return _unwrapped(only.parts[0]) if only.parts else row
    return row


def _is_number_of_display(atom: Atom, after: Row, is_apart: bool) -> bool:
    is_last = not after or after[0].is_sign("\\\\")
    is_number = atom.is_fence("()") and [each.kind for each in atom.parts[0]] == ["number"]
    return is_last and is_number and (atom.space == tex.WIDE or is_apart)


def _is_remark(atom: Atom, after: Row) -> bool:
    """Whether it is a condition in brackets, as (x > 0) is after a formula."""
    is_plain = atom.is_fence("()") and not atom.has_scripts
    is_last = not any(each.is_relation for each in after)
    return is_plain and is_last and any(each.is_relation for each in atom.parts[0])


class _Cutter:
    """Assigns a display's atoms to chains, line by line, by its alignment and punctuation."""

    def __init__(self, formula: Formula) -> None:
        self.drafts = [_Draft(formula.lead)]
        self._current, self._text = self.drafts[0], formula.text
        environments = " ".join([formula.environment, *re.findall(r"\\begin\{(\w+)", formula.text)])
        self._is_aligned = "gather" not in environments
        self._is_one_formula = "multline" in environments
        # The cells that one column of equations takes: a &=& b has three, and a &= b two.
        self._stride = (
            3 if "eqnarray" in environments or re.search(r"&\s*=\s*&", formula.text) else 2
        )
        self._columns: dict[int, _Draft] = {}
        """The chain that stands at each point of alignment."""
        self._remark = ""
        """The words at the end of the line before."""

    def _begin(self, lead: str = "", *, is_on_line: bool = True) -> None:
        if self._current.atoms or self._current is not self.drafts[-1]:
            self.drafts.append(
                _Draft(
                    lead, follows_closely=is_on_line, cut_from=(self._current, self._current.side)
                )
            )
        else:
            self._current.follows_closely &= is_on_line
            self._current.lead += f" {lead}"
        self._current = self.drafts[-1]

    def _resume(self, column: int) -> None:
        """Go back to the chain that this column continues, past any remark at the end of a line."""
        related = [draft for draft in self.drafts if draft.has_relation]
        written = [draft for draft in self.drafts if draft.atoms]
        fallback = (
            self._current
            if self._current.atoms and not related
            else (related or written or self.drafts)[-1]
        )
        self._current = self._columns.get(column, fallback)
        is_passed = related and related[-1] is not self._current and len(self._columns) < 2
        if is_passed and not prose.is_aside(related[-1].lead):
            self._current.doubt()

    def _start_line(self, cell: Row, line: Row, column: int) -> None:
        """Decide whether `cell`, the line without its indent, continues a chain or begins a new one."""
        first, current = cell[0], self._current
        if first.is_relation:
            self._resume(column)
        elif not (current.atoms and current.is_open):
            is_indented = line[0].is_sign("&")
            has_own_sign = any(atom.is_relation for atom in cell)
            is_own_line = (
                has_own_sign
                and not is_indented
                and (not self._is_aligned or any(a.is_sign("&") for a in line))
            )
            written = [draft for draft in self.drafts if draft.atoms]
            may_be_own = (
                has_own_sign and first.is_sign("-") and written and written[-1].has_relation
            )
            if may_be_own and not self._is_one_formula:
                is_own_line |= written[-1].is_ended or not is_indented
                if not (written[-1].is_ended or any(atom.is_sign("&") for atom in line)):
                    written[-1].doubt()
            if first.is_sign(*_OPERATORS) and not is_own_line:
                self._resume(column)
                if may_be_own and not self._is_one_formula:
                    self._current.doubt()
            elif current.has_relation and not has_own_sign and not is_indented:
                self._begin()
            elif is_own_line or not current.atoms or (has_own_sign and current.has_relation):
                self._begin(is_on_line=False)
            elif first.kind != "text" and not first.is_sign(*_BREAKS):
                current.doubt()
        elif first.is_sign(*_OPERATORS) and current.atoms[-1].text == first.text:
            current.atoms.pop()  # some repeat a sign after a line's end

    def add_line(self, line: Row) -> None:
        """Add a line. If it and the line before are two cases, each gets a chain of its own."""
        known = len(self.drafts)
        self._add_cells(line)
        remark = " ".join(d.remark for d in self.drafts[known:] if d.follows_closely)
        first = next((atom for atom in line if not atom.is_sign("&")), None)
        if first and first.kind == "text":
            remark = " ".join(atom.text for atom in line if atom.kind == "text")
        elif line and (tag := _WORDY_TAG.match(self._text, line[-1].stop)):
            remark = "for" if tag[1].startswith("$") else tag[1]
        if first and first.is_relation and prose.are_cases(self._remark, remark):
            self._branch(first, known)
        self._remark = remark if line else self._remark

    def _branch(self, sign: Atom, place: int) -> None:
        """Move `sign` and what follows it to a new chain at `place`, with the same first side."""
        for old in self.drafts[:place]:
            signs = [k for k, atom in enumerate(old.atoms) if atom.is_relation]
            if cut := next((k for k in signs[1:] if old.atoms[k] is sign), None):
                new = _Draft(
                    "", [*old.atoms[: signs[0]], *old.atoms[cut:]], {0}, is_later_case=True
                )
                old.atoms, old.doubtful = old.atoms[:cut], {0, *old.doubtful}
                self.drafts.insert(place, new)
                self._columns = {k: new if d is old else d for k, d in self._columns.items()}
                self._current = new if self._current is old else self._current

    def _add_cells(self, line: Row) -> None:
        marks, column, is_first, goes_on = 0, 0, True, False
        for index, atom in enumerate(line):
            marks += atom.is_sign("&")
            cell, follows_mark = line[index:], index > 0 and line[index - 1].is_sign("&")
            is_far_right = follows_mark and marks > 1 and not is_first
            if atom.is_sign("&") or _is_number_of_display(atom, cell[1:], is_far_right):
                continue
            is_new_column, column = marks // self._stride > column, marks // self._stride
            is_joining = atom.is_relation or atom.is_sign(*_OPERATORS)
            is_below_own = follows_mark and line[index - 2].is_sign("&") and column in self._columns
            if is_first:
                self._start_line(cell, line, column)
                goes_on = is_joining and bool(self._current.atoms or atom.is_relation)
            elif column and is_below_own and (atom.is_relation or (goes_on and is_joining)):
                self._resume(column)
            elif follows_mark or atom.space == tex.WIDE:
                starts_column = is_new_column and marks % self._stride == 0
                self._after_a_gap(cell, starts_column=starts_column, goes_on=goes_on)
            is_first = False
            if self.drafts[1:] and not self._current.atoms and _is_remark(atom, cell[1:]):
                self._current.lead = ","
                self._add(*atom.parts[0])
            else:
                self._add(atom)
            is_aligned = follows_mark and marks % self._stride == 1 and self._current.atoms
            if is_aligned and self._columns.get(column - 1) is not self._current:
                self._columns[column] = self._current

    def _after_a_gap(self, cell: Row, *, starts_column: bool, goes_on: bool) -> None:
        """Decide whether `cell`, after an & or a wide space within a line, begins a new chain."""
        first, current = cell[0], self._current
        if first.is_relation:
            if goes_on:  # it may go on with another column
                current.doubt()
        elif current.is_open:
            return
        elif not first.is_sign(*_OPERATORS):
            if starts_column or current.has_relation or first.space == tex.WIDE:
                self._begin()
        elif (
            first.is_sign("-")
            and (starts_column or current.has_relation)
            and any(atom.is_relation for atom in cell)
        ):
            if not starts_column and any(atom.text == "=" for atom in cell):
                current.doubt()
            self._begin()
        else:
            current.doubt()  # as "+ 1" in the margin says what is done to both sides

    def _add(self, *atoms: Atom) -> None:
        for atom in atoms:
            if atom.kind == "text" or (atom.is_sign(*_BREAKS) and not atom.side):
                self._current.is_ended |= atom.kind == "sign"
                self._begin(atom.text)
            else:
                self._current.atoms.append(atom)


def _is_cut(before: _Draft, after: _Draft) -> bool:
    r"""Whether two drafts may be parts of one formula, as in 0,5 or 3:4 or `2 \text{ kJ}`."""
    words, is_close = after.lead.strip(), after.follows_closely
    if not (is_close and before.atoms) or prose.GLOSS.match(words):
        return is_close and words == "," and bool(after.atoms) and not after.has_relation
    if words == "⇒":
        return not after.has_relation
    is_remark = bool(prose.CONNECTS.match(words)) and words != ":"
    return not is_remark or (bool(after.atoms) and not after.has_relation and words in ("", "."))


def chains(formula: Formula) -> list[Chain]:
    """The chains in a formula. An expression without a relation is a chain with no signs."""
    cutter, row = _Cutter(formula), _unwrapped(layout(formula.text))
    breaks = [-1, *(k for k, atom in enumerate(row) if atom.is_sign("\\\\")), len(row)]
    for start, stop in pairwise(breaks):
        cutter.add_line(row[start + 1 : stop])
    drafts = [draft for draft in cutter.drafts if draft.atoms or draft.lead.strip(" ,.;")]
    for after in drafts:
        if after.cut_from and _is_cut(before := after.cut_from[0], after):
            before.doubtful.add(after.cut_from[1])
            after.doubtful |= set() if before.has_relation else {0}
    found = []
    for place, draft in enumerate(drafts):
        places = [k for k, atom in enumerate(draft.atoms) if atom.is_relation]
        pieces = (draft.atoms[a + 1 : b] for a, b in pairwise([-1, *places, len(draft.atoms)]))
        sides = tuple(_joined(formula.text, piece) for piece in pieces)
        signs = tuple(
            Sign(
                atom.text,
                *formula.token_at(atom.stop - 1)[1:],
                atom.start,
                atom.stop,
                bool(atom.accents),
            )
            for atom in map(draft.atoms.__getitem__, places)
        )
        following = (drafts[k] for k in range(place + 1, min(place + _MOST_LISTED, len(drafts))))
        listed = list(takewhile(_is_listed, following))
        starts_with_sign = (
            draft is not drafts[0] and draft.atoms and draft.atoms[0].is_sign("+", "*", "/")
        )
        end = draft.atoms[-1].stop if draft.atoms else len(formula.text)
        doubtful = frozenset(draft.doubtful | ({0} if starts_with_sign else set()))
        found.append(
            Chain(
                sides,
                signs,
                draft.lead,
                f"{formula.text[end : end + _MOST_TRAILING]} {formula.trail}",
                formula.sentences[-1],
                formula.sentence,
                not formula.environment,
                not draft.follows_closely,
                _joined(formula.text, listed[-1].atoms) if listed else "",
                doubtful,
                draft.is_later_case,
            )
        )
    return list(_distributed(found))


def _is_subject(side: str) -> bool:
    return bool(re.fullmatch(SYMBOL, re.sub(r"\||\\[lr]?vert", "", side)))


def _shared(run: list[Chain]) -> list[Chain] | None:
    """The conditions on each symbol in a run such as a, b > 0 or 0 ≤ a, b ≤ 1, if it is one."""
    first, *_, last = run
    subjects = [first.sides[-1], *(chain.sides[0] for chain in run[1:])]
    below, above = ([sign.text for sign in each.signs] for each in (first, last))
    if not (all(map(_is_subject, subjects)) and len(above) == 1 and above[0] in "<>≤≥∈"):
        return None
    is_sandwich = len(below) == 1 and {*below, *above} <= {*"<≤"}
    is_bound = re.fullmatch(r"-.*|[\s\d.]*(\\pi)?", first.sides[0])
    if below and not (is_sandwich and is_bound and last.sides[1] not in subjects):
        return None
    return [
        replace(
            last,
            sides=(*first.sides[:-1], subject, last.sides[1]),
            signs=(*first.signs, *last.signs),
            lead=chain.lead or ",",
        )
        for chain, subject in zip(run, subjects, strict=True)
    ]


def _distributed(found: list[Chain]) -> Iterator[Chain]:
    """The chains, with a condition that a list of symbols shares given to each."""
    place = 0
    while place < len(found):
        run = [found[place]]
        for other in takewhile(
            lambda c: c.lead.strip() == ",", found[place + 1 : place + _MOST_LISTED]
        ):
            run.append(other)
            if other.signs:
                break
        shared = (run[1:] and _shared(run)) or run[:1]
        yield from shared
        place += len(shared)


def _is_listed(draft: _Draft) -> bool:
    return draft.lead.strip() == "," and bool(draft.atoms) and not draft.has_relation


def _joined(text: str, atoms: Row) -> str:
    """The text of a side that may span lines, without the remarks and columns in between."""
    runs: list[Row] = []
    for atom in atoms:
        between = text[runs[-1][-1].stop : atom.start] if runs else "\\\\"
        if "\\\\" in between:
            runs.append([])
        runs[-1].append(atom)
    return " ".join(_side(text, run) for run in runs)
