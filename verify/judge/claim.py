"""What a claim is, and what a verdict on it holds."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from verify.formulas.escaping import latex_text

Verdict = Literal["proved", "supported", "refuted", "inconclusive"]
Impact = Literal["result", "gap", "slip"]
Source = Literal["printed", "instance", "repaired", "ours"]
LawTexts = str | tuple[str, ...]
"""The name of a class of laws, or one law, or several."""


@dataclass(frozen=True)
class Claim:
    """A relation in the formula language."""

    id: str
    statement: str
    about: str = ""
    field: LawTexts | None = None
    noise: LawTexts | None = None
    diagonal: LawTexts | None = None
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
    impact: Impact | None = None
    cause: str | None = None
    """The id of the claim whose error this one inherits."""
    second_route: str | None = None
    """The id of a claim that shows the same by another method."""
    source: Source | None = None
    """How it relates to its paper."""
    remark: str = ""
    let: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    """The definitions at the top of its file."""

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
    """How the sides are related at every point tried, if it is by a simple factor or difference."""
    restated: str | None = None
    """The claim with that taken out."""
    labels: tuple[str, str] | None = None
    """What the two values are, if not the sides."""


@dataclass(frozen=True)
class Suggestion:
    """A claim that holds, and is near to one that does not."""

    kind: str
    """What was changed: a sign, a factor, the domain, and so on."""
    statement: str
    assume: tuple[str, ...]
    """Beyond the assumptions that were given."""
    verdict: Verdict
    where: tuple[str, ...] = ()

    def __str__(self) -> str:
        extra = f", if {' and '.join(self.assume)}" if self.assume else ""
        extra += f", where {' and '.join(self.where)}" if self.where else ""
        return f"{self.statement}{extra}  [{self.kind}; {self.verdict}]"


@dataclass(frozen=True)
class SecondRoute:
    """A constant found again from exact values at finite size, without any derived formula."""

    constant: str
    at: Mapping[str, str]
    method: str
    limit: str
    agrees: bool
    sizes: tuple[int, ...]
    values: tuple[float, ...]
    """What the constant would be if each size were already the limit."""


@dataclass(frozen=True)
class Tally:
    """What became of the points that met the assumptions."""

    held: int = 0
    undefined: int = 0
    undecided: int = 0


@dataclass(frozen=True)
class Judgement:
    """A verdict, and how it was earned. It is true only if the claim holds."""

    claim: Claim
    verdict: Verdict
    reason: str
    tally: Tally = Tally()
    method: str | None = None
    evidence: Literal["exact", "certified", "converged"] | None = None
    """The weakest among the values that the verdict rests on."""
    where: tuple[str, ...] = ()
    """What it takes, beyond the assumptions, for both sides to have a value."""
    derivations: tuple[str, ...] = ()
    """The constants in it that are known through formal derivations."""
    witness: Witness | None = None
    correction: "Judgement | None" = None
    routes: tuple[SecondRoute, ...] = ()
    simulation: str | None = None
    notes: tuple[str, ...] = ()
    seed: int = 0
    is_proof_needed: bool = False
    """If so, `supported` does not pass."""

    is_cut_short: bool = False
    """Whether the hunt in a family of laws used up its share of the time."""
    latex: str = dataclasses.field(default="", compare=False)
    """The claim, typeset as it was typed."""
    adviser: Callable[[], tuple[Suggestion, ...]] = dataclasses.field(default=tuple, compare=False)

    @cached_property
    def suggestions(self) -> tuple[Suggestion, ...]:
        """For a refuted claim of your own. They are sought when first read."""
        return self.adviser()

    @property
    def holds(self) -> bool:
        return self.verdict == "proved" or (
            self.verdict == "supported" and not self.is_proof_needed
        )

    @property
    def second_route(self) -> SecondRoute | None:
        """That of the main constant."""
        return self.routes[0] if self.routes else None

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.claim.statement}", self.reason]
        lines += [f"where {' and '.join(self.where)}"] if self.where else []
        if witness := self.witness:
            place = f"at {listed(witness.at)}, " if witness.at else ""
            first, second = witness.labels or ("left side", "right")
            lines.append(
                f"{place}the {first} is {witness.left} and the {second} is {witness.right}"
            )
            lines += [witness.pattern] if witness.pattern and witness.left == witness.right else []
        return "\n  ".join(lines)

    def _repr_latex_(self) -> str:
        _, *lines = repr(self).splitlines()
        claim = self.latex or rf"\text{{{latex_text(self.claim.statement)}}}"
        rows = [
            rf"\textbf{{{self.verdict}:}}\quad {claim}",
            *(rf"\text{{{latex_text(line)}}}" for line in lines),
        ]
        return "$$\\begin{array}{l}\n" + " \\\\\n".join(rows) + "\n\\end{array}$$"


def listed(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())
