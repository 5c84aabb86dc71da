"""A simulation of each constant: from the likelihood ratio of one entry, or from whole matrices."""

from collections.abc import Callable

import numpy as np

from verify.judge.lowering import has_smooth_density
from verify.judge.model import Experiment, Site
from verify.laws.sampling import sample
from verify.numerics.floats import Floats, log_ratio
from verify.spiked.likelihood import exact_log_ratios
from verify.spiked.model import Entries, SpikedModel, draw_spikes
from verify.spiked.procedures import PROCEDURES, SpikeProblem
from verify.spiked.sampler import draw_matrices

Draw = Callable[[int, np.random.Generator], Floats]

_SHIFT = 1e-3
"""The step of the finite differences, in interquartile ranges of the noise."""
_EXACT_N, _SPECTRAL_N = 14, 40
_MOST_STRENGTH = 0.35
"""The largest ωF. Beyond it, such small matrices are too far from the limit."""
_MOST_SECOND_ORDER = 0.6
"""The largest ω√G, for the same reason."""


def _of_entries(
    site: Site, statistic: Callable[[Floats, Floats], Floats], effect: float
) -> Experiment | None:
    """An experiment on single entries. The statistic gets −p′/p and p″/p, by finite differences."""
    if not (site.law.density and has_smooth_density(site.law)):
        return None
    pieces = site.law.density.pieces

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        entries = sample(site.law, size, rng)
        shift = _SHIFT * np.subtract(*np.quantile(entries, [0.75, 0.25]))
        up, down = np.expm1(log_ratio(pieces, entries, np.array([[shift], [-shift]])))
        return statistic((up - down) / (2 * shift), (up + down) / shift**2)

    return Experiment(draw, effect, "single entries")


def F(site: Site) -> Experiment | None:
    return _of_entries(site, lambda odd, _: odd**2, 0.05)


def G(site: Site) -> Experiment | None:
    return _of_entries(site, lambda _, even: even**2, 0.1)


def G_tilde(site: Site) -> Experiment | None:
    """The square of the even part's projection on the squared score."""

    def explained(odd: Floats, even: Floats) -> Floats:
        squares = odd**2 - (odd**2).mean()
        projection = squares * (squares @ even) / (squares @ squares)
        return projection * (2 * even - projection)

    return _of_entries(site, explained, 0.15)


def _problem(site: Site, *, iid: bool) -> SpikeProblem | None:
    diagonal = Entries(site.diagonal or site.law)
    if not (site.control and has_smooth_density(site.law) and has_smooth_density(diagonal.law)):
        return None
    problem = SpikeProblem(SpikedModel(Entries(site.law), diagonal, site.control, iid))
    second = problem.entries * float(site.control) * float(problem.constants.G or np.inf) ** 0.5
    return problem if problem.strength <= _MOST_STRENGTH and second <= _MOST_SECOND_ORDER else None


def _null_ratios(problem: SpikeProblem) -> Draw:
    return lambda size, rng: exact_log_ratios(
        problem.model, draw_matrices(problem.model, np.zeros((size, _EXACT_N)), rng)
    )


def _spectral(
    problem: SpikeProblem, size: int, rng: np.random.Generator, *, is_spiked: bool
) -> Floats:
    spikes = is_spiked * draw_spikes("rademacher", None, (size, _SPECTRAL_N), rng)
    matrices = (draw_matrices(problem.model, spike[None], rng)[0] for spike in spikes)
    return np.array([PROCEDURES["lss"].statistic(matrix, problem, rng) for matrix in matrices])


def rho(site: Site, *, iid: bool) -> Experiment | None:
    """Half the variance of log L under the null."""
    if not (problem := _problem(site, iid=iid)):
        return None

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        logs = _null_ratios(problem)(size, rng)
        return (logs - logs.mean()) ** 2 / 2

    return Experiment(draw, 0.3, f"N = {_EXACT_N}")


def error(site: Site, *, iid: bool) -> Experiment | None:
    """The two errors of the likelihood ratio test add up to E min(1, L) under the null."""
    if not (problem := _problem(site, iid=iid)):
        return None
    return Experiment(
        lambda _, size, rng: np.exp(_null_ratios(problem)(size, rng).clip(max=0)),
        0.05,
        f"N = {_EXACT_N}",
    )


def rho_lss(site: Site) -> Experiment | None:
    """An eighth of the variance of the spectral statistic under the null."""
    if not (problem := _problem(site, iid=False)):
        return None

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        values = _spectral(problem, size, rng, is_spiked=False)
        return (values - values.mean()) ** 2 / 8

    return Experiment(draw, 0.3, f"N = {_SPECTRAL_N}")


def error_lss(site: Site) -> Experiment | None:
    if not (problem := _problem(site, iid=False)):
        return None
    threshold = PROCEDURES["lss"].threshold(problem)

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        null, spiked = (_spectral(problem, size, rng, is_spiked=flag) for flag in (False, True))
        return 1.0 * (null > threshold) + (spiked <= threshold)

    return Experiment(draw, 0.2, f"N = {_SPECTRAL_N}")
