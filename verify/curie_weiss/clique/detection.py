"""Run a test and a recovery method on data, or on many simulated data sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.curie_weiss.clique import fixed_fields, scan
from verify.curie_weiss.clique.procedures import (
    PROCEDURES,
    RECOVERIES,
    CliqueProblem,
    choice,
    combined,
)
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.sampler import sample_planted
from verify.datafile import Table, as_spins, as_table
from verify.errors import InputError, Undecided, check_choice
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.numerics.decision import Decision, check_level, critical_value
from verify.numerics.estimates import ErrorRates, rate_row
from verify.numerics.floats import Floats
from verify.numerics.results import TableRow
from verify.runs.streams import Draw, Seed, as_seed, blocks, simulated, stream_for
from verify.runs.workers import Jobs, Workers, as_workers

_MAX_COLUMNS = 20_000
_USUAL_LEVEL = 0.05
_HOT = "1/2"
"""A placeholder for an unknown θ, which the adaptive test does not use."""
_OUTCOMES = ("type I error", "type II error", "exact recovery", "90% recovered")


def _read_problem(
    field: LawLike, theta: Value, m: int, n: int, k: Value, settings: Settings
) -> CliqueProblem:
    constants = field_constants(as_definite_law(field, settings), theta, digits=8, set=settings)
    if constants.theta is None or constants.theta.value is None:
        raise InputError(f"theta must be a number or 'critical', not {theta}")
    if n > _MAX_COLUMNS:
        raise InputError(f"{n} columns are beyond the limit of {_MAX_COLUMNS}")
    return CliqueProblem(constants, m, n, whole_number("k", k, 2, n))


def _chosen(problem: CliqueProblem, method: str, recovery: str) -> tuple[str, str]:
    check_choice("method", method, ["auto", *PROCEDURES])
    check_choice("recovery", recovery, RECOVERIES)
    reason = "it needs no temperature" if method == "adaptive" else "it was asked for"
    return choice(problem) if method == "auto" else (method, reason)


class CliqueDetection(Decision):
    LABELS: ClassVar[dict[str, str]] = Decision.LABELS | {
        key: rf"\text{{{key.replace('_', ' ')}}}"
        for key in ("exhaustive", "clique", "clique_names")
    }

    def __init__(
        self,
        table: Table,
        problem: CliqueProblem,
        method: str,
        recovery: str,
        level: float | None,
        has_fresh_fields: bool,
        rng: Seed,
        digits: int,
    ) -> None:
        self.method, reason = _chosen(problem, method, recovery)
        super().__init__(level, min(digits, 3) if self.method == "sdp" else digits, table.notes)
        self._table, self._problem, self._recovery, self._rng = table, problem, recovery, rng
        self._procedure = PROCEDURES[self.method]
        self._note("method", f"This is hlf {self._procedure.source}, because {reason}.")
        self._spins, self._has_fresh_fields = table.values, has_fresh_fields
        if not has_fresh_fields:
            self._allow_for_own_fields()

    def _allow_for_own_fields(self) -> None:
        """If columns have fixed fields, subtract their means, or refuse a test that reads them."""
        spins, problem = self._spins, self._problem
        if self._procedure.reads_means:
            if not fixed_fields.fits_a_shifted_clique(spins.sum(axis=0), problem):
                raise InputError(
                    f"the columns' means do not fit the field, with or without a clique of {problem.k}: "
                    f"they may have fields of their own, which the {self.method} test would take for a "
                    "clique. --method local or global reads the correlations instead"
                )
            self._note(
                "method",
                f"It reads column means, so {problem.k} columns that share one strong field count too.",
            )
        elif fixed_fields.has_own_fields(spins, problem):
            if self._level is None:
                raise InputError(
                    "the columns have means of their own, so no asymptotic threshold applies"
                )
            self._spins = spins - spins.mean(axis=0)
            self._note("statistic", "The columns have means of their own, which were subtracted.")

    def keys(self) -> list[str]:
        return [key for key in self.LABELS if key != "clique_names" or self._table.names]

    def _observed(self) -> float:
        return float(self._procedure(self._spins, self._problem))

    def _compared(self, level: float) -> tuple[float, Floats]:
        return combined(self._procedure(self._spins, self._problem), self._null_values(level))

    def _null_values(self, level: float) -> Floats:
        procedure, problem, rng = self._procedure, self._problem, stream_for(self._spins, self._rng)
        if not (self._has_fresh_fields or procedure.reads_means):
            count = procedure.null_count(level, is_costly=True)
            return fixed_fields.shuffled_null(procedure, problem, count, self._spins, rng)
        count = procedure.null_count(level, is_costly=not self._has_fresh_fields)
        fresh = procedure.null_values(problem, count, self._spins, rng)
        if self._has_fresh_fields:
            return fresh
        return np.maximum(
            np.sort(fresh), np.sort(fixed_fields.fixed_field_null(procedure, problem, count, rng))
        )

    def _asymptotic_threshold(self) -> float:
        null, planted = self._procedure.limits(self._problem)
        if planted is None or not planted > null:
            raise InputError(
                f"the {self.method} test has no asymptotic threshold here; give a level"
            )
        self._note(
            "threshold",
            f"It is halfway between the limits {null:.4g} and {planted:.4g}, and holds no stated level.",
        )
        return (null + planted) / 2

    @cached_property
    def reject(self) -> bool:
        observed, threshold, _ = self._numbers
        planted = self._procedure.limits(self._problem)[1]
        if observed <= threshold and planted is not None and planted < threshold:
            self._note(
                "reject",
                f"This test has little power here: a clique would give only about {planted:.3g}.",
            )
        if observed > threshold and self._procedure.reads_means and not self._has_fresh_fields:
            odds = fixed_fields.log_odds_of_a_clique(self._spins.sum(axis=0), self._problem)
            if odds < -np.log(self._level or _USUAL_LEVEL):
                raise Undecided(
                    "the columns' means are off, but columns with fields of their own would explain that as "
                    "well as a clique. If each row has a fresh field, pass --fresh-fields"
                )
        return observed > threshold

    @cached_property
    def exhaustive(self) -> bool:
        """Whether every k-subset that the statistic ranges over was tried."""
        if self.method not in ("local", "local-low", "adaptive"):
            return True
        found = scan.is_exhaustive(
            self._table.values.shape, self._problem.k, absolute=self.method != "local"
        )
        if not found:
            self._note(
                "exhaustive", "The subsets were searched locally, under the null as on the data."
            )
        return found

    @cached_property
    def clique(self) -> tuple[int, ...]:
        """The columns of the estimated clique, counted from 0."""
        if self._numbers[0] <= self._numbers[1]:
            self._note("clique", "The null was not rejected, so this is only the best candidate.")
        problem = replace(self._problem, is_demeaned=self._spins is not self._table.values)
        return tuple(RECOVERIES[self._recovery](self._spins, problem).tolist())

    @cached_property
    def clique_names(self) -> tuple[str, ...] | None:
        names = self._table.names
        return tuple(names[column] for column in self.clique) if names else None


def detect_clique(
    spins: ArrayLike | Table,
    k: Value,
    field: LawLike,
    theta: Value | None = None,
    *,
    method: str = "auto",
    recovery: str = "screening",
    level: float | None = 0.05,
    fresh_fields: bool = False,
    rng: Seed = 0,
    digits: int = 6,
    set: Settings = None,
) -> CliqueDetection:
    """Test rows of spins for a clique of k, and name its columns.

    The threshold holds `level` at this size of data, also if columns have fixed fields. `fresh_fields`
    says that each row has a fresh one, which gains power with few rows. With `level=None` the threshold
    is the paper's asymptotic one. Without `theta`, the tests of all temperatures are combined.
    """
    table = as_spins(spins if isinstance(spins, Table) else as_table(spins))
    m, n = table.values.shape
    problem = _read_problem(field, _HOT if theta is None else theta, m, n, k, set)
    if theta is None and (method not in ("auto", "adaptive") or problem.shows_in_means):
        raise InputError("give theta. Only the adaptive test, for a centred field, does without it")
    return CliqueDetection(
        table,
        problem,
        "adaptive" if theta is None else method,
        recovery,
        level,
        fresh_fields,
        rng,
        digits,
    )


@dataclass(frozen=True)
class _Trials:
    problem: CliqueProblem
    theta: Value
    settings: Settings
    method: str
    recovery: str
    level: float
    shared_threshold: float | None = None
    """One threshold for all trials. If None, each data set is calibrated by its own null draws."""

    def _drawn(self, k: int, rng: np.random.Generator) -> tuple[Floats, set[int]]:
        p = self.problem
        spins, clique = sample_planted(
            p.constants.law, self.theta, p.n, k, p.m, rng=rng, set=self.settings
        )
        return spins.astype(float), set(clique.tolist())

    def null_values(self, count: int, rng: np.random.Generator) -> Floats:
        return PROCEDURES[self.method].null_values(self.problem, count, np.empty(0), rng)

    def _rejects(self, spins: Floats, rng: np.random.Generator) -> bool:
        procedure, threshold = PROCEDURES[self.method], self.shared_threshold
        observed = procedure(spins, self.problem)
        if threshold is None:
            null = procedure.null_values(self.problem, ceil(2 / self.level) - 1, spins, rng)
            observed, null = combined(observed, null)
            threshold = critical_value(null, self.level)
        return bool(observed > threshold)

    def outcomes(self, count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
        """A row for each trial, and a column for each of _OUTCOMES."""
        p, rows = self.problem, []
        for _ in range(count):
            (null, _), (planted, clique) = self._drawn(0, rng), self._drawn(p.k, rng)
            missed = len(clique - set(RECOVERIES[self.recovery](planted, p).tolist()))
            errors = self._rejects(null, rng), not self._rejects(planted, rng)
            rows.append([*errors, missed == 0, 10 * missed <= p.k])
        return np.array(rows)


class CliqueErrors(ErrorRates):
    def __init__(self, trials: _Trials, count: int, seed: int, workers: Workers) -> None:
        self.method, reason = _chosen(trials.problem, trials.method, trials.recovery)
        super().__init__(6)
        self._trials, self._count = replace(trials, method=self.method), count
        self._seed, self._workers = seed, workers
        self._note("rates", f"The test is {self.method}, because {reason}.")

    def _simulated(self, draw: Draw, parts: list[tuple[int, int]], label: str, part: int) -> Floats:
        t, p = self._trials, self._trials.problem
        model = [p.constants.law.definition, t.theta, t.settings, p.m, p.n, p.k]
        identity = ["clique-errors", model, t.method, t.recovery, t.level]
        return simulated(draw, parts, (self._seed, part), self._workers, label, identity)

    def _rows(self) -> list[TableRow]:
        trials, procedure = self._trials, PROCEDURES[self.method]
        if not procedure.is_agnostic:
            # A threshold that all trials share gets more null draws, since its error does not average out.
            draws = blocks(procedure.null_count(trials.level / 2), 200)
            null = self._simulated(trials.null_values, draws, "Simulating the null", 0)
            trials = replace(trials, shared_threshold=critical_value(null, trials.level))
        outcomes = self._simulated(trials.outcomes, blocks(self._count, 4), "Trials", 1)
        return [
            rate_row(name, count, self._count)
            for name, count in zip(_OUTCOMES, outcomes.sum(axis=0).tolist(), strict=True)
        ]


def clique_errors(
    field: LawLike,
    theta: Value,
    n: Value,
    k: Value,
    m: Value,
    *,
    method: str = "auto",
    recovery: str = "screening",
    level: float = 0.05,
    trials: Value = 200,
    rng: Seed = 0,
    jobs: Jobs = 1,
    set: Settings = None,
) -> CliqueErrors:
    """The errors of a test and the success of a recovery method, over simulated data sets."""
    problem = _read_problem(
        field, theta, whole_number("m", m, 1, 10**7), whole_number("n", n, 2, 10**7), k, set
    )
    return CliqueErrors(
        _Trials(problem, theta, set, method, recovery, check_level(level)),
        whole_number("trials", trials, 2, 10**7),
        as_seed(rng),
        as_workers(jobs),
    )
