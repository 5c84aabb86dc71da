"""The commands detect and rates."""

from pathlib import Path
from typing import Annotated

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
    Level,
    NoiseOption,
    PriorOption,
    Recovery,
    SeedOption,
    Snr,
    Sparsity,
    Theta,
    UnitVariance,
    print_results,
    settings,
)
from verify.cli.options import Command

app = typer.Typer(help="Test your data for a hidden clique or a spike.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help="CSV, TSV, text with spaces, or .npy.")]


@app.command(cls=Command)
def clique(
    file: File,
    k: CliqueSize,
    field: Annotated[str, typer.Option(help="The law of the field.", metavar="LAW")],
    theta: Annotated[
        str | None,
        typer.Option(
            help='The inverse temperature, or "critical". Without it the test is adaptive.'
        ),
    ] = None,
    method: CliqueMethod = "auto",
    recovery: Recovery = "screening",
    level: Level = 0.05,
    asymptotic: Annotated[
        bool, typer.Option("--asymptotic", help="Use the paper's threshold, which holds no level.")
    ] = False,
    fresh_fields: Annotated[
        bool, typer.Option("--fresh-fields", help="Each row has a fresh field, as in the paper.")
    ] = False,
    seed: SeedOption = 0,
    assignments: Assignments = None,
    digits: Digits = 6,
    output: FormatOption = Format.text,
) -> None:
    """Look for k coupled spins. Each row is an observation: -1 and 1, 0 and 1, or true and false."""
    table = verify.read_spins(file)
    found = verify.detect_clique(
        table,
        k,
        field,
        theta,
        method=method,
        recovery=recovery,
        level=None if asymptotic else level,
        fresh_fields=fresh_fields,
        rng=seed,
        digits=digits,
        set=settings(assignments),
    )
    print_results(
        dict(zip(("observations", "spins"), table.values.shape, strict=True)), found, output
    )


@app.command(cls=Command)
def spike(
    file: File,
    noise: NoiseOption,
    snr: Snr,
    method: Annotated[str, typer.Option(help=SPIKE_METHODS)] = "auto",
    level: Annotated[
        float | None,
        typer.Option(help="Hold this level, rather than make the sum of errors least."),
    ] = None,
    iid: Iid = False,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    prior: PriorOption = "rademacher",
    sparsity: Sparsity = None,
    seed: SeedOption = 0,
    assignments: Assignments = None,
    digits: Digits = 6,
    output: FormatOption = Format.text,
) -> None:
    """Look for a rank-one spike in a matrix M = W/sqrt(N) + sqrt(snr) x x'."""
    table = verify.read_matrix(file)
    found = verify.detect_spike(
        table,
        noise,
        snr,
        method=method,
        level=level,
        iid=iid,
        diagonal=diagonal,
        unit_variance=unit_variance,
        prior=prior,
        sparsity=sparsity,
        rng=seed,
        digits=digits,
        set=settings(assignments),
    )
    print_results({"N": len(table.values)}, found, output)


def rates(
    law: Annotated[
        str | None,
        typer.Argument(help="A field. Without one, the rates are for --tau, or any tau."),
    ] = None,
    theta: Theta = "critical",
    tau: Annotated[str | None, typer.Option(help="The flatness; 1 is high temperature.")] = None,
    n: Annotated[str | None, typer.Option("--n", help="With --k, name the phase.")] = None,
    k: Annotated[str | None, typer.Option("--k", help="The size of the clique.")] = None,
    assignments: Assignments = None,
    output: FormatOption = Format.text,
) -> None:
    """How many observations it takes to find a hidden clique."""
    print_results(
        {}, verify.clique_rates(law, theta, tau=tau, n=n, k=k, set=settings(assignments)), output
    )
