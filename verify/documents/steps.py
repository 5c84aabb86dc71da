"""The verdict on one step. A false alarm costs more than a miss, so a failure alone is not suspect."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from verify.deadline import OutOfTime, within
from verify.documents.facts import Facts
from verify.documents.readings import Reading, decimals, readings
from verify.documents.repairs import repairs
from verify.documents.scopes import Link
from verify.documents.terms import Definition, is_defining, is_term, name_of, size, stems, symbol_of
from verify.documents.trial import Confirmation, Sample, Trial
from verify.errors import InputError, NoValue, Undecided
from verify.judge.claim import Witness
from verify.judge.resolution import words_of
from verify.syntax.latex import vocabulary as tex
from verify.syntax.tree import Name, Node, Number, children, has_head, walk

Status = Literal["confirmed", "suspect", "unchecked"]

FAULT = "a fault in spinverify"
_SETS_A_CONDITION = re.compile(
    r"\b(solv\w*|solutions?|satisf\w*|roots?|zeros?|conditions?|constraints?|such that|if|iff|unless|when"
    r"|whenever|provided|setting|equat(e|ing)|equations?(?!\W*\\(eq)?ref)|requir\w*|impos\w*|fixed"
    r"|suppos\w*|assum\w*|determin\w*|given by the|stationar\w*|critical|vanish\w*|contradict\w*|false)\b",
    re.IGNORECASE,
)
_STARTS_AFRESH = re.compile(
    r"\b(let|define|redefine|denote|put|consider|take|choose|suppose|assume|example|case|if|when|instead"
    r"|otherwise|similarly|respectively)\b",
    re.IGNORECASE,
)
_OPERATOR_PREFIX = re.compile(
    r"(\\Delta|\\delta|(?<![A-Za-z\\])[dD])(?![A-Za-z]{2})\s*(\\[a-z]+|[A-Za-z(])"
)
_LEAST_RESTATED = 6
"""Two shorter formulas for one symbol may differ by a slip's worth on purpose."""
_MOST_REPAIRED = 3


@dataclass(frozen=True)
class Step:
    """One link of a chain in a display."""

    file: str
    line: int
    """That of its relation sign."""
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
    """The smallest change to each side."""

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}: {self.status}: {self.left} {self.relation} {self.right}"


@dataclass(frozen=True)
class _Failure:
    trial: Trial
    seen: Sequence[Sample]

    def at(self, *findings: str) -> list[Sample]:
        return [sample for sample in self.seen if sample.finding in findings]

    @property
    def counterexamples(self) -> list[Sample]:
        """An infinite side is one only if the step holds nowhere."""
        return self.at("fails") or (self.at("diverges") if not self.at("holds") else [])

    @property
    def is_total(self) -> bool:
        if not self.counterexamples or self.at("undecided"):
            return False
        return not self.at("holds") or {*self.trial.domains.variables} <= self.trial.domains.stated


def _listed(items: Sequence[str], most: int = 3) -> str:
    return ", ".join(items[:most]) + ", …" * (len(items) > most)


def _place(definition: Definition, file: str) -> str:
    return f"{definition.line}" + f" of {Path(definition.file).name}" * (definition.file != file)


def _circumstances(trial: Trial, file: str) -> Iterator[str]:
    abstraction, reading = trial.reading.abstracted[0], trial.reading
    if lines := list(dict.fromkeys(_place(d, file) for d in abstraction.used if d.line)):
        yield f"given line{'s' * bool(lines[1:])} {_listed(lines, 6)}"
    if usual := [str(d.formula.head) for d in abstraction.used if not d.line]:  # type: ignore[union-attr]
        yield f"with the function {_listed(usual)}"
    if abstraction.has_operators:
        yield "term by term" if abstraction.terms == 1 else "with three terms for each mean or sum"
    yield from ["by differentiating"] * (reading.method == "slope")
    yield from ["to the digits shown"] * trial.is_rounded
    yield from ["in another reading of its notation"] * bool(reading.choices)


def _confirming(trial: Trial, found: Confirmation, file: str) -> str:
    word = "with" if found.how.endswith("points") else "for"
    where = f"{word} {' and '.join(found.domain)}" if found.domain else ""
    limit = trial.claim.statement.partition(" as ")[2]
    parts = [
        f"{found.how} {where}".strip(),
        *[f"as {limit}"] * bool(limit),
        *_circumstances(trial, file),
    ]
    return trial.in_words(", ".join(parts))


def _computes(node: Node) -> bool:
    return any(has_head(part, "sum", "integral", "product", "diff", "limit") for part in walk(node))


def _is_bare(node: Node) -> bool:
    inner = children(node)[0] if has_head(node, "negate", "abs") else node
    return isinstance(inner, Number) or name_of(inner) is not None


