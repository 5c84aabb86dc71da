"""The tests of hlf Algorithms 1 to 7, in their correct forms, for one problem."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, erf, exp, pi, sqrt
from typing import Literal

import numpy as np
import sympy as sp

from derivations import critical
from derivations.curvature import tau
from verify.curie_weiss.clique import scan, sdp
from verify.curie_weiss.clique.rates import RateRegime, at_flatness, is_small, setting_of
from verify.curie_weiss.clique.scan import Columns
from verify.curie_weiss.constants import FieldConstants
from verify.errors import InputError
from verify.numerics.floats import Floats, as_float
from verify.numerics.pieces import x
from verify.runs.progress import tracked


@dataclass(frozen=True)
class CliqueProblem:
    """m observations of n spins, and a clique of k to look for."""

    constants: FieldConstants
    m: int
    n: int
    k: int
    is_demeaned: bool = False
    """Whether each column's mean was taken out of the data."""

    @property
    def shows_in_means(self) -> bool:
        """Whether the clique shifts its columns' means, as it does in a non-centred field."""
        return self.setting == "non-centred" and not self.is_demeaned

    @cached_property
    def setting(self) -> RateRegime:
        return setting_of(self.constants)[0]

    @cached_property
    def flatness(self) -> int:
        return setting_of(self.constants)[1]

    @cached_property
    def null_mean(self) -> float:
        """Under the null, with a fresh field each time, all spins are independent with this mean."""
        return 0.0 if self.constants.is_centred else float(self.constants.law.mean(sp.tanh(x), 64))

    @cached_property
    def shift(self) -> float:
        """The clique's limiting mean spin, less the null mean."""
        return float(self.constants.magnetisation or 0) - self.null_mean

    @cached_property
    def square_scale(self) -> float:
        """k^(2γ), the order of the squared fluctuation of the clique's sum."""
        return float(self.k ** (2 * at_flatness("gamma", self.flatness)))

    @cached_property
    def square_limit(self) -> float | None:
        """The limit of that squared fluctuation divided by `square_scale`."""
        if self.flatness == 1 or self.constants.V_tau is None:
            return None if self.constants.V is None else float(self.constants.V)
        given = {tau: self.flatness, critical.v: sp.Rational(self.constants.V_tau.text)}
        return as_float(critical.derivation()["second-moment"].subs(given))


@dataclass(frozen=True)
class Procedure:
    source: str
    reads: Literal["spins", "row sums", "column sums"]
    statistic: Callable[[Floats, CliqueProblem], float | Floats]
    """The test statistic, or an array of several that `combined` turns into one."""
    limits: Callable[[CliqueProblem], tuple[float, float | None]]
    """The statistic's limits without and with a clique. The paper's threshold lies between."""
    is_agnostic: bool = False
    """Whether it is calibrated on each data set, so that trials cannot share a threshold."""
    null_draws_per_tail: int = 100
    """How many of the null draws should fall beyond the threshold."""
    reads_means: bool = False
    """Whether its signal is the clique's mean spin, and not the correlations."""

    def __call__(self, spins: Floats, problem: CliqueProblem) -> float | Floats:
        reduced = spins if self.reads == "spins" else spins.sum(axis=int(self.reads == "row sums"))
        return self.statistic(reduced, problem)

    def null_count(self, level: float, *, is_costly: bool = False) -> int:
        """How many null draws to make. Any count holds the level, but more steady the threshold."""
        return ceil(min(self.null_draws_per_tail, 10 if is_costly else 100) / level) - 1

    def null_values(
        self, problem: CliqueProblem, count: int, observed: Floats, rng: np.random.Generator
    ) -> Floats:
        """The same statistic, search included, on this many null data sets."""
        m, n, up = problem.m, problem.n, (1 + problem.null_mean) / 2
        groups, size = (m, n) if self.reads == "row sums" else (n, m)

        def draw() -> Floats:
            if self.reads == "spins":
                return np.where(rng.random((m, n), np.float32) < up, np.float32(1), np.float32(-1))
            if self.is_agnostic:
                return (
                    2.0
                    * rng.multivariate_hypergeometric([size] * groups, int((observed > 0).sum()))
                    - size
                )
            return 2.0 * rng.binomial(size, up, groups) - size

        return np.array(
            [self.statistic(draw(), problem) for _ in tracked(range(count), "Simulating the null")]
        )


def _mean_size(mean: float, spread: float) -> float:
    """E|N(mean, spread²)|."""
    return spread * sqrt(2 / pi) * exp(-((mean / spread) ** 2) / 2) + mean * erf(
        mean / (spread * sqrt(2))
    )


def _against_the_crowd(sums: Floats, p: CliqueProblem) -> float:
    """How far the mean of the k highest or lowest columns is from the mean of all."""
    means = np.sort(sums) / p.m
    return float(max(means[-p.k :].mean() - means.mean(), means.mean() - means[: p.k].mean()))


def _paired(sums: Floats, p: CliqueProblem) -> float:
    """The paper's φ₈, from differences of paired row sums, less its null mean.

    The test is two-sided, since a clique can make the differences smaller.
    """
    if p.m < 2:
        raise InputError("the agnostic global test needs at least two observations")
    differences = sums[: p.m - 1 : 2] - sums[1::2]
    null = 2 * p.n * (1 - (sums.mean() / p.n) ** 2)
    return float(abs(np.mean(differences**2) - null) / p.square_scale)


