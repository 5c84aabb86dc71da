"""A table as text, CSV, JSON, Markdown or LaTeX."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from textwrap import fill
from typing import Literal

from verify.formulas.escaping import latex_number, latex_text, markdown_text, spreadsheet_text
from verify.report.results import WIDTH, aligned
from verify.report.table.cells import Number, Record, has_closed_form

ClosedForms = Literal["short", "all", "none"]

_ROWS_ON_A_PAGE = 36
_LONGEST = {"short": 24, "all": 10**6, "none": 0}


@dataclass(frozen=True)
class Sheet:
    labels: Mapping[str, str]
    """The columns in order, each with its name in LaTeX."""
    records: Sequence[Record]
    closed_forms: ClosedForms

    def shows_closed_form(self, cell: Number) -> bool:
        is_short = len(cell["exact"] or "") <= _LONGEST[self.closed_forms]
        return cell["value"] is None or (is_short and has_closed_form(cell))

    def lines(
        self, text: Callable[[str], str], number: Callable[[str | None, Number | None], str]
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

    def footnotes(self) -> Iterator[str]:
        rows: dict[tuple[str, str], list[int]] = {}
        for row, record in enumerate(self.records):
            for note, keys in record.remarks().items():
                rows.setdefault((", ".join(keys), " ".join(note.split())), []).append(row)
        for (columns, note), where in rows.items():
            yield f"{columns} [{self._listed(where)}]: {note}"

    def _listed(self, rows: list[int]) -> str:
        if len(rows) == len(self.records):
            return "every row"
        runs = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
        places = ([self.records[row].place for _, row in run] for _, run in runs)
        return "; ".join(f"{p[0]} to {p[-1]}" if len(p) > 2 else "; ".join(p) for p in places)


def as_text(sheet: Sheet) -> str:
    def number(value: str | None, closed: Number | None) -> str:
        exact = closed and closed["exact"]
        return f"{value} [{exact}]" if value and exact else value or exact or ""

    notes = [fill(note, WIDTH, subsequent_indent="  ") for note in sheet.footnotes()]
    lines = aligned([list(sheet.labels), *sheet.lines(str, number)])
    return "\n".join([*lines, *([""] if notes else []), *notes, ""])


def as_csv(sheet: Sheet) -> str:
    """Numbers stand alone, so closed forms and notes have columns of their own, at the end."""

    def closed_form(record: Record, key: str) -> str:
        cell = record.cells[key]
        is_known = isinstance(cell, dict) and cell["value"] and has_closed_form(cell)
        return cell["exact"] or "" if isinstance(cell, dict) and is_known else ""

    keys = () if sheet.closed_forms == "none" else sheet.labels
    extra = {f"{key}_exact": [closed_form(r, key) for r in sheet.records] for key in keys}
    extra["notes"] = [" ".join(record.in_words().split()) for record in sheet.records]
    extra = {name: column for name, column in extra.items() if any(column)}
    lines = sheet.lines(
        spreadsheet_text,
        lambda value, closed: value or spreadsheet_text((closed and closed["exact"]) or ""),
    )
    writer = csv.writer(output := io.StringIO(), lineterminator="\n")
    writer.writerow([*sheet.labels, *extra])
    for row, line in enumerate(lines):
        writer.writerow([*line, *(spreadsheet_text(column[row]) for column in extra.values())])
    return output.getvalue()


def as_json(sheet: Sheet) -> str:
    rows = [
        {
            key: {k: v for k, v in cell.items() if k != "latex"} if isinstance(cell, dict) else cell
            for key, cell in record.cells.items()
        }
        | {"notes": record.notes, "undecided": record.undecided, "failed": record.failed}
        for record in sheet.records
    ]
    return json.dumps({"columns": list(sheet.labels), "rows": rows}, indent=2) + "\n"


def _mathematics(value: str | None, closed: Number | None) -> str:
    parts = [closed and closed["latex"], value and latex_number(value)]
    return r" \approx ".join(filter(None, parts))


def as_markdown(sheet: Sheet) -> str:
    def number(value: str | None, closed: Number | None) -> str:
        return f"${_mathematics(value, closed)}$".replace("|", r"\vert ") if closed else value or ""

    lines = [
        list(map(markdown_text, sheet.labels)),
        ["---"] * len(sheet.labels),
        *sheet.lines(markdown_text, number),
    ]
    notes = [f"- {markdown_text(note)}" for note in sheet.footnotes()]
    rows = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([*rows, *([""] if notes else []), *notes, ""])


def _tabular(sheet: Sheet) -> str:
    """It needs booktabs and no other package."""

    def mathematics(source: str) -> str:
        return f"${source}$".replace(r"\operatorname", r"\mathrm").replace(r"\text{", r"\mbox{")

    def row(cells: Sequence[str]) -> str:
        return "{}" * cells[0].startswith("*") + " & ".join(cells) + r" \\"

    lines = sheet.lines(latex_text, lambda *number: mathematics(_mathematics(*number)))
    for above, line in reversed(list(pairwise(lines))):
        line[0] = "" if line[0] == above[0] else line[0]
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{'l' * len(sheet.labels)}}}",
            r"\toprule",
            row(list(map(mathematics, sheet.labels.values()))),
            r"\midrule",
            *map(row, lines),
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def as_latex(sheet: Sheet) -> str:
    return "\n".join([_tabular(sheet), *(f"% {note}" for note in sheet.footnotes()), ""])


def as_latex_document(sheet: Sheet) -> str:
    """On pages as wide as the table needs."""
    starts = range(0, len(sheet.records), _ROWS_ON_A_PAGE)
    pages = (replace(sheet, records=sheet.records[i : i + _ROWS_ON_A_PAGE]) for i in starts)
    widths = [max(map(len, column)) + 3 for column in zip(*sheet.lines(str, _width), strict=True)]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[T1]{fontenc}\usepackage{booktabs}",
            rf"\usepackage[paperwidth={min(500, max(21, sum(widths) // 5 + 6))}cm,"
            r"paperheight=29.7cm,margin=2cm]{geometry}",
            r"\renewcommand\arraystretch{1.3}",
            r"\begin{document}",
            *(rf"\begin{{center}}{_tabular(page)}\end{{center}}" for page in pages),
            *(rf"\noindent {latex_text(note)}\par" for note in sheet.footnotes()),
            r"\end{document}",
            "",
        ]
    )


def _width(value: str | None, closed: Number | None) -> str:
    return f"{value}   {closed['exact']}" if closed else f"{value}"


FORMATS: dict[str, Callable[[Sheet], str]] = {
    "text": as_text,
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
    "latex-document": as_latex_document,
}
