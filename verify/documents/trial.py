"""One reading of a step as a claim: find where it holds at generic points, and have it judged there."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from verify.claims.models import statement_of
from verify.deadline import OutOfTime, within
from verify.documents.abstraction import Variable
from verify.documents.contradictions import unmet_condition, unmet_definitions
from verify.documents.domains import Domain, Domains, Range, Values
from verify.documents.readings import Reading
from verify.documents.rounding import STRICT, Rounding
from verify.documents.samples import (
    Sample,
    in_stated_range,
    outcome_of,
    problems_of,
)
from verify.documents.variables import domains_of
from verify.documents.wording import claim_of
from verify.errors import InputError, NoValue, Undecided
from verify.judge.claim import Claim
from verify.judge.comparison import compare
from verify.judge.judge import Options, judge
from verify.judge.sampling import Sampler
from verify.judge.statement import Problem
from verify.judge.tactics.proof import by_normal_form, where_it_holds
from verify.syntax.printer import to_text
from verify.syntax.tree import Binder, Name, Node, Number, children, has_head, number, walk

_TRIES_FOR_A_POINT = 60
_POINTS = {True: 2, False: 6}
"""How many points are first tried in a domain, keyed by `Trial.is_costly`."""
_POINTS_TO_CONFIRM = {True: 4, False: 24}
_PERIODIC = ("sin", "cos", "tan", "floor")
_KINKED = ("abs", "sign", "min", "max", "floor")
"""Functions that are not analytic, so that agreement at generic points says too little."""
_BRANCHED = ("sqrt", "asin", "acos", "atan")
"""Functions that give a periodic argument kinks, perhaps beyond the generic points."""
_MOST_CANCELLED = 3
"""How many symbols may cancel, and so occur on one side only."""
_MOST_DOMAINS_JUDGED = 4
_WHOLE_REACH = {False: 8, True: 24}
"""How many whole values are tried, keyed by whether frequencies may resonate, as in ∫ cos mx cos nx."""


@dataclass(frozen=True)
class Confirmation:
    how: str
    domain: Domain
    is_partial: bool
    """Whether a side may lack a value somewhere in the domain."""
    exceptions: str = ""
    """The isolated whole values at which it fails, in words."""


def _may_be_fractional(end: Node) -> bool:
    return not has_head(end, "floor", "ceil", "factorial", "binomial") and (
        has_head(end, "divide", "sqrt") or any(map(_may_be_fractional, children(end)))
    )


@dataclass(frozen=True)
class Trial:
    reading: Reading
    sign: str
    seconds: float
    rounding: Rounding | None = None
    """How its decimals may be rounded."""

    @property
    def is_rounded(self) -> bool:
        return self.rounding is not None

    @cached_property
    def claim(self) -> Claim:
        return claim_of(self.reading, self.sign, self.rounding)

    @property
    def limit(self) -> str:
        """Such as "v_0 -> inf", or "" if it is not asymptotic."""
        return self.claim.statement.partition(" as ")[2]

    @property
    def is_of_model(self) -> bool:
        return bool(self.claim.field or self.claim.noise)

    @cached_property
    def problems(self) -> list[Problem]:
        return problems_of(self.claim)

    @cached_property
    def is_costly(self) -> bool:
        """Whether evaluating it takes an integral, a limit, an infinite sum or the like."""
        binders = (node for node in self.problems[0].nodes() if isinstance(node, Binder))
        return any(
            b.head != "diff"
            and (
                b.head not in ("sum", "product")
                or any(has_head(n, "inf") for a in b.args for n in walk(a))
            )
            for b in binders
        )

    @cached_property
    def symbols(self) -> list[set[Variable]]:
        """The variables of each side."""
        abstraction, formulas, _ = self.reading.abstracted
        return [
            {v for v in abstraction.variables.values() if v.name in side.free} for side in formulas
        ]

    @property
    def is_balanced(self) -> bool:
        """Whether the sides have the same symbols, but for a few that may cancel, or one that is mistyped."""
        left, right = self.symbols
        is_nested = left <= right or right <= left
        one_sided = [variable for variable in left ^ right if variable.kind in ("number", "opaque")]
        return (
            len(one_sided) <= _MOST_CANCELLED if is_nested else len(left ^ right) == 2 < len(left)
        )

    @cached_property
    def domains(self) -> Domains:
        is_piecewise = self.sign != "=" or self.is_rounded or self._has("min", "max", "floor")
        return domains_of(self.reading, self.claim, self.problems[0], is_piecewise)

    def _has(self, *heads: str) -> bool:
        return any(has_head(node, *heads) for node in self.problems[0].nodes())

    @property
    def _has_kinks(self) -> bool:
        # The polar form of a power has roots and arctangents that make no kink.
        trees = self.reading.trees if self.reading.unit else self.problems[0].sides
        nodes = [node for tree in trees for node in walk(tree)]

        def has(*heads: str) -> bool:
            return any(has_head(node, *heads) for node in nodes)

        roots = (children(node)[0] for node in nodes if has_head(node, "sqrt"))
        is_folded = self._has(*_PERIODIC) and has(*_BRANCHED, *["log"] * bool(self.reading.unit))
        return has(*_KINKED) or is_folded or any(has_head(each, "power") for each in roots)

    @property
    def is_void(self) -> bool:
        """Whether it has no variables but whole ones, and is seen to fail or to lack a value at them."""
        domain = self.domains.of("unit", counts=True)
        if len(domain.integers) < len(domain.ranges):
            return False
        return all(s.finding in ("fails", "diverges", "no value") for s in self.samples(domain))

    def _on(self, domain: Domain) -> Claim:
        return replace(
            self.claim, assume=(*self.claim.assume, *domain.assumptions), integers=domain.integers
        )

    @property
    def assumed(self) -> list[str]:
        """The conditions of the author's that it assumes."""
        return list(self.claim.assume[len(self.reading.abstracted[0].conditions) :])

    def described(self, domain: Domain) -> list[str]:
        further = (text for text in self.assumed if not domain.implies(text))
        ends = (end for end in self.reading.abstracted[0].ends if end.free)
        halves = (f"{to_text(end)} whole" for end in ends if _may_be_fractional(end))
        given = set(re.findall(r"\w+", " ".join(self.assumed)))
        ranges = {v: k for v, k in domain.ranges.items() if k != "real" or v.name.name not in given}
        return list(dict.fromkeys([*replace(domain, ranges=ranges).described(), *further, *halves]))

    def contradicted(self, domain: Domain) -> str | None:
        """What the text says that no point of the domain meets."""
        if not domain.assumptions:
            return None
        return unmet_condition(self.reading, domain, self._on(domain)) or unmet_definitions(
            self.reading, domain
        )

    def at(self, values: Values, problem: Problem) -> Sample | None:
        """The sample at these values, or None if they do not meet the assumptions."""
        domain = problem.domain
        fixed: dict[Name, Node] = {
            n: Number(v)
            for n, v in values.items()
            if n in domain.variables and n not in domain.equations
        }
        point = next(Sampler(problem).points(fixed), None)
        if point is None:
            return None
        findings = [outcome_of(relation.at(point)) for relation in problem.relations]
        return Sample(problem, values, point, max(findings, key=lambda finding: finding != "holds"))

    def holds_as_at(self, sample: Sample, other: "Trial") -> bool:
        """Whether this trial holds at a sample of another, whose variables may be numbered
        otherwise.
        """
        old = {key: v.name for key, v in other.reading.abstracted[0].variables.items()}
        renamed = {v.name: old.get(key) for key, v in self.reading.abstracted[0].variables.items()}
        values = dict(self.domains.of("unit", counts=True).point(random.Random(0), 0))
        for name in values:
            values[name] = sample.values.get(renamed.get(name) or name, values[name])
        found = self.at(values, self.problems[0])
        return found is None or found.finding == "holds"

    def samples(self, domain: Domain, count: int | None = None) -> Iterator[Sample]:
        rng, count = random.Random(repr(domain.assumptions)), count or _POINTS[self.is_costly]
        problems = self.problems
        if domain.conditions:
            assume = (*self.claim.assume, *domain.conditions)
            problems = problems_of(replace(self.claim, assume=assume))
        count = count if domain.ranges else len(problems)
        tries = range(_TRIES_FOR_A_POINT * count if domain.ranges else count)
        found = (self.at(domain.point(rng, k), problems[k % len(problems)]) for k in tries)
        yield from islice(filter(None, found), count)
        has_range = self.domains.stated or self.reading.facts.own_conditions
        if domain.ranges and has_range and not domain.conditions:
            whole = replace(self.claim, integers=domain.integers)
            yield from in_stated_range(problems_of(whole)[0], count)

    @property
    def _is_guarded(self) -> bool:
        """Whether it uses a formula with a stated range. Where it has no value, it left that range."""
        return self.reading.abstracted[0].is_guarded

    def seems_to_hold(
        self, domain: Domain, seen: list[Sample], *, needs_values: bool = False
    ) -> bool:
        start = len(seen)
        for sample in self.samples(domain):
            seen.append(sample)
            lacks_value = sample.finding == "no value" and (needs_values or self._is_guarded)
            if lacks_value or sample.finding in ("fails", "diverges", "undecided"):
                return False
        is_erased = any(definition.formula == number(0) for definition in self.reading.definitions)
        telling = (
            ("holds",) if is_erased or self.reading.method == "slope" else ("holds", "vanishes")
        )
        return any(sample.finding in telling for sample in seen[start:])

    def confirmed(self, domain: Domain) -> Confirmation | None:
        """Confirm the step on a domain by the normal form, or at generic points, or by the judge.

        Generic points are used only for an equation that has no kinks or is costly.
        """
        statement = statement_of(self._on(domain))
        is_equation = all(r.sign == "=" and not r.labels for r in self.problems[0].relations)
        with suppress(OutOfTime, NoValue, Undecided):
            proofs = (by_normal_form(problem) for problem in statement.whole())
            if within(self.seconds / 5, lambda: all(proof is not None for proof in proofs)):
                conditions = (where_it_holds(p, is_proved=True) for p in statement.whole())
                return Confirmation("proved", domain, any(conditions))
        if is_equation and (self.is_costly or not self._has_kinks):
            return self._compared(domain)
        found = judge(statement, Options(seconds=self.seconds / 2))
        if not found:
            return None
        return Confirmation(found.verdict, domain, bool(found.where))

    def _compared(self, domain: Domain) -> Confirmation | None:
        unstated = (
            kind
            for v, kind in domain.ranges.items()
            if v.kind == "number" and v not in self.domains.stated | self.domains.described
        )
        if self.is_costly and "real" in unstated:
            return None
        samples = list(self.samples(domain, _POINTS_TO_CONFIRM[self.is_costly]))
        valued = [sample for sample in samples if sample.finding != "no value"]
        if self._is_guarded and len(valued) < len(samples):
            return None
        with suppress(NoValue, Undecided):
            relations = (relation for sample in valued for relation in sample.relations)
            holds = valued and all(compare(each, is_thorough=False).holds for each in relations)
            if holds and (exceptions := self._exceptions(domain, valued[0])) is not None:
                places = f" at {len(valued)} point{'s' * bool(valued[1:])}" * bool(domain.ranges)
                # So few points say nothing of where a sum or an integral converges.
                is_partial = (self.is_costly and bool(domain.ranges)) or len(valued) < len(samples)
                how = f"it holds to 25 digits{places}"
                return Confirmation(how, domain, is_partial, exceptions)
        return None

    def _fails_at(self, values: Values, problem: Problem) -> bool:
        """Whether it is seen to fail there. A far point may be too costly to tell."""
        with suppress(OutOfTime):
            found = within(self.seconds / 20, lambda: self.at(values, problem))
            return bool(found and found.finding == "fails")
        return False

    def _exceptions(self, domain: Domain, sample: Sample) -> str | None:
        """The whole values at which it fails. None if they are many, or it fails at a special point."""
        values, problem = sample.values, sample.problem
        constants = [abs(node.value) for node in problem.nodes() if isinstance(node, Number)]
        if any(self._fails_at(v, problem) for v in domain.special_points(values, constants)):
            return None
        reach = _WHOLE_REACH[self._has(*_PERIODIC)]
        points = domain.whole_points(values, constants, reach)
        failures = (point for point in points if self._fails_at(point, problem))
        whole = [name for name in map(Name, domain.integers) if name in values]
        most = reach // 4 if len(whole) == 1 else 0
        found = list(islice(failures, most + 1))
        if not found or len(found) > most > 0:
            return None if found else ""
        examples = (f"{n.name} = {', '.join(str(point[n]) for point in found)}" for n in whole)
        return f"some whole values, such as {', '.join(examples)}"

    def run(self, seen: list[Sample]) -> Confirmation | None:
        """Confirm the step on the widest domain found. The points tried are appended to `seen`."""
        *wider, narrowest = self.domains.widest_first()
        if self.seems_to_hold(narrowest, seen):
            has_values = all(sample.finding != "no value" for sample in seen)
            likely = (d for d in wider if self.seems_to_hold(d, [], needs_values=has_values))
            if found := next(filter(None, map(self.confirmed, chain(likely, [narrowest]))), None):
                return found
        # An m or a k that has no value as a whole number is a fraction, as a magnetisation is.
        fractions = self.domains.of("unit")
        is_valueless = all(sample.finding == "no value" for sample in seen)
        if is_valueless and fractions != narrowest and self.seems_to_hold(fractions, seen):
            return self.confirmed(fractions)
        findings = {sample.finding for sample in seen}
        has_begun = "holds" in findings
        if "undecided" in findings or ("fails" in findings and not self.is_balanced):
            return None
        kinds: list[Range] = ["large", "positive", "real"]
        for kind in kinds if narrowest.ranges else ():
            seen += self.samples(self.domains.of(kind, counts=True))
        findings = {sample.finding for sample in seen}
        if "holds" not in findings:
            return None
        is_anywhere = findings.isdisjoint(("fails", "diverges")) and not has_begun
        is_anywhere &= not self._is_guarded
        found = next(filter(None, map(self.confirmed, wider)), None) if is_anywhere else None
        return found or self._on_subdomain(seen)

    def holds_as_shown(self) -> bool:
        """Whether it holds exactly, or with exact inputs and a result that is rightly rounded."""
        for rounding in (STRICT, None):
            with suppress(Undecided):
                if replace(self, rounding=rounding).run([]):
                    return True
        return False

    def _on_subdomain(self, seen: Sequence[Sample]) -> Confirmation | None:
        """Confirm an equation on a subdomain. Never an inequality: wrong ones hold in places."""
        if self.sign != "=":
            return None
        facts, abstraction = self.reading.facts, self.reading.abstracted[0]
        names, conditions = {variable.name for variable in self.domains.variables}, []
        for condition in facts.conditions:
            with suppress(InputError, Undecided):
                found = abstraction(condition)
                conditions += [to_text(found)] * bool(
                    found.free & names and found.free - {Name("inf")} <= names
                )
        parts = self.domains.narrower(conditions)
        likely = (domain for domain in parts if self._separates(domain, seen))
        return next(filter(None, map(self.confirmed, islice(likely, _MOST_DOMAINS_JUDGED))), None)

    def _separates(self, domain: Domain, seen: Sequence[Sample]) -> bool:
        """Whether the domain excludes every failure seen, and the step seems to hold on it."""
        with suppress(InputError):
            statement = statement_of(self._on(domain))
            sampler = Sampler(statement.problem(*statement.members()[0]))
            failures = (sample for sample in seen if sample.finding in ("fails", "diverges"))
            if not any(sampler.rigour_at(sample.point) is not None for sample in failures):
                within_it: list[Sample] = []
                return self.seems_to_hold(domain, within_it) and any(
                    s.finding == "holds" for s in within_it
                )
        return False

    def in_words(self, text: str) -> str:
        """The text with the paper's symbols in place of v_0, v_1, …."""
        shown = {v.name.name: v.shown for v in self.reading.abstracted[0].variables.values()}
        text = re.sub(r"\bv_\d+\b", lambda name: shown.get(name[0], name[0]), text)
        return re.sub(r"(?<!\S)(\S+)(, \1(?=[, ]))+", r"\1", text)
