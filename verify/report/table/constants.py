"""The constants of a list of laws, over a grid of parameters."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import TYPE_CHECKING, get_args

import sympy as sp

from verify.curie_weiss.constants import FieldConstants, field_constants
from verify.curie_weiss.equilibrium import CRITICAL
from verify.errors import InputError, Undecided, check_choice
from verify.formulas.escaping import latex_name
from verify.formulas.printer import to_text
from verify.formulas.values import Settings, Value, parameter_name
from verify.laws.adapters import LawLike, as_law
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, check_digits
from verify.numerics.results import Entry
from verify.report.table.cells import (
    Cell,
    ClosedForms,
    Computed,
    Record,
    Sheet,
    as_python,
    grid_cell,
    number,
)
from verify.report.table.formats import FORMATS
from verify.report.table.grid import Grid, GridPoint, grid_points
from verify.runs.workers import Jobs, as_workers
from verify.spiked.constants import NoiseConstants, noise_constants
from verify.syntax.names import spelled_out
from verify.syntax.reader import names_in

if TYPE_CHECKING:
    from verify.report.table.columns import OwnColumns


class ConstantTable(list[dict[str, float | Decimal | int | str | None]]):
    """A list of rows, ready for `pandas.DataFrame`.

    A number is a float where that holds all its digits, and a Decimal otherwise. A cell without a
    value is None, and the row's `notes` say why.
    """

    def __init__(self, labels: Mapping[str, str], records: Sequence[Record], digits: int) -> None:
        super().__init__(
            {key: as_python(cell, digits) for key, cell in record.cells.items()}
            | {"notes": record.in_words()}
            for record in records
        )
        self.labels, self.records = labels, records

    def render(self, format: str = "text", closed_forms: ClosedForms = "short") -> str:
        """As text, csv, json, markdown, latex or latex-document."""
        check_choice("the format", format, FORMATS)
        check_choice("closed_forms", closed_forms, get_args(ClosedForms))
        return FORMATS[format](Sheet(self.labels, self.records, closed_forms))

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True)
class _Request:
    kind: type[FieldConstants] | type[NoiseConstants]
    constants: Callable[..., FieldConstants | NoiseConstants]
    control_names: tuple[str, ...]
    """The spellings of θ or ω."""
    control: Value | None
    options: Mapping[str, object]
    settings: Mapping[str, Value]
    columns: Sequence[str] = ()
    own: "OwnColumns | None" = None

    @property
    def keys(self) -> list[str]:
        return [*self.columns, *(self.own.formulas if self.own else ())]

    def row(self, task: tuple[LawLike, GridPoint]) -> Computed:
        law, point = task
        control = next((point[n] for n in self.control_names if n in point), self.control)
        settings = {n: value for n, value in point.items() if value != CRITICAL} | dict(
            self.settings
        )
        row: Computed = {
            "cells": dict.fromkeys(self.keys),
            "notes": {},
            "undecided": [],
            "failed": [],
        }
        try:
            control = "critical" if control == CRITICAL else control
            results = self.constants(law, control, set=settings, **self.options)
            row["cells"] |= {
                key: _cell(entry) for key, entry in results.entries(self.columns).items()
            }
            row["notes"] = results.notes_on(self.columns)
            row["undecided"] = list(results.undecided_among(self.columns))
            if self.own:
                given = (
                    {}
                    if control is None
                    else {self.control_names[-1]: "theta_c" if control == "critical" else control}
                )
                self.own.fill(
                    row,
                    results,
                    (law, self.options.get("diagonal")),
                    {n: v for n, v in settings.items() if n not in given} | given,
                )
        except (InputError, Undecided) as error:
            row["failed" if isinstance(error, InputError) else "undecided"] = self.keys
            row["notes"] = {"input": str(error).partition("\n")[0]}
        except Exception as fault:  # it must not cost the other rows
            row["undecided"] = self.keys
            row["notes"] = {"input": f"This row met a fault in spinverify: {fault!r}"}
        return row


def _cell(entry: Entry) -> Cell:
    if isinstance(entry, Quantity):
        return number(entry)
    return list(map(str, entry)) if isinstance(entry, tuple | list) else entry


def _columns(
    request: _Request, given: str | Sequence[str] | None, varied: Sequence[str]
) -> list[str]:
    kind, control = request.kind, request.control_names[0]
    has_control = (
        request.control is not None or control in varied or request.control_names[-1] in varied
    )
    if given is None and request.own:
        return []
    if given is None:
        return [key for key in kind.usual_keys(has_control) if key not in {control} & {*varied}]
    typed = given.split(",") if isinstance(given, str) else given
    columns = list(dict.fromkeys(spelled_out(name.strip()) for name in typed if name.strip()))
    # The law and the grid are always shown.
    columns = [key for key in columns if key in kind.LABELS or key not in ("law", *varied)]
    for key in columns or [""] * (not request.own):
        if key not in (known := [name for name in kind.LABELS if name != "phases"]):
            close = difflib.get_close_matches(key, known, n=1)
            hint = f"did you mean {close[0]}? " if close else ""
            raise InputError(f"no column is named {key!r}; {hint}there are {', '.join(known)}")
        if not has_control and key not in kind.usual_keys(False):
            raise InputError(f"the column {key} needs a value of {control}")
    return [key for key in columns if key not in {control} & {*varied}]


def _check_varied(request: _Request, laws: Sequence[LawLike], varied: Sequence[str]) -> None:
    """Refuse a varied name that is given twice, or that nothing uses: all rows would be alike."""
    controls = [name for name in varied if name in request.control_names]
    if len(controls) + (request.control is not None) > 1:
        raise InputError(f"{request.control_names[0]} is given twice")
    sources = [*laws, request.control, request.options.get("diagonal"), *request.settings.values()]
    sources += request.own.formulas.values() if request.own else ()
    used = {name for s in sources if isinstance(s, str) for name in names_in(s)}
    used |= {str(v) for s in sources if isinstance(s, sp.Basic) for v in s.atoms(sp.Symbol)}
    for name in varied:
        if name in map(parameter_name, request.settings):
            raise InputError(f"{name} is both set and varied")
        if name not in used and name not in controls:
            raise InputError(
                f"no law has the parameter {name}. Write it into one, as in normal(0, {name})"
            )


def _named(law: LawLike) -> tuple[LawLike, str, str]:
    """The law as the workers get it, its name, and the text that identifies it in a journal."""
    if isinstance(law, str):
        return law, " ".join(law.split()), law
    read = as_law(law)
    return law if isinstance(law, sp.Basic) else read, read.name, read.definition


def _table(
    request: _Request,
    laws: LawLike | Sequence[LawLike],
    vary: Grid,
    columns: str | Sequence[str] | None,
    column: str | Sequence[str],
    digits: int,
    jobs: Jobs,
) -> ConstantTable:
    named = [_named(law) for law in (laws if isinstance(laws, list | tuple) else [laws])]
    points = grid_points(vary, len(named))
    varied = list(points[0])
    if column:
        from verify.report.table.columns import OwnColumns  # the judge is slow to import

        names = [*varied, *map(parameter_name, request.settings)]
        model = "field" if request.kind is FieldConstants else "noise"
        own = OwnColumns.read(
            model, [column] if isinstance(column, str) else column, names, request.kind.LABELS
        )
        request = replace(request, own=own)
    _check_varied(request, [law for law, *_ in named], varied)
    options = {**request.options, "digits": check_digits(digits)}
    request = replace(request, columns=_columns(request, columns, varied), options=options)
    diagonal = options.get("diagonal")
    identity = [
        ["table", [*request.columns, *column], request.control, request.settings, points],
        [definition for *_, definition in named],
        options | ({} if diagonal is None else {"diagonal": _named(diagonal)[2]}),
    ]
    tasks = list(product([law for law, *_ in named], points))
    rows = as_workers(jobs).map(request.row, tasks, "Rows", identity)
    # flat(tau) has both a parameter and a result of that name.
    headings = {
        name: f"given_{name}" if name in (*request.columns, "law", "notes") else name
        for name in varied
    }
    records = []
    for ((_, law, _), point), row in zip(product(named, points), rows, strict=True):
        grid = {headings[name]: grid_cell(value, digits) for name, value in point.items()}
        place = [law] * (len(named) > 1) + [f"{name} = {to_text(v)}" for name, v in point.items()]
        cells = {"law": law, **grid, **row["cells"]}
        records.append(
            Record(", ".join(place), cells, row["notes"], row["undecided"], row["failed"])
        )
    labels = {"law": r"\text{law}"} | {
        heading: latex_name("omega" if name == "snr" else name)
        for name, heading in headings.items()
    }
    return ConstantTable(
        labels
        | {key: request.kind.LABELS[key] for key in request.columns}
        | dict(request.own.labels if request.own else {}),
        records,
        digits,
    )


def field_table(
    laws: LawLike | Sequence[LawLike],
    theta: Value | None = None,
    *,
    vary: Grid = None,
    columns: str | Sequence[str] | None = None,
    column: str | Sequence[str] = (),
    digits: int = DEFAULT_DIGITS,
    jobs: Jobs = 1,
    set: Settings = None,
) -> ConstantTable:
    """The results of `field_constants`, a row for each law and each point of the grid.

    `vary` maps θ, or a law's parameter, to a list of values or a range such as "0.1:0.9:0.1". `columns` picks
    results by name. `column` adds your own, each as "NAME = FORMULA", with what a claim's side may hold.

    >>> field_table("flat(n)", vary={"n": "2:3"}, columns="theta_c")[1]
    {'law': 'flat(n)', 'n': 3.0, 'theta_c': 1.5, 'notes': ''}
    """
    request = _Request(FieldConstants, field_constants, ("theta",), theta, {}, set or {})
    return _table(request, laws, vary, columns, column, digits, jobs)


def noise_table(
    laws: LawLike | Sequence[LawLike],
    snr: Value | None = None,
    *,
    vary: Grid = None,
    columns: str | Sequence[str] | None = None,
    column: str | Sequence[str] = (),
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    digits: int = DEFAULT_DIGITS,
    jobs: Jobs = 1,
    set: Settings = None,
) -> ConstantTable:
    """The same for `noise_constants`. In `vary`, the SNR is "snr" or "omega"."""
    options = {"diagonal": diagonal, "unit_variance": unit_variance}
    request = _Request(NoiseConstants, noise_constants, ("snr", "omega"), snr, options, set or {})
    return _table(request, laws, vary, columns, column, digits, jobs)
