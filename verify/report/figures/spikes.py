"""Figures 1 and 2 of cll, with the exact likelihood ratio and the derived limits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import sympy as sp
from matplotlib.figure import Figure
from scipy import stats

from derivations.ratio import omega
from verify.errors import InputError
from verify.formulas.parser import parse
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike
from verify.numerics.floats import as_float
from verify.numerics.quantity import Quantity
from verify.papers.ledger import CLAIMS
from verify.report.figures.style import BLUE, GREEN, ORANGE, RED, label, legend, panels, plain
from verify.runs.streams import Seed, as_seed
from verify.runs.workers import Jobs, as_workers
from verify.spiked.constants import constants_of
from verify.spiked.likelihood import MAX_EXACT_N
from verify.spiked.model import Prior, read_model
from verify.spiked.simulation import Ratios, error_of

_PRINTED = CLAIMS["cll/eq-14"]


def _experiments(
    noise: LawLike,
    snrs: Sequence[Value],
    n: Value,
    samples: Value,
    unit_variance: bool,
    rng: Seed,
    settings: Settings,
) -> list[Ratios]:
    size, count = whole_number("n", n, 2, MAX_EXACT_N), whole_number("samples", samples, 2, 10**7)
    models = [read_model(noise, snr, False, None, unit_variance, settings) for snr in snrs]
    for model in models:
        if (rho := constants_of(model).rho) is None or not 0 < float(rho) < np.inf:
            raise InputError(
                f"at the SNR {model.snr} this noise has no finite, positive ρ to draw. That needs a "
                f"finite G, and an SNR between 0 and 1/F, where F = {constants_of(model, 4).F}"
            )
    seed = as_seed(rng)
    return [Ratios(m, size, count, seed) for m in sorted(models, key=lambda m: as_float(m.snr))]


def plot_ratios(
    noise: LawLike = "sech",
    snr: Sequence[Value] = ("0.3", "0.4"),
    n: Value = 24,
    samples: Value = 500,
    *,
    unit_variance: bool = False,
    rng: Seed = 0,
    jobs: Jobs = 1,
    set: Settings = None,
) -> Figure:
    """cll Figure 1: histograms of log L without and with a spike, against N(∓ρ, 2ρ)."""
    experiments, workers = (
        _experiments(noise, snr, n, samples, unit_variance, rng, set),
        as_workers(jobs),
    )
    figure, row = panels(len(experiments))
    for ratios, axes in zip(experiments, row, strict=True):
        rho = float(constants_of(ratios.model).rho or 0)
        logs = [ratios.logs(workers, spiked=spiked) for spiked in (False, True)]
        edges = np.histogram_bin_edges([v for v in np.concatenate(logs) if np.isfinite(v)], 30)
        points = np.linspace(edges[0], edges[-1], 300)
        for values, sign, name, colour, dash in zip(
            logs, "-+", ("no spike", "spike"), (BLUE, ORANGE), ("-", "--"), strict=True
        ):
            axes.hist(
                values,
                edges.tolist(),
                density=True,
                color=colour,
                alpha=0.45,
                label=f"{name}, {len(values)} matrices",
            )
            limit = stats.norm(float(f"{sign}1") * rho, np.sqrt(2 * rho)).pdf(points)
            axes.plot(points, limit, dash, color=colour, label=rf"limit $N({sign}\rho, 2\rho)$")
        title = f"{ratios.model.noise.law.name}, N = {ratios.n}, ω = {as_float(ratios.model.snr):g}"
        label(axes, plain(title), r"exact $\log L$", "density")
    legend(figure, 2 * min(2, len(row)))
    return figure


def plot_errors(
    noise: LawLike = "sech",
    snr: Sequence[Value] = ("0.1", "0.2", "0.3", "0.4", "0.5"),
    n: Value = 16,
    samples: Value = 500,
    *,
    draws: Value = 2000,
    unit_variance: bool = False,
    rng: Seed = 0,
    jobs: Jobs = 1,
    set: Settings = None,
) -> Figure:
    """cll Figure 2: the error of the test L > 1 against ω, for two priors, beside the limits.

    For the spherical prior L is a mean over `draws` spikes, as in the paper.
    """
    experiments, workers = (
        _experiments(noise, snr, n, samples, unit_variance, rng, set),
        as_workers(jobs),
    )
    spikes, model = whole_number("draws", draws, 2, 10**8), experiments[-1].model
    snrs = [model.snr * sp.Rational(step, 12) ** 2 for step in range(13)]
    snrs = sorted({*snrs, *(model.snr * sp.Rational(step, 12) for step in range(13))}, key=as_float)
    limits = [constants_of(replace(model, snr=value), 6) for value in snrs]
    curves = [
        (
            "derived limit of the LR test, Rademacher prior",
            [float("nan" if c.error is None else c.error) for c in limits],
            "black",
            "-",
        ),
        (
            "limit of the LSS test",
            [float("nan" if c.error_lss is None else c.error_lss) for c in limits],
            GREEN,
            (0, (1, 2)),
        ),
    ]
    if model.noise.law.name in (_PRINTED.noise or ()):
        printed = parse(_PRINTED.statement.partition("=")[2], {"omega": omega})
        curves.append(
            ("printed limit (14)", [as_float(printed.subs(omega, w)) for w in snrs], RED, "--")
        )

    figure, row = panels(2)
    row[1].sharey(row[0])
    titles: dict[Prior, str] = {
        "rademacher": "Rademacher prior, exact L",
        "spherical": f"spherical prior, L from {spikes} spikes",
    }
    for axes, (prior, title) in zip(row, titles.items(), strict=True):
        # Each point has matrices of its own, so that the error bars are independent.
        runs = [replace(r, prior=prior, draws=spikes, part=i) for i, r in enumerate(experiments)]
        errors = [error_of(*(r.logs(workers, spiked=flag) for flag in (False, True))) for r in runs]
        for name, values, colour, dash in curves:
            axes.plot(
                list(map(as_float, snrs)),
                values,
                color=colour,
                linestyle=dash,
                linewidth=3 if colour == GREEN else 1.2,
                label=name,
            )
        axes.errorbar(
            [as_float(r.model.snr) for r in runs],
            [float(e) for e in errors if isinstance(e, Quantity)],
            [e.error or 0 for e in errors if isinstance(e, Quantity)],
            fmt="o",
            color=BLUE,
            capsize=3,
            label=f"{runs[0].samples} pairs of matrices, ± one standard error",
        )
        heading = f"{plain(model.noise.law.name)}, N = {runs[0].n}\n{title}"
        label(axes, heading, r"signal-to-noise ratio $\omega$", "type I + type II error")
    legend(figure)
    return figure
