"""The command plot."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import verify
from verify.cli.common import (
    Assignments,
    LawArgument,
    OptionalNoise,
    OptionalSnr,
    OptionalTheta,
    Samples,
    SeedOption,
    Size,
    Theta,
    UnitVariance,
    settings,
)
from verify.cli.options import Command
from verify.cli.runs import resumable
from verify.report.files import checking

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from verify.runs.workers import Workers

app = typer.Typer(help="Figures, as PNG, SVG or PDF.", no_args_is_help=True)
command = app.command(cls=Command)

Picture = Annotated[
    Path,
    typer.Option(
        "--output", help="A .png, .svg or .pdf file.", callback=checking(".png", ".svg", ".pdf")
    ),
]
Noise = Annotated[str, typer.Argument(metavar="LAW", help="The law of the noise.")]
Snrs = Annotated[
    str, typer.Option(help="A list with commas, or START:STOP:STEP.", metavar="VALUES")
]


def _save(figure: "Figure", picture: Path) -> None:
    from verify.report.figures.style import save

    save(figure, picture)


def _listed(name: str, values: str) -> list[str]:
    from verify.report.table.grid import grid_points

    return [str(point[name]) for point in grid_points({name: values})]


@command
def landscape(
    law: LawArgument,
    picture: Picture,
    theta: Annotated[
        list[str] | None,
        typer.Option(
            help="A value or 'critical'. Repeat it, or use commas, for several.", metavar="T"
        ),
    ] = None,
    assignments: Assignments = None,
) -> None:
    """The landscape H of a field, with its minima."""
    thetas = [value for typed in theta or ["critical"] for value in _listed("theta", typed)]
    _save(verify.plot_landscape(law, thetas, set=settings(assignments)), picture)


@command
@resumable
def phase(
    workers: "Workers",
    law: Annotated[str, typer.Argument(help='A law with a parameter, such as "two_point(a)".')],
    vary: Annotated[list[str], typer.Option(help="Such as a=0:1.5:0.05.", metavar="NAME=VALUES")],
    picture: Picture,
    assignments: Assignments = None,
) -> None:
    """The phase diagram of a family of fields."""
    grid = settings(vary, "--vary")
    _save(verify.plot_phase_diagram(law, grid, jobs=workers, set=settings(assignments)), picture)


@command
def convergence(
    claim: Annotated[
        str,
        typer.Argument(
            help='An id such as hlf/eq-13 or cll/eq-14; or, with a law, "V_tau" or "rho = your formula".'
        ),
    ],
    picture: Picture,
    field: Annotated[
        str | None, typer.Option(help="A field with two atoms.", metavar="LAW")
    ] = None,
    noise: OptionalNoise = None,
    theta: OptionalTheta = None,
    snr: OptionalSnr = None,
    assignments: Assignments = None,
) -> None:
    """Exact values at growing sizes, beside the derived limit and the printed one."""
    figure = verify.plot_convergence(
        claim, field=field, noise=noise, theta=theta, snr=snr, set=settings(assignments)
    )
    _save(figure, picture)


@command
@resumable
def histogram(
    workers: "Workers",
    law: LawArgument,
    theta: Theta,
    n: Size,
    picture: Picture,
    samples: Samples = "20000",
    seed: SeedOption = 0,
    assignments: Assignments = None,
) -> None:
    """The simulated mean spin, against its limit law."""
    values = settings(assignments)
    _save(
        verify.plot_histogram(law, theta, n, samples, rng=seed, jobs=workers, set=values),
        picture,
    )


@command
def rates(
    picture: Picture,
    tau: Annotated[
        str, typer.Option(help="The flatnesses, with commas.", metavar="VALUES")
    ] = "2,3",
) -> None:
    """The sample size that finds a hidden clique, against its size (hlf Table 1)."""
    _save(verify.plot_rates(_listed("tau", tau)), picture)


@command
@resumable
def ratios(
    workers: "Workers",
    picture: Picture,
    law: Noise = "sech",
    snr: Snrs = "0.3,0.4",
    n: Size = "24",
    samples: Samples = "500",
    unit_variance: UnitVariance = False,
    seed: SeedOption = 0,
    assignments: Assignments = None,
) -> None:
    """Log likelihood ratios against their limits (cll Figure 1, which has --n 32)."""
    figure = verify.plot_ratios(
        law,
        _listed("snr", snr),
        n,
        samples,
        unit_variance=unit_variance,
        rng=seed,
        jobs=workers,
        set=settings(assignments),
    )
    _save(figure, picture)


@command
@resumable
def errors(
    workers: "Workers",
    picture: Picture,
    law: Noise = "sech",
    snr: Snrs = "0.1:0.5:0.1",
    n: Size = "16",
    samples: Samples = "500",
    draws: Annotated[
        str, typer.Option(help="Spikes for each ratio with the spherical prior.", metavar="COUNT")
    ] = "2000",
    unit_variance: UnitVariance = False,
    seed: SeedOption = 0,
    assignments: Assignments = None,
) -> None:
    """The error of the likelihood ratio test against the SNR (cll Figure 2, which has --n 32)."""
    figure = verify.plot_errors(
        law,
        _listed("snr", snr),
        n,
        samples,
        draws=draws,
        unit_variance=unit_variance,
        rng=seed,
        jobs=workers,
        set=settings(assignments),
    )
    _save(figure, picture)
