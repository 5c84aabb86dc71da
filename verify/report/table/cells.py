"""A table once it is computed: plain data, from which every format is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Literal, TypeAlias, TypedDict

import sympy as sp

from verify.formulas.printer import to_text
from verify.numerics.quantity import Quantity, from_exact

_DIGITS_OF_A_FLOAT = 15


class NumberCell(TypedDict):
    value: str | None
    exact: str | None
    evidence: str
    latex: str | None
    """The closed form in LaTeX."""


Cell: TypeAlias = NumberCell | int | str | list[str] | None


class Computed(TypedDict):
    """One row's results, as a journal keeps them."""

    cells: dict[str, Cell]
    notes: dict[str, str]
    undecided: list[str]
    failed: list[str]


def number(quantity: Quantity) -> NumberCell:
    exact = quantity.exact
    return {
        "value": quantity.text,
        "exact": None if exact is None else to_text(exact),
        "evidence": quantity.evidence,
        "latex": None if exact is None else sp.latex(exact),
    }


def grid_cell(value: sp.Expr, digits: int) -> Cell:
    """The cell for a grid value. A terminating decimal is shown in full, whatever `digits` is."""
    if not value.is_number:
        return str(value)
    cell = number(from_exact(value, digits))
    places = value.q.bit_length() if value.is_Rational else 0
    if value.is_Rational and 10**places % value.q == 0:
        decimal = f"{Decimal(f'{value * 10**places}e-{places}'):f}".rstrip("0").rstrip(".")
        cell["value"] = decimal
    return cell


def has_closed_form(cell: NumberCell) -> bool:
    """Whether its closed form says more than its digits."""
    if cell["exact"] is None or cell["value"] is None:
        return cell["value"] is None
    numerator, _, denominator = cell["exact"].partition("/")
    if not (numerator.lstrip("-") + denominator).isdigit():
        return True
    return bool(sp.Rational(cell["exact"]) != sp.Rational(cell["value"]))


@dataclass(frozen=True)
class Record:
    """A row with its law and its grid point."""

    place: str
    """How a footnote names it."""
    cells: dict[str, Cell]
    notes: dict[str, str]
    undecided: Sequence[str]
    failed: Sequence[str]

    def absence(self, key: str) -> str:
        """Why a cell has no value."""
        return (
            "failed"
            if key in self.failed
            else "cannot tell"
            if key in self.undecided
            else "undefined"
        )

    def remarks(self) -> dict[str, list[str]]:
        """Each note, with the columns that it is about."""
        keys: dict[str, list[str]] = {}
        for key, note in self.notes.items():
            keys.setdefault(note, []).append(key)
        return keys

    def in_words(self) -> str:
        return " ".join(f"{', '.join(keys)}: {note}" for note, keys in self.remarks().items())


def consecutive(rows: Sequence[int]) -> list[list[int]]:
    """Increasing row numbers, split into runs without a gap."""
    runs = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    return [[row for _, row in run] for _, run in runs]


ClosedForms = Literal["short", "all", "none"]

_LONGEST = {"short": 24, "all": 10**6, "none": 0}
"""The longest closed form, in characters, that each choice shows."""


@dataclass(frozen=True)
class Sheet:
    labels: Mapping[str, str]
    """The columns in order, each with its name in LaTeX."""
    records: Sequence[Record]
    closed_forms: ClosedForms

    def shows_closed_form(self, cell: NumberCell) -> bool:
        is_short = len(cell["exact"] or "") <= _LONGEST[self.closed_forms]
        return cell["value"] is None or (is_short and has_closed_form(cell))

    def lines(
        self, text: Callable[[str], str], number: Callable[[str | None, NumberCell | None], str]
    ) -> list[list[str]]:
        """The cells, given how to write text, and how to write digits with a closed form."""

        def written(record: Record, key: str) -> str:
            cell = record.cells[key]
            if isinstance(cell, dict):
                return number(cell["value"], cell if self.shows_closed_form(cell) else None)
            if isinstance(cell, list):
                return text(", ".join(cell) or "none")
            return text(record.absence(key) if cell is None else str(cell))

        return [[written(record, key) for key in self.labels] for record in self.records]

    def notes(self) -> dict[tuple[tuple[str, ...], str], list[int]]:
        """For each note and the columns that it is about, the rows that have it."""
        rows: dict[tuple[tuple[str, ...], str], list[int]] = {}
        for row, record in enumerate(self.records):
            for note, keys in record.remarks().items():
                rows.setdefault((tuple(keys), " ".join(note.split())), []).append(row)
        return rows

    def footnotes(self) -> Iterator[str]:
        for (columns, note), where in self.notes().items():
            yield f"{', '.join(columns)} [{self._listed(where)}]: {note}"

    def _listed(self, rows: list[int]) -> str:
        if len(rows) == len(self.records):
            return "every row"
        places = ([self.records[row].place for row in run] for run in consecutive(rows))
        return "; ".join(f"{p[0]} to {p[-1]}" if len(p) > 2 else "; ".join(p) for p in places)


def as_python(cell: Cell, digits: int) -> float | Decimal | int | str | None:
    if isinstance(cell, list):
        return ", ".join(cell)
    if not isinstance(cell, dict):
        return cell
    if cell["value"] is None:
        return cell["exact"]
    text = cell["value"]
    if abs(int(text.partition("e")[2] or 0)) > 10**17:
        return text  # beyond even a Decimal
    fits = digits <= _DIGITS_OF_A_FLOAT and Decimal(repr(float(text))) == Decimal(text)
    return float(text) if fits else Decimal(text)
