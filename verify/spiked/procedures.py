"""The tests for a spike, each as a statistic with its asymptotic threshold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import sympy as sp

from derivations import error, likelihood, lss
from derivations.by_parts import F
from derivations.likelihood import F_d
from derivations.ratio import P
from verify.errors import InputError
from verify.formulas.differentiation import derivative_ratio
from verify.numerics.floats import Floats, as_float, evaluated
from verify.numerics.pieces import x
from verify.spiked.constants import NoiseConstants, constants_of
from verify.spiked.information import ratio_means
from verify.spiked.likelihood import estimated_log_ratio, exact_log_ratios
from verify.spiked.model import Entries, Prior, SpikedModel

MONTE_CARLO_DRAWS = 100_000


@dataclass(frozen=True)
class SpikeProblem:
    model: SpikedModel
    prior: Prior = "rademacher"
    sparsity: float | None = None
    """The prior matters only to the Monte Carlo ratio."""
    fixed_diagonal: float | None = None
    """The entry of W that stands in for a diagonal that the data leave out."""

    def filled(self, matrix: Floats) -> Floats:
        if self.fixed_diagonal is None:
            return matrix
        n = len(matrix)
        return np.where(np.eye(n, dtype=bool), self.fixed_diagonal / np.sqrt(n), matrix)

    @cached_property
    def constants(self) -> NoiseConstants:
        return constants_of(self.model)

    @property
    def entries(self) -> int:
        """The independent entries for each pair of indices: 1 (Wigner) or 2 (IID)."""
        return 2 if self.model.iid else 1

    @cached_property
    def strength(self) -> float:
        """The effective SNR: ωF, or 2ωF. Detection is without error beyond 1."""
        return self.value((likelihood.iid() if self.model.iid else likelihood.wigner())["strength"])

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The noise's mean and variance, which must be finite."""
        noise = self.model.noise
        variance = float(noise.law.variance(64)) / noise.scale**2
        if not np.isfinite(variance):
            raise InputError("plain PCA needs a noise whose variance is finite")
        return float(noise.law.mean(x, 64)) / noise.scale, variance

    @cached_property
    def _values(self) -> dict[sp.Expr, float]:
        return {}

    def value(self, formula: sp.Expr) -> float:
        if formula not in self._values:
            self._values[formula] = self.constants.as_float(formula)
        return self._values[formula]

    def ratios(self, entries: Entries, observed: Floats, order: int) -> Floats:
        """p′/p or p″/p, on the scale of W."""
        density = entries.law.density
        assert density is not None
        values = evaluated(
            [replace(p, formula=derivative_ratio(p.formula, x, order)) for p in density.pieces],
            observed * entries.scale,
        )
        if np.isnan(values).any():
            raise InputError(f"an entry lies outside the support of {entries.law.name}")
        return values * entries.scale**order

    def symmetric(self, values: Floats) -> Floats:
        """(A + Aᵀ)/√2 in the IID model, which keeps the variance of the entries. Otherwise A."""
        return (values + values.T) / np.sqrt(2) if self.model.iid else values

    def transformed(self, matrix: Floats) -> Floats:
        """The Wigner matrix of scores −p′/p, with variance 1/N in every entry."""
        n = len(matrix)
        information, own = self.value(F), self.value(F_d)
        if not np.isfinite(information + own):
            raise InputError("this test needs a noise whose F is finite")
        observed = matrix * np.sqrt(n)
        scores = -self.symmetric(self.ratios(self.model.noise, observed, 1)) / np.sqrt(
            information * n
        )
        np.fill_diagonal(
            scores, -self.ratios(self.model.diagonal, np.diagonal(observed), 1) / np.sqrt(own * n)
        )
        return scores


def _without_squares(scores: Floats, p: SpikeProblem) -> float:
    """Twice the parts of log L that come from the cycles and from the diagonal."""
    n, q, trace = len(scores), p.strength, float(np.trace(scores))
    try:
        root = np.linalg.cholesky((1 + q) * np.eye(n) - np.sqrt(q) * scores)
    except np.linalg.LinAlgError:
        return np.inf  # an eigenvalue beyond the pole is itself evidence of a spike
    cycles = (
        -2 * np.log(np.diagonal(root)).sum()
        + q * n / 2
        - np.sqrt(q) * trace
        - q * (np.vdot(scores, scores) - n) / 2
    )
    return float(cycles + 2 * np.sqrt(as_float(p.model.snr) * p.value(F_d)) * trace)


def _spectral(matrix: Floats, p: SpikeProblem, _: np.random.Generator) -> float:
    """The linear spectral statistic (LSS) of the matrix of scores, about 2·log L."""
    scores = p.transformed(matrix)
    weight = p.value(lss.statistic(p.entries)["squares"])
    return _without_squares(scores, p) + weight * float(np.vdot(scores, scores) - len(matrix))


