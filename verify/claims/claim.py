"""What a claim is, and what a verdict on it holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["proved", "supported", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Claim:
    """A relation in the formula language. The left side is the quantity, the right side as printed."""

    id: str
    about: str
    statement: str
    laws: tuple[str, ...] = ()
    """The laws on which it is tried, simplest first."""
    model: Literal["field", "noise"] | None = None
    assume: tuple[str, ...] = ()
    when: Mapping[str, str] = field(default_factory=dict)
    """Assumptions that are not numbers, such as the regime."""
    integers: tuple[str, ...] = ()
    correction: str | None = None
    """What is offered in its place, and judged in turn, should it be refuted."""
    is_cross_checked: bool = True
    """Whether a left side that is a limit is also found from finite sizes."""


@dataclass(frozen=True)
class Witness:
    at: Mapping[str, str]
    left: str
    right: str


@dataclass(frozen=True)
class SecondRoute:
    """The left side found again from exact values at finite size, without any derived formula."""

    at: Mapping[str, str]
    method: str
    limit: str
    agrees: bool


@dataclass(frozen=True)
class Tally:
    """What became of the points that met the assumptions."""

    held: int = 0
    undefined: int = 0
    undecided: int = 0


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    verdict: Verdict
    reason: str
    tally: Tally
    witness: Witness | None = None
    correction: "Judgement | None" = None
    second_route: "SecondRoute | None" = None

    def as_json(self) -> dict[str, object]:
        witness, correction = self.witness, self.correction
        return {
            "id": self.claim.id,
            "about": self.claim.about,
            "statement": self.claim.statement,
            "verdict": self.verdict,
            "reason": self.reason,
            "points": vars(self.tally),
            "second_route": self.second_route and vars(self.second_route),
            "witness": witness
            and {"at": dict(witness.at), "true": witness.left, "printed": witness.right},
            "correction": correction
            and {"statement": correction.claim.statement, "verdict": correction.verdict},
        }
