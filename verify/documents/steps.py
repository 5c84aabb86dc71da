"""The verdict on one step. A false alarm costs more than a miss, so a failure alone is not suspect."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from verify.deadline import OutOfTime, within
from verify.documents import constraints, dependence, prose
from verify.documents.conditions import sides_of
from verify.documents.facts import DEFINABLE, Facts, function_defined
from verify.documents.failures import Failure
from verify.documents.marks import Marks
from verify.documents.misprints import with_orders_agreed
from verify.documents.notation import doubtful_numbers, expands_an_operand, why_not_numbers
from verify.documents.readings import SIGNS_APART, Reading, decimals, readings, reparsed
from verify.documents.rounding import LENIENT
from verify.documents.samples import Sample
from verify.documents.scopes import Link
from verify.documents.suspicion import suspected
from verify.documents.terms import (
    Definition,
    expanded_terms,
    function_of,
    has_coefficient,
    is_bare,
    is_defining,
    name_of,
    stems,
    symbol_of,
)
from verify.documents.trial import Confirmation, Trial
from verify.documents.witnesses import witness_at
from verify.errors import InputError, NoValue, Undecided
from verify.judge.claim import Witness
from verify.judge.resolution import words_of
from verify.syntax.ambiguity import source
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.heads import ANTIDERIVATIVE
from verify.syntax.tree import Name, children, has_head, number, walk

Status = Literal["confirmed", "suspect", "unchecked"]

FAULT = "a fault in spinverify"


@dataclass(frozen=True)
class Step:
    """One link of a chain in a display."""

    file: str
    line: int
    """The line of its relation sign."""
    label: str | None
    left: str
    relation: str
    right: str
    status: Status
    reason: str
    witness: Witness | None = None
    repair: str | None = None
    """The step as it would hold."""
    repairs: tuple[str | None, ...] = field(default=(None, None), repr=False, compare=False)
    """The left and the right side after the smallest edit that makes the step hold, or None."""

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}: {self.status}: {self.left} {self.relation} {self.right}"


def _listed(items: Sequence[str], most: int = 3) -> str:
    return ", ".join(items[:most]) + ", …" * (len(items) > most)


def _place(definition: Definition, file: str) -> str:
    return f"{definition.line}" + f" of {Path(definition.file).name}" * (definition.file != file)


def _circumstances(trial: Trial, file: str) -> Iterator[str]:
    """Phrases that say how the step was read: with which definitions, and by which method."""
    abstraction, reading = trial.reading.abstracted[0], trial.reading
    yield from [f"with {reading.unit[:1]}² = −1"] * bool(reading.unit)
    if trial.limit:
        yield "in its leading term " * (trial.sign == "~") + f"as {trial.limit}"
    if lines := list(dict.fromkeys(_place(d, file) for d in abstraction.used if d.line)):
        yield f"given line{'s' * bool(lines[1:])} {_listed(lines, 6)}"
    yield from ["within the stated ranges"] * abstraction.is_guarded
    if usual := [str(d.formula.head) for d in abstraction.used if not d.line]:  # type: ignore[union-attr]
        yield f"with the function {_listed(usual)}"
    if abstraction.has_operators:
        yield "term by term" if abstraction.terms == 1 else "with three terms for each mean or sum"
    yield from ["for positive factors"] * abstraction.has_products
    yield from ["with both sides differentiated"] * (reading.method == "slope")
    yield from ["to the digits shown"] * trial.is_rounded
    yield from [f"with log to base {reading.base}"] * reading.has_plain_log
    if reading.chosen:
        yield f"in another reading of its notation ({'; '.join(reading.chosen)})"


def _proviso(trial: Trial, found: Confirmation) -> str:
    """What is taken for granted. Generic terms do not show whether a mean or a sum has a value."""
    abstraction = trial.reading.abstracted[0]
    if abstraction.has_operators and (trial.sign in "<>≠" or abstraction.ends):
        return "wherever both sides have values and no range is empty"
    return "wherever both sides have values" * (found.is_partial or abstraction.has_operators)


def _constants(trial: Trial) -> list[str]:
    found = dependence.constants(trial.reading)
    return [f"with {_listed(found, 6)} constant"] * bool(found)


def _confirming(trial: Trial, found: Confirmation, file: str) -> str:
    word = "with" if found.how.endswith(("point", "points")) else "for"
    domain = " and ".join(trial.described(found.domain))
    where = f"{word} {domain}" if domain else ""
    parts = [
        f"{found.how} {where}".strip(),
        *[f"except at {found.exceptions}"] * bool(found.exceptions),
        *_constants(trial),
        *_circumstances(trial, file),
        _proviso(trial, found),
    ]
    return trial.in_words(", ".join(filter(None, parts)))


def _has_unlikely_unit(reading: Reading) -> bool:
    if reading.unit:
        return all(letter.is_likely_real for letter in reading.letters)
    return any(letter.is_likely_imaginary for letter in reading.letters)


@dataclass
class _Case:
    """The work on one step: try to confirm it, then to find it suspect, or else say why not."""

    link: Link
    seconds: float
    failures: list[Failure] = field(default_factory=list)
    obstacle: str = ""
    repeated: str = ""
    """The line of an earlier statement that says the same."""
    proviso: str = ""
    """Where it holds, if it does so only with a symbol fixed that should vary, or in other numbers."""
    is_cleared: bool = False
    """Whether a reading holds that is too doubtful to confirm it, and yet rules out an alarm."""
    has_tried_all: bool = False

    def __post_init__(self) -> None:
        self.facts, self.sign = Facts(self.link.setting), self.link.sign.text
        self.first = Reading(self.link.sides, self.facts, {})

    def step(self, status: Status, reason: str) -> Step:
        sign, (left, right) = self.link.sign, self.link.sides
        return Step(sign.file, sign.line, self.link.label, left, sign.text, right, status, reason)

    def _exemption(self) -> str | None:
        """The reason not to try the step at all, if there is one."""
        if self.link.setting.directives.skips:
            return "a directive skips it"
        if self.sign in tex.DEFINING:
            model = self.link.setting.directives.model
            if not model or name_of(self.first.sides[0]) not in words_of(model):
                return "a definition"
            self.sign = "="
        if self.sign == "~" and re.match(
            r"\\(mathcal|mathrm|text|operatorname|chi)|N\s*(\\left)?\(", self.link.sides[1]
        ):
            return "it gives a law"
        chain, has_range = self.link.chain, self.facts.own_conditions or self.facts.fixed
        if prose.ELSEWHERE.match(chain.trail) or (chain.is_later_case and not has_range):
            return "one of several cases, whose range was not read"
        left, right = self.first.sides
        names = [*stems(left), *stems(right)]
        factors = children(left) if has_head(left, "multiply") and right == number(0) else [left]
        are_bare = all(map(is_bare, (*factors, right))) and len({*names}) == len(names) > 0
        if self.sign != "=" and are_bare:
            return "a condition"
        return why_not_numbers(self.first)

    def _keeps_own_meanings(self, reading: Reading) -> bool:
        """Whether each of its special functions, such as erf, is the one that the text defines."""
        used = {function_of(node) for side in reading.sides for node in walk(side)} & DEFINABLE
        put_in = {function_of(definition.term) for definition in reading.definitions}
        for sides in filter(None, map(self.facts.own_meaning, used - put_in)):
            with suppress(InputError, NoValue, Undecided):
                trial = Trial(Reading(sides, self.facts, reading.choices), "=", self.seconds)
                if trial.seems_to_hold(trial.domains.of("unit", counts=True), []):
                    continue
            self.obstacle = f"the text has a meaning of its own for {sides[0]}"
            return False
        return True

    def _trials(self, candidates: Iterable[Reading]) -> Iterator[Trial]:
        has_decimals = any(map(decimals, self.first.sides)) or "%" in self.first.text
        for reading in filter(self._keeps_own_meanings, candidates):
            if expands_an_operand(reading):
                continue
            yield Trial(reading, "=" if self.sign == "≈" else self.sign, self.seconds)
            if has_decimals and self.sign in "=≈":
                yield Trial(reading, "=", self.seconds, LENIENT)
            if self.sign == "≈" and self.facts.approach:
                yield Trial(reading, "~", self.seconds)
            if self.sign == "~" and not has_coefficient(reading.sides[1]):
                yield Trial(reading, "≍", self.seconds)

    def _is_hopeless(self, trial: Trial) -> bool:
        """Whether to skip a trial, as when a side is a single unknown that the other lacks."""
        formulas, (left, right) = trial.reading.abstracted[1], trial.symbols
        one_sided = left ^ right
        if any(isinstance(side, Name) and side in {v.name for v in one_sided} for side in formulas):
            return True
        is_ours = [v.kind != "number" for v in one_sided]
        if self.sign != "=" and trial.reading.abstracted[0].has_operators:
            return trial.reading.abstracted[0].terms > 1 or bool(one_sided)
        return trial.is_costly and any(is_ours)

    def _pinned(self, reading: Reading) -> Definition | None:
        """The definition that it uses of a symbol that should be free.

        Those are the ones after "for all", a bound of theirs that is defined by them, and x if
        the chain works out f(x) and needs no new symbol.
        """
        head, (left, right) = sides_of(self.link.chain)[0], self.first.sides
        free, bounds = prose.quantified(self.link.setting.sentences[-1])
        free |= {
            d.name for d in reading.definitions if d.name in bounds and free & {*stems(d.formula)}
        }
        free &= self.first.symbols
        if head and self.link.index and {*stems(left)} == {*stems(right)}:
            symbol = symbol_of(children(head)[0] if has_head(head, "prime") else head)
            free |= {name.name for name in head.free} if symbol and symbol.is_applied else set()
        used = reading.abstracted[0].used
        return next((d for d in used if d.line and d.name in free - self.facts.fixed), None)

    def _stretch(self, trial: Trial) -> str | None:
        """The proviso of a trial that clears a step, but would pass too many slips to confirm one."""
        reading = trial.reading
        if trial.is_rounded and not trial.holds_as_shown():
            return "if it was rounded roughly, or on the way"
        is_expansion = trial.sign == "~" and expanded_terms(reading.abstracted[1][1])[1:]
        if is_expansion and not replace(trial, sign="≈").run([]):
            return "in its leading term"
        on_the_line = (f for f in self.failures if f.trial.reading.choices.get("range") == 1)
        if reading.choices.get("range", 0) > 1 and any(f.at("fails") for f in on_the_line):
            return "over a part of the line"
        if reading.method == "slope" and not reading.within(ANTIDERIVATIVE):
            return "up to a constant of integration"
        if "argument" in reading.unusual:
            return "if a function's argument is cut short"
        if "angle" in reading.choices and "radian" in self.link.setting.paragraph:
            return "in degrees"
        if "percent" in reading.unusual and "100" not in reading.text:
            return "without its % sign"
        if trial.sign == "≍" != self.sign:
            return "up to a constant factor"
        if SIGNS_APART in reading.choices:
            return "if the upper sign of one side goes with the lower of the other"
        if reading.other_base and (trial.sign != "=" or self.link.setting.base):
            return "if log has another base"
        return None

    def _as_found(self, trial: Trial, found: Confirmation) -> Step | None:
        """The verdict on a trial that holds. None if it does so vacuously, or not in the case at hand."""
        if misread := dependence.against_the_text(trial):
            self.proviso = self.proviso or f"with {misread}"
            return None
        if doubt := doubtful_numbers(trial.reading, trial.sign):
            self.proviso, self.is_cleared = self.proviso or doubt, True
            return None
        if proviso := self._stretch(trial):
            return self.step("unchecked", f"it holds only {proviso}")
        if point := self._pinned(trial.reading):
            place = _place(point, self.link.sign.file)
            self.proviso = self.proviso or f"where {source(point.term)} is as in line {place}"
            return None
        if trial.reading.method == "termwise":
            explicit = replace(trial, reading=replace(trial.reading, method="explicit"))
            with suppress(InputError, NoValue, Undecided, OutOfTime):
                if within(self.seconds / 10, lambda: explicit.is_void):
                    return None
        if found.exceptions and self.facts.fixed & self.first.symbols:
            return None
        reason, domain = (
            _confirming(trial, found, self.link.sign.file),
            trial.described(found.domain),
        )
        if condition := trial.contradicted(found.domain):
            reason = f"it holds for {' and '.join(domain)}, but the text has {condition}"
            return self.step("unchecked", trial.in_words(reason))
        return self.step("confirmed", reason)

    def confirmation(self, candidates: Iterable[Reading]) -> Step | None:
        tried: set[object] = set()
        for trial in self._trials(candidates):
            try:
                abstraction, formulas, _ = trial.reading.abstracted
                key = formulas, trial.sign, trial.is_rounded
                if key in tried:
                    continue
                tried.add(key)
                if (
                    formulas[0] == formulas[1]
                    and abstraction.used
                    and is_defining(self.first.sides[0])
                ):
                    self.repeated = self.repeated or _place(
                        abstraction.used[0], self.link.sign.file
                    )
                    continue
                seen: list[Sample] = []
                if not self._is_hopeless(trial) and (found := trial.run(seen)):
                    if step := self._as_found(trial, found):
                        return step
                    continue
                if misread := dependence.against_the_text(trial):
                    self.obstacle = self.obstacle or f"it could be tried only with {misread}"
                else:
                    self.failures.append(Failure(trial, seen))
            except (InputError, NoValue, Undecided) as error:
                is_abstracted = "abstracted" in vars(trial.reading)
                reason = trial.in_words(str(error)) if is_abstracted else str(error)
                self.obstacle = self.obstacle or reason
        return None

    def suspicion(self) -> Step | None:
        if self.is_cleared:
            return None
        found = suspected(
            Marks(self.link, self.first, self.failures, bool(self.proviso)), self.seconds
        )
        if not found:
            return None
        failure, repairs = found
        proviso = self.proviso
        cleared = self.confirmation(reparsed(failure.trial.reading))
        if cleared or self.is_cleared or self.proviso != proviso:
            return cleared
        if constraint := constraints.that_clears(failure.trial):
            law = f"if {source(constraint.term)} varies as a power of the variable"
            line = f"given line {_place(constraint, self.link.sign.file)}"
            self.proviso = line if constraint.line else law
            return None
        trial, witness = failure.trial, witness_at(failure.trial, failure.counterexamples[0])
        is_everywhere = trial.domains.variables and not failure.at("holds")
        where = "it fails" + " wherever it was tried" * bool(is_everywhere)
        assumed = [f"for {' and '.join(trial.assumed)}"] * bool(trial.assumed)
        reason = trial.in_words(
            ", ".join(
                [where, *assumed, *_constants(trial), *_circumstances(trial, self.link.sign.file)]
            )
        )
        step = replace(self.step("suspect", reason), witness=witness, repairs=tuple(repairs))
        return step if witness else None

    def why_unchecked(self) -> str:
        """Why it is neither confirmed nor suspect."""
        left, right = self.first.sides
        if self.proviso:
            return f"it holds only {self.proviso}"
        if self.repeated:
            return f"it repeats an earlier statement: line {self.repeated}"
        may_define = is_defining(left) or function_defined(self.link.chain)
        if self.sign == "=" and not self.link.index and may_define and left not in walk(right):
            return "a definition, or a fact from elsewhere"
        unknowns = [
            text
            for text, side in zip(self.link.sides, (left, right), strict=True)
            if is_defining(side)
            and not {*stems(side)} <= {*stems(left)} & {*stems(right)} - self.first.averaged
        ]
        if unknowns:
            return f"too little is known of a term: {unknowns[0]}"
        are_unusual = all(each.trial.reading.unusual for each in self.failures)
        if not self.failures or (are_unusual and self.obstacle):
            return self.obstacle.partition("\n")[0]
        likely = [f for f in self.failures if not _has_unlikely_unit(f.trial.reading)]
        if not likely:
            return self.obstacle or "it may be about complex numbers"
        failure = likely[:2][-1] if likely[0].trial.reading.method == "termwise" else likely[0]
        first, second = failure.trial.symbols
        one_sided = sorted({v.shown for v in first ^ second if v.kind in ("number", "opaque")})
        if one_sided and not (failure.at("holds") and failure.at("fails")):
            return f"a substitution or an equation: only one side has {_listed(one_sided)}"
        if failure.at("undecided") or (failure.at("holds") and not failure.at("fails")):
            return "the judge could not settle it"
        if failure.at("holds"):
            return "a condition: it holds for some values only"
        if (first ^ second or not failure.seen) and failure.trial.reading.abstracted[
            0
        ].has_operators:
            return "it needs more than is known of its means, sums or integrals"
        if not failure.at("fails"):
            return "no point was found at which both sides have values"
        if self.sign == "≈":
            return "an approximation, which could not be confirmed"
        if not any(map(any, map(stems, (left, right)))):
            return "it fails as written, but may rest on units or rounding"
        return "it is no identity: an equation to be solved, or it uses a fact from elsewhere"

    def verdict(self) -> Step:
        if exemption := self._exemption():
            return self.step("unchecked", exemption)
        confirm = partial(self.confirmation, readings(self.link.sides, self.facts))
        found = within(self.seconds, confirm)
        self.has_tried_all = not found
        found = found or within(2 * self.seconds, self.suspicion)
        return found or self.step("unchecked", self.why_unchecked())


def _concluded(case: _Case) -> Step:
    """Its verdict, or the error that stopped the work as the reason why it is unchecked."""
    try:
        return case.verdict()
    except OutOfTime:
        return case.step(
            "unchecked", f"it was not settled within {case.seconds:g} s; allow more with --time"
        )
    except InputError as error:
        problem, _, place = str(error).partition("\n")
        excerpt, _, caret = place.partition("\n")
        near = excerpt[len(caret) - 1 :][:20].strip()
        return case.step("unchecked", f"not read: {problem}" + f", at {near}" * bool(near))
    except (NoValue, Undecided) as error:
        return case.step("unchecked", str(error))
    except Exception as error:  # one step must not cost the whole review
        return case.step("unchecked", f"{FAULT}: {error!r}")


def _verdict(link: Link, seconds: float) -> Step:
    return _concluded(_Case(link, seconds))


def _follows_unrounded(link: Link, seconds: float) -> bool:
    """Whether its left side rounds the formula before, from which its right side does follow."""
    if not (link.index and re.search(r"\d\.\d", link.sides[0])):
        return False
    unrounded = link.with_side(0, link.chain.sides[link.index - 1])
    return (
        _verdict(unrounded, seconds).status == "confirmed"
        and _verdict(replace(link, index=link.index - 1), seconds).status != "suspect"
    )


def _rests_on_doubtful_conditions(link: Link, seconds: float) -> bool:
    facts = Facts(link.setting)
    sure = facts.without_doubtful_conditions()
    if (sure.own_conditions, sure.hints) == (facts.own_conditions, facts.hints):
        return False
    case = _Case(replace(link, setting=sure.setting), seconds)
    if (status := _concluded(case).status) != "unchecked":
        return status == "confirmed"
    # If it fails everywhere without the conditions too, they are not the cause.
    findings = {sample.finding for failure in case.failures for sample in failure.seen}
    fails_everywhere = case.has_tried_all and "fails" in findings and "holds" not in findings
    return bool(case.proviso) or case.sign != "=" or not fails_everywhere


def _holds_at_given_values(link: Link, seconds: float) -> bool:
    case = _Case(link, seconds)
    setting = case.facts.with_values(case.first.symbols).setting
    return (
        setting != link.setting
        and _verdict(replace(link, setting=setting), seconds).status == "confirmed"
    )


_EXCUSES = {
    "it holds only before its inputs are rounded": _follows_unrounded,
    "it fails only under a condition that may be meant for another case": _rests_on_doubtful_conditions,
    "it holds only at a value that the text gives": _holds_at_given_values,
}
"""What clears a suspect, by judging it again in another context."""


def judged(link: Link, seconds: float) -> Step:
    step = _verdict(link, seconds)
    for reason, applies in _EXCUSES.items() if step.status == "suspect" else ():
        if applies(link, seconds):
            return _Case(link, seconds).step("unchecked", reason)
    if step.status == "confirmed" or any(step.repairs):
        return step
    for side in (1, 0):
        for text in with_orders_agreed(link.sides[side]):
            if _verdict(link.with_side(side, text), seconds).status == "confirmed":
                reason = "the orders of a derivative do not agree"
                repairs = (None, text) if side else (text, None)
                return replace(step, status="suspect", reason=reason, witness=None, repairs=repairs)
    return step
