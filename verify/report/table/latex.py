"""A table in LaTeX, with laws and closed forms as mathematics and the digits aligned at their points."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.errors import InputError
from verify.formulas.escaping import latex_number, latex_text
from verify.laws.reading import law_tree
from verify.report.table.cells import Record, Sheet, consecutive
from verify.syntax.printer import law_to_latex

_ROWS_ON_A_PAGE = 36
_SYMBOLS = {"θc": r"$\theta_c$", "θ": r"$\theta$", "τ": r"$\tau$", "ω": r"$\omega$", "ρ": r"$\rho$"}


def _mathematics(source: str) -> str:
    """The source as inline mathematics that needs neither amsmath nor amssymb."""
    for command, plain in (
        (r"\operatorname", r"\mathrm"),
        (r"\text{", r"\mbox{"),
        (r"\mathbb", r"\mathrm"),
    ):
        source = source.replace(command, plain)
    return f"${source}$" if source else ""


def _law(name: str, parameters: Sequence[str]) -> str:
    try:
        return _mathematics(law_to_latex(law_tree(name, parameters)))
    except InputError:  # the name of a Python object, or a row that failed
        return latex_text(name)


class _Column:
    """A number takes two LaTeX columns, split at its point, and its closed form a third."""

    def __init__(self, sheet: Sheet, key: str) -> None:
        self._sheet, self._key = sheet, key
        numbers = [
            cell for r in sheet.records if isinstance(cell := r.cells[key], dict) and cell["value"]
        ]
        self._has_closed_forms = any(map(sheet.shows_closed_form, numbers))
        self.parts = (
            ["r"] * self._has_closed_forms + ["r", "l"]
            if numbers
            else ["l" if key == "law" else "c"]
        )

    def across(self, content: str) -> str:
        return (
            rf"\multicolumn{{{len(self.parts)}}}{{c}}{{{content}}}" if self.parts[1:] else content
        )

    def cell(self, record: Record) -> str:
        cell = record.cells[self._key]
        if isinstance(cell, dict) and cell["value"]:
            whole, rest = re.split(r"(?=\.| \\times|$)", latex_number(cell["value"]), maxsplit=1)
            closed = rf"{cell['latex']} \approx {{}}" if self._sheet.shows_closed_form(cell) else ""
            parts = [closed] * self._has_closed_forms + [whole, rest and "{}" + rest]
            return " & ".join(map(_mathematics, parts))
        if isinstance(cell, dict | int):
            return self.across(_mathematics(str(cell["latex"] if isinstance(cell, dict) else cell)))
        if self._key == "law":
            return _law(str(cell), list(self._sheet.labels))
        if cell is None:
            return self.across(
                "--" if record.absence(self._key) == "undefined" else record.absence(self._key)
            )
        return self.across(
            latex_text(", ".join(cell) or "none" if isinstance(cell, list) else str(cell))
        )


def _tabular(sheet: Sheet) -> str:
    """The sheet as a tabular, which needs booktabs and no other package."""
    columns = [_Column(sheet, key) for key in sheet.labels]
    headings = [
        c.across(_mathematics(label))
        for c, label in zip(columns, sheet.labels.values(), strict=True)
    ]
    lines, above = [], None
    for record in sheet.records:
        law, *others = (column.cell(record) for column in columns)
        lines.append(["" if law == above else "{}" * law.startswith("*") + law, *others])
        above = law
    return "\n".join(
        [
            r"{\renewcommand\arraystretch{1.3}\providecommand\binom[2]{{#1\choose#2}}%",
            rf"\begin{{tabular}}{{{''.join('@{}'.join(column.parts) for column in columns)}}}",
            r"\toprule",
            " & ".join(headings) + r" \\",
            r"\midrule",
            *(" & ".join(line) + r" \\" for line in lines),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    )


def as_latex(sheet: Sheet) -> str:
    return "\n".join([_tabular(sheet), *(f"% {note}" for note in sheet.footnotes()), ""])


def _footnotes(sheet: Sheet) -> Iterator[str]:
    for (keys, note), rows in sheet.notes().items():
        about = ", ".join(_mathematics(sheet.labels[key]) for key in keys if key in sheet.labels)
        runs = consecutive([row + 1 for row in rows])
        where = ", ".join(f"{run[0]}--{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        words = re.split(f"({'|'.join(_SYMBOLS)})", note)
        # The x at each end keeps latex_text from stripping the spaces there.
        text = "".join(_SYMBOLS.get(word) or latex_text(f"x{word}x")[1:-1] for word in words)
        yield rf"\noindent {about}{', in' if about else 'In'} row{'s' * (len(rows) > 1)} {where}: {text}\par"


def as_latex_document(sheet: Sheet) -> str:
    """A complete document, on pages as wide as the table needs."""
    starts = range(0, len(sheet.records), _ROWS_ON_A_PAGE)
    pages = (replace(sheet, records=sheet.records[i : i + _ROWS_ON_A_PAGE]) for i in starts)
    lines = sheet.lines(
        str, lambda value, closed: f"{value}   {closed['exact']}" if closed else f"{value}"
    )
    widths = [max(map(len, column)) + 3 for column in zip(*lines, strict=True)]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[T1]{fontenc}\usepackage{booktabs}",
            rf"\usepackage[paperwidth={min(500, max(21, sum(widths) // 5 + 6))}cm,"
            r"paperheight=29.7cm,margin=2cm]{geometry}",
            r"\begin{document}",
            *(rf"\begin{{center}}{_tabular(page)}\end{{center}}" for page in pages),
            *_footnotes(sheet),
            r"\end{document}",
            "",
        ]
    )
