"""A reading under which a step was not confirmed, and the points that show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.documents.samples import Sample
from verify.documents.terms import Definition, computes
from verify.documents.trial import Trial
from verify.syntax.tree import children, has_head, walk


@dataclass(frozen=True)
class Failure:
    trial: Trial
    seen: Sequence[Sample]

    def at(self, *findings: str) -> list[Sample]:
        return [sample for sample in self.seen if sample.finding in findings]

    @property
    def counterexamples(self) -> list[Sample]:
        """The points where it fails; else those where a side is infinite; else undefined."""
        # A range may only be a guess, and with i a divergent integral may be meant as a distribution.
        if self.trial.reading.abstracted[0].is_guarded or self.trial.reading.unit:
            return self.at("fails")
        found = self.at("fails") or self.at("diverges")
        return found or self.at("no value") * self._may_lack_a_value_by_mistake

    @property
    def _may_lack_a_value_by_mistake(self) -> bool:
        """Not so for 0 log 0, a limit from one side or a real cube root, which conventions cover."""
        parts = [part for side in self.trial.reading.sides for part in walk(side)]
        exponents = (children(part)[1] for part in parts if has_head(part, "power"))
        if any(has_head(part, "limit", "sum") for part in parts):
            return False
        is_integral = any(has_head(part, "integral") for part in parts)
        has_roots = any(has_head(each, "divide") and not each.free for each in exponents)
        return bool(self.trial.domains.variables) or (is_integral and not has_roots)

    @property
    def is_telling(self) -> bool:
        """Whether it has a counterexample, in a likely reading whose sides have much the same symbols."""
        reading = self.trial.reading
        is_far_fetched = reading.unusual or (
            reading.method == "slope" and not (reading.is_indefinite or reading.has_constants)
        )
        if not self.counterexamples:
            return False
        left, right = self.trial.symbols
        # A symbol on one side of an expansion is a constant, such as Euler's, and not a variable.
        has_constant = self.trial.limit and left != right
        is_open = self.at("undecided") or has_constant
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
