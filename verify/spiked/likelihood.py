"""The likelihood ratio of a spiked matrix against pure noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from verify.errors import InputError
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike
from verify.numerics.estimates import is_carried_by_few
from verify.numerics.floats import Floats, as_float, log_ratio, logarithm
from verify.runs.progress import batches
from verify.runs.streams import Seed
from verify.spiked import ising
from verify.spiked.model import Entries, Prior, SpikedModel, draw_spikes, read_model

MAX_EXACT_N = 42
_LEAST_EFFECTIVE = 400
"""With fewer effective draws, two standard errors miss twice as often as they should."""


class Estimate(NamedTuple):
    log_value: float
    standard_error: float
    """The standard error of `log_value`. It is infinite if a few draws dominate the mean."""
    effective_sample_size: float


def _log_ratios(entries: Entries, observed: Floats, shifts: Floats) -> Floats:
    """log p(W − shift)/p(W), for entries on the scale of W."""
    density = entries.law.density
    if density is None or entries.law.atoms:
        raise InputError("the likelihood ratio needs a noise with a density")
    points = observed * entries.scale
    if np.isneginf(logarithm(density.pieces, points)).any():
        raise InputError(
            f"an entry lies outside the support of {entries.law.name}, so the null is impossible"
        )
    return log_ratio(density.pieces, points, shifts * entries.scale)


def _pairs(model: SpikedModel, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The independent entries off the diagonal."""
    rows, columns = np.nonzero(~np.eye(n, dtype=bool)) if model.iid else np.triu_indices(n, 1)
    return rows, columns


def _affine_form(model: SpikedModel, matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """c, J and a floor, where a spike s/√N has the log ratio c + Σ_{i<j} J_ij·s_i·s_j.

    A value below the floor stands for −∞.
    """
    count, n, _ = matrices.shape
    observed, delta = matrices * np.sqrt(n), np.sqrt(as_float(model.snr) / n)
    rows, columns = _pairs(model, n)
    logs = _log_ratios(
        model.noise, observed[:, rows, columns], np.array([delta, -delta])[:, None, None]
    )
    # A shift out of the support forbids a sign. A penalty above all the other terms does the same.
    size = np.where(np.isfinite(logs), np.abs(logs), 0).sum(axis=(0, 2))
    same, opposite = np.where(np.isfinite(logs), logs, (-2 * size - 2000)[:, None])
    couplings = np.zeros((count, n, n))
    couplings[:, rows, columns] = (same - opposite) / 2
    diagonal = _log_ratios(
        model.diagonal, np.diagonal(observed, axis1=1, axis2=2), np.array(delta)
    ).sum(axis=1)
    constant = diagonal + (same + opposite).sum(axis=1) / 2
    return constant, couplings + np.swapaxes(couplings, 1, 2), diagonal - size - 1000


def exact_log_ratios(model: SpikedModel, matrices: Floats) -> Floats:
    count, n, _ = matrices.shape
    if n > MAX_EXACT_N:
        raise InputError(
            f"the exact ratio sums over 2^N spikes, and N = {n} is beyond the limit of {MAX_EXACT_N}. "
            "Use the Monte Carlo estimate, estimate_log_likelihood_ratio"
        )
    logs = np.empty(count)
    for part in batches(count, 2 ** min(n, 20), "Likelihood ratios"):
        constant, couplings, floor = _affine_form(model, matrices[part])
        values = constant + ising.log_mean(couplings)
        logs[part] = np.where(values < floor, -np.inf, values)
    return logs


def log_likelihood_ratio(
    matrix: ArrayLike,
    noise: LawLike,
    snr: Value,
    *,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    set: Settings = None,
) -> float | Floats:
    """log L for M = W/√N + √snr·xxᵀ, exactly, over all 2^N spikes of signs. A stack gives an array.

    >>> round(log_likelihood_ratio([[1.0]], noise="normal(0, 1)", snr=0.25), 12)
    0.375
    """
    model = read_model(noise, snr, iid, diagonal, unit_variance, set)
    matrices = model.checked(matrix)
    logs = exact_log_ratios(model, matrices.reshape(-1, *matrices.shape[-2:]))
    return float(logs[0]) if matrices.ndim == 2 else logs.reshape(matrices.shape[:-2])


def estimated_log_ratio(
    model: SpikedModel,
    matrix: Floats,
    prior: Prior,
    sparsity: float | None,
    draws: int,
    rng: np.random.Generator,
) -> Estimate:
    n = len(matrix)
    rows, columns = _pairs(model, n)
    observed, strength = matrix * np.sqrt(n), np.sqrt(as_float(model.snr) * n)
    is_affine = prior == "rademacher"
    constant, couplings, floor = (
        _affine_form(model, matrix[None]) if is_affine else (np.zeros(1),) * 3
    )
    logs = np.empty(draws)
    for part in batches(draws, n if is_affine else len(rows), "Drawing spikes", 2**15):
        spikes = draw_spikes(prior, sparsity, (part.stop - part.start, n), rng)
        if is_affine:
            values = constant + n * ((spikes @ couplings[0]) * spikes).sum(axis=1) / 2
            logs[part] = np.where(values < floor, -np.inf, values)
        else:
            shifts = strength * spikes[:, rows] * spikes[:, columns]
            logs[part] = _log_ratios(model.noise, observed[rows, columns], shifts).sum(axis=1)
            logs[part] += _log_ratios(
                model.diagonal, np.diagonal(observed), strength * spikes**2
            ).sum(axis=1)
    if np.isneginf(logs).all():
        return Estimate(-np.inf, np.inf, 0.0)
    log_value = float(logsumexp(logs) - np.log(draws))
    weights = np.exp(logs - log_value)
    effective = float(draws / np.mean(weights**2))
    is_earned = effective >= _LEAST_EFFECTIVE and not is_carried_by_few(weights)
    error = float(weights.std(ddof=1) / np.sqrt(draws)) if is_earned else np.inf
    return Estimate(log_value, error, effective)


def estimate_log_likelihood_ratio(
    matrix: ArrayLike,
    noise: LawLike,
    snr: Value,
    *,
    prior: Prior = "rademacher",
    sparsity: float | None = None,
    draws: Value = 100_000,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    rng: Seed = None,
    set: Settings = None,
) -> Estimate:
    """log L from the mean over spikes drawn from the prior, as in cll (16), for any N."""
    model = read_model(noise, snr, iid, diagonal, unit_variance, set)
    checked = model.checked(matrix)
    if checked.ndim != 2:
        raise InputError("give one matrix")
    count = whole_number("draws", draws, 2, 10**8)
    return estimated_log_ratio(model, checked, prior, sparsity, count, np.random.default_rng(rng))
