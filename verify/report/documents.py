"""Verdicts as a document: Markdown, LaTeX, or one HTML page that needs no network."""

import io
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path

from verify.claims.claimfile import Ledger
from verify.claims.models import statement_of
from verify.errors import TwoReadings
from verify.formulas.escaping import latex_text, markdown_text
from verify.judge.claim import Claim, Judgement
from verify.report.files import replacing
from verify.report.verdicts import PROVENANCE, by_importance, details, summary
from verify.syntax.printer import chain_to_latex
from verify.syntax.tree import Name

Papers = Mapping[str, Ledger]
"""The sources of the claims. There are none for a user's own."""


def typeset(claim: Claim) -> str:
    """The claim in LaTeX, as it was typed."""
    try:
        return chain_to_latex(statement_of(claim).chain)
    except TwoReadings:
        return r"\text{(it has two readings)}"


def _preface(judgements: Sequence[Judgement], papers: Papers) -> Iterator[str]:
    yield summary(judgements) + "."
    for name, paper in papers.items():
        yield f"{name}: {paper.title}; {paper.version}."
    if papers:
        yield PROVENANCE


def markdown(judgements: Sequence[Judgement], papers: Papers, title: str = "Verdicts") -> str:
    parts = [f"# {title}", *map(markdown_text, _preface(judgements, papers))]
    for j in by_importance(judgements):
        rows = "\n".join(
            f"- **{label}:** {markdown_text(text)}"
            for label, text in details(j, is_printed=bool(papers))
        )
        parts += [
            f"## {markdown_text(j.claim.id)}: {j.verdict}",
            markdown_text(j.claim.about),
            f"$${typeset(j.claim)}$$",
            rows,
        ]
    for name, paper in papers.items():
        parts += [
            f"## Not entered from {name}",
            "\n".join(
                f"- {markdown_text(i)}: {markdown_text(why)}" for i, why in paper.skipped.items()
            ),
        ]
    return "\n\n".join(filter(None, parts)) + "\n"


def latex(judgements: Sequence[Judgement], papers: Papers) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}\usepackage{amsmath,amssymb,graphicx}\usepackage[margin=2cm]{geometry}",
        r"\newsavebox\claim",
        r"\newcommand\fitted[1]{\sbox\claim{$\displaystyle#1$}\ifdim\wd\claim>\linewidth"
        r"\resizebox{\linewidth}{!}{\usebox\claim}\else\usebox\claim\fi}",
        r"\begin{document}\raggedright\section*{Verdicts}",
        *(latex_text(text) + r"\par" for text in _preface(judgements, papers)),
    ]
    for j in by_importance(judgements):
        lines += [
            rf"\subsection*{{{latex_text(j.claim.id)}: {j.verdict}}}",
            latex_text(j.claim.about),
        ]
        lines += [
            rf"\begin{{center}}\fitted{{{typeset(j.claim)}}}\end{{center}}",
            r"\begin{description}",
        ]
        lines += [
            rf"\item[{label}] {latex_text(text)}"
            for label, text in details(j, is_printed=bool(papers))
        ]
        lines.append(r"\end{description}")
    for name, paper in papers.items():
        lines += [
            rf"\section*{{Not entered from {name}}}",
            *(latex_text(f"{i}: {why}") + r"\par" for i, why in paper.skipped.items()),
        ]
    return "\n".join([*lines, r"\end{document}", ""])


def _other_side(judgement: Judgement, constant: str) -> str | None:
    """Its value at the witness, if the constant is one side by itself."""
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
            label="exact values, from the printed one",
        )
    axes.set(xlabel="size", ylabel="distance")
    axes.legend(fontsize="small")
    figure.savefig(
        image := io.StringIO(),
        format="svg",
        metadata={"Date": None, "Creator": None, "Type": None, "Format": None},
    )
    return image.getvalue()[image.getvalue().index("<svg") :]


def html(judgements: Sequence[Judgement], papers: Papers) -> str:
    import jinja2
    from latex2mathml.converter import convert

    source = resources.files(__package__).joinpath("verdicts.html").read_text(encoding="utf-8")
    entries = [
        {
            "claim": j.claim,
            "verdict": j.verdict,
            "mathml": convert(typeset(j.claim), display="block"),
            "rows": list(details(j, is_printed=bool(papers))),
            "plot": _convergence_plot(j),
        }
        for j in by_importance(judgements)
    ]
    return jinja2.Template(source, autoescape=True).render(
        preface=_preface(judgements, papers), entries=entries, papers=papers
    )


def write(path: Path, judgements: Sequence[Judgement], papers: Papers) -> None:
    text = {".md": markdown, ".tex": latex, ".html": html}[path.suffix.lower()](judgements, papers)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
