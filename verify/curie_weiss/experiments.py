"""A simulation of each constant, at sizes so large that it has reached its limit.

Such sizes need a field with few atoms, so a density gives way to a Gauss rule.
"""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, factorial

import numpy as np

from verify.curie_weiss.constants import FieldConstants
from verify.curie_weiss.equilibrium import CRITICAL
from verify.curie_weiss.sampler import sample_magnetisation
from verify.formulas.values import Value, exact
from verify.judge.model import Experiment, Site
from verify.laws.law import Atom, Law
from verify.laws.sampling import atom_table, fine_panels
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity

_NODES_PER_UNIT, _MAX_THETA_OF_DENSITY = 8, 6
"""The Gauss rule gets this many nodes for each unit of shift. A density needs θ below 6."""
_HUGE, _LARGE = 10**15, 10**10
_LEAST_CURVATURE = 0.3
"""With a smaller H^(2τ), the next derivative of H still matters at the largest size."""


@lru_cache(maxsize=64)
def _atomic(law: Law, max_shift: float = 1) -> Law:
    """Replace a density by its Gauss rule in tanh(h/max_shift), found by Lanczos's method.

    The rule is accurate for means of tanh(y + h) with |y| ≤ max_shift.
    """
    if law.density is None:
        return law
    panels = fine_panels(law)
    rule, weights = np.polynomial.legendre.leggauss(6)
    points = np.tanh((panels.centres + rule[:, None] * panels.halves) / max_shift).ravel()
    masses = (
        np.polynomial.chebyshev.chebval(rule, panels.polynomials).T * weights[:, None]
    ).ravel()
    start = np.sqrt(masses.clip(0))
    basis = [start / np.linalg.norm(start)]
    for _ in range(round(_NODES_PER_UNIT * (max_shift + 0.5))):
        step = points * basis[-1]
        for _ in range(2):  # once more, against rounding
            step = step - np.transpose(basis) @ (basis @ step)
        basis.append(step / np.linalg.norm(step))
    nodes, vectors = np.linalg.eigh((basis * points) @ np.transpose(basis))
    values, chances = max_shift * np.arctanh(nodes.clip(-1 + 1e-15, 1 - 1e-15)), vectors[0] ** 2
    if law.is_symmetric:
        values, chances = (values - values[::-1]) / 2, (chances + chances[::-1]) / 2
    shares = list(map(exact, chances))
    atoms = (Atom(exact(v), share / sum(shares)) for v, share in zip(values, shares, strict=True))
    return Law(f"Gauss rule of {law.name}", tuple(atoms))


_constants = lru_cache(maxsize=64)(FieldConstants)


def _known(site: Site) -> FieldConstants:
    """The library's constants, used only to tell where an experiment applies and on what scale."""
    return _constants(site.law, CRITICAL if site.landmark == "theta_c" else site.control, 15)


def _max_shift(theta: Value) -> float:
    """A bound on the shift θ·m of each field, since |m| < 1."""
    return max(1, ceil(float(theta)))


def _can_simulate(site: Site, theta: Value | Quantity | None) -> bool:
    return theta is not None and float(theta) < (_MAX_THETA_OF_DENSITY if site.law.density else 100)


def _means(site: Site, theta: Value, n: int) -> Callable[[int, np.random.Generator], Floats]:
    """A sampler of the mean of n spins."""
    law = _atomic(site.law, 1 if theta == "critical" else _max_shift(theta))
    return lambda size, rng: sample_magnetisation(law, theta, n, size, rng=rng)


def _order(site: Site, n: int) -> Callable[[int, np.random.Generator], Floats] | None:
    """A sampler of the order parameter: the mean spin, or its size if two wells share the mass."""
    if not _can_simulate(site, site.control):
        return None
    regime, draw = _known(site).regime, _means(site, site.control, n)
    if regime == "critical" or (
        _known(site).is_centred and not site.law.is_symmetric and site.law.density
    ):
        return None  # the Gauss rule is centred only to rounding
    return (lambda size, rng: np.abs(draw(size, rng))) if regime == "low" else draw


def _is_plainly_critical(site: Site) -> bool:
    """Whether the critical limit law applies, and is nearly reached at the simulated sizes."""
    known = _known(site)
    return bool(
        site.law.is_symmetric
        and known.V_tau
        and known.tau in (2, 3)
        and (known.curvature or 0) > _LEAST_CURVATURE
    )


