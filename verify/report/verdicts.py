"""Verdicts on claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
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


def _listed(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _block(judgement: Judgement) -> str:
    claim, witness, correction = judgement.claim, judgement.witness, judgement.correction
    rows = [("claim", claim.statement)]
    if witness:
        rows += [
            ("witness", _listed(witness.at)),
            ("printed value", witness.right),
            ("true value", witness.left),
        ]
    else:
        rows.append(("because", judgement.reason))
    if route := judgement.second_route:
        rows.append(("second route", f"{route.limit} at {_listed(route.at)}, {route.method}"))
    if judgement.tally.undefined:
        rows.append(("undefined", f"at {judgement.tally.undefined} points"))
    if correction:
        rows.append(("correction", f"{correction.claim.statement}  [{correction.verdict}]"))
    lines = (
        fill(text, WIDTH, initial_indent=f"  {label:15}", subsequent_indent=" " * 17)
        for label, text in rows
    )
    return "\n".join([f"{judgement.verdict.upper()}  {claim.id}  {claim.about}", *lines])