def _spectral_plus(matrix: Floats, p: SpikeProblem, _: np.random.Generator) -> float:
    """The spectral test with the second-order term of log L itself, in place of its projection."""
    n, noise = len(matrix), p.model.noise
    observed = matrix * np.sqrt(n)
    second = p.ratios(noise, observed, 2)
    if p.model.iid:
        first = p.ratios(noise, observed, 1)
        second = second + second.T + 2 * first * first.T
    return _without_squares(p.transformed(matrix), p) + as_float(p.model.snr) / n * float(
        np.triu(second, 1).sum()
    )


def _top(matrix: Floats) -> float:
    return float(np.linalg.eigvalsh(matrix)[-1])


def _centred(matrix: Floats, p: SpikeProblem) -> Floats:
    """The matrix with its noise standardised. A mean that is left in would act as a spike."""
    mean, variance = p.moments
    return np.asarray((matrix - mean / np.sqrt(len(matrix))) / np.sqrt(variance))


def _plain_gain(p: SpikeProblem) -> float | None:
    _, variance = p.moments
    return 1 / variance if p.model.noise.law.mean(x**4, 64).is_finite() else None


def _gain_of_scores(p: SpikeProblem) -> float | None:
    if p.model.noise.law.atoms:
        return None
    fourth = ratio_means(p.model.noise.law, (P[1] ** 4,)).ball(0, 32)
    return p.value(F) if fourth.is_finite() else None


GAINS: dict[str, Callable[[SpikeProblem], float | None]] = {
    "svd": _plain_gain,
    "pca": lambda p: (gain := _plain_gain(p)) and p.entries * gain,
    "pca-transformed": lambda p: (gain := _gain_of_scores(p)) and p.entries * gain,
}
"""By what each spectral method multiplies the SNR. An outlier leaves the bulk where the product passes 1.
None without a fourth moment, since single entries then leave it too."""


def outlier(strength: float) -> float:
    """The limit of the top eigenvalue at the effective SNR q: √q + 1/√q if q > 1, and else 2."""
    return float(np.sqrt(strength) + 1 / np.sqrt(strength)) if strength > 1 else 2.0


def _beyond_the_bulk(method: str, p: SpikeProblem) -> float | None:
    """Halfway from the edge 2 of the spectrum to the outlier, if there is one."""
    strength = as_float(p.model.snr) * (GAINS[method](p) or 0)
    return (2 + outlier(strength)) / 2 if strength > 1 else None


@dataclass(frozen=True)
class Procedure:
    statistic: Callable[[Floats, SpikeProblem, np.random.Generator], float]
    threshold: Callable[[SpikeProblem], float | None]
    """Where the sum of the two errors is least as N grows. None if the limit says nothing."""
    rho: Callable[[SpikeProblem], sp.Expr] | None = None
    """In the limit the statistic is an affine function of N(∓ρ, 2ρ)."""

    def limiting_error(self, p: SpikeProblem) -> float | None:
        if self.rho is None or p.strength >= 1:
            return None
        value = p.value(error.derivation()["error"].subs(error.rho, self.rho(p)))
        return value if np.isfinite(value) else None


def _best(p: SpikeProblem) -> sp.Expr:
    """The ρ of the likelihood ratio test."""
    return (likelihood.iid() if p.model.iid else likelihood.wigner())["rho"]


def _spectral_procedure(
    statistic: Callable[[Floats, SpikeProblem, np.random.Generator], float],
    rho: Callable[[SpikeProblem], sp.Expr],
) -> Procedure:
    def threshold(p: SpikeProblem) -> float:
        if not p.strength < 1:
            raise InputError(
                "the spectral tests are for an SNR below the threshold; use pca-transformed"
            )
        value = p.value(lss.statistic(p.entries)["null-mean"] + 2 * rho(p))
        if not np.isfinite(value):
            raise InputError("the spectral tests need a noise whose G is finite")
        return value

    return Procedure(statistic, threshold, rho)


PROCEDURES = {
    "lr": Procedure(
        lambda matrix, p, _: float(exact_log_ratios(p.model, matrix[None])[0]), lambda _: 0.0, _best
    ),
    "lr-mc": Procedure(
        lambda matrix, p, rng: (
            estimated_log_ratio(
                p.model, matrix, p.prior, p.sparsity, MONTE_CARLO_DRAWS, rng
            ).log_value
        ),
        lambda _: 0.0,
        _best,
    ),
    "lss": _spectral_procedure(_spectral, lambda p: lss.statistic(p.entries)["rho"]),
    "lss-plus": _spectral_procedure(_spectral_plus, _best),
    "pca": Procedure(
        lambda matrix, p, _: _top(p.symmetric(_centred(matrix, p))),
        partial(_beyond_the_bulk, "pca"),
    ),
    "svd": Procedure(
        lambda matrix, p, _: float(np.linalg.norm(_centred(matrix, p), 2)),
        partial(_beyond_the_bulk, "svd"),
    ),
    "pca-transformed": Procedure(
        lambda matrix, p, _: _top(p.transformed(matrix)),
        partial(_beyond_the_bulk, "pca-transformed"),
    ),
}