def _paired_gain(p: CliqueProblem) -> float | None:
    """The limit of `_paired` with a clique, whose variance and shifted mean cancel at some θ."""
    if p.setting not in ("high", "non-centred") or p.square_limit is None:
        return None
    variance = (p.n - p.k) * (1 - p.null_mean**2) + p.k * p.square_limit
    return 2 * abs(variance - p.n * (1 - (p.null_mean + p.shift * p.k / p.n) ** 2)) / p.square_scale


def _oracle(sums: Floats, p: CliqueProblem) -> float:
    return float(np.mean((sums - p.n * p.null_mean) ** 2) - p.n * (1 - p.null_mean**2)) / p.k**2


def _square_gain(p: CliqueProblem) -> float | None:
    """The limit of the global statistic with a clique."""
    return p.square_limit and p.square_limit - p.k / p.square_scale


def combined(observed: float | Floats, null: Floats) -> tuple[float, Floats]:
    """Reduce several statistics to their largest z-score, for the data and each null draw.

    The units come from the data and the null draws alike. So these stay exchangeable, and the level holds.
    """
    if null.ndim == 1:
        return float(observed), null
    table = np.vstack([observed, null])
    spread = table.std(axis=0)
    varies = spread > _ROUNDING * (1 + np.abs(table).max(axis=0))
    largest = ((table - table.mean(axis=0)) / np.where(varies, spread, np.inf)).max(axis=1)
    return float(largest[0]), largest[1:]


OF_EACH_REGIME = ("local", "global", "local-low", "global-low")
_ROUNDING = 1e-6
"""A smaller relative spread is rounding error, since a scan works in single precision."""

PROCEDURES: dict[str, Procedure] = {
    "local": Procedure(
        "Algorithms 1 and 3",
        "spins",
        lambda spins, p: scan.scan(spins, p.k, absolute=False)[0] * p.k / p.square_scale,
        lambda p: (p.k / p.square_scale, p.square_limit),
        null_draws_per_tail=10,
    ),
    "global": Procedure(
        "Algorithms 1 and 3",
        "row sums",
        lambda sums, p: float(np.mean(sums**2) - p.n) / p.square_scale,
        lambda p: (0, _square_gain(p)),
    ),
    "local-low": Procedure(
        "Algorithm 2",
        "spins",
        lambda spins, p: scan.scan(spins, p.k, absolute=True)[0],
        lambda p: (_mean_size(0, p.k**-0.5), abs(p.shift)),
        null_draws_per_tail=10,
    ),
    "global-low": Procedure(
        "Algorithm 2",
        "row sums",
        lambda sums, p: float(np.abs(sums).mean()) / p.k,
        lambda p: (_mean_size(0, sqrt(p.n) / p.k), _mean_size(p.shift, sqrt(p.n) / p.k)),
    ),
    "agnostic-local": Procedure(
        "Algorithm 5",
        "column sums",
        _against_the_crowd,
        lambda p: (0, abs(p.shift) * (1 - p.k / p.n)),
        is_agnostic=True,
        reads_means=True,
    ),
    "agnostic-global": Procedure(
        "Algorithm 5", "row sums", _paired, lambda p: (0, _paired_gain(p)), is_agnostic=True
    ),
    "oracle": Procedure(
        "Algorithm 6", "row sums", _oracle, lambda p: (0, p.shift**2), reads_means=True
    ),
    "adaptive": Procedure(
        "Algorithms 1 to 3 together",
        "spins",
        lambda spins, p: np.array([PROCEDURES[name](spins, p) for name in OF_EACH_REGIME]),
        lambda _: (0, None),
        is_agnostic=True,
        null_draws_per_tail=10,
    ),
    "sdp": Procedure(
        "Algorithm 7",
        "spins",
        lambda spins, p: sdp.relaxed_scan(spins, p.k),
        lambda _: (0, None),
        null_draws_per_tail=2,
    ),
}


def _by_scan(spins: Floats, p: CliqueProblem) -> Columns:
    if p.shows_in_means:
        return scan.top(np.sign(p.shift) * spins.sum(axis=0), p.k)
    return scan.scan(spins, p.k, absolute=p.setting == "low")[1]


RECOVERIES: dict[str, Callable[[Floats, CliqueProblem], Columns]] = {
    "screening": lambda spins, p: (
        _by_scan(spins, p) if p.shows_in_means else scan.screened(spins, _by_scan(spins, p))
    ),
    "scan": _by_scan,
    "row-sums": lambda spins, p: scan.by_row_sums(spins, p.k),
    "sdp": lambda spins, p: sdp.recovered(spins, p.k),
}


def choice(problem: CliqueProblem) -> tuple[str, str]:
    """The test with the best rate, and why."""
    crossover = at_flatness(
        "crossover", problem.flatness if problem.setting in ("high", "critical") else None
    )
    small = is_small(problem.k, problem.n, crossover)
    names = {"non-centred": ("agnostic-local", "oracle"), "low": ("local-low", "global-low")}
    case = (
        "the field is not centred"
        if problem.setting == "non-centred"
        else f"the temperature is {problem.setting}"
    )
    bound = f"n^({crossover}) = {problem.n ** float(crossover):.3g}"
    reason = f"{case}, and k is {'below' if small else 'at least'} {bound}"
    return names.get(problem.setting, ("local", "global"))[not small], reason
