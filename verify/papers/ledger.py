"""The audit: every claim of both papers, judged afresh."""

import difflib
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import resources

from verify.claims.claimfile import parse_ledger
from verify.claims.models import statement_of
from verify.errors import InputError
from verify.judge.claim import Claim, Judgement
from verify.judge.judge import Options, judge
from verify.numerics.quantity import DEFAULT_DIGITS
from verify.runs.workers import Jobs, as_workers

PAPERS = {
    name: parse_ledger(
        resources.files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8")
    )
    for name in ("hlf", "cll")
}
CLAIMS = {claim.id: claim for paper in PAPERS.values() for claim in paper.claims}

_BATCH = 8
_SECONDS = 180
"""Per claim. A limit at a critical point needs exact values up to n = 10²⁴, at seconds each."""


def selected(ids: Iterable[str]) -> list[Claim]:
    """The claims with these ids, or all. A stem such as `hlf` or `hlf/eq-11` selects every claim under it."""
    chosen: dict[str, Claim] = {}
    for wanted in ids:
        stem = wanted.rstrip("/")
        under = {i: c for i, c in CLAIMS.items() if i.startswith((f"{stem}/", f"{stem}-"))}
        if stem not in CLAIMS and not under:
            close = difflib.get_close_matches(wanted, CLAIMS, n=3)
            raise InputError(
                f"no claim has the id {wanted!r}" + (f"; try {', '.join(close)}" if close else "")
            )
        chosen |= {stem: CLAIMS[stem]} if stem in CLAIMS else under
    return list((chosen or CLAIMS).values())


def of_paper(name: str, judgements: Iterable[Judgement]) -> list[Judgement]:
    return [judgement for judgement in judgements if judgement.claim.id.startswith(f"{name}/")]


def _judged(claims: Sequence[Claim], options: Options) -> list[Judgement]:
    return [judge(statement_of(claim), options) for claim in claims]


def audit(
    *ids: str,
    digits: int = DEFAULT_DIGITS,
    seed: int = 0,
    deep: bool = False,
    jobs: Jobs = 1,
    time: float = _SECONDS,
) -> list[Judgement]:
    """Judge the papers' claims, in `jobs` processes (−1 for every core). `deep` adds simulations.

    >>> audit("cll/sec-3-G")[0].verdict
    'refuted'
    """
    claims = selected(ids)
    # Neighbours share their laws and integrals, so they go to the same process.
    batches = [claims[start : start + _BATCH] for start in range(0, len(claims), _BATCH)]
    work = partial(
        _judged,
        options=Options(digits, seed, time, cross_checks=True, simulates=deep, family_seconds=1),
    )
    return [j for batch in as_workers(jobs).map(work, batches, "Judging") for j in batch]
