"""Whether a step that fails was meant as an identity. A false alarm costs more than a miss.

If changing a sign or a number repairs a step, that is good evidence of a slip. But a term or a
square may also vanish by a known fact, as P² = P. So such a repair, or none, needs more evidence.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from verify.deadline import OutOfTime, within
from verify.documents import prose
from verify.documents.readings import Reading, decimals, outside_means
from verify.documents.repairs import Evidence, repairs
from verify.documents.scopes import Link
from verify.documents.terms import (
    Definition,
    is_bare,
    is_defining,
    is_over,
    is_term,
    name_of,
    size,
    stems,
    symbol_of,
)
from verify.documents.trial import Sample, Trial
from verify.syntax.edits import KINDS
from verify.syntax.latex.heads import ANTIDERIVATIVE
from verify.syntax.tree import Name, Node, Number, children, has_head, number, walk

_NOT_AS_READ = re.compile(
    r"(\\Delta|\\delta|(?<![A-Za-z\\{])[dD])(?![A-Za-z]{2})\s*(\\[a-z]+|[A-Za-z(])"
    r"|\\cancel|\}_\{?\s*=\s*[01]\s*\}?"
    r"|\^\{\s*(\\(mu|nu|rho|sigma|alpha|beta)\s*){2,}\}|\de[-+]\d"
)
"""A difference such as Δf, a term marked as gone, upper indices, or a power of ten as programs print it."""
_CONSTANT_OF_INTEGRATION = re.compile(r"\+\s*([Cc](_\d|')?|(\\\w+)?\{?\s*(const|cst)[^}]*\}?)\s*$")
_LONG = 6
"""A `size` from which two formulas seldom differ by one small edit on purpose."""
_TELLING = 8
"""The least size of an identity that is taken as no coincidence."""
_MOST_REPAIRED = 3
"""The most readings of a step for which a repair is sought."""


@dataclass(frozen=True)
class Failure:
    """A trial that did not confirm its step, with the points that were tried."""

    trial: Trial
    seen: Sequence[Sample]

    def at(self, *findings: str) -> list[Sample]:
        return [sample for sample in self.seen if sample.finding in findings]

    @property
    def counterexamples(self) -> list[Sample]:
        """The points where it fails; else, if it holds nowhere, those where a side is infinite."""
        return self.at("fails") or (self.at("diverges") if not self.at("holds") else [])

    @property
    def is_total(self) -> bool:
        """Whether it fails wherever it was tried, or on a domain that the author stated."""
        if not self.counterexamples or self.at("undecided"):
            return False
        return not self.at("holds") or self.trial.domains.is_stated

    @property
    def is_plain(self) -> bool:
        """Whether it is total, in a likely reading whose sides have much the same symbols."""
        choices = self.trial.reading.choices
        is_far_fetched = any(kind.startswith(("call", "base", "angle")) for kind in choices)
        return self.is_total and self.trial.is_balanced and not is_far_fetched

    @property
    def lines_used(self) -> list[Definition]:
        """The paper's earlier equations that its reading puts in."""
        reading = self.trial.reading
        return [d for d in reading.abstracted[0].used if d in reading.definitions and d.line]

    @property
    def is_evaluation(self) -> bool:
        """Whether the step gives a number for a term that is defined by an integral or the like."""
        used = self.trial.reading.abstracted[0].used
        is_defined = bool(used) and used[0].is_stated and _computes(used[0].formula)
        return is_defined and not self.trial.domains.variables


def _computes(node: Node) -> bool:
    operators = ("sum", "integral", "product", "diff", "limit", ANTIDERIVATIVE)
    return any(has_head(part, *operators) for part in walk(node))


def _parts(*sides: Node) -> Counter[object]:
    """The multiset of heads and leaves, which reordering a formula leaves unchanged."""
    return Counter(getattr(part, "head", part) for side in sides for part in walk(side))


def _has_cancelling_terms(node: Node) -> bool:
    sums = (children(part) for part in walk(node) if has_head(part, "add"))
    return any(has_head(t, "negate") and children(t)[0] in terms for terms in sums for t in terms)


def _extent(reading: Reading) -> int:
    """The size of both sides with the definitions put in. It is 0 if a mean or a sum stays unknown."""
    abstraction, sides, _ = reading.abstracted
    return 0 if abstraction.has_operators else sum(map(size, sides))


