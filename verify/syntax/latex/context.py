"""What a formula's reading depends on: the known names, its other parts, and the reader's choices."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest

from verify.errors import InputError, pointing_at
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Row, rows_in
from verify.syntax.latex.layout import layout
from verify.syntax.names import GREEK
from verify.syntax.tree import Name, Span

_LONGEST_WORD = 20


class Unreadable(InputError):
    """The notation is not known."""


@dataclass(frozen=True)
class Doubt:
    """A place that can be read in several ways, the likeliest first."""

    kind: str
    span: Span
    readings: Sequence[str]
    is_settled: bool = False
    """Whether usage leaves no real doubt."""


def spelling(atom: Atom) -> str:
    """The name of a letter or a word, without its scripts."""
    font = [atom.font] * (atom.font not in ("", "upright", "operator"))
    return "_".join([atom.text, *font, *atom.accents])


def letters_in(row: Row) -> tuple[Name, ...]:
    letters = (atom for inner in rows_in(row) for atom in inner if atom.kind == "letter")
    return tuple(dict.fromkeys(Name(spelling(atom)) for atom in letters))


def is_differential(atom: Atom) -> bool:
    return atom.kind == "letter" and spelling(atom) == "d" and atom.below is None


def integration_variables(row: Row) -> set[str]:
    pairs = (pair for inner in rows_in(row) for pair in pairwise(inner))
    return {spelling(b) for a, b in pairs if is_differential(a) and b.kind == "letter"} - {"d"}


def _needs_brackets(fence: Atom) -> bool:
    """Whether a factor would need these brackets: for a sum, fraction, sign or base of a power."""
    (content,) = fence.parts
    is_compound = any(atom.kind in ("sign", "fraction") for atom in content)
    return is_compound or (fence.above is not None and (len(content) > 1 or content[0].has_scripts))


@dataclass(frozen=True)
class Context:
    text: str
    choose: Callable[[Doubt], int]
    """Given a doubt, returns the index of the reading to take."""
    functions: Collection[str] = ()
    numbers: Collection[str] = ()
    variables: Collection[str] = ()
    """The variables of integration in nearby formulas."""
    applied: Collection[str] = ()
    """The symbols that nearby formulas use as functions."""

    @cached_property
    def row(self) -> Row:
        return self._with_words(layout(self.text))

    def span(self, first: Atom, stop: int | None = None) -> Span:
        return Span(self.text, first.start, stop or first.stop)

    def source(self, row: Row) -> str:
        return self.text[row[0].start : row[-1].stop] if row else ""

    def unreadable(self, atom: Atom, message: str) -> InputError:
        return pointing_at(self.text, atom.start, message, Unreadable)

    def picks_second(self, kind: str, atom: Atom, *readings: str, is_settled: bool = False) -> bool:
        """Put a doubt at this atom to `choose`, and say whether it took the second reading."""
        return self.choose(Doubt(kind, self.span(atom), readings, is_settled)) == 1

    def identity(self, atom: Atom) -> str:
        """A symbol's letter and subscript as one key, which needs no parsing."""
        return "_".join([spelling(atom), *(spelling(index) for index in atom.below or ())])

    def _uses(self) -> Iterator[tuple[str, Atom | None]]:
        """Each occurrence of a symbol, with the round bracket just after it, or None."""
        for row in rows_in(self.row):
            for atom, after in zip_longest(row, row[1:]):
                if atom.kind == "letter":
                    is_before = after and after.is_fence("()") and after.space < tex.THIN
                    yield self.identity(atom), after if is_before and after.parts[0] else None

    @cached_property
    def bare(self) -> set[str]:
        """The symbols that stand somewhere without a bracket after them."""
        return {name for name, fence in self._uses() if fence is None}

    @cached_property
    def called(self) -> set[str]:
        """The symbols that stand somewhere before a bracket that a product would not need."""
        return {
            *self.applied,
            *(name for name, fence in self._uses() if fence and not _needs_brackets(fence)),
        }

    @cached_property
    def all_variables(self) -> set[str]:
        return {*self.variables, *integration_variables(self.row)}

    def _with_words(self, row: Row) -> Row:
        """Join italic letters that spell a known name, as in exp(x), into one atom."""
        found: Row = []
        for atom, after in zip_longest(row, row[1:]):
            atom = replace(
                atom,
                parts=tuple(map(self._with_words, atom.parts)),
                below=atom.below and self._with_words(atom.below),
                above=atom.above and self._with_words(atom.above),
            )
            if atom.kind == "word" and len(atom.text) == 2 and atom.text[0] == "d":
                found.append(Atom("letter", "d", atom.start, atom.start, font="upright"))
                atom = replace(atom, kind="letter", text=atom.text[1], font="")
            found.append(atom)
            if _is_italic(atom) and not (after and _continues(atom, after)):
                self._join_last(found, bool(after and after.kind == "fence"))
        return found

    def _join_last(self, row: Row, is_before_bracket: bool) -> None:
        """Join the italic letters that end the row, in place, if they spell a known name."""
        start = len(row) - 1
        while start and len(row) - start < _LONGEST_WORD and _continues(row[start - 1], row[start]):
            start -= 1
        for first in range(
            start, len(row) - 1 if is_before_bracket else min(start + 1, len(row) - 1)
        ):
            word = "".join(atom.text for atom in row[first:])
            is_greek = word in (*GREEK, "pi") and first == start
            is_known = word in tex.OPERATOR_WORDS or word in self.functions or word in self.numbers
            if is_greek and len(word) < 4:
                readings = " ".join(word), f"\\{word}"
                is_known = is_greek = self.picks_second("spelled", row[first], *readings)
            if is_greek or is_known:
                kind, begins = ("letter" if is_greek else "word"), row[first]
                row[first:] = [
                    replace(row[-1], kind=kind, text=word, start=begins.start, space=begins.space)  # type: ignore[arg-type]
                ]
                return


def _is_italic(atom: Atom) -> bool:
    return atom.kind == "letter" and len(spelling(atom)) == 1 and not atom.font


def _continues(atom: Atom, after: Atom) -> bool:
    return _is_italic(atom) and _is_italic(after) and not (atom.has_scripts or after.space)
