"""The judge: a loop over tactics, within a time limit."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from time import monotonic
from typing import Literal

from verify.deadline import OutOfTime, within
from verify.errors import InputError, NoValue, Undecided, undecided_if_too_large
from verify.judge import routes
from verify.judge.claim import Judgement, Verdict, Witness
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.orders import fails_for_want_of_a_bound
from verify.judge.model import observable_of
from verify.judge.statement import Statement
from verify.judge.tactics.findings import Counterexample, Finding, Place, Proof
from verify.judge.tactics.hunt import Hunt
from verify.judge.tactics.inequality import Attempt
from verify.judge.tactics.proof import by_normal_form, where_it_holds
from verify.judge.tactics.search import Search
from verify.judge.witness import MATCHED_DIGITS, witness
from verify.numerics.enclosure import Rigour
from verify.numerics.quantity import DEFAULT_DIGITS, check_digits
from verify.syntax.printer import chain_to_latex

DEFAULT_SECONDS = 20
_BY_EXPANSION = "an exact asymptotic expansion gives that order"


@dataclass(frozen=True)
class Options:
    digits: int = DEFAULT_DIGITS
    """How many a witness shows. The verdict does not depend on it."""
    seed: int = 0
    seconds: float = DEFAULT_SECONDS
    needs_proof: bool = False
    """Whether a claim that is only supported fails to pass."""
    cross_checks: bool = False
    """Whether each constant's finite-size route is run."""
    simulates: bool = False
    family_seconds: float | None = None
    """For the hunt in one family of atomic laws, and four times that for a proof of an inequality. By default
    a tenth of the claim's time."""

    def __post_init__(self) -> None:
        check_digits(self.digits)
        is_number = isinstance(self.seconds, int | float) and not isinstance(self.seconds, bool)
        if not (is_number and 0 < self.seconds < math.inf):
            raise InputError(f"time must be a positive number of seconds, not {self.seconds!r}")