def _shape(sides: Sequence[Node]) -> tuple[Counter[str], int]:
    """The counts of each symbol and of powers, which a new sign or number leaves unchanged."""
    powers = (p for side in sides for p in walk(side) if has_head(p, "power", "sqrt"))
    count = sum(children(power)[1:] != (number(1),) for power in powers)
    return Counter(stem for side in sides for stem in stems(side)), count


def _is_unknown(node: Node) -> bool:
    symbol = symbol_of(node)
    return has_head(node, "E", "Var", "P") or bool(symbol and symbol.is_applied)


def _unknowns(sides: Sequence[Node]) -> tuple[Counter[Node], set[str]]:
    def is_unknown(part: Node) -> bool:
        symbol = symbol_of(part)
        has_counter = any(isinstance(index, Name) for index in children(part))
        return is_over(part) or has_head(part, "E", "Var", "P") or bool(symbol and has_counter)

    terms = Counter(part for side in sides for part in walk(side) if is_unknown(part))
    return terms, {stem for side in sides for stem in outside_means(side)}


@dataclass(frozen=True)
class Suspicion:
    link: Link
    first: Reading
    failures: Sequence[Failure]
    seconds: float

    @cached_property
    def _symbols(self) -> set[str]:
        return {stem for side in self.first.sides for stem in stems(side)}

    @property
    def _is_long(self) -> bool:
        return sum(map(size, self.first.sides)) >= 3 * _LONG

    @property
    def _is_calculation(self) -> bool:
        """Whether the step continues a chain, or starts a chain a = b = c that is no definition."""
        signs = [sign.text for sign in self.link.chain.signs]
        return self.link.index > 0 or (signs[:2] == ["=", "="] and not is_term(self.first.sides[0]))

    @property
    def _brings_no_fact(self) -> bool:
        """Whether no word, remark or equation around the step could supply an extra fact."""
        is_glossed = self.link.setting.glosses and not self.first.facts.own_conditions
        is_tied = is_glossed or self.link.sign.is_noted or self.first.facts.ties(self._symbols)
        return prose.is_neutral(self.link.chain.lead) and not is_tied

    @property
    def _has_stated_domain(self) -> bool:
        """Whether directives give the domain of all the step's symbols, or its model."""
        tried = (failure.trial for failure in self.failures if failure.seen)
        return any(t.domains.is_stated and (t.domains.stated or t.is_of_model) for t in tried)

    @property
    def _is_special(self) -> bool:
        """Whether its paragraph speaks of things that obey other rules than free real numbers."""
        cues = (prose.NOT_NUMBERS, prose.NOT_FREE, prose.NOT_EXACT)
        return (
            any(cue.search(self.link.setting.paragraph) for cue in cues)
            and not self._has_stated_domain
        )

    @property
    def _is_explicit(self) -> bool:
        """Whether it works out an integral, a sum or a derivative of known functions."""
        left, right = self.first.sides
        if not _computes(left) or any(map(_is_unknown, (*walk(left), *walk(right)))):
            return False
        return self._keeps_symbols

    @property
    def _rewrites_a_function(self) -> bool:
        """Whether the step gives a long formula for a defined F(x), so is no equation to solve."""
        left, right = self.first.sides
        is_value = bool((symbol := symbol_of(left)) and symbol.is_applied)
        return is_value and size(right) >= _LONG and bool(self.first.facts.explaining(left))

    @property
    def _keeps_symbols(self) -> bool:
        return any(each.trial.symbols[0] == each.trial.symbols[1] for each in self.failures)

    def _has_other_meaning(self) -> bool:
        """Whether the step may not be about real numbers, or may have been misread."""
        link, facts, sides = self.link, self.first.facts, self.first.sides
        if {link.index, link.index + 1} & link.chain.doubtful or link.setting.is_modular:
            return True
        if "i" in self._symbols - self.first.counters or self._symbols & facts.special:
            return True
        if Name("e") in sides or (
            "e" in facts.redefined and any(Name("e") in s.free for s in sides)
        ):
            return True
        found = _NOT_AS_READ.search(self.first.text)
        if found and (not found[1] or {"d", "D", "Delta", "delta"} & self._symbols):
            return True
        return bool(prose.MODULAR.search(link.setting.paragraph)) and not self._has_stated_domain

    def _may_use_a_fact(self) -> bool:
        """Whether the words or the constants of integration allow for more than algebra."""
        link, sides = self.link, self.first.sides
        if all(map(_CONSTANT_OF_INTEGRATION.search, link.sides)):
            return True
        if prose.NOT_EXACT.search(link.chain.lead) and not self._has_stated_domain:
            return True
        is_described = prose.DESCRIBES_UNKNOWNS.search(link.chain.lead) and any(
            _is_unknown(part) for side in sides for part in walk(side)
        )
        return bool(self._is_special or is_described) and not (self._is_long or self._is_explicit)

    def _may_be_identity(self) -> bool:
        left, right = self.first.sides
        if self.link.sign.text == "≠" or self._may_use_a_fact():
            return False
        if self.link.sign.text == "≈":
            # Only a decimal that stands alone says to how many digits it is meant.
            shown = [side for side in (left, right) if decimals(side)]
            return not self._symbols and len(shown) == 1 and size(shown[0]) == 1
        if not self._symbols:
            return not (isinstance(left, Number) and isinstance(right, Number))
        if self._rewrites_a_function:
            return True
        is_worked = self._is_explicit or (self.link.index and self._keeps_symbols)
        is_posed = prose.POSES_AN_EQUATION.search(self.link.chain.lead) and not is_worked
        if is_posed and not self._is_long and not self._has_stated_domain:
            return False
        is_solved = is_posed or self.first.facts.is_solved_later(self._symbols)
        return self._is_calculation or self._has_stated_domain or not is_solved

    def _may_leave_a_support(self, failure: Failure) -> bool:
        """Whether a sum or an integral uses a formula that holds only on a range, as a density's does."""
        bounded = {name for condition in self.first.facts.conditions for name in condition.free}
        ranged = (p for s in self.first.sides for p in walk(s) if has_head(p, "integral", "sum"))
        inner = [part for each in ranged for part in walk(children(each)[0])]
        return any(
            d.parameters & bounded and any(d.match(p) for p in inner) for d in failure.lines_used
        )

    def _is_evidence(self, failure: Failure) -> bool:
        """Whether the failure of this reading is evidence against the step itself."""
        reading, facts, left = failure.trial.reading, self.first.facts, self.first.sides[0]
        first, second = map(set, reading.abstracted[2])
        is_closed = failure.trial.symbols[0] == failure.trial.symbols[1] and not reading.definitions
        for term in (t for t in first ^ second if not (is_closed and has_head(t, "E", "Var"))):
            if any(
                not name_of(term) or (d.is_stated and d.formula.free)
                for d in facts.explaining(term)
            ):
                return False
        used = failure.lines_used
        if not used or self.link.index:
            return True
        if not (is_defining(left) or any(each.term == left for each in used)):
            return all(each.is_stated or each.name is None for each in used)
        longer = max(size(self.first.sides[1]), size(used[0].formula))
        is_long = (
            longer >= (_LONG if self._may_be_redefined else _LONG / 2) or failure.is_evaluation
        )
        return is_long and not prose.STARTS_AFRESH.search(self.link.chain.lead)

    def _may_be_a_second_case(self, failure: Failure) -> bool:
        """Whether a symbol that has a formula may get another here, as for fermions after bosons."""
        lead, left = self.link.chain.lead, self.first.sides[0]
        if not self._may_be_redefined or self._has_stated_domain or failure.is_evaluation:
            return False
        used = failure.trial.reading.abstracted[0].used
        if not any(each.line and each.term == left for each in used):
            return False
        return not (prose.is_neutral(lead) or prose.CARRIES_ON.search(lead))

    @property
    def _may_be_redefined(self) -> bool:
        left = self.first.sides[0]
        return not self.link.index and is_defining(left) and not has_head(left, "E", "Var")

    def _shows_a_slip(self, old: Reading, new: Reading) -> bool:
        """Whether a repair is evidence of a slip. One that drops a symbol is a substitution."""
        left, right = new.sides
        is_copy = left == right or (_parts(left) == _parts(right) and size(left) < _LONG)
        if any(map(_has_cancelling_terms, new.sides)) > any(map(_has_cancelling_terms, old.sides)):
            return False  # it makes a term vanish, as a fact may
        if is_copy or _shape(old.sides)[0].keys() != _shape(new.sides)[0].keys():
            return False
        if self._may_be_redefined and _parts(new.abstracted[1][0]) == _parts(new.abstracted[1][1]):
            return False
        if _shape(old.sides) == _shape(new.sides) or self._has_stated_domain:
            return True
        is_around_unknowns = _unknowns(old.sides) == _unknowns(new.sides)
        computes = any(map(_computes, (*old.sides, *(each.formula for each in old.definitions))))
        # A letter whose square is itself is nearly always a capital: a projection or an indicator.
        is_algebra = (
            self.link.index > 0
            and self._keeps_symbols
            and not any(s[0].isupper() for s in self._symbols)
        )
        return is_around_unknowns and (
            self._is_long or computes or self._brings_no_fact or is_algebra
        )

    def _is_no_coincidence(self, old: Reading, new: Reading) -> bool:
        """Whether a small repair outweighs the signs that the step is a definition or an equation.

        It does if the repaired sides are two different long formulas, which would hardly agree by chance.
        A near copy of an earlier line may be another case of it.
        """
        left, right = (_parts(side) for side in new.abstracted[1])
        is_new_case = self._may_be_redefined and prose.STARTS_AFRESH.search(self.link.chain.lead)
        is_posed = prose.POSES_AN_EQUATION.search(self.link.chain.lead) and not self.link.index
        differs = (left - right).total() + (right - left).total() > 1
        may_be_meant = is_new_case or (is_posed and not new.definitions)
        return differs and not may_be_meant and self._shows_a_slip(old, new)

    def _needs_no_repair(self, failure: Failure) -> bool:
        """Whether the failure alone is suspect, since no unstated fact could make the step hold."""
        trial, sides = failure.trial, self.first.sides
        abstraction, (left, right) = trial.reading.abstracted[0], trial.symbols
        if failure.is_evaluation or self._is_special:
            return not self._is_special
        if trial.domains.variables and not failure.at("fails"):
            return False  # it may converge where no point was tried
        is_given = all(
            symbol_of(d.term) and d.parameters and self.link.index
            for d in trial.reading.definitions
        )
        is_explicit = all(v.kind == "number" for v in left) and not abstraction.has_operators
        if not (is_given and is_explicit and left == right) or (left and any(map(is_bare, sides))):
            return False
        if trial.domains.is_stated:
            return self.link.sign.text != "≈"
        is_linear = not any(
            has_head(p, "power", "sqrt", "exp", "log", "sin", "cos") for s in sides for p in walk(s)
        )
        is_calculation = (
            self._is_calculation and not is_linear and (self._is_long or self._brings_no_fact)
        )
        computes = list(map(_computes, sides)).count(True) == 1 and not trial.reading.facts.ties(
            self._symbols
        )
        return (is_calculation or computes) and " as " not in trial.claim.statement

    def found(self) -> tuple[Failure, Sequence[str | None]] | None:
        """The reading under which it is suspect, and the repair of each side."""
        plain = [each for each in self.failures if not each.trial.reading.definitions]
        # Two sums may differ everywhere although some of their terms agree, so trust the whole
        # sums.
        if any(each.is_total and each.trial.reading.method != "termwise" for each in plain):
            plain = [each for each in plain if each.trial.reading.method != "termwise"]
        is_condition = any(each.at("holds") and not each.is_total for each in plain)
        if is_condition or self._has_other_meaning():
            return None
        is_rounded = any(each.trial.is_rounded for each in self.failures)
        failures = sorted(
            (f for f in self.failures if f.trial.is_rounded == is_rounded and f.is_plain),
            key=lambda failure: failure.trial.is_costly,
        )
        failures = [
            f
            for f in failures
            if not (self._may_leave_a_support(f) or self._may_be_a_second_case(f))
        ]
        telling = list(filter(self._is_evidence, failures)) if self._may_be_identity() else []
        for failure in telling[:_MOST_REPAIRED]:
            if any(mended := self._repairs(failure, self._shows_a_slip, len(KINDS))):
                return failure, mended
        if certain := next(filter(self._needs_no_repair, telling), None):
            return certain, (None, None)
        least = 2 * _LONG if self._may_use_a_fact() else _TELLING
        others = [f for f in failures if f not in telling and _extent(f.trial.reading) >= least]
        for failure in others[:_MOST_REPAIRED] if self.link.sign.text == "=" else ():
            if any(
                mended := self._repairs(failure, self._is_no_coincidence, KINDS.index("factor"))
            ):
                return failure, mended
        return None

    def _repairs(self, failure: Failure, is_evidence: Evidence, largest: int) -> list[str | None]:
        mended: list[str | None] = [None, None]
        sample = failure.counterexamples[0]
        with suppress(OutOfTime):
            within(
                self.seconds / 2,
                partial(repairs, failure.trial, sample, is_evidence, largest, mended),
            )
        return mended