def theta_transition(site: Site) -> Experiment | None:
    """Whether the spins are ordered a little below the value, and a little above it."""
    effect = 0.02
    if not site.law.is_symmetric or not _can_simulate(site, _known(site).theta_transition):
        return None

    def draw(value: float, size: int, rng: np.random.Generator) -> Floats:
        thetas = (value * (1 + side * effect / 4) for side in (-1, 1))
        ordered = [np.abs(_means(site, theta, _HUGE)(size, rng)) > 1e-3 for theta in thetas]
        # The value itself if only the upper θ orders the spins, and otherwise off by 2·effect.
        return value * (1 + 2 * effect * (1.0 - ordered[0] - ordered[1]))

    return Experiment(draw, effect, f"n = {_HUGE:.0e}")


def theta_c(site: Site) -> Experiment | None:
    return theta_transition(site) if _known(site).transition == "continuous" else None


def tau(site: Site) -> Experiment | None:
    """At θc the mean spin falls as n^(−1/(4τ − 2))."""
    if not _is_plainly_critical(site):
        return None

    def draw(value: float, size: int, rng: np.random.Generator) -> Floats:
        small, large = (
            np.log(np.abs(_means(site, "critical", n)(size, rng)) + 1 / n) for n in (_LARGE, _HUGE)
        )
        power = (small - large) / np.log(_HUGE / _LARGE)
        return value - (power - 1 / (4 * value - 2)) * (4 * value - 2) ** 2 / 4  # one Newton step

    return Experiment(draw, 0.2, f"n = {_LARGE:.0e} and {_HUGE:.0e}")


def curvature(site: Site) -> Experiment | None:
    """Just above θc, H′ = 0 gives θ/θc − 1 = H^(2τ)·x^(2τ−2)/(2τ − 1)!, with x = √θ·m."""
    if not (_is_plainly_critical(site) and _known(site).tau == 2):
        return None
    values, chances = atom_table(law := _atomic(site.law))
    excess = 1e-3
    theta = (1 + excess) / float(chances @ np.cosh(values) ** -2)
    means = _means(Site(law), theta, _HUGE)
    return Experiment(
        lambda _, size, rng: excess * factorial(3) / (theta * means(size, rng) ** 2),
        0.1,
        f"n = {_HUGE:.0e}",
    )


def V_tau(site: Site) -> Experiment | None:
    if not _is_plainly_critical(site):
        return None
    power, means = 4 * (_known(site).tau or 0) - 2, _means(site, "critical", _HUGE)
    return Experiment(
        lambda _, size, rng: _HUGE * means(size, rng) ** power, 0.2, f"n = {_HUGE:.0e}"
    )


def magnetisation(site: Site) -> Experiment | None:
    if _known(site).regime == "high" or not (order := _order(site, _HUGE)):
        return None  # a relative error in 0 has no meaning
    return Experiment(lambda _, size, rng: order(size, rng), 1e-3, f"n = {_HUGE:.0e}")


def _fluctuation(
    site: Site, statistic: Callable[[Floats], Floats], *, needs_wells: bool
) -> Experiment | None:
    """An experiment on a statistic of √n·(mean spin − m), with m taken from the largest size."""
    near, far = _order(site, _LARGE), _order(site, _HUGE)
    if not (near and far) or not (_known(site).V or 0) > 1e-4:
        return None  # so few spins differ from the rest that their count is not yet normal
    if needs_wells and not abs(_known(site).well_mean or 0) > 0.1 * (_known(site).V or 0) ** 0.5:
        return None

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        return statistic(np.sqrt(_LARGE) * (near(size, rng) - far(16, rng).mean()))

    return Experiment(draw, 0.2 if needs_wells else 0.1, f"n = {_LARGE:.0e}")


def V(site: Site) -> Experiment | None:
    return _fluctuation(site, np.square, needs_wells=False)


def well_mean(site: Site) -> Experiment | None:
    return _fluctuation(site, np.positive, needs_wells=True)


def well_variance(site: Site) -> Experiment | None:
    return _fluctuation(site, lambda values: (values - values.mean()) ** 2, needs_wells=True)


def stationary_points(site: Site) -> Experiment | None:
    """The changes of sign of m − mean tanh(θm + h), for drawn fields."""
    if _known(site).regime == "critical" or not _can_simulate(site, site.control):
        return None
    values, chances = atom_table(_atomic(site.law, _max_shift(site.control)))
    spins = np.linspace(-1.001, 1.001, 1000)
    answers = np.tanh(float(site.control or 0) * spins + values[:, None])

    def draw(_: float, size: int, rng: np.random.Generator) -> Floats:
        slopes = spins - rng.multinomial(_HUGE, chances / chances.sum(), size) @ answers / _HUGE
        return np.diff(slopes > 0).sum(axis=1).astype(float)

    return Experiment(draw, 0.1, f"n = {_HUGE:.0e}")
