"""A table as text, CSV, JSON, Markdown or LaTeX."""

import csv
import io
import json
from collections.abc import Callable
from textwrap import fill

from verify.formulas.escaping import latex_number, markdown_text, spreadsheet_text
from verify.report.results import WIDTH, aligned
from verify.report.table.cells import NumberCell, Record, Sheet, has_closed_form
from verify.report.table.latex import as_latex, as_latex_document


def as_text(sheet: Sheet) -> str:
    def number(value: str | None, closed: NumberCell | None) -> str:
        exact = closed and closed["exact"]
        return f"{value} [{exact}]" if value and exact else value or exact or ""

    notes = [fill(note, WIDTH, subsequent_indent="  ") for note in sheet.footnotes()]
    lines = aligned([list(sheet.labels), *sheet.lines(str, number)])
    return "\n".join([*lines, *([""] if notes else []), *notes, ""])


def as_csv(sheet: Sheet) -> str:
    """A numeric cell holds only digits. Closed forms and notes get columns at the end."""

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


def _mathematics(value: str | None, closed: NumberCell | None) -> str:
    parts = [closed and closed["latex"], value and latex_number(value)]
    return r" \approx ".join(filter(None, parts))


def as_markdown(sheet: Sheet) -> str:
    def number(value: str | None, closed: NumberCell | None) -> str:
        return f"${_mathematics(value, closed)}$".replace("|", r"\vert ") if closed else value or ""

    lines = [
        list(map(markdown_text, sheet.labels)),
        ["---"] * len(sheet.labels),
        *sheet.lines(markdown_text, number),
    ]
    notes = [f"- {markdown_text(note)}" for note in sheet.footnotes()]
    rows = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([*rows, *([""] if notes else []), *notes, ""])


FORMATS: dict[str, Callable[[Sheet], str]] = {
    "text": as_text,
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
    "latex-document": as_latex_document,
}
