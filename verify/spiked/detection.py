"""Run a test for a spike on a matrix, or on many simulated ones."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from math import ceil
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivations.by_parts import F, G
from verify.datafile import Table
from verify.errors import InputError, check_choice
from verify.formulas.values import Settings, Value, exact
from verify.laws.adapters import LawLike
from verify.laws.sampling import sample
from verify.numerics.decision import Decision, critical_value
from verify.numerics.estimates import ErrorRates, mean_of, proportion, rate_row
from verify.numerics.floats import Floats, as_float
from verify.numerics.quantity import Quantity, from_exact
from verify.numerics.results import TableRow
from verify.runs.progress import tracked
from verify.runs.streams import Draw, Seed, as_seed, blocks, simulated, stream_for
from verify.runs.workers import Jobs, Workers, as_workers
from verify.spiked.fit import check_fit, is_hollow
from verify.spiked.model import Prior, draw_spikes, read_model
from verify.spiked.procedures import GAINS, MONTE_CARLO_DRAWS, PROCEDURES, SpikeProblem, outlier
from verify.spiked.sampler import draw_matrices, read_shape

_QUICK_EXACT_N = 34
"""The largest N at which "auto" chooses the exact likelihood ratio, which sums 2^(N−1) terms."""
_FALLBACK_LEVEL = 0.05
"""The level of a test that has no asymptotic threshold."""


def _chosen(problem: SpikeProblem, n: int, method: str) -> tuple[str, str]:
    check_choice("method", method, ["auto", *PROCEDURES])
    if method != "auto":
        return method, "it was asked for"
    if n <= _QUICK_EXACT_N and problem.prior == "rademacher" and not problem.model.noise.law.atoms:
        return "lr", "N is small enough for the exact likelihood ratio, which no test beats"
    if not np.isfinite(problem.value(F)):
        return "pca", "the noise has no finite F, and so no scores"
    if problem.strength >= 1:
        return "pca-transformed", "the SNR is beyond the threshold of detection"
    if not np.isfinite(problem.value(G)):
        return "pca-transformed", "the spectral tests need a finite G"
    return "lss-plus", "it has the limiting error of the likelihood ratio, in polynomial time"


def _null_count(level: float) -> int:
    """Enough null draws for about ten to fall beyond the threshold."""
    return ceil(10 / level) - 1


def _null_values(
    problem: SpikeProblem, n: int, method: str, count: int, rng: np.random.Generator
) -> Floats:
    draws = tracked(range(count), "Simulating the null")
    matrices = (
        problem.filled(draw_matrices(problem.model, np.zeros((1, n)), rng)[0]) for _ in draws
    )
    return np.array([PROCEDURES[method].statistic(matrix, problem, rng) for matrix in matrices])


def _affordable_draws(problem: SpikeProblem, n: int, method: str) -> int:
    """How many null draws take a few seconds, by a count of operations, for reproducibility."""
    per_spike = 10 if problem.prior == "rademacher" else 500
    operations = {"lr": 2.0 ** min(n - 1, 100), "lr-mc": MONTE_CARLO_DRAWS * per_spike * n**2}
    return int(np.clip(6e10 / operations.get(method, 10 * n**3 + 3000 * n**2), 12, 400))


class SpikeDetection(Decision):
    LABELS: ClassVar[dict[str, str]] = Decision.LABELS | {
        "false_alarm": r"\text{false alarm}",
        "spectra": r"\text{spectra}",
    }

    def __init__(
        self,
        table: Table,
        problem: SpikeProblem,
        method: str,
        level: float | None,
        rng: Seed,
        digits: int,
    ) -> None:
        self._matrix, self._problem, self._rng = (
            table.values,
            problem,
            stream_for(table.values, rng),
        )
        self.method, reason = _chosen(problem, len(table.values), method)
        self._best_threshold = PROCEDURES[self.method].threshold(problem)
        needs_level = self._best_threshold is None or problem.fixed_diagonal is not None
        super().__init__(
            _FALLBACK_LEVEL if level is None and needs_level else level, digits, table.notes
        )
        if problem.fixed_diagonal is not None:
            self._note("threshold", "The diagonal is 0, so it is left out, of the null too.")
        self._note("method", f"Chosen because {reason}.")
        if self.method == "lr-mc":
            self._note(
                "statistic",
                f"This is the logarithm of a mean over {MONTE_CARLO_DRAWS} drawn spikes, not of L itself.",
            )

    def keys(self) -> list[str]:
        compares = self._problem.model.iid and self.method in GAINS
        return [key for key in self.LABELS if compares or key != "spectra"]

    @cached_property
    def spectra(self) -> list[TableRow]:
        """The top singular value beside the symmetrised eigenvalues. Without a spike each tends to 2."""
        problem, rows = self._problem, []
        for method, gain_of in GAINS.items():
            with suppress(InputError):  # the noise has no variance, or no F
                if not (gain := gain_of(problem)):
                    continue
                values = {
                    "top": PROCEDURES[method].statistic(self._matrix, problem, self._rng),
                    "limit with a spike": outlier(as_float(problem.model.snr) * gain),
                    "least SNR": 1 / gain,
                }
                row: TableRow = {"method": method}
                rows.append(row | {key: self._shown(value) for key, value in values.items()})
        return rows

    def _observed(self) -> float:
        return PROCEDURES[self.method].statistic(self._matrix, self._problem, self._rng)

    def _null_values(self, level: float) -> Floats:
        return _null_values(
            self._problem, len(self._matrix), self.method, _null_count(level), self._rng
        )

    def _asymptotic_threshold(self) -> float:
        assert self._best_threshold is not None
        self._note(
            "threshold", "It makes the sum of the two errors least. Give a level to hold one."
        )
        return self._best_threshold

    @cached_property
    def false_alarm(self) -> Quantity:
        """How often this test rejects a matrix of this size that has no spike."""
        if self._level is not None:
            return from_exact(exact(self._level), 3)
        n, threshold = len(self._matrix), self._numbers[1]
        count = _affordable_draws(self._problem, n, self.method)
        alarms = int(
            (_null_values(self._problem, n, self.method, count, self._rng) > threshold).sum()
        )
        self._note(
            "false_alarm", f"The test rejects {alarms} of {count} matrices drawn without a spike."
        )
        return proportion(alarms, count)


def detect_spike(
    matrix: ArrayLike | Table,
    noise: LawLike,
    snr: Value,
    *,
    method: str = "auto",
    level: float | None = None,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    prior: Prior = "rademacher",
    sparsity: float | None = None,
    rng: Seed = 0,
    digits: int = 6,
    set: Settings = None,
) -> SpikeDetection:
    """Test M = W/√N against a spike of this SNR.

    The threshold makes the sum of the two errors least. With `level` it holds that level instead.
    """
    model = read_model(noise, snr, iid, diagonal, unit_variance, set)
    values = model.checked(matrix.values if isinstance(matrix, Table) else matrix)
    if values.ndim != 2:
        raise InputError("give one matrix")
    problem = SpikeProblem(model, prior, sparsity)
    check_fit(problem, values)
    if is_hollow(values):
        # Any constant would do, if the noise can take it.
        typical = sample(model.noise.law, 101, np.random.default_rng(0)) / model.noise.scale
        model = replace(model, diagonal=model.noise)
        problem = SpikeProblem(model, prior, sparsity, float(np.median(typical)))
    table = Table(problem.filled(values), notes=matrix.notes if isinstance(matrix, Table) else [])
    return SpikeDetection(table, problem, method, level, rng, digits)


def _mistakes(
    problem: SpikeProblem,
    n: int,
    thresholds: Mapping[str, float],
    count: int,
    rng: np.random.Generator,
) -> NDArray[np.bool_]:
    """For each trial and each method, whether it errs without a spike and with one."""
    wrong = np.empty((count, len(thresholds), 2), bool)
    for trial in wrong:
        spikes = draw_spikes(problem.prior, problem.sparsity, (1, n), rng) * [[0], [1]]
        for has_spike, matrix in enumerate(draw_matrices(problem.model, spikes, rng)):
            for errors, (method, threshold) in zip(trial, thresholds.items(), strict=True):
                rejects = PROCEDURES[method].statistic(matrix, problem, rng) > threshold
                errors[has_spike] = rejects != has_spike
    return wrong


class SpikeErrors(ErrorRates):
    """The error rates of several methods, which all see the same matrices."""

    def __init__(
        self,
        problem: SpikeProblem,
        n: int,
        methods: Sequence[str],
        trials: int,
        seed: int,
        workers: Workers,
    ) -> None:
        super().__init__(6)
        self._problem, self._n, self._trials = problem, n, trials
        self._seed, self._workers = seed, workers
        self._methods = list(dict.fromkeys(_chosen(problem, n, method)[0] for method in methods))

    def _simulated(self, draw: Draw, count: int, label: str, part: int) -> Floats:
        p = self._problem
        identity = ["spike-errors", p.model.definition, p.prior, p.sparsity, self._n, self._methods]
        return simulated(draw, blocks(count, 4), (self._seed, part), self._workers, label, identity)

    def _threshold(self, method: str) -> float:
        threshold = PROCEDURES[method].threshold(self._problem)
        if threshold is not None:
            return threshold
        self._note(
            "rates",
            f"Below its threshold of detection, {method} is run at the level {_FALLBACK_LEVEL}.",
        )
        null = self._simulated(
            partial(_null_values, self._problem, self._n, method),
            _null_count(_FALLBACK_LEVEL),
            "Simulating the null",
            1 + self._methods.index(method),
        )
        return critical_value(null, _FALLBACK_LEVEL)

    def _rows(self) -> list[TableRow]:
        problem, trials = self._problem, self._trials
        thresholds = {method: self._threshold(method) for method in self._methods}
        wrong = self._simulated(
            partial(_mistakes, problem, self._n, thresholds), trials, "Trials", 0
        )
        rows: list[TableRow] = []
        for method, errors in zip(self._methods, wrong.swapaxes(0, 1), strict=True):
            rows += [
                rate_row(f"{method}: type {kind} error", int(column.sum()), trials)
                for kind, column in zip(("I", "II"), errors.T, strict=True)
            ]
            limit = PROCEDURES[method].limiting_error(problem)
            rows.append(
                {
                    "rate": f"{method}: sum",
                    "estimate": mean_of(errors.sum(axis=1), step=1),
                    "95% interval": None,
                    "limit": None if limit is None else f"{limit:.4f}",
                }
            )
        return rows


def spike_errors(
    noise: LawLike,
    snr: Value,
    n: Value,
    *,
    methods: Sequence[str] = ("auto",),
    trials: Value = 200,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    prior: Prior = "rademacher",
    sparsity: float | None = None,
    rng: Seed = 0,
    jobs: Jobs = 1,
    set: Settings = None,
) -> SpikeErrors:
    """The two errors of each method, over simulated matrices without and with a spike."""
    problem = SpikeProblem(
        read_model(noise, snr, iid, diagonal, unit_variance, set), prior, sparsity
    )
    size, count = read_shape(n, 2)[1], read_shape(1, trials)[0]
    return SpikeErrors(problem, size, methods, count, as_seed(rng), as_workers(jobs))
