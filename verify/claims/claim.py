"""What a claim is, and what a verdict on it holds."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

Verdict = Literal["proved", "supported", "refuted", "inconclusive"]
Laws = str | tuple[str, ...]
"""The name of a class of laws, or one law, or several."""


@dataclass(frozen=True)
class Claim:
    """A relation in the formula language. For a paper, the right side is as printed."""

    id: str
    statement: str
    about: str = ""
    field: Laws | None = None
    noise: Laws | None = None
    assume: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    when: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Assumptions that are not numbers: the regime, or the kind of transition."""
    at: tuple[Mapping[str, str], ...] = ()
    """Points to try first."""
    set: Mapping[str, str] = dataclasses.field(default_factory=dict)
    correction: str | None = None
    """What is offered in its place, and judged in turn, should it be refuted."""
    correction_assume: tuple[str, ...] = ()
    impact: Literal["result", "slip"] | None = None
    remark: str = ""

    def corrected(self) -> "Claim | None":
        if self.correction is None:
            return None
        assume = (*self.assume, *self.correction_assume)
        return replace(
            self, statement=self.correction, assume=assume, correction=None, correction_assume=()
        )


@dataclass(frozen=True)
class Witness:
    at: Mapping[str, str]
    left: str
    right: str
    pattern: str | None = None
    """How the sides are related there, if it is by a simple factor or difference."""


@dataclass(frozen=True)
class SecondRoute:
    """The left side found again from exact values at finite size, without any derived formula."""

    at: Mapping[str, str]
    method: str
    limit: str
    agrees: bool
    sizes: tuple[int, ...]
    values: tuple[float, ...]
    """What the left side would be if each size were already the limit."""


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
    second_route: SecondRoute | None = None
    simulation: str | None = None
    seed: int = 0

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "supported")
