"""Run a test and a recovery method on data, or on many simulated data sets."""

from functools import cached_property
from math import ceil
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from verify.curie_weiss.clique import scan
from verify.curie_weiss.clique.procedures import PROCEDURES, RECOVERIES, Problem, choice
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.sampler import sample_planted
from verify.datafile import Table, as_spins, as_table
from verify.errors import InputError, check_choice
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.sampling import Seed
from verify.numerics.decision import Decision, check_level, critical_value
from verify.numerics.estimates import ErrorRates, rate_row
from verify.numerics.floats import Floats
from verify.numerics.results import Row
from verify.progress import tracked

_MAX_COLUMNS = 20_000


def _read_problem(
    field: LawLike, theta: Value, m: int, n: int, k: Value, settings: Settings
) -> Problem:
    constants = field_constants(as_definite_law(field, settings), theta, digits=8, set=settings)
    if constants.theta is None or constants.theta.value is None:
        raise InputError(f"theta must be a number or 'critical', not {theta}")
    if n > _MAX_COLUMNS:
        raise InputError(f"{n} columns are beyond the limit of {_MAX_COLUMNS}")
    return Problem(constants, m, n, whole_number("k", k, 2, n))


def _chosen(problem: Problem, method: str, recovery: str) -> tuple[str, str]:
    check_choice("method", method, ["auto", *PROCEDURES])
    check_choice("recovery", recovery, RECOVERIES)
    return choice(problem) if method == "auto" else (method, "it was asked for")


class CliqueDetection(Decision):
    LABELS: ClassVar[dict[str, str]] = Decision.LABELS | {
        key: rf"\text{{{key.replace('_', ' ')}}}"
        for key in ("exhaustive", "clique", "clique_names")
    }

    def __init__(
        self,
        table: Table,
        problem: Problem,
        method: str,
        recovery: str,
        level: float | None,
        rng: Seed,
        digits: int,
    ) -> None:
        self.method, reason = _chosen(problem, method, recovery)
        super().__init__(level, min(digits, 3) if self.method == "sdp" else digits, table.notes)
        self._table, self._problem, self._recovery, self._rng = table, problem, recovery, rng
        self._procedure = PROCEDURES[self.method]
        self._note("method", f"This is hlf {self._procedure.source}, because {reason}.")

    def keys(self) -> list[str]:
        return [key for key in self.LABELS if key != "clique_names" or self._table.names]

    def _observed(self) -> float:
        return self._procedure(self._table.values, self._problem)

    def _null_values(self, level: float) -> Floats:
        return self._procedure.null_values(
            self._problem,
            self._procedure.null_count(level),
            self._table.values,
            np.random.default_rng(self._rng),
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
    def exhaustive(self) -> bool:
        """Whether every k-subset that the statistic ranges over was tried."""
        if self.method not in ("local", "local-low"):
            return True
        found = scan.is_exhaustive(
            self._table.values.shape, self._problem.k, absolute=self.method == "local-low"
        )
        if not found:
            self._note(
                "exhaustive", "The subsets were searched locally, under the null as on the data."
            )
        return found

    @cached_property
    def clique(self) -> tuple[int, ...]:
        """Columns, counted from 0."""
        if not self.reject:
            self._note("clique", "The null was not rejected, so this is only the best candidate.")
        return tuple(RECOVERIES[self._recovery](self._table.values, self._problem).tolist())

    @cached_property
    def clique_names(self) -> tuple[str, ...] | None:
        names = self._table.names
        return tuple(names[column] for column in self.clique) if names else None


def detect_clique(
    spins: ArrayLike | Table,
    k: Value,
    field: LawLike,
    theta: Value,
    *,
    method: str = "auto",
    recovery: str = "screening",
    level: float | None = 0.05,
    rng: Seed = 0,
    digits: int = 6,
    set: Settings = None,
) -> CliqueDetection:
    """Test rows of spins for a clique of k, and name its columns.

    The threshold holds `level` at this size of data, by simulating the null. With `level=None` it is
    the paper's asymptotic one.
    """
    table = as_spins(spins if isinstance(spins, Table) else as_table(spins))
    m, n = table.values.shape
    return CliqueDetection(
        table, _read_problem(field, theta, m, n, k, set), method, recovery, level, rng, digits
    )


class CliqueErrors(ErrorRates):
    def __init__(
        self,
        problem: Problem,
        theta: Value,
        method: str,
        recovery: str,
        level: float,
        trials: int,
        rng: Seed,
        settings: Settings,
    ) -> None:
        self.method, reason = _chosen(problem, method, recovery)
        super().__init__(6)
        self._problem, self._theta, self._recovery, self._settings = (
            problem,
            theta,
            recovery,
            settings,
        )
        self._level, self._trials, self._rng = (
            check_level(level),
            trials,
            np.random.default_rng(rng),
        )
        self._note(
            "rates",
            f"The test is {self.method}, because {reason}.",
        )

    def _rows(self) -> list[Row]:
        p, procedure, rng = self._problem, PROCEDURES[self.method], self._rng

        def draw(k: int) -> tuple[Floats, set[int]]:
            spins, clique = sample_planted(
                p.constants.law, self._theta, p.n, k, p.m, rng=rng, set=self._settings
            )
            return spins.astype(float), set(clique.tolist())

        def threshold(spins: Floats, count: int) -> float:
            return critical_value(procedure.null_values(p, count, spins, rng), self._level)

        # A threshold that all trials share gets more null draws, since its error does not average out.
        shared = (
            None
            if procedure.is_agnostic
            else threshold(draw(0)[0], procedure.null_count(self._level / 2))
        )

        def rejects(spins: Floats) -> bool:
            return procedure(spins, p) > (
                threshold(spins, ceil(2 / self._level) - 1) if shared is None else shared
            )

        counts = np.zeros(4, int)
        for _ in tracked(range(self._trials), "Trials"):
            (null, _), (planted, clique) = draw(0), draw(p.k)
            missed = len(clique - set(RECOVERIES[self._recovery](planted, p).tolist()))
            counts += (
                rejects(null),
                not rejects(planted),
                missed == 0,
                10 * missed <= p.k,
            )
        names = ("type I error", "type II error", "exact recovery", "90% recovered")
        return [
            rate_row(name, count, self._trials)
            for name, count in zip(names, counts.tolist(), strict=True)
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
    set: Settings = None,
) -> CliqueErrors:
    """The errors of a test and the success of a recovery method, over simulated data sets."""
    problem = _read_problem(
        field, theta, whole_number("m", m, 1, 10**7), whole_number("n", n, 2, 10**7), k, set
    )
    return CliqueErrors(
        problem, theta, method, recovery, level, whole_number("trials", trials, 2, 10**7), rng, set
    )
