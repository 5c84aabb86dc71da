"""A histogram of the simulated mean spin, against its limit law."""

import numpy as np
from matplotlib.figure import Figure

from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.fluctuation import limit_law
from verify.curie_weiss.simulation import read_draws
from verify.formulas.values import Settings, Value
from verify.laws.adapters import LawLike
from verify.report.figures.style import SKY, label, legend, panels, plain
from verify.runs.streams import Seed, as_seed
from verify.runs.workers import Jobs, as_workers

_BINS = 60


def plot_histogram(
    law: LawLike,
    theta: Value,
    n: Value,
    samples: Value = 20_000,
    *,
    rng: Seed = 0,
    jobs: Jobs = 1,
    set: Settings = None,
) -> Figure:
    """The rescaled mean spin, with the Gaussian, critical or skew-normal law of its regime."""
    draws = read_draws(law, theta, n, samples, as_seed(rng), set)
    constants = field_constants(draws.law, theta, set=set)
    limit = limit_law(constants)
    means, scale = draws.means(as_workers(jobs)), draws.n ** float(limit.power)
    means = np.abs(means) if limit.is_folded else means
    # A mean of n spins moves in steps of 2/n. Each bin spans the same whole number of steps.
    step = 2 / draws.n
    width = step * max(1, round(np.ptp(means) / step / _BINS))
    edges = np.arange(means.min() - step / 2, means.max() + width, width)
    scaled, edges = ((values - limit.centre) * scale for values in (means, edges))

    figure, (axes,) = panels()
    axes.hist(
        scaled,
        edges.tolist(),
        density=True,
        color=SKY,
        label=f"{draws.samples} draws, $n$ = {draws.n:,}",
    )
    points = np.linspace(*axes.get_xlim(), 400)
    axes.plot(points, limit.density(points), color="black", label=f"{limit.name} limit")
    spin = "|m|" if limit.is_folded else "m"
    variable = rf"$n^{{{limit.power}}}\,{f'({spin} - m^*)' if limit.centre else spin}$"
    label(axes, plain(f"Field: {draws.law.name}, θ = {theta}"), variable, "density")
    legend(figure)
    return figure
