"""Verdicts on claims."""

from collections import Counter
from collections.abc import Sequence
from textwrap import fill

from verify.claims.claim import Judgement
from verify.report.results import WIDTH


def as_json(judgements: Sequence[Judgement]) -> dict[str, object]:
    return {
        "summary": dict(Counter(judgement.verdict for judgement in judgements)),
        "claims": [judgement.as_json() for judgement in judgements],
    }


def as_text(judgements: Sequence[Judgement]) -> str:
    counts = Counter(judgement.verdict for judgement in judgements)
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    refuted_first = sorted(judgements, key=lambda judgement: judgement.verdict != "refuted")
    return "\n\n".join([f"{len(judgements)} judged: {summary}", *map(_block, refuted_first)])


def _block(judgement: Judgement) -> str:
    claim, witness, correction = judgement.claim, judgement.witness, judgement.correction
    rows = [("claim", claim.statement)]
    if witness:
        at = ", ".join(f"{name} = {value}" for name, value in witness.at.items())
        rows += [("witness", at), ("printed value", witness.right), ("true value", witness.left)]
    else:
        rows.append(("because", judgement.reason))
    if judgement.tally.undefined:
        rows.append(("undefined", f"at {judgement.tally.undefined} points"))
    if correction:
        rows.append(("correction", f"{correction.claim.statement}  [{correction.verdict}]"))
    lines = (
        fill(text, WIDTH, initial_indent=f"  {label:15}", subsequent_indent=" " * 17)
        for label, text in rows
    )
    return "\n".join([f"{judgement.verdict.upper()}  {claim.id}  {claim.about}", *lines])
