"""A set of named results that are computed only when they are read."""

from collections.abc import Collection
from typing import ClassVar, TypeAlias

import sympy as sp
from sympy.printing.latex import latex_escape

from verify.errors import Undecided
from verify.formulas.printer import to_text
from verify.numerics.closed_forms import is_readable
from verify.numerics.quantity import (
    MAX_DIGITS,
    Enclosure,
    Evidence,
    Quantity,
    bits_for,
    check_digits,
    from_exact,
    settle,
)

Entry: TypeAlias = Quantity | int | str | tuple[str, ...] | None


class Results:
    """Each key is a cached property. It is None where undefined, and then a note says why."""

    LABELS: ClassVar[dict[str, str]]
    """The LaTeX name of each key, in the order in which they are shown."""

    def __init__(self, digits: int, max_digits: int = MAX_DIGITS) -> None:
        self.digits = min(check_digits(digits), max_digits)
        self.bits = bits_for(self.digits)
        self._notes: dict[str, list[str]] = {}
        self._undecided: dict[str, str] = {}
        if self.digits < digits:
            self._note(
                "digits", f"The input has double precision, so {max_digits} digits are shown."
            )

    def keys(self) -> list[str]:
        return list(self.LABELS)

    def _note(self, key: str, text: str) -> None:
        if text not in self._notes.setdefault(key, []):
            self._notes[key].append(text)

    def _needs_values(self, key: str) -> None:
        self._note(key, "It needs a value for each parameter.")

    def _result(
        self,
        key: str,
        closed: sp.Expr | None,
        enclose: Enclosure | None,
        evidence: Evidence,
        provided: Collection[sp.Expr] = (),
    ) -> Quantity | None:
        """From the closed form if there is one, else from the enclosure. Free parameters have none."""
        if closed is not None and closed.free_symbols:
            self._note("parameters", "Free parameters stand for positive numbers.")
        if closed is not None and (closed.free_symbols or is_readable(closed)):
            for condition in sorted(map(to_text, provided)):
                self._note(key, f"The formula is derived for {condition} > 0.")
            return from_exact(closed, self.digits)
        if enclose is None:
            self._note(key, "No closed form was found, so it needs a value for each parameter.")
            return None
        return settle(enclose, self.digits, evidence)

    def entries(self) -> dict[str, Entry]:
        """Every result. One that cannot be decided is None here and is listed in `undecided`."""
        entries: dict[str, Entry] = dict.fromkeys(self.keys())
        for key in entries:
            if key not in self._undecided:
                try:
                    entries[key] = getattr(self, key)
                except Undecided as error:
                    self._undecided[key] = str(error)
                    self._note(key, f"Cannot tell: {error}.")
        return entries

    @property
    def undecided(self) -> dict[str, str]:
        self.entries()
        return dict(self._undecided)

    @property
    def notes(self) -> dict[str, str]:
        """Why a result is undefined, and what else a reader should know about it."""
        shown = self.entries()
        keys = [*(key for key in self._notes if key not in self.LABELS), *shown]
        return {key: " ".join(self._notes[key]) for key in keys if key in self._notes}

    def __repr__(self) -> str:
        listed = ", ".join(f"{key}={entry}" for key, entry in self.entries().items())
        return f"{type(self).__name__}({listed})"

    def _repr_latex_(self) -> str:
        rows = (f"{self.LABELS[key]} &: {_latex(entry)}" for key, entry in self.entries().items())
        return "$$\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}$$"


def _latex(entry: Entry) -> str:
    if isinstance(entry, Quantity):
        return entry.latex()
    if isinstance(entry, tuple):
        entry = "; ".join(entry) or "none"
    return rf"\text{{{latex_escape(str(entry or 'undefined'))}}}"
