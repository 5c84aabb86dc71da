"""A set of named results."""

from collections.abc import Mapping
from textwrap import fill

from verify.formulas.printer import to_text
from verify.numerics.quantity import Quantity
from verify.numerics.results import Entry, Results, TableRow

WIDTH = 100


def as_json(heading: Mapping[str, object], results: Results) -> dict[str, object]:
    entries = {key: _plain(entry) for key, entry in results.entries().items()}
    return {**heading, **entries, "notes": results.notes, "undecided": list(results.undecided)}


def _plain(entry: Entry) -> object:
    if isinstance(entry, list):
        return [{key: _plain(cell) for key, cell in row.items()} for row in entry]
    return entry.as_json() if isinstance(entry, Quantity) else entry


def as_latex(results: Results) -> str:
    notes = (f"% {key}: {' '.join(note.split())}" for key, note in results.notes.items())
    return "\n".join([r"\[", results.latex(), r"\]", *notes])


def aligned(cells: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _table(rows: list[TableRow]) -> str:
    cells = [list(rows[0]), *(["-" if c is None else str(c) for c in row.values()] for row in rows)]
    return "".join(f"\n  {line}" for line in aligned(cells))


def as_text(heading: Mapping[str, object], results: Results) -> str:
    entries = results.entries()
    margin = max(map(len, [*heading, *entries])) + 2
    lines = [f"{key:{margin}}{value}" for key, value in heading.items()]
    for key, entry in entries.items():
        lines.append(f"{key:{margin}}{results.absence(key) if entry is None else _shown(entry)}")
    by_text: dict[str, list[str]] = {}
    for key, note in results.notes.items():
        by_text.setdefault(note, []).append(key)
    notes = [
        fill(f"{', '.join(keys)}: {note}", WIDTH, subsequent_indent="  ")
        for note, keys in by_text.items()
    ]
    return "\n".join([*lines, *([""] if notes else []), *notes])


def _shown(entry: Entry) -> str:
    if isinstance(entry, list):
        return _table(entry) if entry else "none"
    if isinstance(entry, tuple):
        return ", ".join(map(str, entry)) or "none"
    if not isinstance(entry, Quantity):
        return str(entry)
    if entry.text is None or entry.exact is None or entry.exact == 0:
        return f"{entry}  [{entry.evidence}]"
    return f"{entry}  [{entry.evidence}: {to_text(entry.exact)}]"