@dataclass
class _Trial:
    statement: Statement
    options: Options
    search: Search
    hunt: Hunt
    deadline: float
    proof: Proof | None = None
    is_proof_cut_short: bool = False

    @classmethod
    def of(cls, statement: Statement, options: Options, seconds: float) -> "_Trial":
        search = Search(statement, options.seed, options.seconds)
        family_seconds = options.family_seconds or max(options.seconds / 10, 1)
        hunt = Hunt(statement, search, options.seed, family_seconds)
        return cls(statement, options, search, hunt, monotonic() + seconds)

    @property
    def _time_left(self) -> float:
        return self.deadline - monotonic()

    def by_evaluation(self) -> Finding:
        """A claim without variables or a class is settled by its values."""
        problems = self.statement.whole()
        is_class = len(self.statement.members()) > len(problems)
        if is_class or any(
            p.domain.variables or (p.domain.conditions and len(problems) > 1) for p in problems
        ):
            return None
        if isinstance(found := self.search.to_the_end(), Counterexample):
            return found
        comparisons, tally = self.search.comparisons, self.search.tally
        if tally.held and not tally.undecided and all(c.is_certain for c in comparisons):
            is_exact = all(comparison.is_exact for comparison in comparisons)
            if self.statement.chain.approach:
                return Proof("expansion", _BY_EXPANSION, False)
            return Proof(
                "evaluation",
                "the sides are known exactly" if is_exact else "balls enclose the sides apart",
                is_exact,
            )
        return None

    def by_normal_form(self) -> Finding:
        if self.proof or not self.search.first:
            return None
        try:
            found = within(
                self.options.seconds / 4, lambda: list(map(by_normal_form, self.statement.whole()))
            )
        except OutOfTime:
            return None
        if None in found:
            return None
        if self.statement.chain.approach:
            return Proof("expansion", _BY_EXPANSION, all(found))
        is_equation = all(sign == "=" for sign in self.statement.chain.signs)
        reason = (
            "both sides have the same normal form"
            if is_equation
            else "the sign of their difference follows from its normal form"
        )
        return Proof("normal form", reason, all(found))

    def by_inequalities(self) -> Finding:
        if self.proof or not self.search.first:
            return None
        attempts = list(map(Attempt, self.statement.whole()))
        try:
            seconds = min(self._time_left / 3, 4 * self.hunt.family_seconds)
            found = within(seconds, lambda: [attempt.steps() for attempt in attempts])
        except OutOfTime:
            found, self.is_proof_cut_short = [None], True
        if None not in found:
            steps = list(dict.fromkeys(step for each in found for step in each or ()))
            reason = "it follows by " + "; ".join(steps or ["the signs of its parts"])
            return Proof("inequalities", reason, all(attempt.is_exact for attempt in attempts))
        suspects = (place for attempt in attempts for place in attempt.suspects(self.search.first))
        failure = self.search.first_failure(suspects)
        return failure and self.search.simplest(failure)

    def by_hunting(self) -> Finding:
        if self.proof and self.proof.method != "inequalities":
            return None
        try:
            return within(
                self._time_left * 2 / 3, partial(self.hunt.run, is_after_proof=bool(self.proof))
            )
        except OutOfTime:
            self.hunt.obstacle = (
                "the hunt for a counterexample took too long; allow more with --time"
            )
            return None

    def run(self) -> tuple[Judgement, Place | None]:
        tactics: tuple[Callable[[], Finding], ...] = (
            self.search.first_look,
            self.by_evaluation,
            self.by_normal_form,
            self.search.to_the_end,
            self.by_inequalities,
            self.by_hunting,
        )
        for tactic in tactics:
            match found := tactic():
                case Counterexample():
                    return self._refutation(found), found.place
                case Proof():
                    self.proof, self.search.is_after_proof = found, True
        return self._confirmation(), self.search.first

    def verdict(self, verdict: Verdict, reason: str) -> Judgement:
        return Judgement(
            self.statement.claim,
            verdict,
            reason,
            self.search.tally,
            seed=self.options.seed,
            latex=chain_to_latex(self.statement.chain),
        )

    def _with_earned_pattern(self, shown: Witness) -> Witness:
        """Keep a pattern seen at the witness only if it holds elsewhere, and say if it is unproved."""
        unearned = replace(shown, pattern=None, restated=None)
        if shown.restated is None:
            is_only_point = len(self.statement.members()) == 1
            return (
                shown
                if is_only_point and not self.statement.whole()[0].domain.variables
                else unearned
            )
        restated = replace(
            self.statement, claim=replace(self.statement.claim, statement=shown.restated)
        )
        options = replace(self.options, seconds=self.options.seconds / 4)
        trial = _Trial.of(restated, options, self._time_left / 2)
        # LaTeX with a plain-text ending may not read back.
        with suppress(OutOfTime, InputError, Undecided):
            if within(trial._time_left, trial.search.to_the_end) or not trial.search.support(0):
                return unearned
            if within(trial._time_left, lambda: trial.by_evaluation() or trial.by_normal_form()):
                return shown
            if not (trial.by_hunting() or trial.hunt.obstacle or trial.hunt.doubt):
                return replace(shown, pattern=f"{shown.pattern}, to {MATCHED_DIGITS} digits")
        return unearned

    def _refutation(self, found: Counterexample) -> Judgement:
        shown = witness(
            found.relation, found.place.described(), self.options.digits, self.statement.chain
        )
        shown = self._with_earned_pattern(shown) if shown.pattern else shown
        if self.proof and not fails_for_want_of_a_bound(Evaluator(160), found.relation.left):
            reason = "a proof and a counterexample conflict, which is a fault in spinverify"
            return replace(self.verdict("inconclusive", reason), witness=shown)
        evidence = _evidence(found.rigour, found.is_exact)
        reason = (
            "it fails at a point that meets its assumptions"
            + ", by two methods that agree" * (evidence == "converged")
        )
        return replace(
            self.verdict("refuted", reason),
            method="counterexample",
            evidence=evidence,
            witness=shown,
        )

    def _confirmation(self) -> Judgement:
        if self.hunt.doubt or (self.hunt.obstacle and not self.proof):
            return self.verdict("inconclusive", self.hunt.doubt or self.hunt.obstacle)
        if self.proof:
            found = self.verdict("proved", self.proof.reason)
            found = replace(
                found,
                method=self.proof.method,
                evidence=_evidence(Rigour.CERTIFIED, self.proof.is_exact),
            )
        elif support := self.search.support(self.hunt.points):
            reason = (
                support.reason
                + "; a family of laws used up its share of --time" * self.hunt.is_cut_short
            )
            reason += "; an attempt at a proof took too long for --time" * self.is_proof_cut_short
            found = replace(
                self.verdict("supported", reason),
                is_proof_needed=self.options.needs_proof,
                is_cut_short=self.hunt.is_cut_short,
                method="search",
                evidence=_evidence(support.rigour, False),
            )
        else:
            tally = self.search.tally
            has_no_value = tally.undefined and not tally.held and not tally.undecided
            return self.verdict(
                "inconclusive", "a side has no value: " * bool(has_no_value) + self.search.failure
            )
        return replace(found, where=self._where())

    def _where(self) -> tuple[str, ...]:
        of = partial(where_it_holds, is_proved=bool(self.proof))
        try:
            found = within(self.options.seconds / 8, lambda: list(map(of, self.statement.whole())))
        except OutOfTime:
            return ("both sides have a value",)
        return tuple(dict.fromkeys(chain(*found, self.search.without_value())))


def _evidence(rigour: Rigour, is_exact: bool) -> Literal["exact", "certified", "converged"]:
    return "converged" if rigour != Rigour.CERTIFIED else "exact" if is_exact else "certified"


def judge(statement: Statement, options: Options, *, spent: float = 0) -> Judgement:
    """`spent` is how much of its time went on reading it."""
    trial = _Trial.of(statement, options, options.seconds - spent)
    try:
        with undecided_if_too_large():
            found, place = within(options.seconds - spent, trial.run)
    except OutOfTime:
        return trial.verdict(
            "inconclusive",
            f"it was not settled within {options.seconds:g} s; allow more with --time",
        )
    except (NoValue, Undecided) as failure:
        return trial.verdict("inconclusive", str(failure))
    if place is None:
        return found
    constants = filter(None, map(observable_of, place.problem.nodes()))
    derived = sorted({constant.name for constant in constants if constant.is_derived})
    found = replace(found, derivations=tuple(derived))
    if options.cross_checks:
        found = _cross_checked(found, place, options)
    if found.verdict == "refuted" and (corrected := statement.claim.corrected()):
        correction = judge(
            replace(statement, claim=corrected), replace(options, cross_checks=False)
        )
        found = replace(found, correction=correction)
    return found


def _cross_checked(found: Judgement, place: Place, options: Options) -> Judgement:
    """A verdict on a constant stands only if the finite-size values lead to the same one."""
    try:
        found = replace(
            found, routes=within(3 * options.seconds, lambda: tuple(routes.second_routes(place)))
        )
    except OutOfTime:
        return replace(found, verdict="inconclusive", reason="a second route took too long")
    if not all(route.agrees for route in found.routes):
        reason = "the derived value and the finite-size limit disagree"
        return replace(found, verdict="inconclusive", reason=reason)
    return (
        replace(found, simulation=routes.simulation(place, options.seed))
        if options.simulates
        else found
    )
