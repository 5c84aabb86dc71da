"""The errata as a Markdown page: what stands, the errors that matter, and then each cause once."""

from collections.abc import Iterator, Sequence

from verify.formulas.escaping import markdown_text
from verify.judge.claim import Judgement, listed
from verify.papers.errata import Erratum, errata
from verify.papers.ledger import PAPERS
from verify.report.documents import definitions, typeset
from verify.report.verdicts import PROVENANCE, SOURCES, conditions, standing

_READING = (
    "A false result is a theorem, a constant or an algorithm that does not hold as stated. A gap leaves a "
    "proof incomplete. A slip changes no result, or is an evident misprint. "
    "Where a statement has a natural reading that holds, it is "
    "not listed. `spinverify audit ID` judges any claim again, also one that holds and that a remark cites. "
    "[The language of claims](claims.md) defines the model's constants and its exact values at finite size, "
    "such as `spin_moment(r, n)` = E Mʳ."
)


def _cited(judgement: Judgement) -> str:
    return (
        f"[{judgement.claim.id}](#{judgement.claim.id.replace('/', '').replace('.', '').lower()})"
    )


def _statement(judgement: Judgement) -> Iterator[str]:
    claim = judgement.claim
    yield f"$${typeset(claim)}$$"
    texts, shown = (*claim.shared, *claim.let), filter(None, (claim, claim.corrected()))
    used = dict.fromkeys(f for each in shown for f in definitions(each, texts).values())
    yield from ["with " + ", ".join(f"${formula.strip()}$" for formula in used)] if used else ()


def _facts(judgement: Judgement) -> Iterator[tuple[str, str]]:
    claim, witness = judgement.claim, judgement.witness
    yield (
        "Statement",
        "; ".join([SOURCES[claim.source or "printed"], *map(markdown_text, conditions(claim))]),
    )
    if witness:
        first, second = witness.labels or ("left side", "right side")
        place = f"at {listed(witness.at)}, " if witness.at else ""
        yield (
            "Witness",
            markdown_text(
                f"{place}the {first} is {witness.left}, and the {second} is {witness.right}"
            ),
        )
    for route in judgement.routes[:1]:
        found = f"{route.constant} → {route.limit}, {route.method}"
        yield "Second route", markdown_text(found)
    if correction := judgement.correction:
        given = f"if also {markdown_text('; '.join(claim.correction_assume))}, " * bool(
            claim.correction_assume
        )
        is_same = correction.claim.statement == claim.statement
        formula = "the same" if is_same else f"${typeset(correction.claim).strip()}$"
        yield (
            "What holds",
            given + formula + ("" if correction.holds else f" ({correction.verdict})"),
        )


def entry(judgement: Judgement) -> str:
    claim = judgement.claim
    facts = "\n".join(f"- **{label}:** {text}" for label, text in _facts(judgement))
    is_finding = claim.impact in ("result", "gap") or judgement.holds
    parts = [
        "**Tested.** " * (not is_finding) + markdown_text(f"{claim.about}."),
        *_statement(judgement),
        facts,
        markdown_text(claim.remark),
    ]
    return "\n\n".join(filter(None, parts))


def _section(erratum: Erratum) -> Iterator[str]:
    yield from (f"### {erratum.cause.claim.id}", entry(erratum.cause))
    if (second := erratum.second_route) and second not in erratum.consequences:
        yield from (
            f"**Second route: {second.claim.id}, which {'holds' if second else 'fails'}**",
            entry(second),
        )
    for each in erratum.consequences:
        yield from (f"**The same error: {each.claim.id}**", entry(each))


def page(judgements: Sequence[Judgement]) -> str:
    found = errata(judgements)
    parts = ["# Errata"]
    for paper, stands in zip(PAPERS.values(), standing(judgements), strict=True):
        parts += [markdown_text(f"{paper.title}; {paper.version}."), f"> {markdown_text(stands)}"]
    rows = (
        f"| {_cited(each.cause)} | {each.kind} | {markdown_text(each.cause.claim.about)} |"
        for each in found
        if each.impact != "slip"
    )
    parts += [
        "\n".join(["| Entry | Impact | What is wrong |", "|---|---|---|", *rows]),
        PROVENANCE,
        _READING,
    ]
    for heading, impact in (
        ("False results", "result"),
        ("Gaps in proofs", "gap"),
        ("Slips", "slip"),
    ):
        parts.append(f"## {heading}")
        parts += [part for each in found if each.impact == impact for part in _section(each)]
    return "\n\n".join(parts) + "\n"
