"""The audit's refutations, as errors: each cause once, with the claims that inherit it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from verify.judge.claim import Impact, Judgement

_KINDS = {
    "result": ("false result", "false results"),
    "gap": ("gap in a proof", "gaps in proofs"),
    "slip": ("slip", "slips"),
}


@dataclass(frozen=True)
class Erratum:
    cause: Judgement
    consequences: tuple[Judgement, ...]
    second_route: Judgement | None

    @property
    def impact(self) -> Impact:
        return self.cause.claim.impact or "slip"

    @property
    def kind(self) -> str:
        return _KINDS[self.impact][0]


def errata(judgements: Sequence[Judgement]) -> list[Erratum]:
    """The errors, gravest first. A consequence whose cause was not judged is left out."""
    by_id = {judgement.claim.id: judgement for judgement in judgements}
    refuted = [judgement for judgement in judgements if judgement.verdict == "refuted"]
    found = (
        Erratum(
            cause,
            tuple(j for j in refuted if j.claim.cause == cause.claim.id),
            by_id.get(cause.claim.second_route or ""),
        )
        for cause in refuted
        if cause.claim.cause is None
    )
    return sorted(found, key=lambda erratum: get_args(Impact).index(erratum.impact))


def counted(found: Sequence[Erratum]) -> str:
    counts = Counter(erratum.impact for erratum in found)
    kinds = ", ".join(f"{n} {_KINDS[impact][n != 1]}" for impact, n in counts.items())
    return kinds or "no error"
