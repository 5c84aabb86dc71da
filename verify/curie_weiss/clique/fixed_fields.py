"""Calibration for data in which a column may keep one field in every row, as real columns do.

A test that reads correlations is calibrated by shuffling each column, which is exact for any fields. One
that reads column means cannot be, since the means are its signal. It needs the columns to fit the model.
"""

import numpy as np
from scipy.stats import betabinom, binom, chi2

from verify.curie_weiss.clique.procedures import CliqueProblem, Procedure
from verify.errors import InputError
from verify.laws.sampling import sample
from verify.numerics.floats import Floats
from verify.runs.progress import tracked

_MISFIT_LEVEL = 1e-4
"""The level of the χ² test that the columns' means fit the model."""


def _is_overdispersed(sums: Floats, m: int, mean: float | None = None) -> bool:
    """Pearson's test that columns share this mean, or else any one mean."""
    if len(sums) < 2 or abs(centre := sums.mean() / m if mean is None else mean) == 1:
        return False
    # Half a count is allowed for, since a column near ±1 has a sum that is far from normal.
    excess = np.maximum(np.abs(sums - m * centre) - 1, 0)
    return bool(excess @ excess > m * (1 - centre**2) * chi2.isf(_MISFIT_LEVEL, len(sums)))


def has_own_fields(spins: Floats, problem: CliqueProblem) -> bool:
    """Whether the columns' means scatter more than a fresh field in each row would allow."""
    return _is_overdispersed(spins.sum(axis=0), problem.m, problem.null_mean)


def fits_a_shifted_clique(sums: Floats, p: CliqueProblem) -> bool:
    """Whether k columns at one end share a mean, and all the others have the null's."""
    ranked = np.sort(sums)[:: 1 if p.shift < 0 else -1]
    inside, outside = ranked[: p.k], ranked[p.k :]
    return not (_is_overdispersed(inside, p.m) or _is_overdispersed(outside, p.m, p.null_mean))


def shuffled_null(
    procedure: Procedure,
    problem: CliqueProblem,
    count: int,
    spins: Floats,
    rng: np.random.Generator,
) -> Floats:
    if problem.m < 2:
        raise InputError(
            "in one observation a clique cannot be told from columns with fields of their own. "
            "If the fields are drawn from the law that you give, pass --fresh-fields"
        )
    columns, draws = spins.T.copy(), tracked(range(count), "Shuffling the columns")
    return np.array(
        [procedure(rng.permuted(columns, axis=1, out=columns).T, problem) for _ in draws]
    )


def fixed_field_null(
    procedure: Procedure, p: CliqueProblem, count: int, rng: np.random.Generator
) -> Floats:
    """Null statistics when all rows share one drawn field. −∞ for data that would be refused."""
    values = np.full(count, -np.inf)
    for draw in tracked(range(count), "Simulating fixed fields"):
        ups = rng.binomial(p.m, (1 + np.tanh(sample(p.constants.law, p.n, rng))) / 2)
        if fits_a_shifted_clique(2.0 * ups - p.m, p):
            spins = np.where(np.arange(p.m)[:, None] < ups, 1.0, -1.0)
            values[draw] = procedure(rng.permuted(spins, axis=0), p)
    return values


def log_odds_of_a_clique(sums: Floats, p: CliqueProblem) -> float:
    """The log odds of k columns with one shifted mean, against the best beta-binomial scatter.

    Under any such scatter the odds exceed 1/α with a chance of at most α, by Markov's inequality.
    """
    ups, null = np.rint((sums + p.m) / 2), (1 + p.null_mean) / 2
    shifted = np.linspace(null, float(p.shift > 0), 102)[1:-1, None]
    inside = np.log(p.k / p.n) + binom.logpmf(ups, p.m, shifted)
    outside = np.log(max(1 - p.k / p.n, 1e-300)) + binom.logpmf(ups, p.m, null)
    clique = np.logaddexp.reduce(np.logaddexp(inside, outside).sum(axis=1)) - np.log(len(shifted))
    mean, weights = np.clip(ups.mean() / p.m, 1e-9, 1 - 1e-9), np.geomspace(0.1, 1e7, 60)[:, None]
    return float(
        clique - betabinom.logpmf(ups, p.m, mean * weights, (1 - mean) * weights).sum(axis=1).max()
    )
