"""The commands laplace and finite."""

from typing import Annotated, Literal

import typer

import verify
from verify.cli.common import (
    Assignments,
    CliqueSize,
    Diagonal,
    Digits,
    Format,
    FormatOption,
    Iid,
    LawArgument,
    Observations,
    SeedOption,
    Size,
    Snr,
    Theta,
    UnitVariance,
    print_results,
    settings,
)
from verify.cli.options import Command, refuse_unless_drawn
from verify.errors import InputError

app = typer.Typer(help="Exact values at finite size.", no_args_is_help=True)
command = app.command(cls=Command)

Block = Annotated[str | None, typer.Option(help="Look at the first B spins only.", metavar="B")]
Tilt = Annotated[
    str | None, typer.Option("--z", help="Also give log E exp(Z m). Z may use n.", metavar="Z")
]
Tail = Annotated[
    str | None, typer.Option(help="Also give P(|m - C| >= T). T may use n.", metavar="T")
]
Orlicz = Annotated[
    str | None, typer.Option(help="Also give the norm of m - C under exp(x^A) - 1.", metavar="A")
]
Centre = Annotated[str | None, typer.Option(help="For those two. By default 0.", metavar="C")]
Draws = Annotated[int, typer.Option(help="Fields to draw where no exact sum is affordable.")]


def laplace(
    phase: Annotated[str, typer.Argument(help="The function f of x.")],
    n: Size,
    amplitude: Annotated[str, typer.Option(help="The function g of x.", metavar="G")] = "1",
    over: Annotated[str, typer.Option(help="The two ends.", metavar="A,B")] = "-inf,inf",
    order: Annotated[
        int | None, typer.Option(help="Show the series with K corrections.", metavar="K")
    ] = None,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """The logarithm of the integral of g exp(-n f)."""
    start, comma, stop = over.partition(",")
    if not comma:
        raise InputError(f"--over takes two ends, as in 0,inf, not {over!r}")
    found = verify.laplace_integral(
        phase,
        n,
        amplitude=amplitude,
        over=(start, stop),
        order=order,
        digits=digits,
        set=settings(assignments),
    )
    print_results({}, found, output)


@command
def field(
    ctx: typer.Context,
    law: LawArgument,
    theta: Theta,
    n: Size,
    block: Block = None,
    sign: Annotated[
        Literal["per-field", "joint"] | None,
        typer.Option(help="Condition on a positive sum: for each field, or under the joint law."),
    ] = None,
    z: Tilt = None,
    tail: Tail = None,
    orlicz: Orlicz = None,
    centre: Centre = None,
    draws: Draws = 200,
    seed: SeedOption = 0,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Moments of the mean spin m, averaged over the field."""
    found = verify.finite_field(
        law,
        theta,
        n,
        block=block,
        sign=sign,
        z=z,
        tail=tail,
        orlicz=orlicz,
        centre=centre,
        draws=draws,
        rng=seed,
        digits=digits,
        set=settings(assignments),
    )
    refuse_unless_drawn(ctx, found.is_exact)
    print_results({"law": found.law.name}, found, output)


@command
def quenched(
    fields: Annotated[
        list[str], typer.Argument(help="The field at each spin, such as: 0.5 -1 1/3")
    ],
    theta: Theta,
    block: Block = None,
    positive: Annotated[
        bool, typer.Option("--positive", help="Condition on a positive sum.")
    ] = False,
    z: Tilt = None,
    tail: Tail = None,
    orlicz: Orlicz = None,
    centre: Centre = None,
    distribution: Annotated[
        bool, typer.Option("--distribution", help="List the law of the sum.")
    ] = False,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Moments of the mean spin m, for one given field."""
    found = verify.quenched_field(
        fields,
        theta,
        block=block,
        positive=positive,
        z=z,
        tail=tail,
        orlicz=orlicz,
        centre=centre,
        distribution=distribution,
        digits=digits,
    )
    print_results({"n": str(len(fields))}, found, output)


@command
def clique(
    ctx: typer.Context,
    law: LawArgument,
    theta: Theta,
    n: Size,
    k: CliqueSize,
    m: Observations = "1",
    truncate: Annotated[
        str | None,
        typer.Option(
            help="Also cut the clique's mean spin to this size, or the best.", metavar="R|best"
        ),
    ] = None,
    draws: Draws = 200,
    seed: SeedOption = 0,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Divergences for a hidden clique, and the bounds of Le Cam and Fano."""
    found = verify.finite_clique(
        law,
        theta,
        n,
        k,
        m,
        truncate=truncate,
        draws=draws,
        rng=seed,
        digits=digits,
        set=settings(assignments),
    )
    refuse_unless_drawn(ctx, found.is_exact)
    print_results({"law": found.law.name}, found, output)


@command
def noise(
    law: LawArgument,
    snr: Snr,
    n: Size,
    iid: Iid = False,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """The log of the null second moment of the likelihood ratio for a spiked matrix."""
    found = verify.finite_noise(
        law,
        snr,
        n,
        iid=iid,
        diagonal=diagonal,
        unit_variance=unit_variance,
        digits=digits,
        set=settings(assignments),
    )
    print_results({"law": found.law.name}, found, output)
