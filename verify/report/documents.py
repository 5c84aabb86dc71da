"""Verdicts as a document: Markdown, LaTeX, or one HTML page that needs no network."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from verify.claims.claimfile import Ledger
from verify.claims.models import statement_of
from verify.errors import TwoReadings
from verify.formulas.escaping import latex_text, markdown_text
from verify.judge.claim import Claim, Judgement
from verify.judge.definitions import read_definitions
from verify.report.files import replacing
from verify.report.verdicts import PROVENANCE, by_importance, details, standing, summary
from verify.syntax.printer import chain_to_latex
from verify.syntax.tree import Name

Papers = Mapping[str, Ledger]
"""The sources of the audit's claims."""

_TYPESET = ("claim", "let", "correction", "try")
"""The rows whose formulas are shown as mathematics, and not again as text."""


class LabelledValue(NamedTuple):
    label: str
    formula: str
    """In LaTeX. It may be empty."""
    text: str


def typeset(claim: Claim, statement: str | None = None) -> str:
    """The claim in LaTeX, as it was typed, or another statement in its terms."""
    try:
        return chain_to_latex(
            statement_of(replace(claim, statement=statement or claim.statement)).chain
        )
    except TwoReadings:
        return r"\text{(it has two readings)}"


def definitions(claim: Claim, texts: Sequence[str]) -> dict[str, str]:
    """The LaTeX of each definition in `texts` that the claim uses, by name."""
    statement = statement_of(claim)
    found: dict[str, str] = {}
    for name, each in statement.definitions.items():
        with suppress(TwoReadings):
            found |= {name: statement.typeset(each)} if each.typed in texts else {}
    return found


def _rows(judgement: Judgement, *, is_audit: bool) -> Iterator[LabelledValue]:
    claim = judgement.claim
    yield from (
        LabelledValue("let", formula, "") for formula in definitions(claim, claim.let).values()
    )
    offered = [claim.correction or "", *(each.statement for each in judgement.suggestions)]
    for label, text in details(judgement, is_audit=is_audit):
        if label in ("correction", "try"):
            statement = max((each for each in offered if text.startswith(each)), key=len)
            yield LabelledValue(label, typeset(claim, statement), text.removeprefix(statement))
        elif label not in _TYPESET:
            yield LabelledValue(label, "", text)


@dataclass(frozen=True)
class Report:
    judgements: Sequence[Judgement]
    papers: Papers = field(default_factory=dict)
    own: Ledger | None = None
    """A user's file of claims."""
    title: str = "Verdicts"

    @property
    def heading(self) -> str:
        return (self.own and self.own.title) or self.title

    @property
    def preface(self) -> list[str]:
        version = [f"Version: {self.own.version}"] if self.own and self.own.version else []
        sources = [
            f"{name}: {paper.title}; {paper.version}." for name, paper in self.papers.items()
        ]
        stands = (
            list(standing(self.judgements)) if sources else [self.own.standing] if self.own else []
        )
        return list(
            filter(
                None,
                [
                    *version,
                    *stands,
                    summary(self.judgements) + ".",
                    *sources,
                    *[PROVENANCE] * bool(sources),
                ],
            )
        )

    @property
    def definitions(self) -> list[str]:
        """The LaTeX of the file's shared definitions that some claim uses, in the file's order."""
        claims = [j.claim for j in self.judgements if j.claim.shared]
        used = {
            (c.shared, name): text
            for c in claims
            for name, text in definitions(c, c.shared).items()
        }
        files = dict.fromkeys(claim.shared for claim in claims)
        keys = ((shared, name) for shared in files for name in read_definitions(shared, {}))
        return [used[key] for key in keys if key in used]

    @property
    def entries(self) -> Iterator[tuple[Judgement, list[LabelledValue]]]:
        return (
            (j, list(_rows(j, is_audit=bool(self.papers)))) for j in by_importance(self.judgements)
        )

    @property
    def skipped(self) -> dict[str, Mapping[str, str]]:
        own = {"Not entered": self.own.skipped} if self.own and self.own.skipped else {}
        return own | {
            f"Not entered from {name}": paper.skipped for name, paper in self.papers.items()
        }


