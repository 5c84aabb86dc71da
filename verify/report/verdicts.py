"""Verdicts on claims, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill

from verify.judge.claim import Claim, Judgement, listed
from verify.papers.errata import counted, errata
from verify.papers.ledger import PAPERS, of_paper
from verify.report.results import WIDTH

IMPACTS = {
    "result": "it changes a result",
    "gap": "it leaves a gap in a proof",
    "slip": "a slip that does not carry forward",
}
SOURCES = {
    "printed": "as printed",
    "instance": "a case of what is printed",
    "repaired": "repaired by us",
    "ours": "our own, drawn from the text",
}
_MOST_IN_FULL = 12
PROVENANCE = (
    "The formulas were transcribed by a language model from text extracted from the papers, without "
    "the PDFs, so a refutation may reflect damage in extraction. The impacts are model-labelled."
)


def summary(judgements: Sequence[Judgement]) -> str:
    counts = Counter(judgement.verdict for judgement in judgements)
    return f"{len(judgements)} judged: " + ", ".join(
        f"{n} {verdict}" for verdict, n in counts.most_common()
    )


def by_importance(judgements: Sequence[Judgement]) -> list[Judgement]:
    """Inconclusive claims first, then refuted ones by impact, then those that hold."""
    return sorted(
        judgements,
        key=lambda j: (j.holds, j.verdict == "refuted", [*IMPACTS, None].index(j.claim.impact)),
    )


def conditions(claim: Claim) -> list[str]:
    laws = [
        f"{kind}: {given if isinstance(given, str) else '; '.join(given)}"
        for kind, given in (
            ("field", claim.field),
            ("noise", claim.noise),
            ("diagonal", claim.diagonal),
        )
        if given
    ]
    whole = [f"{', '.join(claim.integers)} whole"] if claim.integers else []
    return [
        *laws,
        *claim.assume,
        *whole,
        *([listed(claim.set)] if claim.set else []),
        *([listed(claim.when)] if claim.when else []),
    ]


def details(judgement: Judgement, *, is_audit: bool) -> Iterator[tuple[str, str]]:
    """All that there is to say of a verdict, as labelled lines."""
    claim, witness, tally = judgement.claim, judgement.witness, judgement.tally
    yield "claim", claim.statement
    yield from (("let", definition) for definition in claim.let)
    if assumed := conditions(claim):
        yield "assuming", "; ".join(assumed)
    if claim.source or is_audit:
        yield "source", SOURCES[claim.source or "printed"]
    if witness:
        left, right = witness.labels or ("left side", "right side")
        yield from [("witness", listed(witness.at))] if witness.at else []
        yield from ((left, witness.left), (right, witness.right))
        yield from [("pattern", witness.pattern)] if witness.pattern else []
    if not witness or judgement.verdict != "refuted" or judgement.evidence == "converged":
        yield "because", judgement.reason
    if judgement.is_proof_needed:
        yield "not passed", "a proof was asked for, and none was found"
    if judgement.where:
        yield "where", " and ".join(judgement.where)
    if judgement.method:
        derivations = ", ".join(judgement.derivations)
        given = f", given the formal derivation of {derivations}" if derivations else ""
        yield "evidence", f"{judgement.evidence}, by {judgement.method}{given}"
    if tally.undefined or tally.undecided:
        yield (
            "not counted",
            f"{tally.undefined} points where a side is undefined, {tally.undecided} undecided",
        )
    for route in judgement.routes:
        yield (
            "second route",
            f"{route.constant} → {route.limit} at {listed(route.at)}, {route.method}",
        )
    if judgement.simulation:
        yield "simulation", judgement.simulation
    if correction := judgement.correction:
        extra = f", if also {'; '.join(claim.correction_assume)}" if claim.correction_assume else ""
        yield (
            "correction",
            f"{correction.claim.statement}{extra}  [{'holds' if correction.holds else correction.verdict}]",
        )
    yield from (("try", str(suggestion)) for suggestion in judgement.suggestions)
    if claim.impact and witness:
        yield "impact", IMPACTS[claim.impact]
    yield from [("follows from", claim.cause)] if claim.cause and witness else []
    yield from [("see also", claim.second_route)] if claim.second_route else []
    yield from (("note", note) for note in judgement.notes)
    if claim.remark:
        yield "remark", claim.remark
    if is_audit:
        yield (
            "rerun",
            f"spinverify audit {claim.id}" + f" --seed {judgement.seed}" * bool(judgement.seed),
        )


def block(judgement: Judgement, *, is_audit: bool) -> str:
    head = f"{judgement.verdict.upper()}  {judgement.claim.id}  {judgement.claim.about}".rstrip()
    rows = details(judgement, is_audit=is_audit)
    lines = (
        fill(text, WIDTH, initial_indent=f"  {label:14} ", subsequent_indent=" " * 17)
        for label, text in rows
    )
    return "\n".join([fill(head, WIDTH, subsequent_indent="  "), *lines])


def check_text(judgements: Sequence[Judgement]) -> str:
    blocks = [block(judgement, is_audit=False) for judgement in judgements]
    return "\n\n".join([summary(judgements), *blocks] if len(blocks) > 1 else blocks)


def standing(judgements: Sequence[Judgement]) -> Iterator[str]:
    """For each paper whose claims were all judged: which results stand, and its count of errors."""
    for name, paper in PAPERS.items():
        if len(own := of_paper(name, judgements)) == len(paper.claims):
            held = sum(judgement.holds for judgement in own)
            yield f"{name}: {paper.standing} We find {counted(errata(own))}, and {held} claims that hold."


def audit_text(judgements: Sequence[Judgement]) -> str:
    """A few claims are shown in full. Of many, only the errors that matter and what is undecided."""
    if len(judgements) <= _MOST_IN_FULL:
        parts = [summary(judgements), *(block(j, is_audit=True) for j in by_importance(judgements))]
        return "\n\n".join([*parts, fill(PROVENANCE, WIDTH)])
    verdicts = [fill(text, WIDTH) for text in standing(judgements)]
    listed_in_brief = (
        [(each.kind, each.cause) for each in errata(judgements) if each.impact != "slip"]
        if verdicts
        else [(j.verdict, j) for j in by_importance(judgements)]
    )
    lines = (
        fill(
            f"{j.claim.id}: {j.claim.about}",
            WIDTH,
            initial_indent=f"{kind:16}",
            subsequent_indent=" " * 16,
        )
        for kind, j in listed_in_brief
    )
    undecided = (block(j, is_audit=True) for j in judgements if j.verdict == "inconclusive")
    more = "`spinverify audit ID` shows one claim, and --report writes them all."
    return "\n\n".join(
        [*verdicts, "\n".join(lines), *undecided, fill(f"{PROVENANCE} {more}", WIDTH)]
    )


def _as_json(judgement: Judgement) -> dict[str, object]:
    claim, correction = judgement.claim, judgement.correction
    return {
        "id": claim.id,
        "about": claim.about,
        "statement": claim.statement,
        "definitions": [*claim.shared, *claim.let],
        "assumptions": conditions(claim),
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "method": judgement.method,
        "evidence": judgement.evidence,
        "where": judgement.where,
        "derivations": judgement.derivations,
        "notes": judgement.notes,
        "points": vars(judgement.tally),
        "witness": judgement.witness and vars(judgement.witness),
        "correction": correction and _as_json(correction),
        "suggestions": list(map(vars, judgement.suggestions)),
        "second_route": judgement.second_route and vars(judgement.second_route),
        "routes": list(map(vars, judgement.routes)),
        "simulation": judgement.simulation,
        "impact": claim.impact,
        "cause": claim.cause,
        "source": claim.source,
        "remark": claim.remark,
    }


def as_json(judgements: Sequence[Judgement]) -> dict[str, object]:
    counts = dict(Counter(judgement.verdict for judgement in judgements))
    return {"summary": counts, "claims": list(map(_as_json, judgements))}
