"""A set of named results that are computed only when they are read."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from types import MethodType
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

import sympy as sp

from verify.errors import Undecided
from verify.exclusion import LOCK, exclusive
from verify.formulas.escaping import latex_text
from verify.formulas.printer import to_text
from verify.numerics.closed_forms import is_readable
from verify.numerics.quantity import (
    MAX_DIGITS,
    Encloser,
    Evidence,
    Quantity,
    bits_for,
    check_digits,
    from_exact,
    settle,
)

TableRow: TypeAlias = dict[str, Quantity | int | str | None]
Entry: TypeAlias = Quantity | int | str | tuple[str | int, ...] | list[TableRow] | None


class Results:
    """Each key is a cached property. It is None where undefined, and then a note says why."""

    LABELS: ClassVar[dict[str, str]]
    """The LaTeX name of each key, in the order in which they are shown."""

    _arguments: tuple[object, ...]
    _own_symbols: tuple[sp.Symbol, ...] = ()
    """The caller's SymPy symbols, in which formulas are handed back."""

    def __new__(cls, *arguments: object) -> Self:
        results = super().__new__(cls)
        results._arguments = arguments
        return results

    if not TYPE_CHECKING:

        def __getattribute__(self, name):
            """Results are computed as they are read, which must be one thread at a time."""
            if name[0] == "_":
                return object.__getattribute__(self, name)
            with LOCK:
                # Python 3.11 gives each cached property a lock of its own, which could deadlock with ours.
                maker = getattr(type(self), name, None)
                if isinstance(maker, cached_property) and name not in vars(self):
                    vars(self)[name] = maker.func(self)
                found = object.__getattribute__(self, name)
            return exclusive(found) if isinstance(found, MethodType) else found

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle what was asked and what has been answered. The work in between holds Arb balls."""
        kept = (*self.LABELS, "_notes", "_undecided", "_waiting")
        return type(self), self._arguments, {key: v for key, v in vars(self).items() if key in kept}

    def __init__(self, digits: int, max_digits: int = MAX_DIGITS) -> None:
        self.digits = min(check_digits(digits), max_digits)
        self.bits = bits_for(self.digits)
        self._notes: dict[str, list[str]] = {}
        self._undecided: dict[str, str] = {}
        self._waiting: set[str] = set()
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
        self._waiting.add(key)

    def absence(self, key: str) -> str:
        """Why this result is None, in a word or two."""
        if key in self._undecided:
            return "cannot tell"
        return "depends on the parameters" if key in self._waiting else "undefined"

    def _formula(self, formula: sp.Expr) -> Quantity:
        """The formula as a result, in the caller's symbols or else in ones without assumptions."""
        own = {symbol.name: symbol for symbol in self._own_symbols}
        plain = {s: own.get(s.name, sp.Symbol(s.name)) for s in formula.atoms(sp.Symbol)}
        return from_exact(formula.xreplace(plain), self.digits)

    def _result(
        self,
        key: str,
        closed: sp.Expr | None,
        enclose: Encloser | None,
        evidence: Callable[[], Evidence],
        provided: Collection[sp.Expr] = (),
        *,
        by_quadrature: bool,
    ) -> Quantity | None:
        """A result from its closed form, else from `enclose`, which is None for a family."""
        if closed is not None and closed.free_symbols:
            self._note("parameters", "Free parameters stand for positive numbers.")
        if closed is not None and (closed.free_symbols or is_readable(closed)):
            if conditions := sorted({to_text(_without_positive_factors(c)) for c in provided}):
                self._note(
                    key,
                    f"The formula is derived where these are positive: {', '.join(conditions)}.",
                )
                # Elsewhere `subs` gives nan, and not a number that looks right.
                closed = sp.Piecewise((closed, sp.And(*(c > 0 for c in provided))))
            return self._formula(closed)
        if enclose is None:
            self._needs_values(key)
            return None
        return settle(enclose, self.digits, evidence(), by_quadrature=by_quadrature)

    def entries(self, keys: Iterable[str] | None = None) -> dict[str, Entry]:
        """These results, or all. One that cannot be decided is None here and is listed in `undecided`."""
        entries: dict[str, Entry] = dict.fromkeys(self.keys() if keys is None else keys)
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
        return self.undecided_among(self.keys())

    def undecided_among(self, keys: Iterable[str]) -> dict[str, str]:
        return {key: self._undecided[key] for key in self.entries(keys) if key in self._undecided}

    @property
    def notes(self) -> dict[str, str]:
        """Why a result is undefined, and what else a reader should know about it."""
        return self.notes_on(self.keys())

    def notes_on(self, keys: Iterable[str]) -> dict[str, str]:
        shown = self.entries(keys)
        keys = [*(key for key in self._notes if key not in self.LABELS), *shown]
        return {key: " ".join(self._notes[key]) for key in keys if key in self._notes}

    def __repr__(self) -> str:
        listed = ", ".join(f"{key}={entry}" for key, entry in self.entries().items())
        return f"{type(self).__name__}({listed})"

    def latex(self) -> str:
        """An `aligned` environment, which needs amsmath and amssymb."""
        rows = (
            f"{self.LABELS[key]} &{'=' if isinstance(entry, Quantity | int) else ':'} "
            + _latex(self.absence(key) if entry is None else entry)
            for key, entry in self.entries().items()
        )
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def _without_positive_factors(condition: sp.Expr) -> sp.Expr:
    return sp.Mul(*(f for f in sp.Mul.make_args(sp.factor(condition)) if not f.is_positive))


def _latex(entry: Entry) -> str:
    if isinstance(entry, Quantity):
        return entry.latex()
    if isinstance(entry, list) and entry:
        lines = [
            " & ".join(map(_latex, row)) for row in (entry[0], *(row.values() for row in entry))
        ]
        return rf"\begin{{array}}{{{'l' * len(entry[0])}}}" + r" \\ ".join(lines) + r"\end{array}"
    if isinstance(entry, tuple):
        entry = "; ".join(map(str, entry)) or "none"
    return rf"\text{{{latex_text('' if entry is None else str(entry))}}}"
