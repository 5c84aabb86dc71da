"""The audit: every claim of both papers, judged afresh."""

import difflib
from collections.abc import Iterable

from verify.claims.claim import Claim, Judgement
from verify.claims.judge import judge
from verify.claims.papers import cll, hlf
from verify.errors import InputError
from verify.numerics.quantity import DEFAULT_DIGITS
from verify.progress import tracked

CLAIMS = {claim.id: claim for claim in (*hlf.CLAIMS, *cll.CLAIMS)}


def selected(ids: Iterable[str]) -> list[Claim]:
    """The claims with these ids, or all. `hlf` or `cll/eq-14` also selects every claim under it."""
    chosen: dict[str, Claim] = {}
    for wanted in ids:
        stem = wanted.rstrip("/")
        matches = {
            i: c for i, c in CLAIMS.items() if i == stem or i.startswith((f"{stem}/", f"{stem}-"))
        }
        if not matches:
            close = difflib.get_close_matches(wanted, CLAIMS, n=3)
            raise InputError(
                f"no claim has the id {wanted!r}" + (f"; try {', '.join(close)}" if close else "")
            )
        chosen |= matches
    return list((chosen or CLAIMS).values())


def audit(*ids: str, digits: int = DEFAULT_DIGITS) -> list[Judgement]:
    """Judge the papers' claims.

    >>> audit("cll/sec-3-G")[0].verdict
    'refuted'
    """
    return [judge(claim, digits) for claim in tracked(selected(ids), "Judging")]