@dataclass
class _Case:
    link: Link
    seconds: float
    failures: list[_Failure] = field(default_factory=list)
    obstacle: str = ""
    repeated: str = ""
    """The line of an earlier statement that says the same."""

    def __post_init__(self) -> None:
        self.facts, self.sign = Facts(self.link.setting), self.link.sign.text
        self.first = Reading(self.link.sides, self.facts, {})

    def step(self, status: Status, reason: str) -> Step:
        sign, (left, right) = self.link.sign, self.link.sides
        return Step(sign.file, sign.line, self.link.label, left, sign.text, right, status, reason)

    def _exemption(self) -> str | None:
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
        left, right = self.first.sides
        names = [*stems(left), *stems(right)]
        if (
            self.sign != "="
            and _is_bare(left)
            and _is_bare(right)
            and len({*names}) == len(names) > 0
        ):
            return "a condition"
        return None

    def _trials(self) -> Iterator[Trial]:
        has_decimals = any(map(decimals, self.first.sides))
        for reading in readings(self.link.sides, self.facts):
            yield Trial(reading, "=" if self.sign == "≈" else self.sign, self.seconds)
            if has_decimals and self.sign in "=≈":
                yield Trial(reading, "=", self.seconds, is_rounded=True)
            if self.sign == "≈" and self.facts.approach:
                yield Trial(reading, "~", self.seconds)

    def _is_hopeless(self, trial: Trial) -> bool:
        """Whether a side is one unknown that the other lacks, or a costly side has its own unknowns."""
        formulas, (left, right) = trial.reading.abstracted[1], trial.symbols
        lonely = left ^ right
        if any(isinstance(side, Name) and side in {v.name for v in lonely} for side in formulas):
            return True
        is_ours = [v.kind != "number" for v in lonely]
        if self.sign != "=" and trial.reading.abstracted[0].has_operators:
            return trial.reading.abstracted[0].terms > 1 or bool(lonely)
        return trial.is_costly and any(is_ours)

    def confirmation(self) -> Step | None:
        tried: set[object] = set()
        for trial in self._trials():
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
                    return self.step("confirmed", _confirming(trial, found, self.link.sign.file))
                self.failures.append(_Failure(trial, seen))
            except (InputError, NoValue, Undecided) as error:
                self.obstacle = (
                    self.obstacle or trial.in_words(str(error))
                    if "abstracted" in trial.reading.__dict__
                    else str(error)
                )
        return None

    @property
    def _symbols(self) -> set[str]:
        return {stem for side in self.first.sides for stem in stems(side)}

    @property
    def _is_calculation(self) -> bool:
        """Whether it carries on from another link, or leads to one."""
        signs = [sign.text for sign in self.link.chain.signs]
        return self.link.index > 0 or (signs[:2] == ["=", "="] and not is_term(self.first.sides[0]))

    def _may_be_identity(self) -> bool:
        left, right = self.first.sides
        is_imaginary = any(
            Name("i") in side.free and "_i" not in text and "{i" not in text
            for side, text in zip(self.first.sides, self.link.sides, strict=True)
        )
        if self.link.setting.is_modular or is_imaginary or self._symbols & self.facts.special:
            return False
        if (
            _OPERATOR_PREFIX.search(self.first.text)
            and {"d", "D", "Delta", "delta"} & self._symbols
        ):
            return False
        if self.sign == "≈":
            return not self._symbols and bool(decimals(left)) != bool(decimals(right))
        if self.sign == "≠" or (isinstance(left, Number) and isinstance(right, Number)):
            return False
        is_posed = _SETS_A_CONDITION.search(self.link.chain.lead) or self.facts.is_solved_later(
            self._symbols
        )
        is_of_model = any(
            f.trial.claim.field or f.trial.claim.noise for f in self.failures if f.seen
        )
        return self._is_calculation or is_of_model or not is_posed or not self._symbols

    def _is_introduced(self, name: Node) -> bool:
        """Whether it stands for a formula. A value that it once had, or a solution, says less."""
        return any(each.formula.free and each.is_stated for each in self.facts.explaining(name))

    def _is_evaluation(self, failure: _Failure) -> bool:
        """Whether it gives the number that a defining integral or sum comes to."""
        used = failure.trial.reading.abstracted[0].used
        is_defined = bool(used) and used[0].is_stated and _computes(used[0].formula)
        return is_defined and not failure.trial.domains.variables

    def _is_telling(self, failure: _Failure) -> bool:
        """Whether the failure of this reading says anything of the step."""
        reading, left = failure.trial.reading, self.first.sides[0]
        if not (failure.is_total and failure.trial.is_balanced) or any(
            kind.startswith(("call", "base")) for kind in reading.choices
        ):
            return False
        first, second = map(set, reading.abstracted[2])
        unexplained = (
            term for term in first ^ second if not name_of(term) or self._is_introduced(term)
        )
        if any(map(self.facts.explaining, unexplained)):
            return False
        used = [
            each for each in reading.abstracted[0].used if each in reading.definitions and each.line
        ]
        if not used or self.link.index:
            return True
        if is_defining(left) or any(each.term == left for each in used):
            sizes = size(self.first.sides[1]), size(used[0].formula)
            may_be_redefined = isinstance(left, Name) or symbol_of(left)
            is_long = min(sizes) >= _LEAST_RESTATED or max(sizes) >= _LEAST_RESTATED * (
                2 if may_be_redefined else 1 / 2
            )
            is_long |= self._is_evaluation(failure)
            return is_long and not _STARTS_AFRESH.search(self.link.chain.lead)
        return all(
            each.is_stated or symbol_of(each.term) or not name_of(each.term) for each in used
        )

    def _needs_no_repair(self, failure: _Failure) -> bool:
        """Whether all in it is known, so that nothing unsaid could make it hold."""
        trial = failure.trial
        abstraction, (left, right) = trial.reading.abstracted[0], trial.symbols
        is_explicit = (
            all(v.kind == "number" for v in left | right) and not abstraction.has_operators
        )
        if self._is_evaluation(failure):
            return True
        is_given = all(symbol_of(d.term) and d.parameters for d in trial.reading.definitions)
        if not (is_explicit and is_given and left == right) or self.link.chain.is_guessed:
            return False
        if trial.reading.definitions and not self.link.index:
            return False
        if left and (self.link.setting.glosses and not self.facts.own_conditions):
            return False
        is_stated = {
            v for v in trial.domains.variables if v.name.name.startswith("v_")
        } <= trial.domains.stated
        computes = any(map(_computes, self.first.sides))
        if is_stated:
            return not any(map(_is_bare, self.first.sides)) or not left
        is_free = not self.facts.ties(self._symbols) and " as " not in trial.claim.statement
        return (
            is_free
            and (self._is_calculation or computes)
            and not any(map(_is_bare, self.first.sides))
        )

    def suspicion(self) -> Step | None:
        """Under every reading it has failed. A small repair shows that an identity was meant."""
        if not self._may_be_identity() or any(
            f.at("holds") and not f.is_total and not f.trial.reading.definitions
            for f in self.failures
        ):
            return None
        telling = sorted(
            filter(self._is_telling, self.failures),
            key=lambda f: (
                self.sign in "=≈"
                and any(map(decimals, self.first.sides))
                and not f.trial.is_rounded,
                f.trial.is_costly,
            ),
        )
        for failure in telling[:_MOST_REPAIRED]:
            found: list[str | None] = [None, None]
            with suppress(OutOfTime):
                within(
                    self.seconds / 2,
                    partial(repairs, failure.trial, failure.counterexamples[0], found),
                )
            if any(found) and (step := self._suspect(failure, found)):
                return step
        certain = next(filter(self._needs_no_repair, telling), None)
        return self._suspect(certain, [None, None]) if certain else None

    def _suspect(self, failure: _Failure, found: Sequence[str | None]) -> Step | None:
        trial = failure.trial
        witness = trial.witness_at(failure.counterexamples[0])
        where = (
            "it fails"
            if failure.at("holds") or not trial.domains.variables
            else "it fails wherever it was tried"
        )
        reason = trial.in_words(", ".join([where, *_circumstances(trial, self.link.sign.file)]))
        step = replace(self.step("suspect", reason), witness=witness, repairs=tuple(found))
        return step if witness else None

    def excuse(self) -> str:
        """Why it is neither confirmed nor suspect."""
        left, right = self.first.sides
        if self.repeated:
            return f"it repeats an earlier statement: line {self.repeated}"
        if (
            self.sign == "="
            and not self.link.index
            and is_defining(left)
            and left not in walk(right)
        ):
            return "a definition, or a fact from elsewhere"
        unknowns = [
            text
            for text, side in zip(self.link.sides, (left, right), strict=True)
            if is_defining(side)
        ]
        if unknowns:
            return f"too little is known of a term: {unknowns[0]}"
        if not self.failures:
            return self.obstacle.partition("\n")[0]
        failure = self.failures[
            min(1, len(self.failures) - 1)
            if self.failures[0].trial.reading.method == "termwise"
            else 0
        ]
        first, second = failure.trial.symbols
        if lonely := sorted({v.shown for v in first ^ second if v.kind in ("number", "opaque")}):
            return f"a substitution or an equation: only one side has {_listed(lonely)}"
        if failure.at("undecided") or (failure.at("holds") and not failure.at("fails")):
            return "the judge could not settle it"
        if failure.at("holds"):
            return "a condition: it holds for some values only"
        if first ^ second:
            return "it needs more than is known of its means, sums or integrals"
        if not failure.at("fails"):
            return "no point was found at which both sides have values"
        return "it is no identity: an equation to be solved, or it uses a fact from elsewhere"

    def verdict(self) -> Step:
        if exemption := self._exemption():
            return self.step("unchecked", exemption)
        found = within(self.seconds, self.confirmation) or within(2 * self.seconds, self.suspicion)
        return found or self.step("unchecked", self.excuse())


def judged(link: Link, seconds: float) -> Step:
    case = _Case(link, seconds)
    try:
        return case.verdict()
    except OutOfTime:
        return case.step(
            "unchecked", f"it was not settled within {seconds:g} s; allow more with --time"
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
