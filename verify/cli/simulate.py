"""The command simulate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import verify
from verify.cli.common import (
    SPIKE_METHODS,
    Assignments,
    CliqueMethod,
    CliqueSize,
    Diagonal,
    Digits,
    Format,
    FormatOption,
    Iid,
    LawArgument,
    Level,
    Observations,
    PriorOption,
    Recovery,
    Samples,
    SeedOption,
    Size,
    Snr,
    Sparsity,
    Theta,
    UnitVariance,
    print_results,
    settings,
)
from verify.cli.options import Command
from verify.cli.runs import resumable
from verify.report.files import checking, save_array

if TYPE_CHECKING:
    from verify.runs.workers import Workers

app = typer.Typer(help="Simulate, and compare with exact values and limits.", no_args_is_help=True)
command = app.command(cls=Command)


Destination = Annotated[
    Path | None,
    typer.Option(
        "--output", help="Save the samples as .csv or .npy.", callback=checking(".csv", ".npy")
    ),
]


@command
@resumable
def field(
    workers: "Workers",
    law: LawArgument,
    theta: Theta,
    n: Size,
    samples: Samples = "1000",
    seed: SeedOption = 0,
    destination: Destination = None,
    means_only: Annotated[
        bool, typer.Option("--means-only", help="Save each mean spin rather than the spins.")
    ] = False,
    assignments: Assignments = None,
    digits: Digits = 6,
    output: FormatOption = Format.text,
) -> None:
    """The mean spin m of the Curie-Weiss model."""
    from verify.curie_weiss.simulation import MagnetisationSimulation, read_draws

    draws = read_draws(law, theta, n, samples, seed, settings(assignments))
    drawn = draws.spins(workers) if destination and not means_only else draws.means(workers)
    if destination:
        save_array(destination, drawn)
    means = drawn.reshape(len(drawn), -1).mean(axis=1)
    found = MagnetisationSimulation(means, draws.law, theta, draws.n, digits, draws.settings)
    print_results({"law": draws.law.name}, found, output)


@command
@resumable
def clique(
    workers: "Workers",
    law: LawArgument,
    theta: Theta,
    n: Size,
    k: CliqueSize,
    samples: Samples = "1000",
    seed: SeedOption = 0,
    destination: Destination = None,
    assignments: Assignments = None,
    digits: Digits = 6,
    output: FormatOption = Format.text,
) -> None:
    """Observations with a hidden clique. The estimates are for the clique's mean spin m."""
    from verify.curie_weiss.simulation import MagnetisationSimulation, read_draws
    from verify.formulas.values import whole_number

    draws = read_draws(law, theta, n, samples, seed, settings(assignments))
    members = draws.clique(whole_number("k", k, 1, min(draws.n, 10**9)))
    spins = draws.spins(workers, members)
    if destination:
        save_array(destination, spins)
    means = spins[:, members].mean(axis=1)
    found = MagnetisationSimulation(means, draws.law, theta, len(members), digits, draws.settings)
    print_results({"law": draws.law.name, "clique": members}, found, output)


@command
@resumable
def spike(
    workers: "Workers",
    law: LawArgument,
    snr: Snr,
    n: Size,
    samples: Samples = "200",
    iid: Iid = False,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    prior: PriorOption = "rademacher",
    sparsity: Sparsity = None,
    seed: SeedOption = 0,
    destination: Destination = None,
    assignments: Assignments = None,
    digits: Digits = 6,
    output: FormatOption = Format.text,
) -> None:
    """The likelihood ratio L of matrices without and with a spike. Those with one can be saved."""
    from verify.spiked.model import read_model
    from verify.spiked.sampler import read_shape
    from verify.spiked.simulation import Ratios, RatioSimulation

    model = read_model(law, snr, iid, diagonal, unit_variance, settings(assignments))
    count, size = read_shape(n, samples)
    ratios = Ratios(model, size, count, seed, prior, sparsity)
    if destination:
        matrices = ratios.spiked_matrices()
        save_array(destination, matrices[0] if count == 1 else matrices)
    print_results({"law": model.noise.law.name}, RatioSimulation(ratios, workers, digits), output)


Trials = Annotated[
    str, typer.Option(help="How many data sets under each hypothesis.", metavar="COUNT")
]


@command
@resumable
def clique_errors(
    workers: "Workers",
    law: LawArgument,
    theta: Theta,
    n: Size,
    k: CliqueSize,
    m: Observations,
    method: CliqueMethod = "auto",
    recovery: Recovery = "screening",
    level: Level = 0.05,
    trials: Trials = "200",
    seed: SeedOption = 0,
    assignments: Assignments = None,
    output: FormatOption = Format.text,
) -> None:
    """Type I and II errors of a clique test, and how often the clique is recovered."""
    found = verify.clique_errors(
        law,
        theta,
        n,
        k,
        m,
        method=method,
        recovery=recovery,
        level=level,
        trials=trials,
        rng=seed,
        jobs=workers,
        set=settings(assignments),
    )
    print_results({"method": found.method}, found, output)


@command
@resumable
def spike_errors(
    workers: "Workers",
    law: LawArgument,
    snr: Snr,
    n: Size,
    methods: Annotated[
        list[str] | None, typer.Option("--method", help=f"{SPIKE_METHODS} May be repeated.")
    ] = None,
    trials: Trials = "200",
    iid: Iid = False,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    prior: PriorOption = "rademacher",
    sparsity: Sparsity = None,
    seed: SeedOption = 0,
    assignments: Assignments = None,
    output: FormatOption = Format.text,
) -> None:
    """Type I and II errors of tests for a spike, beside their limits."""
    found = verify.spike_errors(
        law,
        snr,
        n,
        methods=methods or ["auto"],
        trials=trials,
        iid=iid,
        diagonal=diagonal,
        unit_variance=unit_variance,
        prior=prior,
        sparsity=sparsity,
        rng=seed,
        jobs=workers,
        set=settings(assignments),
    )
    print_results({"prior": prior}, found, output)