def markdown(report: Report) -> str:
    parts = [f"# {markdown_text(report.heading)}", *map(markdown_text, report.preface)]
    if definitions := report.definitions:
        parts += ["## Definitions", *(f"$${formula}$$" for formula in definitions)]
    for j, rows in report.entries:
        lines = (
            f"- **{label}:** {formula and f'${formula.strip()}$ '}{markdown_text(text)}".rstrip()
            for label, formula, text in rows
        )
        heading = f"## {markdown_text(j.claim.id)}: {j.verdict}"
        parts += [
            heading,
            markdown_text(j.claim.about),
            f"$${typeset(j.claim)}$$",
            "\n".join(lines),
        ]
    for heading, items in report.skipped.items():
        parts += [
            f"## {heading}",
            "\n".join(f"- {markdown_text(i)}: {markdown_text(why)}" for i, why in items.items()),
        ]
    return "\n\n".join(filter(None, parts)) + "\n"


def latex(report: Report) -> str:
    def displayed(formula: str) -> str:
        return rf"\begin{{center}}\fitted{{{formula}}}\end{{center}}"

    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}\usepackage{amsmath,amssymb,graphicx}\usepackage[margin=2cm]{geometry}",
        r"\newsavebox\claim",
        r"\newcommand\fitted[1]{\sbox\claim{$\displaystyle#1$}\ifdim\wd\claim>\linewidth"
        r"\resizebox{\linewidth}{!}{\usebox\claim}\else\usebox\claim\fi}",
        rf"\begin{{document}}\raggedright\section*{{{latex_text(report.heading)}}}",
        *(latex_text(text) + r"\par" for text in report.preface),
    ]
    if definitions := report.definitions:
        lines += [r"\subsection*{Definitions}", *map(displayed, definitions)]
    for j, rows in report.entries:
        lines += [
            rf"\subsection*{{{latex_text(j.claim.id)}: {j.verdict}}}",
            latex_text(j.claim.about),
        ]
        lines += [displayed(typeset(j.claim)), r"\begin{description}\itemsep0pt"]
        lines += [
            rf"\item[{label}] " + (formula and rf"\fitted{{{formula}}}") + latex_text(text)
            for label, formula, text in rows
        ]
        lines.append(r"\end{description}")
    for heading, items in report.skipped.items():
        lines += [
            rf"\section*{{{heading}}}",
            *(latex_text(f"{i}: {why}") + r"\par" for i, why in items.items()),
        ]
    return "\n".join([*lines, r"\end{document}", ""])


def _other_side(judgement: Judgement, constant: str) -> str | None:
    """If the constant is one side of the claim, the value of the other side at the witness."""
    assert judgement.witness is not None
    sides, witness = statement_of(judgement.claim).chain.sides, judgement.witness
    other = dict(zip(sides, (witness.right, witness.left), strict=False)).get(Name(constant))
    return other if other and len(sides) == 2 and "±" not in other else None


def _convergence_plot(judgement: Judgement) -> str:
    from matplotlib.figure import Figure

    route = judgement.second_route
    if route is None or not route.agrees:
        return ""
    figure = Figure(figsize=(5, 2.4), layout="constrained")
    axes, limit = figure.subplots(), float(route.limit.split()[0])
    sizes = list(map(float, route.sizes))
    axes.loglog(
        sizes,
        [max(abs(v - limit), 1e-13) for v in route.values],
        "o-",
        label="exact values, from their limit",
    )
    if judgement.witness and (other := _other_side(judgement, route.constant)):
        printed = float(other)
        axes.loglog(
            sizes,
            [abs(v - printed) for v in route.values],
            "s--",
            label="exact values, from the other side",
        )
    axes.set(xlabel="size", ylabel="distance")
    axes.legend(fontsize="small")
    figure.savefig(
        image := io.StringIO(),
        format="svg",
        metadata={"Date": None, "Creator": None, "Type": None, "Format": None},
    )
    return image.getvalue()[image.getvalue().index("<svg") :]


def html(report: Report) -> str:
    import jinja2
    from latex2mathml.converter import convert

    source = resources.files(__package__).joinpath("verdicts.html").read_text(encoding="utf-8")
    return jinja2.Template(source, autoescape=True).render(
        report=report, mathml=convert, typeset=typeset, plot=_convergence_plot
    )


def write(path: Path, report: Report) -> None:
    text = {".md": markdown, ".tex": latex, ".html": html}[path.suffix.lower()](report)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
