"""The audit: every claim of both papers, judged afresh."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import resources

from verify.claims.claim import Claim, Judgement
from verify.claims.claimfile import parse_ledger
from verify.claims.deep import with_simulation
from verify.claims.judge import judge
from verify.errors import InputError
from verify.numerics.quantity import DEFAULT_DIGITS
from verify.runs.workers import Jobs, as_workers

PAPERS = {
    name: parse_ledger(
        resources.files("verify.claims.papers").joinpath(f"{name}.toml").read_text(encoding="utf-8")
    )
    for name in ("hlf", "cll")
}
CLAIMS = {claim.id: claim for paper in PAPERS.values() for claim in paper.claims}

_BATCH = 8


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


def _judged(claims: Sequence[Claim], digits: int, seed: int, deep: bool) -> list[Judgement]:
    judgements = (replace(judge(claim, digits, seed=seed), seed=seed) for claim in claims)
    return [with_simulation(judgement, seed) if deep else judgement for judgement in judgements]


def audit(
    *ids: str, digits: int = DEFAULT_DIGITS, seed: int = 0, deep: bool = False, jobs: Jobs = 1
) -> list[Judgement]:
    """Judge the papers' claims, in `jobs` processes (−1 for every core). `deep` adds simulations.

    >>> audit("cll/sec-3-G")[0].verdict
    'refuted'
    """
    claims = selected(ids)
    # Neighbours share their laws and integrals, so they go to the same process.
    batches = [claims[start : start + _BATCH] for start in range(0, len(claims), _BATCH)]
    work = partial(_judged, digits=digits, seed=seed, deep=deep)
    return [j for batch in as_workers(jobs).map(work, batches, "Judging") for j in batch]
