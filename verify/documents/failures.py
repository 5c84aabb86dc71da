"""A reading under which a step was not confirmed, and the points that show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.documents.terms import Definition, computes
from verify.documents.trial import Sample, Trial


@dataclass(frozen=True)
class Failure:
    trial: Trial
    seen: Sequence[Sample]

    def at(self, *findings: str) -> list[Sample]:
        return [sample for sample in self.seen if sample.finding in findings]

    @property
    def counterexamples(self) -> list[Sample]:
        """The points where it fails; else those where a side is infinite; else undefined."""
        return self.at("fails") or self.at("diverges") or self.at("no value")

    @property
    def is_telling(self) -> bool:
        """Whether it has a counterexample, in a likely reading whose sides have much the same symbols."""
        choices = self.trial.reading.choices
        is_far_fetched = any(kind.startswith(("call", "base", "angle")) for kind in choices)
        is_open = self.at("undecided") or not self.counterexamples
        return not (is_open or is_far_fetched) and self.trial.is_balanced

    @property
    def lines_used(self) -> list[Definition]:
        """The paper's earlier equations that its reading puts in."""
        reading = self.trial.reading
        return [d for d in reading.abstracted[0].used if d in reading.definitions and d.line]

    @property
    def is_evaluation(self) -> bool:
        """Whether the step gives a number for a term that is defined by an integral or the like."""
        used = self.trial.reading.abstracted[0].used
        is_defined = bool(used) and used[0].is_stated and computes(used[0].formula)
        return is_defined and not self.trial.domains.variables
